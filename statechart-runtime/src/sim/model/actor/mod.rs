//! One agent of a model during one of its steps.

mod host;

use core::cell::Cell;

use super::meters::{ChartMeter, Meter};
use super::roster::{ALIVE, AWAITED, BACKLOGGED, OBSERVED, Status, WATCHED};
use super::row::Row;
use super::{Cast, Core, Sim};
use crate::chart::{Flags, Flow, Halt, StateId, Tables, TriggerId};
use crate::sim::agent::Who;
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::{Chart, Claim, Cx, ErrorKind};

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
            row: roster.rows.row_start(who.index, Self::ROW_WIDTH),
            counts: &core.charts[usize::from(status.chart)].counts[..C::LAYOUT.states.len()],
            heard: if roster.is_heard { ALIVE } else { OBSERVED },
            meter: roster.sole_meter(status.chart),
            watched: if roster.is_watched.get() { ALIVE } else { WATCHED },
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
        self.row = roster.rows.row_start(who.index, Self::ROW_WIDTH);
        true
    }

    /// Brings the calendar and the conditions up to date with the step that has been taken.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_step(&mut self) {
        let Cast { core, roster, who, .. } = self.cast;
        if const { C::LAYOUT.needs.timers > 0 } && core::mem::take(&mut self.timers_have_changed) {
            core.requeue(who, self.row());
        }
        if const { Self::SHAPE.has_personal_watches } {
            for handle in roster.handles.row(who.index) {
                if let Some(key) = handle_key(handle).filter(|_| handle.get() & WATCH != 0) {
                    core.watches.borrow_mut().note_own_step(key);
                }
            }
        }
        if self.status.has(self.watched | BACKLOGGED) {
            core::hint::cold_path();
            core.note_step(who);
            // A process that waits on the mailbox remembers how far it has read.
            if !self.status.has(Flags::MAIL | Flags::UNARMED | AWAITED) {
                self.status.lower(BACKLOGGED);
                self.cast.give_backlog_back();
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_letter(&self, letter: u32) -> Option<MessageOf<C>> {
        self.cast.post.open(self.core(), self.cast.roster, self.who(), letter)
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
        self.row().start(slot, trigger, deadline, self.core().ticket());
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
        let note = C::LAYOUT.trigger(trigger).note.filter(|_| C::LAYOUT.needs.notes > 0)?;
        Some(self.cast.roster.notes.cell(self.who().index, note.into()))
    }
}

impl<C: Chart> Stage for Actor<'_, C> {
    type Chart = C;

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

    fn hold(&mut self, trigger: TriggerId, claim: Claim) {
        if let (Some(key), Some(layer)) = (claim.0, self.core().layers.resources.get()) {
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
