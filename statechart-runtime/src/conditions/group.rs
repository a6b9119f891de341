//! The watches that share one test.

use alloc::collections::VecDeque;

use slab::Slab;

use super::rates::{Hazard, Pace};
use super::{Armed, Evaluation, GroupKey, STALE, Sharing, Test, Tests, WatchRef};
use crate::engine::Sequence;

/// The evaluation number of a group without members, which is neither stale nor subscribed.
const RESTING: u64 = u64::MAX;

pub(super) struct Group {
    sharing: Sharing,
    pub last: Evaluation,
    /// In the order armed. Some have left, but never the first.
    members: VecDeque<WatchRef>,
    live: usize,
    pub pace: Pace,
    pub hazard: Hazard,
}

impl Group {
    pub fn new(sharing: Sharing, is_rate: bool) -> Self {
        Self {
            sharing,
            last: Evaluation { number: RESTING, rate: is_rate.then_some(0.0) },
            members: VecDeque::new(),
            live: 0,
            pace: Pace::default(),
            hazard: Hazard::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.live
    }

    #[inline]
    pub fn rest_if_empty(&mut self) {
        if self.live == 0 && self.last.number == STALE {
            self.last.number = RESTING;
        }
    }

    /// Says whether it is the only member.
    #[inline]
    pub fn join(&mut self, member: WatchRef) -> bool {
        if self.live == 0 {
            // The time without members adds no hazard, which could grow until it swamps the draws.
            self.last.rate = self.last.rate.and(Some(0.0));
        }
        self.members.push_back(member);
        self.live += 1;
        self.live == 1
    }

    pub fn note_departure(&mut self, watches: &Slab<Armed>) {
        let is_live = |member: &WatchRef| member.get(watches).is_some();
        self.live -= 1;
        while self.members.pop_front_if(|first| !is_live(first)).is_some() {}
        if self.members.len() > 2 * self.live {
            self.members.retain(is_live);
        }
    }

    pub fn members(&self, watches: &Slab<Armed>) -> impl Iterator<Item = WatchRef> {
        self.members.iter().copied().filter(|member| member.get(watches).is_some())
    }

    #[inline(always)]
    pub fn member_after(&self, after: Sequence, watches: &Slab<Armed>) -> Option<WatchRef> {
        let first = *self.members.front()?;
        if first.since > after { Some(first) } else { self.search_after(after, watches) }
    }

    #[inline(never)]
    fn search_after(&self, after: Sequence, watches: &Slab<Armed>) -> Option<WatchRef> {
        let passed = self.members.partition_point(|member| member.since <= after);
        self.members.range(passed..).copied().find(|member| member.get(watches).is_some())
    }
}

impl Tests {
    /// Gives each watch of a group a stale test of its own.
    #[cold]
    pub(super) fn dissolve(&mut self, key: GroupKey) -> Sharing {
        let group = &mut self.groups[key.index()];
        let is_rate = group.last.rate.is_some();
        let group = core::mem::replace(group, Group::new(group.sharing, is_rate));
        for member in group.members(&self.watches).collect::<alloc::vec::Vec<_>>() {
            let armed = &mut self.watches[member.key.index()];
            armed.group = None;
            if let Pace::Steady(rate) = group.pace {
                armed.last.rate = Some(rate);
            }
            self.list_as_stale(Test::Own(member.key), is_rate);
        }
        group.sharing
    }
}
