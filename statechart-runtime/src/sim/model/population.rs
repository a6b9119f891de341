//! The data and mailboxes of all agents of one type.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;

use super::lookahead::{Footprint, Whereabouts};
use super::office::{Desk, Post};
use super::roster::Roster;
use super::{AWAITED, Core};
use crate::chart::{Backlog, Flags, Occurrence};
use crate::sim::Agent;
use crate::sim::agent::Who;

pub(crate) struct Population<A: Agent> {
    pub agents: Vec<Option<A>>,
    pub backlogs: Backlogs<A::Message>,
    pub post: Rc<Post<A>>,
}

const PAGE: usize = 256;

type Page<M> = [Option<Box<Backlog<M>>>; PAGE];

/// Made for an agent when it first puts something off, and in pages, since few agents ever do.
pub(crate) struct Backlogs<M> {
    pages: Vec<Option<Box<Page<M>>>>,
    /// Empty ones that were given back. Most are needed for a moment only, so they stay in the cache.
    #[expect(clippy::vec_box, reason = "they move in and out of pages")]
    spare: Vec<Box<Backlog<M>>>,
}

impl<M> Backlogs<M> {
    #[inline]
    pub fn of(&mut self, index: u32) -> &mut Backlog<M> {
        let (page, place) = (index as usize / PAGE, index as usize % PAGE);
        if self.pages.len() <= page {
            self.pages.resize_with(page + 1, || None);
        }
        let page = self.pages[page].get_or_insert_with(|| Box::new([const { None }; PAGE]));
        page[place].get_or_insert_with(|| self.spare.pop().unwrap_or_default())
    }

    #[inline]
    pub fn give_back(&mut self, index: u32) {
        if let Some(mut backlog) = self.place(index).and_then(Option::take) {
            backlog.mailbox.forget_verdicts();
            self.spare.push(backlog);
        }
    }

    fn get(&self, index: u32) -> Option<&Backlog<M>> {
        self.pages.get(index as usize / PAGE)?.as_ref()?[index as usize % PAGE].as_deref()
    }

    fn place(&mut self, index: u32) -> Option<&mut Option<Box<Backlog<M>>>> {
        Some(&mut self.pages.get_mut(index as usize / PAGE)?.as_mut()?[index as usize % PAGE])
    }
}

/// What a model does with a population without knowing its type.
pub(crate) trait AnyPopulation: Any {
    fn mailbox_len(&self, index: u32) -> usize;
    fn forget_verdicts(&mut self, index: u32);
    fn remove(&mut self, index: u32);
    /// Delivers a letter to an agent that has no chart, or that is gone.
    fn keep_letter(&mut self, core: &Core, who: Who, letter: u32);
    fn footprint(&self, roster: &Roster) -> Footprint;
}

impl<A: Agent> Population<A> {
    pub fn boxed(desk: &Desk) -> Box<dyn AnyPopulation> {
        let post = desk.post.clone().downcast();
        Box::new(Self {
            agents: Vec::new(),
            backlogs: Backlogs { pages: Vec::new(), spare: Vec::new() },
            post: post.unwrap_or_else(|_| unreachable!("each kind has one agent type")),
        })
    }

    #[inline]
    pub fn of(any: &dyn AnyPopulation) -> Option<&Self> {
        (any as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn of_mut(any: &mut dyn AnyPopulation) -> &mut Self {
        let population = (any as &mut dyn Any).downcast_mut();
        population.unwrap_or_else(|| unreachable!("each kind has one agent type"))
    }

    #[inline]
    pub fn put(&mut self, index: u32, agent: A) {
        match self.agents.get_mut(index as usize) {
            Some(vacated) => *vacated = Some(agent),
            None => self.agents.push(Some(agent)),
        }
    }
}

impl<A: Agent> AnyPopulation for Population<A> {
    fn mailbox_len(&self, index: u32) -> usize {
        let backlog = self.backlogs.get(index);
        backlog.map_or(0, |backlog| backlog.mailbox.len())
    }

    fn forget_verdicts(&mut self, index: u32) {
        if let Some(Some(backlog)) = self.backlogs.place(index) {
            backlog.mailbox.forget_verdicts();
        }
    }

    fn remove(&mut self, index: u32) {
        self.agents[index as usize] = None;
        self.backlogs.place(index).map(Option::take);
    }

    fn keep_letter(&mut self, core: &Core, who: Who, letter: u32) {
        if let Some(message) = self.post.open(core, core.roster(who), who, letter) {
            core.announce(who, Occurrence::Delivered);
            self.backlogs.of(who.index).mailbox.push(message);
            core.status(who).raise(Flags::MAIL);
            core.note_step(who);
            if core.status(who).has(AWAITED) {
                core.note_delivery(who);
            }
        }
    }

    fn footprint(&self, roster: &Roster) -> Footprint {
        Footprint {
            statuses: Whereabouts::of(&roster.statuses),
            rows: roster.rows.whereabouts(),
            handles: roster.handles.whereabouts(),
            agents: Whereabouts::of(&self.agents),
            letters: self.post.letters_whereabouts(),
        }
    }
}
