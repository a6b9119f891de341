//! Many agents on one simulated clock. This file has the calls that set a model up and run it.

mod agenda;
mod agents;
mod commands;
mod context;
mod ending;
mod event;
mod extensions;
mod inspect;
mod lifecycle;
mod observers;
mod prefetch;
mod rounds;
mod run;
mod signals;
mod state;
mod step;
pub(crate) mod time;
mod timers;
mod watches;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::marker::PhantomData;
use core::time::Duration;

#[cfg(any(feature = "process", feature = "replay"))]
#[cfg(feature = "process")]
pub(crate) use self::agenda::Sole;
#[cfg(feature = "process")]
pub(crate) use self::agenda::{Agenda, Pending};
pub(crate) use self::agenda::{EndOfInstant, Next};
#[cfg(feature = "stats")]
pub(crate) use self::agents::ChartIndex;
#[cfg(feature = "space")]
pub(crate) use self::agents::Generations;
use self::agents::Population;
#[cfg(feature = "process")]
pub(crate) use self::agents::Subscription;
#[cfg(any(feature = "process", feature = "stats"))]
pub(crate) use self::agents::flags;
#[cfg(feature = "space")]
pub(crate) use self::context::Known;
pub(crate) use self::context::ModelCx;
pub(crate) use self::event::Event;
use self::event::{ClosureKey, Command};
#[cfg(feature = "process")]
pub(crate) use self::event::{Notice, ProcessEvent, TaskId, WaitId};
#[cfg(all(feature = "process", feature = "stats"))]
pub(crate) use self::extensions::QueueMeasure;
#[cfg(feature = "process")]
pub(crate) use self::signals::{Listener, ListenerKey};
#[cfg(any(feature = "process", feature = "stats", feature = "timeline"))]
pub(crate) use self::state::ModelState;
pub(crate) use self::state::Simulation;
#[cfg(feature = "process")]
pub(crate) use self::step::AgentBorrow;
pub(crate) use self::step::ChartVTable;
#[cfg(feature = "check")]
pub(crate) use self::step::world_of;
use crate::agent::event::Observed;
use crate::agent::random::{Stream, StreamKey};
use crate::agent::{
    Agent, AgentId, ChartEvent, ChartFor, Cx, Error, ErrorKind, LivesIn, ObserverId, Outside,
};
use crate::engine::StepLimit;

/// A simulation: a world `W`, agents of any number of types, and a clock that starts at 0.
///
/// Bad input during set-up is kept, and is the error of the first call that runs the model.
pub struct Model<W> {
    pub(crate) sim: Box<Simulation>,
    world: PhantomData<W>,
}

