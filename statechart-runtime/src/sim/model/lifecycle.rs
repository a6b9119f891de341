//! Agents joining and leaving a model, and their charts starting and stopping.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

use super::core::ChartRecord;
use super::office::Newcomer;
use super::roster::{NO_CHART, PERMANENT, Roster, SPAWNED, Status};
use super::{Call, Core, Population, Program, Sim};
use crate::chart::{Flags, Flow, Occurrence, StateId, StateKind, hash_name};
use crate::sim::agent::{Address, Who};
use crate::sim::stream::{Stream, derive};
use crate::sim::{Agent, ErrorKind, Lifecycle};

/// Gives each thing made from outside the run its identity: a name, and a position under that name.
pub(crate) struct Identities {
    seed: u64,
    names: Vec<Name>,
}

struct Name {
    text: &'static str,
    key: u64,
    uses: u64,
}

impl Identities {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            names: Vec::new(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_stream(&mut self, text: &'static str) -> Stream {
        let known = self
            .names
            .iter()
            .position(|name| core::ptr::eq(name.text, text) || name.text == text);
        let place = known.unwrap_or_else(|| {
            let key = derive(self.seed, hash_name(text));
            self.names.push(Name { text, key, uses: 0 });
            self.names.len() - 1
        });
        let name = &mut self.names[place];
        name.uses += 1;
        Stream::new(derive(name.key, name.uses))
    }
}

impl Core {
    /// The position of a chart among the model's, where agents of `kind` can run it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn chart_number(&mut self, kind: u16, program: Option<&'static Program>) -> u16 {
        let Some(program) = program else {
            return NO_CHART;
        };
        let known = self
            .charts
            .iter()
            .position(|record| record.program.id == program.id);
        known.unwrap_or_else(|| {
            self.rosters[usize::from(kind)].fit(program.layout.needs);
            let counts = vec![Cell::new(0); program.layout.states.len()];
            self.meter_chart(kind, program.layout);
            self.charts.push(ChartRecord {
                program,
                kind,
                counts,
            });
            self.charts.len() - 1
        }) as u16
    }

    /// Takes an agent whose chart is not running out of the states that it still reports.
    pub(super) fn clear_states(&self, who: Who, stays_counted: bool) {
        self.meter_clearing(who, stays_counted);
        let (roster, status) = (self.roster(who), self.status(who));
        if let Some(record) = self
            .charts
            .get(usize::from(status.chart))
            .filter(|_| !stays_counted)
        {
            for state in record.program.layout.active_states(self.tips(who)) {
                record.counts[state.index()].update(|count| count - 1);
            }
        }
        status.tip.set(StateId::ROOT);
        status.first_word.set(0);
        roster.tips.clear_row(who.index);
        roster.words.clear_row(who.index);
        roster.notes.clear_row(who.index);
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
        let Newcomer {
            index,
            agent,
            program,
            stream,
        } = newcomer;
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
        match self
            .unstarted
            .as_mut()
            .map(|runs| (runs.last_mut().is_some_and(|run| run.extend(who)), runs))
        {
            Some((true, _)) => {}
            Some((false, runs)) => runs.push(Run { first: who, len: 1 }),
            None => {
                self.core
                    .enqueue(Call::Lifecycle(address, Lifecycle::Start));
                self.end_outside_step();
            }
        }
        address
    }

