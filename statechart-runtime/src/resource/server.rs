//! One resource: its units, its shift, and the running totals that statistics read.

use core::cell::Cell;

use super::hooks::Hooks;
use super::waiting::Rank;
use crate::sim::agent::Address;
use crate::sim::model::Core;
use crate::sim::watch::Source;

pub(crate) struct Server {
    pub address: Address,
    pub(super) capacity: u32,
    pub(super) busy: u32,
    /// The units that it could grant now.
    pub(super) free: u32,
    pub(super) is_off_shift: bool,
    /// It cannot or will not serve any request before this rank.
    pub(super) passed_before: Rank,
    pub(super) hooks: Hooks,
    /// A condition has read its busy units or its shift.
    is_read: Cell<bool>,
    pub(super) usage: ServerUsage,
    /// The totals of busy units run up to this time, and that of the capacity up to the next.
    worked_until: f64,
    staffed_until: f64,
}

/// Time-weighted totals, in units times time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ServerUsage {
    /// The capacity, while on shift.
    pub staffed: f64,
    /// The busy units, on shift and then off shift.
    pub worked: [f64; 2],
    /// Requests that have given their units back.
    pub served: u64,
}

impl Server {
    pub(super) fn new(address: Address, capacity: u32, hooks: Hooks, now: f64) -> Self {
        Self {
            address,
            capacity,
            busy: 0,
            free: capacity,
            is_off_shift: false,
            passed_before: Rank::FRONT,
            hooks,
            is_read: Cell::new(false),
            usage: ServerUsage::default(),
            worked_until: now,
            staffed_until: now,
        }
    }

    #[inline(always)]
    pub(super) fn look_again_from(&mut self, rank: Rank) {
        self.passed_before = rank.min(self.passed_before);
    }

    fn source(&self) -> Source {
        Source::Resource(self.address.who())
    }

    /// The condition that is being evaluated has to hear of changes.
    pub(super) fn note_read(&self, core: &Core) {
        self.is_read.set(true);
        core.reads.note(self.source());
    }

    #[inline(always)]
    pub(super) fn hand_out(&mut self, core: &Core, units: u32) {
        self.count_work(core.now());
        (self.busy, self.free) = (self.busy + units, self.free - units);
    }

    #[inline(always)]
    pub(super) fn take_back(&mut self, core: &Core, units: u32) {
        self.count_work(core.now());
        self.busy -= units;
        self.free += units * u32::from(!self.is_off_shift);
    }

    pub(super) fn set_shift(&mut self, core: &Core, is_off_shift: bool) {
        self.count_from(core.now(), self.usage_at(core.now()));
        self.is_off_shift = is_off_shift;
        self.free = (self.capacity - self.busy) * u32::from(!is_off_shift);
    }

    #[inline(always)]
    pub(super) fn note_change(&self, core: &Core) {
        if self.is_read.get() {
            self.is_read.set(false);
            core.note_change(self.source());
        }
    }

    #[inline(always)]
    fn count_work(&mut self, now: f64) {
        self.usage.worked[usize::from(self.is_off_shift)] += self.work_since(now);
        self.worked_until = now;
    }

    #[inline(always)]
    fn work_since(&self, now: f64) -> f64 {
        f64::from(self.busy) * (now - self.worked_until)
    }

    /// The totals up to `now`. Reading them must not change how later ones are rounded.
    pub fn usage_at(&self, now: f64) -> ServerUsage {
        let mut usage = self.usage;
        usage.worked[usize::from(self.is_off_shift)] += self.work_since(now);
        if !self.is_off_shift {
            usage.staffed += f64::from(self.capacity) * (now - self.staffed_until);
        }
        usage
    }

    pub(super) fn count_from(&mut self, now: f64, usage: ServerUsage) {
        (self.usage, self.worked_until, self.staffed_until) = (usage, now, now);
    }
}