impl<W: 'static> Model<W> {
    /// A model with seed 0.
    pub fn new(world: W) -> Self {
        Self::with_seed(world, 0)
    }

    /// A model whose random streams are all derived from `seed`.
    pub fn with_seed(world: W, seed: u64) -> Self {
        Self::with_replication(world, seed, 0)
    }

    /// One of many independent replications of a seed. Replication 0 is [`with_seed`](Self::with_seed).
    pub fn with_replication(world: W, seed: u64, replication: u64) -> Self {
        let key = StreamKey::from_seed(seed).derive(replication);
        Self { sim: Box::new(Simulation::new(Box::new(world), key)), world: PhantomData }
    }

    /// Says how long a delay of 1.0 lasts, which lets delays be written as a [`Duration`].
    pub fn set_time_unit(&mut self, unit: Duration) {
        if unit.is_zero() {
            let text = format!("`set_time_unit({unit:?})` needs a positive unit");
            self.sim.state.fail(None, ErrorKind::BadArgument(text));
        }
        self.sim.state.agenda.time_unit = Some(unit);
    }

    /// Sets how many steps one instant may take before it counts as an endless loop and ends the
    /// run with an error. The default is five million and 50 for each agent and event, and goes on
    /// growing for as long as the instant works off a backlog.
    pub fn set_step_limit(&mut self, steps: u64) {
        *self.sim.state.step_limit.get_mut() = StepLimit::fixed(steps);
    }

    /// Runs every event through the main loop, and tests every condition of a chart at every
    /// instant, for tests that compare the two.
    #[doc(hidden)]
    pub fn avoid_short_cuts(&mut self) {
        self.sim.state.agenda.avoids_short_cuts = true;
    }

    /// Adds an agent with a chart, or with `None`. The chart starts when the run begins, or at once
    /// if it has begun. The agent remains when its chart completes.
    pub fn add<A: LivesIn<W>>(&mut self, agent: A, chart: impl ChartFor<A>) -> AgentId<A> {
        AgentId::new(self.sim.add(agent, chart.into_chart().map(|chart| chart.handle)))
    }

    /// Gives an agent a name for errors and logs to use.
    pub fn set_name<A: Agent>(&mut self, id: AgentId<A>, name: impl Into<String>) {
        if self.sim.state.accepts(id.raw) {
            self.sim.state.agents.set_name(id.raw, name.into());
        }
    }

    /// Says what becomes of all that agents of type `A` [emit](Cx::emit), in place of any earlier
    /// route. The closure is queued as a message is, and is told who has emitted the output.
    pub fn route<A: LivesIn<W>>(
        &mut self,
        mut route: impl FnMut(&mut Cx<'_, Outside<W>>, AgentId<A>, A::Output) + 'static,
    ) {
        let of_type = self.sim.register::<A>();
        let (routes, place) = (&mut self.sim.routes, usize::from(of_type.0));
        routes.resize_with(routes.len().max(place + 1), || None);
        routes[place] = Some(Box::new(move |simulation| {
            let oldest = simulation
                .state
                .agents
                .types
                .get_mut()
                .transit::<A>(of_type)
                .outputs
                .borrow_mut()
                .pop_front();
            if let Some((from, key, output)) = oldest {
                route(&mut simulation.outside(&Stream::new(key)), AgentId::new(from), output);
            }
        }));
        self.sim.state.agents.types.get_mut().transit::<A>(of_type).is_routed.set(true);
    }

    /// Runs a closure at `time`, after whatever has already been scheduled for that instant.
    pub fn schedule(&mut self, time: f64, action: impl FnOnce(&mut Cx<'_, Outside<W>>) + 'static) {
        let stream = Stream::new(self.sim.seeds.next("scheduled closure", ""));
        match self.sim.state.agenda.time_at(time) {
            Err(bad) => _ = self.sim.state.fail(None, bad),
            Ok(f64::INFINITY) => {}
            Ok(time) => {
                let closure = move |simulation: &mut Simulation| {
                    simulation.seeds.salt.inspect(|&salt| stream.reseed(salt));
                    action(&mut simulation.outside(&stream))
                };
                let key = ClosureKey::at(self.sim.closures.insert(Box::new(closure)));
                self.sim.state.agenda.schedule(time, Event::Closure(key));
            }
        }
    }

    /// Runs a closure now, and gives its value.
    ///
    /// What it sends, fires, starts and stops happens as it returns, or during set-up when the run
    /// begins. Conditions and timeouts that follow from that are left to the next
    /// [`run_until`](Self::run_until), and so is any error.
    pub fn with<T>(&mut self, action: impl FnOnce(&mut Cx<'_, Outside<W>>) -> T) -> T {
        let simulation = &mut self.sim;
        let stream = Stream::new(simulation.seeds.next("immediate closure", ""));
        let queued_before = simulation.state.agenda.queue_len();
        let was_busy = core::mem::replace(&mut simulation.is_busy, true);
        let result = action(&mut simulation.outside(&stream));
        simulation.is_busy = was_busy;
        simulation.insert_spawned();
        if simulation.has_begun() {
            simulation.work_off_queue();
        } else {
            simulation.select_at_set_up(queued_before);
        }
        result
    }

    /// Runs the events up to and including `time`, and leaves the clock there.
    /// It can be called again with a later time.
    ///
    /// # Errors
    /// If the model fails in this call, or has failed or panicked before. It can still be read.
    pub fn run_until(&mut self, time: f64) -> Result<(), Error> {
        self.sim.enter(false, |simulation| simulation.run_until(time))
    }

    /// Runs until no event is left, and leaves the clock at the last one.
    ///
    /// # Errors
    /// As for [`run_until`](Self::run_until).
    pub fn run(&mut self) -> Result<(), Error> {
        self.run_until(f64::INFINITY)
    }

    /// Ends the run: stops every chart and drops every process. A missed condition, a deadlock and
    /// a process that nothing in the model could wake are errors.
    ///
    /// # Errors
    /// As for [`run_until`](Self::run_until).
    pub fn finish(&mut self) -> Result<(), Error> {
        self.sim.enter(true, Simulation::finish)
    }

    /// An agent's data, to change, or `None` if it has been despawned.
    /// Guards and conditions see the change when the model next runs.
    pub fn agent_mut<A: Agent>(&mut self, id: AgentId<A>) -> Option<&mut A> {
        let slot = self.live(id)?;
        if self.sim.has_begun() {
            self.sim.state.note_step(slot);
            self.sim.state.command(id.raw, Command::Settle);
        }
        Population::of_mut(self.sim.population(slot)).agents[id.index()].as_mut()
    }

    /// The shared state, to change. Conditions that read it are tested when the model next runs.
    pub fn world_mut(&mut self) -> &mut W {
        self.sim.state.reads.is_world_written.set(true);
        step::world_of(&mut self.sim.world)
    }

    /// Attaches an observer to one agent, until it is detached or the agent is despawned.
    pub fn observe<A: Agent>(
        &mut self,
        id: AgentId<A>,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        self.sim.state.observe_agent(id.raw, Box::new(move |event, _| observer(event)))
    }

    /// Attaches an observer to all agents of a type, those added or spawned later included.
    /// It hears of each event after the agent's own observers.
    pub fn observe_all<A: LivesIn<W>>(
        &mut self,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        let observed = Observed::Type(self.sim.register::<A>());
        self.sim.state.observe(observed, Box::new(move |event, _| observer(event)))
    }

    /// Detaches an observer, and says whether it was attached. Doing so twice is harmless.
    pub fn unobserve(&mut self, observer: ObserverId) -> bool {
        self.sim.state.unobserve(observer)
    }
}

impl<W> Drop for Model<W> {
    fn drop(&mut self) {
        extensions::break_cycles(&mut self.sim);
    }
}
