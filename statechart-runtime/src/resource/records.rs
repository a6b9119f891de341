//! The open requests.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::activity::Holder;
use super::members::{Lane, Member};
use super::order::Rank;
use super::request::{QueueId, Request, RequestId, SharedOptions};
use crate::model::TaskId;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ServerId {
    pub queue: QueueId,
    pub member: Member,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Waiting,
    /// It has been granted, and waits again.
    Preempted,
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
}

impl Record {
    #[inline]
    pub fn rank(&self) -> Rank {
        Rank::new(self.request.priority, self.sequence)
    }

    pub fn is_granted(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::Tracked)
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
        (request, server): (&Request, ServerId),
        holder: Holder,
        sequence: u64,
        now: f64,
    ) -> RequestId {
        let id = self.first_vacant;
        if id.0 as usize >= self.slots.len() {
            self.grow();
        }
        let (next_vacant, record) = &mut self.slots[id.0 as usize];
        self.first_vacant = *next_vacant;
        (record.server, record.stage) = (server, Stage::Waiting);
        (record.sequence, record.holder) = (sequence, holder);
        record.request.copy_from(request, now);
        id
    }

    #[cold]
    fn grow(&mut self) {
        let (request, holder) = (Request::for_one_unit(), Holder::Process(TaskId(0)));
        let server = ServerId::default();
        let blank = Record { request, sequence: 0, server, stage: Stage::Waiting, holder };
        self.slots.push((RequestId(self.first_vacant.0 + 1), blank));
    }

    /// Gives its options. Their destructor is user code, so drop them once the table is not borrowed.
    #[inline(always)]
    #[must_use]
    pub fn free(&mut self, id: RequestId) -> Option<SharedOptions> {
        debug_assert!(id != self.first_vacant, "a request is freed once");
        let (next_vacant, record) = &mut self.slots[id.0 as usize];
        *next_vacant = core::mem::replace(&mut self.first_vacant, id);
        record.request.options.take()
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
