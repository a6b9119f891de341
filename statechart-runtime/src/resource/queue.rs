//! One queue with the resources that serve it, and the running totals that statistics read.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use super::order::{Rank, ServiceOrder};
use super::request::{QueueId, RequestId};
use super::server::Server;
use crate::conditions::Source;
use crate::model::{EndOfInstant, ModelState};

/// A resource's position among those that serve its queue.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member(pub u32);

impl Member {
    /// In a request to a shared queue, whichever can serve it.
    pub const ANY: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct ServerId {
    pub queue: QueueId,
    pub member: Member,
}

#[derive(Default)]
pub(crate) struct WaitQueue {
    id: QueueId,
    /// Only a shared queue has one.
    pub name: Option<String>,
    pub servers: Vec<Server>,
    /// A bit for each server that has a free unit. That of a sole server stays set.
    available: Vec<u64>,
    pub(super) largest_capacity: u32,
    pub waiting: ServiceOrder,
    /// The requests up to this sequence number have been passed over, and count as `queued`.
    passed_over: u64,
    pub queued: usize,
    /// The servers whose `search_from` has moved past some request.
    pub(super) selective: Vec<Member>,
    /// Its links in [`DirtyQueues`].
    is_dirty: bool,
    next_dirty: QueueId,
    /// A condition has read its length.
    is_read: Cell<bool>,
    pub(super) usage: QueueUsage,
    /// The time up to which `usage.length` has been summed.
    counted_until: f64,
    #[cfg(feature = "stats")]
    pub(super) is_recorded: bool,
    /// Where the distributions of its waits and its length are kept, if they have been asked for.
    #[cfg(feature = "stats")]
    pub waiting_times: Option<crate::stats::QueueMeasure>,
    #[cfg(feature = "stats")]
    pub lengths: Option<crate::stats::QueueMeasure>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct QueueUsage {
    /// When these totals began.
    pub since: f64,
    /// The integral of its length over time.
    pub length: f64,
    pub granted: u64,
    /// The sum of the waits of the granted requests.
    pub waited: f64,
    /// Requests that were withdrawn before a grant.
    pub given_up: u64,
}

impl WaitQueue {
    pub(super) fn new(id: QueueId, name: Option<String>, now: f64) -> Self {
        let mut queue = Self { id, name, ..Self::default() };
        queue.clear_usage(now);
        queue
    }

    pub(super) fn add_server(&mut self, server: Server) -> Member {
        let position = self.servers.len();
        self.available.resize(position / 64 + 1, 0);
        self.available[position / 64] |= 1 << (position % 64);
        self.largest_capacity = self.largest_capacity.max(server.capacity);
        // Most queues have one server.
        self.servers.reserve_exact(usize::from(position == 0));
        self.servers.push(server);
        Member(position as u32)
    }

    /// The one way to change a server's busy units or its shift, since `available` has to follow.
    #[inline(always)]
    pub(super) fn change_server<T>(
        &mut self,
        state: &ModelState,
        member: Member,
        change: impl FnOnce(&mut Server) -> T,
    ) -> T {
        let (position, is_shared) = (member.index(), self.servers.len() > 1);
        let server = &mut self.servers[position];
        let result = change(server);
        if is_shared {
            let (bits, bit) = (&mut self.available[position / 64], position % 64);
            *bits = *bits & !(1 << bit) | u64::from(server.free > 0) << bit;
        }
        server.notify_readers(state);
        result
    }

    /// The first server from `first` on that may have a free unit.
    #[inline]
    pub(super) fn available_from(&self, Member(first): Member) -> Option<Member> {
        let mut word = first / 64;
        let mut bits = self.available.get(word as usize)? & u64::MAX << (first % 64);
        while bits == 0 {
            word += 1;
            bits = *self.available.get(word as usize)?;
        }
        Some(Member(64 * word + bits.trailing_zeros()))
    }

    /// Whether it has neither a request to serve nor one to pass over, as far as is quick to tell.
    #[inline(always)]
    pub(super) fn is_settled(&self) -> bool {
        let is_full = match &self.servers[..] {
            [sole] => sole.free == 0,
            _ => self.available_from(Member(0)).is_none(),
        };
        (self.waiting.len() == self.queued) & ((self.queued == 0) | is_full)
    }

    /// Has the condition that is being evaluated tested again when this queue's length changes.
    pub(super) fn note_read(&self, state: &ModelState) {
        self.is_read.set(true);
        state.reads.note(Source::Queue(self.id.0));
    }

    #[inline(always)]
    pub(super) fn join(&mut self, rank: Rank, request: RequestId) {
        self.waiting.insert(rank, request);
        for member in &self.selective {
            let server = &mut self.servers[member.index()];
            server.search_from = rank.min(server.search_from);
        }
    }

    /// Counts out the request with this sequence number, which has been removed from `waiting`.
    #[inline(always)]
    pub(super) fn note_departure(&mut self, state: &ModelState, sequence: u64) {
        if sequence <= self.passed_over {
            self.set_queued(state, self.queued - 1);
        }
    }

    /// None of its requests can be served now, so all count as queued.
    #[inline(always)]
    pub(super) fn pass_over(&mut self, state: &ModelState) {
        if self.waiting.len() != self.queued {
            self.passed_over = state.agenda.next_sequence().0;
            self.set_queued(state, self.waiting.len());
        }
    }

    #[inline(always)]
    fn set_queued(&mut self, state: &ModelState, queued: usize) {
        self.usage.length = self.usage_at(state.now()).length;
        (self.queued, self.counted_until) = (queued, state.now());
        #[cfg(feature = "stats")]
        if let Some(lengths) = self.lengths {
            lengths.feed(state, queued as f64);
        }
        if self.is_read.get() {
            self.is_read.set(false);
            state.note_change(Source::Queue(self.id.0));
        }
    }

    #[inline]
    pub fn usage_at(&self, now: f64) -> QueueUsage {
        let mut usage = self.usage;
        usage.length += f64::from(self.queued as u32) * (now - self.counted_until);
        usage
    }

    pub(super) fn clear_usage(&mut self, now: f64) {
        (self.usage, self.counted_until) =
            (QueueUsage { since: now, ..QueueUsage::default() }, now);
    }
}

const NO_QUEUE: QueueId = QueueId(u32::MAX);

/// A linked list of the queues in which a change may allow a grant, in the order of those changes.
/// [`Chore::Grants`] is raised exactly while it is not empty.
pub(super) struct DirtyQueues {
    pub first: QueueId,
    last: QueueId,
}

impl Default for DirtyQueues {
    fn default() -> Self {
        Self { first: NO_QUEUE, last: NO_QUEUE }
    }
}

impl DirtyQueues {
    #[inline(always)]
    pub fn push(&mut self, state: &ModelState, queues: &mut [WaitQueue], id: QueueId) {
        let queue = &mut queues[id.0 as usize];
        if queue.is_dirty {
            return;
        }
        (queue.is_dirty, queue.next_dirty) = (true, NO_QUEUE);
        if self.first == NO_QUEUE {
            self.first = id;
            state.agenda.pending.raise(EndOfInstant::Grants);
        } else {
            queues[self.last.0 as usize].next_dirty = id;
        }
        self.last = id;
    }

    #[inline(always)]
    pub fn pop(&mut self, state: &ModelState, first: &mut WaitQueue) {
        debug_assert!(first.id == self.first);
        (first.is_dirty, self.first) = (false, first.next_dirty);
        if self.first == NO_QUEUE {
            state.agenda.pending.lower(EndOfInstant::Grants);
        }
    }
}
