//! Runs events for as long as they are for agents with one chart, without looking the chart up again.

use super::actor::Actor;
use super::roster::AWAITED;
use super::{Call, Core, Event, Sim};
use crate::chart::{Flags, Flow, Host, engine};
use crate::sim::Chart;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

/// Runs `entry`, which is for `who`, and those that follow. Gives the one that it could not run.
pub(super) fn run_streak<C: Chart>(
    sim: &mut Sim,
    who: Who,
    mut entry: Entry,
) -> Flow<Option<Entry>> {
    let actor = &mut Actor::<C>::new(sim, who);
    let core = actor.core();
    loop {
        run_entry(actor, &entry)?;
        let Some(next) = core.next_at_hand() else {
            return Ok(None);
        };
        if !Event::agent_of(&next).is_some_and(|who| actor.turn_to(who)) {
            return Ok(Some(next));
        }
        entry = next;
    }
}

#[inline(always)]
fn run_entry<C: Chart>(actor: &mut Actor<'_, C>, entry: &Entry) -> Flow {
    let (core, who) = (actor.core(), actor.who());
    match Event::of(entry) {
        Event::Timer(_) if const { C::LAYOUT.needs.timers > 0 } => {
            let Some(trigger) = core.surface(who, actor.row(), entry) else {
                return Ok(());
            };
            core.begin_step(who, entry.time)?;
            if actor.flags().any(Flags::PENDING) {
                core.set_timer(who, trigger, entry.time);
                return Ok(());
            }
            actor.timers_have_changed = true;
            engine::fire_timer(actor, trigger)?;
        }
        Event::Transition(_) if !core.was_cancelled(who) => {
            core.count_step(who)?;
            actor.timers_have_changed = true;
            engine::perform_requests(actor)?;
        }
        Event::Letter(_, letter) => {
            core.begin_step(who, entry.time)?;
            if let Some(message) = core.open_letter::<C::Agent>(who, letter) {
                engine::deliver(actor, message)?;
                core.note_delivery(who, actor.flags());
            }
        }
        Event::Timer(_) => core.put_back(who, entry.time),
        _ => {}
    }
    actor.end_step();
    Ok(())
}

impl Core {
    /// What comes next, if that is a queued message or a calendar entry and takes no more ado.
    #[inline(always)]
    fn next_at_hand(&self) -> Option<Entry> {
        if !self.queue.borrow().is_empty() {
            let mut queue = self.queue.borrow_mut();
            let Some(&Call::Deliver(who, letter)) = queue.front() else {
                return None;
            };
            queue.pop_front();
            return Some(Event::Letter(who, letter).at(self.now(), 0));
        }
        let mut calendar = self.calendar.borrow_mut();
        if (self.is_in_batch | self.wants_quiet.get())
            && (self.is_in_batch || !calendar.is_due(self.now()))
        {
            return None;
        }
        calendar.pop_at_hand(self.horizon)
    }

    /// Lets the processes that wait on a mailbox look at it, before anything else happens.
    #[inline(always)]
    pub(super) fn note_delivery(&self, who: Who, flags: Flags) {
        if flags.any(AWAITED) {
            self.queue.borrow_mut().push_front(Call::Mail(who));
        }
    }

    /// Whether this transition event was overtaken by a `stop`.
    #[inline(always)]
    pub(super) fn was_cancelled(&self, who: Who) -> bool {
        !self.cancelled.borrow().is_empty() && self.take_cancellation(who)
    }

    #[cold]
    fn take_cancellation(&self, who: Who) -> bool {
        let mut cancelled = self.cancelled.borrow_mut();
        let Some(count) = cancelled.get_mut(&who) else {
            return false;
        };
        *count -= 1;
        if *count == 0 {
            cancelled.remove(&who);
        }
        true
    }
}
