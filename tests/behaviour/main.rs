//! What the library does, seen through its public API. Each module is one topic, and they share a
//! binary so that they link once.

mod conditions;
mod diagrams;
mod history;
mod lifecycle;
mod messages;
mod order;
mod probe;
mod processes;
mod regions;
mod resources;
mod signals;
mod spawning;
mod timeline;
mod timeouts;
mod transitions;
