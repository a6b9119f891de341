//! The read-only context of conditions and rates.

use core::any::{Any, TypeId};

use super::{Crowd, Place, Scope};
use crate::sim::agent::Address;
use crate::sim::watch::{Reads, Source};
use crate::sim::{Agent, AgentId, Chart};

/// What `cx` is in a condition or a rate: the world, other agents and counts, all read-only.
///
/// It has no clock, because a condition on the clock would fire late, and no random numbers,
/// because the result would depend on how often it is tested. It notes what is read through it, so
/// that a model tests the condition again only when one of those things has changed.
pub struct View<'a, S: Scope> {
    pub(crate) world: &'a S::World,
    pub(crate) own: Option<&'a S>,
    pub(crate) place: Place<'a, S>,
}

impl<'a, S: Scope> View<'a, S> {
    #[inline]
    pub(crate) fn note(&self, read: impl FnOnce(&Reads)) {
        if let Place::Model(crowd) = &self.place {
            read(&crowd.core.reads);
        }
    }

    /// Nothing about an agent changes once it is gone.
    #[inline]
    pub(crate) fn note_agent(&self, address: Address) {
        if let Place::Model(Crowd { core, .. }) = &self.place
            && core.is_alive(address)
        {
            core.reads.note(Source::Agent(address.who()));
        }
    }

    /// The shared state.
    #[inline]
    pub fn world(&self) -> &'a S::World {
        self.note(Reads::note_world);
        self.world
    }

    /// An agent's data, or `None` if it has been despawned.
    #[inline]
    pub fn agent<B: Agent>(&self, id: AgentId<B>) -> Option<&'a B> {
        self.note_agent(id.address);
        if self.place.is_me(id.address) {
            return (self.own? as &dyn Any).downcast_ref();
        }
        self.place.other(id)
    }

    /// Every live agent of type `B` but the one that this condition is tested for, by index.
    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        self.note(|reads| reads.note(Source::Kind(TypeId::of::<B>())));
        if TypeId::of::<B>() == TypeId::of::<S>() {
            self.note(Reads::note_identity);
        }
        self.place.others()
    }

    /// Whether an agent is in a state.
    #[inline]
    pub fn is_in<C: Chart>(&self, id: AgentId<C::Agent>, state: C) -> bool {
        self.note_agent(id.address);
        self.place.is_in(id.address, state)
    }

    /// How many agents are in a state.
    #[inline]
    pub fn count<C: Chart>(&self, state: C) -> usize {
        self.note(|reads| reads.note(Source::Count(TypeId::of::<C>(), state.id())));
        self.place.count(state)
    }
}

impl<A: Agent> View<'_, A> {
    /// The id of the agent that this condition is tested for.
    #[inline]
    pub fn me(&self) -> AgentId<A> {
        self.note(Reads::note_identity);
        AgentId::new(self.place.me())
    }
}
