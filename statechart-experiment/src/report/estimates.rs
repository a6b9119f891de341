//! Tables of estimates, with a column for each scenario.

use maud::{Markup, html};

use super::lineup::{self, Row};
use super::numbers::Unit;
use crate::experiment::{Results, Statistic};

/// The modeller's own measures.
pub(super) fn section(results: &Results) -> Option<Markup> {
    let measures = lineup::measures(results);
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
    html! {
        .scroll { table.estimates {
            thead { tr {
                td {}
                @for scenario in &results.scenarios { th scope="col" { (scenario.name) } }
            } }
            tbody { @for (row, unit) in rows { tr {
                th scope="row" { (row.name) }
                @for (cell, scenario) in row.cells.iter().zip(&results.scenarios) {
                    td data-scenario=(scenario.name) {
                        (value(*cell, unit, scenario.replications.len()))
                    }
                }
            } } }
        } }
    }
}

fn value(statistic: Option<&Statistic>, unit: Unit, replications: usize) -> Markup {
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
        }
    }
}
