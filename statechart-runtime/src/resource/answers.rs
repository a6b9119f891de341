//! What `should_grant` has said of each request. The model watches for an answer to change, as for
//! a condition.

use alloc::collections::BTreeMap;
use core::ops::RangeInclusive;

use slab::Slab;

use super::members::Member;
use super::request::RequestId;
use crate::conditions::{Owner, Watch, WatchKey};
use crate::model::ModelState;

/// A request, and a server of its queue that may grant it or has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub request: RequestId,
    pub member: Member,
}

#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub candidate: Candidate,
    pub grants: bool,
    watch: WatchKey,
}

#[derive(Default)]
pub(super) struct Answers {
    /// By the keys that the model calls back with.
    pub by_key: Slab<Answer>,
    keys: BTreeMap<Candidate, usize>,
}

impl Answers {
    pub fn grants(&self, candidate: Candidate) -> Option<bool> {
        self.keys.get(&candidate).map(|&key| self.by_key[key].grants)
    }

    pub fn insert(&mut self, state: &ModelState, candidate: Candidate, grants: bool) {
        let watch = state.arm(Watch::of(Owner::Answer(self.by_key.vacant_key() as u32)), None);
        self.keys.insert(candidate, self.by_key.insert(Answer { candidate, grants, watch }));
    }

    #[inline]
    pub fn forget_all(&mut self, state: &ModelState, request: RequestId) {
        if !self.by_key.is_empty() {
            let of = |member| Candidate { request, member };
            self.forget(state, of(Member(0))..=of(Member::ANY));
        }
    }

    #[inline(never)]
    pub fn forget(&mut self, state: &ModelState, candidates: RangeInclusive<Candidate>) {
        for (_, key) in self.keys.extract_if(candidates, |_, _| true) {
            state.conditions.borrow_mut().disarm(self.by_key.remove(key).watch);
        }
    }
}
