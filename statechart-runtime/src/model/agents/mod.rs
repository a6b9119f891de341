//! Where a model keeps its agents.
//!
//! Their own data and mailboxes are in a [`Population`] for each type, which a step borrows
//! mutably. All else is in [`Agents`], which any code can read through a shared reference.

mod columns;
#[cfg(feature = "replay")]
mod contents;
mod fifo;
mod population;
mod resident;
mod row;
mod state_data;
mod turnover;
mod types;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, RefCell};

use statechart_macros::inlined;

pub(crate) use self::columns::{AgentColumns, Footprint, Status, Subscription, flags};
#[cfg(feature = "replay")]
pub(crate) use self::contents::Contents;
pub(crate) use self::population::{AgentMailbox, AnyPopulation, Mailboxes, Population, Posted};
pub(crate) use self::resident::Resident;
pub(crate) use self::row::{Row, RowShape};
pub(crate) use self::state_data::DataColumns;
pub(crate) use self::turnover::Generations;
pub(crate) use self::types::{AgentTypes, InFlight, MessageKey, PendingSpawn, Transit};
use crate::agent::backend::ChartHandle;
use crate::agent::id::{AgentSlot, Generation, Label, ModelTag, RawAgentId, TypeIndex};
use crate::agent::random::Stream;
use crate::chart::{Layout, StateId};
use crate::engine::Flags;
use crate::storage::{Map, key};

key!(
    /// A chart's position among those of its model. A generic chart has one for each agent type.
    ChartIndex(u16)
);

impl ChartIndex {
    /// Of an agent without a chart.
    pub const NONE: Self = Self(u16::MAX);
    /// No agent has this.
    pub const UNUSED: Self = Self(u16::MAX - 1);
}

/// A chart that some agent has been given.
pub(crate) struct ChartRecord {
    pub handle: &'static ChartHandle,
    pub of_type: TypeIndex,
    /// The agents in each state.
    pub counts: Vec<Cell<usize>>,
}

pub(crate) struct Agents {
    pub tag: ModelTag,
    /// It can have a type that a step has just met, for which there are no columns yet.
    pub types: RefCell<AgentTypes>,
    pub columns: Vec<AgentColumns>,
    pub charts: Vec<ChartRecord>,
    /// The slots of all types, in use or vacant.
    pub slots: usize,
    pub names: RefCell<Map<(AgentSlot, Generation), String>>,
    /// By the key of the stream, how often code has run beyond what an agent's row says: more than
    /// that can count, or in a chart that the agent has left.
    pub further_runs: RefCell<Map<AgentSlot, Map<u64, u64>>>,
    /// Either of those two may have an entry.
    has_annotations: Cell<bool>,
    pub dead_letters: Cell<u64>,
}

#[inlined]
impl Agents {
    pub fn columns(&self, of_type: TypeIndex) -> &AgentColumns {
        &self.columns[usize::from(of_type.0)]
    }

    pub fn status(&self, slot: AgentSlot) -> &Status {
        &self.columns(slot.of_type).statuses[slot.index as usize]
    }

    pub fn chart(&self, slot: AgentSlot) -> Option<&'static ChartHandle> {
        Some(self.charts.get(self.status(slot).chart.get().index())?.handle)
    }

    pub fn layout(&self, slot: AgentSlot) -> Option<&'static Layout> {
        Some(self.chart(slot)?.layout)
    }

    /// The id of whoever is in a slot now.
    pub fn id(&self, slot: AgentSlot) -> RawAgentId {
        self.id_of(slot, self.generations(slot.of_type).of(slot.index))
    }

    /// Of the slots of a type, which has no columns yet if its first agent has just been spawned.
    pub fn generations(&self, of_type: TypeIndex) -> Generations<'_> {
        let columns = self.columns.get(usize::from(of_type.0));
        columns.map(|columns| columns.turnover.generations()).unwrap_or_default()
    }

    pub fn id_of(&self, slot: AgentSlot, generation: Generation) -> RawAgentId {
        RawAgentId { index: slot.index, generation, of_type: slot.of_type, model: self.tag }
    }
}

