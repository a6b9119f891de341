//! Tables of estimates, with a column for each scenario.

use maud::{Markup, html};

use super::by_scenario::{self, Row};
use super::numbers::{Unit, brief};
use crate::experiment::left_waiting::LeftWaiting;
use crate::experiment::{Results, ScenarioResults, Statistic};

/// The modeller's own measures, and the percentiles and shares that were asked for.
pub(super) fn section(results: &Results) -> Option<Markup> {
    let (measures, extremes) = (by_scenario::measures(results), by_scenario::extremes(results));
    (!measures.rows.is_empty()).then(|| {
        html! {
            .card { (table(results, measures.rows.iter())) }
            (measures.remainder())
            @if !extremes.rows.is_empty() {
                details {
                    summary { "Minima and maxima" }
                    p.note { "Each is that of one replication, on average." }
                    .card { (table(results, extremes.rows.iter())) }
                    (extremes.remainder())
                }
            }
        }
    })
}

pub(super) fn table<'a>(
    results: &Results,
    rows: impl Iterator<Item = &'a Row<'a, &'a Statistic>>,
) -> Markup {
    let queues: Vec<_> = results.scenarios.iter().map(ScenarioResults::left_waiting).collect();
    html! {
        .scroll { table.estimates {
            thead { tr {
                td {}
                @for scenario in &results.scenarios { th scope="col" { (scenario.name) } }
            } }
            tbody { @for row in rows { tr {
                @let unit = Unit::of(results, row.name);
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
