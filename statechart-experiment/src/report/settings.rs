//! What the results came from.

use maud::{Markup, html};

use super::numbers::{exact, grouped};
use super::time::TimeUnit;
use crate::experiment::Results;
use crate::experiment::replication::END_OF_RUN;
use crate::experiment::search::{Direction, Search};

const MOST_NAMED: usize = 20;

pub(super) fn in_brief(results: &Results) -> String {
    let settings = &results.settings;
    let unit = TimeUnit::of(results);
    let confidence = exact(settings.confidence * 100.0);
    let mut text = match &*replications(results) {
        "1" => "One replication, so the figures have no confidence intervals.".into(),
        count => format!(
            "Means of {count} replications, ± half their {confidence}% confidence interval."
        ),
    };
    if let Some(length) = settings.length {
        let mut measures = results.scenarios.iter().flat_map(|one| &one.statistics.measures);
        let ends_early = measures.any(|one| one.name == END_OF_RUN);
        let (at_most, warm_up) = (if ends_early { "at most " } else { "" }, settings.warm_up);
        text += &match (unit, TimeUnit::span(unit, length - warm_up)) {
            (None, _) => format!(
                " Each covers {at_most}the time from {} to {}.",
                exact(warm_up),
                exact(length)
            ),
            (_, span) if warm_up > 0.0 => format!(" Each covers {at_most}{span}, after a warm-up."),
            (_, span) => format!(" Each covers {at_most}{span}."),
        };
    }
    if let Some(time) = settings.reseed_at {
        text += &format!(" All have the same past, up to {}.", TimeUnit::span(unit, time));
    }
    text
}

/// How many each scenario's estimates come from.
fn replications(results: &Results) -> String {
    let counts = results.scenarios.iter().map(|scenario| scenario.replications.len());
    let [least, most] =
        [counts.clone().min(), counts.max()].map(|count| grouped(&count.unwrap_or(0).to_string()));
    if least == most { most } else { format!("{least} to {most}") }
}

pub(super) fn section(results: &Results) -> Markup {
    let settings = &results.settings;
    let span = |time| TimeUnit::span(TimeUnit::of(results), time);
    let fixed = settings.parameters.iter().filter(|one| !one.is_varied());
    let fixed: Vec<_> = fixed.map(|one| format!("{}={}", one.name, one.value(0))).collect();
    html! {
        .card {
            dl {
                dt { "Seed" } dd { (settings.seed) }
                dt { "Scenarios" } dd {
                    @if settings.scenarios.len() > MOST_NAMED { (grouped(&settings.scenarios.len().to_string())) }
                    @else { (settings.scenarios.join(" · ")) }
                }
                @if !fixed.is_empty() { dt { "Parameters" } dd { (fixed.join(" · ")) } }
                @if !settings.inputs.is_empty() {
                    dt { "Input files" } dd { @for file in &settings.inputs { div { (file.path) " " small { "checksum " (file.checksum) } } } }
                }
                dt { "Replications" } dd {
                    (replications(results)) " of each scenario"
                    @if let Some(only) = settings.only { ", number " (only) }
                }
                dt { "Length" } dd { (settings.length.map_or("until no event is left".into(), span)) }
                dt { "Warm-up" } dd {
                    (span(settings.warm_up))
                    @if settings.warm_up > 0.0 { ", which only the plots over time include" }
                }
                dt { "Confidence" } dd { (exact(settings.confidence * 100.0)) "%, Student's t" }
                dt { "Library" } dd { "statechart " (env!("CARGO_PKG_VERSION")) }
            }
        }
        p.note { "These options give the same figures again, on any number of threads:" }
        .card { pre { code { (options(results)) } } }
    }
}

fn options(results: &Results) -> String {
    let settings = &results.settings;
    let (seed, length, warm_up) =
        (settings.seed, settings.length.unwrap_or(f64::INFINITY), settings.warm_up);
    let quoter = shlex::Quoter::new().allow_nul(true);
    let own = settings.arguments.iter().flatten().flat_map(|word| quoter.quote(word));
    let mut words: Vec<_> = own.map(String::from).collect();
    words.push(format!("--seed {seed} --length {length} --warm-up {warm_up}"));
    let quoted =
        |flag: &str, value: &str| format!("{flag}={}", quoter.quote(value).unwrap_or_default());
    match (settings.only, &settings.search) {
        (Some(only), _) => words.push(format!("--only {only}")),
        (None, Some(search)) => {
            let (first, most) = (settings.replications, search.max_replications);
            words.push(format!("--replications {first} --max-replications {most}"));
            words.extend(search_options(search).map(|(flag, value)| quoted(flag, &value)));
        }
        (None, None) => {
            // A run to a precision has added replications to the number that was set.
            let scenarios = results.scenarios.iter();
            let counts = scenarios.filter_map(|one| Some(one.replications.last()? + 1));
            words.push(format!("--replications {}", counts.fold(settings.replications, u64::max)));
        }
    }
    if settings.parameters.is_empty() {
        words.extend(settings.scenarios.iter().map(|name| quoted("--scenario", name)));
    }
    let sweep = settings.sweep_options.iter().filter_map(|option| option.split_once('='));
    words.extend(sweep.map(|(flag, value)| quoted(flag, value)));
    words.join(" ")
}

fn search_options(search: &Search) -> impl Iterator<Item = (&'static str, String)> {
    let objective = search.objective.iter().map(|one| {
        let flag = if one.direction == Direction::Low { "--minimise" } else { "--maximise" };
        (flag, format!("{}~{}", one.statistic, one.within))
    });
    objective.chain(search.constraints.iter().map(|one| {
        let sign = if one.direction == Direction::Low { "<=" } else { ">=" };
        ("--subject-to", format!("{}{sign}{}~{}", one.statistic, one.limit, one.tolerance))
    }))
}
