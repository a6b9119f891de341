//! Agents joining and leaving a model, and their charts being chosen, started and stopped.

use alloc::boxed::Box;
use alloc::vec;
use core::cell::Cell;

use statechart_macros::inlined;

use super::agents::{
    AgentColumns, ChartIndex, ChartRecord, PendingSpawn, Population, Status, Transit, flags,
};
use super::event::{Command, Event};
use super::extensions;
use super::state::{ModelState, Simulation};
use crate::agent::backend::{ChartHandle, Lifecycle};
use crate::agent::event::TraceEvent;
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::agent::random::StreamKey;
use crate::agent::{Agent, ErrorKind};
use crate::chart::{StateId, StateKind};
use crate::engine::{Flags, StepResult};

/// An agent that can [vanish](ModelState::vanish).
pub(super) struct Unnoticed<'a> {
    id: RawAgentId,
    columns: &'a AgentColumns,
    status: &'a Status,
    pub chart: &'a ChartRecord,
}

impl ModelState {
    /// Queues a command for an agent. `caller` is the agent whose step this is.
    #[inline]
    pub(super) fn command(&self, caller: Option<AgentSlot>, id: RawAgentId, command: Command) {
        let is_leaving = matches!(command, Command::Stop | Command::Despawn);
        if is_leaving && caller == Some(id.slot()) && self.agents.is_alive(id) {
            self.agents.status(id.slot()).raise(Flags::LEAVING);
        }
        self.agenda.enqueue(Event::Command(id.slot(), id.generation, command));
    }

    pub(super) fn change(&self, caller: Option<AgentSlot>, id: RawAgentId, change: Lifecycle) {
        let command = match change {
            Lifecycle::Start => Command::Start,
            Lifecycle::Stop => Command::Stop,
            Lifecycle::Select(chart) => {
                self.agents.types.borrow_mut().selected.push_back(chart);
                Command::Select
            }
        };
        self.command(caller, id, command);
    }

    /// Gives the id at once. The agent is inserted when the step ends, since that moves the others.
    /// A caller that knows the index and the transit of the type saves the search for them.
    #[inlined]
    pub(super) fn spawn<A: Agent>(
        &self,
        agent: A,
        chart: Option<&'static ChartHandle>,
        key: StreamKey,
        known: Option<(TypeIndex, &Transit<A>)>,
    ) -> RawAgentId {
        let mut types = self.agents.types.borrow_mut();
        let of_type = known.map_or_else(|| types.register::<A>(), |(of_type, _)| of_type);
        let (slot, generation) = types.reserve(of_type);
        types.spawned.push_back(PendingSpawn { slot, chart, key });
        let transit = known.map_or_else(|| types.transit(of_type), |(_, transit)| transit);
        transit.spawned.borrow_mut().push_back(agent);
        self.agenda.set_spawned(true);
        self.agenda.enqueue(Event::Command(slot, generation, Command::Start));
        self.agents.id_of(slot, generation)
    }

    /// The index of a chart for agents of a type, which is given one if it is new.
    #[inlined]
    fn chart_index(
        &mut self,
        of_type: TypeIndex,
        chart: Option<&'static ChartHandle>,
    ) -> ChartIndex {
        let Some(handle) = chart else { return ChartIndex::NONE };
        let known = self
            .agents
            .charts
            .iter()
            .position(|record| record.of_type == of_type && record.handle.id == handle.id);
        known.map_or_else(|| self.add_chart(of_type, handle), ChartIndex::at)
    }

    #[cold]
    fn add_chart(&mut self, of_type: TypeIndex, handle: &'static ChartHandle) -> ChartIndex {
        self.agents.columns[usize::from(of_type.0)].fit(handle.layout);
        self.extensions.record_chart(of_type, handle.layout);
        let counts = vec![Cell::new(0); handle.layout.states.len()];
        self.agents.charts.push(ChartRecord { handle, of_type, counts });
        ChartIndex::at(self.agents.charts.len() - 1)
    }

    /// Takes an agent whose chart is not running out of the states that it still reports.
    pub(super) fn clear_states(&self, slot: AgentSlot, stays_counted: bool) {
        extensions::record_clearing(self, slot, stays_counted);
        if let Some(record) = self
            .agents
            .charts
            .get(self.agents.status(slot).chart.get().index())
            .filter(|_| !stays_counted)
        {
            let layout = record.handle.layout;
            if layout.needs.lanes == 1 {
                record.uncount_path(self.agents.status(slot).leaf.get());
            } else {
                layout
                    .active_states(self.agents.leaves(slot))
                    .for_each(|state| record.uncount(state));
            }
        }
        self.agents.columns(slot.of_type).clear_states(slot.index);
    }

