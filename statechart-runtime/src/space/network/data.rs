//! What a model keeps of a network, and how agents come, go and travel in it.

use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::RefCell;

use super::Location;
use super::links::Links;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::space::access::Access;
use crate::space::by_type::ByType;
use crate::space::occupancy::Occupancy;
use crate::space::trip::{Leg, Trip};
use crate::space::{Head, Movement, NodeIndex, Point, Position, Shape, Space};
use crate::storage::Map;

pub(in crate::space) struct NetworkData {
    pub head: Head,
    pub(super) links: RefCell<Links>,
    pub(super) agents: RefCell<ByType<Residents>>,
    /// Those that are at no node, since they are travelling or have stopped on the way.
    on_links: RefCell<Map<AgentSlot, (Stretch, Option<Trip>)>>,
    travellers: core::cell::Cell<usize>,
    pub(super) drawn_at: Map<u32, Point>,
}

/// The agents of one type that are at nodes.
pub(super) struct Residents {
    pub at_nodes: Occupancy,
    /// No node has ever had more.
    pub most_at_one: u32,
}

/// A point on a link, which keeps the length that the link had when the agent took it.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    from: u32,
    to: u32,
    length: f64,
    /// How much of it is behind, from 0 to 1.
    share: f64,
}

/// A [`Location`] with what it takes to go on from there.
#[derive(Clone, Copy)]
pub(super) enum Whereabouts {
    Node(u32),
    Link(Stretch),
}

impl Stretch {
    pub fn left(self) -> f64 {
        self.length * (1.0 - self.share)
    }

    pub fn end(self) -> u32 {
        self.to
    }

    /// Where a trip that began here has got to.
    fn after(self, trip: Option<Trip>, now: f64) -> Whereabouts {
        match trip.map_or(0.0, |trip| trip.share(now)) {
            1.0 => Whereabouts::Node(self.to),
            0.0 if self.share == 0.0 => Whereabouts::Node(self.from),
            done => {
                Whereabouts::Link(Self { share: self.share + (1.0 - self.share) * done, ..self })
            }
        }
    }

    fn movement(self, trip: Option<Trip>, now: f64) -> Movement<'static> {
        let [from, to] = [self.after(trip, now), Whereabouts::Node(self.to)]
            .map(|at| Position::Location(at.into()));
        trip.map_or(Movement::Placed(from), |trip| Movement::Travels { from, to, until: trip.end })
    }
}

impl From<Whereabouts> for Location {
    fn from(at: Whereabouts) -> Self {
        match at {
            Whereabouts::Node(node) => Self::At(node.into()),
            Whereabouts::Link(Stretch { from, to, share, .. }) => {
                Self::Between { from: from.into(), to: to.into(), share }
            }
        }
    }
}

impl Space for NetworkData {
    #[inline]
    fn head(&self) -> &Head {
        &self.head
    }
}

impl NetworkData {
    pub(super) fn new(head: Head, links: Links) -> Self {
        Self {
            head,
            links: RefCell::new(links),
            agents: RefCell::new(ByType::new()),
            on_links: RefCell::default(),
            travellers: core::cell::Cell::new(0),
            drawn_at: Map::default(),
        }
    }

    pub fn shape(&self) -> Shape {
        let links = self.links.borrow();
        let (nodes, is_directed) = (0..links.nodes(), links.is_directed());
        let all = nodes.clone().flat_map(|from| {
            links.from(from).iter().map(move |&(to, length)| (from.into(), to.into(), length))
        });
        Shape::Network {
            nodes: nodes.map(|node| self.drawn_at.get(&node).copied()).collect(),
            links: all.filter(|(from, to, _)| is_directed || from <= to).collect(),
            is_directed,
        }
    }

    /// Where every agent stands, or is going.
    pub fn movements(&self, now: f64) -> Vec<(AgentSlot, Movement<'static>)> {
        let on_links = self.on_links.borrow();
        let mut all: Vec<_> = on_links
            .iter()
            .map(|(&slot, &(stretch, trip))| (slot, stretch.movement(trip, now)))
            .collect();
        for of in self.agents.borrow().all() {
            all.extend(of.agents.at_nodes.all().map(|(index, node)| {
                (
                    AgentSlot { of_type: of.index, index },
                    Movement::Placed(Position::Location(Location::At(node.into()))),
                )
            }));
        }
        all.sort_by_key(|(slot, _)| *slot);
        all
    }

    #[inline]
    pub(super) fn travellers(&self) -> usize {
        self.travellers.get()
    }

