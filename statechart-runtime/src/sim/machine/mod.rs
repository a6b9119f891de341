//! One chart for one agent, on the caller's clock.

mod clock;
mod host;
mod instance;
mod run;
mod solo;

use alloc::string::String;
use core::time::Duration;

use self::instance::Instance;
pub(crate) use self::solo::Solo;
use super::step_limit::StepLimit;
use super::stream::{Stream, derive};
use super::{Agent, Chart, Error};
use crate::chart::{Flags, Signal, engine};

type World<C> = <<C as Chart>::Agent as Agent>::World;

/// A chart outside a simulation, for a protocol, a controller or a game entity.
///
/// The caller owns the clock, which counts whole nanoseconds; a delay written as a number is in
/// seconds. Each call runs until the instant is quiet, and tests every armed condition.
/// A machine is `Send` and `Sync` when its agent, messages and world are, and allocates nothing in
/// a steady state.
pub struct Machine<C: Chart>(Instance<C>);

impl<C: Chart> Machine<C> {
    /// A machine that has not started, with the default world.
    pub fn new(agent: C::Agent) -> Self
    where
        World<C>: Default,
    {
        Self::with_world(agent, Default::default())
    }

    /// A machine that has not started.
    pub fn with_world(agent: C::Agent, world: World<C>) -> Self {
        Self(Instance::new(agent, world, Stream::new(derive(0, 0))))
    }

    /// Starts the random stream afresh from this seed. The seed is 0 until then.
    pub fn set_seed(&mut self, seed: u64) {
        self.0.stream = Stream::new(derive(seed, 0));
    }

    /// Gives the agent a name for errors and logs to use.
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.0.tray.name = Some(name.into());
    }

    /// Sets how many steps one instant may take before it counts as an endless loop and ends the
    /// run with an error. The default is five million.
    pub fn set_step_limit(&mut self, steps: u64) {
        self.0.step_limit = StepLimit::fixed(steps);
    }

    /// Starts the chart afresh from `initial`, unless it is running.
    ///
    /// # Errors
    /// If the chart fails in this call, or has failed or panicked in an earlier one.
    pub fn start(&mut self) -> Result<(), Error> {
        self.0.call(Instance::start)
    }

    /// Stops the chart without exit actions. It goes on reporting the states it was in.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn stop(&mut self) -> Result<(), Error> {
        self.0.call(|instance| {
            engine::stop(instance);
            Ok(())
        })
    }

    /// Delivers a message. While the chart is not running, the message waits for its next start.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    #[inline]
    pub fn send(&mut self, message: <C::Agent as Agent>::Message) -> Result<(), Error> {
        self.0.call(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |instance| instance.deliver(message),
        )
    }

    /// Fires a signal, which is lost unless an active state listens for it.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn fire(&mut self, signal: Signal) -> Result<(), Error> {
        self.0.call(|instance| instance.fire(signal))
    }

    /// Moves the clock on, and runs everything that falls due up to and including the new time.
    ///
    /// # Errors
    /// As for [`start`](Self::start), and if the clock would pass 584 years.
    #[inline]
    pub fn advance(&mut self, by: Duration) -> Result<(), Error> {
        self.0.call(|instance| instance.advance(by))
    }

    /// The leaf, or with regions the first leaf. `None` before the first start.
    #[inline]
    pub fn state(&self) -> Option<C> {
        let position = self.0.tips.as_ref()[0].index().checked_sub(1)?;
        Some(C::STATES[position])
    }

    /// Whether a state is active.
    #[inline]
    pub fn is_in(&self, state: C) -> bool {
        C::LAYOUT.is_active(self.0.tips.as_ref(), state.id())
    }

    /// The active states in declaration order, so outermost first.
    pub fn active_states(&self) -> impl Iterator<Item = C> {
        let active = C::LAYOUT.active_states(self.0.tips.as_ref().iter().copied());
        active.map(|state| C::STATES[state.index() - 1])
    }

    /// Whether the chart has started, and has not stopped or completed since.
    pub fn is_running(&self) -> bool {
        self.0.flags.any(Flags::RUNNING)
    }

    /// How many messages are waiting.
    pub fn mailbox_len(&self) -> usize {
        self.0.backlog.mailbox.len()
    }

    /// The time since the machine was made.
    #[inline]
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.0.now)
    }

    /// When the next timer or delayed message falls due, on the same clock as [`now`](Self::now).
    #[inline]
    pub fn next_deadline(&self) -> Option<Duration> {
        let (due, _) = self.0.next_event()?;
        Some(Duration::from_nanos(due.time))
    }

    /// The agent's data.
    #[inline]
    pub fn agent(&self) -> &C::Agent {
        &self.0.agent
    }

    /// The agent's data, to change. Conditions and guards see the change in the next call.
    #[inline]
    pub fn agent_mut(&mut self) -> &mut C::Agent {
        self.0.note_agent_changed();
        &mut self.0.agent
    }

    /// The world.
    #[inline]
    pub fn world(&self) -> &World<C> {
        &self.0.world
    }

    /// The world, to change. Conditions see the change in the next call.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World<C> {
        &mut self.0.world
    }
}
