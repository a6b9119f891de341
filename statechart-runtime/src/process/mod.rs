//! Processes: async closures that run on the model's own calendar.
//!
//! This file has what users call. A `wait` registers its cause with the model, `dispatch` hears of
//! the event, and the `executor` polls the process's `task`.

mod arrivals;
mod awaited;
mod causes;
mod dispatch;
mod end_of_run;
mod executor;
mod model_cell;
mod pauses;
mod receivers;
mod seize;
mod stores;
mod tanks;
mod task;
mod tasks;
#[cfg(feature = "space")]
mod travel;
mod turns;
mod wait;
mod wakers;

/// The things that a [`Wait`] can be for. Processes make them, and there is no need to name them.
pub mod waits {
    pub use super::causes::{Elapse, Hear, Receive, Until};
    pub use super::seize::{Grant, JointGrant};
    pub use super::stores::{Get, GetIf, Put, Reserve};
    pub use super::tanks::Amount;
    pub use super::turns::Turn;
}

use alloc::rc::Rc;
use core::future::poll_fn;
use core::marker::PhantomData;
use core::panic::Location;
use core::task::Poll;

use rand::distr::Distribution;

pub use self::arrivals::Arrivals;
pub use self::awaited::await_process;
pub use self::causes::Winner;
pub(crate) use self::end_of_run::{check_finished, check_idle, wait_graph};
pub(crate) use self::executor::Executor;
use self::executor::INSIDE_WITH;
pub use self::seize::{Allocation, SeizableTogether};
pub use self::stores::Room;
use self::task::{Origin, Task};
pub use self::wait::Wait;
pub(crate) use self::wakers::without_tokio_budget;
use crate::agent::random::StreamKey;
use crate::agent::{Agent, AgentId, Cx, Dice, ErrorKind, Outside, Scope, View};
use crate::chart::{IntoDelay, Signal};
use crate::model::{Event, Model, ModelState, ProcessEvent};
use crate::resource::{Activity, Seizable, Seize, report};

/// What `p` is in a process, in a model whose world is `W`.
///
/// Each stretch of a process between two waits is one step: what it sends or fires is queued, and
/// happens once it waits again. Name the type to move part of a process into a function:
/// `async fn visit(p: &Process<Clinic>)`.
pub struct Process<W> {
    handle: Handle,
    world: PhantomData<fn() -> W>,
}

/// A [`Process`] without the type of its world.
struct Handle {
    executor: Rc<Executor>,
    task: Rc<Task>,
}

#[inline(always)]
fn launch<W: 'static, B: AsyncFnOnce(&Process<W>) + 'static>(
    executor: &Rc<Executor>,
    state: &ModelState,
    (key, origin): (StreamKey, Origin),
    body: B,
) {
    let task = executor.tasks.occupy(body, |task| {
        let handle = Handle { executor: executor.clone(), task };
        run_each::<W, B>(Process { handle, world: PhantomData })
    });
    task.origin.set(origin);
    task.stream.restart(key);
    task.born.set(state.agenda.next_sequence().0);
    if executor.is_traced.get() {
        report(state, Activity::Started(task.id));
    }
    state.agenda.enqueue(Event::Process(ProcessEvent::Start(task.id)));
}

/// Runs each closure that a task is given. An `async fn` would keep room for its argument twice.
fn run_each<W: 'static, B: AsyncFnOnce(&Process<W>) + 'static>(process: Process<W>) -> impl Future {
    async move {
        let Some(unstarted) = process.handle.task.unstarted::<B>() else { return };
        loop {
            poll_fn(|_| unstarted.take().map_or(Poll::Pending, Poll::Ready)).await(&process).await;
            let Handle { executor, task } = &process.handle;
            executor.note_end(task);
            executor.tasks.vacate(task);
        }
    }
}

impl<W: 'static> Model<W> {
    /// Starts a process: at once, or during set-up when the run begins and the charts have started.
    /// Processes that are still suspended when the model finishes or is dropped are dropped too.
    #[track_caller]
    pub fn process(&mut self, body: impl AsyncFnOnce(&Process<W>) + 'static) {
        self.process_named("", body);
    }

    /// [`process`](Self::process), with a random stream that is derived from a name, and not from
    /// how many processes were started before.
    #[track_caller]
    pub fn process_named(&mut self, name: &str, body: impl AsyncFnOnce(&Process<W>) + 'static) {
        let key = self.sim.seeds.next("process", name);
        self.launch((key, Location::caller()), body);
    }

    fn launch(
        &mut self,
        identity: (StreamKey, Origin),
        body: impl AsyncFnOnce(&Process<W>) + 'static,
    ) {
        launch(Executor::of(&self.sim.state), &self.sim.state, identity, body);
        self.sim.work_off_queue();
    }
}

impl<S: Scope> Cx<'_, S> {
    /// Starts a process at this instant, once this step has ended.
    #[track_caller]
    pub fn process(&self, body: impl AsyncFnOnce(&Process<S::World>) + 'static) {
        if let Some(model) = self.backend.model_for("starting a process") {
            launch(
                Executor::of(model.state),
                model.state,
                (self.stream.offspring(), Location::caller()),
                body,
            );
        }
    }
}

