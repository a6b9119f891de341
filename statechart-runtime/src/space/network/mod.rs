//! Networks: the calls that make one, ask about it, change its links and move agents in it.

mod data;
mod links;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::ops::Deref;

use petgraph::visit::EdgeRef;
use petgraph::{EdgeType, Graph};

pub(super) use self::data::NetworkData;
use self::data::Whereabouts;
use self::links::Links;
use super::access::{Access, Place, Site};
use super::found::{Found, Results};
use super::{Handle, Head, Movement, NodeIndex, Point};
use crate::agent::id::AgentSlot;
use crate::agent::{Agent, AgentId, Cx, Dice, Scope, View};
use crate::model::Model;

/// A draw among neighbours tries this many links at random before it counts them all.
const MOST_TRIES: usize = 8;

/// Stands for the links of one node, where a condition reads them.
struct LinksOfNode;
/// Stands for all the nodes and links, where a condition reads a path.
struct AllLinks;

/// Nodes joined by links, from [`Model::add_network`] or [`Model::add_contacts`].
/// The default is a stand-in, for a world that is made before its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Network(pub(super) Handle);

/// Where an agent is in a network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    /// At a node.
    At(NodeIndex),
    /// On a link, travelling or stopped.
    Between {
        /// The node behind it.
        from: NodeIndex,
        /// The node ahead.
        to: NodeIndex,
        /// How much of the link is behind it, from 0 to 1.
        share: f64,
    },
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(node) => write!(f, "at node {}", node.index()),
            Self::Between { from, to, .. } => {
                write!(f, "between nodes {} and {}", from.index(), to.index())
            }
        }
    }
}

impl Place<NodeIndex> for NodeIndex {
    #[inline]
    fn site(self) -> Site<Self> {
        Site::at(self)
    }
}

fn check_length(head: &Head, (from, to, length): (u32, u32, f64)) -> Result<(), String> {
    if length >= 0.0 && length.is_finite() {
        return Ok(());
    }
    let name = &head.name;
    Err(format!(
        "the link from node {from} to node {to} of `{name}` has length {length}, but that must be finite and zero or more"
    ))
}

impl<W: 'static> Model<W> {
    /// Adds a network of places with the nodes of a graph, and a link for each edge, which is one-way
    /// if the graph is directed. Of several edges between the same nodes, the shortest counts.
    pub fn add_network<N, E, Ty: EdgeType>(
        &mut self,
        name: impl Into<String>,
        graph: &Graph<N, E, Ty>,
        mut length: impl FnMut(&E) -> f64,
    ) -> Network {
        let edges = graph.edge_references();
        let links: Vec<_> = edges
            .map(|edge| {
                (edge.source().index() as u32, edge.target().index() as u32, length(edge.weight()))
            })
            .collect();
        let new = |head| {
            links.iter().try_for_each(|&link| check_length(&head, link))?;
            Ok(NetworkData::new(head, Links::new(graph.node_count(), &links, graph.is_directed())))
        };
        Network(self.sim.state.add_space(name.into(), |spaces| &mut spaces.networks, new))
    }

    /// Adds a network of contacts: each agent of the graph is placed at its own node, and every
    /// link has length 1.
    pub fn add_contacts<A: Agent, E, Ty: EdgeType>(
        &mut self,
        name: impl Into<String>,
        graph: &Graph<AgentId<A>, E, Ty>,
    ) -> Network {
        let network = self.add_network(name, graph, |_| 1.0);
        if let Some((access, data)) = self.network(network).0 {
            for node in graph.node_indices() {
                let id = graph[node].raw;
                if data.whereabouts(access, id).is_some() {
                    access.refuse::<()>(|f| {
                        write!(
                            f,
                            "{} is at two nodes of the graph of `{}`",
                            access.label(id),
                            data.head.name
                        )
                    });
                }
                data.place(access, id, TypeId::of::<A>(), node);
            }
        }
        network
    }

    /// Says where tools are to draw a node. It has no effect on lengths or on the run.
    pub fn draw_node_at(&mut self, network: Network, node: NodeIndex, at: impl Into<Point>) {
        if let Some(node) =
            self.network(network).0.and_then(|(access, data)| data.admit(access, node, None))
        {
            self.sim.state.extensions.spaces.networks[network.0.index()]
                .drawn_at
                .insert(node, at.into());
        }
    }

    /// A network, to read. To change it, go through [`with`](Self::with).
    pub fn network(&self, network: Network) -> NetworkView<'_> {
        NetworkView::open(Some(Access::outside(&self.sim.state)), network)
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A network, to read, to draw from and to change.
    #[inline]
    pub fn network(&self, network: Network) -> NetworkControl<'a> {
        NetworkControl {
            view: NetworkView::open(Access::of(&self.backend, false), network),
            dice: self.rng(),
        }
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A network, to read.
    #[inline]
    pub fn network(&self, network: Network) -> NetworkView<'a> {
        NetworkView::open(Access::of(&self.backend, true), network)
    }
}

