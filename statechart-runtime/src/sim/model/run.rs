//! A model's main loop.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use slab::Slab;

use super::lifecycle::{Identities, Run};
use super::roster::ALIVE;
use super::{AnyPopulation, Call, Core, Event};
use crate::chart::{Flow, Halt};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::{Cx, Error, ErrorKind, Lifecycle, Outside, log};

type Closure = Box<dyn FnOnce(&mut Sim)>;

/// A model without the type of its world.
pub(crate) struct Sim {
    pub core: Core,
    pub populations: Vec<Box<dyn AnyPopulation>>,
    pub world: Box<dyn Any>,
    pub identities: Identities,
    /// The agents whose charts start when the run begins, and `None` once it has.
    pub(super) unstarted: Option<Vec<Run>>,
    closures: Slab<Closure>,
    /// Room for those of one signal.
    pub(super) receivers: Vec<Who>,
    /// True while user code may be running, and so for good after it has panicked.
    is_busy: bool,
}

impl Sim {
    pub fn new(world: Box<dyn Any>, seed: u64) -> Self {
        Self {
            core: Core::new(),
            populations: Vec::new(),
            world,
            identities: Identities::new(seed),
            unstarted: Some(Vec::new()),
            closures: Slab::new(),
            receivers: Vec::new(),
            is_busy: false,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.unstarted.is_none()
    }

    /// Ends the run with an error.
    #[cold]
    pub fn halt<T>(&self, who: Who, kind: ErrorKind) -> Flow<T> {
        self.core.fail(who, kind);
        Err(Halt)
    }

    /// Halts if user code has ended the run.
    #[inline]
    pub fn check(&self) -> Flow {
        if self.core.has_failed.get() {
            Err(Halt)
        } else {
            Ok(())
        }
    }

    pub fn schedule<W: 'static>(
        &mut self,
        time: f64,
        action: impl FnOnce(&mut Cx<'_, Outside<W>>) + 'static,
    ) {
        let stream = self
            .identities
            .next_stream("scheduled closure")
            .into_cells();
        if time.is_nan() || time < self.core.now() {
            self.core.fail(Who::NOBODY, ErrorKind::BadTime(time));
        } else if time < f64::INFINITY {
            let closure = move |sim: &mut Self| action(&mut sim.outside(&stream));
            let key = self.closures.insert(Box::new(closure)) as u32;
            self.core.schedule(time.abs(), Event::Closure(key));
        }
    }

    pub fn with<W: 'static, T>(
        self: &mut Box<Self>,
        action: impl FnOnce(&mut Cx<'_, Outside<W>>) -> T,
    ) -> T {
        let stream = self
            .identities
            .next_stream("immediate closure")
            .into_cells();
        let queued_before = self.core.queue.get_mut().len();
        let was_busy = core::mem::replace(&mut self.is_busy, true);
        let result = action(&mut self.outside(&stream));
        self.is_busy = was_busy;
        self.admit_expected();
        if self.has_begun() {
            self.end_outside_step();
            return result;
        }
        // A chart selected during set-up must be in place before the old one would start.
        for call in self.core.queue.get_mut().split_off(queued_before) {
            match call {
                Call::Lifecycle(agent, Lifecycle::Select(program)) => {
                    self.select(agent.who(), program)
                }
                _ => self.core.enqueue(call),
            }
        }
        result
    }

    /// Works off what was queued between runs. Any error is kept for the next run.
    pub fn end_outside_step(self: &mut Box<Self>) {
        if self.enter().is_ok() {
            let _ = self.in_batch(Self::work_off_queue);
            self.is_busy = false;
        }
    }

    /// Gets ready to run user code, unless the run has ended.
    #[inline]
    fn enter(&mut self) -> Flow {
        if self.is_busy {
            self.core.fail(Who::NOBODY, ErrorKind::Panicked);
        }
        self.check()?;
        self.is_busy = true;
        if self.core.is_logged != log::is_wanted() {
            self.core.is_logged ^= true;
            self.core.update_hearing();
        }
        self.core.clock.set(self.core.now());
        Ok(())
    }

    /// One of the calls that run a model.
    pub fn guarded(
        sim: &mut Box<Self>,
        run: impl FnOnce(&mut Box<Self>) -> Flow,
    ) -> Result<(), Error> {
        if sim.enter().is_ok() {
            #[cfg(not(feature = "std"))]
            let _ = run(sim);
            // Code that goes on after a refused call may well panic, as `cx.agent(cx.me()).unwrap()`
            // does. The error is then the cause, and so the thing to report.
            #[cfg(feature = "std")]
            if let Err(panic) = std::panic::catch_unwind(core::panic::AssertUnwindSafe(|| run(sim)))
                && sim.check().is_ok()
            {
                std::panic::resume_unwind(panic);
            }
            sim.is_busy = false;
        }
        sim.core.error().map_or(Ok(()), Err)
    }

    /// Runs several steps that all come before the next calendar event.
    #[inline]
    pub fn in_batch<T>(self: &mut Box<Self>, steps: impl FnOnce(&mut Box<Self>) -> T) -> T {
        let was_in_batch = core::mem::replace(&mut self.core.is_in_batch, true);
        let result = steps(self);
        self.core.is_in_batch = was_in_batch;
        result
    }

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
        if sim.core.layers.processes.get().is_some() && sim.core.calendar.get_mut().len() == 0 {
            sim.processes().run_dry(sim)?;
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
            Event::Transition(who) => _ = self.core.was_cancelled(who),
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
        sim.core.is_finishing = true;
        for kind in 0..sim.core.rosters.len() as u16 {
            for index in 0..sim.core.rosters[usize::from(kind)].statuses.len() as u32 {
                if sim.core.status(Who { kind, index }).has(ALIVE) {
                    sim.stop(Who { kind, index })?;
                }
            }
        }
        sim.drop_processes();
        sim.core.is_finishing = false;
        sim.check()
    }
}
