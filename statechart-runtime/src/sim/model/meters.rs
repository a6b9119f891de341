//! Running totals of what agents do, kept only for those that a higher layer asks about.

#![cfg_attr(not(feature = "stats"), allow(dead_code))]

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};

use super::roster::{ALIVE, OBSERVED, Roster};
use super::{Core, Sim};
use crate::chart::{Layout, Occurrence, StateId};
use crate::sim::Map;
use crate::sim::agent::{Address, Who};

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
pub(crate) struct StateMeter {
    pub living: Gauge,
    pub entries: Cell<u64>,
    /// Those that were despawned on completing their chart here.
    pub retired: Gauge,
}

/// Empty for a chart of another type of agent.
#[derive(Default)]
pub(crate) struct ChartMeter {
    pub states: Box<[StateMeter]>,
    pub edges: Box<[Cell<u64>]>,
}

/// The totals of one agent, or of all agents of one kind.
#[derive(Default)]
pub(crate) struct Meter {
    /// When the totals began.
    pub since: Cell<f64>,
    pub agents: Gauge,
    pub mailbox: Gauge,
    pub received: Cell<u64>,
    pub consumed: Cell<u64>,
    pub ignored: Cell<u64>,
    /// Messages that were waiting when their agent was despawned.
    pub discarded: Cell<u64>,
    /// What a single agent was called when it was despawned, if it had a name.
    pub last_name: OnceCell<Option<String>>,
    /// By position among the model's charts.
    pub charts: Vec<ChartMeter>,
}

#[inline(always)]
fn increment(count: &Cell<u64>) {
    count.update(|count| count + 1);
}

impl ChartMeter {
    /// `whole` is the meter that it is part of.
    #[inline(always)]
    pub(super) fn note(&self, whole: &Meter, now: f64, occurrence: Occurrence) {
        match occurrence {
            Occurrence::Started => self.enter(now, StateId::ROOT),
            Occurrence::Entered(state) => self.enter(now, state),
            Occurrence::Exited(state) => self.states[state.index()].living.add(now, -1.0),
            Occurrence::Transition(edge) => increment(&self.edges[edge.index()]),
            _ => whole.note_message(now, occurrence),
        }
    }

    #[inline(always)]
    fn enter(&self, now: f64, state: StateId) {
        let state = &self.states[state.index()];
        increment(&state.entries);
        state.living.add(now, 1.0);
    }
}

impl Roster {
    /// The meter of these agents and its part for one chart, if nobody else hears of them all.
    #[inline(always)]
    pub(super) fn sole_meter(&self, chart: u16) -> Option<(&Meter, &ChartMeter)> {
        let meter = self.meter.as_deref().filter(|_| !self.is_told)?;
        Some((meter, meter.charts.get(usize::from(chart))?))
    }
}

impl Meter {
    pub(super) fn note(&self, now: f64, chart: u16, occurrence: Occurrence) {
        match self.charts.get(usize::from(chart)) {
            Some(chart) => chart.note(self, now, occurrence),
            None => self.note_message(now, occurrence),
        }
    }

    #[inline(always)]
    fn note_message(&self, now: f64, occurrence: Occurrence) {
        let (count, change) = match occurrence {
            Occurrence::Delivered => (&self.received, 1.0),
            Occurrence::Consumed => (&self.consumed, -1.0),
            Occurrence::Ignored => (&self.ignored, -1.0),
            _ => return,
        };
        increment(count);
        self.mailbox.add(now, change);
    }

    /// Clears the totals and keeps the levels.
    pub fn clear(&self, now: f64) {
        self.since.set(now);
        self.agents.clear(now);
        self.mailbox.clear(now);
        for state in self.charts.iter().flat_map(|chart| &chart.states) {
            state.living.clear(now);
            state.retired.clear(now);
            state.entries.set(0);
        }
        let edges = self.charts.iter().flat_map(|chart| &chart.edges);
        let messages = [&self.received, &self.consumed, &self.ignored];
        for count in edges.chain(messages).chain([&self.discarded]) {
            count.set(0);
        }
    }

    /// Makes room for the model's next chart, given if it is for this kind of agent.
    fn add_chart(&mut self, layout: Option<&Layout>) {
        let chart = layout.map(|layout| ChartMeter {
            states: alloc::vec![StateMeter::default(); layout.states.len()].into(),
            edges: alloc::vec![Cell::new(0); layout.edges.len()].into(),
        });
        self.charts.push(chart.unwrap_or_default());
    }

    /// Calls `visit` for each state that an agent reports, the chart's own level included.
    fn for_states_of(&self, core: &Core, who: Who, visit: impl FnMut(&StateMeter)) {
        let status = core.status(who);
        if let Some(layout) = core
            .layout(who)
            .filter(|_| status.tip.get() != StateId::ROOT)
        {
            let states = &self.charts[usize::from(status.chart)].states;
            let active = layout.active_states(core.tips(who)).chain([StateId::ROOT]);
            active.map(|state| &states[state.index()]).for_each(visit);
        }
    }
}

