//! One chart for one agent, on the caller's clock.

mod clock;
mod context;
mod equality;
#[cfg(feature = "alloc")]
mod futures;
mod host;
#[cfg(feature = "tokio")]
mod real_time;
#[cfg(feature = "replay")]
mod recorder;
mod run;
#[cfg(feature = "serde")]
mod snapshot;
mod state;
mod world;

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String};
use core::fmt;
use core::time::Duration;

use statechart_macros::inlined;

pub(crate) use self::context::MachineCx;
#[cfg(feature = "tokio")]
pub use self::real_time::Inbox;
use self::run::Call;
pub use self::run::Receipt;
#[cfg(feature = "serde")]
pub use self::snapshot::Snapshot;
#[cfg(feature = "serde")]
pub(crate) use self::snapshot::data as saved_data;
use self::state::{FAILED, MachineState};
use crate::agent::code::{ChartData, Leaves, RunsOn, variant};
use crate::agent::random::StreamKey;
use crate::agent::{Chart, Error, MachineAgent, NoWorld, SendFailure};
#[cfg(feature = "alloc")]
use crate::agent::{ChartEvent, ObserverId, event::Observed};
use crate::chart::Signal;
use crate::engine::Flags;
use crate::storage::Len;

/// A chart outside a simulation, for a protocol, a controller or a game entity.
///
/// The caller owns the clock, which counts whole nanoseconds; a delay written as a number is in
/// seconds. Each call runs until the instant is quiet, and tests every armed condition.
///
/// `A` has to be named only for a generic chart. `W` is the agent's world, or [`NoWorld`] in a
/// machine that is [lent](Self::lend) one for each call. A machine is `Send`, `Sync`, `Clone`,
/// `Debug`, `Default` and `Eq` when its parts are, and allocates nothing in a steady state.
pub struct Machine<
    C: Chart + RunsOn<A>,
    A: MachineAgent = <C as Chart>::Agent,
    W = <A as MachineAgent>::Shared,
> {
    state: MachineState<C, A>,
    world: W,
}

/// A machine together with a world that is [lent](Machine::lend) to it.
pub struct Lent<'a, 'w, C: Chart + RunsOn<A>, A: MachineAgent = <C as Chart>::Agent> {
    state: &'a mut MachineState<C, A>,
    world: &'a mut A::LentWorld<'w>,
}

/// What a machine keeps as its world, if that is the world `Wanted` that its agent names.
#[diagnostic::on_unimplemented(
    message = "this machine has no `{Wanted}` to run in",
    label = "needs its world",
    note = "lend it one for the call with `.lend(&mut world)`, or give it one for good with `.owning(world)`"
)]
pub trait IsWorld<Wanted> {
    #[doc(hidden)]
    fn as_world(&mut self) -> &mut Wanted;
}

#[diagnostic::do_not_recommend]
#[inlined]
impl<W> IsWorld<W> for W {
    fn as_world(&mut self) -> &mut W {
        self
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> Machine<C, A> {
    /// A machine that has not started, with the default world.
    pub fn new(agent: A) -> Self
    where
        A::Shared: Default,
    {
        Self::with_world(agent, Default::default())
    }

    /// A machine that has not started.
    pub const fn with_world(agent: A, world: A::Shared) -> Self {
        Self { state: MachineState::new(agent), world }
    }

    /// A machine that has not started and keeps no world, which is also what the chart's own
    /// `machine` function makes. If the agent names a world, each call has to be
    /// [lent](Self::lend) one.
    pub const fn without_world(agent: A) -> Machine<C, A, NoWorld> {
        Machine { state: MachineState::new(agent), world: NoWorld }
    }
}

/// The calls that run the chart. Each fails if the chart fails in it, or has failed or panicked in
/// an earlier one and has not been [`reset`](Self::reset).
#[inlined]
impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    /// Runs the calls that follow in a world that the machine does not keep.
    pub fn lend<'a, 'w>(&'a mut self, world: &'a mut A::LentWorld<'w>) -> Lent<'a, 'w, C, A> {
        Lent { state: &mut self.state, world }
    }

    fn in_own_world(&mut self) -> Lent<'_, 'static, C, A>
    where
        W: IsWorld<A::Shared>,
    {
        Lent { state: &mut self.state, world: A::lend_own(self.world.as_world()) }
    }

    /// Starts the chart afresh from `initial`, unless it is running.
    pub fn start(&mut self) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().start()
    }

