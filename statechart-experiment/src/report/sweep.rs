//! The sections for a sweep or a search: the conclusion, a row for each scenario, and curves.

use maud::{Markup, html};

use super::estimates;
use super::heat_map::{self, Line};
use super::numbers::{Unit, exact, grouped};
use super::overview::{self, Overview};
use super::plot::{GAP, Plot, Series};
use super::trends::MOST_LINES;
use crate::Parameter;
use crate::experiment::search::Direction;
use crate::experiment::{Estimate, Results, ScenarioResults, Verdict};

/// So many rows of the table are in view, and the others up to the most are folded away.
const OPEN_ROWS: usize = 10;
const MOST_ROWS: usize = 100;
/// More lines than this are a heat map, if they fill a grid.
const MOST_CURVES: usize = 4;
const MOST_PLOTTED_PARAMETERS: usize = 3;
const MOST_PLOTTED_SCENARIOS: usize = 2_000;

pub(super) fn conclusion(results: &Results) -> Option<Markup> {
    let [headline, reason] = overview::conclusion(results)?;
    let chosen = results.scenarios.iter().find(|one| one.verdict == Some(Verdict::Chosen));
    Some(html! { .card.best[chosen.is_some()] {
        h4 { (headline) }
        p.note { (reason) }
        @if let Some(chosen) = chosen { (grounds(results, chosen)) }
    } })
}

/// The chosen scenario's figures against the limits, and why those that look better are not.
fn grounds(results: &Results, chosen: &ScenarioResults) -> Markup {
    let Some((search, objective)) =
        results.settings.search.as_ref().and_then(|one| Some((one, one.objective.as_ref()?)))
    else {
        return html! {};
    };
    let show = |one: &ScenarioResults, name| {
        Unit::of(results, name).show(one.estimate(name).unwrap_or_default())
    };
    let score = |one: &ScenarioResults| {
        Some(objective.direction.orient(one.estimate(&objective.statistic)?.mean?))
    };
    let rivals = results.scenarios.iter().filter_map(|one| match &one.verdict {
        Some(Verdict::Breaks(broken)) if score(one)? < score(chosen)? => {
            Some((score(one)?, one, broken))
        }
        _ => None,
    });
    html! {
        dl {
            dt { (objective.statistic) } dd { (show(chosen, &objective.statistic)) }
            @for limit in &search.constraints {
                @let is_share = Unit::of(results, &limit.statistic) == Unit::Percent;
                dt { (limit.statistic) } dd {
                    (show(chosen, &limit.statistic)) ", against "
                    @if limit.direction == Direction::Low { "at most " } @else { "at least " }
                    @if is_share { (exact(100.0 * limit.limit)) "%" } @else { (exact(limit.limit)) }
                }
            }
        }
        @if let Some((_, nearest, broken)) = rivals.clone().max_by(|a, b| a.0.total_cmp(&b.0)) {
            p.note {
                "A better " (objective.statistic) " breaks a limit, in " (rivals.count()) " of the scenarios. The nearest is "
                i { (nearest.name) } ", with " (objective.statistic) " " (show(nearest, &objective.statistic))
                " but " (broken) " " (show(nearest, broken)) "."
            }
        }
    }
}

pub(super) fn section(results: &Results, overview: &Overview<'_>) -> Markup {
    let units: Vec<_> =
        overview.columns.iter().map(|&name| (name, Unit::of(results, name))).collect();
    let listed = &overview.rows[..overview.rows.len().min(MOST_ROWS)];
    let (open, folded) = listed.split_at(listed.len().min(OPEN_ROWS));
    html! {
        (table(results, &units, open))
        @if !folded.is_empty() {
            details { summary { (folded.len()) " more scenarios" } (table(results, &units, folded)) }
        }
        @if overview.rows.len() > MOST_ROWS {
            p.note { "And " (overview.rows.len() - MOST_ROWS) " more, which summary.csv lists." }
        }
        @if results.scenarios.len() <= MOST_PLOTTED_SCENARIOS { .grid { (figures(results, &units)) } }
    }
}

