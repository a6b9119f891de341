//! One agent of a model during one of its steps, as the engine's host.

use core::cell::Cell;

use super::core::Call;
use super::meters::{ChartMeter, Meter};
use super::roster::{ALIVE, AWAITED, BACKLOGGED, OBSERVED, SPAWNED, Status, WATCHED};
use super::timers::Row;
use super::{Cast, Core, Event, Sim};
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
    /// As long as `C` needs, which [`Self::row`] tells the compiler.
    row: &'a [Cell<u64>],
    counts: &'a [Cell<usize>],
    /// Agents with one of these flags have listeners. Every agent is `ALIVE`.
    heard: Flags,
    /// A short cut to the statistics of the whole population.
    meter: Option<(&'a Meter, &'a ChartMeter)>,
    /// Agents with one of these flags have been read by a condition.
    watched: Flags,
    pub(super) timers_have_changed: bool,
}

/// Runs one step.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn step<C: Chart>(
    sim: &mut Sim,
    who: Who,
    run: impl FnOnce(&mut Actor<'_, C>) -> Flow,
) -> Flow {
    let mut actor = Actor::new(sim, who);
    run(&mut actor)?;
    actor.end_step();
    Ok(())
}

impl<'a, C: Chart> Actor<'a, C> {
    const ROW_WIDTH: usize = Row::width(C::LAYOUT.needs.timers);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(sim: &'a mut Sim, who: Who) -> Self {
        let cast = Cast::new(sim, who);
        let (core, roster) = (cast.core, cast.roster);
        let status = &roster.statuses[who.index as usize];
        Self {
            cast,
            status,
            row: roster.row_start(who.index, Self::ROW_WIDTH),
            counts: &core.charts[usize::from(status.chart)].counts[..C::LAYOUT.states.len()],
            heard: if roster.is_heard { ALIVE } else { OBSERVED },
            meter: roster.sole_meter(status.chart),
            watched: if roster.is_watched.get() {
                ALIVE
            } else {
                WATCHED
            },
            timers_have_changed: false,
        }
    }

