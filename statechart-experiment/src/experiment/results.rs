//! What an experiment has found.

use std::collections::BTreeMap;

use statechart_runtime::experiment_support::Name;
use statechart_runtime::stats::Statistics;
#[cfg(feature = "report")]
use statechart_runtime::stats::{AgentStatistics, Distribution, PartKind};

use super::estimate::{Estimator, ROUNDING};
use super::pooled::Pooled;
use super::{Best, Estimate, Failure, Settings, Verdict};

/// The estimates of every scenario, and the differences between them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Results {
    /// What reproduces them.
    pub settings: Settings,
    /// Whether the run was interrupted, so that some replications are missing.
    pub is_interrupted: bool,
    /// Whether the precision was reached, if one was asked for.
    pub is_precise: Option<bool>,
    /// What the search for the best scenario has found, if there was one.
    #[cfg_attr(feature = "cli", serde(skip_serializing_if = "Option::is_none"))]
    pub best: Option<Best>,
    /// The replications that ended with an error or a panic. No estimate includes them.
    pub failures: Vec<Failure>,
    /// In the order of the settings.
    pub scenarios: Vec<ScenarioResults>,
    /// Every later scenario against the first, for each statistic that both have.
    pub comparisons: Vec<Comparison>,
}

/// The estimates of one scenario.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ScenarioResults {
    /// The scenario's name.
    pub name: String,
    /// How it fared in the search for the best, if there was one.
    #[cfg_attr(feature = "cli", serde(skip_serializing_if = "Option::is_none"))]
    pub verdict: Option<Verdict>,
    /// The numbers of the replications that succeeded, in order.
    #[cfg_attr(feature = "cli", serde(skip))]
    pub replications: Vec<u64>,
    /// Every statistic that one of them has.
    pub statistics: Statistics<Statistic>,
}

/// One statistic over the replications of one scenario.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Statistic {
    /// What [`Statistics::get`] and the tables call it.
    pub name: String,
    /// Its mean and interval.
    #[cfg_attr(feature = "cli", serde(flatten))]
    pub estimate: Estimate,
    /// Its value in each of [`ScenarioResults::replications`], or `None` where it is absent.
    #[cfg_attr(feature = "cli", serde(skip))]
    pub values: Vec<Option<f64>>,
    /// If it is weighted by time, its level at each of [`Statistics::sample_times`], as the mean of
    /// the first hundred replications.
    #[cfg_attr(feature = "cli", serde(skip_serializing_if = "Vec::is_empty"))]
    pub samples: Vec<Option<f64>>,
    #[cfg_attr(feature = "cli", serde(skip))]
    pub(crate) pooled: Option<Box<Pooled>>,
}

impl Statistic {
    /// Those whose mean is the estimate, by replication.
    pub(super) fn terms(&self) -> &[Option<f64>] {
        self.pooled.as_ref().map_or(&self.values, |pooled| &pooled.values)
    }

    fn error(&self) -> f64 {
        self.pooled.as_ref().map_or(0.0, |pooled| pooled.error)
    }
}

/// How one statistic differs between two scenarios.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Comparison {
    /// The statistic's name in `scenario`.
    pub statistic: String,
    /// The scenario that is judged.
    pub scenario: String,
    /// The scenario that it is judged against.
    pub baseline: String,
    /// `scenario` minus `baseline`, replication by replication, where both have a value.
    pub difference: Estimate,
}

impl Comparison {
    /// Whether the interval of the difference leaves out zero.
    pub fn is_significant(&self) -> bool {
        self.difference.half_width.is_some() && !self.difference.covers(0.0)
    }
}

impl Results {
    /// The scenario of this name.
    pub fn scenario(&self, name: &str) -> Option<&ScenarioResults> {
        self.scenarios.iter().find(|scenario| scenario.name == name)
    }

    /// The estimate of one statistic in one scenario, if both exist.
    pub fn estimate(&self, scenario: &str, statistic: &str) -> Option<Estimate> {
        self.scenario(scenario)?.estimate(statistic)
    }

    /// Compares any two scenarios, if both have this statistic and the difference does not overflow.
    pub fn compare(&self, scenario: &str, baseline: &str, statistic: &str) -> Option<Comparison> {
        let (scenario, baseline) = (self.scenario(scenario)?, self.scenario(baseline)?);
        let mut estimator = Estimator::new(self.settings.confidence);
        let comparison = scenario.compare(baseline, &mut estimator, |name| name == statistic).pop();
        comparison.filter(|comparison| comparison.difference.is_finite())
    }

