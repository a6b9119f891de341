//! How the engine reads and changes a machine.

use super::clock::{self, NEVER};
use super::instance::{Handle, Instance, TIMER_OFF};
use crate::chart::{
    Backlog, Delay, EdgeId, Flags, Flow, Host, Lanes, Occurrence, Signal, StateId, TriggerId,
    TriggerKind,
};
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::{Chart, log};

impl<C: Chart> Host for Instance<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flags(&self) -> Flags {
        self.flags
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_flags(&mut self, flags: Flags) {
        self.flags = flags;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tips(&self) -> C::Lanes {
        self.tips
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_tip(&mut self, lane: usize, tip: StateId) {
        self.tips.as_mut()[lane] = tip;
    }

    #[inline]
    fn word(&self, index: usize) -> u16 {
        index.checked_sub(1).map_or(self.first_word, |index| self.words[index])
    }

    #[inline]
    fn set_word(&mut self, index: usize, value: u16) {
        match index.checked_sub(1) {
            Some(index) => self.words[index] = value,
            None => self.first_word = value,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn agent(&self) -> &C::Agent {
        &self.agent
    }

    #[inline]
    fn backlog(&mut self) -> (&mut Backlog<MessageOf<C>>, &C::Agent) {
        (&mut self.backlog, &self.agent)
    }

    fn forget(&mut self) {
        self.tips = C::Lanes::VACANT;
        self.first_word = 0;
        // With lengths that are known, an empty fill is no call, which on some processors is slow.
        self.words[..Self::FURTHER_WORDS].fill(0);
        self.notes[..C::LAYOUT.needs.notes.into()].fill(0);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count_round(&mut self) -> Flow {
        self.count_step()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Flow {
        let row = C::LAYOUT.trigger(trigger);
        let mut note = self.note(trigger).filter(|_| row.kind == TriggerKind::Every);
        let mut carry = note.as_deref().map_or(0.0, |&bits| f64::from_bits(bits));
        let delay = match clock::nanos(delay, row.kind, &mut carry) {
            Ok(delay) => delay,
            Err(bad) => return self.refuse(row.state, bad),
        };
        if let Some(note) = &mut note {
            **note = carry.to_bits();
        }
        self.set_timer(trigger, delay);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stop_timer(&mut self, trigger: TriggerId) {
        let (row, now) = (C::LAYOUT.trigger(trigger), self.now);
        let due = self.clear_timer(trigger);
        if let Some(note) = self.note(trigger) {
            *note = match due.time {
                _ if row.kind != TriggerKind::Timeout || due == TIMER_OFF.due => 0,
                NEVER => NEVER,
                deadline => deadline - now + 1,
            };
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spend_timer(&mut self, trigger: TriggerId) {
        self.clear_timer(trigger);
    }

    fn resume_timer(&mut self, trigger: TriggerId) -> bool {
        match self.note(trigger).map_or(0, core::mem::take) {
            0 => return false,
            NEVER => self.set_timer(trigger, NEVER),
            left_plus_one => self.set_timer(trigger, left_plus_one - 1),
        }
        true
    }

    fn clear_note(&mut self, trigger: TriggerId) {
        self.note(trigger).map(core::mem::take);
    }

    #[inline]
    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        *self.handle(trigger) = Handle::Signal(signal);
    }

    #[inline]
    fn listens(&self, trigger: TriggerId, signal: Signal) -> bool {
        self.handles[usize::from(C::LAYOUT.trigger(trigger).handle)] == Handle::Signal(signal)
    }

    #[inline]
    fn watch(&mut self, trigger: TriggerId) {
        let (ticket, rate) = (self.ticket(), f64::NAN);
        *self.handle(trigger) = match C::LAYOUT.trigger(trigger).kind {
            TriggerKind::Rate => Handle::Rate { trigger, rate },
            _ => Handle::Condition { trigger, ticket },
        };
    }

    fn is_watching(&self, trigger: TriggerId) -> bool {
        self.handles[usize::from(C::LAYOUT.trigger(trigger).handle)] != Handle::Free
    }

    #[inline]
    fn release(&mut self, trigger: TriggerId) {
        *self.handle(trigger) = Handle::Free;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count(&mut self, _: StateId, _: bool) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn announce(&mut self, occurrence: Occurrence) {
        if log::covers(occurrence) && self.flags.any(super::run::LOGGED) {
            self.log(occurrence);
        }
    }

    #[cold]
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId) {
        let time = clock::seconds(self.now);
        log::exit_request(time, &self.label(), C::LAYOUT, requested, in_flight);
    }

    fn completed(&mut self) {}
}
