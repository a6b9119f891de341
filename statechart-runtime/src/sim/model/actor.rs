//! One agent of a model during one of its steps, as the engine's host.

use core::cell::Cell;

use super::core::Call;
use super::roster::{OBSERVED, SPAWNED, Status, WATCHED};
use super::timers::Timer;
use super::{Cast, Event, Sim};
use crate::chart::{
    Backlog, Delay, EdgeId, Flags, Flow, Halt, Host, Lanes, Occurrence, Signal, StateId, Tables,
    TriggerId, TriggerKind,
};
use crate::sim::agent::Who;
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::{Chart, Claim, Cx, ErrorKind, View, log};

/// A handle slot holds a key plus one, and this bit if that is the key of a condition or rate.
const WATCH: u32 = 1 << 31;

#[inline]
pub(crate) fn handle_key(handle: &Cell<u32>) -> Option<u32> {
    (handle.get() & !WATCH).checked_sub(1)
}

pub(crate) struct Actor<'a, C: Chart> {
    cast: Cast<'a, C::Agent>,
    status: &'a Status,
    timers: &'a [Cell<Timer>],
    counts: &'a [Cell<usize>],
    is_heard: bool,
    pub(super) timers_have_changed: bool,
}

/// Runs one step, and then brings the calendar and the conditions up to date with it.
#[inline(always)]
pub(super) fn step<C: Chart, T>(
    sim: &mut Sim,
    who: Who,
    run: impl FnOnce(&mut Actor<'_, C>) -> Flow<T>,
) -> Flow<T> {
    let mut actor = Actor::new(sim, who);
    let result = run(&mut actor)?;
    if actor.timers_have_changed {
        actor.cast.core.requeue(who, actor.timers());
    }
    if const { Actor::<C>::SHAPE.has_personal_watches } {
        for handle in actor.cast.roster.handles.row(who.index) {
            if handle.get() & WATCH != 0 {
                actor
                    .cast
                    .core
                    .watches
                    .borrow_mut()
                    .note_own_step((handle.get() ^ WATCH) - 1);
            }
        }
    }
    if actor.status.has(WATCHED) || actor.cast.roster.is_watched.get() {
        actor.cast.core.note_step(who);
    }
    Ok(result)
}

impl<'a, C: Chart> Actor<'a, C> {
    #[inline(always)]
    pub(super) fn new(sim: &'a mut Sim, who: Who) -> Self {
        let cast = Cast::new(sim, who);
        let (core, roster) = (cast.core, cast.roster);
        let status = &roster.statuses[who.index as usize];
        Self {
            cast,
            status,
            timers: if C::LAYOUT.needs.timers > 0 {
                roster.timers.row(who.index)
            } else {
                &[]
            },
            counts: &core.charts[usize::from(status.chart)].counts[..C::LAYOUT.states.len()],
            is_heard: roster.is_heard || status.has(OBSERVED),
            timers_have_changed: false,
        }
    }

    #[inline(always)]
    fn timers(&self) -> &'a [Cell<Timer>] {
        &self.timers[..C::LAYOUT.needs.timers.into()]
    }

    #[inline(always)]
    fn set_timer(&mut self, trigger: TriggerId, deadline: f64) {
        let slot = &self.timers()[usize::from(C::LAYOUT.trigger(trigger).timer)];
        slot.set(self.cast.core.timer(deadline, trigger));
        self.timers_have_changed = true;
    }

    #[inline]
    fn handle(&self, trigger: TriggerId) -> &'a Cell<u32> {
        let slot = C::LAYOUT.trigger(trigger).handle;
        self.cast
            .roster
            .handles
            .cell(self.cast.who.index, slot.into())
    }

    #[inline]
    fn key(&self, trigger: TriggerId) -> Option<u32> {
        handle_key(self.handle(trigger))
    }

    #[inline(always)]
    fn note(&self, trigger: TriggerId) -> Option<&'a Cell<u64>> {
        let note = C::LAYOUT
            .trigger(trigger)
            .note
            .filter(|_| C::LAYOUT.needs.notes > 0)?;
        Some(
            self.cast
                .roster
                .notes
                .cell(self.cast.who.index, note.into()),
        )
    }

    #[inline(always)]
    fn lend<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        let (agent, cx) = self.cast.split();
        let result = code(agent, cx);
        if self.cast.core.has_failed.get() {
            self.cast.core.blame(state);
            return Err(Halt);
        }
        Ok(result)
    }
}

