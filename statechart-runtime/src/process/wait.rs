//! What all of a process's waits have in common.

use core::pin::Pin;
use core::task::{Context, Poll};

use super::scheduler::Scheduler;
use super::waiters::{Registration, Waiter, WaiterId};
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::Sim;

pub(super) type Begun = Result<Registration, ErrorKind>;

/// What a [`Wait`] waits for.
pub(super) trait Cause: Unpin {
    type Output;

    /// Arranges for the wait to be ended.
    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, id: WaiterId) -> Begun;

    /// What there is to be had, before the wait begins, during it, or once it is over.
    fn outcome(&mut self, scheduler: &Scheduler, is_over: bool) -> Option<Self::Output>;
}

/// Something that a process can `.await`. It begins when first awaited, and dropping it cancels it.
#[must_use = "a process only waits for this when it is awaited"]
pub struct Wait<'p, C> {
    pub(super) scheduler: &'p Scheduler,
    pub(super) cause: C,
    /// Its ticket is 0 unless the wait has begun and has not given its outcome.
    id: WaiterId,
}

impl<'p, C> Wait<'p, C> {
    #[inline(always)]
    pub(super) fn new(scheduler: &'p Scheduler, cause: C) -> Self {
        let id = WaiterId { key: 0, ticket: 0 };
        Self {
            scheduler,
            cause,
            id,
        }
    }
}

/// Polls a wait. The implementations of `Future` are apart, so that [`Cause`] stays private.
#[inline(always)]
pub(super) fn poll<C: Cause>(
    wait: Pin<&mut Wait<'_, C>>,
    context: &Context<'_>,
) -> Poll<C::Output> {
    let Wait {
        scheduler,
        cause,
        id,
    } = wait.get_mut();
    if id.ticket == 0 {
        scheduler.epoch.update(|epoch| epoch + 1);
        if let Some(outcome) = cause.outcome(scheduler, false) {
            return Poll::Ready(outcome);
        }
        let Some(mut sim) = scheduler.sim() else {
            scheduler.fail(ErrorKind::Misuse(super::INSIDE_WITH));
            return Poll::Pending;
        };
        let (ticket, waiters) = (sim.core.ticket(), &mut *scheduler.waiters.borrow_mut());
        let (key, waiter) = waiters.claim();
        *id = WaiterId { key, ticket };
        let begun = cause.begin(scheduler, &mut sim, *id);
        *waiter = Waiter {
            ticket,
            task: scheduler.current.task.get(),
            registration: begun
                .map_err(|kind| sim.core.fail(Who::NOBODY, kind))
                .unwrap_or_default(),
        };
        scheduler.current.waits.update(|waits| waits + 1);
    } else {
        let is_over = !scheduler.is_waiting(*id);
        if let Some(outcome) = cause.outcome(scheduler, is_over) {
            if !is_over {
                scheduler.cancel(*id);
            }
            id.ticket = 0;
            return Poll::Ready(outcome);
        }
    }
    if context.waker().data().addr() != scheduler.current.waker.get() {
        scheduler.keep_waker(id.key, context.waker());
    }
    Poll::Pending
}

impl<C> Drop for Wait<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.id.ticket != 0 {
            self.scheduler.cancel(self.id);
        }
    }
}
