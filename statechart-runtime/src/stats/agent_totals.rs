//! Running totals of what agents do, kept only for those that are recorded.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

use statechart_macros::inlined;

use crate::agent::event::TraceEvent;
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::chart::{Layout, StateId};
use crate::model::{ChartIndex, ModelState, Simulation, flags};
use crate::storage::Map;

/// A level, and its integral over time.
#[derive(Clone, Default)]
pub(crate) struct Gauge {
    level: Cell<f64>,
    since: Cell<f64>,
    area: Cell<f64>,
}

impl Gauge {
    #[inline]
    pub fn level(&self) -> f64 {
        self.level.get()
    }

    /// When the level was last set or cleared.
    #[inline]
    pub fn since(&self) -> f64 {
        self.since.get()
    }

    #[inline]
    pub fn area(&self, now: f64) -> f64 {
        self.area.get() + self.level() * (now - self.since.get())
    }

    #[inline]
    pub fn set(&self, now: f64, level: f64) {
        self.area.set(self.area(now));
        self.since.set(now);
        self.level.set(level);
    }

    #[inline]
    pub fn add(&self, now: f64, change: f64) {
        self.set(now, self.level() + change);
    }

    /// Clears the integral and keeps the level.
    pub fn clear(&self, now: f64) {
        self.area.set(0.0);
        self.since.set(now);
    }
}

#[derive(Clone, Default)]
pub(super) struct StateTotals {
    pub living: Gauge,
    pub entries: Cell<u64>,
    /// Those that were despawned on completing their chart here.
    pub retired: Gauge,
}

/// Empty for a chart of another type of agent.
#[derive(Default)]
pub(super) struct ChartTotals {
    pub states: Box<[StateTotals]>,
    pub edges: Box<[Cell<u64>]>,
}

/// Of one agent, or of all agents of one type.
#[derive(Default)]
pub(crate) struct Totals {
    pub(super) since: Cell<f64>,
    pub agents: Gauge,
    pub(super) mailbox: Gauge,
    pub(super) received: Cell<u64>,
    pub(super) consumed: Cell<u64>,
    pub(super) ignored: Cell<u64>,
    /// Messages that were waiting when their agent was despawned.
    pub(super) discarded: Cell<u64>,
    /// What a single agent was called when it was despawned, if it had a name.
    pub(super) last_name: Option<String>,
    /// By the index of the chart.
    pub(super) charts: Vec<ChartTotals>,
}

/// Some totals, with their part for one chart found in advance.
#[derive(Clone, Copy)]
pub(crate) struct TypeTotals<'a>(&'a Totals, Option<&'a ChartTotals>);

#[inlined]
fn increment(count: &Cell<u64>) {
    count.set(count.get() + 1);
}

impl TypeTotals<'_> {
    #[inlined]
    pub fn record(self, now: f64, event: TraceEvent) {
        let Self(all, chart) = self;
        match (event, chart) {
            (TraceEvent::Started, Some(chart)) => chart.enter(now, StateId::ROOT),
            (TraceEvent::Entered(state), Some(chart)) => chart.enter(now, state),
            (TraceEvent::Exited(state), Some(chart)) => chart.exit(now, state),
            (TraceEvent::Transition { edge, .. }, Some(chart)) => {
                increment(&chart.edges[edge.index()])
            }
            (TraceEvent::Delivered, _) => all.count_message(now, &all.received, 1.0),
            (TraceEvent::Consumed, _) => all.count_message(now, &all.consumed, -1.0),
            (TraceEvent::Ignored, _) => all.count_message(now, &all.ignored, -1.0),
            _ => {}
        }
    }
}

impl ChartTotals {
    #[inline(never)]
    fn exit(&self, now: f64, state: StateId) {
        self.states[state.index()].living.add(now, -1.0);
    }

    #[inline(never)]
    fn enter(&self, now: f64, state: StateId) {
        let state = &self.states[state.index()];
        increment(&state.entries);
        state.living.add(now, 1.0);
    }
}

impl Totals {
    /// Totals that begin now, at the levels of the live agents among `slots`.
    fn new(
        simulation: &Simulation,
        of_type: TypeIndex,
        slots: impl Iterator<Item = AgentSlot>,
    ) -> Self {
        let (state, now, mut totals) = (&simulation.state, simulation.state.now(), Self::default());
        totals.since.set(now);
        for chart in &state.agents.charts {
            totals.add_chart((chart.of_type == of_type).then_some(chart.handle.layout));
        }
        for slot in slots.filter(|&slot| state.agents.status(slot).has(flags::ALIVE)) {
            totals.agents.add(now, 1.0);
            totals.mailbox.add(now, simulation.mailbox_len(slot) as f64);
            totals.for_states_of(state, slot, |state| state.living.add(now, 1.0));
        }
        totals
    }

    /// Makes room for the model's next chart, which is given if it is for these agents.
    fn add_chart(&mut self, layout: Option<&Layout>) {
        let chart = layout.map(|layout| ChartTotals {
            states: vec![StateTotals::default(); layout.states.len()].into(),
            edges: vec![Cell::new(0); layout.edges.len()].into(),
        });
        self.charts.push(chart.unwrap_or_default());
    }

