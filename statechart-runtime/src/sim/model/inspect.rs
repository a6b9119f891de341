//! Looking at a model.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;

use super::{Model, Population};
use crate::chart::{Flags, Layout, StateId};
use crate::sim::agent::Who;
use crate::sim::{Agent, AgentId, Chart, Error};

impl<W: 'static> Model<W> {
    /// The clock.
    pub fn now(&self) -> f64 {
        self.sim.core.now()
    }

    /// The shared state.
    pub fn world(&self) -> &W {
        let world = self.sim.world.downcast_ref();
        world.unwrap_or_else(|| unreachable!("a model keeps the world that it was made with"))
    }

    /// The error that has ended the run, if any.
    pub fn error(&self) -> Option<Error> {
        self.sim.core.error()
    }

    pub(crate) fn live<A>(&self, id: AgentId<A>) -> Option<Who> {
        let (core, address) = (&self.sim.core, id.address);
        (address.model == core.tag && core.is_alive(address)).then(|| address.who())
    }

    fn data<A: Agent>(&self, kind: u16) -> &[Option<A>] {
        let population = Population::of(self.sim.populations[usize::from(kind)].as_ref());
        population.map_or(&[], |population| &population.agents)
    }

    /// An agent's data, or `None` if it has been despawned.
    pub fn agent<A: Agent>(&self, id: AgentId<A>) -> Option<&A> {
        self.data(self.live(id)?.kind).get(id.index())?.as_ref()
    }

    /// Every live agent of a type, by index.
    pub fn agents<A: Agent>(&self) -> impl Iterator<Item = (AgentId<A>, &A)> {
        let core = &self.sim.core;
        core.kind_of::<A>().into_iter().flat_map(move |kind| {
            (0..).zip(self.data(kind)).filter_map(move |(index, agent)| {
                Some((AgentId::new(core.address(Who { kind, index })), agent.as_ref()?))
            })
        })
    }

    /// The name given to [`set_name`](Self::set_name).
    pub fn name<A: Agent>(&self, id: AgentId<A>) -> Option<String> {
        self.live(id)?;
        self.sim.core.name(id.address)
    }

    /// Whether an agent is in a state. A stopped chart goes on reporting the states it was in.
    pub fn is_in<C: Chart>(&self, id: AgentId<C::Agent>, state: C) -> bool {
        self.live(id).is_some() && self.sim.core.is_in(id.address, TypeId::of::<C>(), state.id())
    }

    /// How many agents are in a state, in constant time. Those that were despawned on completing
    /// their chart stay counted where they ended.
    pub fn count<C: Chart>(&self, state: C) -> usize {
        self.sim.core.count(TypeId::of::<C>(), state.id())
    }

    /// The tables of an agent's present chart, if it has one.
    pub fn layout<A: Agent>(&self, id: AgentId<A>) -> Option<&'static Layout> {
        self.sim.core.layout(self.live(id)?)
    }

    /// The name of an agent's leaf, or with regions its first. `None` before the first start.
    pub fn state_name<A: Agent>(&self, id: AgentId<A>) -> Option<&'static str> {
        let leaf = self.sim.core.status(self.live(id)?).tip.get();
        (leaf != StateId::ROOT).then_some(self.layout(id)?.state(leaf).name)
    }

    /// The names of an agent's active states in declaration order, so outermost first.
    pub fn active_states<A: Agent>(&self, id: AgentId<A>) -> Vec<&'static str> {
        let Some(layout) = self.layout(id) else {
            return Vec::new();
        };
        let active = layout.active_states(self.sim.core.tips(id.address.who()));
        active.map(|state| layout.state(state).name).collect()
    }

    /// Whether an agent's chart has started, and has not stopped or completed since.
    pub fn is_running<A: Agent>(&self, id: AgentId<A>) -> bool {
        self.live(id).is_some_and(|who| self.sim.core.status(who).has(Flags::RUNNING))
    }

    /// How many messages are waiting in an agent's mailbox.
    pub fn mailbox_len<A: Agent>(&self, id: AgentId<A>) -> usize {
        let population = |who: Who| &self.sim.populations[usize::from(who.kind)];
        self.live(id).map_or(0, |who| population(who).mailbox_len(who.index))
    }

    /// How many messages were dropped because their receiver had been despawned.
    pub fn dead_letters(&self) -> u64 {
        self.sim.core.dead_letters.get()
    }
}
