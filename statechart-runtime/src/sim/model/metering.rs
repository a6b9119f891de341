//! Giving agents meters, and keeping those in step as agents and charts come and go.

#![cfg_attr(not(feature = "stats"), allow(dead_code))]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::Cell;

use super::meters::{ChartMeter, Meter, StateMeter};
use super::roster::{ALIVE, OBSERVED};
use super::{Core, Sim};
use crate::chart::{Layout, StateId};
use crate::sim::Map;
use crate::sim::agent::{Address, Who};

impl Meter {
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
        if let Some(layout) = core.layout(who).filter(|_| status.tip.get() != StateId::ROOT) {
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
            meter.last_name.get_or_init(|| self.core.name(self.core.address(who)));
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
            meter.mailbox.add(core.now(), self.waiting_messages(who) as f64);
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
