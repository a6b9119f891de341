//! What all waits have in common: they register when first polled, and cancel when dropped.

use alloc::rc::Rc;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::Handle;
use super::executor::{DeferredOp, Executor, INSIDE_WITH, Registration};
use super::pauses::MissedPause;
use super::task::{NO_WAIT, Task};
use crate::agent::ErrorKind;
use crate::model::{Agenda, Simulation, WaitId};

pub(super) type Registered = Result<Registration, ErrorKind>;

/// What a [`Wait`] waits for.
pub(super) trait Cause: Unpin {
    type Output;

    /// Registers the wait with whatever will end it.
    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered;

    /// The result, if there is one yet. Asked at every poll, and given what the wait has registered
    /// once the model has ended it.
    fn outcome(
        &mut self,
        executor: &Rc<Executor>,
        ended: Option<&Registration>,
    ) -> Option<Self::Output>;

    /// Whether it can end while its process is paused by pre-emption.
    fn runs_on(&self) -> bool {
        false
    }

    /// Its process is paused. Says whether to cancel it now, and begin it again after the pause.
    fn pause(&mut self, _now: f64) -> bool {
        false
    }

    /// Follows that, and every further loss in the pause, whether the wait is open or not.
    fn note_loss(&mut self, _restarts: bool) {}

    /// Allows for pauses in which it was not polled. Says whether to cancel it and begin it again.
    fn make_up(&mut self, _missed: &[MissedPause], _: &Agenda) -> bool {
        false
    }
}

/// Something that a process can `.await`. It begins when first awaited, and dropping it cancels it.
#[must_use = "a process only waits for this when it is awaited"]
pub struct Wait<'p, C> {
    pub(super) handle: &'p Handle,
    pub(super) cause: C,
    /// `NO_WAIT` before it begins and after it has given its outcome.
    sequence: u64,
    registration: Registration,
}

impl<'p, C> Wait<'p, C> {
    #[inline]
    pub(super) fn new(handle: &'p Handle, cause: C) -> Self {
        Self { handle, cause, sequence: NO_WAIT, registration: Registration::Nothing }
    }
}

/// Polls a wait. Each kind implements `Future` itself, so that [`Cause`] stays private.
#[inline(always)]
pub(super) fn poll<C: Cause>(
    wait: Pin<&mut Wait<'_, C>>,
    context: &Context<'_>,
) -> Poll<C::Output> {
    let wait = wait.get_mut();
    if wait.handle.task.is_paused.get() { poll_paused(wait, context) } else { go_on(wait, context) }
}

#[inline(always)]
fn go_on<C: Cause>(wait: &mut Wait<'_, C>, context: &Context<'_>) -> Poll<C::Output> {
    if wait.sequence == NO_WAIT { begin(wait, context) } else { resume(wait, context) }
}

#[inline(always)]
fn begin<C: Cause>(wait: &mut Wait<'_, C>, context: &Context<'_>) -> Poll<C::Output> {
    let Handle { executor: shared, task } = wait.handle;
    let (executor, task) = (&**shared, &**task);
    executor.epoch.update(|epoch| epoch + 1);
    if let Some(outcome) = wait.cause.outcome(shared, None) {
        return Poll::Ready(outcome);
    }
    let Some(mut sim) = executor.model.borrow() else {
        executor.fail(ErrorKind::Misuse(INSIDE_WITH));
        return Poll::Pending;
    };
    let sequence = sim.state.agenda.next_sequence().0;
    wait.sequence = sequence;
    task.add_wait(sequence);
    match wait.cause.begin(executor, &mut sim, WaitId { task: task.id, sequence }) {
        Ok(registration) => wait.registration = registration,
        Err(kind) => _ = sim.state.fail(None, kind),
    }
    drop(sim);
    suspend(wait, executor, context)
}

#[inline(always)]
fn resume<C: Cause>(wait: &mut Wait<'_, C>, context: &Context<'_>) -> Poll<C::Output> {
    let Handle { executor, task } = wait.handle;
    let is_over = task.is_over(wait.sequence);
    let Some(outcome) = wait.cause.outcome(executor, is_over.then_some(&wait.registration)) else {
        return suspend(wait, executor, context);
    };
    if !is_over {
        executor.cancel(task, wait.sequence, wait.registration);
    }
    wait.sequence = NO_WAIT;
    Poll::Ready(outcome)
}

#[inline(always)]
fn suspend<C, T>(wait: &Wait<'_, C>, executor: &Executor, context: &Context<'_>) -> Poll<T> {
    if context.waker().data().addr() != executor.waker.get() {
        wait.handle.task.keep_waker(wait.sequence, context.waker());
    }
    Poll::Pending
}

/// It does not go back into the common path, which can so keep a new wait's fields in registers.
#[cold]
#[inline(never)]
fn poll_paused<C: Cause>(wait: &mut Wait<'_, C>, context: &Context<'_>) -> Poll<C::Output> {
    let Handle { executor, task } = wait.handle;
    if let Some(missed) = executor.take_missed_pauses(task, wait.sequence)
        && wait.cause.make_up(&missed, &executor.borrow_model().state.agenda)
    {
        executor.cancel(task, core::mem::replace(&mut wait.sequence, NO_WAIT), wait.registration);
    }
    let Some(restarts) = executor.pause_of(task).filter(|_| !wait.cause.runs_on()) else {
        return go_on(wait, context);
    };
    let is_open = wait.sequence != NO_WAIT && task.is_waiting(wait.sequence);
    if is_open && wait.cause.pause(executor.now.get()) {
        executor.cancel(task, core::mem::replace(&mut wait.sequence, NO_WAIT), wait.registration);
    }
    wait.cause.note_loss(restarts);
    executor.hold_back(task, wait.sequence, context.waker());
    Poll::Pending
}

impl<C> Drop for Wait<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.sequence != NO_WAIT {
            self.handle.executor.cancel(&self.handle.task, self.sequence, self.registration);
        }
    }
}

impl Executor {
    #[cold]
    #[inline(never)]
    fn cancel(&self, task: &Task, sequence: u64, registration: Registration) {
        if task.is_paused.get() {
            self.take_missed_pauses(task, sequence);
        }
        // A grant that was never collected has to be given back.
        if task.cancel_wait(sequence) || matches!(registration, Registration::Request(_)) {
            self.submit(DeferredOp::Deregister(registration, sequence));
        }
    }
}
