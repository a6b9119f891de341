//! The things that a [`Wait`] can be for. Processes make them, and there is no need to name them.

use alloc::rc::Rc;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::scheduler::Scheduler;
pub use super::seizing::Grant;
use super::wait::{Begun, Cause, Registration, Sleeper, Wait, poll};
use crate::chart::{Delay, Flags, Occurrence, Signal, TriggerKind};
use crate::sim::agent::Who;
use crate::sim::model::{AWAITED, Cast, Event, Sim};
use crate::sim::stream::StreamCells;
use crate::sim::{Agent, AgentId, ErrorKind, Outside, View};

/// Of [`Process::delay`](super::Process::delay).
pub struct Elapse {
    pub(super) delay: Delay,
    /// It is only over when nothing else is left to happen in its instant.
    pub(super) is_deadline: bool,
}

impl Cause for Elapse {
    type Output = ();

    #[inline(always)]
    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, sleeper: Sleeper) -> Begun {
        let time = sim.core.now() + sim.core.units(self.delay, TriggerKind::Timeout)?;
        if time < f64::INFINITY {
            let event = Event::Wake(sleeper.key, self.is_deadline.into());
            sim.core.calendar.get_mut().push(event.at(time, sleeper.ticket));
            return Ok(Registration::Entry);
        }
        core::hint::cold_path();
        scheduler.endless_delays.borrow_mut().insert(sleeper.ticket);
        Ok(Registration::Endless)
    }

    #[inline(always)]
    fn outcome(&mut self, _: &Scheduler, is_over: bool) -> Option<()> {
        is_over.then_some(())
    }
}

fn in_layer(index: u32) -> Who {
    let kind = Who::PROCESSES;
    Who { kind, index }
}

/// Of [`Process::signal`](super::Process::signal).
pub struct Hear(pub(super) Signal);

/// A wait for a signal that is under way.
#[derive(Clone, Copy)]
pub(super) struct Listener {
    pub sleeper: Sleeper,
    /// Its key in the model's audience.
    pub seat: u32,
}

impl Cause for Hear {
    type Output = ();

    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, sleeper: Sleeper) -> Begun {
        let mut listeners = scheduler.listeners.borrow_mut();
        let who = in_layer(listeners.vacant_key() as u32);
        let seat = sim.core.audience.get_mut().join(self.0, who);
        listeners.insert(Listener { sleeper, seat });
        Ok(Registration::Listener(who.index))
    }

    #[inline]
    fn outcome(&mut self, _: &Scheduler, is_over: bool) -> Option<()> {
        is_over.then_some(())
    }
}

type Condition = Rc<dyn Fn(&mut Sim) -> bool>;

/// Of [`Process::until`](super::Process::until).
pub struct Until {
    condition: Condition,
    is_polled: bool,
}

/// The condition of an `until` that is under way.
pub(super) struct Test {
    pub condition: Condition,
    pub sleeper: Sleeper,
    /// Its key among the model's watches.
    pub watch: u32,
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

    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, sleeper: Sleeper) -> Begun {
        let mut tests = scheduler.tests.borrow_mut();
        let who = in_layer(tests.vacant_key() as u32);
        tests.insert(Test {
            condition: self.condition.clone(),
            sleeper,
            watch: sim.core.watch_for_layer(who, self.is_polled),
        });
        Ok(Registration::Test(who.index))
    }

    #[inline]
    fn outcome(&mut self, _: &Scheduler, is_over: bool) -> Option<()> {
        is_over.then_some(())
    }
}

/// Of [`Process::receive`](super::Process::receive).
pub struct Receive<A, F> {
    mailbox: AgentId<A>,
    wanted: F,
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

    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, sleeper: Sleeper) -> Begun {
        let (address, who) = (self.mailbox.address, self.mailbox.address.who());
        if !(sim.core.accepts(address) && sim.core.is_alive(address)) {
            return Err(ErrorKind::Misuse("`receive` names an agent that has been despawned"));
        }
        sim.core.status(who).raise(AWAITED);
        scheduler.receivers.borrow_mut().insert((who, sleeper.ticket), sleeper.key);
        Ok(Registration::Receiver(who))
    }

    fn outcome(&mut self, scheduler: &Scheduler, _: bool) -> Option<A::Message> {
        let (address, who) = (self.mailbox.address, self.mailbox.address.who());
        let sim = &mut *scheduler.shelf.take().filter(|sim| sim.check().is_ok())?;
        sim.admit_expected();
        let core = &sim.core;
        if !(core.accepts(address) && core.is_alive(address) && core.status(who).has(Flags::MAIL)) {
            return None;
        }
        let mut cast = Cast::<A>::new(sim, who);
        let mailbox = &mut cast.backlog().0.mailbox;
        let message = mailbox.take_wanted(&mut self.unread, &mut self.wanted)?;
        if mailbox.len() == 0 {
            cast.core.status(who).lower(Flags::MAIL);
        }
        cast.core.announce(who, Occurrence::Consumed);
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
