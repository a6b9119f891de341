//! The words that nearly every step of an agent touches, side by side in memory: its timers and its
//! random streams.

use core::cell::Cell;

use statechart_macros::inlined;

use crate::agent::random::StreamKey;
use crate::calendar::Entry;
use crate::chart::{Layout, TriggerId, TriggerKind};
use crate::engine::Sequence;
use crate::model::event::TAG_BITS;
use crate::storage::cache::prefetch;

/// What a row is filled with at first: timers that are off, and counts of zero.
pub(super) const BLANK: u64 = u64::MAX;
const NOT_SCHEDULED: u64 = f64::INFINITY.to_bits();

// Where things are in a row. Plain indices keep a debug build fast, which slicing does not.
/// The time of the calendar entry that stands for the timers.
const SCHEDULED_AT: usize = 0;
const KEY: usize = 1;
/// Each has two words: a deadline, and its sequence number together with its trigger. After them
/// comes how often the code of each stream has run: two counts to a word, with their bits inverted.
const TIMERS: usize = 2;

/// Times are kept as their bits, which sort as they do.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    cells: &'a [Cell<u64>],
    end_of_timers: usize,
}

/// How many timers and streams a chart has.
pub(crate) type RowShape = (usize, usize);

#[inlined]
impl<'a> Row<'a> {
    /// Shuffled triggers have timer slots for the sake of machines, and a model needs none for them.
    pub const fn shape(layout: &Layout) -> RowShape {
        use TriggerKind::{Await, Every, Rate, Seize, Timeout};
        let (mut timers, mut triggers) = (0, layout.triggers);
        while let [trigger, rest @ ..] = triggers {
            if matches!(trigger.kind, Timeout | Every | Rate | Seize | Await)
                && !trigger.is_shuffled
            {
                timers = layout.needs.timers as usize;
            }
            triggers = rest;
        }
        (timers, layout.streams.len())
    }

    pub const fn width((timers, streams): RowShape) -> usize {
        TIMERS + 2 * timers + streams.div_ceil(2)
    }

    pub fn new(cells: &'a [Cell<u64>], (timers, _): RowShape) -> Self {
        Self { cells, end_of_timers: TIMERS + 2 * timers }
    }

    pub fn prefetch(self) {
        let words = self.cells.as_ptr_range();
        [words.start.addr(), words.end.addr() - 1].into_iter().for_each(prefetch);
    }

    /// Turns the timers off and sets the counts to zero.
    pub fn clear(self) {
        self.cells[TIMERS..].iter().for_each(|cell| cell.set(BLANK));
    }

    pub fn key(self) -> StreamKey {
        StreamKey(self.cells[KEY].get())
    }

    pub fn set_key(self, key: StreamKey) {
        self.cells[KEY].set(key.0);
    }

    fn timer(self, slot: u16) -> [&'a Cell<u64>; 2] {
        let place = TIMERS + 2 * slot as usize;
        assert!(place < self.end_of_timers);
        [&self.cells[place], &self.cells[place + 1]]
    }

    fn timers(self) -> &'a [[Cell<u64>; 2]] {
        self.cells[TIMERS..self.end_of_timers].as_chunks().0
    }

    fn count(self, stream: u16) -> (&'a Cell<u64>, u16) {
        (&self.cells[self.end_of_timers + stream as usize / 2], stream % 2 * 32)
    }

    pub fn runs(self, stream: u16) -> u32 {
        let (word, shift) = self.count(stream);
        !(word.get() >> shift) as u32
    }

    pub fn set_runs(self, stream: u16, runs: u32) {
        let (word, shift) = self.count(stream);
        word.set(word.get() ^ u64::from(self.runs(stream) ^ runs) << shift);
    }

    /// Gives the count before this run, or `None` if it is full.
    pub fn count_run(self, stream: u16) -> Option<u64> {
        let ((word, shift), runs) = (self.count(stream), self.runs(stream));
        if runs == u32::MAX {
            return None;
        }
        word.set(word.get() - (1 << shift));
        Some(runs.into())
    }

    pub fn start_timer(self, slot: u16, trigger: TriggerId, deadline: f64, sequence: Sequence) {
        let [time, order] = self.timer(slot);
        time.set(deadline.to_bits());
        order.set(sequence.0 << TAG_BITS | u64::from(trigger.0));
    }

    /// The deadline of a timer that is on.
    pub fn deadline(self, slot: u16) -> Option<f64> {
        let time = self.timer(slot)[0].get();
        if time == BLANK { None } else { Some(f64::from_bits(time)) }
    }

    /// The triggers of the timers that are on, with their deadlines.
    #[cfg(feature = "replay")]
    pub fn running_timers(self) -> impl Iterator<Item = (TriggerId, f64)> {
        let running = self.timers().iter().filter(|[time, _]| time.get() != BLANK);
        running.map(|[time, order]| (TriggerId(order.get() as u16), f64::from_bits(time.get())))
    }

    pub fn stop_timer(self, slot: u16) {
        let [time, order] = self.timer(slot);
        time.set(BLANK);
        order.set(BLANK);
    }

    /// Whether an entry was scheduled for a timer that is still on.
    pub fn has_timer_of(self, entry: &Entry) -> bool {
        let differences = self.timers().iter().map(|[_, order]| order.get() ^ entry.order);
        differences.fold(BLANK, u64::min) >> TAG_BITS == 0
    }

    pub fn is_scheduled_at(self, time: f64) -> bool {
        self.cells[SCHEDULED_AT].get() == time.to_bits()
    }

    pub fn forget_entry(self) {
        self.cells[SCHEDULED_AT].set(NOT_SCHEDULED);
    }

    /// If the earliest timer comes before the entry in the calendar, notes that it has one and gives
    /// it, with whether that leaves an older entry stale.
    pub fn take_unscheduled(self) -> Option<(f64, Sequence, TriggerId, bool)> {
        let mut earliest = u128::MAX;
        for [time, order] in self.timers() {
            let key = u128::from(time.get()) << 64 | u128::from(order.get());
            earliest = core::hint::select_unpredictable(key < earliest, key, earliest);
        }
        let (time, order) = ((earliest >> 64) as u64, earliest as u64);
        if time >= self.cells[SCHEDULED_AT].get() {
            return None;
        }
        let replaces = self.cells[SCHEDULED_AT].replace(time) != NOT_SCHEDULED;
        Some((f64::from_bits(time), Sequence(order >> TAG_BITS), TriggerId(order as u16), replaces))
    }
}

#[cfg(test)]
mod tests {
    use super::{BLANK, Cell, Row};

    #[test]
    fn a_full_count_stays_full_and_leaves_its_neighbour_alone() {
        let cells = [BLANK; 3].map(Cell::new);
        let row = Row::new(&cells, (0, 2));
        row.set_runs(0, u32::MAX - 1);
        let counts = [0, 1, 0, 1, 0].map(|stream| row.count_run(stream));
        assert_eq!(counts, [Some(u64::from(u32::MAX) - 1), Some(0), None, Some(1), None]);
    }
}
