//! How a process waits for units of a resource, and holds them.

use alloc::rc::Rc;
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::Handle;
use super::executor::{DeferredOp, Executor, INSIDE_WITH, Registration};
use super::task::NO_WAIT;
use super::wait::{Cause, Registered, Wait, poll};
use crate::agent::{Agent, AgentId, ErrorKind, View};
use crate::model::{Simulation, TaskId, WaitId};
use crate::resource::{
    AgentResource, Demand, Holder, RequestId, Requester, Seizable, SeizableParts, Seize,
    for_each_tuple,
};

/// An epoch that the executor never reaches.
const NEVER: u64 = u64::MAX;

/// Units that a process holds. Dropping it releases them.
///
/// Dropping it at once and then going on to wait is an error, since `p.seize(..).await;` would
/// otherwise serve a customer without holding anything. Ending at once is fine.
#[must_use = "the units are released as soon as this is dropped"]
pub struct Allocation<R> {
    executor: Rc<Executor>,
    /// A whole word, since moving an allocation that has just been stored in parts stalls.
    request: u64,
    /// The executor's epoch at the grant, which shows whether the process has waited since.
    granted_in: u64,
    resource: PhantomData<fn() -> R>,
}

impl<R> Allocation<R> {
    /// The resource that has granted the units, which after a pre-emption may be another member.
    pub fn resource(&self) -> AgentId<R> {
        let server = self.executor.resources.table.borrow().granted_by(self.request());
        AgentId::new(server.unwrap_or_else(|| unreachable!("an allocation has been granted")))
    }

    #[inline(always)]
    fn new(executor: &Rc<Executor>, request: RequestId) -> Self {
        let granted_in = executor.epoch.get();
        Self {
            executor: executor.clone(),
            request: request.0.into(),
            granted_in,
            resource: PhantomData,
        }
    }

    #[inline(always)]
    fn request(&self) -> RequestId {
        RequestId(self.request as u32)
    }

    /// Whether its units have been taken by pre-emption, and not yet given back.
    pub fn is_preempted(&self) -> bool {
        self.executor.resources.table.borrow().is_preempted(self.request())
    }

    /// Waits until its units are pre-empted. Race this against the work, and release the allocation
    /// to do something else: for as long as it waits for its units, other waits are paused.
    pub async fn preempted(&self) {
        let Some(task) = self.executor.running() else { return core::future::pending().await };
        self.pass_to(&self.executor, task);
        let task = self.executor.tasks.get(task).shared();
        Wait::new(&Handle { executor: self.executor.clone(), task }, Preempted(self.request()))
            .await
    }

    pub(super) fn pass_to(&self, executor: &Rc<Executor>, task: TaskId) {
        match executor.model.borrow() {
            _ if !Rc::ptr_eq(executor, &self.executor) => executor.fail(ErrorKind::ForeignId),
            Some(sim) => {
                let owner = executor.tasks.get(task).requester();
                executor.resources.table.borrow_mut().adopt(&sim.state, self.request(), task, owner)
            }
            None => executor.fail(ErrorKind::Misuse(INSIDE_WITH)),
        }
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
        self.executor.release(self.request(), self.granted_in);
    }
}

impl Executor {
    #[inline(always)]
    fn holder(&self, task: TaskId) -> (Holder, Requester) {
        (Holder::Process(task), self.tasks.get(task).requester())
    }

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
pub struct Grant<R>(pub(super) Seize<R>);

/// The settings of a [`Seize`], for each demand of a wait.
macro_rules! settings {
    () => {
        /// As [`Seize::priority`].
        #[inline]
        pub fn priority(self, priority: i32) -> Self {
            self.with_each(|demand| demand.set_priority(priority))
        }

        /// As [`Seize::preempting`].
        pub fn preempting(self) -> Self {
            self.with_each(|demand| demand.options().preempts = true)
        }

        /// As [`Seize::protected`].
        pub fn protected(self) -> Self {
            self.with_each(|demand| demand.options().is_protected = true)
        }

        /// As [`Seize::restarting`]: a delay that is interrupted starts again in full.
        pub fn restarting(self) -> Self {
            self.with_each(|demand| demand.options().restarts = true)
        }
    };
}

impl<R: AgentResource> Wait<'_, Grant<R>> {
    settings!();

