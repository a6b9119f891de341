//! A model's main loop.

use alloc::boxed::Box;

use super::roster::ALIVE;
use super::{Event, Sim};
use crate::chart::Flow;
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

impl Sim {
    pub fn run_until(sim: &mut Box<Self>, end: f64) -> Flow {
        if end.is_nan() || end < sim.core.now() {
            return sim.halt(Who::NOBODY, ErrorKind::BadTime(end));
        }
        sim.core.horizon = end;
        if let Some(runs) = sim.unstarted.take() {
            sim.start_all(&runs)?;
            sim.core.renew_lookahead(&sim.populations);
        }
        loop {
            if !sim.core.queue.get_mut().is_empty() {
                sim.work_off_queue()?;
            }
            if sim.core.chores.any() && !sim.is_due() && sim.do_chores()? {
                continue;
            }
            if sim.core.has_piled_up() {
                sim.core.sweep_stranded();
            }
            let Some(entry) = sim.pop(end) else { break };
            sim.run_entry(entry)?;
        }
        #[cfg(feature = "process")]
        if sim.core.calendar.get_mut().len() == 0 {
            crate::process::check_idle(&sim.core);
            sim.check()?;
        }
        if end.is_finite() {
            sim.core.reach(end);
        }
        Ok(())
    }

    #[inline]
    pub fn is_due(&mut self) -> bool {
        let now = self.core.now();
        self.core.calendar.get_mut().is_due(now)
    }

    #[inline(always)]
    fn pop(&mut self, end: f64) -> Option<Entry> {
        if let Some(entry) = self.core.calendar.get_mut().pop_at_hand(end) {
            return Some(entry);
        }
        self.refill(end)
    }

    #[inline(never)]
    fn refill(&self, end: f64) -> Option<Entry> {
        let (core, mut is_renewed) = (&self.core, false);
        core.calendar.borrow_mut().pop(end, |entries| {
            if !core::mem::replace(&mut is_renewed, true) {
                core.renew_lookahead(&self.populations);
            }
            core.expect(entries);
        })
    }

    /// Works off the queue and the events that are due now.
    pub fn run_instant(self: &mut Box<Self>) -> Flow {
        self.work_off_queue()?;
        while self.is_due()
            && let Some(entry) = self.pop(self.core.now())
        {
            self.run_entry(entry)?;
            self.work_off_queue()?;
        }
        Ok(())
    }

    /// Runs an event, and perhaps many that follow it.
    #[inline(always)]
    pub(super) fn run_entry(self: &mut Box<Self>, mut entry: Entry) -> Flow {
        loop {
            let next = if let Some(who) = Event::agent_of(&entry)
                && let Some(program) = self.core.program(who)
            {
                (program.run_streak)(self, who, entry)?
            } else if let Event::Wake(..) = Event::of(&entry) {
                self.processes().run_streak(self, entry)?
            } else {
                return self.run_chartless(&entry);
            };
            let Some(next) = next else { return Ok(()) };
            entry = next;
        }
    }

    fn run_chartless(&mut self, entry: &Entry) -> Flow {
        match Event::of(entry) {
            Event::Timer(who, _) => self.core.put_back(who, entry.time),
            Event::Letter(who, letter) => {
                self.core.begin_step(who, entry.time)?;
                self.populations[usize::from(who.kind)].keep_letter(&self.core, who, letter);
            }
            Event::Closure(key) => {
                self.core.reach(entry.time);
                self.closures.remove(key as usize)(self);
            }
            Event::Hazard(group) => self.core.sound_alarm(group, entry),
            Event::Wake(..) => {}
        }
        self.check()
    }

    pub(super) fn drop_processes(self: &mut Box<Self>) {
        if self.core.layers.processes.get().is_some() {
            self.processes().finish(self);
        }
    }

    pub fn finish(sim: &mut Box<Self>) -> Flow {
        if sim.unstarted.take().is_none() {
            sim.in_batch(Self::work_off_queue)?;
        }
        sim.audit_all()?;
        #[cfg(feature = "process")]
        let waits = crate::resource::WaitGraph::of(&sim.core);
        sim.core.is_finishing = true;
        for kind in 0..sim.core.rosters.len() as u16 {
            for index in 0..sim.core.rosters[usize::from(kind)].statuses.len() as u32 {
                if sim.core.status(Who { kind, index }).has(ALIVE) {
                    sim.stop(Who { kind, index })?;
                }
            }
        }
        #[cfg(feature = "process")]
        crate::process::check_finished(sim, waits);
        sim.drop_processes();
        sim.core.is_finishing = false;
        sim.check()
    }
}
