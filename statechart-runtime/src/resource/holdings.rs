//! Who holds what, which pre-emption, joint requests and the timeline need to know.
//!
//! A model keeps this from when it first uses one of those, so that no other pays for it.

use alloc::collections::btree_map::{BTreeMap, Entry};
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Bound;

use super::activity::Holder;
use super::chains::{Chains, Head};
use super::members::Member;
use super::records::{Record, ServerId, Stage};
use super::request::RequestId;
use crate::agent::id::AgentSlot;
use crate::model::TaskId;
use crate::storage::Map;

/// A process, or an agent with all its states.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Requester {
    Process(TaskId),
    Agent(AgentSlot),
}

impl From<Holder> for Requester {
    fn from(holder: Holder) -> Self {
        match holder {
            Holder::Process(task) => Self::Process(task),
            Holder::State(slot, _) => Self::Agent(slot),
        }
    }
}

/// A holder that could be pre-empted, after its priority.
pub(super) type Victim = (i32, RequestId);

/// What is known of a request besides its record.
#[derive(Clone, Default)]
pub(super) struct Details {
    pub granted_by: Member,
    pub was_preempted: bool,
    /// The sequence number at which a process has taken it over from the one that made it.
    pub adopted_at: Option<u64>,
    /// All the parts of the joint request that it belongs to.
    pub joint: Option<Rc<[RequestId]>>,
}

/// What one requester has.
#[derive(Clone, Copy, Default)]
struct Account {
    /// How many of its requests have been granted.
    held: u32,
    waiting: Head,
    preempted: Head,
}

impl Account {
    fn list_for(&mut self, stage: Stage) -> &mut Head {
        if stage == Stage::Preempted { &mut self.preempted } else { &mut self.waiting }
    }
}

#[derive(Default)]
pub(super) struct Holdings {
    details: Vec<Details>,
    accounts: Map<Requester, Account>,
    /// The lists of the accounts.
    ungranted: Chains,
    /// The unprotected holders of each member by priority, and under `Member::ANY` those of a whole
    /// shared queue.
    victims: Map<ServerId, BTreeMap<i32, Head>>,
    /// The lists of members, and those of whole queues.
    victim_lists: [Chains; 2],
}

impl Holdings {
    /// Gives a request blank details.
    #[inline]
    pub fn open(&mut self, id: RequestId) {
        match self.details.get_mut(id.0 as usize) {
            Some(details) => *details = Details::default(),
            None => self.details.resize(id.0 as usize + 1, Details::default()),
        }
    }

    pub fn details(&self, id: RequestId) -> &Details {
        &self.details[id.0 as usize]
    }

    pub fn details_mut(&mut self, id: RequestId) -> &mut Details {
        &mut self.details[id.0 as usize]
    }

    #[inline]
    fn account(&self, who: Requester) -> Account {
        self.accounts.get(&who).copied().unwrap_or_default()
    }

    pub fn holds_units(&self, who: Requester) -> bool {
        self.account(who).held > 0
    }

    /// The requests of one requester that wait, for the first time or again.
    pub fn ungranted(&self, who: Requester) -> impl Iterator<Item = RequestId> {
        let Account { waiting, preempted, .. } = self.account(who);
        self.ungranted.starting_at(waiting).chain(self.ungranted.starting_at(preempted))
    }

    pub fn preempted(&self, who: Requester) -> impl Iterator<Item = RequestId> {
        self.ungranted.starting_at(self.account(who).preempted)
    }

    /// A request begins to wait. Says whether its requester holds units.
    pub fn join(&mut self, id: RequestId, record: &Record) -> bool {
        let account = self.accounts.entry(record.holder.into()).or_default();
        self.ungranted.push(account.list_for(record.stage), id);
        account.held > 0
    }

    /// A request no longer waits.
    pub fn leave(&mut self, id: RequestId, record: &Record) {
        if let Some(account) = self.accounts.get_mut(&Requester::from(record.holder)) {
            self.ungranted.remove(account.list_for(record.stage), id);
        }
    }

    /// Counts a granted request in or out. Says whether that may change how its requester's others
    /// are blocked, since it is the only one held and some wait.
    pub fn count(&mut self, who: Requester, is_held: bool) -> bool {
        let account = self.accounts.entry(who).or_default();
        account.held = if is_held { account.held + 1 } else { account.held - 1 };
        account.held == u32::from(is_held) && account.waiting.or(account.preempted).is_some()
    }

    /// The keys of `victims` that a granted request is under, each with its place in `victim_lists`.
    fn victim_keys(record: &Record, is_shared: bool) -> impl Iterator<Item = (usize, ServerId)> {
        let is_protected = record.request.has(|options| options.is_protected);
        let keys = [record.server, ServerId { member: Member::ANY, ..record.server }];
        let count = if is_protected { 0 } else { 1 + usize::from(is_shared) };
        (0..count).map(move |list| (list, keys[list]))
    }

    /// A request has been granted, and so is the one served last.
    pub fn add_victim(&mut self, id: RequestId, record: &Record, is_shared: bool) {
        self.details_mut(id).granted_by = record.server.member;
        for (list, key) in Self::victim_keys(record, is_shared) {
            let head = self.victims.entry(key).or_default().entry(record.request.priority);
            self.victim_lists[list].push(head.or_default(), id);
        }
    }

    pub fn remove_victim(&mut self, id: RequestId, record: &Record, is_shared: bool) {
        for (list, key) in Self::victim_keys(record, is_shared) {
            if let Some(by_priority) = self.victims.get_mut(&key)
                && let Entry::Occupied(mut head) = by_priority.entry(record.request.priority)
            {
                self.victim_lists[list].remove(head.get_mut(), id);
                if head.get().is_none() {
                    head.remove();
                }
            }
        }
    }

    /// The next holder of a member, or of any member, that could be pre-empted: the lowest come
    /// first, and among equals the one served last.
    pub fn next_victim(&self, of: ServerId, after: Option<Victim>) -> Option<Victim> {
        let (&priority, &head) = match after {
            None => self.victims.get(&of)?.first_key_value()?,
            Some((priority, id)) => {
                if let Some(equal) =
                    self.victim_lists[usize::from(of.member == Member::ANY)].older(id)
                {
                    return Some((priority, equal));
                }
                self.victims
                    .get(&of)?
                    .range((Bound::Excluded(priority), Bound::Unbounded))
                    .next()?
            }
        };
        Some((priority, head?))
    }

    /// All of them. Each is looked for only when it is asked for.
    pub fn victims(&self, of: ServerId) -> impl Iterator<Item = Victim> {
        let mut last = None;
        core::iter::from_fn(move || {
            last = self.next_victim(of, last);
            last
        })
    }
}
