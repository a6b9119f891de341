//! How processes seize.

use alloc::rc::Rc;
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::Process;
use super::scheduler::{Errand, Scheduler};
use super::task::NO_WAIT;
use super::wait::{Begun, Cause, Registration, Sleeper, Wait, poll};
use crate::resource::{Holder, Seizable, Seize};
use crate::sim::model::Sim;
use crate::sim::{Agent, AgentId};

/// No epoch is this one.
const NEVER: u64 = u64::MAX;

/// Units that a process holds. Dropping it releases them.
///
/// Dropping it at once and then going on to wait is an error, since `p.seize(..).await;` would
/// otherwise serve a customer without holding anything. Ending at once is fine.
#[must_use = "the units are released as soon as this is dropped"]
pub struct Allocation<R> {
    scheduler: Rc<Scheduler>,
    request: u32,
    /// The scheduler's epoch in which dropping it would be a mistake.
    granted_in: u64,
    resource: PhantomData<fn() -> R>,
}

impl<R> Allocation<R> {
    /// The resource that has granted the units.
    pub fn resource(&self) -> AgentId<R> {
        let granter = self.scheduler.resources.granter(self.request);
        AgentId::new(granter.unwrap_or_else(|| unreachable!("an allocation has been granted")))
    }

    /// Gives the units back.
    #[inline(always)]
    pub fn release(mut self) {
        self.granted_in = NEVER;
    }
}

impl<R> Drop for Allocation<R> {
    #[inline(always)]
    fn drop(&mut self) {
        self.scheduler.give_back(self.request, self.granted_in);
    }
}

impl Scheduler {
    #[inline(never)]
    fn give_back(&self, request: u32, granted_in: u64) {
        if granted_in == self.epoch.get() && !std::thread::panicking() {
            self.has_dropped_at_once.set(true);
            self.has_put_off.set(true);
        }
        self.send_on(Errand::Undo(Registration::Request(request), NO_WAIT));
    }
}

impl<R: Agent> fmt::Debug for Allocation<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Allocation").field(&self.resource()).finish()
    }
}

/// Of [`Process::seize`].
pub struct Grant<'p, R> {
    scheduler: &'p Rc<Scheduler>,
    seize: Seize<R>,
    /// Its key, once it has been made.
    request: u32,
}

impl<W: 'static> Process<W> {
    /// Waits for some units of a resource, or of any one member of a shared queue.
    #[inline(always)]
    pub fn seize<S: Seizable>(&self, from: S, units: u32) -> Wait<'_, Grant<'_, S::Resource>> {
        let grant =
            Grant { scheduler: &self.scheduler, seize: Seize::new(from, units), request: 0 };
        self.wait(grant)
    }
}

impl<R> Wait<'_, Grant<'_, R>> {
    /// As [`Seize::priority`].
    pub fn priority(mut self, priority: i32) -> Self {
        self.cause.seize.request.priority = priority;
        self
    }

    /// As [`Seize::tag`].
    pub fn tag(mut self, tag: impl Any) -> Self {
        self.cause.seize.request.set_tag(tag);
        self
    }
}

impl<R> Cause for Grant<'_, R> {
    type Output = Allocation<R>;

    #[inline(always)]
    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, sleeper: Sleeper) -> Begun {
        let Seize { target, request, .. } = &mut self.seize;
        let mut ledger = scheduler.resources.ledger.borrow_mut();
        let holder = Holder::Process(sleeper.key);
        self.request = ledger.ask(&sim.core, *target, request, holder, sleeper.ticket)?;
        Ok(Registration::Request(self.request))
    }

    #[inline(always)]
    fn outcome(&mut self, scheduler: &Scheduler, is_over: bool) -> Option<Allocation<R>> {
        is_over.then(|| Allocation {
            request: self.request,
            scheduler: self.scheduler.clone(),
            granted_in: scheduler.epoch.get(),
            resource: PhantomData,
        })
    }
}

impl<R> Future for Wait<'_, Grant<'_, R>> {
    type Output = Allocation<R>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Allocation<R>> {
        poll(self, context)
    }
}