/// The meters of single agents, which outlast them.
#[derive(Default)]
pub(crate) struct OwnMeters {
    pub all: Vec<(Address, Meter)>,
    pub(super) living: Map<Who, usize>,
}

impl Core {
    pub(super) fn own_meter(&self, who: Who) -> Option<&Meter> {
        let is_observed = self.status(who).has(OBSERVED);
        let place = is_observed.then(|| self.meters.living.get(&who))??;
        Some(&self.meters.all[*place].1)
    }

    #[inline]
    pub fn meters_of(&self, who: Who) -> impl Iterator<Item = &Meter> {
        let of_kind = self.roster(who).meter.as_deref();
        of_kind.into_iter().chain(self.own_meter(who))
    }

    #[inline]
    fn may_be_metered(&self, who: Who) -> bool {
        self.roster(who).meter.is_some() || self.status(who).has(OBSERVED)
    }

    /// The model has a new chart, for agents of `kind`.
    pub(super) fn meter_chart(&mut self, kind: u16, layout: &Layout) {
        let of_kinds = (0..).zip(&mut self.rosters);
        let of_kinds =
            of_kinds.filter_map(|(kind, roster)| Some((kind, &mut **roster.meter.as_mut()?)));
        let own = self.meters.all.iter_mut();
        for (metered, meter) in of_kinds.chain(own.map(|(agent, meter)| (agent.kind, meter))) {
            meter.add_chart((metered == kind).then_some(layout));
        }
    }

    #[inline]
    pub(super) fn meter_arrival(&self, kind: u16) {
        if let Some(meter) = &self.rosters[usize::from(kind)].meter {
            meter.agents.add(self.now(), 1.0);
        }
    }

    /// An agent leaves its states without exiting them.
    #[inline]
    pub(super) fn meter_clearing(&self, who: Who, stays_counted: bool) {
        if !self.may_be_metered(who) {
            return;
        }
        for meter in self.meters_of(who) {
            meter.for_states_of(self, who, |state| {
                state.living.add(self.now(), -1.0);
                state.retired.add(self.now(), stays_counted.into());
            });
        }
    }
}

impl Sim {
    fn waiting_messages(&self, who: Who) -> usize {
        self.populations[usize::from(who.kind)].mailbox_len(who.index)
    }

    #[inline]
    pub(super) fn meter_departure(&self, who: Who) {
        if !self.core.may_be_metered(who) {
            return;
        }
        if let Some(meter) = self.core.own_meter(who) {
            meter
                .last_name
                .get_or_init(|| self.core.name(self.core.address(who)));
        }
        let waiting = self.waiting_messages(who);
        for meter in self.core.meters_of(who) {
            meter.agents.add(self.core.now(), -1.0);
            meter.mailbox.add(self.core.now(), -(waiting as f64));
            meter.discarded.update(|count| count + waiting as u64);
        }
    }

    /// A meter that begins now, at the levels of the live agents among `indices`.
    fn new_meter(&self, kind: u16, indices: core::ops::Range<u32>) -> Meter {
        let (core, mut meter) = (&self.core, Meter::default());
        meter.since.set(core.now());
        for chart in &core.charts {
            meter.add_chart((chart.kind == kind).then_some(chart.program.layout));
        }
        let agents = indices.map(|index| Who { kind, index });
        for who in agents.filter(|&who| core.status(who).has(ALIVE)) {
            meter.agents.add(core.now(), 1.0);
            meter
                .mailbox
                .add(core.now(), self.waiting_messages(who) as f64);
            meter.for_states_of(core, who, |state| state.living.add(core.now(), 1.0));
        }
        meter
    }

    /// Begins to keep totals for all agents of a kind, and says whether that is new.
    pub fn meter_kind(&mut self, kind: u16) -> bool {
        let roster = &self.core.rosters[usize::from(kind)];
        if roster.meter.is_some() {
            return false;
        }
        let meter = self.new_meter(kind, 0..roster.statuses.len() as u32);
        for (chart, record) in meter.charts.iter().zip(&self.core.charts) {
            let states = chart.states.iter().zip(record.program.layout.states);
            for ((totals, state), count) in states.zip(&record.counts).skip(1) {
                let retired = count.get() as f64 - totals.living.level();
                totals.retired.add(self.core.now(), retired);
                if state.depth() == 1 {
                    chart.states[0].retired.add(self.core.now(), retired);
                }
            }
        }
        self.core.rosters[usize::from(kind)].meter = Some(Box::new(meter));
        self.core.update_hearing();
        true
    }

    /// Begins to keep totals for a live agent. If that is new, gives their place in [`OwnMeters`].
    pub fn meter_agent(&mut self, address: Address) -> Option<usize> {
        let who = address.who();
        if self.core.own_meter(who).is_some() {
            return None;
        }
        let meter = self.new_meter(who.kind, who.index..who.index + 1);
        let place = self.core.meters.all.len();
        self.core.meters.all.push((address, meter));
        self.core.meters.living.insert(who, place);
        self.core.status(who).raise(OBSERVED);
        Some(place)
    }
}
