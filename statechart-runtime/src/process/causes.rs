//! The kinds of wait other than `seize`, and racing two of them.

use alloc::rc::Rc;
use core::any::{TypeId, type_name};
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll};

use super::Handle;
use super::executor::{Condition, ConditionWait, Executor, Registration, SignalWait, WaitKey};
use super::pauses::MissedPause;
use super::wait::{Cause, Registered, Wait, poll};
use crate::agent::event::TraceEvent;
use crate::agent::random::Stream;
use crate::agent::{Agent, AgentId, ErrorKind, Outside, View};
use crate::chart::{Delay, IntoDelay, Polling, Signal, TriggerKind};
use crate::conditions::{Owner, Watch};
use crate::engine::{Flags, Sequence};
use crate::model::{
    Agenda, AgentBorrow, Event, Listener, ProcessEvent, Simulation, TaskId, WaitId, flags, time,
};

/// Of [`Process::delay`](crate::Process::delay).
pub struct Elapse {
    delay: Delay,
    /// Set when it begins.
    ends_at: f64,
    /// Once a pause has left only a part of it in `delay`.
    whole: Option<Delay>,
}

impl Elapse {
    #[inline]
    pub(super) fn new(delay: Delay) -> Self {
        let delay =
            if let Delay::Whole(units) = delay { Delay::Units(units as f64) } else { delay };
        Self { delay, ends_at: 0.0, whole: None }
    }
}

#[inline(always)]
fn wake_at(
    executor: &Executor,
    sim: &mut Simulation,
    wait: WaitId,
    time: f64,
    event: fn(TaskId) -> ProcessEvent,
) -> Registration {
    if time < f64::INFINITY {
        let entry = Event::Process(event(wait.task)).at(time, Sequence(wait.sequence));
        sim.state.agenda.calendar.get_mut().push_among_few(entry);
        return Registration::Delay;
    }
    core::hint::cold_path();
    executor.endless_waits.borrow_mut().insert(wait.sequence, false);
    Registration::Endless
}

/// A wait is stored between polls, so the compiler no longer knows the kind of its delay.
#[inline(always)]
fn end_of(agenda: &Agenda, delay: Delay) -> Result<f64, ErrorKind> {
    #[inline(never)]
    fn end_of_any(agenda: &Agenda, delay: Delay) -> Result<f64, ErrorKind> {
        agenda.time_after(delay)
    }

    match delay {
        Delay::Units(units) => agenda.time_after(Delay::Units(units)),
        other => end_of_any(agenda, other),
    }
}

impl Cause for Elapse {
    type Output = ();

    #[inline(always)]
    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        self.ends_at = end_of(&sim.state.agenda, self.delay)?;
        Ok(wake_at(executor, sim, wait, self.ends_at, ProcessEvent::Wake))
    }

    #[inline(always)]
    fn outcome(&mut self, _: &Rc<Executor>, ended: Option<&Registration>) -> Option<()> {
        ended.map(drop)
    }

    fn pause(&mut self, now: f64) -> bool {
        self.whole.get_or_insert(self.delay);
        self.delay = Delay::Units(self.ends_at - now);
        true
    }

    fn note_loss(&mut self, restarts: bool) {
        self.delay = self.whole.filter(|_| restarts).unwrap_or(self.delay);
    }

    fn make_up(&mut self, missed: &[MissedPause], agenda: &Agenda) -> bool {
        let (now, planned) = (agenda.now(), self.ends_at);
        for &MissedPause { from, to, restarts } in missed {
            if from < self.ends_at {
                self.pause(from);
                self.note_loss(restarts);
                let left = agenda.units(self.delay, TriggerKind::Timeout).unwrap_or_default();
                self.ends_at = time::snap(to.min(now) + left, 0.0);
            }
        }
        self.ends_at > planned.max(now) && self.pause(now)
    }
}

/// Is over at once, unless its process is paused.
pub(super) struct Unpaused;

impl Cause for Unpaused {
    type Output = ();

    fn begin(&mut self, _: &Executor, _: &mut Simulation, _: WaitId) -> Registered {
        unreachable!("it always has its outcome")
    }

    fn outcome(&mut self, _: &Rc<Executor>, _: Option<&Registration>) -> Option<()> {
        Some(())
    }
}

/// A time limit, which is only over when nothing else is left to happen in its instant.
struct Deadline(Delay);

impl Cause for Deadline {
    type Output = ();

    #[inline(always)]
    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let time = end_of(&sim.state.agenda, self.0)?;
        Ok(wake_at(executor, sim, wait, time, ProcessEvent::Deadline))
    }

    #[inline(always)]
    fn outcome(&mut self, _: &Rc<Executor>, ended: Option<&Registration>) -> Option<()> {
        ended.map(drop)
    }

    fn runs_on(&self) -> bool {
        true
    }
}

/// Waits until a time, which must not be in the past.
pub(super) struct Reach(pub f64);

impl Cause for Reach {
    type Output = ();

