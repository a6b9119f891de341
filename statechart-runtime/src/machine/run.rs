//! One call to a machine: its own step, and all that follows until the instant is quiet.

use core::time::Duration;

use statechart_macros::inlined;

use super::clock::{self, NEVER};
use super::host::MachineHost;
use super::state::{
    Awaited, Command, Due, FAILED, MachineState, OBSERVED, QUEUED, Subscription, next_sequence,
};
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::{Chart, Dice, Error, ErrorKind, MachineAgent};
use crate::chart::{Delay, SignalKey, StateId, TriggerId, TriggerKind};
use crate::engine::{self, Flags, Host, NextAction, Offer, SMALL_CODE, StepResult, Sweep};
use crate::storage::Len;

/// What became of a message at the moment that a machine was given it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    /// An `onMessage` ran.
    Handled,
    /// It waits in the mailbox, because it was deferred or because the chart is not running.
    Deferred,
    /// It was dropped, by an `ignore` or because the chart has completed.
    Ignored,
}

pub(super) enum Call<M> {
    Send(M),
    Fire(SignalKey),
    Advance(Duration),
    Start,
    Stop,
}

/// The receipt only means something for [`Call::Send`], and so does a message that is given back.
pub(super) type CallResult<M> = Result<Receipt, (Error, Option<M>)>;

#[inlined]
fn has_audience(_flags: Flags) -> bool {
    #[cfg(feature = "tracing")]
    if crate::agent::log::may_be_wanted() {
        return true;
    }
    cfg!(feature = "alloc") && _flags.any(OBSERVED)
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    /// Runs a call in the caller's own code if nothing is in the way, which is the common case.
    pub fn call_inline<'m>(
        &mut self,
        world: &mut A::LentWorld<'_>,
        call: Call<A::Input<'m>>,
    ) -> CallResult<A::Input<'m>> {
        if !SMALL_CODE && self.flags == Flags::RUNNING && !has_audience(self.flags) {
            return self.run::<false, true>(world, call);
        }
        core::hint::cold_path();
        self.call(world, call)
    }

    /// When size counts, each caller gets only the arm of its own call.
    #[cfg_attr(not(optimize_for_size), inline(never))]
    #[cfg_attr(optimize_for_size, inline(always))]
    pub fn call<'m>(
        &mut self,
        world: &mut A::LentWorld<'_>,
        call: Call<A::Input<'m>>,
    ) -> CallResult<A::Input<'m>> {
        if self.flags.any(FAILED) {
            let message = if let Call::Send(message) = call { Some(message) } else { None };
            return Err((self.earlier_error(), message));
        }
        #[cfg(feature = "alloc")]
        if has_audience(self.flags) && self.is_heard() {
            return self.call_with_audience(world, call);
        }
        self.run::<false, false>(world, call)
    }

    #[cfg(feature = "alloc")]
    fn is_heard(&self) -> bool {
        #[cfg(feature = "tracing")]
        if crate::agent::log::is_wanted() {
            return true;
        }
        self.flags.any(OBSERVED)
    }

    #[cfg(feature = "alloc")]
    #[inline(never)]
    fn call_with_audience<'m>(
        &mut self,
        world: &mut A::LentWorld<'_>,
        call: Call<A::Input<'m>>,
    ) -> CallResult<A::Input<'m>> {
        #[cfg(feature = "replay")]
        self.record_step();
        let result = self.run::<true, false>(world, call);
        #[cfg(feature = "replay")]
        self.record_step();
        result
    }

    fn run<'m, const NOTIFIES: bool, const IS_INLINE: bool>(
        &mut self,
        world: &mut A::LentWorld<'_>,
        call: Call<A::Input<'m>>,
    ) -> CallResult<A::Input<'m>> {
        match self.with_host::<NOTIFIES, _>(world, |host| host.run_steps::<IS_INLINE>(call)) {
            Ok(Ok(receipt)) => Ok(receipt),
            Ok(Err(message)) => {
                Err((self.error(StateId::ROOT, ErrorKind::MailboxFull), Some(message)))
            }
            Err(error) => Err((error, None)),
        }
    }

    /// Fails the machine if `steps` halts or panics.
    pub fn with_host<'w, const NOTIFIES: bool, T>(
        &mut self,
        world: &mut A::LentWorld<'w>,
        steps: impl FnOnce(&mut MachineHost<'_, 'w, C, A, NOTIFIES>) -> StepResult<T>,
    ) -> Result<T, Error> {
        let guard = FailOnDrop(self);
        let mut host = MachineHost::new(guard.0, world);
        let Ok(result) = steps(&mut host) else {
            let Some(failure) = host.failure.take() else { unreachable!() };
            drop(host);
            #[cfg(feature = "alloc")]
            let failure = *failure;
            let error = guard.0.error(failure.0, failure.1);
            #[cfg(feature = "alloc")]
            guard.0.keep_error(&error);
            return Err(error);
        };
        // It has no failure to drop, which the compiler cannot always tell.
        core::mem::forget(host);
        core::mem::forget(guard);
        Ok(result)
    }

    /// It is no [`Call`], so that a program which never sets a state has no code for that.
    #[inline(never)]
    pub fn set_state(
        &mut self,
        world: &mut A::LentWorld<'_>,
        state: StateId,
        give: impl FnOnce(&mut ChartData<C, A>),
    ) -> Result<(), Error> {
        if self.flags.any(FAILED) {
            return Err(self.earlier_error());
        }
        self.identify();
        #[cfg(feature = "replay")]
        self.record_step();
        let result = self.with_host::<{ cfg!(feature = "alloc") }, _>(world, |host| {
            engine::start_in(host, state, give)?;
            engine::settle(host, NextAction::Settle)?;
            host.finish_instant()
        });
        #[cfg(feature = "replay")]
        self.record_step();
        result
    }

    pub fn earlier_error(&self) -> Error {
        #[cfg(feature = "alloc")]
        if let Some(error) = self.extras.as_ref().and_then(|extras| extras.error.clone()) {
            return error;
        }
        let kind =
            if cfg!(feature = "alloc") { ErrorKind::Panicked } else { ErrorKind::FailedEarlier };
        self.error(StateId::ROOT, kind)
    }
}