impl<W: 'static> Process<W> {
    /// The clock.
    #[inline]
    pub fn now(&self) -> f64 {
        self.handle.executor.now.get()
    }

    /// Runs a closure with the full context, through which it reaches the world and the agents.
    ///
    /// # Panics
    /// Inside another `with`, where `cx` is already at hand.
    #[inline]
    #[track_caller]
    pub fn with<T>(&self, action: impl FnOnce(&mut Cx<'_, Outside<W>>) -> T) -> T {
        let Some(mut sim) = self.handle.executor.model.borrow() else { panic!("{INSIDE_WITH}") };
        self.handle.task.note_handover(&sim.state, &action);
        let result = action(&mut sim.outside(&self.handle.task.stream));
        self.handle.executor.run_deferred(&sim.state);
        result
    }

    /// Starts another process at this instant, once this one next waits.
    #[track_caller]
    pub fn process(&self, body: impl AsyncFnOnce(&Self) + 'static) {
        self.process_from(Location::caller(), body);
    }

    #[inline(always)]
    fn process_from(&self, origin: Origin, body: impl AsyncFnOnce(&Self) + 'static) {
        match self.handle.executor.model.borrow() {
            Some(sim) => {
                self.handle.task.note_handover(&sim.state, &body);
                launch(
                    &self.handle.executor,
                    &sim.state,
                    (self.handle.task.stream.offspring(), origin),
                    body,
                );
            }
            None => self.handle.executor.fail(ErrorKind::Misuse(INSIDE_WITH)),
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
    #[inline(always)]
    pub fn exponential(&self, mean: f64) -> f64 {
        self.rng().exponential(mean, |bad| self.handle.executor.fail(bad))
    }

    /// As [`Cx::uniform`].
    #[inline]
    pub fn uniform(&self, low: f64, high: f64) -> f64 {
        self.rng().uniform(low, high, |bad| self.handle.executor.fail(bad))
    }

    /// As [`Cx::chance`].
    #[inline]
    pub fn chance(&self, probability: f64) -> bool {
        self.rng().chance(probability, |bad| self.handle.executor.fail(bad))
    }

    /// As [`Cx::sample`].
    #[inline]
    pub fn sample<T>(&self, distribution: &impl Distribution<T>) -> T {
        distribution.sample(&mut self.rng())
    }

    /// The process's own random stream, which all its draws come from, as a `rand` generator.
    #[inline]
    pub fn rng(&self) -> Dice<'_> {
        Dice(&self.handle.task.stream)
    }

    #[inline(always)]
    fn wait<C>(&self, cause: C) -> Wait<'_, C> {
        Wait::new(&self.handle, cause)
    }

    /// Waits for some units of a resource, or of any one member of a shared queue.
    #[inline(always)]
    pub fn seize<S: Seizable>(&self, from: S, units: u32) -> Wait<'_, waits::Grant<S::Resource>> {
        self.wait(waits::Grant(Seize::new(from, units)))
    }

    /// Waits for several resources, and takes all at once or none: `p.seize_all((bed, nurse))`.
    /// Each part is an id, a queue or a [`Seize`], and gives an [`Allocation`] of its own.
    pub fn seize_all<S: SeizableTogether>(&self, parts: S) -> Wait<'_, waits::JointGrant<S>> {
        self.wait(waits::JointGrant(parts.into_parts()))
    }

    /// Makes this process the holder of an allocation, in place of the one that has seized it: it
    /// pauses if that is pre-empted, and is not blocked by joint requests.
    pub fn adopt<R>(&self, held: &Allocation<R>) {
        held.pass_to(&self.handle.executor, self.handle.task.id);
    }

    /// Waits for a length of time.
    #[inline]
    pub fn delay(&self, delay: impl IntoDelay) -> Wait<'_, waits::Elapse> {
        self.wait(waits::Elapse::new(delay.into_delay()))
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

    /// Waits for whichever of two waits or async blocks ends first, and cancels the other.
    pub async fn race<A: Future, B: Future>(
        &self,
        first: A,
        second: B,
    ) -> Winner<A::Output, B::Output> {
        causes::race(first, second).await
    }

    /// As [`Wait::within`], for a whole async block.
    pub async fn within<F: Future>(&self, limit: impl IntoDelay, waits: F) -> Option<F::Output> {
        causes::within(&self.handle, limit.into_delay(), waits).await
    }
}

/// Attaches a tracer. All tracers then hear how processes, resources, stores and tanks stand.
#[cfg(any(feature = "replay", feature = "timeline"))]
pub(crate) fn trace(state: &ModelState, tracer: crate::resource::Tracer) {
    let (executor, resources) = (Executor::of(state), crate::resource::Resources::of(state));
    resources.tracers.borrow_mut().push(tracer);
    executor.is_traced.set(true);
    executor.live().for_each(|task| report(state, Activity::Started(task)));
    resources.table.borrow_mut().trace(state);
    resources.stocks.iter().for_each(|stock| stock.trace(state));
}
