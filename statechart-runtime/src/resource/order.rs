//! The requests in one queue, or the items in a store, in the order in which they are served.

use alloc::collections::{BTreeMap, VecDeque};

use super::request::RequestId;

/// A request's priority class, then when it was made. The lowest rank is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    class: u32,
    sequence: u64,
}

impl Rank {
    pub const FRONT: Self = Self::new(i32::MAX, 0);
    pub const BACK: Self = Self::new(i32::MIN, u64::MAX);

    #[inline]
    pub const fn new(priority: i32, sequence: u64) -> Self {
        Self { class: i32::MAX.abs_diff(priority), sequence }
    }

    pub fn next(self) -> Self {
        self.with_sequence(self.sequence + 1)
    }

    #[inline]
    pub fn sequence(self) -> u64 {
        self.sequence
    }

    pub fn with_sequence(self, sequence: u64) -> Self {
        Self { sequence, ..self }
    }
}

pub(crate) trait Key: Copy + Ord {
    /// Stands in for an entry that has been removed from the middle.
    const GAP: Self;
}

impl Key for RequestId {
    const GAP: Self = Self(u32::MAX);
}

impl Key for usize {
    const GAP: Self = Self::MAX;
}

/// Requests mostly join at the back and leave at the front, which costs constant time.
pub(crate) struct ServiceOrder<K = RequestId> {
    /// Sorted by rank. The first is never a `GAP`.
    in_order: VecDeque<(Rank, K)>,
    /// The priority class at the back of `in_order`.
    last_class: u32,
    /// Requests that outranked the back of `in_order` when they were made.
    out_of_order: BTreeMap<Rank, K>,
    len: usize,
}

impl<K> Default for ServiceOrder<K> {
    fn default() -> Self {
        Self { in_order: VecDeque::new(), last_class: 0, out_of_order: BTreeMap::new(), len: 0 }
    }
}

impl<K: Key> ServiceOrder<K> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds a request that is newer than all the others.
    #[inline(always)]
    pub fn insert(&mut self, rank: Rank, request: K) {
        debug_assert!(self.in_order.back().is_none_or(|last| last.0.sequence < rank.sequence));
        self.len += 1;
        if self.last_class <= rank.class || self.in_order.is_empty() {
            self.last_class = rank.class;
            self.in_order.push_back((rank, request));
        } else {
            self.insert_out_of_order(rank, request);
        }
    }

    /// Adds a request of any age.
    pub fn insert_any(&mut self, rank: Rank, request: K) {
        if self.in_order.back().is_none_or(|last| last.0.sequence < rank.sequence) {
            return self.insert(rank, request);
        }
        self.len += 1;
        self.insert_out_of_order(rank, request);
    }

    #[inline(never)]
    fn insert_out_of_order(&mut self, rank: Rank, request: K) {
        self.out_of_order.insert(rank, request);
    }

    /// Whether the requests are served in the order in which they came.
    #[inline]
    pub fn is_in_order(&self) -> bool {
        self.out_of_order.is_empty()
    }

    /// Takes out the first request if `is_wanted` says so.
    #[inline(always)]
    pub fn pop_if(&mut self, is_wanted: impl FnOnce(K) -> bool) -> Option<K> {
        debug_assert!(self.is_in_order());
        let (_, request) = self.in_order.pop_front_if(|first| is_wanted(first.1))?;
        self.len -= 1;
        if self.in_order.len() != self.len {
            self.drop_gaps();
        }
        Some(request)
    }

    #[inline(always)]
    pub fn pop_first(&mut self) -> Option<K> {
        if self.is_in_order() {
            return self.pop_if(|_| true);
        }
        let (rank, first) = self.search_from(Rank::FRONT)?;
        self.remove(rank);
        Some(first)
    }

    pub fn remove(&mut self, rank: Rank) {
        self.len -= 1;
        let first = self.in_order.pop_front_if(|first| first.0 == rank);
        if first.is_none() && self.out_of_order.remove(&rank).is_none() {
            let place = self.in_order.partition_point(|other| other.0 < rank);
            self.in_order[place].1 = K::GAP;
        }
        if self.in_order.len() + self.out_of_order.len() != self.len {
            self.drop_gaps();
        }
    }

    #[inline(never)]
    fn drop_gaps(&mut self) {
        while self.in_order.pop_front_if(|first| first.1 == K::GAP).is_some() {}
        if self.in_order.len() > 2 * self.len {
            self.in_order.retain(|other| other.1 != K::GAP);
        }
    }

    /// Every request, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = K> {
        let in_order = self.in_order.iter().map(|entry| entry.1).filter(|&key| key != K::GAP);
        in_order.chain(self.out_of_order.values().copied())
    }

    /// A request that is likely to be served after about this many others.
    pub fn upcoming(&self, others: usize) -> Option<K> {
        let (_, request) = *self.in_order.get(others)?;
        (request != K::GAP).then_some(request)
    }

    /// The first request at `rank` or behind it.
    #[inline(always)]
    pub fn first_from(&self, rank: Rank) -> Option<(Rank, K)> {
        match self.in_order.front() {
            first if self.out_of_order.is_empty() && first.is_none_or(|first| first.0 >= rank) => {
                first.copied()
            }
            _ => self.search_from(rank),
        }
    }

    #[inline(never)]
    fn search_from(&self, rank: Rank) -> Option<(Rank, K)> {
        let place = self.in_order.partition_point(|other| other.0 < rank);
        let in_order = self.in_order.range(place..).find(|other| other.1 != K::GAP);
        let other = self.out_of_order.range(rank..).next().map(|(&rank, &id)| (rank, id));
        in_order.copied().into_iter().chain(other).min()
    }
}
