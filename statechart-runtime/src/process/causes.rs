//! The kinds of wait other than `seize`, and racing two of them.

use alloc::rc::Rc;
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll};

use super::executor::{Condition, ConditionWait, Executor, Registration, SignalWait, WaitKey};
use super::task::Task;
use super::wait::{Cause, Registered, Wait, poll};
use crate::chart::{Delay, Flags, IntoDelay, Occurrence, Signal, TriggerKind};
use crate::sim::agent::Who;
use crate::sim::model::{AWAITED, Cast, Event, Sim, WaitId};
use crate::sim::stream::StreamCells;
use crate::sim::{Agent, AgentId, ErrorKind, Outside, View};

/// Of [`Process::delay`](crate::Process::delay).
pub struct Elapse {
    pub(super) delay: Delay,
    /// It is only over when nothing else is left to happen in its instant.
    pub(super) is_deadline: bool,
}

impl Cause for Elapse {
    type Output = ();

    #[inline(always)]
    fn begin(&mut self, executor: &Executor, sim: &mut Sim, wait: WaitId) -> Registered {
        let time = sim.core.now() + sim.core.units(self.delay, TriggerKind::Timeout)?;
        if time < f64::INFINITY {
            let event = Event::Wake(wait.task.0, self.is_deadline.into());
            sim.core.calendar.get_mut().push(event.at(time, wait.sequence));
            return Ok(Registration::Delay);
        }
        core::hint::cold_path();
        executor.endless_delays.borrow_mut().insert(wait.sequence);
        Ok(Registration::Endless)
    }

    #[inline(always)]
    fn outcome(&mut self, _: &Executor, is_over: bool) -> Option<()> {
        is_over.then_some(())
    }
}

/// Of [`Process::signal`](crate::Process::signal).
pub struct Hear(pub(super) Signal);

impl Cause for Hear {
    type Output = ();

    fn begin(&mut self, executor: &Executor, sim: &mut Sim, wait: WaitId) -> Registered {
        let mut signal_waits = executor.signal_waits.borrow_mut();
        let who = Who { kind: Who::PROCESSES, index: signal_waits.vacant_key() as u32 };
        let subscription = sim.core.audience.get_mut().join(self.0, who);
        signal_waits.insert(SignalWait { wait, subscription });
        Ok(Registration::Signal(WaitKey(who.index)))
    }

    #[inline]
    fn outcome(&mut self, _: &Executor, is_over: bool) -> Option<()> {
        is_over.then_some(())
    }
}

/// Of [`Process::until`](crate::Process::until).
pub struct Until {
    condition: Condition,
    is_polled: bool,
}

impl Until {
    pub(super) fn new<W: 'static>(
        condition: impl Fn(&View<'_, Outside<W>>) -> bool + 'static,
    ) -> Self {
        let no_draws = StreamCells::default();
        Self {
            condition: Rc::new(move |sim| condition(&sim.outside(&no_draws).into_view(None))),
            is_polled: false,
        }
    }
}

impl Wait<'_, Until> {
    /// Tests the condition at every instant, as `#[poll]` does in a chart. That is needed if it
    /// reads data behind a `Cell`, a `Mutex`, an atomic or a static.
    pub fn polled(mut self) -> Self {
        self.cause.is_polled = true;
        self
    }
}

impl Cause for Until {
    type Output = ();

    fn begin(&mut self, executor: &Executor, sim: &mut Sim, wait: WaitId) -> Registered {
        let mut condition_waits = executor.condition_waits.borrow_mut();
        let who = Who { kind: Who::PROCESSES, index: condition_waits.vacant_key() as u32 };
        let subscription = sim.core.watch_for_layer(who, self.is_polled);
        condition_waits.insert(ConditionWait {
            condition: self.condition.clone(),
            wait,
            subscription,
        });
        Ok(Registration::Condition(WaitKey(who.index)))
    }

    #[inline]
    fn outcome(&mut self, _: &Executor, is_over: bool) -> Option<()> {
        is_over.then_some(())
    }
}

