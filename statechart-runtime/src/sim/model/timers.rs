//! Agents' timers, and the one calendar entry that stands for all of an agent's.
//!
//! Stopping or postponing a timer leaves the calendar alone. When the entry surfaces, it either is
//! the agent's earliest timer, which fires, or is put back under that timer's time and ticket.

use super::events::TAG_BITS;
use super::row::{NOT_QUEUED, Row};
use super::{Core, Event};
use crate::chart::TriggerId;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

impl Core {
    /// Sets a timer from outside the agent's own steps.
    pub fn set_timer(&self, who: Who, trigger: TriggerId, deadline: f64) {
        if let Some(layout) = self.layout(who) {
            let row = self.roster(who).row(who.index);
            row.start(layout.trigger(trigger).timer, trigger, deadline, self.ticket());
            self.requeue(who, row);
        }
    }

    /// Whether a trigger's timer is running, and will ever fall due.
    pub fn is_timer_set(&self, who: Who, trigger: TriggerId) -> bool {
        let row = self.roster(who).row(who.index);
        self.layout(who).is_some_and(|layout| row.is_set(layout.trigger(trigger).timer))
    }

    /// Makes sure that the calendar has an entry no later than the agent's earliest timer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn requeue(&self, who: Who, row: Row<'_>) {
        let (time, order) = row.earliest();
        let queued_at = row.queued_at().get();
        if time < queued_at {
            row.queued_at().set(time);
            self.stranded.update(|stranded| stranded + usize::from(queued_at != NOT_QUEUED));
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
        let is_timer = row.has_ticket_of(entry.order);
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
            self.note_stranded_gone();
        }
    }

    /// An entry that stood for nothing has surfaced. The count is rough, and may already be zero.
    #[inline]
    pub fn note_stranded_gone(&self) {
        self.stranded.update(|stranded| stranded.saturating_sub(1));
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
        self.calendar.borrow_mut().retain(|entry| match Event::of(entry) {
            Event::Timer(..) => false,
            Event::Hazard(group) => self.watches.borrow().is_alarm(group, entry),
            Event::Wake(..) => self.layers.processes.get().is_some_and(|layer| layer.keeps(entry)),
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
