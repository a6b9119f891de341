//! A machine's time, in whole nanoseconds.

use core::cmp::Ordering;

use crate::chart::{Delay, TriggerKind};
use crate::sim::ErrorKind;
use crate::sim::stage::check_delay;

pub(super) const NEVER: u64 = u64::MAX;
const NANOS_PER_SECOND: f64 = 1e9;

/// When something happens: by time, and within an instant in the order of scheduling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Due {
    pub time: u64,
    pub ticket: u64,
}

/// A delayed message, ordered so that a heap gives the earliest first.
pub(super) struct Letter<M> {
    pub due: Due,
    pub message: M,
}

impl<M> Ord for Letter<M> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.due.cmp(&self.due)
    }
}

impl<M> PartialOrd for Letter<M> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<M> PartialEq for Letter<M> {
    fn eq(&self, other: &Self) -> bool {
        self.due == other.due
    }
}

impl<M> Eq for Letter<M> {}

#[inline]
pub(super) fn seconds(nanos: u64) -> f64 {
    nanos as f64 / NANOS_PER_SECOND
}

/// A delay in nanoseconds: at least one if it is positive, and [`NEVER`] if too long to count.
/// `carry` takes what was rounded off over to the next delay, so that a period does not drift.
#[inline]
pub(super) fn nanos(delay: Delay, kind: TriggerKind, carry: &mut f64) -> Result<u64, ErrorKind> {
    match delay {
        Delay::Exact(duration) => {
            check_delay(duration.as_secs_f64(), kind)?;
            Ok(u64::try_from(duration.as_nanos()).unwrap_or(NEVER))
        }
        Delay::Units(seconds) => {
            let exact = check_delay(seconds, kind)? * NANOS_PER_SECOND + *carry;
            let whole = exact as u64;
            let rounded = whole.saturating_add((exact - whole as f64 >= 0.5).into());
            let rounded = rounded.max((seconds > 0.0).into());
            *carry = (exact - rounded as f64).clamp(-0.5, 0.5);
            Ok(rounded)
        }
    }
}
