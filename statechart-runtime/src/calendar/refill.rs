//! Moves entries between the calendar's levels.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::mem::take;

use super::{Calendar, Entry, SLOT_BITS, SLOTS};

/// A bucket with more entries than this is sorted as a whole.
const CROWDED: usize = 2 * SLOTS;

impl Calendar {
    /// Does whatever keeps `pop_at_hand` from giving an entry. Says false if that is `limit`.
    #[inline(never)]
    pub(super) fn refill(&mut self, limit: f64) -> bool {
        if self.tuning.is_wasteful() {
            self.review();
        } else if self.has_reached_any() {
            return false;
        } else {
            let last_tick = self.tuning.tick(limit.min(f64::MAX));
            let Some(bucket) = self.next_bucket(last_tick >> SLOT_BITS) else {
                if limit.is_finite() {
                    self.move_to(self.position().max(last_tick));
                }
                return false;
            };
            self.open(bucket);
        }
        true
    }

    fn first_far_bucket(&self) -> Option<i64> {
        Some(self.tuning.tick(self.far.peek()?.0.time) >> SLOT_BITS)
    }

    /// The first bucket up to `last` that has entries.
    fn next_bucket(&mut self, last: i64) -> Option<i64> {
        let current = self.bucket;
        let mut bucket = self.first_far_bucket().unwrap_or(i64::MAX).min(last + 1);
        if !self.wheel.is_empty() {
            bucket =
                (current + 1..bucket).find(|&next| self.wheel.has_entries(next)).unwrap_or(bucket);
            self.tuning.waste((bucket - current).max(0) as usize / 8);
        }
        (bucket <= last).then_some(bucket)
    }

    fn open(&mut self, bucket: i64) {
        self.tuning.waste(4);
        self.move_to(bucket << SLOT_BITS);
        self.has_moved_on = true;
        while self.first_far_bucket() == Some(bucket) {
            self.due.extend(self.far.pop().map(|far| far.0));
        }
        let mut end = self.wheel.detach(bucket);
        if self.due.len() + self.wheel.chunks(end).map(<[Entry]>::len).sum::<usize>() > CROWDED {
            while let Some(chunk) = self.wheel.free_chunk(&mut end) {
                self.due.extend(chunk.iter().rev());
            }
            self.sort_due();
            self.slot = SLOTS - 1;
            return;
        }

        self.slots.reset();
        let Self { slots, tuning, wheel, due, .. } = self;
        slots.spread(due, tuning);
        due.clear();
        while let Some(chunk) = wheel.free_chunk(&mut end) {
            slots.spread(chunk, tuning);
        }
        // The bucket's first tick has now been reached, so its slot must not stay occupied.
        if let Some((slot, list)) = self.slots.take_first() {
            self.slot = slot;
            self.make_due(list);
        }
    }

    /// Drops the entries that `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&Entry) -> bool) {
        self.rebuild(self.wheel.buckets(), keep);
    }

    /// Puts every entry in its place anew, after a change of tuning or position.
    pub(super) fn rebuild(&mut self, buckets: usize, mut keep: impl FnMut(&Entry) -> bool) {
        let tuning = self.tuning.clone();
        let (due, late, far) = (take(&mut self.due), take(&mut self.late), take(&mut self.far));
        let (slots, ends) = (take(&mut self.slots), self.wheel.detach_all(buckets));
        self.pushed = self.popped;
        let mut put_back = |calendar: &mut Self, entry: &Entry| {
            if !keep(entry) {
                return;
            }
            if tuning.tick(entry.time) <= calendar.position() {
                calendar.pushed = calendar.pushed.wrapping_add(1);
                calendar.due.push(*entry);
            } else {
                calendar.push(*entry);
            }
        };
        // Each chunk is freed before its entries are put back, so the pool hardly grows.
        let mut entries = Vec::new();
        for mut end in ends {
            while let Some(chunk) = self.wheel.free_chunk(&mut end) {
                chunk.clone_into(&mut entries);
                entries.iter().for_each(|entry| put_back(self, entry));
            }
        }
        let others = due.iter().chain(late.iter()).chain(slots.iter());
        others
            .chain(far.iter().map(|far: &Reverse<Entry>| &far.0))
            .for_each(|entry| put_back(self, entry));
        self.sort_due();
        self.has_moved_on = true;
        self.tuning = tuning;
    }
}
