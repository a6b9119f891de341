//! Processes: async closures that run on the model's own calendar.

mod arrivals;
mod end_of_run;
mod layer;
mod loan;
mod race;
mod scheduler;
mod seizing;
mod streak;
mod task;
mod tasks;
mod wait;
pub mod waits;
mod wakers;

use alloc::rc::Rc;
use core::marker::PhantomData;
use core::panic::Location;

use rand::distr::Distribution;

pub use self::arrivals::Arrivals;
pub(crate) use self::end_of_run::{check_finished, check_idle, without_tokio_budget};
pub use self::race::Winner;
use self::scheduler::Scheduler;
pub use self::seizing::Allocation;
use self::task::Origin;
pub use self::wait::Wait;
use crate::chart::{IntoDelay, Signal};
use crate::sim::context::Place;
use crate::sim::model::{Call, Core};
use crate::sim::stream::{Stream, StreamCells};
use crate::sim::{Agent, AgentId, Cx, Dice, ErrorKind, Model, Outside, Scope, View};

/// What `p` is in a process, in a model whose world is `W`.
///
/// Each stretch of a process between two waits is one step: what it sends or fires is queued, and
/// happens once it waits again. Name the type to move part of a process into a function:
/// `async fn visit(p: &Process<Clinic>)`.
pub struct Process<W> {
    scheduler: Rc<Scheduler>,
    task: u32,
    stream: StreamCells,
    world: PhantomData<fn() -> W>,
}

const INSIDE_WITH: &str = "inside `p.with`, use its `cx`; only `p.now()` and draws also work there";

#[inline(always)]
fn launch<W: 'static>(
    scheduler: &Rc<Scheduler>,
    core: &Core,
    (stream, origin): (Stream, Origin),
    body: impl AsyncFnOnce(&Process<W>) + 'static,
) {
    let task = scheduler.tasks.add(
        core,
        origin,
        #[inline(always)]
        |task| {
            let process = Process {
                scheduler: scheduler.clone(),
                task,
                stream: stream.into_cells(),
                world: PhantomData,
            };
            async move { body(&process).await }
        },
    );
    core.enqueue(Call::Launch(task));
}

impl<W: 'static> Model<W> {
    /// Starts a process: at once, or during set-up when the run begins and the charts have started.
    /// Processes that are still suspended when the model finishes or is dropped are dropped too.
    #[track_caller]
    pub fn process(&mut self, body: impl AsyncFnOnce(&Process<W>) + 'static) {
        let stream = self.sim.identities.next_stream("a process");
        let core = &self.sim.core;
        launch(&Scheduler::of(core), core, (stream, Location::caller()), body);
        if self.sim.has_begun() {
            self.sim.end_outside_step();
        }
    }
}

impl<S: Scope> Cx<'_, S> {
    /// Starts a process at this instant, once this step has ended.
    #[track_caller]
    pub fn process(&self, body: impl AsyncFnOnce(&Process<S::World>) + 'static) {
        match &self.place {
            Place::Model(crowd) => {
                let identity = (self.rng().offspring(), Location::caller());
                launch(&Scheduler::of(crowd.core), crowd.core, identity, body);
            }
            Place::Machine(solo) => solo.fail(ErrorKind::NeedsModel("starting a process")),
        }
    }
}

impl<W: 'static> Process<W> {
    /// The clock.
    #[inline]
    pub fn now(&self) -> f64 {
        self.scheduler.now.get()
    }

    /// Runs a closure with the full context, through which it reaches the world and the agents.
    ///
    /// # Panics
    /// Inside another `with`, where `cx` is already at hand.
    #[inline]
    #[track_caller]
    pub fn with<T>(&self, action: impl FnOnce(&mut Cx<'_, Outside<W>>) -> T) -> T {
        let Some(mut sim) = self.scheduler.shelf.take() else { panic!("{INSIDE_WITH}") };
        self.note_handover(&sim.core, &action);
        let result = action(&mut sim.outside(&self.stream));
        self.scheduler.run_errands(&sim.core);
        result
    }

    /// Starts another process at this instant, once this one next waits.
    #[track_caller]
    pub fn process(&self, body: impl AsyncFnOnce(&Self) + 'static) {
        self.process_from(Location::caller(), body);
    }

    #[inline(always)]
    fn process_from(&self, origin: Origin, body: impl AsyncFnOnce(&Self) + 'static) {
        match self.scheduler.shelf.take() {
            Some(sim) => {
                self.note_handover(&sim.core, &body);
                launch(&self.scheduler, &sim.core, (self.rng().offspring(), origin), body);
            }
            None => self.scheduler.fail(ErrorKind::Misuse(INSIDE_WITH)),
        }
    }

    /// A closure that owns something may take an [`Allocation`] out of this process.
    #[inline(always)]
    fn note_handover<F>(&self, core: &Core, _: &F) {
        if core::mem::needs_drop::<F>() {
            self.scheduler.tasks.get(self.task).last_handover.set(core.ticket());
        }
    }

    /// As [`Cx::send`].
    #[track_caller]
    pub fn send<A: Agent>(&self, to: AgentId<A>, message: A::Message) {
        self.with(|cx| cx.send(to, message));
    }

    /// As [`Cx::fire`].
    #[track_caller]
    pub fn fire(&self, signal: Signal) {
        self.with(|cx| cx.fire(signal));
    }

    /// As [`Cx::exponential`].
    #[inline]
    pub fn exponential(&self, mean: f64) -> f64 {
        self.rng().exponential(mean, |bad| self.scheduler.fail(bad))
    }

    /// As [`Cx::uniform`].
    #[inline]
    pub fn uniform(&self, low: f64, high: f64) -> f64 {
        self.rng().uniform(low, high, |bad| self.scheduler.fail(bad))
    }

    /// As [`Cx::chance`].
    #[inline]
    pub fn chance(&self, probability: f64) -> bool {
        self.rng().chance(probability, |bad| self.scheduler.fail(bad))
    }

    /// As [`Cx::sample`].
    #[inline]
    pub fn sample<T>(&self, distribution: &impl Distribution<T>) -> T {
        distribution.sample(&mut self.rng())
    }

    /// The process's own random stream, which all its draws come from, as a `rand` generator.
    #[inline]
    pub fn rng(&self) -> Dice<'_> {
        Dice(&self.stream)
    }

    /// Waits for a length of time.
    #[inline]
    pub fn delay(&self, delay: impl IntoDelay) -> Wait<'_, waits::Elapse> {
        let (delay, is_deadline) = (delay.into_delay(), false);
        self.wait(waits::Elapse { delay, is_deadline })
    }

    /// Waits until a signal is next fired.
    pub fn signal(&self, signal: Signal) -> Wait<'_, waits::Hear> {
        self.wait(waits::Hear(signal))
    }

    /// Waits until a condition holds, which is tested as a chart's `onCondition` is.
    pub fn until(
        &self,
        condition: impl Fn(&View<'_, Outside<W>>) -> bool + 'static,
    ) -> Wait<'_, waits::Until> {
        self.wait(waits::Until::new(condition))
    }

    /// Takes the oldest message that is `wanted` from an agent's mailbox, waiting for one if need
    /// be. The agent's chart, if it has one, sees each message first. Among processes, the one that
    /// has waited longest does.
    pub fn receive<A: Agent, F: FnMut(&A::Message) -> bool>(
        &self,
        mailbox: AgentId<A>,
        wanted: F,
    ) -> Wait<'_, waits::Receive<A, F>> {
        self.wait(waits::Receive::new(mailbox, wanted))
    }
}
