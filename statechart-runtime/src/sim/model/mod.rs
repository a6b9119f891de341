//! Many agents on one simulated clock.

mod actor;
mod admission;
mod audience;
mod cast;
mod chart_event;
mod clock;
mod core;
mod directory;
mod events;
mod identities;
mod inspect;
mod layers;
mod lifecycle;
mod lookahead;
mod metering;
pub(crate) mod meters;
mod observers;
mod office;
mod population;
mod program;
mod queue;
mod quiet;
mod roster;
mod row;
mod run;
mod simulation;
mod streak;
mod table;
mod timers;

use ::core::marker::PhantomData;
use ::core::time::Duration;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

pub(crate) use self::core::Core;
pub(crate) use actor::handle_key;
pub(crate) use cast::Cast;
pub use chart_event::{Change, ChartEvent};
pub(crate) use events::Event;
pub(crate) use layers::{ProcessLayer, ResourceLayer, TaskId, WaitId, Watcher};
pub use observers::ObserverId;
pub(crate) use office::Post;
pub(crate) use population::{AnyPopulation, Population};
pub(crate) use program::Program;
pub(crate) use queue::Call;
pub(crate) use quiet::{Chore, Chores};
pub(crate) use roster::{AWAITED, PERMANENT, WATCHED};
pub(crate) use simulation::Sim;

use super::agent::Who;
use super::step_limit::StepLimit;
use super::stream::derive;
use super::{Agent, AgentId, ChartFor, Cx, Error, ErrorKind, LivesIn, Outside};

/// A simulation: a world `W`, agents of any number of types, and a clock that starts at 0.
///
/// Bad input during set-up is kept, and is the error of the first call that runs the model.
pub struct Model<W> {
    pub(crate) sim: Box<Sim>,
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
        Self {
            sim: Box::new(Sim::new(Box::new(world), derive(derive(0, seed), replication))),
            world: PhantomData,
        }
    }

    /// Says how long a delay of 1.0 lasts, which lets delays be written as a [`Duration`].
    pub fn set_time_unit(&mut self, unit: Duration) {
        if unit.is_zero() {
            let text = format!("`set_time_unit({unit:?})` needs a positive unit");
            self.sim.core.fail(Who::NOBODY, ErrorKind::BadArgument(text));
        }
        self.sim.core.time_unit = Some(unit);
    }

    /// Sets how many steps one instant may take before it counts as an endless loop and ends the
    /// run with an error. The default is five million, and 50 more for each live agent and each
    /// event in the calendar.
    pub fn set_step_limit(&mut self, steps: u64) {
        *self.sim.core.clock.limit.get_mut() = StepLimit::fixed(steps);
    }

    /// Adds an agent with a chart, or with `None`. The chart starts when the run begins, or at once
    /// if it has begun. The agent remains when its chart completes.
    pub fn add<A: LivesIn<W>>(&mut self, agent: A, chart: impl ChartFor<A>) -> AgentId<A> {
        let program = chart.into_chart().map(|chart| chart.program);
        AgentId::new(self.sim.add(agent, program))
    }

    /// Gives an agent a name for errors and logs to use.
    pub fn set_name<A: Agent>(&mut self, id: AgentId<A>, name: impl Into<String>) {
        if self.sim.core.accepts(id.address) {
            self.sim.core.set_name(id.address, name.into());
        }
    }

    /// Runs a closure at `time`, after whatever has already been scheduled for that instant.
    pub fn schedule(&mut self, time: f64, action: impl FnOnce(&mut Cx<'_, Outside<W>>) + 'static) {
        self.sim.schedule(time, action);
    }

    /// Runs a closure now, and gives its value.
    ///
    /// What it sends, fires, starts and stops happens as it returns, or during set-up when the run
    /// begins. Transitions and conditions that follow from that are left to the next
    /// [`run_until`](Self::run_until), and so is any error.
    pub fn with<T>(&mut self, action: impl FnOnce(&mut Cx<'_, Outside<W>>) -> T) -> T {
        self.sim.with(action)
    }

    /// Runs the events up to and including `time`, and leaves the clock there.
    /// It can be called again with a later time.
    ///
    /// # Errors
    /// If the model fails in this call, or has failed or panicked before. It can still be read.
    pub fn run_until(&mut self, time: f64) -> Result<(), Error> {
        Sim::guarded(&mut self.sim, |sim| Sim::run_until(sim, time))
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
        Sim::guarded(&mut self.sim, Sim::finish)
    }

    /// An agent's data, to change, or `None` if it has been despawned.
    /// Guards and conditions see the change when the model next runs.
    pub fn agent_mut<A: Agent>(&mut self, id: AgentId<A>) -> Option<&mut A> {
        let who = self.live(id)?;
        if self.sim.has_begun() {
            self.sim.core.note_step(who);
            self.sim.core.enqueue(Call::Settle(id.address));
        }
        let population = Population::of_mut(self.sim.populations[usize::from(who.kind)].as_mut());
        population.agents[id.index()].as_mut()
    }

    /// The shared state, to change. Conditions that read it are tested when the model next runs.
    pub fn world_mut(&mut self) -> &mut W {
        self.sim.core.note_world_written::<W>();
        cast::world_of(&mut self.sim.world)
    }
}

/// Suspended processes and the layer that runs them keep each other alive until they are dropped.
impl<W> Drop for Model<W> {
    fn drop(&mut self) {
        self.sim.drop_processes();
    }
}
