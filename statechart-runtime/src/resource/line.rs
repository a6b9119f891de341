//! One queue, whether shared or not, and the running totals that statistics read.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use super::record::Record;
use super::server::Server;
use super::waiting::{Rank, Waiting};
use crate::sim::model::{Chore, Core};
use crate::sim::watch::Source;

#[derive(Default)]
pub(crate) struct Line {
    number: u32,
    /// A private queue has none.
    pub name: Option<String>,
    pub members: Vec<Server>,
    /// If it has several, a bit for each that has a unit to grant.
    available: Vec<u64>,
    pub(super) largest_capacity: u32,
    pub waiting: Waiting,
    /// The requests up to this ticket have been passed over, and count as `queued`.
    passed_over: u64,
    pub queued: usize,
    /// The members that have a `passed_before`.
    pub(super) selective: Vec<u32>,
    /// Among those that are [`Listed`].
    is_listed: bool,
    next_listed: u32,
    /// A condition has read its length.
    is_read: Cell<bool>,
    pub(super) usage: LineUsage,
    /// The total of its length runs up to this time.
    counted_until: f64,
    #[cfg(feature = "stats")]
    is_recorded: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LineUsage {
    /// When these totals began.
    #[cfg(feature = "stats")]
    pub since: f64,
    /// The integral of its length over time.
    pub length: f64,
    pub granted: u64,
    /// By the requests that were granted, in all.
    pub waited: f64,
    /// Requests that were withdrawn before a grant.
    pub given_up: u64,
}

impl Line {
    pub(super) fn new(number: u32, name: Option<String>, now: f64) -> Self {
        Self { number, name, counted_until: now, ..Self::default() }
    }

    /// Gives the new member's position.
    pub(super) fn add_member(&mut self, server: Server) -> u32 {
        let position = self.members.len();
        self.available.resize(position / 64 + 1, 0);
        self.available[position / 64] |= 1 << (position % 64);
        self.largest_capacity = self.largest_capacity.max(server.capacity);
        // Most queues are private.
        self.members.reserve_exact(usize::from(position == 0));
        self.members.push(server);
        position as u32
    }

    /// Changes a member's busy units or its shift. The bit of a sole member stays set.
    #[inline(always)]
    pub(super) fn change_member<T>(
        &mut self,
        core: &Core,
        member: u32,
        change: impl FnOnce(&mut Server) -> T,
    ) -> T {
        let (position, is_shared) = (member as usize, self.members.len() > 1);
        let server = &mut self.members[position];
        let result = change(server);
        if is_shared {
            let (bits, bit) = (&mut self.available[position / 64], position % 64);
            *bits = *bits & !(1 << bit) | u64::from(server.free > 0) << bit;
        }
        server.note_change(core);
        result
    }

    /// The first member from `member` on that may have a unit to grant.
    #[inline]
    pub(super) fn available_from(&self, member: u32) -> Option<u32> {
        let mut word = member / 64;
        let mut bits = self.available.get(word as usize)? & u64::MAX << (member % 64);
        while bits == 0 {
            word += 1;
            bits = *self.available.get(word as usize)?;
        }
        Some(64 * word + bits.trailing_zeros())
    }

    /// Whether it has neither a request to serve nor one to pass over, as far as is quick to tell.
    #[inline(always)]
    pub(super) fn is_settled(&self) -> bool {
        let is_full = match &self.members[..] {
            [sole] => sole.free == 0,
            _ => self.available_from(0).is_none(),
        };
        (self.waiting.len() == self.queued) & ((self.queued == 0) | is_full)
    }

    fn source(&self) -> Source {
        Source::Queue(self.number)
    }

    /// The condition that is being evaluated has to hear of changes.
    pub(super) fn note_read(&self, core: &Core) {
        self.is_read.set(true);
        core.reads.note(self.source());
    }

    #[inline(always)]
    pub(super) fn join(&mut self, rank: Rank, request: u32) {
        self.waiting.insert(rank, request);
        for &member in &self.selective {
            self.members[member as usize].look_again_from(rank);
        }
    }

    /// A request has been taken from among those that wait.
    #[inline(always)]
    pub(super) fn note_departure(&mut self, core: &Core, ticket: u64) {
        if ticket <= self.passed_over {
            self.set_queued(core, self.queued - 1);
        }
    }

    /// Grants a request that has been taken from among those that wait. Says whether the member
    /// has an `on_seize`.
    #[inline(always)]
    pub(super) fn grant(&mut self, core: &Core, record: &mut Record, member: u32) -> bool {
        (record.seat.member, record.is_granted) = (member, true);
        self.usage.granted += 1;
        self.usage.waited += core.now() - record.request.made_at;
        let has_hook = self.change_member(
            core,
            member,
            #[inline(always)]
            |server| {
                server.hand_out(core, record.request.units);
                server.hooks.on_seize.is_some()
            },
        );
        self.note_departure(core, record.ticket);
        has_hook
    }

    /// None of its requests can be served now, so all count as queued.
    #[inline(always)]
    pub(super) fn pass_over(&mut self, core: &Core) {
        if self.waiting.len() != self.queued {
            self.passed_over = core.ticket();
            self.set_queued(core, self.waiting.len());
        }
    }

    #[inline(always)]
    fn set_queued(&mut self, core: &Core, queued: usize) {
        self.usage.length = self.usage_at(core.now()).length;
        (self.queued, self.counted_until) = (queued, core.now());
        if self.is_read.get() {
            self.is_read.set(false);
            core.note_change(self.source());
        }
    }

    /// The totals up to `now`.
    #[inline(always)]
    pub fn usage_at(&self, now: f64) -> LineUsage {
        let mut usage = self.usage;
        usage.length += f64::from(self.queued as u32) * (now - self.counted_until);
        usage
    }

    #[cfg(feature = "stats")]
    fn clear_own_usage(&mut self, now: f64) {
        (self.usage, self.counted_until) = (LineUsage { since: now, ..LineUsage::default() }, now);
    }

    #[cfg(feature = "stats")]
    pub(super) fn start_recording(&mut self, member: u32, now: f64) {
        self.members[member as usize].count_from(now, Default::default());
        if !core::mem::replace(&mut self.is_recorded, true) {
            self.clear_own_usage(now);
        }
    }

    #[cfg(feature = "stats")]
    pub fn clear_usage(&mut self, now: f64) {
        self.clear_own_usage(now);
        for server in &mut self.members {
            server.count_from(now, Default::default());
        }
    }
}

const END: u32 = u32::MAX;

/// The lines in which something has changed that may allow a grant, in the order of those changes.
pub(super) struct Listed {
    first: u32,
    last: u32,
}

impl Default for Listed {
    fn default() -> Self {
        Self { first: END, last: END }
    }
}

impl Listed {
    /// There is one whenever [`Chore::Grants`] is raised.
    #[inline(always)]
    pub fn first(&self) -> u32 {
        self.first
    }

    #[inline(always)]
    pub fn add(&mut self, core: &Core, lines: &mut [Line], number: u32) {
        let line = &mut lines[number as usize];
        if line.is_listed {
            return;
        }
        (line.is_listed, line.next_listed) = (true, END);
        if self.first == END {
            self.first = number;
            core.chores.raise(Chore::Grants);
        } else {
            lines[self.last as usize].next_listed = number;
        }
        self.last = number;
    }

    #[inline(always)]
    pub fn remove_first(&mut self, core: &Core, first: &mut Line) {
        (first.is_listed, self.first) = (false, first.next_listed);
        if self.first == END {
            core.chores.lower(Chore::Grants);
        }
    }
}