    /// Becomes another agent, if that has the same chart.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn turn_to(&mut self, who: Who) -> bool {
        let roster = self.cast.roster;
        if who.kind != self.cast.who.kind {
            return false;
        }
        let status = &roster.statuses[who.index as usize];
        if status.chart != self.status.chart {
            return false;
        }
        (self.cast.who.index, self.status) = (who.index, status);
        self.row = roster.row_start(who.index, Self::ROW_WIDTH);
        true
    }

    /// Brings the calendar and the conditions up to date with the step that has been taken.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_step(&mut self) {
        let Cast {
            core, roster, who, ..
        } = self.cast;
        if const { C::LAYOUT.needs.timers > 0 } && core::mem::take(&mut self.timers_have_changed) {
            // The transition that is about to follow is likely to change them again.
            if !self.status.has(Flags::SCHEDULED) || self.row().has_due(core.now()) {
                core.requeue(who, self.row());
            }
        }
        if const { Self::SHAPE.has_personal_watches } {
            for handle in roster.handles.row(who.index) {
                if let Some(key) = handle_key(handle).filter(|_| handle.get() & WATCH != 0) {
                    core.watches.borrow_mut().note_own_step(key);
                }
            }
        }
        if self.status.has(self.watched | BACKLOGGED) {
            core.note_step(who);
            // A process that waits on the mailbox remembers how far it has read.
            if !self
                .status
                .has(Flags::MAIL | Flags::HELD | Flags::UNARMED | AWAITED)
            {
                self.status.lower(BACKLOGGED);
                self.cast.give_backlog_back();
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_letter(&self, letter: u32) -> Option<MessageOf<C>> {
        self.cast
            .post
            .open(self.core(), self.cast.roster, self.who(), letter)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn core(&self) -> &'a Core {
        self.cast.core
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn who(&self) -> Who {
        self.cast.who
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn row(&self) -> Row<'a> {
        Row::new(&self.row[..Self::ROW_WIDTH])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_timer(&mut self, trigger: TriggerId, deadline: f64) {
        let slot = C::LAYOUT.trigger(trigger).timer;
        self.row()
            .start(slot, trigger, deadline, self.core().ticket());
        self.timers_have_changed = true;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn handle(&self, trigger: TriggerId) -> &'a Cell<u32> {
        let slot = C::LAYOUT.trigger(trigger).handle;
        self.cast.roster.handles.cell(self.who().index, slot.into())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&self, trigger: TriggerId) -> Option<u32> {
        handle_key(self.handle(trigger))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note(&self, trigger: TriggerId) -> Option<&'a Cell<u64>> {
        let note = C::LAYOUT
            .trigger(trigger)
            .note
            .filter(|_| C::LAYOUT.needs.notes > 0)?;
        Some(self.cast.roster.notes.cell(self.who().index, note.into()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        let (agent, cx) = self.cast.split_with(self.row().stream());
        let result = code(agent, cx);
        if self.core().has_failed.get() {
            self.core().blame(state);
            return Err(Halt);
        }
        Ok(result)
    }
}

impl<C: Chart> Stage for Actor<'_, C> {
    type Chart = C;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn act<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, &mut Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        self.lend(
            state,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |agent, mut cx| code(agent, &mut cx),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&C::Agent, &View<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        self.lend(state, |agent, cx| code(agent, &cx.into_view(Some(agent))))
    }

    fn hold(&mut self, trigger: TriggerId, claim: Claim) {
        if let (Some(key), Some(layer)) = (claim.0, self.core().layer.get()) {
            layer.hold(key, self.who(), trigger);
            self.handle(trigger).set(key + 1);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refuse<T>(&mut self, state: StateId, kind: ErrorKind) -> Flow<T> {
        self.core().fail(self.who(), kind);
        self.core().blame(state);
        Err(Halt)
    }
}

impl<C: Chart> Host for Actor<'_, C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apart<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = Self {
            cast: self.cast.lend(),
            ..*self
        };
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
            Some(further) => self
                .cast
                .roster
                .tips
                .cell(self.who().index, further)
                .set(tip.0),
            None => self.status.tip.set(tip),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word(&self, index: usize) -> u16 {
        self.cast
            .roster
            .word(self.status, self.who().index, index)
            .get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_word(&mut self, index: usize, value: u16) {
        self.cast
            .roster
            .word(self.status, self.who().index, index)
            .set(value);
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
    fn is_alone(&self) -> bool {
        let core = self.core();
        !core.is_in_batch
            && core.queue.borrow_mut().is_empty()
            && !core.calendar.borrow_mut().is_due(core.now())
            // Its own timers are only put into the calendar as the step ends.
            && !self.row().has_due(core.now())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn schedule_transition(&mut self) {
        self.core()
            .schedule_immediate(Event::Transition(self.who()));
    }

    fn cancel_transition(&mut self) {
        *self
            .core()
            .cancelled
            .borrow_mut()
            .entry(self.who())
            .or_default() += 1;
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
        let left = self
            .note(trigger)
            .and_then(|note| note.take().checked_sub(1));
        let deadline = left.map(|left| self.core().now() + f64::from_bits(left));
        deadline
            .inspect(|&deadline| self.set_timer(trigger, deadline))
            .is_some()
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
        self.key(trigger)
            .is_some_and(|key| self.core().audience.borrow().signal(key) == signal)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn watch(&mut self, trigger: TriggerId) {
        match self.key(trigger) {
            Some(key) => self.core().watches.borrow_mut().renew(key),
            None => self
                .handle(trigger)
                .set((self.core().watch(self.who(), trigger) + 1) | WATCH),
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
        match (C::LAYOUT.trigger(trigger).kind, self.core().layer.get()) {
            (TriggerKind::Signal, _) => self.core().audience.borrow_mut().leave(key),
            (TriggerKind::Seize, Some(layer)) => layer.release(self.core(), key),
            _ => self.core().watches.borrow_mut().remove(key),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count(&mut self, state: StateId, active: bool) {
        let count = &self.counts[state.index()];
        count.set(if active {
            count.get() + 1
        } else {
            count.get() - 1
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn announce(&mut self, occurrence: Occurrence) {
        match self.meter {
            _ if !self.status.has(self.heard) => {}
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
            self.core()
                .enqueue(Call::Retire(self.core().address(self.who())));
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
