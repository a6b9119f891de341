//! A model's agent types, and what a step hands in for later: messages, outputs and new agents.
//! A step can reach all of it through a shared reference, even for a type that is new to the model.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::{Any, TypeId, type_name};
use core::cell::{Cell, RefCell};
use core::ops::Range;

use statechart_macros::inlined;

use crate::agent::backend::ChartHandle;
use crate::agent::id::{AgentSlot, Generation, RawAgentId, TypeIndex};
use crate::agent::random::StreamKey;
use crate::agent::{Agent, MachineAgent};
use crate::chart::hash_name;
use crate::model::event::MOST_TYPES;
use crate::storage::cache::Addresses;
use crate::storage::key;

use super::columns::AgentColumns;
use super::fifo::Fifo;
use super::population::{AnyPopulation, Population};

key!(
    /// Of a message that is on its way.
    MessageKey(u32)
);

pub(crate) struct AgentTypes {
    seed: StreamKey,
    pub all: Vec<AgentType>,
    /// The spawned agents that wait to be inserted, in order. Their data waits in their [`Transit`].
    pub spawned: Fifo<PendingSpawn>,
    /// The charts of the `use_statechart`s that are queued, in order.
    pub selected: VecDeque<Option<&'static ChartHandle>>,
}

pub(crate) struct AgentType {
    pub id: TypeId,
    /// No other type in the model has it.
    pub name: Cow<'static, str>,
    /// The streams of its agents are derived from this, and from how many have been added before.
    key: StreamKey,
    added: u64,
    slots: u32,
    pub transit: Rc<dyn AnyTransit>,
}

#[derive(Clone, Copy)]
pub(crate) struct PendingSpawn {
    pub slot: AgentSlot,
    pub chart: Option<&'static ChartHandle>,
    pub key: StreamKey,
}

/// What is on its way to or from the agents of one type.
pub(crate) struct Transit<A: MachineAgent> {
    pub messages: InFlight<A::Mail>,
    pub spawned: RefCell<Fifo<A>>,
    /// Each with who has emitted it, and the stream to route it with.
    pub outputs: RefCell<VecDeque<(RawAgentId, StreamKey, A::Output)>>,
    pub is_routed: Cell<bool>,
}

pub(crate) trait AnyTransit: Any {
    /// Its [`InFlight`], for a sender that knows the type of the message and not of the agent.
    fn messages(&self) -> &dyn Any;
    fn new_population(self: Rc<Self>) -> Box<dyn AnyPopulation>;
}

impl<A: Agent> AnyTransit for Transit<A> {
    fn messages(&self) -> &dyn Any {
        &self.messages
    }

    fn new_population(self: Rc<Self>) -> Box<dyn AnyPopulation> {
        Box::new(Population::new(self))
    }
}

impl AgentTypes {
    pub fn new(seed: StreamKey) -> Self {
        Self { seed, all: Vec::new(), spawned: Fifo::new(), selected: VecDeque::new() }
    }

    /// Changes the streams of the agents that are yet to be added.
    pub fn reseed(&mut self, salt: StreamKey) {
        self.seed = self.seed.derive(salt.0);
        self.all.iter_mut().for_each(|one| one.key = one.key.derive(salt.0));
    }

    /// The index of a type, which is given one if it is new.
    #[inline]
    pub fn register<A: Agent>(&mut self) -> TypeIndex {
        let known = self.all.iter().position(|known| known.id == TypeId::of::<A>());
        TypeIndex(known.unwrap_or_else(|| self.add::<A>()) as u16)
    }

    #[cold]
    fn add<A: Agent>(&mut self) -> usize {
        assert!(self.all.len() < MOST_TYPES, "a model takes {MOST_TYPES} agent types at most");
        let name = self.unique_name(A::NAME, type_name::<A>());
        self.all.push(AgentType {
            id: TypeId::of::<A>(),
            key: self.seed.derive(hash_name(&name)),
            name,
            added: 0,
            slots: 0,
            transit: Rc::new(Transit::<A> {
                messages: InFlight {
                    envelopes: RefCell::new((Vec::new(), MessageKey::at(0))),
                    empty: RefCell::default(),
                },
                spawned: RefCell::new(Fifo::new()),
                outputs: RefCell::default(),
                is_routed: Cell::default(),
            }),
        });
        self.all.len() - 1
    }

