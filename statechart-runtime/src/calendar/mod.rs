//! The event calendar: a two-level bucket queue that tunes itself.
//!
//! Time is cut into *ticks*, and [`SLOTS`] ticks make a *bucket*. Later buckets lie unsorted on a
//! wheel. The bucket that falls due is spread over its slots, and only entries that share a slot
//! are ever compared. What fits neither, being too near or too far, goes into a heap, so a badly
//! tuned calendar is still exact and no worse than a heap.

mod entry;
mod ordered;
mod preview;
mod refill;
mod slots;
mod tuning;
mod wheel;

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use statechart_macros::inlined;

pub(crate) use entry::Entry;
pub(crate) use ordered::Ordered;
pub(crate) use preview::Preview;
use slots::{SLOT_BITS, SLOTS, Slots};
use tuning::{FEWEST_WORTH_TUNING, FIRST_TICK, Tuning};
use wheel::Wheel;

pub(crate) struct Calendar {
    /// Every entry up to this slot of this bucket is in `due` or `late`, and no later one is.
    bucket: i64,
    slot: usize,
    /// Sorted, with the earliest last.
    due: Vec<Entry>,
    /// Pushed when their tick had already been reached, unless the calendar was tiny.
    late: Ordered<Entry>,
    slots: Slots,
    wheel: Wheel,
    far: BinaryHeap<Reverse<Entry>>,
    /// Of all entries ever, those that have been popped, and those that have not been dropped.
    popped: usize,
    pushed: usize,
    tuning: Tuning,
    has_moved_on: bool,
}

impl Default for Calendar {
    fn default() -> Self {
        Self {
            bucket: FIRST_TICK >> SLOT_BITS,
            slot: 0,
            due: Vec::new(),
            late: Ordered::default(),
            slots: Slots::default(),
            wheel: Wheel::default(),
            far: BinaryHeap::new(),
            popped: 0,
            pushed: 0,
            tuning: Tuning::default(),
            has_moved_on: false,
        }
    }
}

impl Calendar {
    #[inline]
    pub fn len(&self) -> usize {
        self.pushed.wrapping_sub(self.popped)
    }

    /// The last tick that has been reached.
    fn position(&self) -> i64 {
        self.bucket << SLOT_BITS | self.slot as i64
    }

    fn move_to(&mut self, tick: i64) {
        (self.bucket, self.slot) = (tick >> SLOT_BITS, tick as usize % SLOTS);
    }

    #[inlined]
    pub fn push(&mut self, entry: Entry) {
        self.pushed = self.pushed.wrapping_add(1);
        self.place(entry);
    }

    /// [`push`](Self::push), which costs one more test in a large calendar, and half in a tiny one.
    #[cfg(any(test, feature = "process"))]
    #[inlined]
    pub fn push_among_few(&mut self, entry: Entry) {
        if self.tuning.is_off() && self.len() + 1 < FEWEST_WORTH_TUNING {
            self.pushed = self.pushed.wrapping_add(1);
            self.sort_in(entry);
        } else {
            self.push(entry);
        }
    }

    /// Puts an entry whose tick has been reached into `due`, which is short.
    #[inlined]
    fn sort_in(&mut self, entry: Entry) {
        let mut place = self.due.len();
        self.due.push(entry);
        let due = &mut self.due[..=place];
        while place > 0 && due[place - 1] < entry {
            (due[place], due[place - 1]) = (due[place - 1], entry);
            place -= 1;
        }
        // As in `late`, so that a tiny calendar also comes up for housekeeping now and then.
        self.tuning.waste(usize::from(place > 0));
    }

    #[inlined]
    fn place(&mut self, entry: Entry) {
        let tick = self.tuning.tick(entry.time);
        let ahead = ((tick >> SLOT_BITS) - self.bucket) as u64;
        let is_placed = if ahead == 0 {
            tick as usize % SLOTS > self.slot && self.slots.push_in_place(tick as usize, entry)
        } else {
            ahead < self.wheel.buckets() as u64
                && self.wheel.push_in_place(tick >> SLOT_BITS, entry)
        };
        if !is_placed {
            core::hint::cold_path();
            self.place_slowly(entry.time, entry.order, entry.subject);
        }
    }

