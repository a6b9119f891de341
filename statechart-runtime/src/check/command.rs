//! The one description of what happens in a move, for the search and for its trace.

use alloc::vec::Vec;

use super::packing::PartId;
use super::value::Value;
use super::verdict::Fault;
use crate::agent::event::TraceEvent;

/// Something that happens to an agent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Command {
    pub action: Action,
    /// The number of the action's message, output, signal or trigger.
    pub subject: u32,
    pub agent: PartId,
    /// The agent that has caused it, unless that is the outside, a timer or a condition.
    pub from: Option<PartId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Start,
    Stop,
    Deliver,
    Hear,
    /// A timeout, an `every`, a rate or a condition fires.
    Trigger,
    /// One of the agent's outputs is given to its route.
    Route,
    /// A message on its way to the agent is lost.
    Lose,
    /// A message is put on the link to the agent.
    Send,
    SendAfter,
    /// Every listener is to hear a signal, whichever agent the command names.
    Fire,
    /// One of the moves of a part begins. That part stands in for the agent.
    Begin,
}

impl Command {
    /// One that no agent has caused.
    pub fn new(action: Action, subject: u32, agent: PartId) -> Self {
        Self { action, subject, agent, from: None }
    }

    /// Whether it is for charts to act on.
    pub fn is_step(&self) -> bool {
        !self.is_send() && !matches!(self.action, Action::Lose | Action::Begin)
    }

    pub fn is_send(&self) -> bool {
        matches!(self.action, Action::Send | Action::SendAfter)
    }
}

/// What some parts are after a command.
pub(super) type Values = Vec<(PartId, Value)>;

/// One way that a command can go.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Way {
    pub values: Values,
    pub effects: Effects,
}

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Effects {
    /// What is to happen later in the same move.
    pub commands: Vec<Command>,
    pub events: Vec<TraceEvent>,
    pub fault: Option<Fault>,
}
