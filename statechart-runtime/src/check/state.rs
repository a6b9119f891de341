//! One state of the whole system, as properties and users' code read it.

use core::any::TypeId;
use core::marker::PhantomData;

use super::link::{Held, UnderWay};
use super::local::Local;
use super::packing::{Numbers, PartId};
use super::parts::{Kind, Parts};
use super::value::Value;
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::{Agent, AgentId, Chart};
use crate::chart::StateId;

/// A state's numbers, with what they stand for.
#[derive(Clone, Copy)]
pub(super) struct Unpacked<'a>(pub &'a Parts<'a>, pub &'a Numbers);

impl<'a> Unpacked<'a> {
    #[inline]
    pub fn get<T: 'static>(self, part: PartId) -> &'a T {
        self.0.value(part, self.1.get(part)).get()
    }

    #[inline]
    pub fn local(self, agent: PartId) -> &'a Local {
        self.get(agent)
    }

    #[inline(always)]
    pub fn is_in(self, agent: PartId, chart: TypeId, state: StateId) -> bool {
        let member = self.0.setup.member(agent);
        member.chart == chart && member.layout.is_active(&self.local(agent).leaves, state)
    }

    /// Whether timers have to wait for a message that has not been delivered once.
    #[inline]
    pub fn holds_timers_back(self) -> bool {
        self.0.setup.timers_wait && self.under_way(|from, to| from != to).any(|it| !it.has_arrived)
    }

    /// The messages on the links whose sender and receiver pass a test.
    fn under_way(
        self,
        test: impl Fn(PartId, PartId) -> bool,
    ) -> impl Iterator<Item = &'a UnderWay> {
        let is_wanted = move |kind| matches!(kind, Kind::Link(from, to, _) if test(from, to));
        let links = (0..self.0.all.len()).filter(move |&part| is_wanted(self.0.all[part].kind));
        links.flat_map(move |part| self.get::<Held>(PartId::at(part)))
    }
}

/// One state of the whole system, as a property sees it.
pub struct State<'a, W> {
    pub(super) state: Unpacked<'a>,
    pub(super) world: PhantomData<&'a W>,
}

impl<'a, W: 'static> State<'a, W> {
    fn find<A>(&self, id: AgentId<A>) -> PartId {
        self.state.0.setup.find(id.raw)
    }

    /// The shared state.
    pub fn world(&self) -> &'a W {
        self.state.get(self.state.0.setup.world_part())
    }

    /// An agent's data.
    pub fn agent<A: Agent>(&self, id: AgentId<A>) -> &'a A {
        self.state.local(self.find(id)).data.get()
    }

    /// The data of an agent's states, as [`Machine::data`](crate::Machine::data) gives it:
    /// `state.data::<Order, _>(id)?.Open()`. `None` unless it runs that chart, and that has data.
    pub fn data<C: Chart + RunsOn<A>, A: Agent>(
        &self,
        id: AgentId<A>,
    ) -> Option<&'a ChartData<C, A>> {
        let id = self.find(id);
        let is_its_chart = self.state.0.setup.member(id).chart == TypeId::of::<C>();
        self.state.local(id).state_data.as_ref().filter(|_| is_its_chart).map(Value::get)
    }

    /// Every agent of a type, in the order added.
    pub fn agents<A: Agent>(&self) -> impl Iterator<Item = (AgentId<A>, &'a A)> + use<'a, A, W> {
        let (state, setup) = (self.state, self.state.0.setup);
        let with_data = move |&id| (AgentId::new(setup.member(id).id), state.local(id).data.get());
        setup.of_type::<A>().iter().map(with_data)
    }

    /// Whether an agent is in a state.
    pub fn is_in<A: Agent, C: Chart + RunsOn<A>>(&self, id: AgentId<A>, state: C) -> bool {
        self.state.is_in(self.find(id), TypeId::of::<C>(), state.id())
    }

    /// How many agents are in a state.
    pub fn count<C: Chart>(&self, state: C) -> usize {
        let agents = self.state.0.setup.agents();
        agents.filter(|&agent| self.state.is_in(agent, TypeId::of::<C>(), state.id())).count()
    }

    /// Whether an agent's chart is running, and has neither stopped nor completed.
    pub fn is_running<A: Agent>(&self, id: AgentId<A>) -> bool {
        self.state.local(self.find(id)).is_running()
    }

    /// How many messages have arrived at an agent and wait in its mailbox.
    pub fn mailbox_len<A: Agent>(&self, id: AgentId<A>) -> usize {
        self.state.local(self.find(id)).mail.len()
    }

    /// The messages that are under way to an agent.
    pub fn under_way<A: Agent>(
        &self,
        to: AgentId<A>,
    ) -> impl Iterator<Item = &'a A::Message> + use<'a, A, W> {
        let to = self.find(to);
        self.state.under_way(move |_, receiver| receiver == to).map(|it| it.message.get())
    }
}
