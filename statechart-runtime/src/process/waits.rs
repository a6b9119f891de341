//! The things that a [`Wait`] can be for. Processes make them, and there is no need to name them.

use alloc::rc::Rc;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::tasks::Role;
use super::{Cause, Registration, Scheduler, Test, Wait, poll};
use crate::chart::{Delay, Flags, Occurrence, Signal, TriggerKind};
pub use crate::resource::Grant;
use crate::sim::agent::Who;
use crate::sim::model::{AWAITED, Cast, Core, Event, Sim};
use crate::sim::stream::StreamCells;
use crate::sim::{Agent, AgentId, ErrorKind, Outside, View};

type Begun = Result<Registration, ErrorKind>;

impl Scheduler {
    #[inline(always)]
    fn describe(&self, waiter: u32, role: Role, order: u64) {
        let waiter = &mut self.tasks.borrow_mut().waiters[waiter as usize];
        (waiter.role, waiter.order) = (role, order);
    }
}

/// Of [`Process::delay`](super::Process::delay).
pub struct Elapse {
    delay: Delay,
    role: Role,
}

impl Elapse {
    #[inline]
    pub(super) fn plain(delay: Delay) -> Self {
        let role = Role::Plain;
        Self { delay, role }
    }

    pub(super) fn deadline(delay: Delay) -> Self {
        let role = Role::Deadline;
        Self { delay, role }
    }
}

impl Cause for Elapse {
    type Output = ();
    const USES_UP_REGISTRATION: bool = true;

    #[inline]
    fn outcome(&mut self, _: &Scheduler, _: &mut Sim, is_woken: bool) -> Option<()> {
        is_woken.then_some(())
    }

    #[inline(always)]
    fn begin(&mut self, scheduler: &Scheduler, core: &Core, waiter: u32) -> Begun {
        let time = core.now() + core.units(self.delay, TriggerKind::Timeout)?;
        if time == f64::INFINITY {
            return Ok(Registration::Nothing);
        }
        let entry = Event::Layer(waiter).at(time, core.ticket());
        scheduler.describe(waiter, self.role, entry.order);
        core.push(entry);
        Ok(Registration::Entry)
    }
}

/// Of [`Process::signal`](super::Process::signal).
pub struct Hear(pub(super) Signal);

impl Cause for Hear {
    type Output = ();

    fn outcome(&mut self, _: &Scheduler, _: &mut Sim, is_woken: bool) -> Option<()> {
        is_woken.then_some(())
    }

    fn begin(&mut self, scheduler: &Scheduler, core: &Core, waiter: u32) -> Begun {
        scheduler.describe(waiter, Role::Listener, core.ticket());
        let key = core
            .audience
            .borrow_mut()
            .join(self.0, Who::in_layer(waiter));
        Ok(Registration::Listener(key))
    }
}

/// Of [`Process::until`](super::Process::until).
pub struct Until {
    condition: Rc<dyn Fn(&mut Sim) -> bool>,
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

    fn outcome(&mut self, _: &Scheduler, _: &mut Sim, is_woken: bool) -> Option<()> {
        is_woken.then_some(())
    }

    fn begin(&mut self, scheduler: &Scheduler, core: &Core, waiter: u32) -> Begun {
        let condition = self.condition.clone();
        let key = scheduler.add_test(core, Test::Until { waiter, condition }, self.is_polled);
        Ok(Registration::Test(key))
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
        Self {
            mailbox,
            wanted,
            unread: 0,
        }
    }
}

/// The closure is never pinned.
impl<A, F> Unpin for Receive<A, F> {}

impl<A: Agent, F: FnMut(&A::Message) -> bool> Cause for Receive<A, F> {
    type Output = A::Message;

    fn outcome(&mut self, _: &Scheduler, sim: &mut Sim, _: bool) -> Option<A::Message> {
        let (address, who) = (self.mailbox.address, self.mailbox.address.who());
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

    fn begin(&mut self, scheduler: &Scheduler, core: &Core, waiter: u32) -> Begun {
        let (who, ticket) = (self.mailbox.address.who(), core.ticket());
        if !core.is_alive(self.mailbox.address) {
            return Err(ErrorKind::Misuse(
                "`receive` names an agent that has been despawned",
            ));
        }
        core.status(who).raise(AWAITED);
        scheduler
            .receivers
            .borrow_mut()
            .insert((who, ticket), waiter);
        Ok(Registration::Receiver(who, ticket))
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
