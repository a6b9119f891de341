//! What all of a process's waits have in common.

use core::pin::Pin;
use core::task::{Context, Poll};

use super::scheduler::{Errand, Scheduler};
use super::task::{NO_WAIT, Task};
use super::{INSIDE_WITH, Process};
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::Sim;
pub(super) use crate::sim::model::Sleeper;

/// What has to be undone in the model when a wait is cancelled.
#[derive(Clone, Copy)]
pub(super) enum Registration {
    Nothing,
    /// A delay of infinite length.
    Endless,
    /// A calendar entry, which is left to stand for nothing.
    Entry,
    Request(u32),
    Listener(u32),
    Test(u32),
    Receiver(Who),
}

pub(super) type Begun = Result<Registration, ErrorKind>;

/// What a [`Wait`] waits for.
pub(super) trait Cause: Unpin {
    type Output;

    /// Arranges for the wait to be ended.
    fn begin(&mut self, scheduler: &Scheduler, sim: &mut Sim, sleeper: Sleeper) -> Begun;

    /// What there is to be had before the wait begins or during it, and else once it is over.
    fn outcome(&mut self, scheduler: &Scheduler, is_over: bool) -> Option<Self::Output>;
}

/// Something that a process can `.await`. It begins when first awaited, and dropping it cancels it.
#[must_use = "a process only waits for this when it is awaited"]
pub struct Wait<'p, C> {
    pub(super) scheduler: &'p Scheduler,
    pub(super) task: &'p Task,
    pub(super) cause: C,
    /// From when it begins until it gives its outcome.
    ticket: u64,
    registration: Registration,
}

impl<W> Process<W> {
    #[inline(always)]
    pub(super) fn wait<C>(&self, cause: C) -> Wait<'_, C> {
        Wait::new(&self.scheduler, self.scheduler.tasks.get(self.task), cause)
    }
}

impl<'p, C> Wait<'p, C> {
    #[inline(always)]
    pub(super) fn new(scheduler: &'p Scheduler, task: &'p Task, cause: C) -> Self {
        Self { scheduler, task, cause, ticket: NO_WAIT, registration: Registration::Nothing }
    }
}

/// Polls a wait. The implementations of `Future` are apart, so that [`Cause`] stays private.
#[inline(always)]
pub(super) fn poll<C: Cause>(
    wait: Pin<&mut Wait<'_, C>>,
    context: &Context<'_>,
) -> Poll<C::Output> {
    let wait = wait.get_mut();
    let (scheduler, task) = (wait.scheduler, wait.task);
    if wait.ticket == NO_WAIT {
        scheduler.epoch.update(|epoch| epoch + 1);
        if let Some(outcome) = wait.cause.outcome(scheduler, false) {
            return Poll::Ready(outcome);
        }
        let Some(mut sim) = scheduler.shelf.take() else {
            scheduler.fail(ErrorKind::Misuse(INSIDE_WITH));
            return Poll::Pending;
        };
        let (key, ticket) = (task.key, sim.core.ticket());
        wait.ticket = ticket;
        task.add_wait(ticket);
        match wait.cause.begin(scheduler, &mut sim, Sleeper { key, ticket }) {
            Ok(registration) => wait.registration = registration,
            Err(kind) => sim.core.fail(Who::NOBODY, kind),
        }
    } else {
        let is_over = !task.is_waiting(wait.ticket);
        if let Some(outcome) = wait.cause.outcome(scheduler, is_over) {
            if !is_over {
                scheduler.cancel(task, wait.ticket, wait.registration);
            }
            wait.ticket = NO_WAIT;
            return Poll::Ready(outcome);
        }
    }
    if context.waker().data().addr() != scheduler.waker.get() {
        task.keep_waker(wait.ticket, context.waker());
    }
    Poll::Pending
}

impl<C> Drop for Wait<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.ticket != NO_WAIT {
            self.scheduler.cancel(self.task, self.ticket, self.registration);
        }
    }
}

impl Scheduler {
    #[inline(never)]
    fn cancel(&self, task: &Task, ticket: u64, registration: Registration) {
        // A grant that was never collected has to be given back.
        if task.cancel_wait(ticket) || matches!(registration, Registration::Request(_)) {
            self.send_on(Errand::Undo(registration, ticket));
        }
    }
}
