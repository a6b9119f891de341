//! How a process waits for units of a resource, and holds them.

use alloc::rc::Rc;
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::executor::{DeferredOp, Executor, Registration};
use super::task::NO_WAIT;
use super::wait::{Cause, Registered, Wait, poll};
use crate::agent::{Agent, AgentId};
use crate::model::{Simulation, WaitId};
use crate::resource::{Holder, RequestId, Seize};

/// An epoch that the executor never reaches.
const NEVER: u64 = u64::MAX;

/// Units that a process holds. Dropping it releases them.
///
/// Dropping it at once and then going on to wait is an error, since `p.seize(..).await;` would
/// otherwise serve a customer without holding anything. Ending at once is fine.
#[must_use = "the units are released as soon as this is dropped"]
pub struct Allocation<R> {
    executor: Rc<Executor>,
    request: RequestId,
    /// The executor's epoch at the grant, which shows whether the process has waited since.
    granted_in: u64,
    resource: PhantomData<fn() -> R>,
}

impl<R> Allocation<R> {
    /// The resource that has granted the units.
    pub fn resource(&self) -> AgentId<R> {
        let server = self.executor.resources.granted_by(self.request);
        AgentId::new(server.unwrap_or_else(|| unreachable!("an allocation has been granted")))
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
        self.executor.release(self.request, self.granted_in);
    }
}

impl Executor {
    #[inline(never)]
    fn release(&self, request: RequestId, granted_in: u64) {
        if granted_in == self.epoch.get() && !std::thread::panicking() {
            self.has_dropped_at_once.set(true);
            self.has_deferred.set(true);
        }
        self.submit(DeferredOp::Deregister(Registration::Request(request), NO_WAIT));
    }
}

impl<R: Agent> fmt::Debug for Allocation<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Allocation").field(&self.resource()).finish()
    }
}

/// Of [`Process::seize`](crate::Process::seize).
pub struct Grant<'p, R> {
    pub(super) executor: &'p Rc<Executor>,
    pub(super) seize: Seize<R>,
    /// Set when the wait begins.
    pub(super) request: RequestId,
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
    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let mut table = executor.resources.table.borrow_mut();
        let holder = Holder::Process(wait.task);
        self.request = table.enqueue(&sim.state, &mut self.seize, holder, wait.sequence)?;
        Ok(Registration::Request(self.request))
    }

    #[inline(always)]
    fn outcome(&mut self, executor: &Executor, is_over: bool) -> Option<Allocation<R>> {
        is_over.then(|| Allocation {
            request: self.request,
            executor: self.executor.clone(),
            granted_in: executor.epoch.get(),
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