/// Of [`Process::receive`](crate::Process::receive).
pub struct Receive<A, F> {
    mailbox: AgentId<A>,
    wanted: F,
    /// How far the mailbox has been searched.
    unread: u64,
}

impl<A, F> Receive<A, F> {
    pub(super) fn new(mailbox: AgentId<A>, wanted: F) -> Self {
        Self { mailbox, wanted, unread: 0 }
    }
}

/// The closure is never pinned.
impl<A, F> Unpin for Receive<A, F> {}

impl<A: Agent, F: FnMut(&A::Message) -> bool> Cause for Receive<A, F> {
    type Output = A::Message;

    fn begin(&mut self, executor: &Executor, sim: &mut Sim, wait: WaitId) -> Registered {
        let (address, who) = (self.mailbox.address, self.mailbox.address.who());
        if !(sim.core.accepts(address) && sim.core.is_alive(address)) {
            return Err(ErrorKind::Misuse("`receive` names an agent that has been despawned"));
        }
        sim.core.status(who).raise(AWAITED);
        executor.receivers.borrow_mut().insert((who, wait.sequence), wait.task);
        Ok(Registration::Mailbox(who))
    }

    fn outcome(&mut self, executor: &Executor, _: bool) -> Option<A::Message> {
        let (address, who) = (self.mailbox.address, self.mailbox.address.who());
        let sim = &mut *executor.model.borrow().filter(|sim| sim.check().is_ok())?;
        sim.admit_expected();
        let core = &sim.core;
        if !(core.accepts(address) && core.is_alive(address) && core.status(who).has(Flags::MAIL)) {
            return None;
        }
        let mut agent = Cast::<A>::new(sim, who);
        let mailbox = &mut agent.backlog().0.mailbox;
        let message = mailbox.take_wanted(&mut self.unread, &mut self.wanted)?;
        if mailbox.len() == 0 {
            agent.core.status(who).lower(Flags::MAIL);
        }
        agent.core.announce(who, Occurrence::Consumed);
        Some(message)
    }
}

macro_rules! waits_without_outcome {
    ($($cause:ty)*) => {$(
        impl Future for Wait<'_, $cause> {
            type Output = ();

            #[inline(always)]
            fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
                poll(self, context)
            }
        }
    )*};
}

waits_without_outcome!(Elapse Hear Until);

impl<A: Agent, F: FnMut(&A::Message) -> bool> Future for Wait<'_, Receive<A, F>> {
    type Output = A::Message;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<A::Message> {
        poll(self, context)
    }
}

/// Which side of a [`race`](crate::Process::race) ended first, and with what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner<A, B> {
    /// The first did.
    First(A),
    /// The second did.
    Second(B),
}

pub(super) async fn race<A: Future, B: Future>(
    first: A,
    second: B,
) -> Winner<A::Output, B::Output> {
    let (mut first, mut second) = (pin!(first), pin!(second));
    let poll_both = poll_fn(|context| match first.as_mut().poll(context) {
        Poll::Ready(outcome) => Poll::Ready(Winner::First(outcome)),
        Poll::Pending => second.as_mut().poll(context).map(Winner::Second),
    });
    poll_both.await
}

pub(super) async fn within<F: Future>(
    (executor, task): (&Executor, &Task),
    limit: Delay,
    wait: F,
) -> Option<F::Output> {
    let deadline = Elapse { delay: limit, is_deadline: true };
    match race(wait, Wait::new(executor, task, deadline)).await {
        Winner::First(outcome) => Some(outcome),
        Winner::Second(()) => None,
    }
}

impl<C> Wait<'_, C>
where
    Self: Future,
{
    /// Gives up with `None` after a length of time.
    ///
    /// The deadline comes last in its instant, so whatever arrives at that very time is still in
    /// time, and `within(0.0)` means "only if it can be had now".
    pub async fn within(self, limit: impl IntoDelay) -> Option<<Self as Future>::Output> {
        within((self.executor, self.task), limit.into_delay(), self).await
    }
}
