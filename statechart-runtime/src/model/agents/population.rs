//! The data and mailboxes of all agents of one type.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;

use super::DataColumns;
use super::types::{MessageKey, Transit};
use crate::agent::id::Generation;
use crate::agent::{Agent, MachineAgent, capacity};
use crate::conditions::WatchKey;
use crate::engine::Mail;
use crate::storage::Blank;
use crate::storage::cache::Addresses;

pub(crate) struct Population<A: Agent> {
    pub agents: Vec<Option<A>>,
    pub mailboxes: Mailboxes<A>,
    pub transit: Rc<Transit<A>>,
    pub state_data: DataColumns,
}

pub(crate) struct AgentMailbox<A: MachineAgent> {
    pub messages: Mail<A>,
    /// On the guards that keep its messages waiting.
    pub watch: Option<WatchKey>,
}

const PAGE: usize = 256;

type Page<A> = [Option<Box<AgentMailbox<A>>>; PAGE];

/// An agent gets one when a message first has to wait. They are in pages, since few agents ever do.
pub(crate) struct Mailboxes<A: MachineAgent> {
    pages: Vec<Option<Box<Page<A>>>>,
    /// Empty ones that were given back. Most are needed for a moment only, so they stay in the cache.
    #[expect(clippy::vec_box, reason = "they move in and out of pages")]
    spare: Vec<Box<AgentMailbox<A>>>,
}

impl<A: MachineAgent> Mailboxes<A> {
    #[inline]
    pub fn of(&mut self, index: u32) -> &mut AgentMailbox<A> {
        let (page, place) = (index as usize / PAGE, index as usize % PAGE);
        if self.pages.len() <= page {
            self.pages.resize_with(page + 1, || None);
        }
        let page = self.pages[page].get_or_insert_with(|| Box::new([const { None }; PAGE]));
        let new = || Box::new(AgentMailbox { messages: Blank::BLANK, watch: None });
        page[place].get_or_insert_with(|| self.spare.pop().unwrap_or_else(new))
    }

    #[inline]
    pub fn give_back(&mut self, index: u32) {
        if let Some(mut mailbox) = self.place(index).and_then(Option::take) {
            debug_assert!(mailbox.messages.len() == 0 && mailbox.watch.is_none());
            mailbox.messages.forget_verdicts();
            self.spare.push(mailbox);
        }
    }

    /// Whether no agent has ever had one.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.pages.is_empty()
    }

    pub(super) fn get(&self, index: u32) -> Option<&AgentMailbox<A>> {
        self.pages.get(index as usize / PAGE)?.as_ref()?[index as usize % PAGE].as_deref()
    }

    fn place(&mut self, index: u32) -> Option<&mut Option<Box<AgentMailbox<A>>>> {
        Some(&mut self.pages.get_mut(index as usize / PAGE)?.as_mut()?[index as usize % PAGE])
    }
}

/// What became of a message for an agent without a chart.
pub(crate) enum Posted {
    Waiting,
    NoRoom,
    /// The agent of this generation is gone.
    Dead(Generation),
}

/// What a model does with a population without knowing its type.
pub(crate) trait AnyPopulation: Any {
    /// Moves in the data of the oldest agent that waits to be inserted.
    fn insert_spawned(&mut self, index: u32);
    /// Adds vacant slots, up to so many in all.
    fn extend_to(&mut self, slots: usize);
    fn remove(&mut self, index: u32);
    fn drop_state_data(&mut self, index: u32);
    fn mailbox_len(&self, index: u32) -> usize;
    /// Has the waiting messages judged afresh, and gives the watch that was on their guards.
    fn forget_verdicts(&mut self, index: u32) -> Option<WatchKey>;
    /// Puts a message straight into the mailbox of a slot, which is in this generation.
    fn post(&mut self, index: u32, generation: Generation, message: MessageKey) -> Posted;
    /// Of the agents' data, and of the messages on their way.
    fn addresses(&self) -> (Addresses, Addresses);
    #[cfg(feature = "replay")]
    fn contents(&self) -> &dyn super::Contents;
}

impl<A: Agent> Population<A> {
    pub fn new(transit: Rc<Transit<A>>) -> Self {
        Self {
            agents: Vec::new(),
            mailboxes: Mailboxes { pages: Vec::new(), spare: Vec::new() },
            transit,
            state_data: DataColumns::default(),
        }
    }

    #[inline]
    pub fn of(any: &dyn AnyPopulation) -> Option<&Self> {
        (any as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn of_mut(any: &mut dyn AnyPopulation) -> &mut Self {
        let population = (any as &mut dyn Any).downcast_mut();
        population.unwrap_or_else(|| unreachable!("each index has one agent type"))
    }

    #[inline]
    pub fn insert(&mut self, index: u32, agent: A) {
        match self.agents.get_mut(index as usize) {
            Some(vacated) => *vacated = Some(agent),
            None => self.agents.push(Some(agent)),
        }
    }
}

impl<A: Agent> AnyPopulation for Population<A> {
    fn insert_spawned(&mut self, index: u32) {
        let agent = self.transit.spawned.borrow_mut().pop();
        self.insert(
            index,
            agent.unwrap_or_else(|| unreachable!("each pending spawn has its data")),
        );
    }

    fn extend_to(&mut self, slots: usize) {
        self.agents.resize_with(slots, || None);
    }

    fn drop_state_data(&mut self, index: u32) {
        self.state_data.clear(index);
    }

    fn remove(&mut self, index: u32) {
        self.drop_state_data(index);
        self.agents[index as usize] = None;
        self.mailboxes.place(index).map(Option::take);
    }

    fn mailbox_len(&self, index: u32) -> usize {
        self.mailboxes.get(index).map_or(0, |mailbox| mailbox.messages.len())
    }

    fn forget_verdicts(&mut self, index: u32) -> Option<WatchKey> {
        let mailbox = self.mailboxes.place(index)?.as_mut()?;
        mailbox.messages.forget_verdicts();
        mailbox.watch.take()
    }

    fn post(&mut self, index: u32, generation: Generation, message: MessageKey) -> Posted {
        match self.transit.messages.take(message) {
            (to, _) if to != generation => Posted::Dead(to),
            _ if self.mailbox_len(index) >= capacity(A::MAILBOX) => Posted::NoRoom,
            (_, message) => {
                message
                    .into_iter()
                    .for_each(|message| self.mailboxes.of(index).messages.push(message));
                Posted::Waiting
            }
        }
    }

    #[cfg(feature = "replay")]
    fn contents(&self) -> &dyn super::Contents {
        self
    }

    fn addresses(&self) -> (Addresses, Addresses) {
        (Addresses::of(&self.agents, 1), self.transit.messages.addresses())
    }
}
