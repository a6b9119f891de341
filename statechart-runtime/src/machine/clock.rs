//! A machine's time, in whole nanoseconds. Only a delay that is written as a float needs floats.

use core::time::Duration;

use statechart_macros::inlined;

use crate::agent::{Clock, ErrorKind};
use crate::chart::{Delay, TriggerKind};
use crate::engine::check_delay;

pub(super) const NEVER: u64 = u64::MAX;
const NANOS_PER_SECOND: u64 = 1_000_000_000;

#[inlined]
pub(super) fn seconds(nanos: u64) -> f64 {
    Clock::Nanos(nanos).as_f64()
}

/// [`NEVER`] if it is too long to count.
#[inlined]
pub(super) fn nanos(duration: Duration) -> u64 {
    if duration.as_secs() < NEVER / NANOS_PER_SECOND {
        duration.as_secs() * NANOS_PER_SECOND + u64::from(duration.subsec_nanos())
    } else {
        NEVER
    }
}

/// When a delay that begins `now` ends: at least a nanosecond later if it is positive.
/// `carry` takes what was rounded off over to the next delay, so that a period does not drift.
#[inlined]
pub(super) fn deadline(
    now: u64,
    delay: Delay,
    kind: TriggerKind,
    carry: &mut u64,
) -> Result<u64, ErrorKind> {
    let length = match delay {
        Delay::Never => NEVER,
        Delay::Exact(duration) => nanos(duration),
        Delay::Whole(seconds) => nanos(Duration::from_secs(seconds)),
        Delay::Units(units) => {
            let rounding = || 0.5e-9 + 4.0 * f64::EPSILON * seconds(now);
            let units = check_delay(units, kind, rounding)?;
            let exact = units * NANOS_PER_SECOND as f64 + f64::from_bits(*carry);
            let whole = exact as u64;
            let rounded = whole.saturating_add((exact - whole as f64 >= 0.5).into());
            let rounded = rounded.max((units > 0.0).into());
            *carry = (exact - rounded as f64).clamp(-0.5, 0.5).to_bits();
            rounded
        }
    };
    if length == 0 && kind == TriggerKind::Every {
        return Err(ErrorKind::BadPeriod(0.0));
    }
    Ok(now.saturating_add(length))
}

/// The first multiple of a period that comes after `now`.
#[inlined]
pub(super) fn next_multiple(now: u64, period: Delay) -> Result<u64, ErrorKind> {
    let whole = deadline(0, period, TriggerKind::Every, &mut 0)?;
    let exact = match period {
        Delay::Units(units) => units * NANOS_PER_SECOND as f64,
        _ => return Ok((now - now % whole).saturating_add(whole)),
    };
    // A multiple is rounded to a nanosecond, so one that rounds to `now` is over.
    let number = ((now as f64 + 0.5) / exact) as u64;
    let multiple = |further| (number.saturating_add(further) as f64 * exact + 0.5) as u64;
    Ok(if multiple(1) > now { multiple(1) } else { multiple(2).max(now.saturating_add(1)) })
}
