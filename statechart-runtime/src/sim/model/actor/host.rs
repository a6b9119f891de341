//! How the engine reads and changes one agent of a model.

use core::cell::Cell;

use super::{Actor, WATCH};
use crate::chart::{
    Backlog, Delay, EdgeId, Flags, Flow, Host, Lanes, Occurrence, Signal, StateId, Tables,
    TriggerId, TriggerKind,
};
use crate::sim::model::Call;
use crate::sim::model::roster::{BACKLOGGED, OBSERVED, SPAWNED};
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::{Chart, log};

impl<C: Chart> Host for Actor<'_, C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apart<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = Self { cast: self.cast.lend(), ..*self };
        let result = code(&mut copy);
        self.timers_have_changed = copy.timers_have_changed;
        self.cast.take_back(copy.cast);
        result
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flags(&self) -> Flags {
        self.status.flags.get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_flags(&mut self, flags: Flags) {
        self.status.flags.set(flags);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tips(&self) -> C::Lanes {
        let mut tips = C::Lanes::VACANT;
        if let [first, further @ ..] = tips.as_mut() {
            *first = self.status.tip.get();
            for (lane, tip) in further.iter_mut().enumerate() {
                tip.0 = self.cast.roster.tips.cell(self.who().index, lane).get();
            }
        }
        tips
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_tip(&mut self, lane: usize, tip: StateId) {
        match lane.checked_sub(1).filter(|_| Self::SHAPE.has_regions) {
            Some(further) => self.cast.roster.tips.cell(self.who().index, further).set(tip.0),
            None => self.status.tip.set(tip),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word(&self, index: usize) -> u16 {
        self.cast.roster.word(self.status, self.who().index, index).get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_word(&mut self, index: usize, value: u16) {
        self.cast.roster.word(self.status, self.who().index, index).set(value);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn agent(&self) -> &C::Agent {
        self.cast.agent()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn backlog(&mut self) -> (&mut Backlog<MessageOf<C>>, &C::Agent) {
        self.status.raise(BACKLOGGED);
        self.cast.backlog()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn forget(&mut self) {
        if self.status.tip.get() != StateId::ROOT {
            self.core().clear_states(self.who(), false);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count_round(&mut self) -> Flow {
        self.core().count_step(self.who())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Flow {
        let row = C::LAYOUT.trigger(trigger);
        let delay = match self.core().units(delay, row.kind) {
            Ok(delay) => delay,
            Err(bad) => return self.refuse(row.state, bad),
        };
        let deadline = match self.note(trigger) {
            Some(carry) if row.kind == TriggerKind::Every => {
                sum_without_drift(self.core().now(), delay, carry)
            }
            _ => self.core().now() + delay,
        };
        self.set_timer(trigger, deadline);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stop_timer(&mut self, trigger: TriggerId) {
        let row = C::LAYOUT.trigger(trigger);
        let deadline = self.row().stop(row.timer);
        if let Some(note) = self.note(trigger) {
            let deadline = deadline.filter(|_| row.kind == TriggerKind::Timeout);
            note.set(deadline.map_or(0, |deadline| (deadline - self.core().now()).to_bits() + 1));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spend_timer(&mut self, trigger: TriggerId) {
        self.row().stop(C::LAYOUT.trigger(trigger).timer);
    }

    fn resume_timer(&mut self, trigger: TriggerId) -> bool {
        let left = self.note(trigger).and_then(|note| note.take().checked_sub(1));
        let deadline = left.map(|left| self.core().now() + f64::from_bits(left));
        deadline.inspect(|&deadline| self.set_timer(trigger, deadline)).is_some()
    }

    fn clear_note(&mut self, trigger: TriggerId) {
        self.note(trigger).map(Cell::take);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        let key = self.core().audience.borrow_mut().join(signal, self.who());
        self.handle(trigger).set(key + 1);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn listens(&self, trigger: TriggerId, signal: Signal) -> bool {
        self.key(trigger).is_some_and(|key| self.core().audience.borrow().signal(key) == signal)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn watch(&mut self, trigger: TriggerId) {
        match self.key(trigger) {
            Some(key) => self.core().watches.borrow_mut().renew(key),
            None => self.handle(trigger).set((self.core().watch(self.who(), trigger) + 1) | WATCH),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_watching(&self, trigger: TriggerId) -> bool {
        self.key(trigger).is_some()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(&mut self, trigger: TriggerId) {
        let Some(key) = self.key(trigger) else { return };
        self.handle(trigger).set(0);
        match (C::LAYOUT.trigger(trigger).kind, self.core().layers.resources.get()) {
            (TriggerKind::Signal, _) => self.core().audience.borrow_mut().leave(key),
            (TriggerKind::Seize, Some(layer)) => layer.withdraw(self.core(), key),
            _ => self.core().watches.borrow_mut().remove(key),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count(&mut self, state: StateId, active: bool) {
        let count = &self.counts[state.index()];
        count.set(if active { count.get() + 1 } else { count.get() - 1 });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn announce(&mut self, occurrence: Occurrence) {
        if !self.status.has(self.heard) {
            return;
        }
        core::hint::cold_path();
        match self.meter {
            Some((whole, chart)) if !self.status.has(OBSERVED) => {
                chart.note(whole, self.core().now(), occurrence);
            }
            _ => self.core().tell(self.who(), occurrence),
        }
    }

    #[cold]
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId) {
        let agent = self.core().label(self.core().address(self.who()));
        log::exit_request(self.core().now(), &agent, C::LAYOUT, requested, in_flight);
    }

    fn completed(&mut self) {
        if self.status.has(SPAWNED) {
            self.core().enqueue(Call::Retire(self.core().address(self.who())));
        }
    }
}

/// `now + period`, with what each sum rounds off carried over to the next.
#[inline]
fn sum_without_drift(now: f64, period: f64, carry: &Cell<u64>) -> f64 {
    let sum = now + period;
    if !sum.is_finite() {
        return sum;
    }
    let rounded_off = now.min(period) - (sum - now.max(period)) + f64::from_bits(carry.get());
    let corrected = (sum + rounded_off).max(now);
    carry.set((rounded_off - (corrected - sum)).to_bits());
    corrected
}
