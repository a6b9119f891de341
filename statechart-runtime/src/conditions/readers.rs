//! What each test has read, and noticing when that changes.

use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, RefCell};

use super::{Conditions, Test, Tests, Turn, Watch};
use crate::agent::id::AgentSlot;
use crate::chart::{Polling, StateId};
use crate::storage::Map;

/// Something besides the world that a condition can read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// One agent's data and states.
    Agent(AgentSlot),
    /// The data of all agents of a type.
    Type(TypeId),
    /// How many agents are in a state of a chart.
    Count(TypeId, StateId),
    #[cfg(feature = "process")]
    Resource(AgentSlot),
    /// The length of a queue for resources, by its position among the model's.
    #[cfg(feature = "process")]
    Queue(u32),
    /// A store or tank, by its position among the model's.
    #[cfg(feature = "process")]
    Stock(u32),
    /// The coming of a time, by its bits, at which a schedule takes a step.
    #[cfg(feature = "process")]
    Time(u64),
    /// In the space or layer of this number, what there is of one type at one place.
    #[cfg(feature = "space")]
    Place(u16, TypeId, u32),
    /// Where an agent is in the space of this number.
    #[cfg(feature = "space")]
    Position(u16, AgentSlot),
}

impl Source {
    #[inline]
    fn is_time(self) -> bool {
        match self {
            #[cfg(feature = "process")]
            Self::Time(_) => true,
            _ => false,
        }
    }
}

/// What the evaluation under way has read, and what steps have done to the world.
#[derive(Default)]
pub(crate) struct Reads {
    world: Cell<bool>,
    /// It is not known whether the world has cells, so any borrow of it may change it.
    opaque_world: Cell<bool>,
    identity: Cell<bool>,
    cells: Cell<Option<&'static str>>,
    sources: RefCell<Vec<Source>>,
    pub is_world_written: Cell<bool>,
    pub is_world_borrowed: Cell<bool>,
    /// Nothing waits on the value, so it may read what changes between events.
    pub is_used_once: Cell<bool>,
}

impl Reads {
    #[inline]
    pub fn begin(&self, watch: &Watch) {
        for flag in [&self.world, &self.opaque_world, &self.identity] {
            flag.set(false);
        }
        self.cells.set(watch.cells);
        self.sources.borrow_mut().clear();
    }

    #[inline]
    pub fn note_world(&self, is_opaque: bool) {
        self.world.set(true);
        self.opaque_world.set(is_opaque);
    }

    /// It has read a value of the type of this name, which can change behind a shared reference.
    #[inline]
    pub fn note_cells(&self, type_name: &'static str) {
        self.cells.set(Some(type_name));
    }

    /// It has asked which agent it is evaluated for.
    #[inline]
    pub fn note_identity(&self) {
        self.identity.set(true);
    }

    #[inline]
    pub fn note(&self, source: Source) {
        let mut sources = self.sources.borrow_mut();
        if sources.last() != Some(&source) {
            sources.push(source);
        }
    }

    #[inline(always)]
    pub fn each_source(&self, visit: impl FnMut(Source)) {
        self.sources.borrow().iter().copied().for_each(visit);
    }

    #[inline]
    fn has_any(&self) -> bool {
        self.world.get() || self.cells.get().is_some() || !self.sources.borrow().is_empty()
    }

    #[inline]
    pub(super) fn has_identity(&self) -> bool {
        self.identity.get()
    }
}

/// The tests that the next change makes stale, each with the number of the evaluation that read.
#[derive(Default)]
struct Subscribers(Vec<(Test, u64)>);

fn is_current(tests: &mut Tests, (test, number): (Test, u64)) -> bool {
    tests.evaluation(test).is_some_and(|last| last.number == number)
}

impl Subscribers {
    #[inline(always)]
    fn add(&mut self, subscriber: (Test, u64), tests: &mut Tests) {
        if self.0.len() == self.0.capacity() {
            self.make_room(tests);
        }
        self.0.push(subscriber);
    }

    #[cold]
    fn make_room(&mut self, tests: &mut Tests) {
        self.0.retain(|&old| is_current(tests, old));
        self.0.reserve(self.0.len());
    }

    #[inline]
    fn notify(&mut self, tests: &mut Tests) {
        while let Some((test, number)) = self.0.pop() {
            tests.make_stale_if(test, |last| last == number);
        }
    }
}

