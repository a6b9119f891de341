//! The runtime of the `statechart` crate, which is the one to depend on.

#![no_std]
// The hooks that `sim` offers the layers above are unused when those are left out.
#![cfg_attr(not(feature = "process"), allow(dead_code, unused_imports))]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod chart;
#[cfg(feature = "diagram")]
mod diagram;
#[cfg(feature = "experiment")]
#[doc(hidden)]
pub mod experiment_support;
#[cfg(feature = "process")]
mod process;
#[cfg(feature = "process")]
mod resource;
mod sim;
#[cfg(feature = "stats")]
pub mod stats;
#[cfg(feature = "timeline")]
mod timeline;

pub use chart::{Delay, IntoDelay, Signal};
#[cfg(feature = "process")]
pub use process::{Allocation, Arrivals, Process, Wait, Winner, waits};
#[cfg(feature = "process")]
pub use resource::{AgentResource, Queue, Request, Resource, ResourceControl, Seizable, Seize};
pub use sim::{
    Agent, AgentId, Change, Chart, ChartEvent, ChartFor, Cx, Dice, Error, ErrorKind, LivesIn,
    Machine, Model, NoMessage, NoWorld, ObserverId, Outside, Scope, Statechart, View,
};
#[cfg(feature = "timeline")]
pub use timeline::Timeline;
pub use {rand, rand_distr};

/// The static tables that describe a chart, for tools that inspect one.
pub mod layout {
    pub use crate::chart::{
        Edge, EdgeId, EdgeKind, Layout, State, StateId, StateKind, Trigger, TriggerId, TriggerKind,
    };
}

/// What generated code refers to. None of it is a promise to anyone else.
#[doc(hidden)]
pub mod __private {
    pub use crate::chart::{Control, Lanes, Needs, Rows};
    pub use crate::layout::*;
    #[cfg(feature = "process")]
    pub use crate::resource::seize;
    pub use crate::sim::Claim;
    pub use crate::sim::actions::*;
    pub use crate::{
        Agent, Cx, Delay, IntoDelay, LivesIn, NoMessage, NoWorld, Signal, Statechart, View,
    };
}