    #[inline(always)]
    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        Ok(wake_at(executor, sim, wait, self.0, ProcessEvent::Wake))
    }

    #[inline(always)]
    fn outcome(&mut self, _: &Rc<Executor>, ended: Option<&Registration>) -> Option<()> {
        ended.map(drop)
    }
}

/// Of [`Process::signal`](crate::Process::signal).
pub struct Hear(pub(super) Signal);

impl Cause for Hear {
    type Output = ();

    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let mut signal_waits = executor.signal_waits.borrow_mut();
        let key = WaitKey(signal_waits.vacant_key() as u32);
        let listener = sim.state.signals.get_mut().listen(self.0.key(), Listener::Process(key.0));
        signal_waits.insert(SignalWait { wait, listener });
        Ok(Registration::Signal(key))
    }

    #[inline]
    fn outcome(&mut self, _: &Rc<Executor>, ended: Option<&Registration>) -> Option<()> {
        ended.map(drop)
    }
}

/// Of [`Process::until`](crate::Process::until).
pub struct Until {
    condition: Condition,
    polling: Polling,
    /// The closure's name, if it may reach data behind a cell that no step is seen to touch.
    cells: Option<&'static str>,
    /// The closure's type if it captures nothing, since all such waits then give one answer.
    shared_as: Option<TypeId>,
}

impl Until {
    pub(super) fn new<W: 'static, F: Fn(&View<'_, Outside<W>>) -> bool + 'static>(
        condition: F,
    ) -> Self {
        let is_shared = size_of::<F>() == 0;
        Self {
            condition: Rc::new(move |sim| {
                condition(&sim.outside(&Stream::unused()).into_view(None))
            }),
            polling: Polling::Unmarked,
            // One shared test costs little, and a closure that owns something may own an `Rc`.
            cells: (is_shared || core::mem::needs_drop::<F>()).then(type_name::<F>),
            shared_as: is_shared.then(TypeId::of::<F>),
        }
    }
}

impl Wait<'_, Until> {
    /// Tests the condition at every instant, as `#[poll]` does in a chart. That is needed if it
    /// reads a static, or an atomic or `Mutex` in an agent.
    pub fn polled(mut self) -> Self {
        self.cause.polling = Polling::Always;
        self
    }

    /// Tests the condition only when something that it read through `cx` has been changed, as
    /// `#[poll(false)]` does in a chart.
    pub fn unpolled(mut self) -> Self {
        self.cause.polling = Polling::Never;
        self
    }
}

impl Cause for Until {
    type Output = ();

    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let mut condition_waits = executor.condition_waits.borrow_mut();
        let key = WaitKey(condition_waits.vacant_key() as u32);
        let watch =
            Watch { polling: self.polling, cells: self.cells, ..Watch::of(Owner::Until(key.0)) };
        let sharing = self
            .shared_as
            .filter(|_| !sim.state.agenda.avoids_short_cuts)
            .map(|closure| (closure, None));
        let watch = sim.state.arm(watch, sharing);
        condition_waits.insert(ConditionWait { condition: self.condition.clone(), wait, watch });
        Ok(Registration::Condition(key))
    }

    /// What holds during a pause may no longer hold after it.
    fn pause(&mut self, _: f64) -> bool {
        true
    }

    #[inline]
    fn outcome(&mut self, _: &Rc<Executor>, ended: Option<&Registration>) -> Option<()> {
        ended.map(drop)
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

    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let (id, slot) = (self.mailbox.raw, self.mailbox.raw.slot());
        if !(sim.state.accepts(id) && sim.state.agents.is_alive(id)) {
            return Err(ErrorKind::Misuse("`receive` names an agent that has been despawned"));
        }
        sim.state.agents.status(slot).raise(flags::AWAITED);
        executor.receivers.borrow_mut().join(slot, wait);
        Ok(Registration::Mailbox(slot))
    }

    fn outcome(&mut self, executor: &Rc<Executor>, _: Option<&Registration>) -> Option<A::Message> {
        let (id, slot) = (self.mailbox.raw, self.mailbox.raw.slot());
        let sim = &mut *executor.model.borrow().filter(|sim| sim.state.failure.check().is_ok())?;
        sim.insert_spawned_within_event();
        let state = &sim.state;
        if !(state.accepts(id)
            && state.agents.is_alive(id)
            && state.agents.status(slot).has(Flags::MAIL))
        {
            return None;
        }
        let mut agent = AgentBorrow::<A>::new(sim, slot);
        let mailbox = &mut agent.mailbox().0.messages;
        let message = mailbox.take_wanted(&mut self.unread, &mut self.wanted)?;
        if mailbox.len() == 0 {
            agent.state.agents.status(slot).lower(Flags::MAIL);
        }
        agent.state.notify(slot, TraceEvent::Consumed);
        executor.note_moved_goods();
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

waits_without_outcome!(Elapse Unpaused Deadline Reach Hear Until);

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

pub(super) async fn within<F: Future>(handle: &Handle, limit: Delay, wait: F) -> Option<F::Output> {
    match race(wait, Wait::new(handle, Deadline(limit))).await {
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
        within(self.handle, limit.into_delay(), self).await
    }
}
