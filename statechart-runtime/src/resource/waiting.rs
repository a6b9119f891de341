//! The requests in one queue, in the order in which they are served.

use alloc::collections::{BTreeMap, VecDeque};

/// A request's place: the lowest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u128);

impl Rank {
    pub const FRONT: Self = Self(0);

    #[inline]
    pub fn new(priority: i32, ticket: u64) -> Self {
        Self(u128::from(i32::MAX.abs_diff(priority)) << 64 | u128::from(ticket))
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

const LEFT: u32 = u32::MAX;

/// Requests mostly join at the back and leave at the front, which costs constant time.
#[derive(Default)]
pub(super) struct Waiting {
    /// Some have `LEFT`, but never the first.
    in_order: VecDeque<(Rank, u32)>,
    /// Those that belong before the end of `in_order`.
    overtakers: BTreeMap<Rank, u32>,
    len: usize,
}

impl Waiting {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn insert(&mut self, rank: Rank, request: u32) {
        self.len += 1;
        if self.in_order.back().is_none_or(|last| last.0 < rank) {
            self.in_order.push_back((rank, request));
        } else {
            self.overtakers.insert(rank, request);
        }
    }

    #[inline]
    pub fn remove(&mut self, rank: Rank) {
        self.len -= 1;
        if self
            .in_order
            .pop_front_if(|first| first.0 == rank)
            .is_none()
        {
            self.remove_further_back(rank);
        }
        while self
            .in_order
            .pop_front_if(|first| first.1 == LEFT)
            .is_some()
        {}
    }

    #[inline(never)]
    fn remove_further_back(&mut self, rank: Rank) {
        if self.overtakers.remove(&rank).is_none() {
            let place = self.in_order.partition_point(|other| other.0 < rank);
            self.in_order[place].1 = LEFT;
            if self.in_order.len() > 2 * self.len {
                self.in_order.retain(|other| other.1 != LEFT);
            }
        }
    }

    /// The first request at `rank` or behind it.
    #[inline(always)]
    pub fn first_from(&self, rank: Rank) -> Option<(Rank, u32)> {
        match self.in_order.front() {
            first if self.overtakers.is_empty() && first.is_none_or(|first| first.0 >= rank) => {
                first.copied()
            }
            _ => self.search_from(rank),
        }
    }

    #[inline(never)]
    fn search_from(&self, rank: Rank) -> Option<(Rank, u32)> {
        let place = self.in_order.partition_point(|other| other.0 < rank);
        let in_order = self
            .in_order
            .range(place..)
            .find(|other| other.1 != LEFT)
            .copied();
        let overtaker = self
            .overtakers
            .range(rank..)
            .next()
            .map(|(&rank, &request)| (rank, request));
        in_order.into_iter().chain(overtaker).min()
    }
}
