//! What processes, resources, stores and tanks tell a timeline or a replay.

use alloc::boxed::Box;
use alloc::string::String;

use super::grants::Resources;
use super::request::RequestId;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::chart::TriggerId;
use crate::model::{ModelState, TaskId};

/// Who made a request.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Process(TaskId),
    State(AgentSlot, TriggerId),
}

/// A resource, or a shared queue, store or tank by its name.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Agent(RawAgentId),
    Named(&'a str),
}

impl Subject<'_> {
    pub fn label(self, state: &ModelState) -> String {
        match self {
            Self::Agent(id) => state.agents.label(id),
            Self::Named(name) => name.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Activity<'a> {
    /// A quantity, such as the length of a queue, has this value from now on.
    Quantity(Subject<'a>, &'static str, f64),
    /// A request now does this, such as "waits for", to the subject.
    Request(RequestId, Holder, &'static str, Subject<'a>),
    RequestEnded(RequestId),
    /// The first of those who wait at a store or tank, each with what it does.
    Waiters(Subject<'a>, &'a [(TaskId, &'static str)]),
    Deadlocked(Holder),
    Started(TaskId),
    Ended(TaskId),
}

/// It is called while the table is borrowed, and so must not look there.
pub(crate) type Tracer = Box<dyn Fn(&ModelState, Activity<'_>)>;

#[cold]
pub(crate) fn report(state: &ModelState, activity: Activity<'_>) {
    Resources::of(state).tracers.borrow().iter().for_each(|tracer| tracer(state, activity));
}
