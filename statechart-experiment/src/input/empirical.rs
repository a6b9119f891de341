//! A distribution that is given by observations.

use std::sync::Arc;

use statechart_runtime::rand::distr::Distribution;
use statechart_runtime::rand::{Rng, RngExt};

/// Draws one of some values, each by its weight: `cx.sample(&empirical)`. A clone shares the values.
#[derive(Clone, Debug, PartialEq)]
pub struct Empirical {
    /// Each value with the weight up to and including its own. They are in order, so that scenarios
    /// which share a random number draw like values from different files.
    steps: Arc<[(f64, f64)]>,
}

impl Empirical {
    /// Takes values with their weights. `None` unless those add up to something positive and finite.
    pub(super) fn new(mut steps: Vec<(f64, f64)>) -> Option<Self> {
        steps.retain(|step| step.1 > 0.0);
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut total = 0.0;
        for (_, weight) in &mut steps {
            total += *weight;
            *weight = total;
        }
        (total > 0.0 && total.is_finite()).then(|| Self { steps: steps.into() })
    }
}

impl Distribution<f64> for Empirical {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let last = self.steps.len() - 1;
        let drawn = rng.random::<f64>() * self.steps[last].1;
        self.steps[self.steps.partition_point(|step| step.1 <= drawn).min(last)].0
    }
}
