//! All that the user has said of the system, without its Rust types.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::time::Duration;

use super::command::{Command, Values};
use super::context::Run;
use super::link::Link;
use super::packing::PartId;
use super::state::Unpacked;
use super::value::{Ordered, Set, Value};
use super::verdict::{FailureKind, Fault, Progress};
use crate::agent::Coverage;
use crate::agent::id::{ModelTag, RawAgentId};
use crate::chart::Layout;
use crate::storage::Map;

pub(super) struct Setup {
    pub tag: ModelTag,
    pub members: Vec<Member>,
    /// The members of each type of agent, by the type's index and then their own.
    pub types: Ordered<TypeId, Vec<PartId>>,
    pub world: Value,
    pub usual_link: Link,
    pub links: Map<(PartId, PartId), Link>,
    pub routes: Map<TypeId, Route>,
    pub inputs: Vec<(Command, Times)>,
    /// The messages and signals of the inputs.
    pub payloads: Set<Value>,
    pub timers_wait: bool,
    pub properties: Vec<Property>,
    pub state_limit: u64,
    pub memory_limit: usize,
    pub step_limit: u32,
    pub progress_every: Duration,
    pub on_progress: Box<dyn Fn(Progress)>,
}

/// An agent that has been added, with its chart.
pub(super) struct Member {
    pub id: RawAgentId,
    pub name: String,
    pub data: Value,
    pub chart: TypeId,
    pub layout: &'static Layout,
    pub step: fn(&Run<'_>, Command) -> Option<Values>,
    pub unbox_message: fn(Box<dyn Any>) -> Value,
    pub coverage: fn() -> Coverage,
}

pub(super) struct Route {
    pub unbox_output: fn(Box<dyn Any>) -> Value,
    pub run: Box<RunRoute>,
}

/// Runs the user's closure for an output, and gives the world that follows.
type RunRoute = dyn Fn(&Run<'_>, &Value) -> Value;

/// How often the outside may do something. It may also do it less often, or never.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Times {
    /// At most once.
    Once,
    /// At most this often.
    UpTo(u32),
    /// Again and again.
    Forever,
}

pub(super) struct Property {
    pub claim: Claim,
    pub name: String,
    pub holds: Box<dyn Fn(Unpacked<'_>) -> bool>,
}

impl Property {
    pub fn fault(&self, kind: FailureKind, text: &str) -> Fault {
        Fault::new(kind, alloc::format!("{:?} {text}", self.name))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Always,
    Sometimes,
    CanAlwaysReach,
    AcceptedEnd,
}

impl Setup {
    #[inline]
    pub fn member(&self, agent: PartId) -> &Member {
        &self.members[agent.index()]
    }

    #[inline]
    pub fn agents(&self) -> impl DoubleEndedIterator<Item = PartId> + use<> {
        (0..self.members.len()).map(PartId::at)
    }

    pub fn of_type<A: 'static>(&self) -> &[PartId] {
        self.types.get(&TypeId::of::<A>()).map_or(&[], |agents| agents)
    }

    #[inline]
    #[track_caller]
    pub fn find(&self, id: RawAgentId) -> PartId {
        assert!(id.model == self.tag, "an agent id from another check, model or machine was used");
        self.types[usize::from(id.of_type.0)][id.index as usize]
    }

    pub fn world_part(&self) -> PartId {
        PartId::at(self.members.len())
    }
}
