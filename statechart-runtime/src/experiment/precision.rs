//! Adding replications until an interval is narrow enough.

use std::format;
use std::string::String;

use super::settings::MOST_REPLICATIONS;
use super::{Estimate, Results};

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
#[non_exhaustive]
pub struct Goal {
    /// The statistic's name.
    pub statistic: String,
    /// How narrow its interval must be.
    pub precision: Precision,
    /// The number of replications at which to give up.
    pub max_replications: u64,
}

impl Goal {
    pub(super) fn check(&self, first_replications: u64) -> Result<(), String> {
        let (Precision::HalfWidth(bound) | Precision::Relative(bound)) = self.precision;
        let most = self.max_replications;
        if !(bound > 0.0 && bound.is_finite()) {
            Err(format!("the precision is {bound}, but must be positive"))
        } else if !(first_replications..=MOST_REPLICATIONS).contains(&most) {
            Err(format!(
                "the greatest number of replications is {most}, but must be from the {first_replications} to begin with to {MOST_REPLICATIONS}"
            ))
        } else {
            Ok(())
        }
    }

    /// How many times too wide the widest interval is, or `None` if there is no such statistic.
    pub(super) fn excess(&self, results: &Results) -> Option<f64> {
        let excess =
            |estimate: Estimate| match (estimate.mean.zip(estimate.half_width), self.precision) {
                // A mean of 0 is likelier a rare event that has yet to happen than an exact answer.
                (None, _) | (Some((0.0, _)), Precision::Relative(_)) => f64::INFINITY,
                (Some((_, half)), Precision::HalfWidth(bound)) => half / bound,
                (Some((mean, half)), Precision::Relative(bound)) => half / (bound * mean.abs()),
            };
        let scenarios = results.scenarios.iter();
        let estimates = scenarios.filter_map(|scenario| scenario.estimate(&self.statistic));
        estimates.map(excess).reduce(f64::max)
    }

    /// How many replications to have at the next look. Results alone decide it, never threads.
    pub(super) fn next_total(&self, done: u64, excess: f64) -> u64 {
        // A few replications give a poor forecast, and looking too often favours lucky streaks.
        let forecast = (done as f64 * excess * excess).ceil() as u64;
        let total = forecast.clamp(done + done.div_ceil(10), 4 * done);
        total.min(self.max_replications)
    }
}
