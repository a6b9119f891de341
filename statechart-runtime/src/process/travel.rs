//! How a process, or a state through `onAwait`, moves an agent through a space.

use alloc::rc::Rc;
use core::cell::Cell;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::Process;
use super::executor::{DeferredOp, Executor, Registration};
use super::task::NO_WAIT;
use super::wait::{Cause, Registered, Wait, poll};
use crate::agent::id::RawAgentId;
use crate::agent::{Agent, AgentId, Cx};
use crate::engine::Sequence;
use crate::model::{Event, ProcessEvent, Simulation, WaitId};
use crate::resource::RequestId;
use crate::space::{Destination, Goal, Leg, Place, Terrain, halt};

/// Stops its agent when it is dropped.
struct Journey<'p> {
    executor: &'p Executor,
    agent: RawAgentId,
    goal: Goal,
    speed: f64,
    /// The wait of the trip under way, or `NO_WAIT`.
    trip: Cell<u64>,
    /// Once it has been paused: any request by which its process held the agent, and lost it.
    pause: Cell<Option<Option<RequestId>>>,
    /// The agent has gone during a pause, or has been exchanged for another member of its queue.
    is_abandoned: Cell<bool>,
}

impl Drop for Journey<'_> {
    fn drop(&mut self) {
        if self.trip.get() != NO_WAIT {
            self.executor.submit(DeferredOp::Deregister(Registration::Trip, self.trip.get()));
        }
    }
}

/// Waits until the end of a line or a link. For an agent that is at its goal, that takes no time.
struct NextTrip<'j>(&'j Journey<'j>);

impl Cause for NextTrip<'_> {
    type Output = ();

    fn begin(&mut self, executor: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let (Journey { agent, goal, speed, trip, .. }, state) = (self.0, &sim.state);
        if let Some(held) = self.0.pause.take() {
            let table = executor.resources.table.borrow();
            let is_exchanged = held.is_some_and(|id| table.granted_by(id) != Some(*agent));
            self.0.is_abandoned.set(is_exchanged || !goal.is_open_to(state, *agent));
        }
        let leg =
            (!self.0.is_abandoned.get()).then_some(Leg { agent: *agent, speed: *speed, wait });
        let end = leg.and_then(|leg| goal.set_out(state, leg));
        trip.set(end.map_or(NO_WAIT, |_| wait.sequence));
        let wake = Event::Process(ProcessEvent::Wake(wait.task));
        match end.unwrap_or(state.now()) {
            f64::INFINITY => Ok(Registration::Nothing),
            end => {
                state.agenda.push(wake.at(end, Sequence(wait.sequence)));
                Ok(Registration::Delay)
            }
        }
    }

    fn outcome(&mut self, _: &Rc<Executor>, ended: Option<&Registration>) -> Option<()> {
        ended.map(drop)
    }

    fn pause(&mut self, _: f64) -> bool {
        halt(&self.0.executor.borrow_model().state, self.0.trip.get())
    }

    fn note_loss(&mut self, _: bool) {
        let Journey { executor, agent, pause, .. } = self.0;
        let (table, task) =
            (executor.resources.table.borrow(), executor.tasks.get(executor.current.get()));
        let lost = table.losses(task.requester()).find(|&id| table.granted_by(id) == Some(*agent));
        pause.set(Some(pause.get().flatten().or(lost)));
    }
}

impl Future for Wait<'_, NextTrip<'_>> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        poll(self, context)
    }
}

impl<W: 'static> Process<W> {
    /// Moves an agent at a speed: straight to a point of a plane, or along a shortest path to a node
    /// of a network. If `to` is an agent, that is where it is as the journey begins. Dropping the
    /// wait stops the agent where it is.
    ///
    /// Gives `true` on arrival, and `false` as soon as the agent is placed elsewhere, is removed,
    /// completes or is despawned on the way. So it does if the agent is a resource that is
    /// pre-empted, and the process is given another.
    pub async fn travel<A: Agent, T: Terrain>(
        &self,
        agent: AgentId<A>,
        space: T,
        to: impl Place<T::Target>,
        speed: f64,
    ) -> bool {
        self.journey(agent.raw, space.destination(to.site()), speed).await
    }

    async fn journey(&self, agent: RawAgentId, to: Destination, speed: f64) -> bool {
        let goal = self.with(|cx| to.goal(cx.backend.model()?.state));
        let Some(goal) = goal else { return false };
        let (executor, trip) = (&*self.handle.executor, Cell::new(NO_WAIT));
        let (pause, is_abandoned) = Default::default();
        let journey = Journey { executor, agent, goal, speed, trip, pause, is_abandoned };
        loop {
            self.wait(NextTrip(&journey)).await;
            let trip = journey.trip.replace(NO_WAIT);
            let state = &self.handle.executor.borrow_model().state;
            if trip == NO_WAIT {
                return !journey.is_abandoned.get();
            } else if !halt(state, trip) {
                return false;
            } else if goal.is_reached(state, agent) {
                return true;
            }
        }
    }
}

impl<A: Agent> Cx<'_, A> {
    /// For `onAwait`: this agent [travels](Process::travel), and stops where it is if the state is
    /// left first.
    #[must_use = "the agent only travels if this is the expression of an `onAwait`"]
    pub fn travel<T: Terrain, P: Place<T::Target>>(
        &self,
        space: T,
        to: P,
        speed: f64,
    ) -> impl AsyncFnOnce(&Process<A::World>) -> bool + use<A, T, P> {
        journey(self.me().raw, space.destination(to.site()), speed)
    }

    /// As [`travel`](Self::travel), but another agent comes to where this one is now, such as a
    /// resource that it [holds](Self::held).
    #[must_use = "the agent only travels if this is the expression of an `onAwait`"]
    pub fn summon<B: Agent, T: Terrain>(
        &self,
        agent: AgentId<B>,
        space: T,
        speed: f64,
    ) -> impl AsyncFnOnce(&Process<A::World>) -> bool + use<A, B, T> {
        journey(agent.raw, space.destination(self.me().site()), speed)
    }
}

fn journey<W: 'static>(
    agent: RawAgentId,
    to: Destination,
    speed: f64,
) -> impl AsyncFnOnce(&Process<W>) -> bool {
    async move |p: &Process<W>| p.journey(agent, to, speed).await
}