fn table(results: &Results, columns: &[(&str, Unit)], rows: &[&ScenarioResults]) -> Markup {
    html! {
        .card { .scroll { table.estimates {
            thead { tr {
                td {}
                @for (name, _) in columns { th scope="col" { (name) } }
                @if results.best.is_some() { th scope="col" { "replications" } th scope="col" { "verdict" } }
            } }
            tbody { @for scenario in rows { tr {
                th scope="row" { (scenario.name) }
                @let (count, queues) = (scenario.replications.len(), scenario.left_waiting());
                @for &(name, unit) in columns {
                    @let queue = queues.iter().find(|queue| queue.waiting_time == name);
                    td data-heading=(name) {
                        (estimates::value(scenario.statistics.get(name), unit, count, queue))
                    }
                }
                @if let Some(verdict) = &scenario.verdict {
                    td data-heading="replications" { (grouped(&count.to_string())) }
                    td data-heading="verdict" { small { (verdict) } }
                }
            } } }
        } } }
    }
}

/// Each statistic as one heat map, or else against each varied parameter that is a number.
fn figures(results: &Results, statistics: &[(&str, Unit)]) -> Markup {
    let varied = results.settings.parameters.iter().filter(|one| one.is_varied());
    let numeric =
        varied.filter_map(|parameter| Some((&*parameter.name, lines(results, parameter)?)));
    let numeric: Vec<_> = numeric.take(MOST_PLOTTED_PARAMETERS).collect();
    let widest = numeric
        .iter()
        .min_by_key(|(_, lines)| lines.len())
        .filter(|(_, lines)| lines.len() > MOST_CURVES);
    html! { @for &(name, unit) in statistics {
        @if let Some(map) = widest.and_then(|(parameter, lines)| heat_map::draw(name, unit, parameter, lines)) {
            figure.card { figcaption { (name) } (map) }
        } @else {
            @for (parameter, lines) in &numeric { (curves(name, unit, parameter, lines)) }
        }
    } }
}

/// The scenarios, grouped by all but this parameter. `None` unless its values are numbers.
fn lines<'a>(results: &'a Results, parameter: &Parameter) -> Option<Vec<Line<'a>>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for (at, scenario) in results.scenarios.iter().enumerate() {
        let own = format!("{}={}", parameter.name, parameter.value(at));
        let name =
            scenario.name.split(", ").filter(|part| *part != own).collect::<Vec<_>>().join(", ");
        let point = (parameter.value(at).parse().ok().filter(|x: &f64| x.is_finite())?, scenario);
        match lines.iter_mut().find(|line| line.name == name) {
            Some(line) => line.points.push(point),
            None => lines.push(Line { name, points: vec![point] }),
        }
    }
    lines.iter_mut().for_each(|line| line.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    Some(lines)
}

/// Too many lines to tell apart are drawn as loose points.
fn curves(statistic: &str, unit: Unit, parameter: &str, lines: &[Line<'_>]) -> Markup {
    let (is_joined, mut series) = (lines.len() <= MOST_LINES, Vec::new());
    for (colour, group) in (1..).zip(lines.chunks(if is_joined { 1 } else { lines.len() })) {
        let [mut curve, mut intervals, mut dots] = [const { Vec::new() }; 3];
        for &(x, scenario) in group.iter().flat_map(|line| &line.points) {
            let Estimate { mean, half_width, .. } =
                unit.scale(scenario.estimate(statistic).unwrap_or_default());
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
    let title =
        format!("{statistic}{} by {parameter}", if unit == Unit::Percent { " in %" } else { "" });
    html! {
        figure.card.trend {
            figcaption { (title) }
            (Plot::with_scales(series).draw(&title))
            ul.legend { @for (colour, line) in (1..).zip(lines) {
                @if is_joined && !line.name.is_empty() { li class={ "colour" (colour) } { (line.name) } }
            } }
        }
    }
}
