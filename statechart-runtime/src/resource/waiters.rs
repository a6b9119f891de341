//! Those who wait at a store or tank.

use alloc::collections::BTreeMap;
use core::cmp::Reverse;

use super::order::{Rank, ServiceOrder};
use crate::model::WaitId;

/// What a waiter waits to do. Levels are not negative, so their bits sort as they do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Put,
    Get,
    RiseTo(u64),
    FallTo(Reverse<u64>),
}

impl Side {
    /// Those who put stand in line 0, and those who get in line 1. Nobody queues for a level.
    #[inline(always)]
    pub(super) fn line(self) -> Option<usize> {
        match self {
            Self::Put => Some(0),
            Self::Get => Some(1),
            Self::RiseTo(_) | Self::FallTo(_) => None,
        }
    }
}

pub(crate) type Place = (Side, Rank);

pub(crate) struct Waiter<Need> {
    pub wait: WaitId,
    pub need: Need,
}

pub(crate) struct Waiters<Need> {
    pub(super) lines: [ServiceOrder<Waiter<Need>>; 2],
    pub(super) for_levels: BTreeMap<Place, Waiter<Need>>,
    len: usize,
    /// How many wait to put and to get, with those who stand aside.
    pub(super) waiting: [usize; 2],
}

impl<Need> Default for Waiters<Need> {
    fn default() -> Self {
        Self { lines: Default::default(), for_levels: BTreeMap::new(), len: 0, waiting: [0; 2] }
    }
}

impl<Need> Waiters<Need> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Counts one in as it begins to wait, or out as it ends.
    #[inline(always)]
    pub fn count(&mut self, side: Side, change: isize) {
        if let Some(line) = side.line() {
            self.waiting[line] = self.waiting[line].wrapping_add_signed(change);
        }
    }

    /// Whether a newcomer would overtake nobody.
    #[inline(always)]
    pub fn is_clear(&self, side: Side) -> bool {
        side.line().is_none_or(|line| self.lines[line].len() == 0)
    }

    pub fn contains(&self, place @ (side, rank): Place) -> bool {
        match side.line() {
            Some(line) => self.lines[line].contains(rank),
            None => self.for_levels.contains_key(&place),
        }
    }

    #[inline]
    pub fn join(&mut self, place @ (side, rank): Place, wait: WaitId, need: Need) {
        debug_assert!(!self.contains(place));
        self.len += 1;
        match side.line() {
            Some(line) => self.lines[line].insert_any(rank, Waiter { wait, need }),
            None => _ = self.for_levels.insert(place, Waiter { wait, need }),
        }
    }

    #[inline]
    pub(super) fn leave(&mut self, place @ (side, rank): Place) {
        let waiter = match side.line() {
            Some(line) => self.lines[line].remove(rank),
            None => self.for_levels.remove(&place),
        };
        self.len -= usize::from(waiter.is_some());
    }

    /// The first in a line, or the first to wait for this level or a later one.
    #[inline]
    pub(super) fn first(&self, side: Side) -> Option<(Place, &Waiter<Need>)> {
        match side.line() {
            Some(line) => {
                let (rank, first) = self.lines[line].first_from(Rank::FRONT)?;
                Some(((side, rank), first))
            }
            None => {
                let (&place, first) = self.for_levels.range((side, Rank::FRONT)..).next()?;
                Some((place, first))
            }
        }
    }
}
