//! A model without the type of its world, and the guards around the user code that it runs.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use slab::Slab;

use super::admission::Run;
use super::identities::Identities;
use super::{AnyPopulation, Call, Core, Event};
use crate::chart::{Flow, Halt};
use crate::sim::agent::Who;
use crate::sim::{Cx, Error, ErrorKind, Lifecycle, Outside, log};

type Closure = Box<dyn FnOnce(&mut Sim)>;

pub(crate) struct Sim {
    pub core: Core,
    pub populations: Vec<Box<dyn AnyPopulation>>,
    pub world: Box<dyn Any>,
    pub identities: Identities,
    /// The agents whose charts start when the run begins, and `None` once it has.
    pub(super) unstarted: Option<Vec<Run>>,
    pub(super) closures: Slab<Closure>,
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
        if self.core.has_failed.get() { Err(Halt) } else { Ok(()) }
    }

    pub fn schedule<W: 'static>(
        &mut self,
        time: f64,
        action: impl FnOnce(&mut Cx<'_, Outside<W>>) + 'static,
    ) {
        let stream = self.identities.next_stream("scheduled closure").into_cells();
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
        let stream = self.identities.next_stream("immediate closure").into_cells();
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
            let run = || self.in_batch(Self::work_off_queue);
            #[cfg(feature = "process")]
            let run = || crate::process::without_tokio_budget(run);
            let _ = { run }();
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
        #[cfg(feature = "process")]
        let run = |sim: &mut Box<Self>| crate::process::without_tokio_budget(|| run(sim));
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
}