    /// Stops the chart without exit actions. It goes on reporting the states it was in.
    pub fn stop(&mut self) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().stop()
    }

    /// Starts the chart afresh in this state and its `initial`s, without exit or entry blocks. Other
    /// regions stay where they are, history is forgotten, and every active state's triggers are armed
    /// afresh.
    ///
    /// A state that was not active has no data. If it needs some, the machine fails.
    pub fn set_state(&mut self, state: C) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().set_state(state)
    }

    /// [`set_state`](Self::set_state), with a closure that first gives states their data, as in
    /// `data.set_Open(ticket)`, or changes what they have through `data.Open_mut()`.
    pub fn set_state_with(
        &mut self,
        state: C,
        give: impl FnOnce(&mut ChartData<C, A>),
    ) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().set_state_with(state, give)
    }

    /// Delivers a message. Before the start and after a stop it waits, and a chart that has
    /// completed drops it.
    ///
    /// One that has to wait and finds no room is refused, which leaves the machine running.
    #[inline]
    pub fn send<'m>(&mut self, message: A::Input<'m>) -> Result<(), A::Refusal<'m>>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().offer(message).map(drop)
    }

    /// [`send`](Self::send), and says what became of the message.
    #[inline]
    pub fn offer<'m>(&mut self, message: A::Input<'m>) -> Result<Receipt, A::Refusal<'m>>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().offer(message)
    }

    /// Fires a signal, which is lost unless an active state listens for it.
    pub fn fire(&mut self, signal: Signal) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().fire(signal)
    }

    /// Moves the clock on, and runs everything that falls due up to and including the new time.
    /// It also fails if the clock would pass 584 years.
    #[inline]
    pub fn advance(&mut self, by: Duration) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().advance(by)
    }
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: MachineAgent> Lent<'_, '_, C, A> {
    fn call(&mut self, call: Call<A::Input<'_>>) -> Result<(), Error> {
        self.state.call(self.world, call).map(drop).map_err(|(error, _)| error)
    }

    /// As [`Machine::start`].
    pub fn start(&mut self) -> Result<(), Error> {
        self.call(Call::Start)
    }

    /// As [`Machine::stop`].
    pub fn stop(&mut self) -> Result<(), Error> {
        self.call(Call::Stop)
    }

    /// As [`Machine::set_state`].
    pub fn set_state(&mut self, state: C) -> Result<(), Error> {
        self.set_state_with(state, |_| {})
    }

    /// As [`Machine::set_state_with`].
    pub fn set_state_with(
        &mut self,
        state: C,
        give: impl FnOnce(&mut ChartData<C, A>),
    ) -> Result<(), Error> {
        self.state.set_state(self.world, state.id(), give)
    }

    /// As [`Machine::send`].
    #[inline]
    pub fn send<'m>(&mut self, message: A::Input<'m>) -> Result<(), A::Refusal<'m>> {
        self.offer(message).map(drop)
    }

    /// As [`Machine::offer`].
    pub fn offer<'m>(&mut self, message: A::Input<'m>) -> Result<Receipt, A::Refusal<'m>> {
        let result = self.state.call_inline(self.world, Call::Send(message));
        result.map_err(|(error, refused)| SendFailure::new(error, refused))
    }

    /// As [`Machine::fire`].
    pub fn fire(&mut self, signal: Signal) -> Result<(), Error> {
        self.call(Call::Fire(signal.key()))
    }

    /// As [`Machine::advance`].
    pub fn advance(&mut self, by: Duration) -> Result<(), Error> {
        self.state.call_inline(self.world, Call::Advance(by)).map(drop).map_err(|(error, _)| error)
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    /// The same machine, with a world to keep.
    pub fn owning(self, world: A::Shared) -> Machine<C, A> {
        Machine { state: self.state, world }
    }

    /// Starts the random streams afresh from this seed. A machine that starts without one takes one
    /// from the system, and without `std` it fails at its first draw.
    pub fn set_seed(&mut self, seed: u64) {
        self.state.key.fill(Some(StreamKey::from_seed(seed)));
        self.state.runs.fill(0);
    }

    /// Forgets a failure, the states and their data, the timers and the waiting messages, so that the
    /// machine is as before its first start. Its agent, outputs, clock, id and random streams stay.
    pub fn reset(&mut self) {
        self.state.reset();
    }

    /// The leaf, or with regions the first leaf. `None` before the first start.
    #[inline]
    pub fn state(&self) -> Option<C> {
        Some(C::STATES[self.state.leaves.lanes()[0].index().checked_sub(1)?])
    }

    /// Whether a state is active.
    #[inline]
    pub fn is_in(&self, state: C) -> bool {
        C::LAYOUT.is_active(self.state.leaves.lanes(), state.id())
    }

    /// The active states in declaration order, so outermost first.
    pub fn active_states(&self) -> impl Iterator<Item = C> {
        let active = C::LAYOUT.active_states(self.state.leaves.lanes().iter().copied());
        active.map(variant)
    }

    /// Whether the chart has started, and has not stopped, completed or failed since.
    pub fn is_running(&self) -> bool {
        self.state.flags.any(Flags::RUNNING)
    }

    /// How many messages are waiting.
    pub fn mailbox_len(&self) -> usize {
        self.state.mailbox.len()
    }

    /// Takes what the chart has emitted, oldest first. What is not taken stays.
    pub fn outputs(&mut self) -> impl Iterator<Item = A::Output> {
        core::iter::from_fn(|| self.take_output())
    }

    /// Takes the oldest output. Unlike [`outputs`](Self::outputs), it leaves the machine free for use
    /// in the body of a loop.
    pub fn take_output(&mut self) -> Option<A::Output> {
        self.state.outputs.pop()
    }

    /// The time since the machine was made.
    #[inline]
    pub fn now(&self) -> Duration {
        const {
            assert!(
                C::Clock::LEN > 0,
                "without `alloc`, a chart that never uses time keeps no clock"
            )
        };
        Duration::from_nanos(self.state.now())
    }

    /// When the next timer or delayed message falls due, on the same clock as [`now`](Self::now).
    #[inline]
    pub fn next_deadline(&self) -> Option<Duration> {
        let (time, _) = self.state.next_due().filter(|_| !self.state.flags.any(FAILED))?;
        Some(Duration::from_nanos(time))
    }

    /// The data of the states. `machine.data().Open()` gives that of `Open` while it is active, as a
    /// struct of its parameters and `let`s. A final state's outlasts the chart.
    #[inline]
    pub fn data(&self) -> &ChartData<C, A> {
        &self.state.data
    }

    /// The agent's data.
    #[inline]
    pub fn agent(&self) -> &A {
        &self.state.agent
    }

    /// The agent's data, to change. Conditions and guards see the change in the next call.
    #[inline]
    pub fn agent_mut(&mut self) -> &mut A {
        &mut self.state.agent
    }

    /// The world.
    #[inline]
    pub fn world(&self) -> &W {
        &self.world
    }

    /// The world, to change. Conditions see the change in the next call.
    #[inline]
    pub fn world_mut(&mut self) -> &mut W {
        &mut self.world
    }

    /// Gives the agent back. No exit block runs.
    pub fn into_agent(self) -> A {
        self.state.agent
    }

    /// Gives the agent and the world back. No exit block runs.
    pub fn into_parts(self) -> (A, W) {
        (self.state.agent, self.world)
    }
}

