//! The requests in one queue, or a store's items or waiters, in the order in which they are served.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::iter::successors;

/// A request's class, then when it was made. The lowest rank is served first. Each priority has a
/// class for its victims, and one for the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    class: u64,
    sequence: u64,
}

impl Rank {
    pub const FRONT: Self = Self::of_victim(i32::MAX, 0);
    pub const BACK: Self = Self::new(i32::MIN, u64::MAX);

    #[inline]
    pub const fn new(priority: i32, sequence: u64) -> Self {
        Self { class: Self::of_victim(priority, sequence).class + 1, sequence }
    }

    #[inline]
    pub const fn of_victim(priority: i32, sequence: u64) -> Self {
        Self { class: 2 * i32::MAX.abs_diff(priority) as u64, sequence }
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

/// A busy line comes to have this much room, so that it is seldom closed up.
const AMPLE_ROOM: usize = 32;

/// Entries mostly join at the back and leave at the front, which costs constant time.
pub(crate) struct ServiceOrder<T> {
    /// An entry that is removed leaves a gap. They are closed up when there is no room at the back.
    line: Vec<(Rank, Option<T>)>,
    /// The place of the first entry in `line`, which is sorted by rank from there on.
    first: usize,
    /// The class at the back of `line`.
    last_class: u64,
    /// Those that outranked the back of `line` when they came.
    out_of_order: BTreeMap<Rank, T>,
    len: usize,
}

impl<T> Default for ServiceOrder<T> {
    fn default() -> Self {
        Self { line: Vec::new(), first: 0, last_class: 0, out_of_order: BTreeMap::new(), len: 0 }
    }
}

impl<T> ServiceOrder<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn in_order(&self) -> &[(Rank, Option<T>)] {
        &self.line[self.first..]
    }

    /// Adds an entry that is newer than all the others.
    #[inline(always)]
    pub fn insert(&mut self, rank: Rank, entry: T) {
        debug_assert!(self.in_order().last().is_none_or(|last| last.0.sequence < rank.sequence));
        self.len += 1;
        if self.last_class == rank.class && self.line.len() != self.line.capacity() {
            self.line.push((rank, Some(entry)));
        } else {
            self.insert_anywhere(rank, entry);
        }
    }

    #[inline(never)]
    fn insert_anywhere(&mut self, rank: Rank, entry: T) {
        if self.last_class > rank.class && !self.in_order().is_empty() {
            return self.insert_out_of_order(rank, entry);
        }
        let room = self.line.capacity();
        if self.line.len() == room {
            self.close_up();
            if room < AMPLE_ROOM.max(2 * self.line.len()) {
                self.line.reserve(room + 1 - self.line.len());
            }
        }
        self.last_class = rank.class;
        self.line.push((rank, Some(entry)));
    }

    /// Adds an entry of any age.
    #[inline]
    pub fn insert_any(&mut self, rank: Rank, entry: T) {
        if self.in_order().last().is_none_or(|last| last.0.sequence < rank.sequence) {
            return self.insert(rank, entry);
        }
        self.len += 1;
        self.insert_out_of_order(rank, entry);
    }

    #[cold]
    #[inline(never)]
    fn insert_out_of_order(&mut self, rank: Rank, entry: T) {
        self.out_of_order.insert(rank, entry);
    }

    /// Takes out the first entry if `is_wanted` says so.
    #[inline(always)]
    pub fn pop_if(&mut self, is_wanted: impl FnOnce(Rank, &T) -> bool) -> Option<(Rank, T)> {
        if !self.out_of_order.is_empty() && self.is_led_out_of_order() {
            return self.pop_out_of_order(is_wanted);
        }
        let (rank, first) = self.line.get_mut(self.first)?;
        let popped = (*rank, first.take_if(|first| is_wanted(*rank, first))?);
        (self.first, self.len) = (self.first + 1, self.len - 1);
        if self.line.get(self.first).is_some_and(|next| next.1.is_none()) {
            self.pass_gaps();
        }
        Some(popped)
    }

    /// Whether the first entry is among `out_of_order`.
    #[cold]
    fn is_led_out_of_order(&self) -> bool {
        let first = self.out_of_order.first_key_value();
        first.is_some_and(|(rank, _)| self.line.get(self.first).is_none_or(|other| *rank < other.0))
    }

    #[inline(never)]
    fn pop_out_of_order(&mut self, is_wanted: impl FnOnce(Rank, &T) -> bool) -> Option<(Rank, T)> {
        let first =
            self.out_of_order.first_entry().filter(|one| is_wanted(*one.key(), one.get()))?;
        self.len -= 1;
        Some(first.remove_entry())
    }

    #[inline(always)]
    pub fn pop_first(&mut self) -> Option<(Rank, T)> {
        self.pop_if(|_, _| true)
    }

    #[inline]
    pub fn remove(&mut self, rank: Rank) -> Option<T> {
        let first = self.pop_if(|first, _| first == rank);
        first.map(|first| first.1).or_else(|| self.remove_anywhere(rank))
    }

    #[inline(never)]
    fn remove_anywhere(&mut self, rank: Rank) -> Option<T> {
        let entry = self.out_of_order.remove(&rank).or_else(|| {
            let place = self.place_of(rank)?;
            self.line[place].1.take()
        })?;
        self.len -= 1;
        self.pass_gaps();
        Some(entry)
    }

    fn place_of(&self, rank: Rank) -> Option<usize> {
        Some(self.first + self.in_order().binary_search_by_key(&rank, |other| other.0).ok()?)
    }

    /// Moves `first` on to an entry, and sees to it that a search meets few gaps.
    #[cold]
    #[inline(never)]
    fn pass_gaps(&mut self) {
        self.first += self.in_order().iter().take_while(|other| other.1.is_none()).count();
        if self.in_order().len() > 2 * self.len {
            self.close_up();
        }
    }

    fn close_up(&mut self) {
        self.line.drain(..core::mem::take(&mut self.first));
        self.line.retain(|other| other.1.is_some());
    }

    pub fn contains(&self, rank: Rank) -> bool {
        self.out_of_order.contains_key(&rank)
            || self.place_of(rank).is_some_and(|place| self.line[place].1.is_some())
    }

    /// Every entry, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let in_order = self.in_order().iter().filter_map(|entry| entry.1.as_ref());
        in_order.chain(self.out_of_order.values())
    }

