//! The static tables that describe a chart, and the values that its expressions give.

mod delay;
mod layout;
mod signal;
mod tree;

pub use delay::{Delay, IntoDelay};
pub(crate) use layout::Hook;
pub use layout::{
    Edge, EdgeId, EdgeKind, Layout, Needs, Owner, Polling, Rows, Site, State, StateId, StateKind,
    Trigger, TriggerId, TriggerKind,
};
pub use signal::Signal;
pub(crate) use signal::{SignalKey, hash_name};
