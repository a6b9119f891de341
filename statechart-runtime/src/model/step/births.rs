//! A short cut for rounds: the spawns and despawns of a turn, without leaving the chart's own loop.
//!
//! It does what the main loop would do next, for as long as that is simple, and leaves it the rest.

use core::any::TypeId;

use statechart_macros::inlined;

use super::host::ModelHost;
use super::turns::only_trigger;
use crate::agent::code::RunsOn;
use crate::agent::id::{AgentSlot, Generation, RawAgentId};
use crate::agent::{Agent, Chart};
use crate::chart::Layout;
use crate::engine::{self, NextAction, StepResult};
use crate::model::agents::{PendingSpawn, flags};
use crate::model::event::{Command, Event};
use crate::model::rounds::{Turn, Turns};

/// Whether a chart has any use for this.
pub(super) const fn may_spawn_or_despawn(layout: &Layout) -> bool {
    let (mut may, mut triggers) = (false, layout.triggers);
    while let [trigger, rest @ ..] = triggers {
        (may, triggers) = (may || trigger.block.may_spawn || trigger.block.may_leave, rest);
    }
    may
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: Agent> ModelHost<'_, C, A> {
    /// Says whether nothing is left to do before the next turn. It may switch to another agent.
    pub(super) fn work_off_queue(&mut self, turns: &Turns) -> StepResult<bool> {
        let (state, acting) = (self.state(), self.slot());
        self.turn = Turn::NONE;
        loop {
            if state.agenda.has_spawned() && !self.insert_offspring() {
                return Ok(false);
            }
            let Some(entry) = state.agenda.first_queued() else { return Ok(true) };
            let is_done = if let Some((slot, generation)) =
                Event::command_for(&entry, Command::Start)
            {
                self.start_next(slot, generation)?
            } else if let Some((slot, generation)) = Event::command_for(&entry, Command::Despawn) {
                self.despawn_next(state.agents.id_of(slot, generation), acting, turns)?
            } else {
                false
            };
            if !is_done || !state.agenda.has_queued_or_spawned() {
                return Ok(is_done);
            }
        }
    }

    /// Inserts spawned agents that have this chart and a vacated slot, and whose arrival nobody
    /// hears of. Says whether those were all.
    fn insert_offspring(&mut self) -> bool {
        let (state, columns) = (self.state(), self.columns);
        if columns.is_watched.get()
            || columns.common_flags.get().any(flags::RECORDED)
            || state.observers.borrow_mut().has_any_own()
        {
            return false;
        }
        let spawned = &mut state.agents.types.borrow_mut().spawned;
        while let Some(&PendingSpawn { slot, chart, key }) = spawned.front() {
            let is_alike = slot.of_type == self.slot().of_type
                && chart.is_some_and(|chart| chart.id == TypeId::of::<C>());
            if !is_alike || slot.index as usize >= columns.statuses.len() {
                return false;
            }
            spawned.pop_front();
            columns.reoccupy(slot.index, self.row_of(slot.index), self.chart, flags::SPAWNED, key);
            self.agent.insert_spawned(slot.index);
        }
        state.agenda.set_spawned(false);
        true
    }

    /// Runs the start that is first in the queue, if it is of this chart.
    fn start_next(&mut self, slot: AgentSlot, generation: Generation) -> StepResult<bool> {
        let is_own = slot.of_type == self.slot().of_type
            && self.columns.generation(slot.index) == generation;
        if !(is_own && self.switch_agent(slot.index)) {
            return Ok(false);
        }
        self.state().agenda.dequeue();
        self.state().count_step(slot)?;
        engine::start(self)?;
        engine::finish(self, NextAction::Settle)?;
        self.end_step();
        Ok(true)
    }

    /// Runs the despawn that is first in the queue, if no code has to run for it.
    fn despawn_next(
        &mut self,
        id: RawAgentId,
        acting: AgentSlot,
        turns: &Turns,
    ) -> StepResult<bool> {
        let (state, slot) = (self.state(), id.slot());
        let Some(agent) = state.unnoticed(state.agents.columns(id.of_type), id) else {
            return Ok(false);
        };
        let has_had_its_turn = slot == acting && const { only_trigger(C::LAYOUT).is_some() };
        if has_had_its_turn || agent.chart.handle.id != TypeId::of::<C>() {
            turns.excuse_departure();
        }
        state.agenda.dequeue();
        state.count_step(slot)?;
        state.vanish(agent);
        self.agent.remove(slot);
        state.failure.check().map(|()| true)
    }
}
