//! The full context of actions and scheduled closures.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::TypeId;

use rand::distr::Distribution;

use super::{Place, Scope, View};
use crate::chart::{IntoDelay, Signal};
use crate::sim::agent::Address;
use crate::sim::stream::{Dice, StreamCells};
use crate::sim::{Agent, AgentId, Chart, ChartFor, ErrorKind, Lifecycle, LivesIn, Statechart};

/// What `cx` is in an action block, and in a closure given to a model.
///
/// Name it to move a block's work into a method: `fn start_job(&mut self, cx: &mut Cx<Self>)`.
/// A closure given to a `Model<W>` gets a `Cx<Outside<W>>`.
///
/// What a step does to agents is queued, and happens in the same order once the step has ended.
/// A call with a bad argument ends the run with an [`Error`](crate::Error) as the block ends.
pub struct Cx<'a, S: Scope> {
    pub(crate) world: &'a mut S::World,
    pub(crate) stream: &'a StreamCells,
    pub(crate) place: Place<'a, S>,
}

impl<'a, S: Scope> Cx<'a, S> {
    /// The read-only part, for code written for `own`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn into_view(self, own: Option<&'a S>) -> View<'a, S> {
        View { world: self.world, own, place: self.place }
    }

    /// The clock: in the model's unit of time, or in a machine's seconds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn now(&self) -> f64 {
        match &self.place {
            Place::Model(crowd) => crowd.core.now(),
            Place::Machine(solo) => solo.seconds(),
        }
    }

    /// The shared state.
    #[inline]
    pub fn world(&self) -> &S::World {
        self.world
    }

    /// The shared state, to change. Conditions that read the world are then tested again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn world_mut(&mut self) -> &mut S::World {
        if let Place::Model(crowd) = &self.place {
            crowd.core.note_world_written::<S::World>();
        }
        self.world
    }

    /// An exponential draw. The mean must be positive.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exponential(&self, mean: f64) -> f64 {
        self.rng().exponential(mean, |bad| self.place.refuse(bad))
    }

    /// A uniform draw from `low` up to but not including `high`.
    #[inline]
    pub fn uniform(&self, low: f64, high: f64) -> f64 {
        self.rng().uniform(low, high, |bad| self.place.refuse(bad))
    }

    /// True with this probability, which must be from 0 to 1.
    #[inline]
    pub fn chance(&self, probability: f64) -> bool {
        self.rng().chance(probability, |bad| self.place.refuse(bad))
    }

    /// A draw from any `rand_distr` distribution.
    #[inline]
    pub fn sample<T>(&self, distribution: &impl Distribution<T>) -> T {
        distribution.sample(&mut self.rng())
    }

    /// The caller's own random stream, which all its draws come from, as a `rand` generator.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rng(&self) -> Dice<'a> {
        Dice(self.stream)
    }

    /// A uniformly random live agent of type `B`, which may be the caller.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pick<B: Agent>(&self) -> Option<AgentId<B>> {
        let address = match &self.place {
            Place::Model(crowd) => crowd.pick::<B>(None, self.rng()),
            Place::Machine(_) => (TypeId::of::<B>() == TypeId::of::<S>()).then(|| self.place.me()),
        };
        address.map(AgentId::new)
    }

    /// Sends a message. One to a despawned agent is dropped, counted and reported at WARN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send<B: Agent>(&self, to: AgentId<B>, message: B::Message) {
        match &self.place {
            _ if !self.place.accepts(to.address) => {}
            Place::Model(crowd) => crowd.send::<B>(to.address, message),
            Place::Machine(solo) => solo.send(message),
        }
    }

    /// Sends a message that arrives after a delay.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send_after<B: Agent>(&self, delay: impl IntoDelay, to: AgentId<B>, message: B::Message) {
        let delay = delay.into_delay();
        let sent = match &self.place {
            _ if !self.place.accepts(to.address) => Ok(()),
            Place::Model(crowd) => crowd.send_after::<B>(delay, to.address, message),
            Place::Machine(solo) => solo.send_after(delay, message),
        };
        if let Err(bad) = sent {
            self.place.refuse(bad);
        }
    }

    /// Broadcasts a signal to every agent that listens for it.
    #[inline]
    pub fn fire(&self, signal: Signal) {
        match &self.place {
            Place::Model(crowd) => crowd.core.fire(signal),
            Place::Machine(solo) => solo.fire(signal),
        }
    }

    /// Another agent's data, or `None` if it has been despawned or was spawned in this very step.
    /// The acting agent's data is `self`, and asking for it here is an error.
    #[inline]
    pub fn agent<B: Agent>(&self, id: AgentId<B>) -> Option<&'a B> {
        if self.place.is_me(id.address) {
            self.place.refuse(ErrorKind::OwnData);
        }
        self.place.other(id)
    }

    /// Every live agent of type `B` but the acting one, by index.
    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        self.place.others()
    }

    /// Whether an agent is in a state.
    #[inline]
    pub fn is_in<C: Chart>(&self, id: AgentId<C::Agent>, state: C) -> bool {
        self.place.is_in(id.address, state)
    }

    /// How many agents are in a state, in constant time.
    #[inline]
    pub fn count<C: Chart>(&self, state: C) -> usize {
        self.place.count(state)
    }

    /// Adds a transient agent as this step ends, and starts its chart at this instant.
    /// It is despawned when the chart completes, unless `onCompletion` selects another.
    pub fn spawn<B: LivesIn<S::World>>(&self, agent: B, chart: impl ChartFor<B>) -> AgentId<B> {
        AgentId::new(match &self.place {
            Place::Model(crowd) => {
                let program = chart.into_chart().map(|chart| chart.program);
                crowd.core.spawn(agent, program, self.rng().offspring())
            }
            Place::Machine(solo) => {
                solo.fail(ErrorKind::NeedsModel("`spawn`"));
                Address::NOWHERE
            }
        })
    }

    /// Runs the exit blocks of a running chart, and removes the agent. Does nothing if it is gone.
    pub fn despawn<B: Agent>(&self, id: AgentId<B>) {
        self.lifecycle(id.address, Lifecycle::Despawn);
    }

    /// Starts an agent's chart afresh from `initial`, unless it is running.
    pub fn start<B: Agent>(&self, id: AgentId<B>) {
        self.lifecycle(id.address, Lifecycle::Start);
    }

    /// Stops an agent's chart, without exit actions. It goes on reporting the states it was in.
    pub fn stop<B: Agent>(&self, id: AgentId<B>) {
        self.lifecycle(id.address, Lifecycle::Stop);
    }

    /// Selects an agent's chart and, if the run has begun, starts it.
    /// It is an error while the agent's present chart is running.
    pub fn use_statechart<B: Agent>(&self, id: AgentId<B>, chart: Statechart<B>) {
        self.lifecycle(id.address, Lifecycle::Select(chart.program));
    }

    fn lifecycle(&self, address: Address, change: Lifecycle) {
        match &self.place {
            _ if !self.place.accepts(address) => {}
            Place::Model(crowd) => crowd.core.lifecycle(crowd.who, address, change),
            Place::Machine(solo) => solo.lifecycle(change),
        }
    }

    /// Gives an agent a name for errors and logs to use.
    pub fn set_name<B: Agent>(&self, id: AgentId<B>, name: impl Into<String>) {
        match &self.place {
            _ if !self.place.accepts(id.address) => {}
            Place::Model(crowd) => crowd.core.set_name(id.address, name.into()),
            Place::Machine(solo) => solo.set_name(name.into()),
        }
    }

    /// Ends the run with this error, or this text, as the block ends.
    pub fn fail(&self, error: impl Into<Box<dyn core::error::Error + Send + Sync>>) {
        self.place.refuse(ErrorKind::Failed(error.into().into()));
    }
}

impl<A: Agent> Cx<'_, A> {
    /// The acting agent's id.
    #[inline]
    pub fn me(&self) -> AgentId<A> {
        AgentId::new(self.place.me())
    }

    /// A uniformly random live agent of the caller's type, other than the caller.
    #[inline]
    pub fn pick_other(&self) -> Option<AgentId<A>> {
        let Place::Model(crowd) = &self.place else {
            return None;
        };
        let picked = crowd.pick::<A>(Some(crowd.who.index), self.rng());
        picked.map(AgentId::new)
    }
}
