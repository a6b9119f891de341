//! Planes: the calls that make one, ask about it and move agents in it.

mod data;
mod discs;
mod extent;
mod leaves;
mod search;
mod tree;

use alloc::string::String;
use core::any::TypeId;
use core::ops::Deref;

use statechart_macros::inlined;

pub(super) use self::data::PlaneData;
use self::discs::Disc;
use self::extent::Extent;
use self::search::Query;
use super::access::{Access, Caller, Place, Site};
use super::found::{Found, Results};
use super::{Edges, Handle, Near, Point};
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::{Agent, AgentId, Cx, Dice, Scope, View};
use crate::model::Model;

/// A continuous rectangle with a corner at the origin, from [`Model::add_plane`].
/// The default is a stand-in, for a world that is made before its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plane(pub(super) Handle);

impl Place<Point> for Point {
    #[inlined]
    fn site(self) -> Site<Point> {
        Site::at(self)
    }
}

impl Place<Point> for (f64, f64) {
    #[inlined]
    fn site(self) -> Site<Point> {
        Site::at(self.into())
    }
}

impl<W: 'static> Model<W> {
    /// Adds a plane of `(width, height)`. A bounded one includes its edges.
    pub fn add_plane(&mut self, name: impl Into<String>, size: (f64, f64), edges: Edges) -> Plane {
        let new = |head| PlaneData::new(head, Extent { size: size.into(), edges });
        Plane(self.sim.state.add_space(name.into(), |spaces| &mut spaces.planes, new))
    }

    /// A plane, to read. To change it, go through [`with`](Self::with).
    pub fn plane(&self, plane: Plane) -> PlaneView<'_> {
        PlaneView::open(Some(Access::outside(&self.sim.state)), plane)
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A plane, to read, to draw from and to change.
    #[inlined]
    pub fn plane(&self, plane: Plane) -> PlaneControl<'a> {
        let view = PlaneView::open(Access::of(&self.backend, false), plane);
        let caller = view.opened.map_or(Caller::UNKNOWN, |_| Caller::of(&self.backend));
        PlaneControl { view: PlaneView { caller, ..view }, dice: self.rng() }
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A plane, to read.
    #[inlined]
    pub fn plane(&self, plane: Plane) -> PlaneView<'a> {
        PlaneView::open(Access::of(&self.backend, true), plane)
    }
}

/// A plane as it is now, with travellers exactly where they have got to. Asking about a point
/// outside it, or around an agent that is not in it, ends the run.
#[derive(Clone, Copy)]
pub struct PlaneView<'a> {
    opened: Option<(Access<'a>, &'a PlaneData)>,
    caller: Caller<'a>,
}

#[inlined]
impl<'a> PlaneView<'a> {
    pub(super) fn open(access: Option<Access<'a>>, plane: Plane) -> Self {
        let caller = Caller::UNKNOWN;
        let Some(access) = access else { return Self { opened: None, caller } };
        let data = access.open(plane.0, &access.spaces().planes);
        Self { opened: Some((access, data.unwrap_or_else(|| PlaneData::stand_in(access)))), caller }
    }

    fn slot(self, id: RawAgentId) -> Option<AgentSlot> {
        self.caller.slot(self.opened?.0, id)
    }

    /// A place's point, and the agent that it was named by.
    pub(super) fn locate(self, place: impl Place<Point>) -> Option<(Point, Option<AgentSlot>)> {
        let (access, plane) = self.opened?;
        match place.site().0 {
            Ok(point) => Some((plane.admit(access, point, None)?, None)),
            Err(id) => match self.slot(id).and_then(|slot| plane.position_of(access, slot)) {
                Some(point) => Some((point, Some(id.slot()))),
                None => access.refuse_absent(id, &plane.head),
            },
        }
    }

    /// Its width and height.
    pub fn size(self) -> (f64, f64) {
        self.opened.map_or((0.0, 0.0), |(_, plane)| (plane.extent.size.x, plane.extent.size.y))
    }

    /// Where an agent is, or `None` if it is not in this plane.
    pub fn position<A: Agent>(self, agent: AgentId<A>) -> Option<Point> {
        let (access, plane) = self.opened?;
        plane.position(access, agent.raw)
    }

    /// The shortest vector from one place to another, which may cross an edge.
    pub fn offset(self, from: impl Place<Point>, to: impl Place<Point>) -> Point {
        let offset =
            || Some(self.opened?.1.extent.offset(self.locate(from)?.0, self.locate(to)?.0));
        offset().unwrap_or_default()
    }

