//! Adding replications until an interval is narrow enough.

use std::ops::RangeInclusive;

use super::Estimate;
use super::estimate::replications_for_skew;

/// A run goes on at least so far, since the first few replications may all miss a rare outcome and
/// so agree closely. A hundred see one that has a chance of 3%, nineteen times in twenty.
const FEWEST_TO_STOP: f64 = 100.0;

/// How narrow a confidence interval must be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "cli", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Precision {
    /// The greatest half-width, in the statistic's own unit.
    HalfWidth(f64),
    /// The greatest half-width as a fraction of the mean: 0.01 is 1%.
    Relative(f64),
}

/// A precision that one statistic is to reach in every scenario that has it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Goal {
    /// The statistic's name.
    pub statistic: String,
    /// How narrow its interval must be.
    pub precision: Precision,
    /// The number of replications at which to give up.
    pub max_replications: u64,
}

impl Goal {
    pub(super) fn check(&self, allowed: RangeInclusive<u64>) -> Result<(), String> {
        let (Precision::HalfWidth(bound) | Precision::Relative(bound)) = self.precision;
        let (most, first, last) = (self.max_replications, allowed.start(), allowed.end());
        if !(bound > 0.0 && bound.is_finite()) {
            Err(format!("the precision is {bound}, but must be positive"))
        } else if !allowed.contains(&most) {
            Err(format!(
                "the greatest number of replications is {most}, but must be from the {first} to begin with to {last}"
            ))
        } else {
            Ok(())
        }
    }

    /// By what factor the replications must grow before the run may stop. At most 1 if it may now.
    pub(super) fn shortfall(&self, estimate: Estimate, values: &[Option<f64>]) -> f64 {
        let Some(needed) = replications_for_skew(values.iter().flatten().copied()) else {
            // Equal values say nothing of how large a different one would be.
            return f64::INFINITY;
        };
        let needed = needed.max(FEWEST_TO_STOP);
        let excess = estimate.half_width.map_or(f64::INFINITY, |half| half / self.bound(estimate));
        (excess * excess).max(needed / estimate.replications as f64)
    }

    /// What keeps an estimate from counting as precise, once no more replications are to come.
    pub(super) fn obstacle(
        &self,
        estimate: Estimate,
        values: &[Option<f64>],
    ) -> Option<&'static str> {
        let Some((mean, half_width)) = estimate.mean.zip(estimate.half_width) else {
            return Some("too few replications have observed it");
        };
        let (count, bound) = (estimate.replications as f64, self.bound(estimate));
        match replications_for_skew(values.iter().flatten().copied()) {
            // The rule of three bounds the chance of another outcome. That outcome is taken to
            // differ by 1, as for a share, or by the value itself.
            None if 3.0 / count * mean.abs().max(1.0) > bound => {
                Some("it has never varied, so a rare outcome may be yet to come")
            }
            _ if half_width > bound => Some("its interval is still too wide"),
            Some(needed) if needed > count => {
                Some("its interval rests on too few rare outcomes to be trusted")
            }
            _ => None,
        }
    }

    /// The greatest half-width allowed.
    fn bound(&self, estimate: Estimate) -> f64 {
        match self.precision {
            Precision::HalfWidth(bound) => bound,
            Precision::Relative(share) => share * estimate.mean.unwrap_or(0.0).abs(),
        }
    }

    /// How many replications to have at the next look. Results alone decide it, never threads.
    pub(super) fn next_total(&self, done: u64, shortfall: f64) -> u64 {
        // A few replications give a poor forecast, and looking too often favours lucky streaks.
        let forecast = (done as f64 * shortfall).round() as u64;
        let total = forecast.clamp(done + done.div_ceil(10), 4 * done);
        total.min(self.max_replications)
    }
}
