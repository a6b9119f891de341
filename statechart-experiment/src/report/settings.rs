//! What the results came from.

use maud::{Markup, html};

use super::numbers::{exact, grouped};
use crate::experiment::Results;

pub(super) fn in_brief(results: &Results) -> String {
    let settings = &results.settings;
    let confidence = exact(settings.confidence * 100.0);
    let mut text = match &*replications(results) {
        "1" => "One replication, so the figures have no confidence intervals.".into(),
        count => format!(
            "Means of {count} replications, ± half their {confidence}% confidence interval."
        ),
    };
    if let Some(length) = settings.length {
        text += &format!(" They cover {} units of time", exact(length - settings.warm_up));
        text += if settings.warm_up > 0.0 { " after a warm-up." } else { "." };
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
    html! {
        .card {
            dl {
                dt { "Seed" } dd { (settings.seed) }
                dt { "Scenarios" } dd { (settings.scenarios.join(" · ")) }
                dt { "Replications" } dd {
                    (replications(results)) " of each scenario"
                    @if let Some(only) = settings.only { ", number " (only) }
                }
                dt { "Length" } dd { (settings.length.map_or("until no event is left".into(), exact)) }
                dt { "Warm-up" } dd {
                    (exact(settings.warm_up))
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
    words.push(match settings.only {
        Some(only) => format!("--only {only}"),
        None => {
            // A run to a precision has added replications to the number that was set.
            let scenarios = results.scenarios.iter();
            let counts = scenarios.filter_map(|one| Some(one.replications.last()? + 1));
            format!("--replications {}", counts.fold(settings.replications, u64::max))
        }
    });
    let names = settings.scenarios.iter().flat_map(|name| quoter.quote(name));
    words.extend(names.map(|name| format!("--scenario={name}")));
    words.join(" ")
}
