//! Adds times so that decimal and clock fractions come out exactly, as `0.1 + 0.2` and `0.3` do.
//!
//! A sum that lies within rounding of a point of a fine grid is moved onto that point. The grid has
//! every number of six decimals, and every fraction that seconds, minutes, hours, days and weeks
//! make of each other, down to tenths of a second in a day.

use statechart_macros::inlined;

/// Points to a unit of time, 2^7 * 3^3 * 5^6 * 7. Below the limit they are at least five ulps apart.
const FINE: (f64, f64) = (378_000_000.0, (1u64 << 21) as f64);
/// For later times, with three decimals.
const COARSE: (f64, f64) = (378_000.0, (1u64 << 31) as f64);
const MOST_ULPS: u64 = 2;

/// The nearest whole number, for a number from 0 to 2^52. `core` has no `round`.
#[inlined]
fn round(number: f64) -> f64 {
    const NO_FRACTION: f64 = (1u64 << 52) as f64;
    number + NO_FRACTION - NO_FRACTION
}

/// Whether a time may be within rounding of a grid. This spares most random times the division.
#[inlined]
fn may_be_on(points: f64, time: f64) -> bool {
    let scaled = time * points;
    (scaled - round(scaled)).abs() <= scaled * (4.0 * f64::EPSILON)
}

/// The point of the grid that a time is within rounding of, if any.
#[inlined]
fn point_near(time: f64) -> Option<f64> {
    if may_be_on(FINE.0, time) { nearest_point(time) } else { None }
}

#[inline]
fn nearest_point(time: f64) -> Option<f64> {
    let points = if time < FINE.1 {
        FINE.0
    } else if time < COARSE.1 && may_be_on(COARSE.0, time) {
        COARSE.0
    } else {
        return None;
    };
    let point = round(time * points) / points;
    (point.to_bits().abs_diff(time.to_bits()) <= MOST_ULPS).then_some(point)
}

/// Moves a time onto the grid if it is within rounding of it, but never before `now`.
#[inlined]
pub(crate) fn snap(time: f64, now: f64) -> f64 {
    point_near(time).map_or(time, |point| if point < now { now } else { point })
}

/// [`snap`], for a time that its calculation may have put off by this much more.
#[cfg(feature = "process")]
pub(crate) fn snap_within(error: f64, time: f64, now: f64) -> f64 {
    let point = round(time * FINE.0) / FINE.0;
    snap(if time < FINE.1 && (point - time).abs() <= error { point } else { time }, now)
}

/// The length of time from one time to a later one, which is on the grid if both are.
#[cfg(feature = "process")]
pub(crate) fn between(earlier: f64, later: f64) -> f64 {
    if point_near(earlier).is_none() || point_near(later).is_none() {
        return later - earlier;
    }
    let points = if later < FINE.1 { FINE.0 } else { COARSE.0 };
    round((later - earlier) * points) / points
}

/// How far below zero rounding alone can take a time minus the clock.
#[inline]
pub(super) fn rounding(now: f64) -> f64 {
    4.0 * f64::EPSILON * now
}

/// The end of a period that begins `now`. What each sum rounds off is carried over to the next, so
/// that a period which is not on the grid does not drift either.
#[inline]
pub(crate) fn after_period(now: f64, period: f64, carry: &mut f64) -> f64 {
    let sum = now + period;
    if !sum.is_finite() || point_near(period).is_some() && point_near(now).is_some() {
        *carry = 0.0;
        return snap(sum, now);
    }
    let rounded_off = now.min(period) - (sum - now.max(period)) + *carry;
    let end = snap((sum + rounded_off).max(now), now);
    *carry = rounded_off - (end - sum);
    end
}