impl Agents {
    pub fn new(types: AgentTypes) -> Self {
        Self {
            tag: ModelTag::unique(),
            types: RefCell::new(types),
            columns: Vec::new(),
            charts: Vec::new(),
            slots: 0,
            names: RefCell::default(),
            further_runs: RefCell::default(),
            has_annotations: Cell::default(),
            dead_letters: Cell::default(),
        }
    }

    pub fn type_indices(&self) -> impl Iterator<Item = TypeIndex> + use<> {
        (0..self.columns.len() as u16).map(TypeIndex)
    }

    /// The slots of a type, in use or vacant.
    pub fn slots_of(&self, of_type: TypeIndex) -> impl Iterator<Item = AgentSlot> + use<> {
        (0..self.columns(of_type).statuses.len() as u32)
            .map(move |index| AgentSlot { of_type, index })
    }

    pub fn all_slots(&self) -> impl Iterator<Item = AgentSlot> {
        self.type_indices().flat_map(|of_type| self.slots_of(of_type))
    }

    #[inline]
    pub fn type_index(&self, type_id: TypeId) -> Option<TypeIndex> {
        let position = self.columns.iter().position(|columns| columns.type_id == type_id);
        position.map(|position| TypeIndex(position as u16))
    }

    #[inline]
    pub fn is_alive(&self, id: RawAgentId) -> bool {
        self.columns.get(usize::from(id.of_type.0)).is_some_and(|columns| {
            let status = columns.statuses.get(id.index as usize);
            status.is_some_and(|status| status.has(flags::ALIVE))
                && columns.generation(id.index) == id.generation
        })
    }

    /// Whether an agent is alive, or has been spawned by the step under way.
    #[inline]
    pub fn exists(&self, id: RawAgentId) -> bool {
        let columns = self.columns.get(usize::from(id.of_type.0));
        columns.is_none_or(|columns| columns.generation(id.index) == id.generation)
    }

    pub fn leaves(&self, slot: AgentSlot) -> impl Iterator<Item = StateId> {
        let further = self.columns(slot.of_type).further_leaves.row(slot.index).iter();
        core::iter::once(self.status(slot).leaf.get()).chain(further.map(Cell::get))
    }

    /// In declaration order, without the chart's own level.
    pub fn active_states(&self, slot: AgentSlot) -> impl Iterator<Item = StateId> {
        self.layout(slot)
            .into_iter()
            .flat_map(move |layout| layout.active_states(self.leaves(slot)))
    }

    #[inline]
    pub fn is_in(&self, id: RawAgentId, chart: TypeId, state: StateId) -> bool {
        let handle = self.is_alive(id).then(|| self.chart(id.slot())).flatten();
        handle.filter(|handle| handle.id == chart).is_some_and(|ChartHandle { layout, .. }| {
            let leaf = self.leaves(id.slot()).nth(layout.state(state).lane.into());
            leaf.is_some_and(|leaf| layout.contains(state, leaf))
        })
    }

