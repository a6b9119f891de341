//! Reading a resource, and changing its shift.

use core::ops::Deref;

use super::ledger::NOT_A_RESOURCE;
use super::record::Seat;
use super::request::Target;
use super::server::Server;
use super::{AgentResource, Queue, Resources, Seizable};
use crate::sim::agent::Who;
use crate::sim::context::Place;
use crate::sim::model::Core;
use crate::sim::{AgentId, Cx, ErrorKind, Model, Scope, View};

/// A resource's present state. Asking about an agent that is not a resource ends the run.
#[derive(Clone, Copy)]
pub struct Resource<'a>(Option<Found<'a>>);

#[derive(Clone, Copy)]
struct Found<'a> {
    core: &'a Core,
    resources: &'a Resources,
    seat: Seat,
    /// It is read by a condition, which has to hear of changes.
    is_watching: bool,
}

impl<'a> Resource<'a> {
    fn find(core: &'a Core, target: Target, is_watching: bool) -> Result<Self, ErrorKind> {
        let resources = Resources::existing(core).ok_or(NOT_A_RESOURCE)?;
        let seat = resources.ledger.borrow().find(core, target)?;
        Ok(Self(Some(Found { core, resources, seat, is_watching })))
    }

    fn in_model(core: &'a Core, what: impl Seizable) -> Self {
        let found = Self::find(core, what.into_seize().target, false);
        found.map_err(|kind| core.fail(Who::NOBODY, kind)).unwrap_or(Self(None))
    }

    fn in_place<S: 'static>(place: &Place<'a, S>, what: impl Seizable, is_watching: bool) -> Self {
        let found = match place {
            Place::Model(crowd) => Self::find(crowd.core, what.into_seize().target, is_watching),
            Place::Machine(_) => Err(ErrorKind::NeedsModel("a resource")),
        };
        found.map_err(|kind| place.refuse(kind)).unwrap_or(Self(None))
    }

    fn read<T: Default>(self, value: impl FnOnce(&Server) -> T) -> T {
        let Some(found) = self.0 else {
            return T::default();
        };
        let line = &found.resources.ledger.borrow().lines[found.seat.line as usize];
        let server = &line.members[found.seat.member as usize];
        if found.is_watching {
            server.note_read(found.core);
        }
        value(server)
    }

    /// Whether it is off shift, and so grants nothing.
    pub fn is_off_shift(self) -> bool {
        self.read(|server| server.is_off_shift)
    }

    /// How many units it has when on shift.
    pub fn capacity(self) -> u32 {
        self.read(|server| server.capacity)
    }

    /// How many of its units are held.
    pub fn busy(self) -> u32 {
        self.read(|server| server.busy)
    }

    /// How many requests wait in its queue. A request counts only once it has been passed over.
    pub fn queue_len(self) -> usize {
        self.0.map_or(0, |found| {
            let line = &found.resources.ledger.borrow().lines[found.seat.line as usize];
            if found.is_watching {
                line.note_read(found.core);
            }
            line.queued
        })
    }
}

/// A [`Resource`] whose shift can also be changed.
#[derive(Clone, Copy)]
pub struct ResourceControl<'a>(Resource<'a>);

impl<'a> Deref for ResourceControl<'a> {
    type Target = Resource<'a>;

    fn deref(&self) -> &Resource<'a> {
        &self.0
    }
}

impl ResourceControl<'_> {
    /// From now on it grants nothing. Requests wait, and the units in use finish normally.
    pub fn go_off_shift(self) {
        self.set_shift(true);
    }

    /// It has its capacity again.
    pub fn go_on_shift(self) {
        self.set_shift(false);
    }

    fn set_shift(self, is_off_shift: bool) {
        if let Some(found) = self.0.0 {
            let mut ledger = found.resources.ledger.borrow_mut();
            ledger.set_shift(found.core, found.seat, is_off_shift);
        }
    }
}

impl<W: 'static> Model<W> {
    /// A resource, to read or to take off shift.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> ResourceControl<'_> {
        ResourceControl(Resource::in_model(&self.sim.core, id))
    }

    /// As [`Resource::queue_len`], for a shared queue.
    pub fn queue_len<R: AgentResource>(&self, queue: Queue<R>) -> usize {
        Resource::in_model(&self.sim.core, queue).queue_len()
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A resource, to read or to take off shift.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> ResourceControl<'a> {
        ResourceControl(Resource::in_place(&self.place, id, false))
    }

    /// As [`Resource::queue_len`], for a shared queue.
    pub fn queue_len<R: AgentResource>(&self, queue: Queue<R>) -> usize {
        Resource::in_place(&self.place, queue, false).queue_len()
    }
}

impl<R: AgentResource> Cx<'_, R> {
    /// Takes this resource [off shift](ResourceControl::go_off_shift), if it is not already.
    pub fn go_off_shift(&self) {
        self.resource(self.me()).go_off_shift();
    }

    /// Puts this resource back [on shift](ResourceControl::go_on_shift), if it is not already.
    pub fn go_on_shift(&self) {
        self.resource(self.me()).go_on_shift();
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A resource, to read.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> Resource<'a> {
        Resource::in_place(&self.place, id, true)
    }

    /// As [`Resource::queue_len`], for a shared queue.
    pub fn queue_len<R: AgentResource>(&self, queue: Queue<R>) -> usize {
        Resource::in_place(&self.place, queue, true).queue_len()
    }
}
