//! What happened in a run: time in states, messages, resources, and your own measures.
//!
//! [`Model::record`](crate::Model::record) and [`Model::record_all`](crate::Model::record_all) opt
//! agents in, a [`Tally`], [`Level`] or [`Counter`] measures anything else, and
//! [`Model::statistics`](crate::Model::statistics) reads them all.

mod account;
mod collect;
mod ledger;
mod measures;
#[doc(hidden)]
pub(crate) mod names;
mod recording;
#[cfg(feature = "process")]
mod resources;
#[doc(hidden)]
pub(crate) mod snapshot;
mod tree;

pub use measures::{Counter, Level, Tally};
pub use tree::{
    AgentStatistics, ChartStatistics, EdgeStatistics, Measure, MeasureKind, MessageStatistics,
    Reading, ResourceStatistics, StateStatistics, Statistics,
};

#[cfg(feature = "experiment")]
pub(crate) use ledger::Ledger;
use tree::Text;
