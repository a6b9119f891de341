//! Who holds what, which pre-emption, joint requests and the timeline need to know.
//!
//! A model keeps this from when it first uses one of those, so that no other pays for it.

use alloc::collections::btree_map::{BTreeMap, Entry};
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Bound;

use super::chains::{Chains, Head};
use super::members::Member;
use super::records::{Party, Record, ServerId};
use super::request::{Demand, RequestId};
use crate::agent::id::RawAgentId;
use crate::storage::Map;

/// A holder that could be pre-empted, after its priority.
pub(super) type Victim = (i32, RequestId);

/// What is known of a request besides its record.
#[derive(Clone, Default)]
pub(super) struct Details {
    pub granted_by: Member,
    pub was_preempted: bool,
    /// It is `restarting`, and has been pre-empted since its state last had all its units.
    pub restarts: bool,
    /// The other parts that its state has released early.
    pub released: Vec<Released>,
    /// All the open parts of the joint request that it belongs to.
    pub joint: Option<Rc<[RequestId]>>,
    /// A process has an allocation for each of those.
    pub is_split: bool,
    /// Those that its holder lacks, if it is pre-empted and not the only one.
    pub lost_together: Option<Rc<[RequestId]>>,
}

/// A part of a state's joint request, which is asked for again if the work restarts.
#[derive(Clone)]
pub(super) struct Released {
    pub resource: RawAgentId,
    pub demand: Demand,
    /// With the member that had granted it.
    pub server: ServerId,
    pub sequence: u64,
}

/// What one party has.
#[derive(Clone, Copy, Default)]
struct Account {
    /// How many of its requests have been granted.
    held: u32,
    /// Those that wait, for the first time or again.
    waiting: Head,
}

impl Account {
    fn is_empty(&self) -> bool {
        self.held == 0 && self.waiting.is_none()
    }
}

/// The pre-empted requests of one process.
#[derive(Clone, Copy, Default)]
struct Losses {
    newest: Head,
    /// How many of them are `restarting`.
    restarting: u32,
}

/// The holders of one priority.
#[derive(Default)]
struct Class {
    served_last: Head,
    units: u64,
}

#[derive(Default)]
pub(super) struct Holdings {
    details: Vec<Details>,
    accounts: Map<Party, Account>,
    waiting_lists: Chains,
    losses: Map<u64, Losses>,
    loss_lists: Chains,
    /// The unprotected holders of each member by priority, and under `Member::ANY` those of a whole
    /// shared queue.
    victims: Map<ServerId, BTreeMap<i32, Class>>,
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
    fn account(&self, who: Party) -> Account {
        self.accounts.get(&who).copied().unwrap_or_default()
    }

    pub fn holds_units(&self, who: Party) -> bool {
        self.account(who).held > 0
    }

    /// The requests of one party that wait, for the first time or again.
    pub fn waiting(&self, who: Party) -> impl Iterator<Item = RequestId> {
        self.waiting_lists.starting_at(self.account(who).waiting)
    }

    /// The pre-empted requests of a process, and whether any is `restarting`.
    pub fn losses(&self, process: u64) -> (impl Iterator<Item = RequestId>, bool) {
        let Losses { newest, restarting } = self.losses.get(&process).copied().unwrap_or_default();
        (self.loss_lists.starting_at(newest), restarting > 0)
    }

    /// A request begins to wait. Says whether its party holds units.
    pub fn join(&mut self, id: RequestId, record: &Record) -> bool {
        if record.is_lost_by_process() {
            let losses = self.losses.entry(record.requester.process).or_default();
            self.loss_lists.push(&mut losses.newest, id);
            losses.restarting += u32::from(record.request.has(|options| options.restarts));
        }
        let account = self.accounts.entry(record.requester.party()).or_default();
        self.waiting_lists.push(&mut account.waiting, id);
        account.held > 0
    }

    /// A request no longer waits.
    pub fn leave(&mut self, id: RequestId, record: &Record) {
        if record.is_lost_by_process()
            && let Some(losses) = self.losses.get_mut(&record.requester.process)
        {
            self.loss_lists.remove(&mut losses.newest, id);
            losses.restarting -= u32::from(record.request.has(|options| options.restarts));
            if losses.newest.is_none() {
                self.losses.remove(&record.requester.process);
            }
        }
        if let Some(account) = self.accounts.get_mut(&record.requester.party()) {
            self.waiting_lists.remove(&mut account.waiting, id);
            if account.is_empty() {
                self.accounts.remove(&record.requester.party());
            }
        }
    }

    /// Counts a granted request in or out. Says whether that may change how its party's others
    /// are blocked, since it is the only one held and some wait.
    pub fn count(&mut self, who: Party, is_held: bool) -> bool {
        let account = self.accounts.entry(who).or_default();
        account.held = if is_held { account.held + 1 } else { account.held - 1 };
        if account.is_empty() {
            self.accounts.remove(&who);
            return false;
        }
        account.held == u32::from(is_held) && account.waiting.is_some()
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
            let by_priority = self.victims.entry(key).or_default();
            let class = by_priority.entry(record.request.priority).or_default();
            self.victim_lists[list].push(&mut class.served_last, id);
            class.units += u64::from(record.request.units);
        }
    }

    pub fn remove_victim(&mut self, id: RequestId, record: &Record, is_shared: bool) {
        for (list, key) in Self::victim_keys(record, is_shared) {
            if let Some(by_priority) = self.victims.get_mut(&key)
                && let Entry::Occupied(mut class) = by_priority.entry(record.request.priority)
            {
                self.victim_lists[list].remove(&mut class.get_mut().served_last, id);
                class.get_mut().units -= u64::from(record.request.units);
                if class.get().units == 0 {
                    class.remove();
                }
            }
        }
    }

    /// The next holder of a member, or of any member, that could be pre-empted: the lowest come
    /// first, and among equals the one served last.
    pub fn next_victim(&self, of: ServerId, after: Option<Victim>) -> Option<Victim> {
        let (&priority, class) = match after {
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
        Some((priority, class.served_last?))
    }

    /// Whether the holders below a priority have this many units among them.
    pub fn has_units_below(&self, of: ServerId, priority: i32, units: u64) -> bool {
        let lower = self.victims.get(&of).into_iter().flat_map(|all| all.range(..priority));
        let mut found = 0;
        lower.map(|(_, class)| class.units).any(|more| {
            found += more;
            found >= units
        })
    }

    /// Every [next victim](Self::next_victim), each looked for only when it is asked for.
    pub fn victims(&self, of: ServerId) -> impl Iterator<Item = Victim> {
        let mut last = None;
        core::iter::from_fn(move || {
            last = self.next_victim(of, last);
            last
        })
    }
}
