//! Agents' timers, and the one calendar entry that stands for all of an agent's.
//!
//! Stopping or postponing a timer leaves the calendar alone. When the entry surfaces, it either is
//! the agent's earliest timer, which fires, or is put back under that timer's time and ticket.

use core::cell::Cell;

use super::events::TAG_BITS;
use super::{Core, Event};
use crate::chart::{Flags, TriggerId};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub deadline: f64,
    /// Its ticket, then its trigger.
    pub order: u64,
}

/// A timer that is off.
impl Default for Timer {
    #[inline]
    fn default() -> Self {
        Self {
            deadline: f64::INFINITY,
            order: u64::MAX,
        }
    }
}

impl Timer {
    #[inline]
    pub fn is_on(self) -> bool {
        self.order != u64::MAX
    }

    #[inline]
    fn key(self) -> u128 {
        u128::from(self.deadline.to_bits()) << 64 | u128::from(self.order)
    }
}

#[inline(always)]
fn earliest(timers: &[Cell<Timer>]) -> Option<&Cell<Timer>> {
    timers.iter().reduce(|one, other| {
        core::hint::select_unpredictable(other.get().key() < one.get().key(), other, one)
    })
}

/// What became of an entry for an agent's timers.
pub(super) enum Surfaced {
    Fires(TriggerId),
    /// The timer waits for the agent's pending transition.
    Postponed,
    Outdated,
}

impl Core {
    #[inline]
    pub fn timer(&self, deadline: f64, trigger: TriggerId) -> Timer {
        Timer {
            deadline,
            order: self.ticket() << TAG_BITS | u64::from(trigger.0),
        }
    }

    /// Sets a timer from outside the agent's own steps.
    pub fn set_timer(&self, who: Who, trigger: TriggerId, deadline: f64) {
        if let Some(layout) = self.layout(who) {
            let timers = self.roster(who).timers.row(who.index);
            timers[usize::from(layout.trigger(trigger).timer)].set(self.timer(deadline, trigger));
            self.requeue(who, timers);
        }
    }

    /// Makes sure that the calendar has an entry no later than the earliest of `timers`.
    #[inline(always)]
    pub(super) fn requeue(&self, who: Who, timers: &[Cell<Timer>]) {
        let Some(first) = earliest(timers).map(Cell::get) else {
            return;
        };
        let queued_at = &self.roster(who).bodies[who.index as usize].queued_at;
        if first.deadline < queued_at.get() {
            let strands_one = queued_at.replace(first.deadline).is_finite();
            self.push(Event::Timer(who).at(first.deadline, first.order >> TAG_BITS));
            if strands_one {
                self.stranded.update(|stranded| stranded + 1);
            }
        }
    }

    #[inline(always)]
    pub(super) fn surface(&self, who: Who, entry: &Entry) -> Surfaced {
        let roster = self.roster(who);
        let (timers, body) = (
            roster.timers.row(who.index),
            &roster.bodies[who.index as usize],
        );
        let first =
            earliest(timers).filter(|first| (first.get().order ^ entry.order) >> TAG_BITS == 0);
        let Some(first) = first else {
            self.put_back(who, entry.time);
            return Surfaced::Outdated;
        };
        body.queued_at.set(f64::INFINITY);
        let trigger = TriggerId(first.take().order as u16);
        if roster.statuses[who.index as usize].has(Flags::PENDING) {
            self.set_timer(who, trigger, entry.time);
            return Surfaced::Postponed;
        }
        Surfaced::Fires(trigger)
    }

    #[inline(never)]
    fn put_back(&self, who: Who, surfaced_at: f64) {
        let roster = self.roster(who);
        let queued_at = &roster.bodies[who.index as usize].queued_at;
        if queued_at.get() == surfaced_at {
            queued_at.set(f64::INFINITY);
            self.requeue(who, roster.timers.row(who.index));
        } else {
            self.stranded.update(|stranded| stranded.saturating_sub(1));
        }
    }

    /// Whether enough entries stand for nothing any more to pay for [`Self::sweep_stranded`].
    #[inline]
    pub(super) fn has_piled_up(&self) -> bool {
        let stranded = self.stranded.get();
        stranded > 1024 && {
            let agents: usize = self
                .rosters
                .iter()
                .map(|roster| roster.statuses.len())
                .sum();
            2 * stranded > agents + self.calendar.borrow().len()
        }
    }

    /// Drops the entries that stand for nothing, by queueing every agent's timers anew.
    #[cold]
    pub(super) fn sweep_stranded(&self) {
        self.calendar
            .borrow_mut()
            .retain(|entry| match Event::of(entry) {
                Event::Timer(_) => false,
                Event::Hazard(group) => self.watches.borrow().is_alarm(group, entry),
                Event::Layer(_) => self.layer.get().is_some_and(|layer| layer.keeps(entry)),
                _ => true,
            });
        for (kind, roster) in (0..).zip(&self.rosters) {
            for (index, body) in (0..).zip(&roster.bodies) {
                body.queued_at.set(f64::INFINITY);
                self.requeue(Who { kind, index }, roster.timers.row(index));
            }
        }
        self.stranded.set(0);
    }
}
