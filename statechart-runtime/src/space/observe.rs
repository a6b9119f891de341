//! For tools that draw a model: which spaces it has, and what happens in them.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt::Debug;

use super::access::Access;
use super::{Edges, Head, Location, NodeIndex, Point, SpaceId};
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::{Agent, AgentId};
use crate::conditions::Source;
use crate::model::{Model, ModelState};

pub(super) type SpaceObserver = Box<dyn FnMut(&SpaceEvent<'_>)>;

/// One of a model's spaces, from [`Model::spaces`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpaceInfo {
    /// What its events name it by.
    pub id: SpaceId,
    /// The name that it was added with.
    pub name: String,
    /// Its kind and extent.
    pub shape: Shape,
}

/// What a space is like.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A [`Grid`](super::Grid).
    Grid {
        /// Its width and height in cells.
        size: (u32, u32),
        /// Whether it wraps.
        edges: Edges,
        /// Its layers, with their names.
        layers: Vec<(SpaceId, String)>,
    },
    /// A [`Plane`](super::Plane).
    Plane {
        /// Its width and height.
        size: Point,
        /// Whether it wraps.
        edges: Edges,
    },
    /// A [`Network`](super::Network).
    Network {
        /// For each node, where it is to be drawn, if that has been said.
        nodes: Vec<Option<Point>>,
        /// With their lengths. An undirected link is listed once.
        links: Vec<(NodeIndex, NodeIndex, f64)>,
        /// Whether links lead one way.
        is_directed: bool,
    },
}

/// Where an agent is in a space of any kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// In a grid.
    Cell((i32, i32)),
    /// In a plane.
    Point(Point),
    /// In a network.
    Location(Location),
}

/// What has happened in a space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Movement<'a> {
    /// An agent stands here from now on: it has been placed, has arrived or has stopped.
    Placed(Position),
    /// An agent moves evenly along a straight line or one link, unless it is placed or removed first.
    Travels {
        /// Where it is now.
        from: Position,
        /// Where it will be. On a wrapped plane this lies outside if the way crosses an edge.
        to: Position,
        /// When it will be there.
        until: f64,
    },
    /// An agent has left the space.
    Removed,
    /// A cell of a layer has a new value.
    Value((i32, i32), &'a dyn Debug),
    /// A network has a new node.
    NodeAdded(NodeIndex),
    /// A link has been made or has a new length, or with `None` has been removed.
    Link(NodeIndex, NodeIndex, Option<f64>),
}

/// What an [observer of spaces](Model::observe_spaces) is told.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SpaceEvent<'a> {
    /// When it happened.
    pub time: f64,
    /// The space, or for a value the layer.
    pub space: SpaceId,
    /// What happened.
    pub movement: Movement<'a>,
    pub(crate) agent: Option<(RawAgentId, TypeId)>,
}

impl SpaceEvent<'_> {
    /// The agent that it happened to, if that is of type `A`.
    pub fn agent<A: Agent>(&self) -> Option<AgentId<A>> {
        self.agent.filter(|agent| agent.1 == TypeId::of::<A>()).map(|agent| AgentId::new(agent.0))
    }
}

impl<W: 'static> Model<W> {
    /// The model's spaces as they are now, in the order added.
    pub fn spaces(&self) -> Vec<SpaceInfo> {
        self.sim.state.spaces()
    }

    /// The present values of a layer as `Debug` shows them, row by row.
    pub fn layer_values(&self, layer: SpaceId) -> impl Iterator<Item = String> {
        self.sim.state.layer_values(layer)
    }

    /// Attaches an observer to all spaces, those added later included. It first hears where every
    /// agent is now, and then of each change.
    pub fn observe_spaces(&mut self, observer: impl FnMut(&SpaceEvent<'_>) + 'static) {
        self.sim.state.observe_spaces(observer);
    }
}

impl ModelState {
    pub fn spaces(&self) -> Vec<SpaceInfo> {
        let spaces = &self.extensions.spaces;
        let grids = spaces.grids.iter().map(|grid| (&grid.head, grid.shape()));
        let planes = spaces.planes.iter().map(|plane| (&plane.head, plane.shape()));
        let networks = spaces.networks.iter().map(|network| (&network.head, network.shape()));
        let describe =
            |(head, shape): (&Head, _)| SpaceInfo { id: head.id, name: head.name.clone(), shape };
        let mut all: Vec<_> = grids.chain(planes).chain(networks).map(describe).collect();
        all.sort_by_key(|space| space.id);
        all
    }

    pub fn layer_values(&self, layer: SpaceId) -> impl Iterator<Item = String> {
        let grids = &self.extensions.spaces.grids;
        grids.iter().filter_map(move |grid| grid.layer_values(layer)).flatten()
    }

    pub fn observe_spaces(&self, mut observer: impl FnMut(&SpaceEvent<'_>) + 'static) {
        let access = Access::outside(self);
        let (spaces, now) = (access.spaces(), access.state.now());
        let mut tell =
            |head: &Head, slot, movement| observer(&access.event(head, Some(slot), movement));
        for grid in &spaces.grids {
            grid.heads().for_each(|head| head.is_heard.set(true));
            grid.positions()
                .into_iter()
                .for_each(|(slot, at)| tell(&grid.head, slot, Movement::Placed(at)));
        }
        let planes = spaces.planes.iter().map(|plane| (&plane.head, plane.movements(now)));
        let networks =
            spaces.networks.iter().map(|network| (&network.head, network.movements(now)));
        for (head, movements) in planes.chain(networks) {
            head.is_heard.set(true);
            movements.into_iter().for_each(|(slot, movement)| tell(head, slot, movement));
        }
        spaces.observers.borrow_mut().push(Box::new(observer));
    }
}

impl Access<'_> {
    fn event<'m>(
        self,
        head: &Head,
        agent: Option<AgentSlot>,
        movement: Movement<'m>,
    ) -> SpaceEvent<'m> {
        let agent = agent.map(|slot| (self.id(slot), self.type_id(slot)));
        SpaceEvent { time: self.state.now(), space: head.id, movement, agent }
    }

    pub fn tell_observers(self, head: &Head, agent: Option<AgentSlot>, movement: Movement<'_>) {
        for observer in self.spaces().observers.borrow_mut().iter_mut() {
            observer(&self.event(head, agent, movement));
        }
    }

    /// Tells observers, and the conditions that have read an agent's position.
    pub fn announce(self, head: &Head, slot: AgentSlot, movement: Movement<'_>) {
        self.state.note_change(Source::Position(head.id.0, slot));
        self.tell_observers(head, Some(slot), movement);
    }

    pub fn announce_value(self, layer: &Head, cell: (i32, i32), value: &dyn Debug) {
        self.tell_observers(layer, None, Movement::Value(cell, value));
    }
}
