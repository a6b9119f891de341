//! The two halves of a model: the user's data, which a step borrows mutably, and the rest, which
//! the step's `cx` reaches through a shared reference.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell};

use slab::Slab;
use statechart_macros::inlined;

use super::agenda::Agenda;
use super::agents::{AgentTypes, Agents, AnyPopulation};
use super::extensions::Extensions;
use super::observers::Observers;
use super::prefetch::Prefetcher;
use super::rounds::Rounds;
use super::signals::Signals;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::random::StreamKey;
use crate::agent::{Clock, Error, ErrorKind, Location};
use crate::chart::{StateId, hash_name};
use crate::conditions::{Conditions, Reads};
use crate::engine::{Halt, StepLimit, StepResult};
use crate::storage::Map;

/// A model without the Rust type of its world.
pub(crate) struct Simulation {
    pub state: ModelState,
    /// By the index of their type.
    pub populations: Vec<Box<dyn AnyPopulation>>,
    pub world: Box<dyn Any>,
    pub seeds: StreamSeeds,
    pub(super) closures: Slab<Closure>,
    /// By the index of the type whose outputs they route.
    pub(super) routes: Vec<Option<Route>>,
    /// The first and the number of each run of agents that were added one after another, whose
    /// charts start when the run begins. `None` once it has.
    pub(super) unstarted: Option<Vec<(AgentSlot, u32)>>,
    /// True while user code may be running, and so for good after it has panicked.
    pub(super) is_busy: bool,
}

type Closure = Box<dyn FnOnce(&mut Simulation)>;
type Route = Box<dyn FnMut(&mut Simulation)>;

pub(crate) struct ModelState {
    pub agenda: Agenda,
    pub agents: Agents,
    pub conditions: RefCell<Conditions>,
    pub reads: Reads,
    pub signals: RefCell<Signals>,
    pub rounds: Rounds,
    pub observers: RefCell<Observers>,
    pub failure: Failure,
    pub step_limit: RefCell<StepLimit>,
    pub prefetcher: Prefetcher,
    pub extensions: Extensions,
}

/// The error that has ended the run.
#[derive(Default)]
pub(crate) struct Failure {
    has_failed: Cell<bool>,
    error: RefCell<Option<Error>>,
    /// The process that it is about.
    #[cfg(feature = "replay")]
    process: Cell<Option<u32>>,
}

/// Gives the closures and processes that are made from outside the run their random streams.
pub(crate) struct StreamSeeds {
    seed: StreamKey,
    /// How often each name has been used.
    uses: Map<u64, u64>,
    /// What the last reseeding mixes into the streams that were made before it.
    pub salt: Option<StreamKey>,
}

impl StreamSeeds {
    pub fn seed(&self) -> StreamKey {
        self.seed
    }

    /// The key for the next thing of this kind and name.
    pub fn next(&mut self, kind: &str, name: &str) -> StreamKey {
        let named = self.seed.derive(hash_name(kind)).derive(hash_name(name));
        let uses = self.uses.entry(named.0).or_default();
        *uses += 1;
        named.derive(*uses)
    }

    /// Gives the new salt.
    pub fn reseed(&mut self, future: u64) -> StreamKey {
        self.seed = self.seed.derive(hash_name("future")).derive(future);
        *self.salt.insert(self.seed)
    }
}

impl Simulation {
    pub fn new(world: Box<dyn Any>, seed: StreamKey) -> Self {
        let state = ModelState {
            agenda: Agenda::default(),
            agents: Agents::new(AgentTypes::new(seed)),
            conditions: RefCell::default(),
            reads: Reads::default(),
            signals: RefCell::default(),
            rounds: Rounds::default(),
            observers: RefCell::default(),
            failure: Failure::default(),
            step_limit: RefCell::default(),
            prefetcher: Prefetcher::default(),
            extensions: Extensions::default(),
        };
        Self {
            state,
            populations: Vec::new(),
            world,
            seeds: StreamSeeds { seed, uses: Map::default(), salt: None },
            closures: Slab::new(),
            routes: Vec::new(),
            unstarted: Some(Vec::new()),
            is_busy: false,
        }
    }

