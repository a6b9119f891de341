//! What observers are told.

use core::any::TypeId;

use crate::chart::{Layout, Occurrence};
use crate::sim::agent::Address;
use crate::sim::{Agent, AgentId};

/// What an observer is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChartEvent {
    /// When it happened.
    pub time: f64,
    /// What happened.
    pub change: Change,
    /// The name of the agent's chart, if it has one.
    pub chart: Option<&'static str>,
    pub(super) kind: TypeId,
    pub(crate) address: Address,
    pub(crate) occurrence: Occurrence,
}

impl ChartEvent {
    /// The agent that it happened to, if that is of type `A`.
    pub fn agent<A: Agent>(&self) -> Option<AgentId<A>> {
        (self.kind == TypeId::of::<A>()).then(|| AgentId::new(self.address))
    }
}

/// What happened to an agent. Names are those of states, or of the chart for its own level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// A state's entry blocks have run.
    Entered(&'static str),
    /// A state's exit blocks have run.
    Exited(&'static str),
    /// A transition's exits and entries are done.
    Transition {
        /// The state in which the request is written.
        from: &'static str,
        /// The target as named.
        to: &'static str,
    },
    /// A message has arrived.
    Delivered,
    /// A message is about to be handled.
    Consumed,
    /// A message has been dropped by `ignore`.
    Ignored,
    /// The chart is about to enter its initial states.
    Started,
    /// The chart has been stopped, or has completed.
    Stopped,
    /// The agent is about to be removed, together with any messages that are waiting.
    Despawned,
}

impl Change {
    #[inline]
    pub(super) fn of(occurrence: Occurrence, layout: Option<&Layout>) -> Option<Self> {
        let name = |state| Some(layout?.state(state).name);
        Some(match occurrence {
            Occurrence::Entered(state) => Self::Entered(name(state)?),
            Occurrence::Exited(state) => Self::Exited(name(state)?),
            Occurrence::Transition(edge) => Self::Transition {
                from: name(layout?.edge(edge).from)?,
                to: name(layout?.edge(edge).to)?,
            },
            Occurrence::Delivered => Self::Delivered,
            Occurrence::Consumed => Self::Consumed,
            Occurrence::Ignored => Self::Ignored,
            Occurrence::Started => Self::Started,
            Occurrence::Stopped => Self::Stopped,
            Occurrence::Despawned => Self::Despawned,
        })
    }
}