    /// The number of a node. If there is none such, the error says what an agent cannot do.
    #[inline]
    pub(super) fn admit(
        &self,
        access: Access<'_>,
        node: NodeIndex,
        cannot: Option<(RawAgentId, &'static str)>,
    ) -> Option<u32> {
        let (node, nodes) = (node.index() as u32, self.links.borrow().nodes());
        (node < nodes).then_some(node).or_else(|| {
            access.refuse(move |f| {
                cannot.map_or(Ok(()), |(id, verb)| {
                    write!(f, "{} cannot {verb}: ", access.label(id))
                })?;
                write!(f, "node {node} is outside `{}`, which has {nodes} nodes", self.head.name)
            })
        })
    }

    #[inline]
    fn node_of(&self, slot: AgentSlot) -> Option<u32> {
        self.agents.borrow().get(slot.of_type)?.agents.at_nodes.place_of(slot.index)
    }

    pub fn is_at(&self, slot: AgentSlot, node: NodeIndex) -> bool {
        self.node_of(slot) == Some(node.index() as u32)
    }

    pub fn has(&self, access: Access<'_>, id: RawAgentId) -> bool {
        self.whereabouts(access, id).is_some()
    }

    #[inline]
    pub(super) fn whereabouts(&self, access: Access<'_>, id: RawAgentId) -> Option<Whereabouts> {
        let slot = access.slot(id)?;
        access.read_position(&self.head, slot);
        self.node_of(slot).map(Whereabouts::Node).or_else(|| {
            let (stretch, trip) = *self.on_links.borrow().get(&slot)?;
            if access.is_condition() && trip.is_some() {
                return access.refuse_moving(id, &self.head);
            }
            Some(stretch.after(trip, access.state.now()))
        })
    }

    /// From a point on a link, the way to the end that is better for reaching `target`, and the whole
    /// distance. An agent turns round only if a link leads back.
    pub(super) fn way_off_link(&self, ahead: Stretch, target: u32) -> Option<(Stretch, f64)> {
        let mut links = self.links.borrow_mut();
        let can_turn = !links.is_directed() || links.length(ahead.to, ahead.from).is_some();
        let back = Stretch { from: ahead.to, to: ahead.from, share: 1.0 - ahead.share, ..ahead };
        let ways = [Some(ahead), can_turn.then_some(back)].into_iter().flatten();
        let whole =
            ways.filter_map(|way| Some((way, way.left() + links.step(way.to, target)?.distance)));
        whole.min_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// Moves an agent, or with `None` removes it. Any trip that it was on is cut short.
    fn put(
        &self,
        access: Access<'_>,
        (slot, type_id): (AgentSlot, TypeId),
        to: Option<(Whereabouts, Option<Trip>)>,
    ) {
        let (mut agents, mut on_links) = (self.agents.borrow_mut(), self.on_links.borrow_mut());
        let nodes = self.links.borrow().nodes() as usize;
        let own = agents.get_or_add(type_id, slot.of_type, || Residents {
            at_nodes: Occupancy::new(nodes),
            most_at_one: 0,
        });
        let (left_node, left_link) = (own.at_nodes.remove(slot.index), on_links.remove(&slot));
        if let Some((_, Some(trip))) = left_link {
            self.travellers.update(|count| count - 1);
            trip.cut_short(access);
        }
        let (node, movement) = match to {
            None => (None, Movement::Removed),
            Some((Whereabouts::Node(node), _)) => {
                own.at_nodes.put(slot.index, node);
                own.most_at_one = own.most_at_one.max(own.at_nodes.count(node));
                access.spaces().buffers.prepare(own.at_nodes.len);
                (Some(node), Movement::Placed(Position::Location(Location::At(node.into()))))
            }
            Some((Whereabouts::Link(stretch), trip)) => {
                on_links.insert(slot, (stretch, trip));
                self.travellers.update(|count| count + usize::from(trip.is_some()));
                (None, stretch.movement(trip, access.state.now()))
            }
        };
        if self.head.is_heard.get() && (left_node != node || left_link.is_some()) {
            left_node
                .into_iter()
                .chain(node)
                .for_each(|node| access.note_place_changed(&self.head, type_id, node));
            if self.travellers() > 0 {
                access.note_travellers(&self.head);
            }
            access.announce(&self.head, slot, movement);
        }
    }

    fn put_known(
        &self,
        access: Access<'_>,
        slot: AgentSlot,
        to: Option<(Whereabouts, Option<Trip>)>,
    ) -> Option<()> {
        let type_id = self.agents.borrow().get(slot.of_type)?.id;
        self.put(access, (slot, type_id), to);
        Some(())
    }

    pub(super) fn place(
        &self,
        access: Access<'_>,
        id: RawAgentId,
        type_id: TypeId,
        node: NodeIndex,
    ) -> Option<()> {
        let slot = access.slot_to_place(id, &self.head)?;
        let node = self.admit(access, node, Some((id, "be placed")))?;
        self.put(access, (slot, type_id), Some((Whereabouts::Node(node), None)));
        Some(())
    }

    pub fn remove(&self, access: Access<'_>, slot: AgentSlot) {
        self.put_known(access, slot, None);
    }

    /// Starts an agent along the next link towards a node. `None` if it is there, or if that ends the run.
    pub fn set_out(&self, access: Access<'_>, leg: Leg, to: NodeIndex) -> Option<Trip> {
        let (id, head) = (leg.agent, &self.head);
        let target = self.admit(access, to, Some((id, "travel")))?;
        let at = self.whereabouts(access, id).or_else(|| access.refuse_absent(id, head))?;
        leg.check(
            access,
            head,
            matches!(self.on_links.borrow().get(&id.slot()), Some((_, Some(_)))),
        )?;
        let way = match at {
            Whereabouts::Node(from) if from == target => return None,
            Whereabouts::Node(from) => {
                let mut links = self.links.borrow_mut();
                let to = links.step(from, target).map(|step| step.next);
                to.and_then(|to| {
                    Some(Stretch { from, to, length: links.length(from, to)?, share: 0.0 })
                })
            }
            Whereabouts::Link(stretch) => self.way_off_link(stretch, target).map(|way| way.0),
        };
        let Some(way) = way else {
            let (agent, at, name) = (access.label(id), Location::from(at), &head.name);
            return access.refuse(|f| write!(f, "{agent} cannot travel: `{name}` has no path to node {target} for one who is {at}"));
        };
        let trip = leg.trip(access, way.left())?;
        self.put_known(access, id.slot(), Some((Whereabouts::Link(way), Some(trip))))?;
        Some(trip)
    }

    /// Stops a traveller where it is.
    pub fn halt(&self, access: Access<'_>, slot: AgentSlot) -> Option<()> {
        let (stretch, trip) = *self.on_links.borrow().get(&slot)?;
        self.put_known(access, slot, Some((stretch.after(trip, access.state.now()), None)))
    }
}
