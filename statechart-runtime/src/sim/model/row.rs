//! An agent's random stream and timers.

use core::cell::Cell;

use super::events::TAG_BITS;
use crate::chart::TriggerId;
use crate::sim::stream::StreamCells;

/// What an agent's row is filled with at first, and both words of a timer that is off.
pub(super) const OFF: u64 = u64::MAX;
pub(super) const NOT_QUEUED: u64 = f64::INFINITY.to_bits();

/// The words that nearly every step of an agent touches, side by side in memory. Times are kept
/// as their bits, which sort as they do.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// The stream, then the time of the calendar entry that stands for the timers.
    head: &'a [Cell<u64>; 4],
    /// Each is a deadline, and its ticket together with its trigger.
    timers: &'a [[Cell<u64>; 2]],
}

impl<'a> Row<'a> {
    pub const fn width(timers: u16) -> usize {
        4 + 2 * timers as usize
    }

    #[inline(always)]
    pub fn new(cells: &'a [Cell<u64>]) -> Self {
        let Some((head, timers)) = cells.split_first_chunk() else {
            unreachable!("every row has a head")
        };
        let timers = timers.as_chunks().0;
        Self { head, timers }
    }

    #[inline(always)]
    pub fn stream(self) -> &'a StreamCells {
        let [stream @ .., _] = self.head;
        stream
    }

    #[inline(always)]
    pub fn queued_at(self) -> &'a Cell<u64> {
        &self.head[3]
    }

    #[inline(always)]
    pub fn forget_entry(self) {
        self.queued_at().set(NOT_QUEUED);
    }

    #[inline(always)]
    pub fn start(self, slot: u16, trigger: TriggerId, deadline: f64, ticket: u64) {
        let [time, order] = &self.timers[usize::from(slot)];
        time.set(deadline.to_bits());
        order.set(ticket << TAG_BITS | u64::from(trigger.0));
    }

    /// Gives the deadline, if the timer was on.
    #[inline(always)]
    pub fn stop(self, slot: u16) -> Option<f64> {
        let [time, order] = &self.timers[usize::from(slot)];
        order.set(OFF);
        Some(time.replace(OFF)).filter(|&time| time != OFF).map(f64::from_bits)
    }

    pub fn is_set(self, slot: u16) -> bool {
        self.timers[usize::from(slot)][0].get() < NOT_QUEUED
    }

    /// Whether a timer has the ticket of this order.
    #[inline(always)]
    pub fn has_ticket_of(self, order: u64) -> bool {
        let differences = self.timers.iter().map(|[_, own]| own.get() ^ order);
        differences.fold(OFF, u64::min) >> TAG_BITS == 0
    }

    /// The time and order of the earliest timer.
    #[inline(always)]
    pub fn earliest(self) -> (u64, u64) {
        let mut earliest = u128::MAX;
        for [time, order] in self.timers {
            let key = u128::from(time.get()) << 64 | u128::from(order.get());
            earliest = core::hint::select_unpredictable(key < earliest, key, earliest);
        }
        ((earliest >> 64) as u64, earliest as u64)
    }
}
