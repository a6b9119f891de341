//! Agents' timers, and the one calendar entry that stands for all of an agent's.
//!
//! Stopping or postponing a timer leaves the calendar alone. When the entry surfaces, it either is
//! the agent's earliest timer, which fires, or is put back under that timer's time and ticket.

use core::cell::Cell;

use super::events::TAG_BITS;
use super::{Core, Event};
use crate::chart::TriggerId;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::stream::StreamCells;

/// What an agent's row is filled with at first, and both words of a timer that is off.
pub(super) const OFF: u64 = u64::MAX;
const NOT_QUEUED: u64 = f64::INFINITY.to_bits();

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
    fn queued_at(self) -> &'a Cell<u64> {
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
        Some(time.replace(OFF))
            .filter(|&time| time != OFF)
            .map(f64::from_bits)
    }

    #[inline(always)]
    pub fn has_due(self, now: f64) -> bool {
        self.timers
            .iter()
            .any(|[time, _]| time.get() <= now.to_bits())
    }

    /// The time and order of the earliest timer.
    #[inline(always)]
    fn earliest(self) -> (u64, u64) {
        let mut earliest = u128::MAX;
        for [time, order] in self.timers {
            let key = u128::from(time.get()) << 64 | u128::from(order.get());
            earliest = core::hint::select_unpredictable(key < earliest, key, earliest);
        }
        ((earliest >> 64) as u64, earliest as u64)
    }
}

impl Core {
    /// Sets a timer from outside the agent's own steps.
    pub fn set_timer(&self, who: Who, trigger: TriggerId, deadline: f64) {
        if let Some(layout) = self.layout(who) {
            let row = self.roster(who).row(who.index);
            row.start(
                layout.trigger(trigger).timer,
                trigger,
                deadline,
                self.ticket(),
            );
            self.requeue(who, row);
        }
    }

    /// Makes sure that the calendar has an entry no later than the agent's earliest timer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn requeue(&self, who: Who, row: Row<'_>) {
        let (time, order) = row.earliest();
        let queued_at = row.queued_at().get();
        if time < queued_at {
            row.queued_at().set(time);
            self.stranded
                .update(|stranded| stranded + usize::from(queued_at != NOT_QUEUED));
            self.push(
                Event::Timer(who, TriggerId(order as u16))
                    .at(f64::from_bits(time), order >> TAG_BITS),
            );
        }
    }

    /// Whether an entry is one of the agent's timers. If not, it is put back or dropped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn surface(&self, who: Who, row: Row<'_>, entry: &Entry) -> bool {
        // The entry is no later than any timer, so one with its ticket is the earliest.
        let differences = row
            .timers
            .iter()
            .map(|[_, order]| order.get() ^ entry.order);
        let is_timer = differences.fold(OFF, u64::min) >> TAG_BITS == 0;
        if is_timer {
            row.forget_entry();
        } else {
            self.put_back(who, entry.time);
        }
        is_timer
    }

    #[inline(never)]
    pub(super) fn put_back(&self, who: Who, surfaced_at: f64) {
        let row = self.roster(who).row(who.index);
        if row.queued_at().get() == surfaced_at.to_bits() {
            row.forget_entry();
            self.requeue(who, row);
        } else {
            self.stranded.update(|stranded| stranded.saturating_sub(1));
        }
    }

    /// Whether enough entries stand for nothing any more to pay for [`Self::sweep_stranded`].
    #[inline]
    pub(super) fn has_piled_up(&self) -> bool {
        let stranded = self.stranded.get();
        stranded > 1024 && 2 * stranded > self.places + self.calendar.borrow().len()
    }

    /// Drops the entries that stand for nothing, by queueing every agent's timers anew.
    #[cold]
    pub(super) fn sweep_stranded(&self) {
        self.calendar
            .borrow_mut()
            .retain(|entry| match Event::of(entry) {
                Event::Timer(..) => false,
                Event::Hazard(group) => self.watches.borrow().is_alarm(group, entry),
                Event::Wake(..) => self
                    .layers
                    .processes
                    .get()
                    .is_some_and(|layer| layer.keeps(entry)),
                _ => true,
            });
        for (kind, roster) in (0..).zip(&self.rosters) {
            for index in 0..roster.statuses.len() as u32 {
                roster.row(index).forget_entry();
                self.requeue(Who { kind, index }, roster.row(index));
            }
        }
        self.stranded.set(0);
    }
}
