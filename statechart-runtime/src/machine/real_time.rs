//! Driving a machine in real time, under tokio.

use core::future::poll_fn;
use core::ops::ControlFlow;
use core::pin::pin;
use core::task::{Context, Poll, ready};
use core::time::Duration;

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
    /// future is left. Messages that come too late for the chart stay in the channel. Dropping it loses
    /// nothing, and the machine's clock then stands still.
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
        if self.state().is_none() {
            self.start()?;
        }
        let mut timer = pin!(sleep_until(began));
        loop {
            // A chart that is never idle must not keep the other tasks of its thread from running.
            tokio::task::coop::consume_budget().await;
            let flow = poll_fn(|context| {
                self.catch_up(first + began.elapsed(), output)?;
                let mut has_acted = self.poll(context)?.is_ready();
                self.outputs().for_each(&mut *output);
                // The channel comes last, so that a chart that has just ended leaves its messages there.
                if is_open
                    && self.is_running()
                    && let Poll::Ready(message) = inbox.poll_message(context)
                {
                    (is_open, has_acted) = (message.is_some(), true);
                    if let Some(message) = message {
                        self.send(A::from_mail(message)).map_err(Into::<Error>::into)?;
                        self.outputs().for_each(&mut *output);
                    }
                }
                let deadline = self.next_deadline().and_then(|it| began.checked_add(it - first));
                if !self.is_running() || !is_open && deadline.is_none() && !self.is_awaiting() {
                    return Poll::Ready(Ok::<_, Error>(ControlFlow::Break(())));
                } else if !has_acted {
                    let Some(deadline) = deadline else { return Poll::Pending };
                    timer.as_mut().reset(deadline);
                    ready!(timer.as_mut().poll(context));
                }
                Poll::Ready(Ok(ControlFlow::Continue(())))
            });
            if flow.await?.is_break() {
                return Ok(());
            }
        }
    }

    /// Advances to `time` one instant after another, so that outputs do not pile up when it is late.
    fn catch_up(
        &mut self,
        time: Duration,
        output: &mut impl FnMut(A::Output),
    ) -> Result<(), Error> {
        loop {
            self.outputs().for_each(&mut *output);
            let next = self.next_deadline().map_or(time, |deadline| deadline.min(time));
            self.advance(next.saturating_sub(self.now()))?;
            if next == time {
                self.outputs().for_each(output);
                return Ok(());
            }
        }
    }
}
