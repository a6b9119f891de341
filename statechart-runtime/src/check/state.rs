//! What the numbers of a state stand for, and a state as properties see it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;

use super::host::Local;
use super::link::{Link, LinkId, LinkTable, MessageId};
use super::setup::{MemberId, Setup};
use super::store::Packing;
use super::value::{Map, Numbering, Value};
use super::verdict::{grouped, listed};
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::{Agent, AgentId, Chart};
use crate::chart::{Signal, StateId};
use crate::engine::Flags;

pub(super) struct Tables<'a> {
    pub setup: &'a Setup,
    pub packing: Packing,
    /// One for each agent.
    pub locals: Vec<Numbering<Local>>,
    pub worlds: Numbering<Value>,
    pub messages: Numbering<Value>,
    pub signals: Numbering<Signal>,
    /// A link joins them when something is first sent on it.
    pub links: Vec<LinkTable>,
    link_ids: Map<(MemberId, MemberId), LinkId>,
}

impl<'a> Tables<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let mut packing = Packing::default();
        for _ in 0..setup.input_part(setup.inputs.len()).0 {
            packing.add_part();
        }
        let unstarted = setup.members.iter().map(Local::unstarted);
        Self {
            setup,
            packing,
            locals: unstarted.map(|local| Numbering::new([local], Local::heap_bytes)).collect(),
            worlds: Numbering::new([setup.world.clone()], Value::bytes),
            messages: Numbering::new([], Value::bytes),
            signals: Numbering::new([], |_| 0),
            links: Vec::new(),
            link_ids: Map::default(),
        }
    }

    pub fn link_between(&mut self, from: MemberId, to: MemberId) -> LinkId {
        *self.link_ids.entry((from, to)).or_insert_with(|| {
            let Setup { links, usual_link, timers_wait, .. } = self.setup;
            // What an agent sends itself for later is a reminder, which no network touches.
            let usual = if from == to { Link::any_order(usize::MAX) } else { *usual_link };
            let link = links.get(&(from, to)).copied().unwrap_or(usual);
            self.links.push(LinkTable::new(
                (from, to),
                self.packing.add_part(),
                link,
                *timers_wait,
            ));
            LinkId(self.links.len() as u32 - 1)
        })
    }

    pub fn link_name(&self, link: &LinkTable) -> String {
        let name = |id| &self.setup.member(id).name;
        format!("the link from {} to {}", name(link.from), name(link.to))
    }

    pub fn message_text(&self, message: MessageId) -> String {
        format!("{:?}", self.messages.get(message.0))
    }

    #[inline]
    pub fn unpack(&'a self, words: &'a [u64]) -> Unpacked<'a> {
        Unpacked { tables: self, words }
    }

    /// How many values have been seen of each agent, of the world and of each link.
    pub fn sizes(&self) -> Vec<usize> {
        let links = self.links.iter().map(|link| link.contents.len());
        self.locals.iter().map(Numbering::len).chain([self.worlds.len()]).chain(links).collect()
    }

    /// Names the three that have grown most since they had the `earlier` sizes, with their latest
    /// values. Those that have grown by far less than the first are left out.
    pub fn growth(&self, earlier: &[usize]) -> String {
        let sizes = self.sizes();
        let grown = |place: usize| sizes[place] - earlier.get(place).unwrap_or(&1);
        let mut places: Vec<_> = (0..sizes.len()).filter(|&place| grown(place) > 0).collect();
        places.sort_by_key(|&place| core::cmp::Reverse(grown(place)));
        let lines = places.iter().take(3).filter(|&&place| grown(place) * 4 >= grown(places[0]));
        let lines = lines.map(|&place| {
            let latest = sizes[place] as u32 - 1;
            let (name, value) = match place.checked_sub(self.locals.len()) {
                None => {
                    let member = &self.setup.members[place];
                    (member.name.clone(), self.locals[place].get(latest).describe(member.layout))
                }
                Some(0) => ("the world".into(), format!("{:?}", self.worlds.get(latest))),
                Some(after_world) => {
                    let link = &self.links[after_world - 1];
                    let held = link.contents.get(latest).iter();
                    (self.link_name(link), listed(held.map(|it| self.messages.get(it.message.0))))
                }
            };
            let count = grouped(sizes[place] as u64);
            format!(
                "\n  {name} keeps growing: it has {count} states, and the latest is {value:.300}"
            )
        });
        match lines.collect::<String>() {
            none if none.is_empty() => {
                "\n  no agent or link keeps growing; their combinations do".into()
            }
            lines => lines,
        }
    }

    pub fn bytes(&self) -> usize {
        let locals: usize = self.locals.iter().map(Numbering::bytes).sum();
        let links: usize = self.links.iter().map(LinkTable::bytes).sum();
        locals + links + self.worlds.bytes() + self.messages.bytes()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Unpacked<'a> {
    pub tables: &'a Tables<'a>,
    pub words: &'a [u64],
}

