//! One queue, whether shared or not, and the running totals that statistics read.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use super::ledger::Record;
use super::server::Server;
use super::waiting::Waiting;
use crate::sim::model::{Chore, Core};
use crate::sim::watch::Source;

#[derive(Default)]
pub(crate) struct Line {
    number: u32,
    /// A private queue has none.
    #[cfg_attr(not(feature = "stats"), expect(dead_code))]
    pub name: Option<String>,
    pub(super) members: Vec<u32>,
    /// Its member, if it has only one.
    pub(super) sole: Option<u32>,
    /// If it has several, a bit for each that has a unit to grant.
    available: Vec<u64>,
    pub(super) largest_capacity: u32,
    pub(super) waiting: Waiting,
    /// The requests up to this ticket have been passed over, and count as `queued`.
    passed_over: u64,
    pub queued: usize,
    /// The members that have a `passed_before`.
    pub(super) selective: Vec<u32>,
    /// While it is [`Listed`], the line after it or [`END`].
    next_listed: Option<u32>,
    /// A condition has read its length.
    is_read: Cell<bool>,
    pub(super) usage: LineUsage,
    /// The total of its length runs up to this time.
    counted_until: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LineUsage {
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
        Self {
            number,
            name,
            counted_until: now,
            ..Self::default()
        }
    }

    /// Gives the new member's position.
    pub(super) fn add_member(&mut self, server: u32, capacity: u32) -> usize {
        let position = self.members.len();
        self.members.push(server);
        self.sole = (position == 0).then_some(server);
        self.available.resize(position / 64 + 1, 0);
        self.available[position / 64] |= 1 << (position % 64);
        self.largest_capacity = self.largest_capacity.max(capacity);
        position
    }

    /// What a member has free has changed. The bit of a sole member stays set.
    #[inline(always)]
    pub(super) fn note_member(&mut self, server: &Server) {
        if self.sole.is_none() {
            let (bits, bit) = (
                &mut self.available[server.position / 64],
                server.position % 64,
            );
            *bits = *bits & !(1 << bit) | u64::from(server.free() > 0) << bit;
        }
    }

    /// The position of the first member from `position` on that may have a unit to grant.
    #[inline]
    pub(super) fn available_from(&self, position: usize) -> Option<usize> {
        let mut word = position / 64;
        let mut bits = self.available.get(word)? & u64::MAX << (position % 64);
        while bits == 0 {
            word += 1;
            bits = *self.available.get(word)?;
        }
        Some(64 * word + bits.trailing_zeros() as usize)
    }

    /// Whether neither this member nor any other has a unit to grant.
    #[inline(always)]
    pub(super) fn is_full(&self, member: &Server) -> bool {
        member.free() == 0 && (self.sole.is_some() || self.available_from(0).is_none())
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
    pub(super) fn leave(&mut self, core: &Core, record: &Record) {
        self.waiting.remove(record.rank());
        if record.ticket <= self.passed_over {
            self.set_queued(core, self.queued - 1);
        }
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
    pub fn clear_usage(&mut self, now: f64) {
        (self.usage, self.counted_until) = (LineUsage::default(), now);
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
        Self {
            first: END,
            last: END,
        }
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
        let next = &mut lines[number as usize].next_listed;
        if next.is_some() {
            return;
        }
        *next = Some(END);
        if self.first == END {
            self.first = number;
            core.chores.raise(Chore::Grants);
        } else {
            lines[self.last as usize].next_listed = Some(number);
        }
        self.last = number;
    }

    #[inline(always)]
    pub fn remove_first(&mut self, core: &Core, first: &mut Line) {
        self.first = first.next_listed.take().unwrap_or(END);
        if self.first == END {
            core.chores.lower(Chore::Grants);
        }
    }
}
