//! Each scenario's paired differences from the first.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::by_scenario::{self, ByScenario};
use super::numbers::{Unit, exact};
use super::plot::{GAP, Plot, Series};
use crate::experiment::{Comparison, Results, ScenarioResults, Statistic};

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
    let queues = results.scenarios.iter().flat_map(ScenarioResults::left_waiting);
    let waiting_times_with_gaps: BTreeSet<_> = queues.map(|queue| queue.waiting_time).collect();
    let figures = |table: &ByScenario<'_, &Statistic>, unit| -> Vec<Markup> {
        let figures = table.rows.iter().filter_map(|row| {
            let base = row.cells[0].and_then(|statistic| statistic.estimate.mean);
            let has_gaps = waiting_times_with_gaps.contains(row.name);
            Some(figure(row.name, by_name.get(row.name)?, base, unit, has_gaps))
        });
        figures.collect()
    };
    let main = [
        figures(&by_scenario::measures(results), Unit::Plain),
        figures(&by_scenario::of_resources(results, |one| [&one.waiting_time]), Unit::Plain),
    ]
    .concat();
    let shares = leaf_shares(results);
    let utilisation = by_scenario::of_resources(results, |one| [&one.utilisation]);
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

fn leaf_shares(results: &Results) -> ByScenario<'_, &Statistic> {
    ByScenario::of(results, MOST_SHARES, |scenario| {
        let charts = scenario.statistics.agents.iter().flat_map(|agents| &agents.charts);
        let leaves =
            charts.flat_map(|chart| super::boxes::leaves(chart).map(|id| &chart.states[id]));
        leaves.map(|state| (&*state.share.name, &state.share))
    })
}

fn figure(
    title: &str,
    comparisons: &[&Comparison],
    base: Option<f64>,
    unit: Unit,
    has_gaps: bool,
) -> Markup {
    html! {
        figure.card.difference {
            figcaption {
                (title)
                @if has_gaps { small.partial { "leaves out requests still waiting at the end" } }
            }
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
        means.extend([[mean, bottom + 0.25], GAP]);
    }
    let mut series = vec![Series { class: "zero".into(), points: zero }];
    for (verdict, [intervals, means]) in ["real", "unclear"].into_iter().zip(marks) {
        series.push(Series { class: format!("interval {verdict}"), points: intervals });
        series.push(Series { class: format!("mean {verdict}"), points: means });
    }
    // This is never drawn, and makes the plot as high as its rows.
    series.push(Series { class: "unseen".into(), points: vec![[0.0, rows]] });
    let (size, margin) = ([290.0, rows * ROW], [0.0, 20.0, AXIS, 20.0]);
    Plot { size, margin, has_vertical_scale: false, series }
}
