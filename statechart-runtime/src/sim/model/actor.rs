//! One agent of a model during one of its steps, as the engine's host.

use alloc::boxed::Box;
use core::cell::Cell;

use super::core::Call;
use super::population::Backlogs;
use super::roster::{OBSERVED, Roster, SPAWNED, Status};
use super::run::world_of;
use super::timers::Timer;
use super::{AnyPopulation, Core, Event, Population, Sim};
use crate::chart::{
    Backlog, Delay, EdgeId, Flags, Flow, Halt, Host, Lanes, Occurrence, Signal, StateId, Tables,
    TriggerId, TriggerKind,
};
use crate::sim::agent::Who;
use crate::sim::context::{Crowd, Place};
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::{Agent, Chart, Claim, Cx, ErrorKind, View, log};

/// A handle slot holds a key plus one, and this bit if that is the key of a condition or rate.
const WATCH: u32 = 1 << 31;

pub(crate) struct Actor<'a, C: Chart> {
    core: &'a Core,
    roster: &'a Roster,
    status: &'a Status,
    timers: &'a [Cell<Timer>],
    counts: &'a [Cell<usize>],
    who: Who,
    agents: &'a mut [Option<C::Agent>],
    backlogs: &'a mut Backlogs<MessageOf<C>>,
    earlier_kinds: &'a [Box<dyn AnyPopulation>],
    later_kinds: &'a [Box<dyn AnyPopulation>],
    world: &'a mut <C::Agent as Agent>::World,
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
        actor.core.requeue(who, actor.timers());
    }
    if const { Actor::<C>::SHAPE.has_personal_watches } {
        for handle in actor.roster.handles.row(who.index) {
            if handle.get() & WATCH != 0 {
                actor
                    .core
                    .watches
                    .borrow_mut()
                    .note_own_step((handle.get() ^ WATCH) - 1);
            }
        }
    }
    if actor.status.has(super::roster::WATCHED) || actor.roster.is_watched.get() {
        actor.core.note_step(who);
    }
    Ok(result)
}

impl<'a, C: Chart> Actor<'a, C> {
    #[inline(always)]
    pub(super) fn new(sim: &'a mut Sim, who: Who) -> Self {
        let core = &sim.core;
        let (earlier_kinds, rest) = sim.populations.split_at_mut(who.kind.into());
        let [population, later_kinds @ ..] = rest else {
            unreachable!("each kind has a population")
        };
        let population = Population::of_mut(population.as_mut());
        let roster = core.roster(who);
        let status = &roster.statuses[who.index as usize];
        Self {
            core,
            roster,
            status,
            timers: if C::LAYOUT.needs.timers > 0 {
                roster.timers.row(who.index)
            } else {
                &[]
            },
            counts: &core.charts[usize::from(status.chart)].counts[..C::LAYOUT.states.len()],
            who,
            agents: &mut population.agents,
            backlogs: &mut population.backlogs,
            earlier_kinds,
            later_kinds,
            world: world_of(&mut sim.world),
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
        slot.set(self.core.timer(deadline, trigger));
        self.timers_have_changed = true;
    }

    #[inline]
    fn handle(&self, trigger: TriggerId) -> &'a Cell<u32> {
        let slot = C::LAYOUT.trigger(trigger).handle;
        self.roster.handles.cell(self.who.index, slot.into())
    }

    #[inline]
    fn key(&self, trigger: TriggerId) -> Option<u32> {
        (self.handle(trigger).get() & !WATCH).checked_sub(1)
    }

