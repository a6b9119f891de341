//! One entry of a calendar.

use core::cmp::Ordering;

/// Entries are ordered by `time`, which is never negative or NaN, and then by `order`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub time: f64,
    pub order: u64,
    pub index: u32,
    pub extra: u32,
}

impl Entry {
    /// Floats that are not negative sort like their bits, so this needs no branch.
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.time.to_bits()) << 64 | u128::from(self.order)
    }
}

impl Ord for Entry {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Entry {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn lt(&self, other: &Self) -> bool {
        self.key() < other.key()
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        self.key() <= other.key()
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Entry {}