    /// The name without paths, as in `Bin<u8>`, or with them if another type has that already.
    fn unique_name(&self, bare: &'static str, full: &'static str) -> Cow<'static, str> {
        let is_in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
        let paths = full.split_inclusive(|letter| !is_in_path(letter));
        let short = match full.strip_suffix('>') {
            Some(_) => Cow::Owned(paths.filter_map(|path| path.rsplit("::").next()).collect()),
            None => Cow::Borrowed(bare),
        };
        let numbered = (2..).map(|number| Cow::Owned(alloc::format!("{full} ({number})")));
        let mut candidates = [short, Cow::Borrowed(full)].into_iter().chain(numbered);
        candidates.find(|name| self.all.iter().all(|other| other.name != *name)).unwrap_or_default()
    }

    #[inline]
    pub fn get_mut(&mut self, of_type: TypeIndex) -> &mut AgentType {
        &mut self.all[usize::from(of_type.0)]
    }

    #[inline]
    pub fn transit<A: Agent>(&self, of_type: TypeIndex) -> &Transit<A> {
        let transit = (&*self.all[usize::from(of_type.0)].transit as &dyn Any).downcast_ref();
        transit.unwrap_or_else(|| unreachable!("each index has one agent type"))
    }

    #[inline]
    pub fn messages<M: 'static>(&self, of_type: TypeIndex) -> &InFlight<M> {
        let messages = self.all[usize::from(of_type.0)].transit.messages().downcast_ref();
        messages.unwrap_or_else(|| unreachable!("each index has one agent type"))
    }
}

impl AgentType {
    /// Sets a slot aside for a new agent: a vacant one of its `columns`, or else a new one.
    #[inlined]
    pub fn reserve(&mut self, columns: Option<&AgentColumns>) -> (u32, Generation) {
        let vacant = columns.and_then(|columns| columns.turnover.reserve());
        vacant.unwrap_or_else(|| (self.new_slots(1).start, Generation(0)))
    }

    /// Gives out indices that no agent has had.
    #[inline]
    pub fn new_slots(&mut self, count: u32) -> Range<u32> {
        let end = self.slots.checked_add(count).expect("too many agents of one type");
        core::mem::replace(&mut self.slots, end)..end
    }

    /// For the next agent that is added from outside the run.
    #[inline]
    pub fn next_key(&mut self) -> StreamKey {
        self.added += 1;
        self.key.derive(self.added)
    }
}

/// A message with the generation of the agent that it is meant for, or else the next vacant key.
type Envelope<M> = (u32, Option<M>);

/// Messages on their way.
pub(crate) struct InFlight<M> {
    /// With the first vacant key.
    envelopes: RefCell<(Vec<Envelope<M>>, MessageKey)>,
    /// Messages without data are all alike, so this only counts them, and the key is the generation.
    empty: RefCell<Vec<M>>,
}

#[inlined]
impl<M> InFlight<M> {
    pub fn put(&self, to: Generation, message: M) -> MessageKey {
        if size_of::<M>() == 0 {
            self.empty.borrow_mut().push(message);
            return MessageKey(to.0);
        }
        let (envelopes, first_vacant) = &mut *self.envelopes.borrow_mut();
        let key = *first_vacant;
        if key.index() == envelopes.len() {
            envelopes.push((key.0 + 1, None));
        }
        let envelope = &mut envelopes[key.index()];
        first_vacant.0 = core::mem::replace(&mut envelope.0, to.0);
        envelope.1 = Some(message);
        key
    }

    pub fn take(&self, key: MessageKey) -> (Generation, Option<M>) {
        if size_of::<M>() == 0 {
            return (Generation(key.0), self.empty.borrow_mut().pop());
        }
        let (envelopes, first_vacant) = &mut *self.envelopes.borrow_mut();
        let next_vacant = core::mem::replace(first_vacant, key);
        let (generation, message) =
            core::mem::replace(&mut envelopes[key.index()], (next_vacant.0, None));
        (Generation(generation), message)
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.envelopes.borrow().0, size_of::<M>().min(1))
    }
}
