//! Splits a model into one agent and everything else, which is that agent's context.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

use super::population::Backlogs;
use super::roster::Roster;
use super::{AnyPopulation, Core, Population, Post, Sim};
use crate::chart::Backlog;
use crate::sim::agent::Who;
use crate::sim::context::{Crowd, Place};
use crate::sim::stream::StreamCells;
use crate::sim::{Agent, Cx, NoWorld, Outside};

pub(crate) struct Cast<'a, A: Agent> {
    pub core: &'a Core,
    pub roster: &'a Roster,
    pub who: Who,
    pub agents: &'a mut [Option<A>],
    pub post: &'a Post<A>,
    /// This and `world` are only `None` while they are [lent](Self::lend).
    backlogs: Option<&'a mut Backlogs<A::Message>>,
    earlier_kinds: &'a [Box<dyn AnyPopulation>],
    later_kinds: &'a [Box<dyn AnyPopulation>],
    world: Option<&'a mut A::World>,
}

impl<'a, A: Agent> Cast<'a, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(sim: &'a mut Sim, who: Who) -> Self {
        let (earlier_kinds, rest) = sim.populations.split_at_mut(who.kind.into());
        let [population, later_kinds @ ..] = rest else {
            unreachable!("each kind has a population")
        };
        let population = Population::of_mut(population.as_mut());
        Self {
            core: &sim.core,
            roster: sim.core.roster(who),
            who,
            agents: &mut population.agents,
            post: &population.post,
            backlogs: Some(&mut population.backlogs),
            earlier_kinds,
            later_kinds,
            world: Some(world_of(&mut sim.world)),
        }
    }

    /// A copy, which has the mutable references until they are [taken back](Self::take_back).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn lend(&mut self) -> Self {
        Self {
            agents: core::mem::take(&mut self.agents),
            backlogs: self.backlogs.take(),
            world: self.world.take(),
            ..*self
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take_back(&mut self, lent: Self) {
        (self.agents, self.backlogs, self.world) = (lent.agents, lent.backlogs, lent.world);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn agent(&self) -> &A {
        live(self.agents, self.who)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn backlog(&mut self) -> (&mut Backlog<A::Message>, &A) {
        let backlogs = self.backlogs.as_deref_mut().unwrap_or_else(|| unreachable!());
        (backlogs.of(self.who.index), live(self.agents, self.who))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn give_backlog_back(&mut self) {
        if let Some(backlogs) = &mut self.backlogs {
            backlogs.give_back(self.who.index);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn split(&mut self) -> (&mut A, Cx<'_, A>) {
        self.split_with(self.roster.row(self.who.index).stream())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn split_with(&mut self, stream: &'a StreamCells) -> (&mut A, Cx<'_, A>) {
        let index = self.who.index as usize;
        let (before, [Some(agent), after @ ..]) = self.agents.split_at_mut(index) else {
            unreachable!("only live agents take steps")
        };
        let cx = Cx {
            world: self.world.as_deref_mut().unwrap_or_else(|| unreachable!()),
            stream,
            place: Place::Model(Crowd {
                core: self.core,
                who: self.who,
                earlier_kinds: self.earlier_kinds,
                later_kinds: self.later_kinds,
                before,
                after,
                own_post: self.post,
            }),
        };
        (agent, cx)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn live<A>(agents: &[Option<A>], who: Who) -> &A {
    let agent = agents[who.index as usize].as_ref();
    agent.unwrap_or_else(|| unreachable!("only live agents take steps"))
}

impl Sim {
    /// The context of code outside every agent.
    #[inline]
    pub fn outside<'a, W: 'static>(&'a mut self, stream: &'a StreamCells) -> Cx<'a, Outside<W>> {
        Cx {
            world: world_of(&mut self.world),
            stream,
            place: Place::Model(Crowd {
                core: &self.core,
                who: Who::NOBODY,
                earlier_kinds: &self.populations,
                later_kinds: &[],
                before: &[],
                after: &[],
                own_post: &(),
            }),
        }
    }
}

/// The world as code sees it whose world is `W`, which is the model's or [`NoWorld`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn world_of<W: 'static>(world: &mut Box<dyn Any>) -> &mut W {
    let world = if TypeId::of::<W>() == TypeId::of::<NoWorld>() {
        // Has no size, so nothing is allocated.
        Box::leak(Box::new(NoWorld))
    } else {
        world.as_mut()
    };
    let world = world.downcast_mut();
    world.unwrap_or_else(|| unreachable!("`LivesIn` admits only agents of this world"))
}
