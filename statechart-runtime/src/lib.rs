//! The runtime of the `statechart` crate, which is the one to depend on.
//!
//! `ARCHITECTURE.md` in that crate explains the folders. They are listed here from the bottom up.

#![no_std]
// What the lower folders offer the upper ones is unused when those are left out.
#![cfg_attr(
    not(all(feature = "replay", feature = "space", feature = "experiment")),
    allow(dead_code, unused_imports)
)]

#[cfg(any(feature = "alloc", test))]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod chart;

mod storage;

mod agent;

#[cfg(feature = "replay")]
mod recording;

mod engine;

mod machine;

#[cfg(feature = "model")]
mod calendar;

#[cfg(feature = "model")]
mod conditions;

#[cfg(feature = "model")]
mod model;

#[cfg(feature = "space")]
pub mod space;

#[cfg(feature = "process")]
mod resource;

#[cfg(feature = "process")]
mod process;

#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "diagram")]
mod diagram;
#[cfg(feature = "experiment")]
#[doc(hidden)]
pub mod experiment_support;
#[cfg(feature = "replay")]
mod replay;
#[cfg(feature = "stats")]
pub mod stats;
#[cfg(feature = "timeline")]
mod timeline;

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use agent::Coverage;
pub use agent::code::RunsOn;
pub use agent::{
    Agent, AgentId, AnyAgent, BorrowingWorld, Chart, ChartFor, Cx, DelayCx, Dice, DrawnDelay,
    Error, ErrorKind, GenericChart, LivesIn, MachineAgent, NoMessage, NoOutput, NoWorld, Outside,
    Scope, SendError, SendFailure, Statechart, View,
};
#[cfg(feature = "alloc")]
pub use agent::{Change, ChartEvent, ObserverId};
pub use chart::{Delay, IntoDelay, Signal};
#[cfg(feature = "tokio")]
pub use machine::Inbox;
#[cfg(feature = "serde")]
pub use machine::Snapshot;
#[cfg(feature = "serde")]
pub use machine::saved_data::{LoadData, SaveData};
pub use machine::{IsWorld, Lent, Machine, Receipt};
#[cfg(feature = "model")]
pub use model::Model;
#[cfg(feature = "process")]
pub use process::{Allocation, Arrivals, Process, Room, SeizableTogether, Wait, Winner, waits};
#[cfg(feature = "process")]
pub use resource::{
    AgentResource, CapacityRule, Queue, Request, Resource, ResourceControl, Schedule, Seizable,
    SeizableParts, Seize, Store, StoreControl, StoreView, Tank, TankControl, TankView,
};
#[cfg(feature = "timeline")]
pub use timeline::Timeline;
pub use {rand, rand_distr};
#[cfg(feature = "replay")]
pub use {recording::Marker, recording::Replay, replay::ReplayPage};

/// The static tables that describe a chart, for tools that inspect one.
pub mod layout {
    pub use crate::chart::{
        Edge, EdgeId, EdgeKind, Layout, State, StateId, StateKind, Trigger, TriggerId, TriggerKind,
    };
}

/// Keeps generated code that needs `serde`, since a procedural macro cannot see the features.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($($items:tt)*) => { $($items)* };
}

/// Leaves out generated code that needs `serde`.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($($items:tt)*) => {};
}

/// What generated code refers to. None of it is a promise to anyone else.
#[doc(hidden)]
pub mod __private {
    pub use crate::__with_serde as with_serde;
    pub use crate::agent::code::*;
    pub use crate::agent::data::*;
    pub use crate::agent::future::*;
    pub use crate::chart::{Needs, Owner, Polling, Rows, Site};
    pub use crate::layout::*;
    #[cfg(feature = "serde")]
    pub use crate::machine::saved_data::{LoadData, SaveData, SavedFields, next_field};
    #[cfg(feature = "process")]
    pub use crate::process::await_process;
    #[cfg(feature = "process")]
    pub use crate::resource::seize;
    pub use crate::storage::{Count, Zero};
    pub use crate::{
        Agent, AnyAgent, BorrowingWorld, Cx, Delay, Error, GenericChart, IntoDelay, LivesIn,
        Machine, MachineAgent, NoMessage, NoOutput, NoWorld, SendError, Signal, Statechart, View,
    };
    #[cfg(feature = "serde")]
    pub use serde::{Deserialize, Serialize, de::MapAccess};
}
