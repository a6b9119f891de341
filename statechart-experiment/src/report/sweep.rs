//! The sections for a sweep or a search: the conclusion, a row for each scenario, and curves.

use maud::{Markup, html};

use super::estimates;
use super::numbers::{Unit, grouped};
use super::overview::{self, Overview};
use super::plot::{GAP, Plot, Series};
use super::trends::MOST_LINES;
use crate::Parameter;
use crate::experiment::{Estimate, Results};

const MOST_ROWS: usize = 100;
const MOST_PLOTTED_PARAMETERS: usize = 3;
const MOST_PLOTTED_SCENARIOS: usize = 2_000;

pub(super) fn conclusion(results: &Results) -> Option<Markup> {
    let [headline, reason] = overview::conclusion(results)?;
    Some(html! { .card { h4 { (headline) } p.note { (reason) } } })
}

pub(super) fn section(results: &Results, overview: &Overview<'_>) -> Markup {
    let is_search = results.best.is_some();
    html! {
        .card { .scroll { table.estimates {
            thead { tr {
                td {}
                @for name in &overview.columns { th scope="col" { (name) } }
                @if is_search { th scope="col" { "replications" } th scope="col" { "verdict" } }
            } }
            tbody { @for scenario in overview.rows.iter().take(MOST_ROWS) { tr {
                th scope="row" { (scenario.name) }
                @let (count, queues) = (scenario.replications.len(), scenario.left_waiting());
                @for &name in &overview.columns {
                    @let queue = queues.iter().find(|queue| queue.waiting_time == name);
                    td data-heading=(name) {
                        (estimates::value(scenario.statistics.get(name), Unit::Plain, count, queue))
                    }
                }
                @if let Some(verdict) = &scenario.verdict {
                    td data-heading="replications" { (grouped(&count.to_string())) }
                    td data-heading="verdict" { (verdict) }
                }
            } } }
        } } }
        @if overview.rows.len() > MOST_ROWS {
            p.note { "And " (overview.rows.len() - MOST_ROWS) " more, which summary.csv lists." }
        }
        @if results.scenarios.len() <= MOST_PLOTTED_SCENARIOS { .grid { (curves(results, overview)) } }
    }
}

/// Each statistic against each varied parameter that is a number.
fn curves(results: &Results, overview: &Overview<'_>) -> Markup {
    let varied = results.settings.parameters.iter().filter(|one| one.is_varied());
    let numeric = varied.filter_map(|parameter| {
        let number = |at| parameter.value(at).parse().ok().filter(|x: &f64| x.is_finite());
        Some((parameter, (0..results.scenarios.len()).map(number).collect::<Option<Vec<_>>>()?))
    });
    let numeric: Vec<_> = numeric.take(MOST_PLOTTED_PARAMETERS).collect();
    html! { @for name in &overview.columns {
        @for (parameter, places) in &numeric { (figure(results, name, parameter, places)) }
    } }
}

/// Scenarios that differ only in the parameter share a line, unless that makes too many lines.
fn figure(results: &Results, statistic: &str, parameter: &Parameter, places: &[f64]) -> Markup {
    let mut lines: Vec<(String, Vec<(f64, Estimate)>)> = Vec::new();
    for (at, scenario) in results.scenarios.iter().enumerate() {
        let own = format!("{}={}", parameter.name, parameter.value(at));
        let name =
            scenario.name.split(", ").filter(|part| *part != own).collect::<Vec<_>>().join(", ");
        let point = (places[at], scenario.estimate(statistic).unwrap_or_default());
        match lines.iter_mut().take(MOST_LINES).find(|line| line.0 == name) {
            Some((_, points)) => points.push(point),
            None => lines.push((name, vec![point])),
        }
    }
    let is_joined = lines.len() <= MOST_LINES;
    if !is_joined {
        lines = vec![(String::new(), lines.into_iter().flat_map(|line| line.1).collect())];
    }
    let mut series = Vec::new();
    for (colour, (_, points)) in (1..).zip(&mut lines) {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [mut curve, mut intervals, mut dots] = [const { Vec::new() }; 3];
        for &(x, Estimate { mean, half_width, .. }) in &*points {
            let (y, half) = (mean.unwrap_or(f64::NAN), half_width.unwrap_or(0.0));
            curve.extend(is_joined.then_some([x, y]));
            intervals.extend([[x, y - half], [x, y + half], GAP]);
            dots.extend([[x, y], GAP]);
        }
        curve.push(GAP);
        series
            .push(Series { class: format!("colour{colour}"), points: [curve, intervals].concat() });
        series.push(Series { class: format!("colour{colour} dot"), points: dots });
    }
    let title = format!("{statistic} by {}", parameter.name);
    html! {
        figure.card.trend {
            figcaption { (title) }
            (Plot::with_scales(series).draw(&title))
            ul.legend { @for (colour, (name, _)) in (1..).zip(&lines) {
                @if !name.is_empty() { li class={ "colour" (colour) } { (name) } }
            } }
        }
    }
}
