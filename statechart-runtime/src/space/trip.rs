//! Travel as spaces see it: one trip after another, each along a straight line or one link.
//! `process/travel.rs` waits for them.

use alloc::string::ToString;

use super::access::{Access, Site};
use super::{Head, Network, NetworkView, NodeIndex, Plane, PlaneView, Point};
use crate::agent::AgentId;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::chart::Delay;
use crate::engine::Sequence;
use crate::model::{Event, ModelState, ProcessEvent, WaitId};

/// A space that agents can travel in: a [`Plane`] or a [`Network`].
#[diagnostic::on_unimplemented(
    message = "no agent can travel in `{Self}`",
    note = "agents travel in a `Plane` or a `Network`; in a `Grid`, place them along a `path`"
)]
pub trait Terrain {
    /// What they travel to: a [`Point`] or a [`NodeIndex`].
    type Target;

    #[doc(hidden)]
    fn destination(self, to: Site<Self::Target>) -> Destination;
}

impl Terrain for Plane {
    type Target = Point;

    fn destination(self, to: Site<Point>) -> Destination {
        Destination::InPlane(self, to)
    }
}

impl Terrain for Network {
    type Target = NodeIndex;

    fn destination(self, to: Site<NodeIndex>) -> Destination {
        Destination::InNetwork(self, to)
    }
}

/// Where a journey is to end, as the user has named it.
pub enum Destination {
    InPlane(Plane, Site<Point>),
    InNetwork(Network, Site<NodeIndex>),
}

impl Destination {
    /// Looks up where an agent that it names is now. `None` if that ends the run.
    pub(crate) fn goal(self, state: &ModelState) -> Option<Goal> {
        let access = Some(Access::outside(state));
        Some(match self {
            Self::InPlane(plane, Site(to)) => {
                let at = |id| PlaneView::open(access, plane).locate(AgentId::<()>::new(id));
                Goal::Point(plane, to.map_or_else(|id| Some(at(id)?.0), Some)?)
            }
            Self::InNetwork(network, Site(to)) => {
                let at = |id| NetworkView::open(access, network).node(AgentId::<()>::new(id));
                Goal::Node(network, to.map_or_else(|id| Some(at(id)?.into()), Some)?)
            }
        })
    }
}

/// Where a journey ends.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Point(Plane, Point),
    Node(Network, NodeIndex),
}

/// What a process asks for when it starts the next trip of a journey.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub agent: RawAgentId,
    pub speed: f64,
    pub wait: WaitId,
}

#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub start: f64,
    pub end: f64,
    wait: WaitId,
}

impl Leg {
    pub(super) fn check(self, access: Access<'_>, head: &Head, is_travelling: bool) -> Option<()> {
        let (agent, speed, name) = (access.label(self.agent), self.speed, &head.name);
        if !(speed > 0.0 && speed.is_finite()) {
            return access.refuse(|f| {
                write!(
                    f,
                    "{agent} cannot travel at a speed of {speed}; it must be positive and finite"
                )
            });
        } else if is_travelling {
            return access.refuse(|f| write!(f, "{agent} is already travelling in `{name}`; drop that wait, or leave its state, first"));
        }
        Some(())
    }

    pub(super) fn trip(self, access: Access<'_>, length: f64) -> Option<Trip> {
        match access.state.agenda.time_after(Delay::Units(length / self.speed)) {
            Ok(end) => Some(Trip { start: access.state.now(), end, wait: self.wait }),
            Err(bad) => access.refuse(|f| f.write_str(&bad.to_string())),
        }
    }
}

impl Trip {
    /// How much of the way is behind, from 0 to 1.
    pub fn share(self, now: f64) -> f64 {
        if now < self.end { (now - self.start) / (self.end - self.start) } else { 1.0 }
    }

    /// Its agent has been placed elsewhere or removed, so its wait ends at this instant.
    #[cold]
    pub fn cut_short(self, access: Access<'_>) {
        if access.spaces().trips.borrow_mut().remove(&self.wait.sequence).is_some() {
            let wake = Event::Process(ProcessEvent::Wake(self.wait.task));
            access.state.agenda.push(wake.at(access.state.now(), Sequence(self.wait.sequence)));
            access.state.agenda.count_stale(1);
        }
    }
}

impl Goal {
    /// Starts the next trip, and gives the time at which it ends.
    /// `None` if the agent is there already, or if this has ended the run.
    pub(crate) fn set_out(self, state: &ModelState, leg: Leg) -> Option<f64> {
        let (access, spaces) = (Access::outside(state), &state.extensions.spaces);
        let trip = match self {
            Self::Point(plane, to) => {
                access.open(plane.0, &spaces.planes)?.set_out(access, leg, to)
            }
            Self::Node(network, to) => {
                access.open(network.0, &spaces.networks)?.set_out(access, leg, to)
            }
        }?;
        spaces.trips.borrow_mut().insert(leg.wait.sequence, (self, leg.agent.slot()));
        Some(trip.end)
    }

    /// Whether an agent is in its space.
    pub(crate) fn is_open_to(self, state: &ModelState, agent: RawAgentId) -> bool {
        let (access, spaces) = (Access::outside(state), &state.extensions.spaces);
        match self {
            Self::Point(plane, _) => {
                spaces.planes[plane.0.index()].position(access, agent).is_some()
            }
            Self::Node(network, _) => spaces.networks[network.0.index()].has(access, agent),
        }
    }

    /// Whether an agent that is not on its way is there.
    pub(crate) fn is_reached(self, state: &ModelState, agent: RawAgentId) -> bool {
        let (access, spaces) = (Access::outside(state), &state.extensions.spaces);
        match self {
            Self::Point(plane, to) => spaces.planes[plane.0.index()].is_at(access, agent, to),
            Self::Node(network, to) => spaces.networks[network.0.index()].is_at(agent.slot(), to),
        }
    }
}

/// The goal and the agent of each trip under way, by the sequence number of its wait.
pub(super) type Trips = crate::storage::Map<u64, (Goal, AgentSlot)>;

/// Stops the agent of a wait where it is. False if its trip has been cut short or halted before.
pub(crate) fn halt(state: &ModelState, wait: u64) -> bool {
    let (access, spaces) = (Access::outside(state), &state.extensions.spaces);
    let trip = spaces.trips.borrow_mut().remove(&wait);
    let halted = trip.and_then(|(goal, slot)| match goal {
        Goal::Point(plane, _) => spaces.planes[plane.0.index()].halt(access, slot),
        Goal::Node(network, _) => spaces.networks[network.0.index()].halt(access, slot),
    });
    halted.is_some()
}
