//! Who holds what, which pre-emption, joint requests and the timeline need to know.
//!
//! A model keeps this from when it first uses one of those, so that no other pays for it.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Bound;

use super::activity::Holder;
use super::members::Member;
use super::records::{Record, ServerId};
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

/// The order in which holders are pre-empted: by priority, and then the one served last.
pub(super) type VictimRank = (i32, Reverse<u64>);

/// What is known of a request besides its record.
#[derive(Clone, Default)]
pub(super) struct Details {
    /// The sequence number of its latest grant.
    granted_at: u64,
    pub granted_by: Member,
    pub was_preempted: bool,
    /// The sequence number at which a process has taken it over from the one that made it.
    pub adopted_at: Option<u64>,
    /// All the parts of the joint request that it belongs to.
    pub joint: Option<Rc<[RequestId]>>,
}

#[derive(Default)]
pub(super) struct Holdings {
    details: Vec<Details>,
    /// How many granted requests each has, if any.
    held: Map<Requester, usize>,
    pub waiting: BTreeSet<(Requester, RequestId)>,
    pub preempted: BTreeSet<(Requester, RequestId)>,
    /// The unprotected holders of each queue, both under their member and under `Member::ANY`.
    victims: BTreeMap<(u32, Member, VictimRank), RequestId>,
}

/// The requests of one requester in a set.
pub(super) fn requests_of(
    set: &BTreeSet<(Requester, RequestId)>,
    who: Requester,
) -> impl Iterator<Item = RequestId> {
    set.range((who, RequestId(0))..=(who, RequestId(u32::MAX))).map(|entry| entry.1)
}

impl Holdings {
    /// Gives a request blank details.
    pub fn open(&mut self, id: RequestId) {
        self.details.resize(self.details.len().max(id.0 as usize + 1), Details::default());
        *self.details_mut(id) = Details::default();
    }

    pub fn details(&self, id: RequestId) -> &Details {
        &self.details[id.0 as usize]
    }

    pub fn details_mut(&mut self, id: RequestId) -> &mut Details {
        &mut self.details[id.0 as usize]
    }

    pub fn holds_units(&self, who: Requester) -> bool {
        self.held.contains_key(&who)
    }

    fn victim_keys(&self, id: RequestId, record: &Record) -> [(u32, Member, VictimRank); 2] {
        let rank = (record.request.priority, Reverse(self.details(id).granted_at));
        [record.server.member, Member::ANY].map(|member| (record.server.queue.0, member, rank))
    }

    /// Adds a granted request. Says whether it is its requester's only one.
    pub fn insert(&mut self, id: RequestId, record: &Record, granted_at: Option<u64>) -> bool {
        let details = self.details_mut(id);
        details.granted_at = granted_at.unwrap_or(details.granted_at);
        details.granted_by = record.server.member;
        if !record.request.has(|options| options.is_protected) {
            self.victims.extend(self.victim_keys(id, record).map(|key| (key, id)));
        }
        let count = self.held.entry(record.holder.into()).or_default();
        *count += 1;
        *count == 1
    }

    /// Removes a granted request. Says whether it was its requester's last.
    pub fn remove(&mut self, id: RequestId, record: &Record) -> bool {
        for key in self.victim_keys(id, record) {
            self.victims.remove(&key);
        }
        let who = record.holder.into();
        *self.held.entry(who).and_modify(|count| *count -= 1).or_default() == 0
            && self.held.remove(&who).is_some()
    }

    /// The holders of a member, or of any member, that could be pre-empted, in that order.
    pub fn victims(
        &self,
        ServerId { queue, member }: ServerId,
        after: Option<VictimRank>,
    ) -> impl Iterator<Item = (VictimRank, RequestId)> {
        let key = |rank| (queue.0, member, rank);
        let first = Bound::Included(key((i32::MIN, Reverse(u64::MAX))));
        let first = after.map_or(first, |rank| Bound::Excluded(key(rank)));
        let all = self.victims.range((first, Bound::Included(key((i32::MAX, Reverse(0))))));
        all.map(|(key, &id)| (key.2, id))
    }
}
