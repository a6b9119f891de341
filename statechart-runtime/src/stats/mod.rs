//! What happened in a run: time in states, messages, resources, and your own measures.
//!
//! [`Model::record`](crate::Model::record) and [`Model::record_all`](crate::Model::record_all) opt
//! agents in, a [`Tally`], [`Level`] or [`Counter`] measures anything else, and
//! [`Model::statistics`](crate::Model::statistics) reads them all.

mod accumulator;
mod agent_totals;
mod breakdown;
mod collect;
mod distributions;
mod measures;
#[doc(hidden)]
pub(crate) mod names;
#[cfg(feature = "process")]
mod queues;
mod recorder;
mod recording;
#[doc(hidden)]
pub(crate) mod sketch;
#[doc(hidden)]
pub(crate) mod snapshot;
mod tree;

pub use measures::{Counter, Distributed, Level, Tally};
pub use tree::{
    AgentStatistics, ChartStatistics, Distribution, EdgeStatistics, Measure, MeasureKind,
    MeasureSource, MessageStatistics, Part, PartKind, Reading, ResourceStatistics, StateStatistics,
    Statistics,
};

pub(crate) use agent_totals::{AgentTotals, TypeTotals};
pub(crate) use recorder::Recorder;
pub use recording::Recordable;
