//! The requests in one queue, in the order in which they are served.

use alloc::collections::{BTreeMap, VecDeque};

/// A request's place: the lowest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    class: u32,
    ticket: u64,
}

impl Rank {
    pub const FRONT: Self = Self::new(i32::MAX, 0);
    pub const BACK: Self = Self::new(i32::MIN, u64::MAX);

    #[inline(always)]
    pub const fn new(priority: i32, ticket: u64) -> Self {
        let class = i32::MAX.abs_diff(priority);
        Self { class, ticket }
    }

    pub fn next(self) -> Self {
        let ticket = self.ticket + 1;
        Self { ticket, ..self }
    }
}

const LEFT: u32 = u32::MAX;

/// Requests mostly join at the back and leave at the front, which costs constant time.
#[derive(Default)]
pub(crate) struct Waiting {
    /// Some have `LEFT`, but never the first.
    in_order: VecDeque<(Rank, u32)>,
    /// That of the last to join `in_order`.
    last_class: u32,
    /// Those that belong before the end of `in_order`.
    overtakers: BTreeMap<Rank, u32>,
    len: usize,
}

impl Waiting {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds a request whose ticket is the newest.
    #[inline(always)]
    pub fn insert(&mut self, rank: Rank, request: u32) {
        self.len += 1;
        if self.last_class <= rank.class || self.in_order.is_empty() {
            self.last_class = rank.class;
            self.in_order.push_back((rank, request));
        } else {
            self.overtake(rank, request);
        }
    }

    #[inline(never)]
    fn overtake(&mut self, rank: Rank, request: u32) {
        self.overtakers.insert(rank, request);
    }

    /// Whether the requests are served in the order in which they came.
    #[inline(always)]
    pub fn is_in_order(&self) -> bool {
        self.overtakers.is_empty()
    }

    /// Takes out the first request if `is_wanted` says so. They have to be in order.
    #[inline(always)]
    pub fn pop_if(&mut self, is_wanted: impl FnOnce(u32) -> bool) -> Option<u32> {
        let (_, request) = self.in_order.pop_front_if(|first| is_wanted(first.1))?;
        self.len -= 1;
        if self.in_order.len() != self.len {
            self.drop_gaps();
        }
        Some(request)
    }

    pub fn remove(&mut self, rank: Rank) {
        self.len -= 1;
        let first = self.in_order.pop_front_if(|first| first.0 == rank);
        if first.is_none() && self.overtakers.remove(&rank).is_none() {
            let place = self.in_order.partition_point(|other| other.0 < rank);
            self.in_order[place].1 = LEFT;
        }
        self.drop_gaps();
    }

    #[inline(never)]
    fn drop_gaps(&mut self) {
        while self.in_order.pop_front_if(|first| first.1 == LEFT).is_some() {}
        if self.in_order.len() > 2 * self.len {
            self.in_order.retain(|other| other.1 != LEFT);
        }
    }

    /// Every request, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let in_order = self.in_order.iter().map(|entry| entry.1).filter(|&key| key != LEFT);
        in_order.chain(self.overtakers.values().copied())
    }

    /// A request that is likely to be served after about this many others.
    pub fn upcoming(&self, others: usize) -> Option<u32> {
        let (_, request) = *self.in_order.get(others)?;
        (request != LEFT).then_some(request)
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
        let in_order = self.in_order.range(place..).find(|other| other.1 != LEFT);
        let overtaker = self.overtakers.range(rank..).next();
        let overtaker = overtaker.map(|(&rank, &request)| (rank, request));
        in_order.copied().into_iter().chain(overtaker).min()
    }
}
