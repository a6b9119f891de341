//! Histograms, and means by period.

use maud::{Markup, html};
use statechart_runtime::stats::{Distribution, MeasureKind, PartKind};

use super::by_scenario::{self, Row};
use super::numbers::{Unit, exact, is_positive};
use super::plot::{GAP, Plot, Series};
use super::time::TimeUnit;
use super::trends::MOST_LINES;
use crate::experiment::{Estimate, Results, Statistic};

type Spread<'a> = Row<'a, &'a Distribution<Statistic>>;

/// From where to where a bar reaches, and how high.
type Step = (f64, f64, Estimate);

pub(super) fn section(results: &Results) -> Option<Markup> {
    let all = by_scenario::distributions(results);
    (!all.rows.is_empty()).then(|| html! {
        p.note { "These take the observations of all replications together. The thin lines are intervals." }
        .grid { @for row in &all.rows { (histogram(results, row)) (periods(results, row)) } }
        (all.remainder())
    })
}

fn histogram(results: &Results, row: &Spread<'_>) -> Markup {
    let of_time = row.present().any(|(_, one)| one.kind == MeasureKind::Level);
    let title =
        format!("{}: % of the {} in each range", row.name, if of_time { "time" } else { "values" });
    let step = |kind, estimate| match kind {
        PartKind::Bin { from, to } => Some((from?, to?, Unit::Percent.scale(estimate))),
        _ => None,
    };
    let outside = |one: &Distribution<Statistic>| {
        html! {
            @for part in one.parts.iter().filter(|part| is_positive(part.value.estimate)) {
                @let share = Unit::Percent.show(part.value.estimate);
                @match part.kind {
                    PartKind::Bin { from: None, to: Some(to) } => small { " (and " (share) " below " (exact(to)) ")" }
                    PartKind::Bin { from: Some(from), to: None } => small { " (and " (share) " from " (exact(from)) " up)" }
                    _ => {}
                }
            }
        }
    };
    figure(results, row, &title, step, outside)
}

fn periods(results: &Results, row: &Spread<'_>) -> Markup {
    let lengths =
        row.present().take(1).flat_map(|(_, one)| &one.parts).filter_map(|part| match part.kind {
            PartKind::Period { length, .. } => Some(length),
            _ => None,
        });
    let lengths: Vec<_> = lengths.collect();
    let Some(&shown) = lengths.first() else { return html! {} };
    let title = format!(
        "{} by {}",
        row.name,
        TimeUnit::periods(TimeUnit::of(results), shown, lengths.len())
    );
    let step = |kind, estimate| match kind {
        PartKind::Period { number, length } => {
            let [from, to] = [number, number + 1].map(|edge| f64::from(edge) * length / shown);
            Some((from, to, estimate))
        }
        _ => None,
    };
    figure(results, row, &title, step, |_| html! {})
}

/// A line of steps for each scenario. Nothing, if there is no step.
fn figure(
    results: &Results,
    row: &Spread<'_>,
    title: &str,
    step: impl Fn(PartKind, Estimate) -> Option<Step>,
    remark: impl Fn(&Distribution<Statistic>) -> Markup,
) -> Markup {
    let (shown, mut series): (Vec<_>, _) = (row.present().take(MOST_LINES).collect(), Vec::new());
    for (colour, (_, distribution)) in (1_u32..).zip(&shown) {
        let (mut outline, mut intervals) = (Vec::new(), Vec::new());
        let steps =
            distribution.parts.iter().filter_map(|part| step(part.kind, part.value.estimate));
        for (from, to, Estimate { mean, half_width, .. }) in steps {
            let (height, half) = (mean.unwrap_or(f64::NAN), half_width.unwrap_or(f64::NAN));
            outline.extend([[from, height], [to, height]]);
            // The scenarios' intervals stand side by side.
            let x = from + (to - from) * f64::from(colour) / (shown.len() + 1) as f64;
            intervals.extend([[x, height - half], [x, height + half], GAP]);
        }
        series.push(Series { class: format!("colour{colour} thin"), points: intervals });
        series.push(Series { class: format!("colour{colour}"), points: outline });
    }
    html! {
        @if series.iter().any(|one| !one.points.is_empty()) {
            figure.card.trend {
                figcaption { (title) }
                (Plot::with_scales(series).draw(title))
                ul.legend { @for (colour, &(scenario, distribution)) in (1..).zip(&shown) {
                    li class={ "colour" (colour) } { (results.scenarios[scenario].name) (remark(distribution)) }
                } }
                @if row.present().count() > shown.len() { p.note { "The first " (shown.len()) " scenarios." } }
            }
        }
    }
}
