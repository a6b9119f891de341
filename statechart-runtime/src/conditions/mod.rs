//! A model's armed conditions and rates, and which of them have to be evaluated again.
//! Nothing here runs user code.
//!
//! A *watch* is one armed condition or rate. The watches that must all give the same value, since
//! they do not depend on whose they are, form a *group*. A *test* is what gets evaluated: a watch on
//! its own, or a group. A test is *stale* from when something that it read changes until it is
//! evaluated again.

mod group;
mod rates;
mod readers;
mod sweep;

use alloc::vec::Vec;
use core::any::TypeId;

use slab::Slab;

use self::group::Group;
pub(crate) use self::rates::RateTimers;
use self::readers::Readers;
pub(crate) use self::readers::{Reads, Source};
use crate::agent::id::AgentSlot;
use crate::calendar::Ordered;
use crate::chart::{Polling, TriggerId};
use crate::engine::{Sequence, Sweep};
use crate::storage::{Map, key};

key!(
    /// Of an armed condition or rate.
    WatchKey(u32)
);
key!(
    /// Of the watches that share a test.
    GroupKey(u32)
);

/// Whose code a watch evaluates.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    /// An `onCondition` or `onRate`.
    Trigger(AgentSlot, TriggerId),
    /// The guards that keep an agent's messages waiting. It holds if they would now let one pass.
    Guards(AgentSlot),
    /// A process's `until`, by the executor's key for it.
    #[cfg(feature = "process")]
    Until(u32),
    /// An answer of `should_grant`, by the resources' key for it. It holds if that has changed.
    #[cfg(feature = "process")]
    Answer(u32),
}

/// What the watches of one group have in common: a chart or a closure, and for a chart, the type of
/// its agents and the trigger.
pub(crate) type Sharing = (TypeId, Option<(crate::agent::id::TypeIndex, TriggerId)>);

/// What there is to say when a watch is armed.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub owner: Owner,
    pub is_rate: bool,
    /// It reads its own agent's data or states, and so is stale after each of that agent's steps.
    pub reads_own: bool,
    pub polling: Polling,
    /// A type with cells that it is known to read.
    pub cells: Option<&'static str>,
}

impl Watch {
    /// A condition of which nothing is known until it is evaluated.
    pub fn of(owner: Owner) -> Self {
        Self { owner, is_rate: false, reads_own: false, polling: Polling::Unmarked, cells: None }
    }
}

struct Armed {
    watch: Watch,
    since: Sequence,
    group: Option<GroupKey>,
    /// Unused while it is in a group.
    last: Evaluation,
}

/// A watch as it was when this was made, since its key alone may have been given to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WatchRef {
    since: Sequence,
    key: WatchKey,
}

impl WatchRef {
    #[inline]
    fn get(self, watches: &Slab<Armed>) -> Option<&Armed> {
        watches.get(self.key.index()).filter(|armed| armed.since == self.since)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Test {
    Own(WatchKey),
    Shared(GroupKey),
}

/// A test's last evaluation.
struct Evaluation {
    /// Tells the subscriptions of this evaluation from older ones. [`STALE`] if it is.
    number: u64,
    /// A condition has none, since it is stale for as long as it holds.
    rate: Option<f64>,
}

const STALE: u64 = 0;

/// A test that is due, and the watch to evaluate it for.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    test: Test,
    member: WatchRef,
    pub watch: Watch,
}

/// Every test, and which are stale.
#[derive(Default)]
struct Tests {
    watches: Slab<Armed>,
    groups: Vec<Group>,
    stale_conditions: Vec<Test>,
    stale_rates: Vec<Test>,
}

#[derive(Default)]
pub(crate) struct Conditions {
    tests: Tests,
    readers: Readers,
    /// `None` where the code has turned out to depend on whose it is.
    group_keys: Map<Sharing, Option<GroupKey>>,
    sweep: Option<Sweep>,
    /// The conditions that the sweep has still to visit, by when the watch of their turn was armed.
    turns: Ordered<(Sequence, Test)>,
    next_sweep: Vec<Test>,
    /// Rates that have to draw their next firing.
    undrawn: Vec<WatchRef>,
    /// Groups with a shared hazard whose alarm may be too late.
    unalarmed: Vec<GroupKey>,
    /// How many instants have ended with a watch armed, and the key at which the audit goes on.
    instants: u64,
    next_audit: usize,
}

impl Tests {
    #[inline]
    fn evaluation(&mut self, test: Test) -> Option<&mut Evaluation> {
        match test {
            Test::Own(key) => {
                let armed = self.watches.get_mut(key.index())?;
                armed.group.is_none().then_some(&mut armed.last)
            }
            Test::Shared(group) => Some(&mut self.groups[group.index()].last),
        }
    }

    #[inline]
    fn list_as_stale(&mut self, test: Test, is_rate: bool) {
        let list = if is_rate { &mut self.stale_rates } else { &mut self.stale_conditions };
        // A state that is entered again mostly gives its watch the key that it had.
        if list.last() != Some(&test) {
            list.push(test);
        }
    }

    #[inline]
    fn make_stale(&mut self, test: Test) {
        self.make_stale_if(test, |number| number != STALE);
    }

    /// `is_due` is given the number of the test's last evaluation.
    #[inline(always)]
    fn make_stale_if(&mut self, test: Test, is_due: impl FnOnce(u64) -> bool) {
        if let Some(last) = self.evaluation(test).filter(|last| is_due(last.number)) {
            last.number = STALE;
            let is_rate = last.rate.is_some();
            self.list_as_stale(test, is_rate);
        }
    }