/// A network as it is now. A place is a node, or an agent that is at one; only a path or a distance
/// may also begin at an agent on a link. Any other place ends the run.
#[derive(Clone, Copy)]
pub struct NetworkView<'a>(Option<(Access<'a>, &'a NetworkData)>);

impl<'a> NetworkView<'a> {
    #[inline]
    pub(super) fn open(access: Option<Access<'a>>, network: Network) -> Self {
        let Some(access) = access else { return Self(None) };
        Self(access.open(network.0, &access.spaces().networks).map(|data| (access, data)))
    }

    #[inline]
    fn locate(self, place: impl Place<NodeIndex>) -> Option<Whereabouts> {
        let (access, network) = self.0?;
        match place.site().0 {
            Ok(node) => network.admit(access, node, None).map(Whereabouts::Node),
            Err(id) => {
                network.whereabouts(access, id).or_else(|| access.refuse_absent(id, &network.head))
            }
        }
    }

    #[inline]
    pub(super) fn node(self, place: impl Place<NodeIndex>) -> Option<u32> {
        match (self.locate(place)?, self.0?) {
            (Whereabouts::Node(node), _) => Some(node),
            (on_link, (access, network)) => {
                let (agent, at) = (access.label(place.site().0.err()?), Location::from(on_link));
                access.refuse(|f| {
                    write!(f, "{agent} is {at} of `{}`, where a node is needed", network.head.name)
                })
            }
        }
    }

    /// How many nodes it has.
    pub fn node_count(self) -> usize {
        self.0.map_or(0, |(access, network)| {
            access.read_place(&network.head, TypeId::of::<AllLinks>(), 0);
            network.links.borrow().nodes() as usize
        })
    }

    /// Where an agent is, or `None` if it is not in this network.
    pub fn position<A: Agent>(self, agent: AgentId<A>) -> Option<Location> {
        let (access, network) = self.0?;
        network.whereabouts(access, agent.raw).map(Location::from)
    }

    /// The length of the link from one place to another, or `None` if there is no such link.
    pub fn link_length(
        self,
        from: impl Place<NodeIndex>,
        to: impl Place<NodeIndex>,
    ) -> Option<f64> {
        let ((access, network), from, to) = (self.0?, self.node(from)?, self.node(to)?);
        access.read_place(&network.head, TypeId::of::<LinksOfNode>(), from);
        network.links.borrow().length(from, to)
    }