    /// Says why the precision that was asked for has not been reached, if it has not.
    #[cfg(feature = "report")]
    pub(crate) fn why_not_precise(&self) -> Option<String> {
        let goal = self.settings.goal.as_ref().filter(|_| self.is_precise == Some(false))?;
        let reason = self.scenarios.iter().find_map(|scenario| {
            let statistic = scenario.statistics.get(&goal.statistic)?;
            let reason = goal.obstacle(statistic.estimate, statistic.terms())?;
            Some(format!(": in scenario `{}` {reason}", scenario.name))
        });
        Some(format!(
            "`{}` has not reached its precision{}",
            goal.statistic,
            reason.unwrap_or_default()
        ))
    }
}

impl ScenarioResults {
    /// The estimate of the statistic of this name, if there is one.
    pub fn estimate(&self, statistic: &str) -> Option<Estimate> {
        Some(self.statistics.get(statistic)?.estimate)
    }

    /// The modeller's own measures, each followed by its percentiles and shares, and then those of queues.
    #[cfg(feature = "report")]
    pub(crate) fn asked_for(&self) -> Vec<&Statistic> {
        fn headlines(of: &Distribution<Statistic>) -> impl Iterator<Item = &Statistic> {
            let parts = of.parts.iter();
            let parts = parts.filter(|one| {
                matches!(one.kind, PartKind::Percentile(_) | PartKind::ShareBelow(_))
            });
            parts.map(|part| &part.value)
        }
        let distributions = &self.statistics.distributions;
        let mut by_name: BTreeMap<_, _> =
            distributions.iter().map(|one| (&one.name, one)).collect();
        let mut all = Vec::new();
        for measure in &self.statistics.measures {
            all.push(&measure.value);
            all.extend(by_name.remove(&measure.name).into_iter().flat_map(headlines));
        }
        all.extend(by_name.into_values().flat_map(headlines));
        all
    }

    /// The recorded agents and types, and whether each is a resource that was recorded by itself,
    /// for the sake of its queue rather than its chart.
    #[cfg(feature = "report")]
    pub(crate) fn agents(&self) -> impl Iterator<Item = (&AgentStatistics<Statistic>, bool)> {
        let resources: std::collections::BTreeSet<_> =
            self.statistics.resources.iter().map(|one| &one.name).collect();
        let agents = self.statistics.agents.iter();
        agents.map(move |one| (one, !one.is_population && resources.contains(&one.name)))
    }

    pub(crate) fn compare_with_first(all: &[Self], confidence: f64) -> Vec<Comparison> {
        let mut estimator = Estimator::new(confidence);
        all.iter().skip(1).flat_map(|one| one.compare(&all[0], &mut estimator, |_| true)).collect()
    }

    fn compare(
        &self,
        baseline: &Self,
        estimator: &mut Estimator,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Comparison> {
        let partner = |number| baseline.replications.binary_search(number).ok();
        let partners: Vec<_> = self.replications.iter().map(partner).collect();
        let counterparts: BTreeMap<_, _> = baseline.statistics.iter().collect();
        let (own_charts, other_charts) = (self.sole_charts(), baseline.sole_charts());
        let mut comparisons = Vec::new();
        self.statistics.map(&mut |name, statistic| {
            if name.is_repeat || !is_wanted(&statistic.name) {
                return;
            }
            // Two designs that differ in an agent's one chart are compared state by state.
            let subject = name.chart.and(name.subject);
            let chart = own_charts.get(&subject).and(other_charts.get(&subject)).copied();
            let counterpart = Name { chart: chart.or(name.chart), ..name };
            let Some(counterpart) = counterparts.get(&format!("{counterpart}")) else {
                return;
            };
            let pairs = statistic.terms().iter().zip(&partners);
            let differences = pairs
                .map(|(&value, &partner)| Some(difference(value?, counterpart.terms()[partner?]?)));
            comparisons.push(Comparison {
                statistic: statistic.name.clone(),
                scenario: self.name.clone(),
                baseline: baseline.name.clone(),
                difference: estimator
                    .estimate(&differences.collect::<Vec<_>>())
                    .widened(statistic.error() + counterpart.error()),
            });
        });
        comparisons
    }

    /// The chart of each recorded agent or type that has had just one.
    fn sole_charts(&self) -> BTreeMap<Option<&str>, &str> {
        let agents = self.statistics.agents.iter();
        let sole = agents.filter(|agents| agents.charts.len() == 1);
        sole.map(|agents| (Some(&*agents.name), &*agents.charts[0].name)).collect()
    }
}

fn difference(value: f64, baseline: f64) -> f64 {
    let is_rounding = (value - baseline).abs() <= ROUNDING * value.abs().min(baseline.abs());
    if is_rounding { 0.0 } else { value - baseline }
}
