//! What observers, logs and statistics are told.

use crate::chart::{EdgeId, StateId};

/// Something that an agent's chart has done, by ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TraceEvent {
    Started,
    Entered(StateId),
    Exited(StateId),
    Transition {
        edge: EdgeId,
        /// The leaf that was active.
        left: StateId,
    },
    Delivered,
    Consumed,
    Ignored,
    Stopped,
    #[cfg(feature = "model")]
    Despawned,
}

#[cfg(feature = "alloc")]
pub use named::{Change, ChartEvent, ObserverId};
#[cfg(feature = "alloc")]
pub(crate) use named::{Observed, Origin};

/// Observers are boxed, so they need an allocator.
#[cfg(feature = "alloc")]
mod named {
    use core::any::TypeId;
    use core::sync::atomic::AtomicU32;

    use super::TraceEvent;
    use crate::agent::id::{RawAgentId, next_number};
    use crate::agent::{Agent, AgentId};
    use crate::chart::{EdgeId, Layout};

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
        /// For a transition, its row in the chart's [`Layout::edges`].
        pub edge: Option<EdgeId>,
        /// For a transition, the leaf that it left.
        pub left: Option<&'static str>,
        pub(crate) origin: Origin,
        pub(crate) raw: TraceEvent,
    }

    /// Whom an event happened to.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Origin {
        pub id: RawAgentId,
        /// `None` in a machine, whose agent may borrow and then has no `TypeId`.
        pub type_id: Option<TypeId>,
        pub type_name: &'static str,
        pub chart_id: Option<TypeId>,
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

    impl ChartEvent {
        #[inline]
        pub(crate) fn new(
            time: f64,
            origin: Origin,
            layout: Option<&Layout>,
            raw: TraceEvent,
        ) -> Self {
            let layout_or_panic =
                || layout.unwrap_or_else(|| unreachable!("only a chart has states"));
            let name = |state| layout_or_panic().state(state).name;
            let (mut edge, mut left) = (None, None);
            let change = match raw {
                TraceEvent::Entered(state) => Change::Entered(name(state)),
                TraceEvent::Exited(state) => Change::Exited(name(state)),
                TraceEvent::Transition { edge: id, left: leaf } => {
                    (edge, left) = (Some(id), Some(name(leaf)));
                    let row = layout_or_panic().edge(id);
                    Change::Transition { from: name(row.from), to: name(row.to) }
                }
                TraceEvent::Delivered => Change::Delivered,
                TraceEvent::Consumed => Change::Consumed,
                TraceEvent::Ignored => Change::Ignored,
                TraceEvent::Started => Change::Started,
                TraceEvent::Stopped => Change::Stopped,
                #[cfg(feature = "model")]
                TraceEvent::Despawned => Change::Despawned,
            };
            Self { time, change, chart: layout.map(Layout::name), edge, left, origin, raw }
        }

        /// The agent that it happened to, if that is of type `A`.
        pub fn agent<A: Agent>(&self) -> Option<AgentId<A>> {
            let Origin { id, type_id, type_name, .. } = self.origin;
            let is_of_type = type_id.map_or(type_name == A::NAME, |own| own == TypeId::of::<A>());
            is_of_type.then(|| AgentId::new(id))
        }
    }

    /// An attached observer, to give to `unobserve`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ObserverId {
        pub(crate) observed: Observed,
        /// No other observer in the program has it.
        number: u32,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum Observed {
        /// A machine, or all the agents of a model.
        Everyone,
        #[cfg(feature = "model")]
        Type(crate::agent::id::TypeIndex),
        #[cfg(feature = "model")]
        Agent(crate::agent::id::AgentSlot),
    }

    impl ObserverId {
        pub(crate) fn new(observed: Observed) -> Self {
            static OBSERVERS: AtomicU32 = AtomicU32::new(0);
            Self { observed, number: next_number(&OBSERVERS) }
        }
    }
}
