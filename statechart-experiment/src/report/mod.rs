//! An experiment's results as one HTML page, which needs no script, font or network.

mod boxes;
mod by_scenario;
mod charts;
mod comparisons;
mod estimates;
mod findings;
mod numbers;
pub(crate) mod overview;
mod plot;
mod resources;
mod settings;
mod sweep;
mod trends;

use maud::{DOCTYPE, PreEscaped, html};

use crate::experiment::Results;
use overview::Overview;

/// So many scenarios of a sweep fit side by side.
const MOST_DETAILED: usize = 6;

impl Results {
    /// A self-contained HTML report: what needs attention, the estimates, the differences between
    /// scenarios, each recorded chart and resource, and the settings. `--out` writes it as
    /// `report.html`.
    ///
    /// Its size does not depend on the number of agents, events or replications.
    pub fn to_html(&self) -> String {
        let overview = Overview::of(self);
        let fewer = overview.as_ref().and_then(|overview| leading_scenarios(self, overview));
        let detailed = fewer.as_ref().unwrap_or(self);
        let sweep = overview.as_ref().map(|overview| html! {
            (sweep::section(self, overview))
            @if fewer.is_some() {
                p.note { "The sections below show " (MOST_DETAILED) " of the " (self.scenarios.len()) " scenarios." }
            }
        });
        let sections = [
            ("best", "The best scenario", sweep::conclusion(self)),
            ("findings", "Worth a look", Some(findings::section(self))),
            ("scenarios", "Scenarios", sweep),
            ("estimates", "Estimates", estimates::section(detailed)),
            ("differences", "Differences", comparisons::section(detailed)),
            ("levels", "Levels over time", trends::section(detailed)),
            ("charts", "Time in states", Some(charts::section(detailed))),
            ("resources", "Resources and queues", resources::section(detailed)),
            ("settings", "Reproducing this run", Some(settings::section(self))),
        ];
        let sections =
            sections.iter().filter_map(|(id, title, body)| Some((id, title, body.as_ref()?)));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (self.settings.name) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        h1 { (self.settings.name) }
                        @if !self.settings.description.is_empty() {
                            p.description { (self.settings.description) }
                        }
                        p.note { (settings::in_brief(self)) }
                        nav {
                            @for (id, title, _) in sections.clone() { a href={ "#" (id) } { (title) } }
                        }
                    }
                    main {
                        @for (id, title, body) in sections { section id=(id) { h2 { (title) } (body) } }
                    }
                }
            }
        };
        page.into_string()
    }
}

/// The results of the baseline and of the overview's first rows, if there are too many to show all.
fn leading_scenarios(results: &Results, overview: &Overview<'_>) -> Option<Results> {
    if results.scenarios.len() <= MOST_DETAILED {
        return None;
    }
    let baseline = &results.scenarios[0];
    let others = overview.rows.iter().copied().filter(|one| one.name != baseline.name);
    let scenarios: Vec<_> =
        [baseline].into_iter().chain(others).take(MOST_DETAILED).cloned().collect();
    let of = |name| results.comparisons.iter().filter(move |one| &one.scenario == name);
    let comparisons = scenarios.iter().flat_map(|one| of(&one.name)).cloned().collect();
    let (settings, failures) = (results.settings.clone(), Vec::new());
    Some(Results { settings, best: None, failures, scenarios, comparisons, ..*results })
}