    /// The status and the chart of a live agent, if nothing has to run or be told as it is despawned.
    #[inlined]
    pub(super) fn unnoticed<'a>(
        &'a self,
        columns: &'a AgentColumns,
        id: RawAgentId,
    ) -> Option<Unnoticed<'a>> {
        let noticed = flags::OBSERVED
            | flags::RECORDED
            | flags::WATCHED
            | flags::HAS_MAILBOX
            | flags::PERMANENT;
        let status = columns.statuses.get(id.index as usize)?;
        let chart = self.agents.charts.get(status.chart.get().index())?;
        let is_unnoticed = chart.handle.vtable.only_takes_turns
            && !status.has(noticed)
            && !columns.is_watched.get()
            && columns.turnover.kept_generation(id.index) == Some(id.generation);
        is_unnoticed.then_some(Unnoticed { id, columns, status, chart })
    }

    /// A short cut: all of despawning but dropping the data. The agent does not leave its states
    /// one by one, and its tickets go with its memos.
    #[inlined]
    pub(super) fn vanish(&self, Unnoticed { id, columns, status, chart }: Unnoticed<'_>) {
        self.rounds.note_departure();
        extensions::leave_spaces(self, id.slot());
        chart.uncount_path(status.leaf.replace(StateId::ROOT));
        columns.memos.clear_row(id.index);
        self.agents.remove(columns, status, id);
    }
}

impl Simulation {
    /// The index of an agent type, which is given one if it is new.
    pub fn register<A: Agent>(&mut self) -> TypeIndex {
        let of_type = self.state.agents.types.get_mut().register::<A>();
        self.add_new_types();
        of_type
    }

    #[inlined]
    fn add_new_types(&mut self) {
        while let Some(new) = self.state.agents.types.get_mut().all.get(self.populations.len()) {
            let of_type = TypeIndex(self.populations.len() as u16);
            self.populations.push(new.transit.clone().new_population());
            self.state.agents.columns.push(AgentColumns::new(new.id, new.name.clone()));
            self.state.update_observed(of_type);
        }
    }

    /// All of inserting an agent but moving its data in.
    #[inlined]
    fn occupy(&mut self, PendingSpawn { slot, chart, key }: PendingSpawn, flags: Flags) {
        self.add_new_types();
        let state = &mut self.state;
        let chart = state.chart_index(slot.of_type, chart);
        let columns = &mut state.agents.columns[usize::from(slot.of_type.0)];
        state.agents.slots += usize::from(slot.index as usize == columns.statuses.len());
        columns.occupy(slot.index, chart, flags, key);
        if columns.is_watched.get() || columns.common_flags.get().any(flags::RECORDED) {
            state.note_step(slot);
            extensions::record_arrival(state, slot);
        }
    }

    pub(super) fn add<A: Agent>(
        self: &mut Box<Self>,
        agent: A,
        chart: Option<&'static ChartHandle>,
    ) -> RawAgentId {
        // A step that has failed may have left spawned agents behind, whose slots come first.
        self.insert_spawned();
        let types = self.state.agents.types.get_mut();
        let of_type = types.register::<A>();
        let (slot, generation) = types.reserve(of_type);
        let key = types.get_mut(slot.of_type).next_key();
        self.occupy(PendingSpawn { slot, chart, key }, Flags::NONE);
        Population::of_mut(self.population(slot)).insert(slot.index, agent);
        let follows =
            |first: AgentSlot, count| AgentSlot { index: first.index + count, ..first } == slot;
        match &mut self.unstarted {
            Some(runs) => match runs.last_mut() {
                Some((first, count)) if follows(*first, *count) => *count += 1,
                _ => runs.push((slot, 1)),
            },
            None => {
                self.state.agenda.enqueue(Event::Command(slot, generation, Command::Start));
                self.work_off_queue();
            }
        }
        self.state.agents.id_of(slot, generation)
    }

    /// Lets the next step see the agents that the last has spawned, if any.
    #[inlined]
    pub fn insert_spawned(&mut self) {
        if self.state.agenda.has_spawned() {
            self.insert_all_spawned();
        }
    }

    /// The same for a caller that goes on, which must leave a recording's interruption in force.
    #[inlined]
    pub fn insert_spawned_within_event(&mut self) {
        if self.state.agenda.has_spawned() {
            self.insert_all_spawned();
            extensions::interrupt_if_recorded(&self.state);
        }
    }

    fn insert_all_spawned(&mut self) {
        self.state.agenda.set_spawned(false);
        while let Some(spawn) = self.state.agents.types.get_mut().spawned.pop_front() {
            let is_observed = self.state.observers.get_mut().has_own(spawn.slot);
            self.occupy(spawn, flags::SPAWNED.with_if(is_observed, flags::OBSERVED));
            self.population(spawn.slot).insert_spawned(spawn.slot.index);
        }
    }

    /// Starts some of the agents that were added at set-up, and leaves the rest at the head of the queue.
    pub(super) fn start_added(&mut self, first: AgentSlot, count: u32) -> StepResult {
        let started = self.start(first, count)?;
        if started < count {
            let next = AgentSlot { index: first.index + started, ..first };
            self.state.agenda.enqueue_first(Event::StartAdded(next, count - started));
        }
        Ok(())
    }

    /// Gives how many of the `count` agents from `first` on it has dealt with.
    fn start(&mut self, first: AgentSlot, count: u32) -> StepResult<u32> {
        self.state
            .agents
            .chart(first)
            .map_or(Ok(1), |chart| (chart.vtable.start)(self, first, count))
    }

