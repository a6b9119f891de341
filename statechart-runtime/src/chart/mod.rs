//! The tables of a chart, and the one engine that executes them through a [`Host`].
//!
//! This layer knows no calendar, no population and no `std`.

mod control;
mod delay;
pub(crate) mod engine;
mod flags;
mod fold;
mod host;
mod layout;
mod mailbox;
mod shape;
mod signal;
mod spelling;
mod tree;

pub use control::Control;
pub use delay::{Delay, IntoDelay};
pub(crate) use flags::Flags;
pub use host::Lanes;
pub(crate) use host::{Backlog, Blocks, Flow, Halt, Host, Occurrence, Tables};
pub use layout::{
    Edge, EdgeId, EdgeKind, Layout, Needs, Rows, State, StateId, StateKind, Trigger, TriggerId,
    TriggerKind,
};
pub(crate) use shape::Shape;
pub use signal::Signal;
pub(crate) use signal::hash_name;