    /// As [`Seize::tag`].
    pub fn tag(self, tag: impl Any) -> Self {
        self.with_each(|demand| demand.set_tag(tag))
    }

    /// As [`Seize::by_key`].
    pub fn by_key(self, key: impl Fn(&R, &View<'_, R>) -> f64 + 'static) -> Self {
        self.with_each(|demand| demand.set_key(key))
    }

    #[inline]
    fn with_each(mut self, change: impl FnOnce(&mut Demand)) -> Self {
        change(&mut self.cause.0.demand);
        self
    }
}

impl<R> Cause for Grant<R> {
    type Output = Allocation<R>;

    #[inline(always)]
    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let mut table = executor.resources.table.borrow_mut();
        let holder = executor.holder(wait.task);
        table
            .enqueue(&sim.state, &mut self.0.demand, holder, wait.sequence)
            .map(Registration::Request)
    }

    #[inline(always)]
    fn outcome(
        &mut self,
        executor: &Rc<Executor>,
        ended: Option<&Registration>,
    ) -> Option<Allocation<R>> {
        let Registration::Request(request) = *ended? else { return None };
        Some(Allocation::new(executor, request))
    }
}

impl<R> Future for Wait<'_, Grant<R>> {
    type Output = Allocation<R>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Allocation<R>> {
        poll(self, context)
    }
}

/// Of [`Allocation::preempted`].
struct Preempted(RequestId);

impl Cause for Preempted {
    type Output = ();

    /// A process is polled whenever it is pre-empted.
    fn begin(&mut self, executor: &Executor, _: &mut Simulation, wait: WaitId) -> Registered {
        executor.endless_waits.borrow_mut().insert(wait.sequence, true);
        Ok(Registration::Endless)
    }

    fn outcome(&mut self, executor: &Rc<Executor>, _: Option<&Registration>) -> Option<()> {
        executor.resources.table.borrow().is_preempted(self.0).then_some(())
    }

    fn runs_on(&self) -> bool {
        true
    }
}

impl Future for Wait<'_, Preempted> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        poll(self, context)
    }
}

/// A tuple of two to six [`Seizable`]s, for [`Process::seize_all`](crate::Process::seize_all).
pub trait SeizableTogether: SeizableParts {
    /// An [`Allocation`] for each part.
    type Allocations;

    #[doc(hidden)]
    fn allocations(parts: GrantedParts<'_>) -> Self::Allocations;
}

#[doc(hidden)]
pub struct GrantedParts<'a>(&'a Rc<Executor>, &'a [RequestId]);

macro_rules! tuple_has_allocations {
    ($len:literal: $($part:ident $index:tt),*) => {
        impl<$($part: Seizable),*> SeizableTogether for ($($part,)*) {
            type Allocations = ($(Allocation<$part::Resource>,)*);

            fn allocations(GrantedParts(executor, parts): GrantedParts<'_>) -> Self::Allocations {
                ($(Allocation::new(executor, parts[$index]),)*)
            }
        }
    };
}

for_each_tuple!(tuple_has_allocations);

/// Of [`Process::seize_all`](crate::Process::seize_all).
pub struct JointGrant<S: SeizableTogether>(pub(super) S::Parts);

impl<S: SeizableTogether> Wait<'_, JointGrant<S>> {
    settings!();

    fn with_each(mut self, change: impl FnMut(&mut Demand)) -> Self {
        self.cause.0.as_mut().iter_mut().for_each(change);
        self
    }
}

impl<S: SeizableTogether> Cause for JointGrant<S> {
    type Output = S::Allocations;

    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let mut table = executor.resources.table.borrow_mut();
        let holder = executor.holder(wait.task);
        table
            .enqueue_all(&sim.state, self.0.as_mut(), holder, wait.sequence)
            .map(Registration::Request)
    }

    fn outcome(
        &mut self,
        executor: &Rc<Executor>,
        ended: Option<&Registration>,
    ) -> Option<S::Allocations> {
        let Registration::Request(first) = *ended? else { return None };
        let parts = executor.resources.table.borrow_mut().split(first);
        Some(S::allocations(GrantedParts(executor, &parts)))
    }
}

impl<S: SeizableTogether> Future for Wait<'_, JointGrant<S>> {
    type Output = S::Allocations;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<S::Allocations> {
        poll(self, context)
    }
}
