//! What the library does, seen through its public API. Each module is one topic, and they share a
//! binary so that they link once.

mod awaiting;
mod births;
mod cells;
mod check;
mod conditions;
mod context;
mod decimal_time;
#[cfg(feature = "diagram")]
mod diagrams;
mod done;
mod errors;
#[cfg(feature = "experiment")]
mod experiments;
mod history;
mod lifecycle;
mod long_runs;
mod machine;
mod memory;
mod messages;
mod observers;
mod order;
mod parts;
mod probe;
mod processes;
mod rates;
mod regions;
#[cfg(all(feature = "replay", feature = "space"))]
mod replay;
#[cfg(all(feature = "report", feature = "process"))]
mod report;
mod resources;
mod rounds;
mod scheduling;
mod short_cuts;
mod signals;
#[cfg(feature = "space")]
mod space;
mod spawning;
mod state_data;
#[cfg(feature = "stats")]
mod statistics;
mod step_limit;
mod streams;
mod time_units;
#[cfg(feature = "timeline")]
mod timeline;
mod timeouts;
mod transitions;
mod watching;