    /// Every entry, in the order of service.
    pub fn ranked(&self) -> impl Iterator<Item = (Rank, &T)> {
        successors(self.first_from(Rank::FRONT), |(rank, _)| self.first_from(rank.next()))
    }

    /// An entry that is likely to be served after about this many others.
    pub fn upcoming(&self, others: usize) -> Option<&T> {
        self.line.get(self.first + others)?.1.as_ref()
    }

    /// The first entry at `rank` or behind it.
    #[inline(always)]
    pub fn first_from(&self, rank: Rank) -> Option<(Rank, &T)> {
        match self.line.get(self.first) {
            first if self.out_of_order.is_empty() && first.is_none_or(|first| first.0 >= rank) => {
                first.and_then(filled)
            }
            _ => self.search_from(rank),
        }
    }

    #[inline(never)]
    fn search_from(&self, rank: Rank) -> Option<(Rank, &T)> {
        // Mostly it is the very first that is sought.
        let in_order = self.line.get(self.first).filter(|first| first.0 >= rank).map_or_else(
            || {
                let place = self.in_order().partition_point(|other| other.0 < rank);
                self.in_order()[place..].iter().find_map(filled)
            },
            filled,
        );
        let other = match self.out_of_order.first_key_value() {
            Some((first, _)) if *first < rank => self.out_of_order.range(rank..).next(),
            first => first,
        };
        let other = other.map(|(&rank, entry)| (rank, entry));
        in_order.into_iter().chain(other).min_by_key(|entry| entry.0)
    }
}

#[inline]
fn filled<T>((rank, entry): &(Rank, Option<T>)) -> Option<(Rank, &T)> {
    Some((*rank, entry.as_ref()?))
}
