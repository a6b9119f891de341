//! What steps hand in for later: messages under way, and agents not yet admitted.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::RefCell;

use super::events::MOST_KINDS;
use super::lookahead::Whereabouts;
use super::roster::Roster;
use super::{AnyPopulation, Core, Population, Program, Sim};
use crate::sim::Agent;
use crate::sim::agent::{Address, Who};
use crate::sim::stream::Stream;

#[derive(Default)]
pub(crate) struct Office {
    /// One for each agent type, whose position here is its *kind*.
    pub desks: Vec<Desk>,
    /// The kinds of the spawned agents that wait to be admitted, in order.
    pub expected: VecDeque<u16>,
}

pub(crate) struct Desk {
    pub id: TypeId,
    pub name: &'static str,
    pub new_population: fn(&Self) -> Box<dyn AnyPopulation>,
    pub admit: fn(&mut Sim, u16),
    /// The indices of despawned agents, each with its next generation.
    pub vacancies: Vec<(u32, u32)>,
    indices: u32,
    pub post: Rc<dyn Any>,
}

pub(crate) struct Post<A: Agent> {
    letters: RefCell<Letters<A::Message>>,
    pub newcomers: RefCell<VecDeque<Newcomer<A>>>,
}

/// Messages under way, each with the generation of the agent that it is meant for.
struct Letters<M> {
    /// A vacant place holds the next vacant one, where a letter has its generation.
    places: Vec<(u32, Option<M>)>,
    first_vacant: u32,
}

pub(crate) struct Newcomer<A> {
    pub index: u32,
    pub agent: A,
    pub program: Option<&'static Program>,
    pub stream: Stream,
}

impl Office {
    /// Sets an index aside for a new agent, and gives it with its generation.
    #[inline]
    pub fn reserve<A: Agent>(&mut self) -> (Who, u32) {
        let kind = self.enrol::<A>();
        let desk = &mut self.desks[usize::from(kind)];
        let (index, generation) = desk.vacancies.pop().unwrap_or_else(|| {
            desk.indices = desk.indices.checked_add(1).expect("too many agents of one type");
            (desk.indices - 1, 0)
        });
        (Who { kind, index }, generation)
    }

    /// The kind of an agent type, which is given one if it is new.
    #[inline]
    pub fn enrol<A: Agent>(&mut self) -> u16 {
        let known = self.desks.iter().position(|desk| desk.id == TypeId::of::<A>());
        known.unwrap_or_else(|| self.add_desk::<A>()) as u16
    }

    #[cold]
    fn add_desk<A: Agent>(&mut self) -> usize {
        assert!(self.desks.len() < MOST_KINDS, "a model takes {MOST_KINDS} agent types at most");
        self.desks.push(Desk {
            id: TypeId::of::<A>(),
            name: A::NAME,
            new_population: Population::<A>::boxed,
            admit: Sim::admit::<A>,
            vacancies: Vec::new(),
            indices: 0,
            post: Rc::new(Post::<A> {
                letters: RefCell::new(Letters { places: Vec::new(), first_vacant: 0 }),
                newcomers: RefCell::default(),
            }),
        });
        self.desks.len() - 1
    }

    #[inline]
    pub fn post<A: Agent>(&self, kind: u16) -> &Post<A> {
        let post = self.desks[usize::from(kind)].post.downcast_ref();
        post.unwrap_or_else(|| unreachable!("each kind has one agent type"))
    }
}

impl<A: Agent> Post<A> {
    pub fn letters_whereabouts(&self) -> Whereabouts {
        Whereabouts::of(&self.letters.borrow().places)
    }

    #[inline(always)]
    pub fn write(&self, to: Address, message: A::Message) -> u32 {
        let Letters { places, first_vacant } = &mut *self.letters.borrow_mut();
        let key = *first_vacant;
        if key as usize == places.len() {
            places.push((key + 1, None));
        }
        let place = &mut places[key as usize];
        *first_vacant = core::mem::replace(&mut place.0, to.generation);
        place.1 = Some(message);
        key
    }

    /// The message in a letter, unless the agent that it was meant for is gone.
    #[inline(always)]
    pub fn open(&self, core: &Core, roster: &Roster, who: Who, letter: u32) -> Option<A::Message> {
        let (generation, message) = {
            let Letters { places, first_vacant } = &mut *self.letters.borrow_mut();
            let next_vacant = core::mem::replace(first_vacant, letter);
            core::mem::replace(&mut places[letter as usize], (next_vacant, None))
        };
        if generation == roster.generation(who.index) {
            return message;
        }
        core.note_dead_letter(core.address_of(who, generation));
        None
    }
}