    #[inline]
    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        let records = self.charts.iter().filter(|record| record.handle.id == chart);
        records.map(|record| record.counts[state.index()].get()).sum()
    }

    /// An agent's row, for code that does not know its chart.
    #[inlined]
    pub fn row(&self, slot: AgentSlot) -> Row<'_> {
        let shape = self.chart(slot).map_or((0, 0), |chart| chart.vtable.row);
        Row::new(self.columns(slot.of_type).rows.row(slot.index), shape)
    }

    /// The next run of one of the streams of an agent's chart, which has this `layout`.
    #[inlined]
    pub fn next_stream(
        &self,
        slot: AgentSlot,
        row: Row<'_>,
        layout: &Layout,
        number: u16,
    ) -> Stream {
        let key = layout.streams[usize::from(number)];
        let runs = row
            .count_run(number)
            .unwrap_or_else(|| u64::from(u32::MAX) + self.count_further_run(slot, key));
        row.key().stream(key, runs)
    }

    /// Gives the count before this run.
    #[cold]
    pub fn count_further_run(&self, slot: AgentSlot, key: u64) -> u64 {
        self.has_annotations.set(true);
        let mut further_runs = self.further_runs.borrow_mut();
        let runs = further_runs.entry(slot).or_default().entry(key).or_default();
        core::mem::replace(runs, *runs + 1)
    }

    /// Gives an agent another chart, and keeps the counts of the old one for when it comes back.
    pub fn set_chart(&mut self, slot: AgentSlot, chart: ChartIndex) {
        let mut further = self.further_runs.get_mut().remove(&slot).unwrap_or_default();
        let streams =
            |agents: &Self| (0..).zip(agents.layout(slot).map_or(&[][..], |layout| layout.streams));
        for (number, &key) in streams(self) {
            *further.entry(key).or_default() += u64::from(self.row(slot).runs(number));
        }
        self.status(slot).chart.set(chart);
        self.row(slot).clear();
        for (number, key) in streams(self) {
            let runs = further.remove(key).unwrap_or_default();
            let in_row = u32::try_from(runs).unwrap_or(u32::MAX);
            self.row(slot).set_runs(number, in_row);
            further.insert(*key, runs - u64::from(in_row));
        }
        further.retain(|_, runs| *runs > 0);
        if !further.is_empty() {
            self.has_annotations.set(true);
            self.further_runs.get_mut().insert(slot, further);
        }
    }

    /// Vacates the slot of an agent that has been despawned. Its type's turnover has to be kept.
    #[inlined]
    pub fn remove(&self, Resident { slot, columns, status, .. }: Resident<'_>) {
        if self.has_annotations.get() {
            self.forget(slot);
        }
        status.chart.set(ChartIndex::NONE);
        status.flags.set(Flags::NONE);
        columns.turnover.depart(slot.index);
    }

    #[cold]
    #[inline(never)]
    fn forget(&self, slot: AgentSlot) {
        let (mut names, mut further_runs) =
            (self.names.borrow_mut(), self.further_runs.borrow_mut());
        names.remove(&self.id(slot).key());
        further_runs.remove(&slot);
        self.has_annotations.set(!(names.is_empty() && further_runs.is_empty()));
    }

    pub fn set_name(&self, id: RawAgentId, name: String) {
        if self.exists(id) {
            self.has_annotations.set(true);
            self.names.borrow_mut().insert(id.key(), name);
        }
    }

    pub fn name(&self, id: RawAgentId) -> Option<String> {
        self.names.borrow().get(&id.key()).cloned()
    }

    /// How errors and logs speak of an agent.
    pub fn label(&self, id: RawAgentId) -> String {
        let type_name = &self.columns(id.of_type).type_name;
        Label { name: self.name(id).as_deref(), type_name, id }.to_string()
    }

    /// Shows the names that users choose an agent by: its type, its type and number, and its own.
    pub fn with_names<T>(&self, id: RawAgentId, look: impl FnOnce(&[&str]) -> T) -> T {
        let type_name = &*self.columns(id.of_type).type_name;
        let numbered = Label { name: None, type_name, id }.to_string();
        match self.name(id) {
            Some(own) => look(&[type_name, &numbered, &own]),
            None => look(&[type_name, &numbered]),
        }
    }

    #[cold]
    pub fn note_dead_letter(&self, _to: RawAgentId, _now: f64) {
        self.dead_letters.update(|count| count + 1);
        #[cfg(feature = "tracing")]
        crate::agent::log::dead_letter(
            _now,
            &core::fmt::from_fn(|f| f.write_str(&self.label(_to))),
        );
    }
}
