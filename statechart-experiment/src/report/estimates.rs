//! Tables of estimates, with a column for each scenario.

use maud::{Markup, html};

use super::by_scenario::{self, Row};
use super::numbers::{Unit, brief};
use crate::experiment::left_waiting::LeftWaiting;
use crate::experiment::{Results, ScenarioResults, Statistic};

/// The modeller's own measures.
pub(super) fn section(results: &Results) -> Option<Markup> {
    let measures = by_scenario::measures(results);
    (!measures.rows.is_empty()).then(|| {
        html! {
            .card { (table(results, measures.rows.iter().map(|row| (row, Unit::Plain)))) }
            (measures.remainder())
        }
    })
}

pub(super) fn table<'a>(
    results: &Results,
    rows: impl Iterator<Item = (&'a Row<'a, &'a Statistic>, Unit)>,
) -> Markup {
    let queues: Vec<_> = results.scenarios.iter().map(ScenarioResults::left_waiting).collect();
    html! {
        .scroll { table.estimates {
            thead { tr {
                td {}
                @for scenario in &results.scenarios { th scope="col" { (scenario.name) } }
            } }
            tbody { @for (row, unit) in rows { tr {
                th scope="row" { (row.name) }
                @for ((cell, scenario), queues) in row.cells.iter().zip(&results.scenarios).zip(&queues) {
                    @let queue = queues.iter().find(|queue| queue.waiting_time == row.name);
                    td data-heading=(scenario.name) {
                        (value(*cell, unit, scenario.replications.len(), queue))
                    }
                }
            } } }
        } }
    }
}

pub(super) fn value(
    statistic: Option<&Statistic>,
    unit: Unit,
    replications: usize,
    queue: Option<&LeftWaiting<'_>>,
) -> Markup {
    let estimate = statistic.map(|one| one.estimate).unwrap_or_default();
    let observed = estimate.replications as usize;
    html! {
        span {
            @if let (Unit::Percent, Some(share)) = (unit, estimate.mean) {
                span.bar style={ "--share:" (format!("{share:.3}")) } {}
            }
            (unit.show(estimate))
            @if (1..replications).contains(&observed) {
                small.partial { "in " (observed) " of " (replications) " replications" }
            }
            @if let Some(queue) = queue {
                small.partial.misleading[queue.is_misleading] {
                    "leaves out " (brief(queue.requests)) " still waiting"
                }
            }
        }
    }
}
