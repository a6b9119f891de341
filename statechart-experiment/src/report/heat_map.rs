//! One statistic over a grid of scenarios, as a table that is shaded by the means.

use maud::{Markup, html};

use super::numbers::Unit;
use crate::experiment::{ScenarioResults, Verdict};

/// Scenarios that differ in just one parameter, each with its value of that.
pub(super) struct Line<'a> {
    /// What they have in common.
    pub name: String,
    pub points: Vec<(f64, &'a ScenarioResults)>,
}

const MOST_ROWS: usize = 30;
const MOST_COLUMNS: usize = 12;

/// A row for each line. `None` unless they fill most of a grid that is small enough to read.
pub(super) fn draw(
    statistic: &str,
    unit: Unit,
    parameter: &str,
    lines: &[Line<'_>],
) -> Option<Markup> {
    let points = || lines.iter().flat_map(|line| &line.points);
    let mut columns: Vec<_> = points().map(|point| point.0).collect();
    columns.sort_by(f64::total_cmp);
    columns.dedup();
    if lines.len() > MOST_ROWS
        || columns.len() > MOST_COLUMNS
        || 2 * points().count() <= lines.len() * columns.len()
    {
        return None;
    }
    let mut means: Vec<_> = points().filter_map(|(_, one)| one.estimate(statistic)?.mean).collect();
    means.sort_by(f64::total_cmp);
    // By rank, since one overloaded design would leave all the others white.
    let shade = |mean| means.partition_point(|&other| other < mean) as f64 / means.len() as f64;
    let (unit, symbol) = match unit {
        Unit::Time(symbol) => (Unit::Plain, Some(symbol)),
        _ => (unit, None),
    };
    let cell = |scenario: &ScenarioResults| {
        let estimate = scenario.estimate(statistic).unwrap_or_default();
        let is_out = matches!(
            scenario.verdict,
            Some(Verdict::Breaks(_) | Verdict::Lacks(_) | Verdict::Failed)
        );
        html! {
            td.chosen[scenario.verdict == Some(Verdict::Chosen)].out[is_out]
                style={ "--shade:" (format!("{:.2}", estimate.mean.map_or(0.0, shade))) } { (unit.show(estimate)) }
        }
    };
    Some(html! {
        .scroll { table.heat {
            thead { tr { th scope="col" { (parameter) } @for value in &columns { th scope="col" { (value) } } } }
            tbody { @for line in lines { tr {
                th scope="row" { (line.name) }
                @for value in &columns {
                    @match line.points.iter().find(|point| point.0 == *value) {
                        Some((_, scenario)) => (cell(scenario)),
                        None => td {},
                    }
                }
            } } }
        } }
        small.partial {
            @if let Some(symbol) = symbol { "In " (symbol) ". " }
            "Darker is higher."
            @if points().any(|(_, one)| one.verdict.is_some()) { " The best is framed, and those that cannot be chosen are in italics." }
        }
    })
}