    #[inlined]
    pub fn for_chart(&self, chart: ChartIndex) -> TypeTotals<'_> {
        TypeTotals(self, self.charts.get(chart.index()))
    }

    /// Calls `visit` for each state that an agent reports, the chart's own level included.
    fn for_states_of(&self, state: &ModelState, slot: AgentSlot, visit: impl FnMut(&StateTotals)) {
        let status = state.agents.status(slot);
        if status.leaf.get() != StateId::ROOT {
            let states = &self.charts[status.chart.get().index()].states;
            let active = state.agents.active_states(slot).chain([StateId::ROOT]);
            active.map(|state| &states[state.index()]).for_each(visit);
        }
    }

    #[inline(never)]
    fn count_message(&self, now: f64, count: &Cell<u64>, change: f64) {
        increment(count);
        self.mailbox.add(now, change);
    }

    pub fn record_clearing(&self, state: &ModelState, slot: AgentSlot, stays_counted: bool) {
        self.for_states_of(state, slot, |totals| {
            totals.living.add(state.now(), -1.0);
            totals.retired.add(state.now(), stays_counted.into());
        });
    }

    /// Clears the totals and keeps the levels.
    pub(super) fn clear(&self, now: f64) {
        self.since.set(now);
        self.agents.clear(now);
        self.mailbox.clear(now);
        for state in self.charts.iter().flat_map(|chart| &chart.states) {
            state.living.clear(now);
            state.retired.clear(now);
            state.entries.set(0);
        }
        let edges = self.charts.iter().flat_map(|chart| &chart.edges);
        for count in edges.chain([&self.received, &self.consumed, &self.ignored, &self.discarded]) {
            count.set(0);
        }
    }
}

#[derive(Default)]
pub(crate) struct AgentTotals {
    /// By the index of the type.
    of_types: Vec<Option<Totals>>,
    /// Those of single agents, which outlast them.
    pub(super) of_agents: Vec<(RawAgentId, Totals)>,
    living: Map<AgentSlot, usize>,
}

impl AgentTotals {
    #[inlined]
    pub fn of_type(&self, of_type: TypeIndex) -> Option<&Totals> {
        self.of_types.get(usize::from(of_type.0))?.as_ref()
    }

    #[inline]
    pub fn of_agent(&self, slot: AgentSlot) -> Option<&Totals> {
        let place = (!self.living.is_empty()).then(|| self.living.get(&slot))??;
        Some(&self.of_agents[*place].1)
    }

    /// Those that an agent counts in.
    #[inline]
    pub fn of(&self, slot: AgentSlot) -> impl Iterator<Item = &Totals> {
        self.of_type(slot.of_type).into_iter().chain(self.of_agent(slot))
    }

    pub fn add_chart(&mut self, of_type: TypeIndex, layout: &Layout) {
        let of_types = (0..)
            .map(TypeIndex)
            .zip(&mut self.of_types)
            .filter_map(|(own, totals)| Some((own, totals.as_mut()?)));
        let of_agents = self.of_agents.iter_mut().map(|(id, totals)| (id.of_type, totals));
        for (own, totals) in of_types.chain(of_agents) {
            totals.add_chart((own == of_type).then_some(layout));
        }
    }

    pub fn record_departure(
        &mut self,
        now: f64,
        slot: AgentSlot,
        unread: usize,
        name: Option<String>,
    ) {
        for totals in self.of(slot) {
            totals.agents.add(now, -1.0);
            totals.mailbox.add(now, -(unread as f64));
            totals.discarded.update(|count| count + unread as u64);
        }
        if let Some(place) = self.living.remove(&slot) {
            self.of_agents[place].1.last_name = name;
        }
    }

    /// Begins to keep totals for all agents of a type, and says whether that is new.
    pub(super) fn begin_for_type(simulation: &mut Simulation, of_type: TypeIndex) -> bool {
        let state = &simulation.state;
        if state.extensions.totals.of_type(of_type).is_some() {
            return false;
        }
        let totals = Totals::new(simulation, of_type, state.agents.slots_of(of_type));
        for (chart, record) in totals.charts.iter().zip(&state.agents.charts) {
            let states = chart.states.iter().zip(record.handle.layout.states);
            for ((totals, row), count) in states.zip(&record.counts).skip(1) {
                let retired = count.get() as f64 - totals.living.level();
                totals.retired.add(state.now(), retired);
                if row.depth() == 1 {
                    chart.states[0].retired.add(state.now(), retired);
                }
            }
        }
        state.agents.columns(of_type).common_flags.update(|common| common | flags::RECORDED);
        state.agents.slots_of(of_type).for_each(|slot| state.update_own_flag(slot));
        let (of_types, place) =
            (&mut simulation.state.extensions.totals.of_types, usize::from(of_type.0));
        of_types.resize_with(of_types.len().max(place + 1), || None);
        of_types[place] = Some(totals);
        true
    }

    /// Begins to keep totals for a live agent. If that is new, gives their place among those of agents.
    pub(super) fn begin_for_agent(simulation: &mut Simulation, id: RawAgentId) -> Option<usize> {
        if simulation.state.extensions.has_own_totals(id.slot()) {
            return None;
        }
        let totals = Totals::new(simulation, id.of_type, [id.slot()].into_iter());
        let all = &mut simulation.state.extensions.totals;
        let place = all.of_agents.len();
        all.living.insert(id.slot(), place);
        all.of_agents.push((id, totals));
        simulation.state.update_own_flag(id.slot());
        Some(place)
    }
}
