//! Runs events for as long as they are for agents with one chart, without looking the chart up again.

use super::actor::Actor;
use super::roster::AWAITED;
use super::{Call, Core, Event, Sim};
use crate::chart::{Flow, Host, engine};
use crate::sim::Chart;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

/// Runs `entry`, which is for `who`, and those that follow. Gives the one that it could not run.
pub(super) fn run_streak<C: Chart>(sim: &mut Sim, who: Who, first: Entry) -> Flow<Option<Entry>> {
    let mut entry = first;
    let actor = &mut Actor::<C>::new(sim, who);
    let core = actor.core();
    loop {
        run_entry(actor, entry)?;
        let Some(next) = core.next_at_hand() else {
            return Ok(None);
        };
        if !Event::agent_of(&next).is_some_and(|who| actor.turn_to(who)) {
            return Ok(Some(next));
        }
        entry = next;
    }
}

/// Starts the charts of `who` and of those after it below index `end`, and gives the index at which
/// it has stopped.
pub(super) fn start_streak<C: Chart>(sim: &mut Sim, mut who: Who, end: u32) -> Flow<u32> {
    let actor = &mut Actor::<C>::new(sim, who);
    loop {
        engine::start(actor)?;
        actor.end_step();
        who.index += 1;
        if who.index == end || actor.core().has_newcomers() || !actor.turn_to(who) {
            return Ok(who.index);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn run_entry<C: Chart>(actor: &mut Actor<'_, C>, entry: Entry) -> Flow {
    let (core, who) = (actor.core(), actor.who());
    let rest = match Event::of(&entry) {
        Event::Timer(_, trigger) => {
            if !core.surface(who, actor.row(), &entry) || const { C::LAYOUT.needs.timers == 0 } {
                return Ok(());
            }
            core.begin_step(who, entry.time)?;
            actor.timers_have_changed = true;
            engine::fire_timer(actor, trigger)?
        }
        Event::Letter(_, letter) => {
            core.begin_step(who, entry.time)?;
            let Some(message) = actor.open_letter(letter) else {
                return Ok(());
            };
            let rest = engine::deliver(actor, message)?;
            if actor.flags().any(AWAITED) {
                core::hint::cold_path();
                core.note_delivery(who);
            }
            rest
        }
        _ => return Ok(()),
    };
    engine::finish(actor, rest)?;
    actor.end_step();
    Ok(())
}

impl Core {
    /// What comes next, if that is a queued message or a calendar entry and takes no more ado.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_at_hand(&self) -> Option<Entry> {
        let mut queue = self.queue.borrow_mut();
        if let Some(call) = queue.front() {
            let &Call::Deliver(who, letter) = call else {
                return None;
            };
            if self.has_newcomers() {
                return None;
            }
            queue.pop_front();
            return Some(Event::Letter(who, letter).at(self.now(), 0));
        }
        drop(queue);
        let mut calendar = self.calendar.borrow_mut();
        if (self.is_in_batch | self.chores.any())
            && (self.is_in_batch || !calendar.is_due(self.now()))
        {
            return None;
        }
        if self.lookahead.is_on.get() && !calendar.has_immediate() {
            self.look_ahead();
        }
        calendar.pop_at_hand(self.horizon)
    }

    /// Whether spawned agents have to be admitted before the next step.
    #[inline(always)]
    fn has_newcomers(&self) -> bool {
        !self.office.borrow_mut().expected.is_empty()
    }

    /// Lets the processes that wait on a mailbox look at it, before anything else happens.
    pub(super) fn note_delivery(&self, who: Who) {
        self.queue.borrow_mut().push_front(Call::Mail(who));
    }
}