/// A count is compared with what was read, so that entries and exits have nothing to do for it.
struct ReadCount {
    of: (TypeId, StateId),
    seen: usize,
    subscribers: Subscribers,
}

/// Polling is worth a warning once this many tests have been made, this many to an instant.
const MANY_POLLS: usize = 100_000;
const MANY_POLLS_AT_ONCE: usize = 64;

#[derive(Default)]
pub(super) struct Readers {
    /// Some test has been polled or has read more than its own agent, since there was last none.
    pub has_any: bool,
    evaluations: u64,
    polled: Subscribers,
    world: Subscribers,
    opaque_world: Subscribers,
    counts: Vec<ReadCount>,
    others: Map<Source, Subscribers>,
    /// Of the tests that are polled because of a type: the last such type, how many there have
    /// been in this instant, and how many in busy instants.
    polled_for: (&'static str, usize, usize),
}

impl Conditions {
    /// Notes that a turn's test is up to date, until something that it has read changes.
    #[inline]
    pub(super) fn subscribe(
        &mut self,
        turn: Turn,
        reads: &Reads,
        count: impl Fn(TypeId, StateId) -> usize,
    ) {
        let (tests, readers) = (&mut self.tests, &mut self.readers);
        let Some(last) = tests.evaluation(turn.test) else { return };
        readers.evaluations += 1;
        last.number = readers.evaluations;
        let subscriber = (turn.test, last.number);
        readers.has_any |= turn.watch.polling == Polling::Always || reads.has_any();
        let mut is_polled = false;
        match (turn.watch.polling, reads.cells.get()) {
            (Polling::Always, _) => is_polled = true,
            (Polling::Unmarked, Some(type_name)) => {
                readers.polled_for = (type_name, readers.polled_for.1 + 1, readers.polled_for.2);
                is_polled = true;
            }
            (Polling::Unmarked, None) if reads.opaque_world.get() => {
                readers.opaque_world.add(subscriber, tests)
            }
            _ if reads.world.get() => readers.world.add(subscriber, tests),
            _ => {}
        }
        if is_polled {
            readers.polled.add(subscriber, tests);
        }
        // Polling sees every change, but the clock only stops at a time that somebody reads.
        for &source in reads.sources.borrow().iter().filter(|it| !is_polled || it.is_time()) {
            let Source::Count(chart, state) = source else {
                readers.others.entry(source).or_default().add(subscriber, tests);
                continue;
            };
            let known = readers.counts.iter().position(|read| read.of == (chart, state));
            let place = known.unwrap_or_else(|| {
                let (of, seen) = ((chart, state), count(chart, state));
                readers.counts.push(ReadCount { of, seen, subscribers: Subscribers::default() });
                readers.counts.len() - 1
            });
            readers.counts[place].subscribers.add(subscriber, tests);
        }
    }

    /// Whether a change to it would make any test stale.
    #[cfg(feature = "process")]
    pub fn is_read(&mut self, source: Source) -> bool {
        let subscribers = self.readers.others.get(&source).map_or(&[][..], |all| &all.0);
        subscribers.iter().any(|&subscriber| is_current(&mut self.tests, subscriber))
    }

    pub fn note_change(&mut self, source: Source) {
        if let Some(subscribers) = self.readers.others.get_mut(&source) {
            subscribers.notify(&mut self.tests);
        }
    }

    /// Makes stale the tests that are polled, or that read the world or a count which has changed.
    #[inline]
    pub fn notice_changes(&mut self, reads: &Reads, count: impl Fn(TypeId, StateId) -> usize) {
        let (tests, readers) = (&mut self.tests, &mut self.readers);
        readers.polled.notify(tests);
        let is_written = reads.is_world_written.take();
        if is_written {
            readers.world.notify(tests);
        }
        if reads.is_world_borrowed.take() || is_written {
            readers.opaque_world.notify(tests);
        }
        for read in &mut readers.counts {
            let count = count(read.of.0, read.of.1);
            if core::mem::replace(&mut read.seen, count) != count {
                read.subscribers.notify(tests);
            }
        }
    }

    /// At the end of an instant, and once in a run: the type for which much is being polled.
    #[inline]
    pub fn much_polling(&mut self) -> Option<&'static str> {
        let (type_name, lately, total) = &mut self.readers.polled_for;
        let polls = core::mem::take(lately);
        if polls < MANY_POLLS_AT_ONCE || *total >= MANY_POLLS {
            return None;
        }
        *total += polls;
        (*total >= MANY_POLLS).then_some(*type_name)
    }
}