#[cfg(feature = "alloc")]
impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    /// Gives the agent a name for errors and logs to use.
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.state.extras().name = Some(name.into());
    }

    /// Sets how many steps one instant may take before it counts as an endless loop and ends the
    /// run with an error. The default is five million.
    pub fn set_step_limit(&mut self, steps: u64) {
        self.state.extras().step_limit = crate::engine::StepLimit::fixed(steps);
    }

    /// Attaches an observer. A clone of the machine has none.
    pub fn observe(
        &mut self,
        observer: impl FnMut(&ChartEvent) + Send + Sync + 'static,
    ) -> ObserverId {
        let id = ObserverId::new(Observed::Everyone);
        self.state.extras().observers.push((id, Box::new(observer)));
        self.state.flags = self.state.flags | state::OBSERVED;
        id
    }

    /// Detaches an observer, and says whether it was attached. Doing so twice is harmless.
    pub fn unobserve(&mut self, observer: ObserverId) -> bool {
        let observers = &mut self.state.extras().observers;
        let was_attached = observers.extract_if(.., |(id, _)| *id == observer).count() > 0;
        self.state.update_observed();
        was_attached
    }

    /// How many observers are attached.
    pub fn observer_count(&self) -> usize {
        self.state.extras.as_ref().map_or(0, |extras| extras.observers.len())
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent + Default, W: Default> Default for Machine<C, A, W> {
    fn default() -> Self {
        Self { state: MachineState::new(A::default()), world: W::default() }
    }
}

impl<
    C: Chart<Future: Clone> + RunsOn<A, Data: Clone>,
    A: MachineAgent<Mail: Clone, Output: Clone> + Clone,
    W: Clone,
> Clone for Machine<C, A, W>
{
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), world: self.world.clone() }
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent + fmt::Debug, W: fmt::Debug> fmt::Debug
    for Machine<C, A, W>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = || self.active_states().map(|state| C::LAYOUT.state(state.id()).name);
        f.debug_struct("Machine")
            .field("chart", &C::LAYOUT.name())
            .field("states", &fmt::from_fn(|f| f.debug_list().entries(names()).finish()))
            .field("is_running", &self.is_running())
            .field("now", &Duration::from_nanos(self.state.now()))
            .field("agent", &self.state.agent)
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}
