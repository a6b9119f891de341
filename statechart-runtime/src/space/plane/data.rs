//! What a model keeps of a plane, and how agents come, go and travel in it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::RefCell;

use statechart_macros::inlined;

use super::discs::Discs;
use super::extent::Extent;
use super::search::{Flight, Population};
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::space::access::Access;
use crate::space::by_type::ByType;
use crate::space::trip::{Leg, Trip};
use crate::space::{Edges, Head, Movement, Point, Position, Shape, Space};
use crate::storage::cache::Addresses;

/// Within these, the square of any distance that matters is a normal number.
const SIDES: core::ops::RangeInclusive<f64> = 1e-100..=1e100;

pub(in crate::space) struct PlaneData {
    pub head: Head,
    pub(super) extent: Extent,
    pub(super) agents: RefCell<ByType<Population>>,
    pub(super) discs: RefCell<Discs>,
}

impl Space for PlaneData {
    #[inlined]
    fn head(&self) -> &Head {
        &self.head
    }
}

impl PlaneData {
    pub(super) fn new(head: Head, extent: Extent) -> Result<Self, String> {
        let Point { x, y } = extent.size;
        if !(SIDES.contains(&x) && SIDES.contains(&y)) {
            return Err(format!(
                "the plane `{}` is {x:?} by {y:?}, but each side must be in {SIDES:?}",
                head.name
            ));
        }
        Ok(Self::empty(head, extent))
    }

    #[cold]
    pub(super) fn stand_in(access: Access<'_>) -> &Self {
        let extent = Extent { size: Point::new(1.0, 1.0), edges: Edges::Wrapped };
        access.spaces().no_plane.get_or_init(|| Self::empty(Head::unlisted(), extent))
    }

    fn empty(head: Head, extent: Extent) -> Self {
        Self { head, extent, agents: RefCell::new(ByType::new()), discs: RefCell::default() }
    }

    pub fn shape(&self) -> Shape {
        Shape::Plane { size: self.extent.size, edges: self.extent.edges }
    }

    pub fn addresses(&self, of_type: TypeIndex) -> Option<Addresses> {
        Some(self.agents.borrow().get(of_type)?.agents.standing.addresses())
    }

    #[inline]
    pub fn prefetch_surroundings(&self, of_type: TypeIndex, indices: &[u32]) {
        if let Some(own) = self.agents.borrow().get(of_type) {
            indices.iter().for_each(|&index| own.agents.standing.prefetch_around(index));
        }
    }

    /// Where every agent stands, or is going.
    pub fn movements(&self, now: f64) -> Vec<(AgentSlot, Movement<'static>)> {
        let mut all = Vec::new();
        for of in self.agents.borrow().all() {
            let standing = of
                .agents
                .standing
                .entries()
                .map(|entry| (entry.index, Movement::Placed(Position::Point(entry.at))));
            let flying = of
                .agents
                .flights
                .iter()
                .map(|(&index, &flight)| (index, self.movement(flight, now)));
            all.extend(
                standing
                    .chain(flying)
                    .map(|(index, movement)| (AgentSlot { of_type: of.index, index }, movement)),
            );
        }
        all.sort_by_key(|(slot, _)| *slot);
        all
    }