    /// The length of the [`offset`](Self::offset).
    pub fn distance(self, from: impl Place<Point>, to: impl Place<Point>) -> f64 {
        self.offset(from, to).length()
    }

    /// The agents of type `B` that are no further than `radius` from a point, or from another agent.
    pub fn within<B: Agent>(
        self,
        centre: impl Place<Point>,
        radius: f64,
    ) -> impl ExactSizeIterator<Item = Near<B>> {
        Results::of(self.find::<B>(centre, radius, None))
    }

    /// The agent of type `B` that is nearest to a point, or to another agent.
    pub fn nearest<B: Agent>(self, centre: impl Place<Point>) -> Option<Near<B>> {
        self.k_nearest(centre, 1).next()
    }

    /// The `k` [nearest](Self::nearest), the nearest first, or all if there are fewer.
    pub fn k_nearest<B: Agent>(
        self,
        centre: impl Place<Point>,
        k: usize,
    ) -> impl ExactSizeIterator<Item = Near<B>> {
        Results::of(if k == 0 { None } else { self.find::<B>(centre, f64::INFINITY, Some(k)) })
    }

    fn find<B: Agent>(
        self,
        centre: impl Place<Point>,
        radius: f64,
        most: Option<usize>,
    ) -> Option<Found<'a>> {
        let ((access, plane), (centre, agent)) = (self.opened?, self.locate(centre)?);
        if radius.is_nan() || radius < 0.0 {
            return access.refuse(move |f| {
                write!(f, "the radius of `within` is {radius}, but must be zero or more")
            });
        }
        if access.is_condition() {
            access.read_among_travellers(&plane.head, plane.travellers())?;
        }
        let mut found = match plane.agents.borrow_mut().of_mut::<B>() {
            Some(of) => {
                let except = agent.filter(|slot| slot.of_type == of.index).map(|slot| slot.index);
                let query = Query { centre, radius, most, except };
                let mut found = Found::new(access, of.index);
                of.agents.find(&plane.extent, access.state.now(), query, found.hits());
                Some(found)
            }
            None => None,
        };
        if access.is_condition() {
            // Once there are enough, nobody beyond the last of the nearest matters.
            let hits = found.as_mut().map(|found| found.hits().as_mut_slice());
            let last = hits.filter(|hits| Some(hits.len()) == most).and_then(|hits| hits.last());
            let radius = last.map_or(radius, |hit| hit.offset.length() + plane.extent.rounding());
            let disc = Disc { centre, radius, what: TypeId::of::<B>() };
            plane.discs.borrow_mut().read(access, &plane.head, plane.extent, disc);
        }
        found
    }
}

/// A [`PlaneView`] that can also move agents, and draw from its code's random stream.
#[derive(Clone, Copy)]
pub struct PlaneControl<'a> {
    view: PlaneView<'a>,
    dice: Dice<'a>,
}

impl<'a> Deref for PlaneControl<'a> {
    type Target = PlaneView<'a>;

    #[inlined]
    fn deref(&self) -> &PlaneView<'a> {
        &self.view
    }
}

#[inlined]
impl PlaneControl<'_> {
    /// Puts an agent at a point, from wherever it was. That cuts any journey of its short.
    pub fn place<A: Agent>(self, agent: AgentId<A>, at: impl Into<Point>) {
        if let Some((access, plane)) = self.opened {
            plane.place(access, agent.raw, TypeId::of::<A>(), at.into());
        }
    }

    /// [Places](Self::place) an agent this far from where it is.
    pub fn move_by<A: Agent>(self, agent: AgentId<A>, step: impl Into<Point>) {
        let (Some((_, plane)), step) = (self.opened, step.into()) else { return };
        if !self.slot(agent.raw).is_some_and(|slot| plane.move_quietly(slot, step))
            && let Some((from, _)) = self.locate(agent)
        {
            self.place(agent, from + step);
        }
    }

    /// Takes an agent out of the plane, if it is in it.
    pub fn remove<A: Agent>(self, agent: AgentId<A>) {
        if let Some((access, plane)) = self.opened
            && let Some(slot) = self.slot(agent.raw)
        {
            plane.remove(access, slot);
        }
    }

    /// Any point.
    pub fn random_point(self) -> Point {
        let (width, height) = self.size();
        Point::new(self.dice.uniform(0.0, width, drop), self.dice.uniform(0.0, height, drop))
    }
}
