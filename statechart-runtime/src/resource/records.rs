//! The open requests.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::activity::Holder;
use super::members::{Lane, Member};
use super::order::Rank;
use super::request::{Demand, QueueId, Request, RequestId, SharedOptions};
use crate::agent::id::AgentSlot;
use crate::model::TaskId;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ServerId {
    pub queue: QueueId,
    pub member: Member,
}

/// Whose a request is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Requester {
    /// The sequence number at which its process began, since tasks pass to others. A state has 0.
    pub process: u64,
    /// The agent whose state has made it, or awaits its process.
    pub agent: Option<AgentSlot>,
}

/// Those who hold units together: a process, or an agent with all the processes that it awaits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Party {
    Process(u64),
    Agent(AgentSlot),
}

impl Requester {
    pub(super) fn party(self) -> Party {
        self.agent.map_or(Party::Process(self.process), Party::Agent)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Waiting,
    /// It has been granted, and waits again.
    Preempted,
    /// It has not been granted, and is out of its queue while its process is paused.
    Aside,
    Held,
    /// It is held, and is in the table's `holdings`.
    Tracked,
    /// It is only kept for `on_release`.
    Released,
}

pub(super) struct Record {
    pub request: Request,
    /// Orders requests by when they were made. The wait of a process has the same one.
    pub sequence: u64,
    /// The resource that it asks, and then the one that has granted it.
    pub server: ServerId,
    pub stage: Stage,
    pub holder: Holder,
    pub requester: Requester,
    /// When it was last granted or pre-empted. A bare queue leaves an earlier time here.
    pub since: f64,
}

impl Record {
    #[inline]
    pub fn rank(&self) -> Rank {
        let rank = if self.stage == Stage::Preempted { Rank::of_victim } else { Rank::new };
        rank(self.request.priority, self.sequence)
    }

    pub fn is_granted(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::Tracked)
    }

    pub fn is_lost_by_process(&self) -> bool {
        matches!((self.stage, self.holder), (Stage::Preempted, Holder::Process(_)))
    }

    /// While it waits.
    pub fn lane(&self) -> Lane {
        match self.server.member {
            Member::ANY => Lane::Any(self.request.units),
            member => Lane::Named(member),
        }
    }
}

/// Unlike a `Slab`, it leaves a freed record in place, so nothing is moved and a look-up tests no tag.
#[derive(Default)]
pub(super) struct Records {
    /// A vacant slot also holds the id of the next vacant one.
    slots: Vec<(RequestId, Record)>,
    first_vacant: RequestId,
}

impl Records {
    /// Makes the record of a request that begins to wait now, but for its options.
    #[inline(always)]
    pub fn open(
        &mut self,
        (demand, server): (&Demand, ServerId),
        (holder, requester): (Holder, Requester),
        sequence: u64,
        now: f64,
    ) -> RequestId {
        let id = self.first_vacant;
        let (next_vacant, record) = match self.slots.get_mut(id.0 as usize) {
            Some(slot) => slot,
            None => Self::grow(&mut self.slots),
        };
        self.first_vacant = *next_vacant;
        (record.server, record.stage) = (server, Stage::Waiting);
        (record.sequence, record.holder, record.requester) = (sequence, holder, requester);
        record.request.copy_from(demand, now);
        id
    }

    #[cold]
    fn grow(slots: &mut Vec<(RequestId, Record)>) -> &mut (RequestId, Record) {
        let (request, holder) = (Request::for_one_unit(), Holder::Process(TaskId(0)));
        let server = ServerId::default();
        let blank = Record {
            request,
            sequence: 0,
            server,
            stage: Stage::Waiting,
            holder,
            requester: Requester::default(),
            since: 0.0,
        };
        slots.push_mut((RequestId(slots.len() as u32 + 1), blank))
    }

    /// Frees a request that has no options.
    #[inline(always)]
    pub fn free(&mut self, id: RequestId) {
        debug_assert!(id != self.first_vacant, "a request is freed once");
        self.slots[id.0 as usize].0 = core::mem::replace(&mut self.first_vacant, id);
    }

    /// Their destructor is user code, so drop them once the table is not borrowed.
    #[must_use]
    pub fn free_with_options(&mut self, id: RequestId) -> Option<SharedOptions> {
        self.free(id);
        self[id].request.options.take()
    }

    pub fn iter(&self) -> impl Iterator<Item = (RequestId, &Record)> {
        let (mut is_vacant, mut id) = (alloc::vec![false; self.slots.len()], self.first_vacant);
        while let Some((next, _)) = self.slots.get(id.0 as usize) {
            (is_vacant[id.0 as usize], id) = (true, *next);
        }
        let all = (0..).map(RequestId).zip(self.slots.iter().map(|slot| &slot.1));
        all.filter(move |(id, _)| !is_vacant[id.0 as usize])
    }
}

impl Index<RequestId> for Records {
    type Output = Record;

    #[inline]
    fn index(&self, id: RequestId) -> &Record {
        &self.slots[id.0 as usize].1
    }
}

impl IndexMut<RequestId> for Records {
    #[inline]
    fn index_mut(&mut self, id: RequestId) -> &mut Record {
        &mut self.slots[id.0 as usize].1
    }
}
