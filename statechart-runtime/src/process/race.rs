//! Waiting for one of two things, and giving up.

use core::future::poll_fn;
use core::pin::pin;
use core::task::Poll;

use super::task::Task;
use super::waits::Elapse;
use super::{Process, Scheduler, Wait};
use crate::chart::{Delay, IntoDelay};

/// Which side of a [`race`](Process::race) ended first, and with what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner<A, B> {
    /// The first did.
    First(A),
    /// The second did.
    Second(B),
}

async fn race<A: Future, B: Future>(first: A, second: B) -> Winner<A::Output, B::Output> {
    let (mut first, mut second) = (pin!(first), pin!(second));
    let poll_both = poll_fn(|context| match first.as_mut().poll(context) {
        Poll::Ready(outcome) => Poll::Ready(Winner::First(outcome)),
        Poll::Pending => second.as_mut().poll(context).map(Winner::Second),
    });
    poll_both.await
}

async fn within<F: Future>(
    (scheduler, task): (&Scheduler, &Task),
    limit: Delay,
    wait: F,
) -> Option<F::Output> {
    let deadline = Elapse { delay: limit, is_deadline: true };
    match race(wait, Wait::new(scheduler, task, deadline)).await {
        Winner::First(outcome) => Some(outcome),
        Winner::Second(()) => None,
    }
}

impl<W: 'static> Process<W> {
    /// Waits for whichever of two waits or async blocks ends first, and cancels the other.
    pub async fn race<A: Future, B: Future>(
        &self,
        first: A,
        second: B,
    ) -> Winner<A::Output, B::Output> {
        race(first, second).await
    }

    /// As [`Wait::within`], for a whole async block.
    pub async fn within<F: Future>(&self, limit: impl IntoDelay, waits: F) -> Option<F::Output> {
        let task = self.scheduler.tasks.get(self.task);
        within((&self.scheduler, task), limit.into_delay(), waits).await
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
        within((self.scheduler, self.task), limit.into_delay(), self).await
    }
}
