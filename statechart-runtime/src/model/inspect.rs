//! Looking at a model.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;

use super::Model;
use super::agents::Population;
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::{Agent, AgentId, Chart, Error};
use crate::chart::{Layout, StateId};
use crate::engine::Flags;

impl<W: 'static> Model<W> {
    /// The clock.
    pub fn now(&self) -> f64 {
        self.sim.state.now()
    }

    /// The shared state.
    pub fn world(&self) -> &W {
        let world = self.sim.world.downcast_ref();
        world.unwrap_or_else(|| unreachable!("a model keeps the world that it was made with"))
    }

    /// The error that has ended the run, if any.
    pub fn error(&self) -> Option<Error> {
        self.sim.state.failure.error()
    }

    pub(crate) fn live<A>(&self, id: AgentId<A>) -> Option<AgentSlot> {
        let agents = &self.sim.state.agents;
        (id.raw.model == agents.tag && agents.is_alive(id.raw)).then(|| id.raw.slot())
    }

    fn all_of<A: Agent>(&self, of_type: TypeIndex) -> &[Option<A>] {
        let population = Population::of(self.sim.populations[usize::from(of_type.0)].as_ref());
        population.map_or(&[], |population| &population.agents)
    }

    /// An agent's data, or `None` if it has been despawned.
    pub fn agent<A: Agent>(&self, id: AgentId<A>) -> Option<&A> {
        self.all_of(self.live(id)?.of_type).get(id.index())?.as_ref()
    }

    /// The data of an agent's states in the chart `C`, as [`Machine::data`](crate::Machine::data)
    /// gives it: `model.data::<Order, _>(id)?.Open()`. `None` if the agent has been despawned, or that
    /// chart has no data for it.
    pub fn data<C: Chart + RunsOn<A>, A: Agent>(&self, id: AgentId<A>) -> Option<&ChartData<C, A>> {
        let slot = self.live(id)?;
        let population = self.sim.populations[usize::from(slot.of_type.0)].as_ref();
        Population::<A>::of(population)?.state_data.get(slot.index)
    }

    /// Every live agent of a type, by index.
    pub fn agents<A: Agent>(&self) -> impl Iterator<Item = (AgentId<A>, &A)> {
        let state = &self.sim.state;
        state.agents.type_index(TypeId::of::<A>()).into_iter().flat_map(move |of_type| {
            (0..).zip(self.all_of(of_type)).filter_map(move |(index, agent)| {
                Some((AgentId::new(state.agents.id(AgentSlot { of_type, index })), agent.as_ref()?))
            })
        })
    }

    /// The name given to [`set_name`](Self::set_name).
    pub fn name<A: Agent>(&self, id: AgentId<A>) -> Option<String> {
        self.live(id)?;
        self.sim.state.agents.name(id.raw)
    }

    /// Whether an agent is in a state. A stopped chart goes on reporting the states it was in.
    pub fn is_in<A: Agent, C: Chart + RunsOn<A>>(&self, id: AgentId<A>, state: C) -> bool {
        self.live(id).is_some()
            && self.sim.state.agents.is_in(id.raw, TypeId::of::<C>(), state.id())
    }

    /// How many agents are in a state, in constant time. Those that were despawned on completing
    /// their chart stay counted where they ended.
    pub fn count<C: Chart>(&self, state: C) -> usize {
        self.sim.state.agents.count(TypeId::of::<C>(), state.id())
    }

    /// The tables of an agent's present chart, if it has one.
    pub fn layout<A: Agent>(&self, id: AgentId<A>) -> Option<&'static Layout> {
        self.sim.state.agents.layout(self.live(id)?)
    }

    /// The name of an agent's leaf, or with regions its first. `None` before the first start.
    pub fn state_name<A: Agent>(&self, id: AgentId<A>) -> Option<&'static str> {
        let leaf = self.sim.state.agents.status(self.live(id)?).leaf.get();
        (leaf != StateId::ROOT).then_some(self.layout(id)?.state(leaf).name)
    }

    /// The names of an agent's active states in declaration order, so outermost first.
    pub fn active_states<A: Agent>(&self, id: AgentId<A>) -> Vec<&'static str> {
        let Some(layout) = self.layout(id) else {
            return Vec::new();
        };
        let active = layout.active_states(self.sim.state.agents.leaves(id.raw.slot()));
        active.map(|state| layout.state(state).name).collect()
    }

    /// Whether an agent's chart has started, and has not stopped or completed since.
    pub fn is_running<A: Agent>(&self, id: AgentId<A>) -> bool {
        self.live(id).is_some_and(|slot| self.sim.state.agents.status(slot).has(Flags::RUNNING))
    }

    /// How many messages are waiting in an agent's mailbox.
    pub fn mailbox_len<A: Agent>(&self, id: AgentId<A>) -> usize {
        self.live(id).map_or(0, |slot| self.sim.mailbox_len(slot))
    }

    /// How many observers are attached, to single agents and to types.
    pub fn observer_count(&self) -> usize {
        self.sim.state.observers.borrow().count()
    }

    /// How many observers hear of one agent: its own, and those of its type.
    pub fn observers_of<A: Agent>(&self, id: AgentId<A>) -> usize {
        self.live(id).map_or(0, |slot| self.sim.state.observers.borrow().count_of(slot))
    }

    /// How many messages were dropped because their receiver was despawned before it took them.
    pub fn dead_letters(&self) -> u64 {
        self.sim.state.agents.dead_letters.get()
    }
}
