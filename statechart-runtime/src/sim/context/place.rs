//! Where user code runs, and what it can read of the other agents there.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

use crate::chart::{Delay, TriggerKind};
use crate::sim::agent::{Address, Who};
use crate::sim::machine::Solo;
use crate::sim::model::{AnyPopulation, Call, Core, Event, Population, Post};
use crate::sim::{Agent, AgentId, Chart, Dice, ErrorKind};

pub(crate) enum Place<'a, S> {
    Model(Crowd<'a, S>),
    Machine(Solo<'a>),
}

/// All of a model's agents but the acting one, which is borrowed apart as `self`.
pub(crate) struct Crowd<'a, S> {
    pub core: &'a Core,
    /// [`Who::NOBODY`] for code outside every agent.
    pub who: Who,
    pub earlier_kinds: &'a [Box<dyn AnyPopulation>],
    pub later_kinds: &'a [Box<dyn AnyPopulation>],
    /// The acting agent's own kind.
    pub before: &'a [Option<S>],
    pub after: &'a [Option<S>],
    /// Its `Post`.
    pub own_post: &'a dyn Any,
}

impl<'a, S: 'static> Crowd<'a, S> {
    /// The agents of a kind other than the acting agent's own.
    #[inline]
    fn kind<B: Agent>(&self, kind: u16) -> &'a [Option<B>] {
        let population = match kind.checked_sub(self.who.kind) {
            None => self.earlier_kinds.get(usize::from(kind)),
            Some(0) => None,
            Some(further) => self.later_kinds.get(usize::from(further) - 1),
        };
        let population = population.and_then(|any| Population::<B>::of(any.as_ref()));
        population.map_or(&[], |population| &population.agents)
    }

    #[inline]
    fn own_kind<B: Agent>(agent: &'a Option<S>) -> Option<&'a B> {
        (agent.as_ref()? as &dyn Any).downcast_ref()
    }

    #[inline]
    fn get<B: Agent>(&self, who: Who) -> Option<&'a B> {
        let index = who.index as usize;
        if who.kind != self.who.kind {
            return self.kind(who.kind).get(index)?.as_ref();
        }
        Self::own_kind(match index.checked_sub(self.before.len()) {
            None => &self.before[index],
            Some(further) => self.after.get(further.checked_sub(1)?)?,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_letter<B: Agent>(&self, to: Address, message: B::Message) -> u32 {
        let own = (TypeId::of::<B>() == TypeId::of::<S>()).then_some(self.own_post);
        match own.and_then(<dyn Any>::downcast_ref::<Post<B>>) {
            Some(post) => post.write(to, message),
            None => self.core.office.borrow().post::<B>(to.kind).write(to, message),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send<B: Agent>(&self, to: Address, message: B::Message) {
        if self.core.lookahead.is_on.get() {
            self.core.expect_delivery(to.who());
        }
        let letter = self.write_letter::<B>(to, message);
        self.core.enqueue(Call::Deliver(to.who(), letter));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send_after<B: Agent>(
        &self,
        delay: Delay,
        to: Address,
        message: B::Message,
    ) -> Result<(), ErrorKind> {
        let time = self.core.now() + self.core.units(delay, TriggerKind::Message)?;
        if time < f64::INFINITY {
            let letter = Event::Letter(to.who(), self.write_letter::<B>(to, message));
            self.core.push(letter.at(time, self.core.ticket()));
        }
        Ok(())
    }

    /// A uniformly random live agent of type `B`, other than the one at index `except`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pick<B: Agent>(&self, except: Option<u32>, dice: Dice<'_>) -> Option<Address> {
        let is_own = TypeId::of::<B>() == TypeId::of::<S>();
        let kind = if is_own { self.who.kind } else { self.core.kind_of::<B>()? };
        let roster = &self.core.rosters[usize::from(kind)];
        let index = roster.pick(except, dice)?;
        self.core.note_pick(self.who, Who { kind, index }, except.is_some());
        Some(self.core.address_of(Who { kind, index }, roster.generation(index)))
    }

    fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        let (core, kind) = (self.core, self.core.kind_of::<B>().unwrap_or(Who::NOBODY.kind));
        let is_own = TypeId::of::<B>() == TypeId::of::<S>();
        let (before, after) = if is_own { (self.before, self.after) } else { (&[][..], &[][..]) };
        let own = (0..).zip(before).chain((before.len() as u32 + 1..).zip(after));
        let own = own.filter_map(|(index, agent)| Some((index, Self::own_kind(agent)?)));
        let foreign = (0..).zip(self.kind::<B>(kind));
        let foreign = foreign.filter_map(|(index, agent)| Some((index, agent.as_ref()?)));
        let with_id =
            move |(index, agent)| (AgentId::new(core.address(Who { kind, index })), agent);
        own.chain(foreign).map(with_id)
    }
}

impl<'a, S: 'static> Place<'a, S> {
    #[inline]
    pub fn me(&self) -> Address {
        match self {
            Self::Model(crowd) => crowd.core.address(crowd.who),
            Self::Machine(_) => Solo::ADDRESS,
        }
    }

    #[inline]
    pub fn is_me(&self, address: Address) -> bool {
        match self {
            Self::Model(crowd) => crowd.who == address.who() && crowd.core.is_alive(address),
            Self::Machine(_) => Solo::is_at(address),
        }
    }

    /// Ends the run with an error, unless it already has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn refuse(&self, kind: ErrorKind) {
        match self {
            Self::Model(crowd) => crowd.core.fail(crowd.who, kind),
            Self::Machine(solo) => solo.fail(kind),
        }
    }

    /// Whether an id comes from this model or machine. If not, the run ends with an error.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn accepts(&self, address: Address) -> bool {
        let is_local = match self {
            Self::Model(crowd) => address.model == crowd.core.tag,
            Self::Machine(_) => Solo::is_at(address),
        };
        if !is_local {
            self.refuse(ErrorKind::ForeignId);
        }
        is_local
    }

    /// The data of a live agent other than the acting one.
    #[inline]
    pub fn other<B: Agent>(&self, id: AgentId<B>) -> Option<&'a B> {
        match self {
            _ if !self.accepts(id.address) => None,
            Self::Model(crowd) if crowd.core.is_alive(id.address) => crowd.get(id.address.who()),
            _ => None,
        }
    }

    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        let others = match self {
            Self::Model(crowd) => Some(crowd.others()),
            Self::Machine(_) => None,
        };
        others.into_iter().flatten()
    }

    #[inline]
    pub fn is_in<C: Chart>(&self, address: Address, state: C) -> bool {
        self.accepts(address)
            && match self {
                Self::Model(crowd) => crowd.core.is_in(address, TypeId::of::<C>(), state.id()),
                Self::Machine(solo) => solo.is_in(state),
            }
    }

    #[inline]
    pub fn count<C: Chart>(&self, state: C) -> usize {
        match self {
            Self::Model(crowd) => crowd.core.count(TypeId::of::<C>(), state.id()),
            Self::Machine(solo) => solo.is_in(state).into(),
        }
    }
}
