//! Each scenario's paired differences from the first.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::lineup::{self, Lineup};
use super::numbers::{Unit, exact};
use super::plot::{GAP, Plot, Series};
use crate::experiment::{Comparison, Results, Statistic};

const MOST_SHARES: usize = 30;
/// The height of one scenario's row in a plot, and of the axis below the rows.
const ROW: f64 = 44.0;
const AXIS: f64 = 36.0;

pub(super) fn section(results: &Results) -> Option<Markup> {
    let baseline = &results.comparisons.first()?.baseline;
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for comparison in &results.comparisons {
        by_name.entry(&*comparison.statistic).or_default().push(comparison);
    }
    let figures = |lineup: &Lineup<'_, &Statistic>, unit| -> Vec<Markup> {
        let figures = lineup.rows.iter().filter_map(|row| {
            let base = row.cells[0].and_then(|statistic| statistic.estimate.mean);
            Some(figure(row.name, by_name.get(row.name)?, base, unit))
        });
        figures.collect()
    };
    let main = [
        figures(&lineup::measures(results), Unit::Plain),
        figures(&lineup::of_resources(results, |one| [&one.waiting_time]), Unit::Plain),
    ]
    .concat();
    let shares = leaf_shares(results);
    let utilisation = lineup::of_resources(results, |one| [&one.utilisation]);
    let of_time = [figures(&utilisation, Unit::Points), figures(&shares, Unit::Points)].concat();
    if main.is_empty() && of_time.is_empty() {
        return None;
    }
    Some(html! {
        p.note {
            "Each scenario minus " b { (baseline) } ", replication by replication on the same random "
            "numbers. A difference is " b.real { "real" } " when its interval leaves out zero. "
            "Between equal designs, chance alone does that in " (exact(100.0 - results.settings.confidence * 100.0))
            "% of comparisons."
        }
        .grid.narrow { @for figure in &main { (figure) } }
        @if !of_time.is_empty() {
            details open[main.is_empty()] {
                summary { "Differences in utilisation and in the share of time in each state" }
                .grid.narrow { @for figure in of_time { (figure) } }
                (shares.remainder())
            }
        }
    })
}

fn leaf_shares(results: &Results) -> Lineup<'_, &Statistic> {
    Lineup::of(results, MOST_SHARES, |all| {
        let charts = all.agents.iter().flat_map(|agents| &agents.charts);
        let leaves =
            charts.flat_map(|chart| super::boxes::leaves(chart).map(|id| &chart.states[id]));
        leaves.map(|state| (&*state.share.name, &state.share))
    })
}

fn figure(title: &str, comparisons: &[&Comparison], base: Option<f64>, unit: Unit) -> Markup {
    html! {
        figure.card.difference {
            figcaption { (title) }
            .rows style={ "--rows:" (comparisons.len()) ";--row:" (ROW) ";--axis:" (AXIS) } {
                (plot(comparisons, unit).draw(&format!("differences in {title}")))
                ol { @for comparison in comparisons { li {
                    span.name title=(comparison.scenario) { (comparison.scenario) }
                    (verdict(comparison, base, unit))
                } } }
            }
        }
    }
}

fn verdict(comparison: &Comparison, base: Option<f64>, unit: Unit) -> Markup {
    let difference = comparison.difference;
    let word = match (difference.mean, difference.half_width) {
        (None, _) => return html! { span { "absent" } },
        (_, None) => "too few replications",
        (Some(0.0), Some(0.0)) => return html! { span { "the same" } },
        _ if !comparison.is_significant() => "not clear",
        (Some(0.0..), _) => "higher",
        _ => "lower",
    };
    let ratio = difference
        .mean
        .zip(base.filter(|&base| base > 0.0))
        .map(|(change, base)| (change / base).abs() * 100.0);
    let ratio = ratio.filter(|ratio| (1.0..1000.0).contains(ratio) && unit == Unit::Plain);
    html! {
        span {
            (unit.show(difference)) " "
            @if comparison.is_significant() {
                b.real { @if let Some(ratio) = ratio { (format!("{ratio:.0}% ")) } (word) }
            } @else {
                i { (word) }
            }
        }
    }
}

/// The line of no difference, then the intervals and means of real differences, then the others'.
fn plot(comparisons: &[&Comparison], unit: Unit) -> Plot {
    let rows = comparisons.len() as f64;
    let (mut zero, mut marks) = (Vec::new(), [[vec![], vec![]], [vec![], vec![]]]);
    for (row, comparison) in comparisons.iter().enumerate() {
        // Each row has its text in the upper half.
        let bottom = rows - 1.0 - row as f64;
        zero.extend([[0.0, bottom], [0.0, bottom + 0.5], GAP]);
        let difference = unit.scale(comparison.difference);
        let (mean, half) =
            (difference.mean.unwrap_or(f64::NAN), difference.half_width.unwrap_or(0.0));
        let [intervals, means] = &mut marks[usize::from(!comparison.is_significant())];
        intervals.extend([[mean - half, bottom + 0.25], [mean + half, bottom + 0.25], GAP]);
        means.push([mean, bottom + 0.25]);
    }
    zero.push([0.0, rows]);
    let mut series = vec![Series::Line(zero)];
    for [intervals, means] in marks {
        series.extend([Series::Line(intervals), Series::Points(means)]);
    }
    Plot { size: [290.0, rows * ROW], margin: [0.0, 20.0, AXIS, 20.0], series }
}
