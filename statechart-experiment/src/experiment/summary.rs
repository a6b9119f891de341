//! From finished replications to results. One machine's and many shards' take this same path.

use statechart_runtime::experiment_support::Rows;

use super::estimate::{Estimator, mean};
use super::pooled::Pooled;
use super::replication::{Finished, Measured};
use super::{Estimate, ExperimentError, Failure, Results, ScenarioResults, Settings, Statistic};

impl Results {
    /// Sums are taken in the order of the replications' numbers, so they never differ by a bit.
    pub(crate) fn new(
        settings: &Settings,
        finished: &mut [Finished],
    ) -> Result<Self, ExperimentError> {
        finished.sort_by_key(|one| one.job);
        let mut estimator = Estimator::new(settings.confidence);
        let mut measured = vec![Vec::new(); settings.scenarios.len()];
        for Finished { job, outcome } in &*finished {
            if let Ok(outcome) = outcome {
                measured[job.scenario].push((job.replication, outcome));
            }
        }
        let scenarios: Vec<_> = (settings.scenarios.iter().zip(measured))
            .map(|(name, measured)| summarise(name.clone(), &measured, settings, &mut estimator))
            .collect();
        let comparisons = ScenarioResults::compare_with_first(&scenarios, settings.confidence);
        let results = Self {
            settings: settings.clone(),
            is_interrupted: false,
            is_precise: None,
            best: None,
            failures: Failure::all(finished, settings),
            scenarios,
            comparisons,
        };
        match results.overflow() {
            Some(what) => Err(ExperimentError::Overflow(format!(
                "{what} overflows; measure it in a larger unit"
            ))),
            None => Ok(results),
        }
    }

    /// Names the first figure that is not finite.
    fn overflow(&self) -> Option<String> {
        let is_finite = |one: &Statistic| {
            one.estimate.is_finite() && one.samples.iter().flatten().all(|level| level.is_finite())
        };
        let estimate = self.scenarios.iter().find_map(|scenario| {
            let (name, _) = scenario.statistics.iter().find(|(_, one)| !is_finite(one))?;
            Some(format!("the estimate of `{name}` in scenario `{}`", scenario.name))
        });
        estimate.or_else(|| {
            let one = self.comparisons.iter().find(|one| !one.difference.is_finite())?;
            Some(format!(
                "the difference in `{}` between scenarios `{}` and `{}`",
                one.statistic, one.scenario, one.baseline
            ))
        })
    }
}

fn summarise(
    name: String,
    measured: &[(u64, &Measured)],
    settings: &Settings,
    estimator: &mut Estimator,
) -> ScenarioResults {
    let times = settings.sample_times();
    let ends = Rows::new(measured.iter().map(|(_, one)| &one.end));
    // One replication's samples follow another's.
    let samples = Rows::new(measured.iter().flat_map(|(_, one)| &one.samples));
    let mut statistics = ends.union().map(&mut |name, slot| {
        let values = ends.values(name);
        let samples = slot.level.map_or(Vec::new(), |_| {
            let levels = samples.levels(name);
            let at = |time| levels.iter().skip(time).step_by(times.len());
            (0..times.len()).map(|time| mean(at(time).flatten().copied())).collect()
        });
        let pooled = Pooled::of(&ends, name, slot, estimator).map(Box::new);
        let estimate = match pooled.as_deref() {
            Some(Pooled { whole, values, error }) => {
                Estimate { mean: *whole, ..estimator.estimate(values).widened(*error) }
            }
            None => estimator.estimate(&values),
        };
        Statistic { name: name.to_string(), estimate, values, samples, pooled }
    });
    statistics.sample_times = times;
    ScenarioResults {
        name,
        verdict: None,
        replications: measured.iter().map(|one| one.0).collect(),
        statistics,
    }
}
