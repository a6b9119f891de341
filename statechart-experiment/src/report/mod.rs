//! An experiment's results as one HTML page, which needs no script, font or network.

mod boxes;
mod by_scenario;
mod charts;
mod comparisons;
mod estimates;
mod findings;
mod numbers;
mod plot;
mod resources;
mod settings;
mod trends;

use maud::{DOCTYPE, PreEscaped, html};

use crate::experiment::Results;

impl Results {
    /// A self-contained HTML report: what needs attention, the estimates, the differences between
    /// scenarios, each recorded chart and resource, and the settings. `--out` writes it as
    /// `report.html`.
    ///
    /// Its size does not depend on the number of agents, events or replications.
    pub fn to_html(&self) -> String {
        let sections = [
            ("findings", "Worth a look", Some(findings::section(self))),
            ("estimates", "Estimates", estimates::section(self)),
            ("differences", "Differences", comparisons::section(self)),
            ("levels", "Levels over time", trends::section(self)),
            ("charts", "Time in states", Some(charts::section(self))),
            ("resources", "Resources and queues", resources::section(self)),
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
