//! Keeps one calendar entry for all of an agent's timers.
//!
//! Stopping or postponing a timer leaves the calendar alone. When the entry falls due, it either is
//! the agent's earliest timer, which fires, or is scheduled again for that timer.

use statechart_macros::inlined;

use super::agents::Row;
use super::event::Event;
use super::state::ModelState;
use crate::agent::id::AgentSlot;
use crate::calendar::Entry;
use crate::chart::TriggerId;
use crate::engine::Sequence;

/// Fewer stale entries than this are never worth removing.
const FEW_STALE_ENTRIES: usize = 1024;

impl ModelState {
    /// Sets a timer from outside the agent's own steps.
    pub fn set_timer(&self, slot: AgentSlot, trigger: TriggerId, deadline: f64) {
        if let Some((row, _)) = self.start_timer(slot, trigger, deadline) {
            self.schedule_timers(slot, row);
        }
    }

    /// Sets a timer, and gives its entry for the caller to run, in place of the calendar.
    #[inlined]
    pub(super) fn set_timer_to_run(
        &self,
        slot: AgentSlot,
        trigger: TriggerId,
        deadline: f64,
    ) -> Option<Entry> {
        let (row, sequence) = self.start_timer(slot, trigger, deadline)?;
        // The step schedules the agent's other timers anew, which leaves their entry stale.
        if let Some((.., true)) = row.take_unscheduled() {
            self.agenda.count_stale(1);
        }
        Some(Event::Timer(slot, trigger).at(deadline, sequence))
    }

    #[inlined]
    fn start_timer(
        &self,
        slot: AgentSlot,
        trigger: TriggerId,
        deadline: f64,
    ) -> Option<(Row<'_>, Sequence)> {
        let (layout, row) = (self.agents.layout(slot)?, self.agents.row(slot));
        let sequence = self.agenda.next_sequence();
        row.start_timer(layout.trigger(trigger).timer, trigger, deadline, sequence);
        Some((row, sequence))
    }

    /// Has a trigger fire ahead of all else, even the agent's timers that are due.
    #[cfg(feature = "process")]
    pub fn fire_next(&self, slot: AgentSlot, trigger: TriggerId) {
        if let Some(entry) = self.set_timer_to_run(slot, trigger, self.now()) {
            self.agenda.enqueue_entry_first(entry);
        }
    }

    /// Makes sure that the calendar has an entry no later than the agent's earliest timer.
    #[inlined]
    pub(super) fn schedule_timers(&self, slot: AgentSlot, row: Row<'_>) {
        if let Some((time, sequence, trigger, replaces)) = row.take_unscheduled() {
            if replaces {
                self.agenda.count_stale(1);
            }
            self.agenda.push(Event::Timer(slot, trigger).at(time, sequence));
        }
    }

    /// An entry for an agent's timers has fallen due, and its timer is no longer on.
    #[inlined]
    pub(super) fn reschedule(&self, slot: AgentSlot, row: Row<'_>, time: f64) {
        if row.is_scheduled_at(time) {
            row.forget_entry();
            self.schedule_timers(slot, row);
        } else {
            self.agenda.count_stale(-1);
        }
    }

    /// Once half the calendar is stale, drops that half by scheduling every agent's timers anew.
    #[inline]
    pub(super) fn remove_stale_entries(&self) {
        let (stale, calendar) = (self.agenda.stale_entries.get(), &self.agenda.calendar);
        if stale <= FEW_STALE_ENTRIES || 2 * stale <= self.agents.slots + calendar.borrow().len() {
            return;
        }
        calendar.borrow_mut().retain(|entry| match Event::of(entry) {
            Event::Timer(..) => false,
            Event::Alarm(group) => self.conditions.borrow().is_alarm(group, entry),
            #[cfg(feature = "process")]
            Event::Process(_) => self.extensions.is_awaited(entry),
            _ => true,
        });
        for slot in self.agents.all_slots() {
            self.agents.row(slot).forget_entry();
            self.schedule_timers(slot, self.agents.row(slot));
        }
        self.agenda.stale_entries.set(0);
    }
}