/// Marks the machine as failed unless it is forgotten, and so also after a panic.
struct FailOnDrop<'a, C: Chart + RunsOn<A>, A: MachineAgent>(&'a mut MachineState<C, A>);

#[inlined]
impl<C: Chart + RunsOn<A>, A: MachineAgent> Drop for FailOnDrop<'_, C, A> {
    fn drop(&mut self) {
        self.0.flags = self.0.flags.without(Flags::RUNNING) | FAILED;
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent, const NOTIFIES: bool>
    MachineHost<'_, '_, C, A, NOTIFIES>
{
    /// Gives a message back if there is no room for it.
    #[inlined]
    fn run_steps<'m, const IS_INLINE: bool>(
        &mut self,
        call: Call<A::Input<'m>>,
    ) -> StepResult<Result<Receipt, A::Input<'m>>> {
        if Self::SHAPE.has_guards && self.flags().any(Flags::MAIL) {
            // The guards may pass now that the caller has had the agent.
            self.out_of_line(|host| engine::settle(host, NextAction::Settle))?;
            self.finish_instant()?;
        }
        #[cfg(feature = "replay")]
        if NOTIFIES && let Call::Send(message) = &call {
            self.state_mut().record_message(message, false);
        }
        let mut taken = Ok(Receipt::Handled);
        match call {
            Call::Send(_)
                if !IS_INLINE && Self::SHAPE.has_final && self.state().has_completed() =>
            {
                return Ok(Ok(Receipt::Ignored));
            }
            Call::Send(message) if IS_INLINE || SMALL_CODE => {
                match engine::offer::<_, true>(self, &message) {
                    Offer::Taken(handler) => {
                        let next = engine::handle::<_, true>(self, handler, message)?;
                        engine::finish(self, next)?;
                    }
                    Offer::Ignored => taken = Ok(Receipt::Ignored),
                    Offer::Unwanted => taken = self.out_of_line(|host| host.keep(message)),
                }
            }
            Call::Send(message) => taken = self.deliver(message)?,
            Call::Fire(signal) => self.execute(Command::Fire(signal))?,
            Call::Start => {
                self.state_mut().identify();
                self.start()?;
            }
            Call::Stop => engine::stop(self),
            Call::Advance(by) => return self.advance(by).map(|()| taken),
        }
        self.finish_instant().map(|()| taken)
    }

    #[inline]
    fn start(&mut self) -> StepResult {
        engine::start(self)?;
        engine::settle(self, NextAction::Settle)
    }

    #[inline(never)]
    fn deliver<'m>(&mut self, message: A::Input<'m>) -> StepResult<Result<Receipt, A::Input<'m>>> {
        Ok(match engine::offer::<_, false>(self, &message) {
            Offer::Taken(handler) => {
                let next = engine::handle::<_, false>(self, handler, message)?;
                engine::settle(self, next).map(|()| Ok(Receipt::Handled))?
            }
            Offer::Ignored => Ok(Receipt::Ignored),
            Offer::Unwanted => self.keep(message),
        })
    }

    #[cfg_attr(not(optimize_for_size), inline(never))]
    fn keep<'m>(&mut self, message: A::Input<'m>) -> Result<Receipt, A::Input<'m>> {
        engine::keep(self, message)
            .map(|is_kept| if is_kept { Receipt::Deferred } else { Receipt::Ignored })
    }

    #[inlined]
    fn advance(&mut self, by: Duration) -> StepResult {
        let end = self.state().now().saturating_add(clock::nanos(by));
        if end == NEVER {
            #[cfg(feature = "alloc")]
            let kind = too_far(by);
            #[cfg(not(feature = "alloc"))]
            let kind = ErrorKind::Misuse("`advance` would take the clock past 584 years");
            return Err(self.fail(StateId::ROOT, kind));
        }
        if Self::SHAPE.has_watches() {
            self.finish_instant()?;
        }
        while let Some((time, _)) = self.state().next_due().filter(|&(time, _)| time <= end) {
            self.state_mut().now.fill(time);
            self.steps = Self::NO_STEPS;
            self.out_of_line(Self::run_instant)?;
        }
        self.state_mut().now.fill(end);
        Ok(())
    }

    #[inlined]
    fn finish_instant(&mut self) -> StepResult {
        let is_queued = C::Commands::LEN > 0 && self.flags().any(QUEUED);
        if Self::SHAPE.has_watches() || is_queued || self.due_now().is_some() {
            core::hint::cold_path();
            self.out_of_line(Self::run_instant)?;
        }
        Ok(())
    }

    #[inlined]
    fn due_now(&self) -> Option<Due> {
        let (time, due) = self.state().next_due()?;
        (time <= self.state().now()).then_some(due)
    }

    /// The order of an instant: commands, then what is due, then conditions, and last the rates.
    #[inline(never)]
    fn run_instant(&mut self) -> StepResult {
        let mut sweep = None;
        loop {
            #[cfg(feature = "replay")]
            if NOTIFIES {
                self.state_mut().record_step();
            }
            if let [commands] = &mut *self.state_mut().commands
                && let Some(command) = commands.queue.pop()
            {
                self.count_step()?;
                self.execute(command)?;
            } else if let Some(due) = self.due_now() {
                self.count_step()?;
                self.run_due(due)?;
            } else if const { Self::SHAPE.has(TriggerKind::Condition) }
                && let Some(trigger) = self.next_holding(&mut sweep)?
            {
                self.count_step()?;
                let next = engine::fire_condition(self, trigger)?;
                engine::settle(self, next)?;
            } else {
                break;
            }
        }
        if const { Self::SHAPE.has(TriggerKind::Rate) } {
            self.update_rates()?;
        }
        if C::Commands::LEN > 0 {
            self.lower(QUEUED);
        }
        Ok(())
    }

    #[inlined]
    fn run_due(&mut self, due: Due) -> StepResult {
        if const { C::Timers::LEN > 0 }
            && let Due::Timer(trigger) = due
        {
            let next = engine::fire_timer(self, trigger)?;
            engine::settle(self, next)?;
        } else if const { C::Commands::LEN > 0 }
            && let Some(delayed) = self.state_mut().commands[0].delayed.pop()
        {
            self.execute(Command::Deliver(delayed.message))?;
        }
        Ok(())
    }

    fn execute(&mut self, command: Command<A::Mail>) -> StepResult {
        #[cfg(feature = "replay")]
        if NOTIFIES && let Command::Deliver(mail) = &command {
            self.state_mut().record_message(A::view_mail(mail), true);
        }
        match command {
            Command::Fire(signal) if const { Self::SHAPE.has(TriggerKind::Signal) } => {
                let next = engine::receive_signal(self, signal)?;
                engine::settle(self, next)?;
            }
            _ if const { C::Commands::LEN == 0 } => {}
            Command::Fire(_) => {}
            Command::Deliver(_) if Self::SHAPE.has_final && self.state().stays_completed() => {}
            Command::Deliver(message) => {
                if self.deliver(A::from_mail(message))?.is_err() {
                    return Err(self.fail(StateId::ROOT, ErrorKind::MailboxFull));
                }
            }
            Command::Select if self.flags().any(Flags::RUNNING) => {
                return Err(self.fail(StateId::ROOT, ErrorKind::ChartIsRunning));
            }
            Command::Start | Command::Select => self.start()?,
            Command::Stop => engine::stop(self),
        }
        Ok(())
    }

    /// Goes on with the sweeps until a condition holds at its turn.
    fn next_holding(&mut self, under_way: &mut Option<Sweep>) -> StepResult<Option<TriggerId>> {
        loop {
            let state = self.state_mut();
            let sweep =
                under_way.get_or_insert_with(|| Sweep::begin(next_sequence(&mut state.sequence)));
            let unvisited =
                state.subscriptions.iter().flatten().filter_map(|it| match it.awaited {
                    Awaited::Condition(armed) if sweep.will_visit(armed) => {
                        Some((armed, it.trigger))
                    }
                    _ => None,
                });
            if let Some((armed, trigger)) = unvisited.min() {
                let holds = engine::condition_holds(self, trigger)?;
                sweep.visit(armed, holds);
                if holds {
                    return Ok(Some(trigger));
                }
            } else if !under_way.take().is_some_and(Sweep::repeats) {
                return Ok(None);
            }
        }
    }

    /// Draws the next firing of each rate that has changed or has just fired.
    fn update_rates(&mut self) -> StepResult {
        for slot in 0..C::Subscriptions::LEN {
            let Some(Subscription { trigger, awaited: Awaited::Rate(old) }) =
                self.state().subscriptions[slot]
            else {
                continue;
            };
            let (rate, row) = (engine::current_rate(self, trigger)?, C::LAYOUT.trigger(trigger));
            if old != Some(rate) {
                self.subscribe(trigger, Awaited::Rate(Some(rate)));
                let wait = self.with_stream(row.state, row.expression.stream, |_, stream| {
                    Dice(stream).wait_at(rate)
                })?;
                let now = self.state().now();
                let deadline = clock::deadline(now, Delay::Units(wait), row.kind, &mut 0);
                self.set_timer(trigger, deadline.unwrap_or(NEVER).max(now + 1));
            }
        }
        Ok(())
    }
}

#[cfg(feature = "alloc")]
#[cold]
fn too_far(by: Duration) -> ErrorKind {
    ErrorKind::BadArgument(alloc::format!("`advance({by:?})` would take the clock past 584 years"))
}