impl<C: Chart> Stage for Actor<'_, C> {
    type Chart = C;

    #[inline(always)]
    fn act<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, &mut Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        self.lend(
            state,
            #[inline(always)]
            |agent, mut cx| code(agent, &mut cx),
        )
    }

    #[inline(always)]
    fn read<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&C::Agent, &View<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        self.lend(state, |agent, cx| code(agent, &cx.into_view(Some(agent))))
    }

    fn hold(&mut self, trigger: TriggerId, claim: Claim) {
        if let (Some(key), Some(layer)) = (claim.0, self.cast.core.layer.get()) {
            layer.hold(key, self.cast.who, trigger);
            self.handle(trigger).set(key + 1);
        }
    }

    #[inline(always)]
    fn refuse<T>(&mut self, state: StateId, kind: ErrorKind) -> Flow<T> {
        self.cast.core.fail(self.cast.who, kind);
        self.cast.core.blame(state);
        Err(Halt)
    }
}

impl<C: Chart> Host for Actor<'_, C> {
    #[inline(always)]
    fn flags(&self) -> Flags {
        self.status.flags.get()
    }

    #[inline(always)]
    fn set_flags(&mut self, flags: Flags) {
        self.status.flags.set(flags);
    }

    #[inline(always)]
    fn tips(&self) -> C::Lanes {
        let mut tips = C::Lanes::VACANT;
        if let [first, further @ ..] = tips.as_mut() {
            *first = self.status.tip.get();
            for (lane, tip) in further.iter_mut().enumerate() {
                tip.0 = self.cast.roster.tips.cell(self.cast.who.index, lane).get();
            }
        }
        tips
    }

    #[inline(always)]
    fn set_tip(&mut self, lane: usize, tip: StateId) {
        match lane.checked_sub(1).filter(|_| Self::SHAPE.has_regions) {
            Some(further) => self
                .cast
                .roster
                .tips
                .cell(self.cast.who.index, further)
                .set(tip.0),
            None => self.status.tip.set(tip),
        }
    }

    #[inline]
    fn word(&self, index: usize) -> u16 {
        self.cast
            .roster
            .word(self.status, self.cast.who.index, index)
            .get()
    }

    #[inline]
    fn set_word(&mut self, index: usize, value: u16) {
        self.cast
            .roster
            .word(self.status, self.cast.who.index, index)
            .set(value);
    }

    #[inline(always)]
    fn agent(&self) -> &C::Agent {
        live(self.cast.agents, self.cast.who)
    }

    #[inline]
    fn backlog(&mut self) -> (&mut Backlog<MessageOf<C>>, &C::Agent) {
        (
            self.cast.backlogs.of(self.cast.who.index),
            live(self.cast.agents, self.cast.who),
        )
    }

    #[inline]
    fn forget(&mut self) {
        if self.status.tip.get() != StateId::ROOT {
            self.cast.core.clear_states(self.cast.who, false);
        }
    }

    #[inline(always)]
    fn is_alone(&self) -> bool {
        let core = self.cast.core;
        !core.is_in_batch
            && core.queue.borrow().is_empty()
            && !core.calendar.borrow().is_due(core.now)
            // Its own timers are only put into the calendar as the step ends.
            && !self.timers().iter().any(|timer| timer.get().deadline <= core.now)
    }

    #[inline]
    fn schedule_transition(&mut self) {
        self.cast
            .core
            .schedule(self.cast.core.now, Event::Transition(self.cast.who));
    }

    fn cancel_transition(&mut self) {
        *self
            .cast
            .core
            .cancelled
            .borrow_mut()
            .entry(self.cast.who)
            .or_default() += 1;
    }

    #[inline(always)]
    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Flow {
        let row = C::LAYOUT.trigger(trigger);
        let delay = match self.cast.core.units(delay, row.kind) {
            Ok(delay) => delay,
            Err(bad) => return self.refuse(row.state, bad),
        };
        let deadline = match self.note(trigger) {
            Some(carry) if row.kind == TriggerKind::Every => {
                sum_without_drift(self.cast.core.now, delay, carry)
            }
            _ => self.cast.core.now + delay,
        };
        self.set_timer(trigger, deadline);
        Ok(())
    }

    #[inline(always)]
    fn stop_timer(&mut self, trigger: TriggerId) {
        let row = C::LAYOUT.trigger(trigger);
        let timer = self.timers()[usize::from(row.timer)].take();
        if let Some(note) = self.note(trigger) {
            let was_running = row.kind == TriggerKind::Timeout && timer.is_on();
            note.set(if was_running {
                (timer.deadline - self.cast.core.now).to_bits() + 1
            } else {
                0
            });
        }
    }

    fn resume_timer(&mut self, trigger: TriggerId) -> bool {
        let left = self
            .note(trigger)
            .and_then(|note| note.take().checked_sub(1));
        let deadline = left.map(|left| self.cast.core.now + f64::from_bits(left));
        deadline
            .inspect(|&deadline| self.set_timer(trigger, deadline))
            .is_some()
    }

    fn clear_note(&mut self, trigger: TriggerId) {
        self.note(trigger).map(Cell::take);
    }

    #[inline]
    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        let key = self
            .cast
            .core
            .audience
            .borrow_mut()
            .join(signal, self.cast.who);
        self.handle(trigger).set(key + 1);
    }

    #[inline]
    fn listens(&self, trigger: TriggerId, signal: Signal) -> bool {
        self.key(trigger)
            .is_some_and(|key| self.cast.core.audience.borrow().signal(key) == signal)
    }

    #[inline]
    fn watch(&mut self, trigger: TriggerId) {
        match self.key(trigger) {
            Some(key) => self.cast.core.watches.borrow_mut().renew(key),
            None => self
                .handle(trigger)
                .set((self.cast.core.watch(self.cast.who, trigger) + 1) | WATCH),
        }
    }

    #[inline]
    fn is_watching(&self, trigger: TriggerId) -> bool {
        self.key(trigger).is_some()
    }

    #[inline]
    fn release(&mut self, trigger: TriggerId) {
        let Some(key) = self.key(trigger) else { return };
        self.handle(trigger).set(0);
        match (C::LAYOUT.trigger(trigger).kind, self.cast.core.layer.get()) {
            (TriggerKind::Signal, _) => self.cast.core.audience.borrow_mut().leave(key),
            (TriggerKind::Seize, Some(layer)) => layer.release(self.cast.core, key),
            _ => self.cast.core.watches.borrow_mut().remove(key),
        }
    }

    #[inline(always)]
    fn count(&mut self, state: StateId, active: bool) {
        let count = &self.counts[state.index()];
        count.set(if active {
            count.get() + 1
        } else {
            count.get() - 1
        });
    }

    #[inline(always)]
    fn announce(&mut self, occurrence: Occurrence) {
        if self.is_heard {
            let Cast {
                core, roster, who, ..
            } = self.cast;
            core.announce_from(roster, self.status, who, occurrence);
        }
    }

    #[cold]
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId) {
        let agent = self.cast.core.label(self.cast.core.address(self.cast.who));
        log::exit_request(self.cast.core.now, &agent, C::LAYOUT, requested, in_flight);
    }

    fn completed(&mut self) {
        if self.status.has(SPAWNED) {
            self.cast
                .core
                .enqueue(Call::Retire(self.cast.core.address(self.cast.who)));
        }
    }
}

#[inline(always)]
fn live<A>(agents: &[Option<A>], who: Who) -> &A {
    let agent = agents[who.index as usize].as_ref();
    agent.unwrap_or_else(|| unreachable!("only live agents take steps"))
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