    /// Takes the entry field by field, so that callers can keep it in registers.
    #[inline(never)]
    fn place_slowly(&mut self, time: f64, order: u64, subject: u64) {
        let entry = Entry { time, order, subject };
        let tick = self.tuning.tick(entry.time);
        let ahead = (tick >> SLOT_BITS) - self.bucket;
        if tick <= self.position() && self.len() < FEWEST_WORTH_TUNING {
            self.sort_in(entry);
        } else if tick <= self.position() {
            let is_in_order = self.late.push(entry);
            self.tuning.waste(usize::from(!is_in_order));
        } else if ahead == 0 {
            self.slots.push(tick as usize, entry);
        } else if ahead < self.wheel.buckets() as i64 {
            self.wheel.push(tick >> SLOT_BITS, entry);
        } else {
            self.far.push(Reverse(entry));
            self.tuning.waste(1);
        }
        if self.tuning.is_outgrown(self.len()) {
            self.review();
        }
    }

    #[inlined]
    fn has_reached_any(&self) -> bool {
        !(self.due.is_empty() & self.late.is_empty())
    }

    /// Whether an entry is due at `now`, which is the time of the last entry popped, or the limit
    /// of the last `pop` that gave none.
    #[inlined]
    pub fn is_due(&self, now: f64) -> bool {
        let is_due = |entry: &Entry| entry.time <= now;
        self.has_reached_any()
            && (self.due.last().is_some_and(is_due) || self.late.first().is_some_and(is_due))
    }

    /// How many entries are [due](Self::is_due), which takes time in proportion.
    pub fn count_due(&self, now: f64) -> usize {
        self.due.iter().chain(self.late.iter()).filter(|entry| entry.time <= now).count()
    }

    /// Removes the first entry, unless it is later than `limit`.
    #[inlined]
    pub fn pop(&mut self, limit: f64) -> Option<Entry> {
        loop {
            if let Some(entry) = self.pop_at_hand(|| limit) {
                return Some(entry);
            }
            if !self.refill(limit) {
                return None;
            }
        }
    }

    /// [`pop`](Self::pop), except that it also gives `None` where there is housekeeping to do first.
    #[inlined]
    pub fn pop_at_hand(&mut self, limit: impl Fn() -> f64) -> Option<Entry> {
        let entry = if self.has_reached_any() {
            // Many entries of one instant come straight from `due`.
            if self.late.is_empty() && !self.tuning.is_wasteful() {
                self.due.pop_if(|due| due.time <= limit())?
            } else {
                self.pop_reached(limit())?
            }
        } else {
            let (slot, list) = self.slots.take_first()?;
            self.slot = slot;
            match self.slots.only_entry(list) {
                Some(entry) if entry.time <= limit() => entry,
                _ => {
                    self.make_due(list);
                    self.pop_reached(limit())?
                }
            }
        };
        self.popped = self.popped.wrapping_add(1);
        self.tuning.note_pop(entry.time);
        Some(entry)
    }

    #[inline(never)]
    fn pop_reached(&mut self, limit: f64) -> Option<Entry> {
        if self.tuning.is_wasteful() {
            return None;
        }
        match (self.due.last(), self.late.first()) {
            (Some(due), late) if late.is_none_or(|late| due < late) => {
                self.due.pop_if(|due| due.time <= limit)
            }
            (_, Some(late)) if late.time <= limit => self.late.pop(),
            _ => None,
        }
    }

    /// Moves the entries of a slot into `due`, which is empty.
    #[inline(never)]
    fn make_due(&mut self, list: u32) {
        self.slots.list(list).for_each(|entry| self.due.push(*entry));
        if let [one, other] = &self.due[..] {
            // Sorts the commonest case without a branch.
            let earlier = usize::from(other < one);
            self.due.swap(earlier, 1);
        } else {
            self.sort_due();
        }
    }

    fn sort_due(&mut self) {
        self.due.sort_unstable_by(|one, other| other.cmp(one));
        self.tuning.waste(self.due.len());
    }

    fn iter(&self) -> impl Iterator<Item = &Entry> {
        let near = self.due.iter().chain(self.late.iter());
        let later = self.slots.iter().chain(self.wheel.iter());
        near.chain(later).chain(self.far.iter().map(|far| &far.0))
    }
}

#[cfg(test)]
mod tests;
