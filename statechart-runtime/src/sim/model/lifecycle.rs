//! Charts starting and stopping, and agents leaving a model.

use alloc::boxed::Box;

use super::admission::Run;
use super::roster::{PERMANENT, Status};
use super::{Core, Program, Sim};
use crate::chart::{Flags, Flow, Occurrence, StateId, StateKind};
use crate::sim::agent::{Address, Who};
use crate::sim::{ErrorKind, Lifecycle};

impl Core {
    /// Takes an agent whose chart is not running out of the states that it still reports.
    pub(super) fn clear_states(&self, who: Who, stays_counted: bool) {
        self.meter_clearing(who, stays_counted);
        let (roster, status) = (self.roster(who), self.status(who));
        if let Some(record) = self.charts.get(usize::from(status.chart)).filter(|_| !stays_counted)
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
            Lifecycle::Despawn if self.core.status(who).has(PERMANENT) => self
                .halt(who, ErrorKind::Misuse("a resource cannot be despawned; take it off shift")),
            Lifecycle::Despawn => self.despawn(address, false),
        }
    }

    pub fn settle(&mut self, address: Address) -> Flow {
        let who = address.who();
        let program = self.core.program(who).filter(|_| self.core.is_alive(address));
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
            let leaf = core.layout(who).map(|layout| layout.state(status.tip.get()));
            !status.has(Flags::RUNNING) && leaf.is_some_and(|leaf| leaf.kind == StateKind::Final)
        };
        if core.is_alive(address) && is_final(core.status(who)) {
            self.despawn(address, true)?;
        }
        Ok(())
    }

    fn despawn(&mut self, address: Address, stays_counted: bool) -> Flow {
        let who = address.who();
        if let Some(program) = self.core.program(who)
            && self.core.status(who).has(Flags::RUNNING)
        {
            (program.wind_up)(self, who, ())?;
            // The exit blocks may have spawned agents.
            self.admit_expected();
        }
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
