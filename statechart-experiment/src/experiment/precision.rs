//! Adding replications until an interval is narrow enough.

use std::ops::RangeInclusive;

use super::Estimate;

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

    /// How many times too wide an interval is.
    pub(super) fn excess(&self, estimate: Estimate) -> f64 {
        match (estimate.mean.zip(estimate.half_width), self.precision) {
            // A mean of 0 is likelier a rare event that has yet to happen than an exact answer.
            (None, _) | (Some((0.0, _)), Precision::Relative(_)) => f64::INFINITY,
            (Some((_, half)), Precision::HalfWidth(bound)) => half / bound,
            (Some((mean, half)), Precision::Relative(bound)) => half / (bound * mean.abs()),
        }
    }

    /// How many replications to have at the next look. Results alone decide it, never threads.
    pub(super) fn next_total(&self, done: u64, excess: f64) -> u64 {
        // A few replications give a poor forecast, and looking too often favours lucky streaks.
        let forecast = (done as f64 * excess * excess).ceil() as u64;
        let total = forecast.clamp(done + done.div_ceil(10), 4 * done);
        total.min(self.max_replications)
    }
}