    fn movement(&self, flight: Flight, now: f64) -> Movement<'static> {
        let from = flight.position(self.extent, now);
        let to = Position::Point(
            from + self.extent.offset(flight.from, flight.to) * (1.0 - flight.trip.share(now)),
        );
        Movement::Travels { from: Position::Point(from), to, until: flight.trip.end }
    }

    pub(super) fn travellers(&self) -> usize {
        self.agents.borrow().all().map(|of| of.agents.flights.len()).sum()
    }

    #[inlined]
    pub fn position(&self, access: Access<'_>, id: RawAgentId) -> Option<Point> {
        self.position_of(access, access.slot(id)?)
    }

    #[inlined]
    pub(super) fn position_of(&self, access: Access<'_>, slot: AgentSlot) -> Option<Point> {
        access.read_position(&self.head, slot);
        let standing = self.agents.borrow().get(slot.of_type)?.agents.standing.position(slot.index);
        if standing.is_none() {
            core::hint::cold_path();
            return self.position_in_flight(access, slot);
        }
        standing
    }

    pub fn is_at(&self, access: Access<'_>, id: RawAgentId, point: Point) -> bool {
        self.position(access, id) == self.extent.admit(point)
    }

    fn position_in_flight(&self, access: Access<'_>, slot: AgentSlot) -> Option<Point> {
        let id = access.id(slot);
        let flight = *self.agents.borrow().get(id.of_type)?.agents.flights.get(&id.index)?;
        if access.is_condition() {
            return access.refuse_moving(id, &self.head);
        }
        Some(flight.position(self.extent, access.state.now()))
    }

    /// A point as it is inside. If it is not, the error says what an agent cannot do.
    #[inlined]
    pub(super) fn admit(
        &self,
        access: Access<'_>,
        at: Point,
        cannot: Option<(RawAgentId, &'static str)>,
    ) -> Option<Point> {
        self.extent.admit(at).or_else(|| {
            access.refuse(move |f| {
                cannot.map_or(Ok(()), |(id, verb)| {
                    write!(f, "{} cannot {verb}: ", access.label(id))
                })?;
                let (name, Point { x, y }) = (&self.head.name, self.extent.size);
                write!(f, "the point {at} is outside `{name}`, which is {x} by {y}")
            })
        })
    }

    #[inlined]
    pub(super) fn place(
        &self,
        access: Access<'_>,
        id: RawAgentId,
        type_id: TypeId,
        to: Point,
    ) -> Option<()> {
        let slot = access.slot_to_place(id, &self.head)?;
        let to = self.admit(access, to, Some((id, "be placed")))?;
        let mut agents = self.agents.borrow_mut();
        let own = agents.get_or_add(type_id, slot.of_type, || Population::new(self.extent));
        let from = own.standing.put(slot.index, to);
        if from.is_none() {
            own.end_flight(slot.index).inspect(|flight| flight.trip.cut_short(access));
            access.spaces().buffers.prepare(own.standing.len + own.flights.len());
        }
        if self.head.is_heard.get() && from != Some(to) {
            self.announce(
                access,
                (slot, type_id),
                [from, Some(to)],
                Movement::Placed(Position::Point(to)),
            );
        }
        Some(())
    }

    /// Moves an agent that is standing, if that need not be announced or refused. Says whether it has.
    #[inlined]
    pub(super) fn move_quietly(&self, slot: AgentSlot, step: Point) -> bool {
        let mut agents = self.agents.borrow_mut();
        let mut try_move = || {
            let standing = &mut agents.get_mut(slot.of_type)?.agents.standing;
            standing.put(slot.index, self.extent.admit(standing.position(slot.index)? + step)?)
        };
        !self.head.is_heard.get() && try_move().is_some()
    }

    pub fn remove(&self, access: Access<'_>, slot: AgentSlot) {
        let mut agents = self.agents.borrow_mut();
        let Some(own) = agents.get_mut(slot.of_type) else { return };
        let from = own.agents.standing.remove(slot.index);
        let flight =
            own.agents.end_flight(slot.index).inspect(|flight| flight.trip.cut_short(access));
        if self.head.is_heard.get() && (from.is_some() || flight.is_some()) {
            self.announce(access, (slot, own.id), [from, None], Movement::Removed);
        }
    }

    #[inline(never)]
    fn announce(
        &self,
        access: Access<'_>,
        (slot, type_id): (AgentSlot, TypeId),
        points: [Option<Point>; 2],
        movement: Movement<'_>,
    ) {
        for at in points.into_iter().flatten() {
            self.discs.borrow_mut().note_change(access, &self.head, self.extent, type_id, at);
        }
        access.announce(&self.head, slot, movement);
    }

    /// Starts an agent towards a point. `None` if it is there, or if that ends the run.
    pub fn set_out(&self, access: Access<'_>, leg: Leg, to: Point) -> Option<Trip> {
        let (id, head) = (leg.agent, &self.head);
        let to = self.admit(access, to, Some((id, "travel")))?;
        let from = self.position(access, id).or_else(|| access.refuse_absent(id, head))?;
        let mut agents = self.agents.borrow_mut();
        let own = agents.get_mut(id.of_type)?;
        leg.check(access, head, own.agents.flights.contains_key(&id.index))?;
        let trip = Some(self.extent.offset(from, to).length())
            .filter(|_| from != to)
            .and_then(|length| leg.trip(access, length))?;
        let flight = Flight { trip, from, to };
        own.agents.take_off(self.extent, id.index, flight);
        if head.is_heard.get() {
            access.note_travellers(head);
            self.announce(
                access,
                (id.slot(), own.id),
                [Some(from), None],
                self.movement(flight, trip.start),
            );
        }
        Some(trip)
    }

    /// Stops a traveller where it is.
    pub fn halt(&self, access: Access<'_>, slot: AgentSlot) -> Option<()> {
        let mut agents = self.agents.borrow_mut();
        let own = agents.get_mut(slot.of_type)?;
        let (at, type_id) =
            (own.agents.end_flight(slot.index)?.position(self.extent, access.state.now()), own.id);
        drop(agents);
        self.place(access, access.id(slot), type_id, at)
    }
}
