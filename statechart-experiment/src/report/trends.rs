//! Levels over time.

use maud::{Markup, html};

use super::by_scenario::{self, Row};
use super::plot::{Plot, Series};
use super::time::TimeUnit;
use crate::experiment::{Results, Statistic};

/// As many as the style sheet has colours for, and a reader can tell apart.
pub(super) const MOST_LINES: usize = 8;
/// Samples are averaged down to between this many points and twice as many.
const POINTS: usize = 75;

pub(super) struct Line<'a> {
    pub name: &'a str,
    pub level: &'a Statistic,
}

pub(super) fn peak(level: &Statistic) -> f64 {
    level.samples.iter().flatten().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The modeller's own levels.
pub(super) fn section(results: &Results) -> Option<Markup> {
    let mut levels = by_scenario::measures(results).rows;
    levels.retain(|row| row.present().any(|(_, level)| peak(level) > 0.0));
    (!levels.is_empty())
        .then(|| html! { .grid { @for row in &levels { (compare_scenarios(results, row)) } } })
}

/// One level, with a line for each scenario.
pub(super) fn compare_scenarios(results: &Results, row: &Row<'_, &Statistic>) -> Markup {
    let lines = row
        .present()
        .map(|(scenario, level)| Line { name: &results.scenarios[scenario].name, level });
    figure(results, &format!("{} over time", row.name), lines.collect())
}

/// Nothing, if no line ever leaves zero.
pub(super) fn figure(results: &Results, title: &str, lines: Vec<Line<'_>>) -> Markup {
    let peaks: Vec<_> = lines.iter().map(|line| peak(line.level)).collect();
    if peaks.iter().all(|&peak| peak == 0.0) {
        return html! {};
    }
    let mut highest: Vec<_> = (0..lines.len()).collect();
    highest.sort_by(|&one, &other| peaks[other].total_cmp(&peaks[one]));
    highest.truncate(MOST_LINES);
    highest.sort_unstable();
    let lines: Vec<_> = highest.into_iter().map(|place| &lines[place]).collect();
    let warm_up = results.settings.warm_up;
    let times = &results.scenarios[0].statistics.sample_times;
    let curves: Vec<_> = lines.iter().map(|line| points(times, line.level)).collect();
    let mark = Series { class: "warm-up".into(), points: warm_up_mark(warm_up, &curves) };
    let curves = (1..)
        .zip(curves)
        .map(|(colour, points)| Series { class: format!("colour{colour}"), points });
    let series = [mark].into_iter().chain(curves).collect();
    let plot = Plot::with_scales(series);
    html! {
        figure.card.trend {
            figcaption { (title) }
            (plot.draw(title))
            ul.legend {
                @for (colour, line) in (1..).zip(&lines) { li class={ "colour" (colour) } { (line.name) } }
                @if warm_up > 0.0 { li.warm-up { "end of warm-up" } }
                @if let Some(unit) = TimeUnit::of(results) { li.unit { "time in " (unit.plural()) } }
            }
            @if peaks.len() > lines.len() {
                p.note { "The " (lines.len()) " highest of " (peaks.len()) " lines." }
            }
        }
    }
}

fn warm_up_mark(time: f64, curves: &[Vec<[f64; 2]>]) -> Vec<[f64; 2]> {
    let samples = curves.iter().flatten().map(|point| point[1]);
    let (low, high) =
        samples.fold((0.0, 0.0), |(low, high), sample| (sample.min(low), sample.max(high)));
    let ends = [[time, low], [time, high * 1.05]];
    ends.into_iter().filter(|_| time > 0.0).collect()
}

/// Many samples are averaged in runs, which cannot alias as skipping some would.
fn points(times: &[f64], level: &Statistic) -> Vec<[f64; 2]> {
    let run = (times.len() / POINTS).max(1);
    let runs = times.chunks_exact(run).zip(level.samples.chunks_exact(run));
    let point = |(times, samples): (&[f64], &[Option<f64>])| {
        let present = samples.iter().flatten();
        let mean = present.clone().sum::<f64>() / present.count() as f64;
        [times[0].midpoint(times[times.len() - 1]), mean]
    };
    runs.map(point).collect()
}
