//! All that the user has said of the system, without its Rust types.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::context::Run;
use super::host::{Local, Stimulus};
use super::link::Link;
use super::store::Part;
use super::value::{Map, Unbox, Value};
use crate::agent::Coverage;
use crate::agent::id::{ModelTag, RawAgentId};
use crate::chart::{Layout, Signal};

/// An agent's position among all that have been added.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MemberId(pub u32);

impl MemberId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The agents' local states are the first parts of a state.
    #[inline]
    pub fn part(self) -> Part {
        Part(self.0)
    }
}

/// An agent that has been added, with its chart.
pub(super) struct Member {
    pub id: RawAgentId,
    pub name: String,
    pub data: Value,
    pub chart: TypeId,
    pub layout: &'static Layout,
    pub step: fn(&Run<'_>, Stimulus, &mut Box<dyn Any>) -> Option<Local>,
    pub unbox_message: Unbox,
    pub coverage: fn() -> Coverage,
}

/// A closure given to `route`. It takes the local state of the agent that has emitted, the world
/// and the output.
pub(super) type Route = Box<dyn Fn(&Run<'_>, &Local, &mut Box<dyn Any>, Box<dyn Any>)>;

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

pub(super) enum Input {
    Message(MemberId, Value),
    Signal(Signal),
}

pub(super) struct Setup {
    pub tag: ModelTag,
    pub members: Vec<Member>,
    /// The members of each type of agent, by the type's index and then their own.
    pub types: Vec<(TypeId, Vec<MemberId>)>,
    pub world: Value,
    pub unbox_world: Unbox,
    pub usual_link: Link,
    pub links: Map<(MemberId, MemberId), Link>,
    pub routes: Map<TypeId, Route>,
    pub inputs: Vec<(Input, Times)>,
    pub timers_wait: bool,
    pub step_limit: u32,
}

impl Setup {
    #[inline]
    pub fn member(&self, id: MemberId) -> &Member {
        &self.members[id.index()]
    }

    #[inline]
    pub fn member_ids(&self) -> impl DoubleEndedIterator<Item = MemberId> + use<> {
        (0..self.members.len() as u32).map(MemberId)
    }

    pub fn of_type(&self, type_id: TypeId) -> &[MemberId] {
        self.types.iter().find(|known| known.0 == type_id).map_or(&[], |known| &known.1)
    }

    #[inline]
    #[track_caller]
    pub fn find(&self, id: RawAgentId) -> MemberId {
        assert!(id.model == self.tag, "an agent id from another check, model or machine was used");
        self.types[usize::from(id.of_type.0)].1[id.index as usize]
    }

    #[inline]
    pub fn world_part(&self) -> Part {
        Part(self.members.len() as u32)
    }

    #[inline]
    pub fn input_part(&self, input: usize) -> Part {
        Part((self.members.len() + 1 + input) as u32)
    }
}