    #[inline(always)]
    fn note(&self, trigger: TriggerId) -> Option<&'a Cell<u64>> {
        let note = C::LAYOUT
            .trigger(trigger)
            .note
            .filter(|_| C::LAYOUT.needs.notes > 0)?;
        Some(self.roster.notes.cell(self.who.index, note.into()))
    }

    #[inline(always)]
    fn lend<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        let (before, [Some(agent), after @ ..]) = self.agents.split_at_mut(self.who.index as usize)
        else {
            unreachable!("only live agents take steps")
        };
        let cx = Cx {
            world: &mut *self.world,
            stream: &self.roster.bodies[self.who.index as usize].stream,
            place: Place::Model(Crowd {
                core: self.core,
                who: self.who,
                earlier_kinds: self.earlier_kinds,
                later_kinds: self.later_kinds,
                before,
                after,
            }),
        };
        let result = code(agent, cx);
        if self.core.has_failed.get() {
            self.core.blame(state);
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
        self.lend(state, |agent, cx| code(agent, &cx.into_view(agent)))
    }

    fn hold(&mut self, trigger: TriggerId, claim: Claim) {
        if let (Some(key), Some(layer)) = (claim.0, self.core.layer.get()) {
            layer.hold(key, self.who, trigger);
            self.handle(trigger).set(key + 1);
        }
    }

    #[inline(always)]
    fn refuse<T>(&mut self, state: StateId, kind: ErrorKind) -> Flow<T> {
        self.core.fail(self.who, kind);
        self.core.blame(state);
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
                tip.0 = self.roster.tips.cell(self.who.index, lane).get();
            }
        }
        tips
    }

    #[inline(always)]
    fn set_tip(&mut self, lane: usize, tip: StateId) {
        match lane.checked_sub(1).filter(|_| Self::SHAPE.has_regions) {
            Some(further) => self.roster.tips.cell(self.who.index, further).set(tip.0),
            None => self.status.tip.set(tip),
        }
    }

    #[inline]
    fn word(&self, index: usize) -> u16 {
        self.roster.word(self.status, self.who.index, index).get()
    }

    #[inline]
    fn set_word(&mut self, index: usize, value: u16) {
        self.roster
            .word(self.status, self.who.index, index)
            .set(value);
    }

    #[inline(always)]
    fn agent(&self) -> &C::Agent {
        live(self.agents, self.who)
    }

    #[inline]
    fn backlog(&mut self) -> (&mut Backlog<MessageOf<C>>, &C::Agent) {
        (
            self.backlogs.of(self.who.index),
            live(self.agents, self.who),
        )
    }

    #[inline]
    fn forget(&mut self) {
        if self.status.tip.get() != StateId::ROOT {
            self.core.clear_states(self.who, false);
        }
    }

    #[inline(always)]
    fn is_alone(&self) -> bool {
        let core = self.core;
        !core.is_in_batch
            && core.queue.borrow().is_empty()
            && !core.calendar.borrow().is_due(core.now)
            // Its own timers are only put into the calendar as the step ends.
            && !self.timers().iter().any(|timer| timer.get().deadline <= core.now)
    }

    #[inline]
    fn schedule_transition(&mut self) {
        self.core
            .schedule(self.core.now, Event::Transition(self.who));
    }

    fn cancel_transition(&mut self) {
        *self
            .core
            .cancelled
            .borrow_mut()
            .entry(self.who)
            .or_default() += 1;
    }

    #[inline(always)]
    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Flow {
        let row = C::LAYOUT.trigger(trigger);
        let delay = match self.core.units(delay, row.kind) {
            Ok(delay) => delay,
            Err(bad) => return self.refuse(row.state, bad),
        };
        let deadline = match self.note(trigger) {
            Some(carry) if row.kind == TriggerKind::Every => {
                sum_without_drift(self.core.now, delay, carry)
            }
            _ => self.core.now + delay,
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
                (timer.deadline - self.core.now).to_bits() + 1
            } else {
                0
            });
        }
    }

    fn resume_timer(&mut self, trigger: TriggerId) -> bool {
        let left = self
            .note(trigger)
            .and_then(|note| note.take().checked_sub(1));
        let deadline = left.map(|left| self.core.now + f64::from_bits(left));
        deadline
            .inspect(|&deadline| self.set_timer(trigger, deadline))
            .is_some()
    }

    fn clear_note(&mut self, trigger: TriggerId) {
        self.note(trigger).map(Cell::take);
    }

    #[inline]
    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        let key = self.core.audience.borrow_mut().join(signal, self.who);
        self.handle(trigger).set(key + 1);
    }

    #[inline]
    fn listens(&self, trigger: TriggerId, signal: Signal) -> bool {
        self.key(trigger)
            .is_some_and(|key| self.core.audience.borrow().signal(key) == signal)
    }

    #[inline]
    fn watch(&mut self, trigger: TriggerId) {
        match self.key(trigger) {
            Some(key) => self.core.watches.borrow_mut().renew(key),
            None => self
                .handle(trigger)
                .set((self.core.watch(self.who, trigger) + 1) | WATCH),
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
        match (C::LAYOUT.trigger(trigger).kind, self.core.layer.get()) {
            (TriggerKind::Signal, _) => self.core.audience.borrow_mut().leave(key),
            (TriggerKind::Seize, Some(layer)) => layer.release(self.core, key),
            _ => self.core.watches.borrow_mut().remove(key),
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
            self.core
                .announce_from(self.roster, self.status, self.who, occurrence);
        }
    }

    #[cold]
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId) {
        let agent = self.core.label(self.core.address(self.who));
        log::exit_request(self.core.now, &agent, C::LAYOUT, requested, in_flight);
    }

    fn completed(&mut self) {
        if self.status.has(SPAWNED) {
            self.core.enqueue(Call::Retire(self.core.address(self.who)));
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