    /// The nodes that links lead to from a place, in the order of their indices.
    pub fn nodes_around<P: Place<NodeIndex>>(
        self,
        centre: P,
    ) -> impl Iterator<Item = NodeIndex> + use<'a, P> {
        let (from, mut least) = (self.0.zip(self.node(centre)), 0);
        from.inspect(|&((access, network), node)| {
            access.read_place(&network.head, TypeId::of::<LinksOfNode>(), node)
        });
        // It looks each one up afresh, so that the caller may change links as it goes.
        core::iter::from_fn(move || {
            let ((_, network), node) = from?;
            let links = network.links.borrow();
            let (next, _) =
                *links.from(node).get(links.from(node).partition_point(|link| link.0 < least))?;
            least = next + 1;
            Some(next.into())
        })
    }

    /// The agents of type `B` at a node, or at the node of an agent and so with that agent.
    pub fn agents_at<B: Agent>(
        self,
        at: impl Place<NodeIndex>,
    ) -> impl ExactSizeIterator<Item = AgentId<B>> {
        Results::of(self.node(at).and_then(|node| self.gather::<B>([node].into_iter()))).ids()
    }

    /// How many [`agents_at`](Self::agents_at) gives, in constant time.
    pub fn count_at<B: Agent>(self, at: impl Place<NodeIndex>) -> usize {
        let count = || {
            let ((_, network), node) = (self.0?, self.node(at)?);
            self.read_agents::<B>([node].into_iter())?;
            Some(network.agents.borrow().of::<B>()?.agents.at_nodes.count(node))
        };
        count().unwrap_or(0) as usize
    }

    /// The agents of type `B` at the other nodes that links lead to from a place.
    pub fn neighbours<B: Agent>(
        self,
        centre: impl Place<NodeIndex>,
    ) -> impl ExactSizeIterator<Item = AgentId<B>> {
        let found = self.0.zip(self.node(centre)).and_then(|((access, network), node)| {
            access.read_place(&network.head, TypeId::of::<LinksOfNode>(), node);
            let links = network.links.borrow();
            self.gather::<B>(
                links.from(node).iter().map(|link| link.0).filter(|&other| other != node),
            )
        });
        Results::of(found).ids()
    }

    fn read_agents<B: Agent>(self, nodes: impl Iterator<Item = u32>) -> Option<()> {
        let (access, network) = self.0?;
        if access.is_condition() {
            nodes.for_each(|node| access.read_place(&network.head, TypeId::of::<B>(), node));
        }
        access.read_among_travellers(&network.head, network.travellers())
    }

    fn gather<B: Agent>(self, nodes: impl Iterator<Item = u32> + Clone) -> Option<Found<'a>> {
        self.read_agents::<B>(nodes.clone())?;
        let (access, network) = self.0?;
        let agents = network.agents.borrow();
        let of = agents.of::<B>()?;
        let mut found = Found::new(access, of.index);
        nodes.for_each(|node| found.hits().add_all_but(of.agents.at_nodes.at(node), None));
        Some(found)
    }

    /// The first node of a shortest path, its last, and its length.
    fn route(
        self,
        from: impl Place<NodeIndex>,
        to: impl Place<NodeIndex>,
    ) -> Option<(u32, u32, f64)> {
        let ((access, network), from, to) = (self.0?, self.locate(from)?, self.node(to)?);
        access.read_place(&network.head, TypeId::of::<AllLinks>(), 0);
        match from {
            Whereabouts::Node(node) => {
                Some((node, to, network.links.borrow_mut().step(node, to)?.distance))
            }
            Whereabouts::Link(stretch) => {
                network.way_off_link(stretch, to).map(|(way, whole)| (way.end(), to, whole))
            }
        }
    }

    /// The length of a shortest path, which is infinite if there is none.
    pub fn distance(self, from: impl Place<NodeIndex>, to: impl Place<NodeIndex>) -> f64 {
        self.route(from, to).map_or(f64::INFINITY, |route| route.2)
    }

    /// The nodes of a shortest path with both its ends, or `None` if there is none.
    pub fn path(
        self,
        from: impl Place<NodeIndex>,
        to: impl Place<NodeIndex>,
    ) -> Option<Vec<NodeIndex>> {
        let (first, last, _) = self.route(from, to)?;
        let mut links = self.0?.1.links.borrow_mut();
        let next = |&node: &u32| Some(links.step(node, last).filter(|_| node != last)?.next);
        Some(core::iter::successors(Some(first), next).map(NodeIndex::from).collect())
    }
}

/// A [`NetworkView`] that can also move agents, change links, and draw from its code's random stream.
#[derive(Clone, Copy)]
pub struct NetworkControl<'a> {
    view: NetworkView<'a>,
    dice: Dice<'a>,
}

impl<'a> Deref for NetworkControl<'a> {
    type Target = NetworkView<'a>;

    #[inline]
    fn deref(&self) -> &NetworkView<'a> {
        &self.view
    }
}