    /// Only for a caller outside the run.
    #[cfg(feature = "replay")]
    pub fn has_panicked(&self) -> bool {
        self.is_busy
    }

    pub fn has_begun(&self) -> bool {
        self.unstarted.is_none()
    }

    #[inline]
    pub fn population(&mut self, slot: AgentSlot) -> &mut dyn AnyPopulation {
        self.populations[usize::from(slot.of_type.0)].as_mut()
    }

    #[inline]
    pub fn mailbox_len(&self, slot: AgentSlot) -> usize {
        self.populations[usize::from(slot.of_type.0)].mailbox_len(slot.index)
    }
}

impl Failure {
    /// Halts if user code has ended the run.
    #[inlined]
    pub fn check(&self) -> StepResult {
        if self.has_failed.get() { Err(Halt) } else { Ok(()) }
    }

    pub fn error(&self) -> Option<Error> {
        self.error.borrow().clone()
    }

    #[cfg(feature = "replay")]
    pub fn process(&self) -> Option<u32> {
        self.process.get()
    }

    /// Names the state whose code has failed, which need not be the leaf.
    #[cold]
    pub fn set_state(&self, state: StateId) -> Halt {
        if let Some(error) = &mut *self.error.borrow_mut() {
            error.set_state(state);
        }
        Halt
    }
}

impl ModelState {
    #[inlined]
    pub fn now(&self) -> f64 {
        self.agenda.now()
    }

    /// Ends the run, unless it has ended. Without an agent, the error names any running process.
    #[cold]
    pub fn fail(&self, agent: Option<AgentSlot>, kind: ErrorKind) -> Halt {
        let agents = &self.agents;
        let name = agent.map(|slot| agents.label(agents.id(slot)));
        let location = agent.and_then(|slot| {
            let leaf = agents.status(slot).leaf.get();
            Some(Location { layout: agents.layout(slot)?, state: leaf, leaf })
        });
        let name = name.or_else(|| self.extensions.name_of_running_process());
        #[cfg(feature = "replay")]
        if agent.is_none() && !self.failure.has_failed.get() {
            self.failure.process.set(self.extensions.running_process());
        }
        self.failure.has_failed.set(true);
        self.failure.error.borrow_mut().get_or_insert(Error::new(
            kind,
            Clock::Units(self.now()),
            name,
            location,
        ));
        Halt
    }

    /// Whether an id comes from this model. If not, the run ends with an error.
    pub fn accepts(&self, id: RawAgentId) -> bool {
        if id.model != self.agents.tag {
            self.fail(None, ErrorKind::ForeignId);
        }
        id.model == self.agents.tag
    }

    /// Counts a step against the instant's limit.
    #[inlined]
    pub fn count_step(&self, agent: impl Into<Option<AgentSlot>>) -> StepResult {
        if self.agenda.count_step() { Ok(()) } else { self.check_steps(agent.into()) }
    }

    #[cold]
    fn check_steps(&self, agent: Option<AgentSlot>) -> StepResult {
        let (agenda, calendar) = (&self.agenda, self.agenda.calendar.borrow());
        let (queued, watches) = (agenda.queue_len(), self.conditions.borrow().len());
        let size = self.agents.slots + calendar.len() + queued + watches;
        let backlog = || {
            let [requests, waits] = self.extensions.backlog();
            [queued, calendar.count_due(self.now()), watches, requests, waits]
        };
        let states =
            agent.and_then(|slot| Some((self.agents.layout(slot)?, self.agents.leaves(slot))));
        let check = |taken| self.step_limit.borrow_mut().check(taken, size, backlog, states);
        agenda.check_steps(check).map_err(|kind| self.fail(agent, kind))
    }
}