    /// Whether a listed test is still stale. Its key may have gone to a watch of the other kind.
    #[inline]
    fn is_stale(&mut self, test: Test, is_rate: bool) -> bool {
        if let Test::Shared(group) = test {
            self.groups[group.index()].rest_if_empty();
        }
        self.evaluation(test)
            .is_some_and(|last| last.number == STALE && last.rate.is_some() == is_rate)
    }

    /// The first watch of a test that was armed after `after`.
    #[inline(always)]
    fn member_after(&self, test: Test, after: Sequence) -> Option<WatchRef> {
        match test {
            Test::Own(key) => Some(WatchRef { since: self.watches[key.index()].since, key })
                .filter(|only| only.since > after),
            Test::Shared(group) => self.groups[group.index()].member_after(after, &self.watches),
        }
    }

    #[inline]
    fn turn(&self, test: Test, member: WatchRef) -> Turn {
        Turn { test, member, watch: self.watches[member.key.index()].watch }
    }
}

/// A run audits one watch in each of this many first instants, so a small model is caught at once.
const EAGER_INSTANTS: u64 = 4096;
/// After that, it audits one in this many.
const INSTANTS_PER_AUDIT: u64 = 32;

impl Conditions {
    #[inline]
    pub fn len(&self) -> usize {
        self.tests.watches.len()
    }

    /// Whether there is nothing to do until a watch is armed or its own agent takes a step.
    #[inline]
    pub fn is_idle(&mut self) -> bool {
        let Tests { watches, stale_conditions, stale_rates, .. } = &self.tests;
        self.readers.has_any &= !watches.is_empty();
        !self.readers.has_any
            && (watches.is_empty() || self.instants >= EAGER_INSTANTS)
            && stale_conditions.is_empty()
            && stale_rates.is_empty()
            && self.undrawn.is_empty()
            && self.sweep.is_none()
    }

    #[inline]
    pub fn arm(&mut self, watch: Watch, sharing: Option<Sharing>, since: Sequence) -> WatchKey {
        let tests = &mut self.tests;
        let group = sharing.and_then(|sharing| {
            *self.group_keys.entry(sharing).or_insert_with(|| {
                tests.groups.push(Group::new(sharing, watch.is_rate));
                Some(GroupKey::at(tests.groups.len() - 1))
            })
        });
        let last = Evaluation { number: STALE, rate: watch.is_rate.then_some(0.0) };
        let key = WatchKey::at(tests.watches.insert(Armed { watch, since, group, last }));
        match group {
            Some(group) if tests.groups[group.index()].join(WatchRef { since, key }) => {
                tests.make_stale(Test::Shared(group));
            }
            Some(_) => {}
            None => tests.list_as_stale(Test::Own(key), watch.is_rate),
        }
        if watch.is_rate {
            self.undrawn.push(WatchRef { since, key });
        }
        key
    }

    pub fn disarm(&mut self, key: WatchKey) {
        if let Some(group) = self.tests.watches.remove(key.index()).group {
            self.tests.groups[group.index()].note_departure(&self.tests.watches);
        }
    }

    /// The agent that a watch belongs to has taken a step.
    #[inline]
    pub fn note_own_step(&mut self, key: WatchKey) {
        if self.tests.watches[key.index()].watch.reads_own {
            self.tests.make_stale(Test::Own(key));
        }
    }

    /// The trigger of a watch that reads its own agent.
    #[inline]
    pub fn trigger_if_own(&self, key: WatchKey) -> Option<TriggerId> {
        match self.tests.watches[key.index()].watch {
            Watch { owner: Owner::Trigger(_, trigger), reads_own: true, .. } => Some(trigger),
            _ => None,
        }
    }

    /// Whether a turn's value stands for its whole test. If the code has asked whose it is, that
    /// does not hold for a group, whose watches then each get a stale test of their own.
    #[inline]
    fn stands(&mut self, turn: Turn, reads: &Reads) -> bool {
        let Test::Shared(key) = turn.test else { return true };
        if reads.has_identity() {
            let sharing = self.tests.dissolve(key);
            self.group_keys.insert(sharing, None);
        }
        !reads.has_identity()
    }

    /// Has the next instant end with an audit, if they are idle. Says whether there is any watch.
    pub fn call_for_audit(&mut self) -> bool {
        if !self.readers.has_any && self.instants >= EAGER_INSTANTS {
            self.instants |= INSTANTS_PER_AUDIT - 1;
        }
        self.len() > 0
    }

    /// The watch to audit at the end of this instant, if any. They take turns.
    #[inline]
    pub fn next_audit(&mut self) -> Option<WatchKey> {
        self.instants += 1;
        if self.instants > EAGER_INSTANTS && !self.instants.is_multiple_of(INSTANTS_PER_AUDIT) {
            return None;
        }
        let watches = &self.tests.watches;
        let mut next_few = (self.next_audit..watches.capacity()).chain(0..self.next_audit).take(8);
        let found = next_few.find(|&key| {
            self.next_audit = key + 1;
            watches.contains(key)
        });
        found.map(WatchKey::at)
    }

    pub fn keys(&self) -> Vec<WatchKey> {
        self.tests.watches.iter().map(|(key, _)| WatchKey::at(key)).collect()
    }

    /// A watch that is held to be up to date, with the rate that it should then give. A condition
    /// should not hold.
    pub fn up_to_date(&mut self, key: WatchKey) -> Option<(Watch, Option<f64>)> {
        let Armed { watch, group, .. } = *self.tests.watches.get(key.index())?;
        let last = self.tests.evaluation(group.map_or(Test::Own(key), Test::Shared))?;
        (last.number != STALE).then_some((watch, last.rate))
    }
}
