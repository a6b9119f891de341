//! An experiment's results as one HTML page, which needs no script, font or network.

mod boxes;
mod by_scenario;
mod charts;
mod comparisons;
mod distributions;
mod estimates;
mod findings;
mod heat_map;
mod numbers;
pub(crate) mod overview;
mod plot;
mod resources;
mod settings;
mod sweep;
pub(crate) mod time;
mod trends;

use maud::{DOCTYPE, PreEscaped, html};

use crate::experiment::{Results, ScenarioResults};
use overview::Overview;

/// So many scenarios of a sweep fit side by side.
const MOST_DETAILED: usize = 4;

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
            ("distributions", "Distributions", distributions::section(detailed)),
            ("differences", "Differences", comparisons::section(detailed)),
            ("levels", "Levels over time", trends::section(detailed)),
            ("resources", "Resources and queues", resources::section(detailed)),
            ("charts", "Time in states", charts::section(detailed)),
            ("settings", "Reproducing this run", Some(settings::section(self))),
        ];
        let sections =
            sections.iter().filter_map(|(id, title, body)| Some((id, title, body.as_ref()?)));
        // What is for the modeller folds away, unless there is nothing else to read.
        let has_results = sections.clone().any(|(id, ..)| matches!(*id, "estimates" | "resources"));
        let is_folded = |id| id == "settings" || id == "charts" && has_results;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (self.settings.name) }
                    style { (PreEscaped(include_str!("style.css"))) (PreEscaped(boxes::STYLE)) }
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
                        @for (id, title, body) in sections {
                            section id=(id) {
                                @if is_folded(*id) { details { summary { h2 { (title) } } (body) } }
                                @else { h2 { (title) } (body) }
                            }
                        }
                    }
                }
            }
        };
        page.into_string()
    }
}

/// The results of the overview's first rows, if there are too many to show all. In a search those are
/// the best and its nearest rivals, which are then compared with it.
fn leading_scenarios(results: &Results, overview: &Overview<'_>) -> Option<Results> {
    if results.scenarios.len() <= MOST_DETAILED {
        return None;
    }
    let scenarios: Vec<_> = overview.rows.iter().copied().take(MOST_DETAILED).cloned().collect();
    let comparisons = ScenarioResults::compare_with_first(&scenarios, results.settings.confidence);
    let (settings, failures) = (results.settings.clone(), Vec::new());
    Some(Results { settings, best: None, failures, scenarios, comparisons, ..*results })
}
