//! Hierarchical statecharts, checked at compile time, for agent simulations and state machines.

#![no_std]

pub use statechart_macros::{Agent, statechart};
pub use statechart_runtime::*;

/// The macros and types that most programs need.
pub mod prelude {
    #[cfg(feature = "timeline")]
    pub use crate::Timeline;
    #[cfg(feature = "experiment")]
    pub use crate::experiment::{Experiment, Precision, Replication};
    #[cfg(feature = "stats")]
    pub use crate::stats::{Counter, Level, Tally};
    pub use crate::{
        Agent, AgentId, Change, ChartEvent, Cx, Error, Machine, Model, ObserverId, Outside, Signal,
        Statechart, View, statechart,
    };
    #[cfg(feature = "process")]
    pub use crate::{AgentResource, Allocation, Arrivals, Process, Queue, Request, Seize, Winner};
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/experiments.md")]
struct Experiments;

#[cfg(all(doctest, feature = "cli", feature = "diagram"))]
#[doc = include_str!("../docs/diagrams-and-reports.md")]
struct DiagramsAndReports;
