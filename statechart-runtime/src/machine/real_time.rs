//! Driving a machine in real time, under tokio.

use core::future::poll_fn;
use core::pin::pin;
use core::task::{Context, Poll};

use tokio::sync::mpsc::{Receiver, UnboundedReceiver};
use tokio::time::{Instant, sleep_until};

use super::{IsWorld, Machine};
use crate::agent::code::RunsOn;
use crate::agent::{Chart, Error, MachineAgent};

/// The receiving end of a channel that [`Machine::drive`] takes messages from.
pub trait Inbox<M> {
    /// The next message, or `None` once there will be no more.
    fn poll_message(&mut self, context: &mut Context<'_>) -> Poll<Option<M>>;
}

impl<M> Inbox<M> for Receiver<M> {
    fn poll_message(&mut self, context: &mut Context<'_>) -> Poll<Option<M>> {
        self.poll_recv(context)
    }
}

impl<M> Inbox<M> for UnboundedReceiver<M> {
    fn poll_message(&mut self, context: &mut Context<'_>) -> Poll<Option<M>> {
        self.poll_recv(context)
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent, W: IsWorld<A::Shared>> Machine<C, A, W> {
    /// Runs the machine in real time: starts it if it never has, sends it what comes from `inbox`,
    /// keeps its clock up with tokio's, polls its futures, and hands each output to `output`.
    ///
    /// It ends when the chart has completed or stopped, or when the channel has closed and no timer or
    /// future is left. Dropping it loses nothing, and the machine's clock then stands still.
    ///
    /// It fails if the chart does, or if a message has to wait and there is no room for it.
    pub async fn drive(
        &mut self,
        inbox: &mut impl Inbox<A::Mail>,
        mut output: impl FnMut(A::Output),
    ) -> Result<(), Error> {
        let driven = self.drive_to_the_end(inbox, &mut output).await;
        self.outputs().for_each(output);
        driven
    }

    async fn drive_to_the_end(
        &mut self,
        inbox: &mut impl Inbox<A::Mail>,
        output: &mut impl FnMut(A::Output),
    ) -> Result<(), Error> {
        let (began, first, mut is_open) = (Instant::now(), self.now(), true);
        // This also gives the error of a machine that has failed before.
        if self.state().is_none() {
            self.start()?
        } else {
            self.advance(Default::default())?
        }
        let mut timer = pin!(sleep_until(began));
        loop {
            self.outputs().for_each(&mut *output);
            // A chart that is never idle must not keep the other tasks of its thread from running.
            tokio::task::coop::consume_budget().await;
            let deadline = self.next_deadline().and_then(|it| began.checked_add(it - first));
            if !self.is_running() || !is_open && deadline.is_none() && !self.is_awaiting() {
                return Ok(());
            }
            deadline.into_iter().for_each(|it| timer.as_mut().reset(it));
            let message = poll_fn(|context| {
                let has_result = self.in_own_world().poll_futures(context);
                let is_due = deadline.is_some() && timer.as_mut().poll(context).is_ready();
                match if is_open { inbox.poll_message(context) } else { Poll::Pending } {
                    Poll::Ready(message) => {
                        is_open = message.is_some();
                        Poll::Ready(message)
                    }
                    Poll::Pending if has_result || is_due => Poll::Ready(None),
                    Poll::Pending => Poll::Pending,
                }
            });
            let message = message.await;
            self.advance((first + began.elapsed()).saturating_sub(self.now()))?;
            self.in_own_world().fire_ended()?;
            if let Some(message) = message {
                self.send(A::from_mail(message)).map_err(Into::into)?;
            }
        }
    }
}
