//! Describing an experiment.

use statechart_runtime::Model;
use statechart_runtime::experiment_support::Shapes;

use super::replication::{Build, Hook, Measured};
use super::runner::{Runner, Simulate};
use super::{ExperimentError, Goal, Precision, Replication, Results, Settings};

/// Replications of one or more scenarios, each on a fresh model whose world is `W`.
///
/// The results depend on the [`Settings`] alone, and not by a bit on the number of threads.
/// Bad settings are the error of the call that runs it.
#[must_use]
pub struct Experiment<'a, W> {
    pub(crate) plan: Plan,
    pub(crate) scenarios: Scenarios<'a, W>,
}

/// What a command line can change.
#[derive(Clone)]
pub(crate) struct Plan {
    /// With every scenario.
    pub settings: Settings,
    pub selected: Option<Vec<String>>,
    pub threads: Option<usize>,
}

pub(crate) struct Scenarios<'a, W> {
    builders: Vec<(String, Build<'a, W>)>,
    pub hooks: Vec<Hook<'a, W>>,
}

impl<'a, W: 'static> Experiment<'a, W> {
    /// An experiment of 10 replications with seed 0, which still needs a length and a scenario.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            plan: Plan { settings: Settings::new(name.into()), selected: None, threads: None },
            scenarios: Scenarios { builders: Vec::new(), hooks: Vec::new() },
        }
    }

    /// Says what is modelled, and in which units, for the readers of the report.
    pub fn description(mut self, text: impl Into<String>) -> Self {
        self.plan.settings.description = text.into();
        self
    }

    /// Adds a design. For each replication `build` sets up a model from [`Replication::model`].
    /// The scenarios after the first are compared with it.
    pub fn scenario(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&Replication<'_>) -> Model<W> + Sync + 'a,
    ) -> Self {
        let name = name.into();
        self.plan.settings.scenarios.push(name.clone());
        self.scenarios.builders.push((name, Box::new(build)));
        self
    }

    /// Adds a hook that runs at each replication's end, before its statistics are read and its
    /// charts are stopped. [`Model::record_value`] turns what it finds into a statistic.
    pub fn at_end(mut self, hook: impl Fn(&mut Model<W>, &Replication<'_>) + Sync + 'a) -> Self {
        self.scenarios.hooks.push(Box::new(hook));
        self
    }

    /// Sets when a replication ends, the warm-up included. Infinity is when no event is left.
    pub fn length(mut self, time: f64) -> Self {
        self.plan.settings.set_length(time);
        self
    }

    /// Sets when the totals are cleared, after the events of that instant. The default, 0, is never.
    pub fn warm_up(mut self, time: f64) -> Self {
        self.plan.settings.warm_up = time;
        self
    }

    /// Sets how many replications each scenario has.
    pub fn replications(mut self, count: u64) -> Self {
        self.plan.settings.replications = count;
        self
    }

    /// Sets what every random stream is derived from.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.settings.seed = seed;
        self
    }

    /// Sets the confidence of the intervals. The default is 0.95.
    pub fn confidence(mut self, probability: f64) -> Self {
        self.plan.settings.confidence = probability;
        self
    }

    /// Samples the time-weighted statistics at time 0, and then this many times at equal intervals.
    /// The default is 100. With 0, or an infinite length, there are no samples.
    pub fn samples(mut self, count: u32) -> Self {
        self.plan.settings.samples = count;
        self
    }

    /// Goes on past the set number of replications until a statistic has this precision in every
    /// scenario, or `max_replications` have run. [`Results::is_precise`] tells which.
    ///
    /// So that luck cannot end it, it stops only after 100 replications, and only once it has seen
    /// rare outcomes often enough to trust the interval. It goes on while the values are all equal.
    pub fn until_precise(
        mut self,
        statistic: impl Into<String>,
        precision: Precision,
        max_replications: u64,
    ) -> Self {
        self.plan.settings.goal =
            Some(Goal { statistic: statistic.into(), precision, max_replications });
        self
    }

    /// Sets how many replications run at a time. The default is one for each processor.
    /// With 1 they run on the calling thread.
    pub fn threads(mut self, count: usize) -> Self {
        self.plan.threads = Some(count);
        self
    }

    /// Runs only these scenarios, in this order.
    pub fn select(mut self, scenarios: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.plan.selected = Some(scenarios.into_iter().map(Into::into).collect());
        self
    }

    /// Runs only the replication of this number, exactly as it runs among the others.
    pub fn only(mut self, replication: u64) -> Self {
        self.plan.settings.only = Some(replication);
        self
    }

    /// Runs the replications, in parallel.
    ///
    /// # Errors
    /// If a setting is bad, an estimate overflows, or a replication fails or panics. In the last case
    /// the others still run, and the error holds their results.
    pub fn run(&self) -> Result<Results, ExperimentError> {
        let settings = &self.plan.checked().map_err(ExperimentError::Setup)?;
        let runner = self.plan.runner(settings, &self.scenarios);
        match runner.run(Vec::new())? {
            results if results.failures.is_empty() => Ok(results),
            results => Err(ExperimentError::Failed(Box::new(results))),
        }
    }
}

impl Plan {
    pub fn runner<'a>(&self, settings: &'a Settings, scenarios: &'a dyn Simulate) -> Runner<'a> {
        Runner { settings, scenarios, threads: self.threads, monitor: &() }
    }

    /// The settings with the selected scenarios, if they can run.
    pub fn checked(&self) -> Result<Settings, String> {
        self.settings.check()?;
        if self.threads == Some(0) {
            return Err("the number of threads is 0, but must be at least 1".into());
        }
        let (all, mut settings) = (&self.settings.scenarios, self.settings.clone());
        if let Some(selected) = &self.selected {
            if let Some(unknown) = selected.iter().find(|name| !all.contains(name)) {
                return Err(format!(
                    "there is no scenario `{unknown}`; there are `{}`",
                    all.join("`, `")
                ));
            }
            settings.scenarios.clone_from(selected);
            settings.check()?;
        }
        Ok(settings)
    }
}

impl<W: 'static> Scenarios<'_, W> {
    pub fn build(&self, replication: &Replication<'_>) -> Model<W> {
        let mut builders = self.builders.iter();
        let Some((_, build)) = builders.find(|(name, _)| name == replication.scenario()) else {
            unreachable!("checked settings name only the experiment's scenarios")
        };
        build(replication)
    }
}

impl<W: 'static> Simulate for Scenarios<'_, W> {
    fn simulate(
        &self,
        replication: &Replication<'_>,
        shapes: &mut Shapes,
    ) -> Result<Measured, String> {
        replication.run(&mut self.build(replication), &self.hooks, shapes)
    }
}