    pub(super) fn stop(&mut self, slot: AgentSlot) -> StepResult {
        let status = self.state.agents.status(slot);
        status.lower(Flags::LEAVING);
        let running = self.state.agents.chart(slot).filter(|_| status.has(Flags::RUNNING));
        running.map_or(Ok(()), |chart| (chart.vtable.stop)(self, slot, ()))
    }

    /// Lets an agent's guards see a change that was made outside its chart.
    pub fn settle(&mut self, slot: AgentSlot) -> StepResult {
        self.state.agents.chart(slot).map_or(Ok(()), |chart| (chart.vtable.settle)(self, slot, ()))
    }

    #[inlined]
    pub(super) fn execute(&mut self, id: RawAgentId, command: Command) -> StepResult {
        let (state, slot) = (&mut self.state, id.slot());
        let selected =
            (command == Command::Select).then(|| state.agents.types.get_mut().selected.pop_front());
        if !state.agents.is_alive(id) {
            return Ok(());
        }
        state.count_step(Some(slot))?;
        let status = state.agents.status(slot);
        let is_in_final = || {
            state
                .agents
                .layout(slot)
                .is_some_and(|layout| layout.state(status.leaf.get()).kind == StateKind::Final)
        };
        match command {
            Command::Start => self.start(slot, 1).map(drop),
            Command::Stop => self.stop(slot),
            Command::Settle => self.settle(slot),
            Command::Select if status.has(Flags::RUNNING) => {
                Err(state.fail(Some(slot), ErrorKind::ChartIsRunning))
            }
            Command::Select => {
                self.select(slot, selected.flatten().flatten());
                self.start(slot, 1).map(drop)
            }
            Command::Despawn if status.has(flags::PERMANENT) => Err(state.fail(
                Some(slot),
                ErrorKind::Misuse("a resource cannot be despawned; take it off shift"),
            )),
            Command::Despawn => self.despawn(id, false),
            Command::Retire if !status.has(Flags::RUNNING) && is_in_final() => {
                if status.has(flags::SPAWNED) {
                    return self.despawn(id, true);
                }
                extensions::leave_spaces(state, slot);
                Ok(())
            }
            Command::Retire => Ok(()),
        }
    }

    /// Carries out the `use_statechart`s among what a closure has queued during set-up, since a
    /// chart has to be in place before the old one would start.
    pub(super) fn select_at_set_up(&mut self, queued_before: usize) {
        for entry in self.state.agenda.take_queued_after(queued_before) {
            match Event::of(&entry) {
                Event::Command(slot, _, Command::Select) => {
                    let chart = self.state.agents.types.get_mut().selected.pop_front();
                    self.select(slot, chart.flatten());
                }
                event => self.state.agenda.enqueue(event),
            }
        }
    }

    fn select(&mut self, slot: AgentSlot, chart: Option<&'static ChartHandle>) {
        self.state.clear_states(slot, false);
        self.state.note_step(slot);
        let chart = self.state.chart_index(slot.of_type, chart);
        self.state.agents.set_chart(slot, chart);
        self.population(slot).drop_state_data(slot.index);
        self.forget_verdicts(slot);
    }

    pub(super) fn forget_verdicts(&mut self, slot: AgentSlot) {
        if let Some(watch) = self.population(slot).forget_verdicts(slot.index) {
            self.state.conditions.get_mut().disarm(watch);
        }
    }

    fn despawn(&mut self, id: RawAgentId, stays_counted: bool) -> StepResult {
        let (slot, state) = (id.slot(), &self.state);
        let columns = state.agents.columns(slot.of_type);
        if !(stays_counted || state.agenda.avoids_short_cuts)
            && let Some(agent) = state.unnoticed(columns, id)
        {
            state.vanish(agent);
            self.population(slot).remove(slot.index);
            return Ok(());
        }
        if let Some(chart) = self.state.agents.chart(slot)
            && self.state.agents.status(slot).has(Flags::RUNNING)
        {
            (chart.vtable.leave_states)(self, slot, ())?;
        }
        let mut unread = 0;
        if self.state.agents.status(slot).has(flags::HAS_MAILBOX) {
            unread = self.mailbox_len(slot);
            self.forget_verdicts(slot);
        }
        let state = &mut self.state;
        (0..unread).for_each(|_| state.agents.note_dead_letter(id, state.now()));
        extensions::leave_spaces(state, slot);
        state.notify(slot, TraceEvent::Despawned);
        state.clear_states(slot, stays_counted);
        state.note_step(slot);
        extensions::record_departure(state, slot, unread);
        if state.agents.status(slot).has(flags::OBSERVED) {
            state.observers.get_mut().forget(slot);
        }
        let columns = &mut state.agents.columns[usize::from(slot.of_type.0)];
        columns.turnover.extend_to(columns.statuses.len());
        state.agents.remove(state.agents.columns(slot.of_type), state.agents.status(slot), id);
        self.population(slot).remove(slot.index);
        Ok(())
    }
}
