//! Each scenario's paired differences from the first.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::by_scenario::{self, ByScenario, Row};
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
    let figures = |table: &ByScenario<'_, &Statistic>, unit: Option<Unit>| -> Vec<Markup> {
        let figures = table.rows.iter().filter_map(|row| {
            let base = row.cells[0].and_then(|statistic| statistic.estimate.mean);
            let has_gaps = waiting_times_with_gaps.contains(row.name);
            let unit = unit.unwrap_or_else(|| Unit::of(results, row.name).of_difference());
            let comparisons = by_name.get(row.name)?;
            Some(figure(
                row.name,
                comparisons,
                base,
                unit,
                has_gaps,
                gain(results, row, comparisons),
            ))
        });
        figures.collect()
    };
    let main = [
        figures(&by_scenario::measures(results), None),
        figures(&by_scenario::of_resources(results, |one| [&one.waiting_time]), None),
    ]
    .concat();
    let shares = leaf_shares(results);
    let utilisation = by_scenario::of_resources(results, |one| [&one.utilisation]);
    let of_time = [figures(&utilisation, None), figures(&shares, Some(Unit::Points))].concat();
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
        let agents = scenario.agents().filter(|(_, is_resource)| !is_resource);
        let charts = agents.flat_map(|(agents, _)| &agents.charts);
        let leaves =
            charts.flat_map(|chart| super::boxes::leaves(chart).map(|id| &chart.states[id]));
        leaves.map(|state| (&*state.share.name, &state.share))
    })
}

/// What sharing random numbers was worth: the variance that a difference would have without it, over
/// the one that it has. `None` if there was no noise to remove.
fn gain(
    results: &Results,
    row: &Row<'_, &Statistic>,
    comparisons: &[&Comparison],
) -> Option<String> {
    let gains = comparisons.iter().filter_map(|comparison| {
        let own = results.scenarios.iter().position(|one| one.name == comparison.scenario)?;
        let apart = row.cells[own]?.estimate.std_dev?.hypot(row.cells[0]?.estimate.std_dev?);
        (apart > 0.0).then_some((apart / comparison.difference.std_dev?).powi(2))
    });
    let (least, most) = (gains.clone().reduce(f64::min)?, gains.reduce(f64::max)?);
    let [from, to] = [least, most].map(|gain| match gain {
        ..10.0 => format!("{gain:.1}"),
        ..1_000.0 => format!("{gain:.0}"),
        _ => "over 1,000".into(),
    });
    Some(match (most < 1.2, from == to) {
        (true, _) => "Sharing random numbers gained little or nothing.".into(),
        (_, true) => format!("Sharing random numbers was worth {to} times the replications."),
        _ => format!("Sharing random numbers was worth {from} to {to} times the replications."),
    })
}

fn figure(
    title: &str,
    comparisons: &[&Comparison],
    base: Option<f64>,
    unit: Unit,
    has_gaps: bool,
    gain: Option<String>,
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
            @if let Some(gain) = gain { small.partial { (gain) } }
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
    let ratio = ratio.filter(|ratio| (1.0..1000.0).contains(ratio) && unit != Unit::Points);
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
