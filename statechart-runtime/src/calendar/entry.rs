//! One entry of a calendar.

use core::cmp::Ordering;

use statechart_macros::inlined;

/// Entries are ordered by `time`, which is never negative or NaN, and then by `order`.
///
/// The time lies between the two whole numbers, or the compiler would load those as one vector,
/// which stalls when they have just been stored.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Entry {
    pub order: u64,
    pub time: f64,
    /// Two numbers in one word, so that they take one register and one store.
    pub subject: u64,
}

#[inlined]
impl Entry {
    pub fn new(time: f64, order: u64, index: u32, extra: u32) -> Self {
        Self { time, order, subject: u64::from(extra) << 32 | u64::from(index) }
    }

    pub fn index(&self) -> u32 {
        self.subject as u32
    }

    pub fn extra(&self) -> u32 {
        (self.subject >> 32) as u32
    }

    /// Floats that are not negative sort like their bits, so this needs no branch.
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
