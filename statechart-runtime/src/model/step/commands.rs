//! A host empties its [command buffer](crate::model::commands).
//!
//! It makes the calls that the main loop would make, with what it knows of the chart as constants,
//! and hands over to that loop whatever needs the whole model.

use core::any::TypeId;

use statechart_macros::inlined;

use super::host::ModelHost;
use super::turns::only_takes_turns;
use crate::agent::code::RunsOn;
use crate::agent::data::StateData;
use crate::agent::id::{AgentSlot, Generation, RawAgentId};
use crate::agent::{Agent, Chart};
use crate::chart::{Hook, Layout};
use crate::engine::{Flags, Host, StepResult};
use crate::model::agents::{Resident, flags};
use crate::model::commands::{Birth, CommandBuffer, hand_over};
use crate::model::event::Command;
use crate::model::rounds::Turn;
use crate::model::state::ModelState;

/// A command buffer is moved about with its agent, so it is only for those up to this size.
const LARGEST_AGENT: usize = 256;

/// Whether a chart has any use for a command buffer.
pub(super) const fn has_buffer<A>(layout: &Layout) -> bool {
    let mut may = matches!(layout.hooks[Hook::Completion as usize], Some(site) if site.may_spawn);
    let mut triggers = layout.triggers;
    while let [trigger, rest @ ..] = triggers {
        (may, triggers) = (may || trigger.block.may_spawn || trigger.block.may_leave, rest);
    }
    may && size_of::<A>() <= LARGEST_AGENT
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: Agent> ModelHost<'_, C, A> {
    /// For a step that is followed by [`empty_buffer`](Self::empty_buffer).
    pub(super) fn open_buffer(&mut self) {
        if const { Self::HAS_BUFFER } {
            self.buffer = CommandBuffer::new(TypeId::of::<C>(), self.takes_short_cuts());
        }
    }

    pub(super) fn has_commands(&self) -> bool {
        Self::HAS_BUFFER && self.buffer.is_used.get()
    }

    /// `on_vanishing` is called if its agent vanishes while its chart is running. It may switch to
    /// another agent.
    pub(super) fn empty_buffer(&mut self, on_vanishing: impl FnOnce()) -> StepResult {
        if !self.has_commands() {
            return Ok(());
        }
        let (state, acting, buffer) = (self.state(), self.slot(), &self.buffer);
        let (mut victim, birth, mut departure) =
            (buffer.victim.take(), buffer.birth.take(), buffer.departure.take());
        buffer.close();
        self.turn = Turn::NONE;
        if let Some(Birth { id, .. }) = birth {
            self.columns.turnover.arrive();
            state.note_arrival(self.columns, id.slot());
        }
        if let Some(id) = victim
            && self.buffer.is_next(&state.agenda)
            && self.despawn_other(id)?
        {
            victim = None;
        }
        let mut unstarted = None;
        if let Some(birth) = birth {
            if victim.is_none() && self.buffer.is_next(&state.agenda) {
                state.count_step(birth.id.slot())?;
                self.insert(birth);
                super::start(self)?;
            } else {
                core::hint::cold_path();
                unstarted = Some(birth.id);
                self.insert(birth);
            }
        }
        if let Some(command) = departure
            && victim.is_none()
            && unstarted.is_none()
            && self.buffer.is_next(&state.agenda)
        {
            self.switch_to_alike(acting.index);
            if self.depart(command, on_vanishing)? {
                departure = None;
            }
        }
        if victim.is_some() || unstarted.is_some() || departure.is_some() {
            let commands = [
                victim.map(|id| (id, Command::Despawn)),
                unstarted.map(|id| (id, Command::Start)),
                departure.map(|command| (state.agents.id(acting), command)),
            ];
            hand_over(&state.agenda, self.buffer.jumpers(&state.agenda), commands);
        }
        Ok(())
    }

    /// Becomes the host of a new agent, which has arrived.
    fn insert(&mut self, Birth { id, key, agent }: Birth<A>) {
        let flags = self.state().flags_of_spawned(id.slot());
        self.switch_to(id.index);
        let (status, row) = (self.status(), self.row());
        *self.agent.own_place() = Some(agent);
        self.columns.reoccupy(status, row, self.chart, flags, key);
    }

    /// Says whether it has despawned or retired its agent.
    fn depart(&mut self, command: Command, on_vanishing: impl FnOnce()) -> StepResult<bool> {
        let agent = Resident {
            slot: self.slot(),
            columns: self.columns,
            status: self.status(),
            layout: Some(C::LAYOUT),
            counts: self.counts,
            only_takes_turns: const { only_takes_turns::<C, A>() },
        };
        let retires = Self::SHAPE.has_final && command == Command::Retire;
        if !agent.can_vanish() || retires && !agent.status.has(flags::SPAWNED) {
            return Ok(false);
        }
        if agent.status.has(Flags::RUNNING) {
            on_vanishing();
        }
        let state = self.state();
        state.count_step(agent.slot)?;
        // The next agent to be spawned takes this slot.
        self.row().prefetch();
        state.vanish(agent, retires);
        *self.data_mut() = StateData::EMPTY;
        *self.agent.own_place() = None;
        state.failure.check().map(|()| true)
    }

    /// Says whether the agent is gone.
    fn despawn_other(&mut self, id: RawAgentId) -> StepResult<bool> {
        let (state, is_own_type) = (self.state(), id.of_type == self.slot().of_type);
        if !vanish_other(state, id.slot(), id.generation, is_own_type)? {
            return Ok(false);
        }
        self.agent.remove(id.slot());
        state.failure.check().map(|()| true)
    }
}

/// Says whether it has. The data of states is out of reach if the agent `is_own_type`.
#[inline(never)]
fn vanish_other(
    state: &ModelState,
    slot: AgentSlot,
    generation: Generation,
    is_own_type: bool,
) -> StepResult<bool> {
    let Some(agent) = state.agents.resident_of(slot, generation) else { return Ok(false) };
    if !agent.can_vanish() || is_own_type && !agent.only_takes_turns {
        return Ok(false);
    }
    state.count_step(slot)?;
    state.vanish(agent, false);
    Ok(true)
}