    /// Admits the first of the spawned agents of type `A` that wait in the office.
    pub(super) fn admit<A: Agent>(&mut self, kind: u16) {
        let first = self
            .core
            .office
            .get_mut()
            .post::<A>(kind)
            .newcomers
            .borrow_mut()
            .pop_front();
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

    /// Starts the charts of the agents added at set-up, in the order added.
    pub(super) fn start_all(self: &mut Box<Self>, runs: &[Run]) -> Flow {
        self.in_batch(|sim| {
            for run in runs {
                let (mut who, end) = (run.first, run.first.index + run.len);
                while who.index < end {
                    who.index = sim.start_from(who, end)?;
                    sim.admit_expected();
                }
            }
            Ok(())
        })
    }

    #[inline]
    fn start_from(&mut self, who: Who, end: u32) -> Flow<u32> {
        match self.core.program(who) {
            Some(program) => (program.start)(self, who, end),
            None => Ok(who.index + 1),
        }
    }

    fn start(&mut self, who: Who) -> Flow {
        self.start_from(who, who.index + 1).map(|_| ())
    }

    pub(super) fn stop(&mut self, who: Who) -> Flow {
        self.core.status(who).lower(Flags::LEAVING);
        match self.core.program(who) {
            Some(program) if self.core.status(who).has(Flags::RUNNING) => {
                (program.stop)(self, who, ())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn change(&mut self, address: Address, change: Lifecycle) -> Flow {
        let who = address.who();
        match change {
            _ if !self.core.is_alive(address) => Ok(()),
            Lifecycle::Start => self.start(who),
            Lifecycle::Stop => self.stop(who),
            Lifecycle::Select(_) if self.core.status(who).has(Flags::RUNNING) => {
                self.halt(who, ErrorKind::ChartIsRunning)
            }
            Lifecycle::Select(program) => {
                self.select(who, program);
                self.start(who)
            }
            Lifecycle::Despawn if self.core.status(who).has(PERMANENT) => self.halt(
                who,
                ErrorKind::Misuse("a resource cannot be despawned; take it off shift"),
            ),
            Lifecycle::Despawn => self.despawn(address, false),
        }
    }

    pub fn settle(&mut self, address: Address) -> Flow {
        let who = address.who();
        let program = self
            .core
            .program(who)
            .filter(|_| self.core.is_alive(address));
        program.map_or(Ok(()), |program| (program.settle)(self, who, ()))
    }

    pub(super) fn select(&mut self, who: Who, program: &'static Program) {
        self.core.clear_states(who, false);
        let chart = self.core.chart_number(who.kind, Some(program));
        self.core.rosters[usize::from(who.kind)].statuses[who.index as usize].chart = chart;
        self.populations[usize::from(who.kind)].forget_verdicts(who.index);
    }

    pub(super) fn retire(&mut self, address: Address) -> Flow {
        let (core, who) = (&self.core, address.who());
        let is_final = |status: &Status| {
            let leaf = core
                .layout(who)
                .map(|layout| layout.state(status.tip.get()));
            !status.has(Flags::RUNNING) && leaf.is_some_and(|leaf| leaf.kind == StateKind::Final)
        };
        if core.is_alive(address) && is_final(core.status(who)) {
            self.despawn(address, true)?;
        }
        Ok(())
    }

    fn despawn(&mut self, address: Address, stays_counted: bool) -> Flow {
        let who = address.who();
        self.stop(who)?;
        self.meter_departure(who);
        let core = &mut self.core;
        core.announce(who, Occurrence::Despawned);
        core.clear_states(who, stays_counted);
        core.note_step(who);
        core.drop_observers(who);
        if !core.names.get_mut().is_empty() {
            core.names.get_mut().remove(&address.key());
        }
        let generation = core.rosters[usize::from(who.kind)].vacate(who.index);
        // An index whose generations have run out is never used again.
        if generation < u32::MAX {
            let desk = &mut core.office.get_mut().desks[usize::from(who.kind)];
            desk.vacancies.push((who.index, generation));
        }
        core.live_agents -= 1;
        self.populations[usize::from(who.kind)].remove(who.index);
        Ok(())
    }
}

/// Agents of one kind that were added one after another.
pub(crate) struct Run {
    first: Who,
    len: u32,
}

impl Run {
    #[inline]
    fn extend(&mut self, who: Who) -> bool {
        let follows = who.kind == self.first.kind && who.index == self.first.index + self.len;
        self.len += u32::from(follows);
        follows
    }
}
