//! The event calendar: a two-level bucket queue that tunes itself.
//!
//! Time is cut into *ticks*, and [`SLOTS`] ticks make a *bucket*. Later buckets are unsorted
//! vectors on a wheel. The bucket that falls due is spread over its slots, and only entries that
//! share a slot are ever compared. What fits neither, being too near or too far, goes into a heap,
//! so a badly tuned calendar is still exact and no worse than a heap.

mod entry;
mod ordered;
mod slots;
mod tuning;

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

pub(crate) use entry::Entry;
pub(crate) use ordered::Ordered;
use slots::{SLOT_BITS, SLOTS, Slots};
use tuning::Tuning;

/// How many entries of a crowded bucket are previewed at a time.
const PREVIEW: usize = 512;

#[derive(Default)]
pub(crate) struct Calendar {
    /// Every entry up to this tick is in `due` or `late`, and no other is.
    position: i64,
    /// Sorted, with the earliest last.
    due: Vec<Entry>,
    /// Pushed when their tick had already been reached.
    late: Ordered<Entry>,
    slots: Slots,
    /// Its length is zero or a power of two.
    wheel: Vec<Vec<Entry>>,
    on_wheel: usize,
    far: BinaryHeap<Reverse<Entry>>,
    len: usize,
    tuning: Tuning,
}

