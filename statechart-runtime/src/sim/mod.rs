//! Runs charts: for many agents in a [`Model`], or for one in a [`Machine`].

pub(crate) mod actions;
pub(crate) mod agent;
pub(crate) mod calendar;

pub(crate) mod context;
mod error;
mod generator;
pub(crate) mod log;
mod machine;
pub(crate) mod model;
pub(crate) mod prefetch;
mod stage;
mod statechart;
mod step_limit;
pub(crate) mod stream;
pub(crate) mod watch;

pub use actions::Chart;
pub use agent::{Agent, AgentId, LivesIn, NoMessage, NoWorld};
pub use context::{Cx, Outside, Scope, View};
pub use error::{Error, ErrorKind};
pub use machine::Machine;
pub use model::{Change, ChartEvent, Model, ObserverId};
pub use statechart::{ChartFor, Statechart};
pub use stream::Dice;

pub(crate) use crate::chart::Delay;

/// Its hasher is fixed, so nothing about it differs from run to run.
pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;

/// A queued change to an agent's chart or existence.
#[derive(Clone, Copy)]
pub(crate) enum Lifecycle {
    Start,
    Stop,
    Select(&'static model::Program),
    Despawn,
}

impl Lifecycle {
    /// Whether an agent that asks this for itself settles no further.
    fn is_leaving(self) -> bool {
        matches!(self, Self::Stop | Self::Despawn)
    }
}

/// A request for a resource that a state keeps while it is armed, by its number in a higher layer.
pub struct Claim(pub(crate) Option<u32>);