impl NetworkControl<'_> {
    /// Puts an agent at a node, from wherever it was. That cuts any journey of its short.
    pub fn place<A: Agent>(self, agent: AgentId<A>, node: NodeIndex) {
        if let Some((access, network)) = self.0 {
            network.place(access, agent.raw, TypeId::of::<A>(), node);
        }
    }

    /// Takes an agent out of the network, if it is in it. Its node and the links stay.
    pub fn remove<A: Agent>(self, agent: AgentId<A>) {
        if let Some((access, network)) = self.0
            && let Some(slot) = access.slot(agent.raw)
        {
            network.remove(access, slot);
        }
    }

    /// Adds a node without links.
    pub fn add_node(self) -> NodeIndex {
        let Some((access, network)) = self.0 else { return NodeIndex::end() };
        let node = network.links.borrow().nodes().into();
        network.links.borrow_mut().add_node();
        network.agents.borrow_mut().all_mut().for_each(|of| of.agents.at_nodes.add_place());
        if network.head.is_heard.get() {
            access.note_place_changed(&network.head, TypeId::of::<AllLinks>(), 0);
            access.tell_observers(&network.head, None, Movement::NodeAdded(node));
        }
        node
    }

    /// Makes a link, or gives it another length. Travellers heed that from their next node on.
    pub fn link(self, from: impl Place<NodeIndex>, to: impl Place<NodeIndex>, length: f64) {
        self.set_link(from, to, Some(length));
    }

    /// Removes a link, if there is one. Whoever is on it can still get off.
    pub fn unlink(self, from: impl Place<NodeIndex>, to: impl Place<NodeIndex>) {
        self.set_link(from, to, None);
    }

    fn set_link(
        self,
        from: impl Place<NodeIndex>,
        to: impl Place<NodeIndex>,
        length: Option<f64>,
    ) -> Option<()> {
        let ((access, network), from, to) = (self.0?, self.node(from)?, self.node(to)?);
        if let Err(text) = check_length(&network.head, (from, to, length.unwrap_or(0.0))) {
            return access.refuse(|f| f.write_str(&text));
        }
        let mut links = network.links.borrow_mut();
        if links.set(from, to, length) && network.head.is_heard.get() {
            for node in [from].into_iter().chain((!links.is_directed()).then_some(to)) {
                access.note_place_changed(&network.head, TypeId::of::<LinksOfNode>(), node);
            }
            access.note_place_changed(&network.head, TypeId::of::<AllLinks>(), 0);
            access.tell_observers(
                &network.head,
                None,
                Movement::Link(from.into(), to.into(), length),
            );
        }
        Some(())
    }

    /// Any node.
    pub fn random_node(self) -> Option<NodeIndex> {
        Some(self.node_count() as u32)
            .filter(|&nodes| nodes > 0)
            .map(|nodes| self.dice.below(nodes).into())
    }

    /// Any of the [nodes around](NetworkView::nodes_around) a place.
    pub fn random_node_around(self, centre: impl Place<NodeIndex>) -> Option<NodeIndex> {
        let node = self.node(centre)?;
        Some(self.dice.choose(self.0?.1.links.borrow().from(node))?.0.into())
    }

    /// Any of the [neighbours](NetworkView::neighbours). Among contacts that takes constant time.
    pub fn random_neighbour<B: Agent>(self, centre: impl Place<NodeIndex>) -> Option<AgentId<B>> {
        let ((access, network), node) = (self.0?, self.node(centre)?);
        let (agents, links) = (network.agents.borrow(), network.links.borrow());
        let of = agents.of::<B>()?;
        for _ in 0..MOST_TRIES {
            let (other, _) = *self.dice.choose(links.from(node))?;
            let drawn =
                of.agents.at_nodes.at(other).get(self.dice.below(of.agents.most_at_one) as usize);
            if let Some(&index) = drawn.filter(|_| other != node) {
                return Some(AgentId::new(access.id(AgentSlot { of_type: of.index, index })));
            }
        }
        let mut all = self.neighbours(centre);
        all.nth(self.dice.below(all.len() as u32) as usize)
    }
}
