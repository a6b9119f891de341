//! What user code sees as `cx`, in a machine and in a model alike.
//!
//! `model/context.rs` adds what needs other agents.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String};
use core::any::TypeId;

use rand::distr::Distribution;
use statechart_macros::inlined;

use super::backend::{Backend, Lifecycle, on_backend, return_in_check};
use super::code::RunsOn;
use super::random::Stream;
use super::{Agent, AgentId, Chart, ChartFor, Dice, ErrorKind, MachineAgent, Scope};
use crate::chart::{IntoDelay, Signal};

/// What `cx` is in an action block, and in a closure given to a model.
///
/// Name it to move a block's work into a method: `fn start_job(&mut self, cx: &mut Cx<Self>)`.
/// A closure given to a `Model<W>` gets a `Cx<Outside<W>>`.
///
/// What a step does to agents is queued, and happens in the same order once the step has ended.
/// A call with a bad argument ends the run with an [`Error`](crate::Error) as the block ends.
pub struct Cx<'a, S: Scope> {
    pub(crate) world: &'a mut S::World,
    pub(crate) stream: &'a Stream,
    pub(crate) backend: Backend<'a, S>,
}

#[inlined]
impl<'a, S: Scope> Cx<'a, S> {
    /// The read-only part, for code in which `self` is `own`.
    pub(crate) fn into_view(self, own: Option<&'a S>) -> View<'a, S> {
        View { world: self.world, own, backend: self.backend }
    }

    /// The clock: in the model's unit of time, or in a machine's seconds.
    pub fn now(&self) -> f64 {
        on_backend!(self.backend, host => host.now())
    }

    /// What the clock will show after a delay, which `now() + delay` can miss in its last bit.
    pub fn time_after(&self, delay: impl IntoDelay) -> f64 {
        let time = on_backend!(self.backend, host => host.time_after(delay.into_delay()));
        time.map_err(|bad| self.backend.fail(bad)).unwrap_or(f64::INFINITY)
    }

    /// The shared state.
    pub fn world(&self) -> &S::World {
        on_backend!(self.backend, host => host.note_world_borrowed(false));
        self.world
    }

    /// The shared state, to change. Conditions that read the world are then tested again.
    pub fn world_mut(&mut self) -> &mut S::World {
        on_backend!(self.backend, host => host.note_world_borrowed(true));
        self.world
    }

    /// An exponential draw. The mean must be positive.
    pub fn exponential(&self, mean: f64) -> f64 {
        self.rng().exponential(mean, |bad| self.backend.fail(bad))
    }

    /// A uniform draw from `low` up to but not including `high`.
    pub fn uniform(&self, low: f64, high: f64) -> f64 {
        self.rng().uniform(low, high, |bad| self.backend.fail(bad))
    }

    /// True with this probability, which must be from 0 to 1.
    pub fn chance(&self, probability: f64) -> bool {
        return_in_check!(self.backend, check => check.chance(probability));
        self.rng().chance(probability, |bad| self.backend.fail(bad))
    }

    /// A draw from any `rand_distr` distribution.
    pub fn sample<T>(&self, distribution: &impl Distribution<T>) -> T {
        distribution.sample(&mut self.rng())
    }

    /// This code's own random stream, which all its draws come from, as a `rand` generator.
    pub fn rng(&self) -> Dice<'a> {
        return_in_check!(self.backend, check => check.dice(self.stream));
        Dice(self.stream)
    }

    /// Sends a message. One to a despawned agent is dropped, counted and reported at WARN.
    pub fn send<B: MachineAgent>(&self, to: AgentId<B>, message: B::Mail) {
        if self.backend.accepts(to.raw) {
            on_backend!(self.backend, host => host.send(to.raw, message));
        }
    }

    /// Sends a message that arrives after a delay.
    pub fn send_after<B: MachineAgent>(
        &self,
        delay: impl IntoDelay,
        to: AgentId<B>,
        message: B::Mail,
    ) {
        let delay = delay.into_delay();
        if self.backend.accepts(to.raw)
            && let Err(bad) =
                on_backend!(self.backend, host => host.send_after(delay, to.raw, message))
        {
            self.backend.fail(bad);
        }
    }

    /// Broadcasts a signal to every agent that listens for it.
    pub fn fire(&self, signal: Signal) {
        on_backend!(self.backend, host => host.fire(signal));
    }

    /// Whether an agent is in a state.
    pub fn is_in<B: MachineAgent, C: Chart + RunsOn<B>>(&self, id: AgentId<B>, state: C) -> bool {
        self.backend.accepts(id.raw)
            && on_backend!(self.backend, host => host.is_in(id.raw, TypeId::of::<C>(), state.id()))
    }

