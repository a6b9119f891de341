//! Agents joining a model: added from outside, or spawned by a step.

use alloc::boxed::Box;
use alloc::vec;
use core::cell::Cell;

use super::core::ChartRecord;
use super::office::Newcomer;
use super::roster::{NO_CHART, Roster, SPAWNED};
use super::{Call, Core, Population, Program, Sim};
use crate::chart::Flags;
use crate::sim::agent::{Address, Who};
use crate::sim::{Agent, Lifecycle};

/// Agents of one kind that were added one after another.
pub(crate) struct Run {
    pub first: Who,
    pub len: u32,
}

impl Run {
    #[inline]
    fn extend(&mut self, who: Who) -> bool {
        let follows = who.kind == self.first.kind && who.index == self.first.index + self.len;
        self.len += u32::from(follows);
        follows
    }
}

impl Core {
    /// The position of a chart among the model's, where agents of `kind` can run it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn chart_number(&mut self, kind: u16, program: Option<&'static Program>) -> u16 {
        let Some(program) = program else {
            return NO_CHART;
        };
        let known = self.charts.iter().position(|record| record.program.id == program.id);
        known.unwrap_or_else(|| {
            self.rosters[usize::from(kind)].fit(program.layout.needs);
            let counts = vec![Cell::new(0); program.layout.states.len()];
            self.meter_chart(kind, program.layout);
            self.charts.push(ChartRecord { program, kind, counts });
            self.charts.len() - 1
        }) as u16
    }
}

impl Sim {
    /// The kind of an agent type, which is given one if it is new.
    pub fn enrol<A: Agent>(&mut self) -> u16 {
        let kind = self.core.office.get_mut().enrol::<A>();
        self.add_new_kinds();
        kind
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_new_kinds(&mut self) {
        while let Some(desk) = self.core.office.get_mut().desks.get(self.populations.len()) {
            self.populations.push((desk.new_population)(desk));
            self.core.rosters.push(Roster::new(desk.id, desk.name));
            self.core.update_hearing();
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn install<A: Agent>(&mut self, kind: u16, newcomer: Newcomer<A>, flags: Flags) {
        self.add_new_kinds();
        let Newcomer { index, agent, program, stream } = newcomer;
        let chart = self.core.chart_number(kind, program);
        let roster = &mut self.core.rosters[usize::from(kind)];
        self.core.places += usize::from(index as usize == roster.statuses.len());
        roster.occupy(index, chart, flags, stream);
        Population::of_mut(self.populations[usize::from(kind)].as_mut()).put(index, agent);
        self.core.note_step(Who { kind, index });
        self.core.meter_arrival(kind);
        self.core.live_agents += 1;
    }

    pub fn add<A: Agent>(
        self: &mut Box<Self>,
        agent: A,
        program: Option<&'static Program>,
    ) -> Address {
        // A step that failed may have left newcomers behind, whose indices come first.
        self.admit_expected();
        let (who, generation) = self.core.office.get_mut().reserve::<A>();
        let newcomer = Newcomer {
            index: who.index,
            agent,
            program,
            stream: self.identities.next_stream(A::NAME),
        };
        self.install(who.kind, newcomer, Flags::default());
        let address = self.core.address_of(who, generation);
        if let Some(runs) = &mut self.unstarted {
            if !runs.last_mut().is_some_and(|run| run.extend(who)) {
                runs.push(Run { first: who, len: 1 });
            }
        } else {
            self.core.enqueue(Call::Lifecycle(address, Lifecycle::Start));
            self.end_outside_step();
        }
        address
    }

    /// Admits the first of the spawned agents of type `A` that wait in the office.
    pub(super) fn admit<A: Agent>(&mut self, kind: u16) {
        let first = self.core.office.get_mut().post::<A>(kind).newcomers.borrow_mut().pop_front();
        if let Some(newcomer) = first {
            self.install(kind, newcomer, SPAWNED);
        }
    }

    /// Admits the agents that have been spawned, as must be done before the next step.
    #[inline]
    pub fn admit_expected(&mut self) {
        while let Some(kind) = self.core.office.get_mut().expected.pop_front() {
            (self.core.office.get_mut().desks[usize::from(kind)].admit)(self, kind);
        }
    }
}
