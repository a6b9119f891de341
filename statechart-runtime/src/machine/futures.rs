//! Polling the futures of a machine's `onAwait` triggers.

use core::future::poll_fn;
use core::task::{Context, Poll};
use core::time::Duration;

use super::host::MachineHost;
use super::state::FAILED;
use super::{IsWorld, Lent, Machine};
use crate::agent::code::RunsOn;
use crate::agent::future::StoredFuture;
use crate::agent::{Chart, Error, MachineAgent};
use crate::storage::Len;

impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    /// Polls the future of each armed `onAwait`, and fires the triggers of those that have ended, at
    /// the machine's present time. It is ready if any had, and otherwise they keep the waker.
    ///
    /// Any call that runs the chart may make new futures, so poll again after each.
    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Error>>
    where
        W: IsWorld<A::Shared>,
    {
        self.in_own_world().poll(context)
    }

    /// Waits until [`poll`](Self::poll) is ready. Nothing is lost if it is dropped before.
    pub async fn awaited(&mut self) -> Result<(), Error>
    where
        W: IsWorld<A::Shared>,
    {
        poll_fn(|context| self.poll(context)).await
    }

    /// Whether an `onAwait` is waiting for its future.
    pub fn is_awaiting(&self) -> bool {
        self.is_running() && self.state.futures.iter().any(Option::is_some)
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> Lent<'_, '_, C, A> {
    /// As [`Machine::poll`].
    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        if self.poll_futures(context) || self.state.flags.any(FAILED) {
            return Poll::Ready(self.fire_ended());
        }
        Poll::Pending
    }

    /// Says whether any has ended.
    fn poll_futures(&mut self, context: &mut Context<'_>) -> bool {
        let has_failed = self.state.flags.any(FAILED);
        let futures = self.state.futures.iter_mut().flatten().filter(|_| !has_failed);
        futures.fold(false, |any, future| future.task().poll(context) | any)
    }

    /// Fires the triggers of those that have ended, by way of their timers.
    fn fire_ended(&mut self) -> Result<(), Error> {
        let mut host = MachineHost::<C, A, false>::new(self.state, self.world);
        for slot in 0..C::Subscriptions::LEN {
            let state = host.state_mut();
            if let (Some(future), Some(subscription)) =
                (&mut state.futures[slot], state.subscriptions[slot])
                && future.task().has_ended()
            {
                let now = state.now();
                host.set_timer(subscription.trigger, now);
            }
        }
        drop(host);
        self.advance(Duration::ZERO)
    }
}