    /// How many agents are in a state, in constant time.
    pub fn count<C: Chart>(&self, state: C) -> usize {
        on_backend!(self.backend, host => host.count(TypeId::of::<C>(), state.id()))
    }

    /// Starts an agent's chart afresh from `initial`, unless it is running.
    pub fn start<B: MachineAgent>(&self, id: AgentId<B>) {
        self.change(id, Lifecycle::Start);
    }

    /// Stops an agent's chart, without exit actions. It goes on reporting the states it was in.
    pub fn stop<B: MachineAgent>(&self, id: AgentId<B>) {
        self.change(id, Lifecycle::Stop);
    }

    /// Selects an agent's chart and, if the run has begun, starts it. `None` leaves it without one.
    /// It is an error while the agent's present chart is running.
    pub fn use_statechart<B: Agent>(&self, id: AgentId<B>, chart: impl ChartFor<B>) {
        self.change(id, Lifecycle::Select(chart.into_chart().map(|chart| chart.handle)));
    }

    fn change<B>(&self, id: AgentId<B>, change: Lifecycle) {
        if self.backend.accepts(id.raw) {
            on_backend!(self.backend, host => host.change(id.raw, change));
        }
    }

    /// Gives an agent a name for errors and logs to use.
    #[cfg(feature = "alloc")]
    pub fn set_name<B: MachineAgent>(&self, id: AgentId<B>, name: impl Into<String>) {
        if self.backend.accepts(id.raw) {
            on_backend!(self.backend, host => host.set_name(id.raw, name.into()));
        }
    }

    /// Ends the run with this error, or this text, as the block ends.
    #[cfg(feature = "alloc")]
    pub fn fail(&self, error: impl Into<Box<dyn core::error::Error + Send + Sync>>) {
        self.backend.fail(ErrorKind::Failed(error.into().into()));
    }

    /// Ends the run with this text as the block ends.
    #[cfg(not(feature = "alloc"))]
    pub fn fail(&self, error: &'static str) {
        self.backend.fail(ErrorKind::Misuse(error));
    }
}

#[inlined]
impl<A: MachineAgent> Cx<'_, A> {
    /// The acting agent's id.
    pub fn me(&self) -> AgentId<A> {
        AgentId::new(on_backend!(self.backend, host => host.me()))
    }

    /// Gives out a value: to a machine's [`outputs`](crate::Machine::outputs), or to the closure
    /// that a model routes this type's outputs with.
    pub fn emit(&self, output: A::Output) {
        on_backend!(self.backend, host => host.emit(output, self.stream));
    }
}

/// What `cx` is in a condition or a rate: the world, other agents and counts, all read-only.
///
/// It has no clock, because a condition on the clock would fire late, and no random numbers,
/// because the result would depend on how often it is tested. It notes what is read through it, so
/// that a model tests the condition again only when one of those things has changed.
pub struct View<'a, S: Scope> {
    world: &'a S::World,
    pub(crate) own: Option<&'a S>,
    pub(crate) backend: Backend<'a, S>,
}

#[inlined]
impl<'a, S: Scope> View<'a, S> {
    /// The shared state.
    pub fn world(&self) -> &'a S::World {
        #[cfg(feature = "check")]
        self.backend.check().inspect(|check| check.note_world_borrowed(false));
        #[cfg(feature = "model")]
        self.note(|model| model.read_world());
        self.world
    }

    /// Whether an agent is in a state.
    pub fn is_in<B: MachineAgent, C: Chart + RunsOn<B>>(&self, id: AgentId<B>, state: C) -> bool {
        if !self.backend.accepts(id.raw) {
            return false;
        }
        #[cfg(feature = "model")]
        self.note(|model| model.read_agent(id.raw));
        on_backend!(self.backend, host => host.is_in(id.raw, TypeId::of::<C>(), state.id()))
    }

    /// How many agents are in a state.
    pub fn count<C: Chart>(&self, state: C) -> usize {
        #[cfg(feature = "model")]
        self.note(|model| model.read_count(TypeId::of::<C>(), state.id()));
        on_backend!(self.backend, host => host.count(TypeId::of::<C>(), state.id()))
    }
}

impl<A: MachineAgent> View<'_, A> {
    /// The id of the agent that this condition is tested for.
    #[inline]
    pub fn me(&self) -> AgentId<A> {
        #[cfg(feature = "model")]
        self.note(|model| model.read_identity());
        AgentId::new(on_backend!(self.backend, host => host.me()))
    }
}