impl<'a> Unpacked<'a> {
    #[inline]
    pub fn local(self, id: MemberId) -> &'a Local {
        self.tables.locals[id.index()].get(self.tables.packing.get(self.words, id.part()))
    }

    pub fn world(self) -> &'a Value {
        self.tables.worlds.get(self.tables.packing.get(self.words, self.tables.setup.world_part()))
    }

    #[inline]
    pub fn is_in(self, id: MemberId, chart: TypeId, state: StateId) -> bool {
        let member = self.tables.setup.member(id);
        member.chart == chart && member.layout.is_active(&self.local(id).leaves, state)
    }

    pub fn is_running(self, id: MemberId) -> bool {
        self.local(id).flags.any(Flags::RUNNING)
    }

    pub fn messages_on(self, link: &'a LinkTable) -> impl Iterator<Item = &'a Value> {
        let held = link.contents.get(self.tables.packing.get(self.words, link.part));
        held.iter().map(move |under_way| self.tables.messages.get(under_way.message.0))
    }
}

/// One state of the whole system, as a property sees it.
pub struct State<'a, W> {
    state: Unpacked<'a>,
    world: PhantomData<&'a W>,
}

impl<'a, W: 'static> State<'a, W> {
    pub(super) fn new(state: Unpacked<'a>) -> Self {
        Self { state, world: PhantomData }
    }

    fn find<A>(&self, id: AgentId<A>) -> MemberId {
        self.state.tables.setup.find(id.raw)
    }

    /// The shared state.
    pub fn world(&self) -> &'a W {
        self.state.world().get()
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
        let is_its_chart = self.state.tables.setup.member(id).chart == TypeId::of::<C>();
        self.state.local(id).state_data().filter(|_| is_its_chart).map(Value::get)
    }

    /// Every agent of a type, in the order added.
    pub fn agents<A: Agent>(&self) -> impl Iterator<Item = (AgentId<A>, &'a A)> + use<'a, A, W> {
        let (state, setup) = (self.state, self.state.tables.setup);
        let with_data = move |&id| (AgentId::new(setup.member(id).id), state.local(id).data.get());
        setup.of_type(TypeId::of::<A>()).iter().map(with_data)
    }

    /// Whether an agent is in a state.
    pub fn is_in<A: Agent, C: Chart + RunsOn<A>>(&self, id: AgentId<A>, state: C) -> bool {
        self.state.is_in(self.find(id), TypeId::of::<C>(), state.id())
    }

    /// How many agents are in a state.
    pub fn count<C: Chart>(&self, state: C) -> usize {
        let setup = self.state.tables.setup;
        let all = setup.member_ids().filter(|&id| setup.member(id).chart == TypeId::of::<C>());
        all.filter(|&id| C::LAYOUT.is_active(&self.state.local(id).leaves, state.id())).count()
    }

    /// Whether an agent's chart is running, and has neither stopped nor completed.
    pub fn is_running<A: Agent>(&self, id: AgentId<A>) -> bool {
        self.state.is_running(self.find(id))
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
        let (state, to) = (self.state, self.find(to));
        let links = state.tables.links.iter().filter(move |link| link.to == to);
        links.flat_map(move |link| state.messages_on(link)).map(Value::get)
    }
}