impl Calendar {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, entry: Entry) {
        self.len += 1;
        self.place(entry);
        if self.tuning.is_outgrown(self.len) {
            self.review();
        }
    }

    #[inline]
    fn place(&mut self, entry: Entry) {
        let tick = self.tuning.tick(entry.time);
        if tick <= self.position {
            return self.place_late(entry);
        }
        let bucket = tick >> SLOT_BITS;
        let ahead = (bucket - (self.position >> SLOT_BITS)) as u64;
        if ahead == 0 {
            self.slots.push(tick as usize, entry);
        } else if ahead < self.wheel.len() as u64 {
            let mask = self.wheel.len() - 1;
            self.wheel[bucket as usize & mask].push(entry);
            self.on_wheel += 1;
        } else {
            self.place_far(entry);
        }
    }

    #[inline(never)]
    fn place_late(&mut self, entry: Entry) {
        if !self.late.push(entry) {
            self.tuning.waste(1);
        }
    }

    #[inline(never)]
    fn place_far(&mut self, entry: Entry) {
        self.far.push(Reverse(entry));
        self.tuning.waste(1);
    }

    /// Whether an entry is due at `now`, which is the time of the last entry popped, or the limit
    /// of the last `pop` that gave none.
    #[inline]
    pub fn is_due(&self, now: f64) -> bool {
        let is_due = |entry: &Entry| entry.time <= now;
        self.due.last().is_some_and(is_due) || self.late.first().is_some_and(is_due)
    }

    /// Removes the first entry, unless it is later than `limit`. `preview` is shown entries shortly
    /// before they fall due, in no particular order, so that it can bring their data into the cache.
    #[inline(always)]
    pub fn pop(&mut self, limit: f64, mut preview: impl FnMut(&[Entry])) -> Option<Entry> {
        while self.due.is_empty() && self.late.is_empty() {
            let Some((slot, entry)) = self.slots.take_first(&mut self.due) else {
                if self.advance(limit, &mut preview) {
                    continue;
                }
                return None;
            };
            self.position = self.position & !(SLOTS as i64 - 1) | slot as i64;
            if self.due.is_empty() && entry.time <= limit {
                return Some(self.popped(entry));
            }
            self.due.push(entry);
            self.sort_due();
        }
        let entry = match (self.due.last(), self.late.first()) {
            (Some(due), late) if late.is_none_or(|late| due < late) => {
                if due.time > limit {
                    return None;
                }
                if self.due.len().is_multiple_of(PREVIEW) {
                    preview(&self.due[self.due.len() - PREVIEW..]);
                }
                self.due.pop()?
            }
            (_, late) => {
                late.filter(|late| late.time <= limit)?;
                self.late.pop()?
            }
        };
        let entry = self.popped(entry);
        if self.tuning.is_wasteful() {
            self.review();
        }
        Some(entry)
    }

    #[inline]
    fn popped(&mut self, entry: Entry) -> Entry {
        self.len -= 1;
        self.tuning.count_pop(entry.time);
        entry
    }

    #[inline]
    fn sort_due(&mut self) {
        if let [one, other] = &mut self.due[..] {
            (*one, *other) = ((*one).max(*other), (*one).min(*other));
        } else {
            self.due.sort_unstable_by(|one, other| other.cmp(one));
            self.tuning.waste(self.due.len());
        }
    }

    /// Moves on to the next bucket that has entries. If that lies beyond `limit`, it stops at
    /// `limit` and returns false.
    #[inline(never)]
    fn advance(&mut self, limit: f64, preview: &mut dyn FnMut(&[Entry])) -> bool {
        if self.tuning.is_wasteful() {
            self.review();
            return true;
        }
        self.slots.reset();
        let bucket_of = |tuning: &Tuning, entry: &Entry| tuning.tick(entry.time) >> SLOT_BITS;
        let last_tick = self.tuning.tick(limit);
        let first_far = self.far.peek().map(|far| bucket_of(&self.tuning, &far.0));
        let current = self.position >> SLOT_BITS;
        let mask = self.wheel.len().wrapping_sub(1);
        let mut bucket = first_far.unwrap_or(i64::MAX);
        if self.on_wheel > 0 {
            let end = bucket.min((last_tick >> SLOT_BITS) + 1);
            let has_entries = |&next: &i64| !self.wheel[next as usize & mask].is_empty();
            bucket = (current + 1..end).find(has_entries).unwrap_or(end);
            self.tuning.waste((bucket - current).max(0) as usize / 8);
        }
        if bucket > last_tick >> SLOT_BITS {
            if limit.is_finite() {
                self.position = self.position.max(last_tick);
            }
            return false;
        }

        let mut entries = match self.wheel.get_mut(bucket as usize & mask) {
            Some(entries) => core::mem::take(entries),
            None => Vec::new(),
        };
        self.on_wheel -= entries.len();
        while let Some(&Reverse(far)) = self.far.peek()
            && bucket_of(&self.tuning, &far) == bucket
        {
            entries.push(far);
            self.far.pop();
        }
        self.tuning.waste(4);
        self.position = bucket << SLOT_BITS;
        if entries.len() > 2 * SLOTS {
            self.position += SLOTS as i64 - 1;
            self.due = entries;
        } else {
            preview(&entries);
            for entry in entries {
                self.slots
                    .push(self.tuning.tick(entry.time) as usize, entry);
            }
            // The bucket's first tick has now been reached, so its slot must not stay occupied.
            if let Some((slot, entry)) = self.slots.take_first(&mut self.due) {
                self.position += slot as i64;
                self.due.push(entry);
            }
        }
        self.sort_due();
        true
    }

    fn iter(&self) -> impl Iterator<Item = &Entry> {
        let near = self.due.iter().chain(self.late.iter());
        let later = self.slots.iter().chain(self.wheel.iter().flatten());
        near.chain(later).chain(self.far.iter().map(|far| &far.0))
    }

    /// Drops the entries that `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&Entry) -> bool) {
        self.rebuild(self.tuning.clone(), self.position, self.wheel.len(), keep);
    }

    /// Puts every entry in its place anew, giving back the old memory on the way.
    fn rebuild(
        &mut self,
        tuning: Tuning,
        position: i64,
        buckets: usize,
        mut keep: impl FnMut(&Entry) -> bool,
    ) {
        let fresh = Self {
            position,
            wheel: alloc::vec![Vec::new(); buckets],
            tuning: tuning.clone(),
            ..Self::default()
        };
        let old = core::mem::replace(self, fresh);
        let near = old
            .due
            .iter()
            .chain(old.late.iter())
            .chain(old.slots.iter());
        let later = old.wheel.into_iter().flatten();
        let far = old.far.into_iter().map(|far| far.0);
        near.copied().chain(later).chain(far).for_each(|entry| {
            if keep(&entry) {
                self.len += 1;
                if tuning.tick(entry.time) <= position {
                    self.due.push(entry);
                } else {
                    self.place(entry);
                }
            }
        });
        self.sort_due();
        self.tuning = tuning;
    }
}

#[cfg(test)]
mod tests;
