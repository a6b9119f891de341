//! Indexes that let a shared queue find a member for a request without going through either.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::order::Rank;
use super::request::RequestId;

/// A resource's position among those that serve its queue.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Member(pub u32);

impl Member {
    /// In a request to a shared queue, whichever can serve it.
    pub const ANY: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The free units of each member, as the leaves of a binary tree whose nodes are maxima.
#[derive(Default)]
pub(super) struct FreeUnits(Vec<u32>);

impl FreeUnits {
    pub fn set(&mut self, member: Member, free: u32) {
        if member.index() >= self.0.len() / 2 {
            let leaves = (member.index() + 1).next_power_of_two();
            let old = core::mem::replace(&mut self.0, vec![0; 2 * leaves]);
            (0..).zip(&old[old.len() / 2..]).for_each(|(old, &free)| self.set(Member(old), free));
        }
        let (mut node, mut most) = (self.0.len() / 2 + member.index(), free);
        while node > 0 && core::mem::replace(&mut self.0[node], most) != most {
            (most, node) = (most.max(self.0[node ^ 1]), node / 2);
        }
    }

    #[inline]
    pub fn most(&self) -> u32 {
        self.0.get(1).copied().unwrap_or(0)
    }

    /// The first member from `first` on with at least this many, which must be one or more.
    pub fn first_with(&self, units: u32, first: Member) -> Option<Member> {
        let leaves = self.0.len() / 2;
        let mut node = leaves + first.index();
        while *self.0.get(node).filter(|_| self.most() >= units)? < units {
            // On to the subtree that begins where this one ends.
            node = (node + 1) >> (node + 1).trailing_zeros();
            if node == 1 {
                return None;
            }
        }
        while node < leaves {
            node = 2 * node + usize::from(self.0[2 * node] < units);
        }
        Some(Member((node - leaves) as u32))
    }
}

/// Which members a request is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    Named(Member),
    /// All that could ever have this many units.
    Any(u32),
}

/// Waiting requests by their lane.
#[derive(Default)]
pub(super) struct Lanes {
    /// Each with the free units that it needs, so none if it pre-empts.
    requests: BTreeMap<(Lane, Rank), (RequestId, u32)>,
    /// The first request that names each member, if the member has the units for it.
    fitting: BTreeMap<Rank, RequestId>,
    /// How many requests each lane for any member has, by their units.
    sizes: BTreeMap<u32, usize>,
    /// The rank that each member has in `fitting`.
    fitted: BTreeMap<Member, Rank>,
}

impl Lanes {
    /// If the lane is a member's, [`refit`](Self::refit) has to follow.
    pub fn insert(&mut self, lane: Lane, rank: Rank, request: RequestId, needed: u32) {
        self.requests.insert((lane, rank), (request, needed));
        if let Lane::Any(units) = lane {
            *self.sizes.entry(units).or_default() += 1;
        }
    }

    /// As for `insert`. Does nothing if the request is not here.
    pub fn remove(&mut self, lane: Lane, rank: Rank) {
        if let (Some(_), Lane::Any(units)) = (self.requests.remove(&(lane, rank)), lane)
            && *self.sizes.entry(units).and_modify(|count| *count -= 1).or_default() == 0
        {
            self.sizes.remove(&units);
        }
    }

    fn first_in(&self, lane: Lane, from: Rank) -> Option<(Rank, (RequestId, u32))> {
        let first = self.requests.range((lane, from)..=(lane, Rank::BACK)).next();
        first.map(|(&(_, rank), &request)| (rank, request))
    }

    /// A member's free units, or the requests that name it, have changed.
    #[inline]
    pub fn refit(&mut self, member: Member, free: u32) {
        if !(self.is_empty() && self.fitted.is_empty()) {
            self.fit(member, free);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    fn fit(&mut self, member: Member, free: u32) {
        if let Some(rank) = self.fitted.remove(&member) {
            self.fitting.remove(&rank);
        }
        if let Some((rank, (request, needed))) = self.first_in(Lane::Named(member), Rank::FRONT)
            && needed <= free
        {
            self.fitted.insert(member, rank);
            self.fitting.insert(rank, request);
        }
    }

    /// The first request from a rank on that names this member, or is for at most `size` units of any.
    pub fn first_for(&self, member: Member, size: u32, from: Rank) -> Option<(Rank, RequestId)> {
        let lanes = self.sizes.range(..=size).map(|(&units, _)| Lane::Any(units));
        let firsts =
            lanes.chain([Lane::Named(member)]).filter_map(|lane| self.first_in(lane, from));
        firsts.map(|(rank, (request, _))| (rank, request)).min()
    }

    /// The first request from a rank on that is the first of its lane and might be served.
    pub fn next_head(&self, from: Rank) -> Option<(Rank, RequestId)> {
        let heads =
            self.sizes.keys().filter_map(|&units| self.first_in(Lane::Any(units), Rank::FRONT));
        let heads = heads.map(|(rank, (request, _))| (rank, request)).filter(|head| head.0 >= from);
        heads
            .chain(self.fitting.range(from..).next().map(|(&rank, &request)| (rank, request)))
            .min()
    }
}

#[cfg(test)]
mod tests {
    use super::{FreeUnits, Member};

    #[test]
    fn the_tree_finds_what_a_scan_finds_as_members_join_and_change() {
        let (mut tree, mut plain) = (FreeUnits::default(), alloc::vec::Vec::new());
        for step in 0..200_usize {
            plain.resize(step / 10 + 1, 0);
            for member in [plain.len() - 1, step * 7 % plain.len()] {
                plain[member] = (step * step % 11 % 4) as u32;
                tree.set(Member(member as u32), plain[member]);
            }
            for (units, first) in (1..5).flat_map(|units| (0..40).map(move |first| (units, first)))
            {
                let expected = (first..plain.len()).find(|&member| plain[member] >= units);
                assert_eq!(
                    tree.first_with(units, Member(first as u32)).map(Member::index),
                    expected
                );
            }
        }
    }
}
