//! Agents joining and leaving a model, and their charts being chosen, started and stopped.

use alloc::boxed::Box;
use alloc::vec;
use core::cell::Cell;

use statechart_macros::inlined;

use super::agents::{
    AgentColumns, Agents, ChartIndex, ChartRecord, PendingSpawn, Population, Resident, Transit,
    flags,
};
use super::event::{Command, Event};
use super::extensions;
use super::state::{ModelState, Simulation};
use crate::agent::backend::{ChartHandle, Lifecycle};
use crate::agent::event::TraceEvent;
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::agent::random::StreamKey;
use crate::agent::{Agent, ErrorKind};
use crate::engine::{Flags, StepResult};

/// A type whose agents come and go grows by one part in this many at a time.
const GROWTH: u32 = 16;

impl ModelState {
    #[inlined]
    pub(super) fn command(&self, id: RawAgentId, command: Command) {
        self.agenda.enqueue(Event::Command(id.slot(), id.generation, command));
    }

    pub(super) fn change(&self, id: RawAgentId, change: Lifecycle) {
        let command = match change {
            Lifecycle::Start => Command::Start,
            Lifecycle::Stop => Command::Stop,
            Lifecycle::Select(chart) => {
                self.agents.types.borrow_mut().selected.push_back(chart);
                Command::Select
            }
        };
        self.command(id, command);
    }

    /// Gives the id at once. The agent is inserted when the step ends, since that moves the others.
    /// A caller that knows the index and the transit of the type saves the search for them.
    #[inline(never)]
    pub(super) fn spawn<A: Agent>(
        &self,
        agent: A,
        chart: Option<&'static ChartHandle>,
        key: StreamKey,
        known: Option<(TypeIndex, &Transit<A>)>,
    ) -> RawAgentId {
        let mut types = self.agents.types.borrow_mut();
        let of_type = known.map_or_else(|| types.register::<A>(), |(of_type, _)| of_type);
        let columns = self.agents.columns.get(usize::from(of_type.0));
        let (index, generation) = types.get_mut(of_type).reserve(columns);
        let slot = AgentSlot { of_type, index };
        types.spawned.push(PendingSpawn { slot, chart, key });
        let transit = known.map_or_else(|| types.transit(of_type), |(_, transit)| transit);
        transit.spawned.borrow_mut().push(agent);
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

    /// Those of a spawned agent that is being inserted. It may have been given an observer already.
    #[inlined]
    pub(super) fn flags_of_spawned(&self, slot: AgentSlot) -> Flags {
        if self.observers.borrow().has_any_own() {
            core::hint::cold_path();
            return flags::SPAWNED.with_if(self.observers.borrow().has_own(slot), flags::OBSERVED);
        }
        flags::SPAWNED
    }

    /// Tells conditions and statistics of an agent that has been inserted.
    #[inlined]
    pub(super) fn note_arrival(&self, columns: &AgentColumns, slot: AgentSlot) {
        if columns.is_watched.get() || columns.common_flags.get().any(flags::RECORDED) {
            core::hint::cold_path();
            self.note_step(slot);
            extensions::record_arrival(self, slot);
        }
    }

    /// Takes an agent whose chart is not running out of the states that it still reports.
    pub(super) fn clear_states(&self, slot: AgentSlot) {
        extensions::record_clearing(self, slot, false);
        self.agents.resident(slot).clear_states(false);
    }

    /// The end of every despawn, but for dropping the data. If the chart is still running, it only
    /// takes turns, and its tickets go with its memos.
    #[inlined]
    pub(super) fn vanish(&self, agent: Resident<'_>, stays_counted: bool) {
        if agent.status.has(Flags::RUNNING) {
            agent.columns.note_departure();
        }
        extensions::leave_spaces(self, agent.slot);
        agent.clear_states(stays_counted);
        self.agents.remove(agent);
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
        state.note_arrival(state.agents.columns(slot.of_type), slot);
    }

    pub(super) fn add<A: Agent>(
        self: &mut Box<Self>,
        agent: A,
        chart: Option<&'static ChartHandle>,
    ) -> RawAgentId {
        // A step that has failed may have left spawned agents behind, whose slots come first.
        self.insert_spawned();
        let Agents { types, columns, .. } = &mut self.state.agents;
        let of_type = types.get_mut().register::<A>();
        let own = types.get_mut().get_mut(of_type);
        let ((index, generation), key) =
            (own.reserve(columns.get(usize::from(of_type.0))), own.next_key());
        let slot = AgentSlot { of_type, index };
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
        let slots = self.state.agents.slots;
        while let Some(spawn) = self.state.agents.types.get_mut().spawned.pop() {
            self.occupy(spawn, self.state.flags_of_spawned(spawn.slot));
            self.population(spawn.slot).insert_spawned(spawn.slot.index);
        }
        if self.state.agents.slots > slots {
            self.add_vacancies();
        }
    }

    /// Makes room ahead for the types whose agents come and go, since a chart's own loop cannot.
    #[cold]
    fn add_vacancies(&mut self) {
        let Agents { types, columns, slots, .. } = &mut self.state.agents;
        let types = types.get_mut().all.iter_mut().zip(&mut self.populations);
        for (columns, (of_type, population)) in columns.iter_mut().zip(types) {
            if columns.turnover.is_kept() && columns.turnover.vacancies().is_empty() {
                let indices = of_type.new_slots(columns.statuses.len() as u32 / GROWTH + GROWTH);
                *slots += indices.len();
                population.extend_to(indices.end as usize);
                indices.for_each(|_| columns.add_vacancy());
            }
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
            Command::Retire if state.agents.resident(slot).has_completed() => {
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
        self.state.clear_states(slot);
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
        let slot = id.slot();
        if self.state.agenda.avoids_short_cuts || !self.state.agents.resident(slot).can_vanish() {
            self.take_leave(id, stays_counted)?;
        }
        self.state.vanish(self.state.agents.resident(slot), stays_counted);
        self.population(slot).remove(slot.index);
        Ok(())
    }

    /// Runs the exit blocks of an agent that is being despawned, and tells whoever has to know.
    #[inline(never)]
    fn take_leave(&mut self, id: RawAgentId, stays_counted: bool) -> StepResult {
        let slot = id.slot();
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
        extensions::record_clearing(state, slot, stays_counted);
        state.note_step(slot);
        extensions::record_departure(state, slot, unread);
        if state.agents.status(slot).has(flags::OBSERVED) {
            state.observers.get_mut().forget(slot);
        }
        let columns = &mut state.agents.columns[usize::from(slot.of_type.0)];
        columns.turnover.keep(columns.statuses.len());
        self.insert_spawned_within_event();
        Ok(())
    }
}
