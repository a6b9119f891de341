//! Describing an experiment.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use statechart_runtime::Model;
#[cfg(feature = "cli")]
use statechart_runtime::Replay;
use statechart_runtime::experiment_support::Shapes;

use super::plan::Plan;
use super::replication::{Build, Hook, Measured, downcast};
use super::runner::{Runner, Simulate};
use super::search::{Constraint, Direction, Objective, Search};
use super::{ExperimentError, Goal, Precision, Replication, Results, Settings};
use crate::input::InputError;
use crate::parameters::{Factor, Fields, Levels, MOST_SCENARIOS, Shared};

/// Replications of one or more scenarios, each on a fresh model whose world is `W`.
///
/// The results depend on the [`Settings`] alone, and not by a bit on the number of threads.
/// Bad settings are the error of the call that runs it.
#[must_use]
pub struct Experiment<'a, W> {
    pub(crate) plan: Plan,
    pub(crate) scenarios: Scenarios<'a, W>,
}

pub(crate) struct Scenarios<'a, W> {
    builders: Vec<Build<'a, W>>,
    pub hooks: Vec<Hook<'a, W>>,
    #[cfg(feature = "cli")]
    pub adjust_replay: Box<dyn Fn(Replay) -> Replay + Sync + 'a>,
}

impl<'a, W: 'static> Experiment<'a, W> {
    /// An experiment of 10 replications with seed 0, which still needs a length and a scenario.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            plan: Plan::new(Settings::new(name.into())),
            scenarios: Scenarios {
                builders: Vec::new(),
                hooks: Vec::new(),
                #[cfg(feature = "cli")]
                adjust_replay: Box::new(|replay| replay),
            },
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
        self.plan.settings.scenarios.push(name.into());
        self.scenarios.builders.push(Box::new(build));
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

    /// Gives all replications one past, that of replication 0, and [reseeds](Model::reseed) each after
    /// the events of this time. The estimates are then those of the futures of that past.
    pub fn reseed_at(mut self, time: f64) -> Self {
        self.plan.settings.reseed_at = Some(time);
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

    /// Runs only these scenarios, in this order. A name from [`scenario`](Self::scenario) stands for
    /// all that come from varying its parameters.
    pub fn select(mut self, scenarios: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.plan.selected = Some(scenarios.into_iter().map(Into::into).collect());
        self
    }

    /// Runs only the replication of this number, exactly as it runs among the others.
    pub fn only(mut self, replication: u64) -> Self {
        self.plan.settings.only = Some(replication);
        self
    }

    /// Gives the experiment a struct of parameters with these defaults, which scenarios read with
    /// [`Replication::parameters`]. Its fields can then be set and varied by name.
    pub fn parameters<P>(mut self, defaults: P) -> Self
    where
        P: Serialize + DeserializeOwned + PartialEq + Send + Sync + 'static,
    {
        self.plan.sweep.fields = Some(Fields::new(&defaults));
        self
    }

    /// Reads the [files](crate::input) that the parameters name, once for each scenario and before
    /// any runs. [`Replication::inputs`] gives what `read` has returned.
    pub fn inputs<P: 'static, T: Send + Sync + 'static>(
        mut self,
        read: impl Fn(&P) -> Result<T, InputError> + Send + Sync + 'static,
    ) -> Self {
        self.plan.read_inputs = Some(Arc::new(move |parameters: Option<&Shared>| {
            Ok(Arc::new(read(downcast(parameters, "parameters")?)?) as Shared)
        }));
        self
    }

    /// Changes a parameter in every scenario.
    pub fn set(self, parameter: impl Into<String>, value: impl Display) -> Self {
        self.with_factor(Factor::Set(parameter.into(), value.to_string()))
    }

    /// Repeats every scenario for each of these values, and so for each combination with those of
    /// the other varied parameters.
    pub fn vary(
        self,
        parameter: impl Into<String>,
        values: impl IntoIterator<Item = impl Display>,
    ) -> Self {
        // One too many is enough for the refusal.
        let values = values.into_iter().take(MOST_SCENARIOS + 1).map(|value| value.to_string());
        self.with_factor(Factor::Vary(parameter.into(), Levels::List(values.collect())))
    }

    /// Varies a parameter over a whole range, for a [`space_filling`](Self::space_filling) sample.
    pub fn vary_between(self, parameter: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        let (low, high) = range.into_inner();
        let levels = Levels::Range { low, high, includes_high: true, step: None };
        self.with_factor(Factor::Vary(parameter.into(), levels))
    }

    /// Takes this many well-spread combinations of the varied parameters, in place of all.
    pub fn space_filling(mut self, points: usize) -> Self {
        self.plan.sweep.sample = Some(points);
        self
    }

    /// Repeats every scenario for each row of a CSV file, whose columns are parameters.
    pub fn design_file(self, path: impl Into<PathBuf>) -> Self {
        self.with_factor(Factor::DesignFile(path.into()))
    }

    fn with_factor(mut self, factor: Factor) -> Self {
        self.plan.sweep.factors.push(factor);
        self
    }

    /// Searches for the scenario with the lowest mean of a statistic, and drops clear losers early.
    /// With the experiment's confidence, [`Results::best`] is the best or less than `within` from it.
    pub fn minimise(self, statistic: impl Into<String>, within: f64) -> Self {
        self.with_objective(statistic.into(), Direction::Low, within)
    }

    /// As [`minimise`](Self::minimise), for the highest mean.
    pub fn maximise(self, statistic: impl Into<String>, within: f64) -> Self {
        self.with_objective(statistic.into(), Direction::High, within)
    }

    /// Lets the search choose only a scenario in which a statistic's mean is at most `limit`.
    /// A mean that is less than `tolerance` from the limit may be judged either way.
    pub fn at_most(self, statistic: impl Into<String>, limit: f64, tolerance: f64) -> Self {
        self.with_constraint(Constraint {
            statistic: statistic.into(),
            direction: Direction::Low,
            limit,
            tolerance,
        })
    }

    /// As [`at_most`](Self::at_most), for a mean of at least `limit`.
    pub fn at_least(self, statistic: impl Into<String>, limit: f64, tolerance: f64) -> Self {
        self.with_constraint(Constraint {
            statistic: statistic.into(),
            direction: Direction::High,
            limit,
            tolerance,
        })
    }

    /// Sets how many replications of a scenario the search may run. The default is 10,000.
    pub fn search_limit(mut self, max_replications: u64) -> Self {
        self.search().max_replications = max_replications;
        self
    }

    fn with_objective(mut self, statistic: String, direction: Direction, within: f64) -> Self {
        self.search().objective = Some(Objective { statistic, direction, within });
        self
    }

    fn with_constraint(mut self, constraint: Constraint) -> Self {
        self.search().constraints.push(constraint);
        self
    }

    fn search(&mut self) -> &mut Search {
        self.plan.settings.search.get_or_insert_default()
    }

    /// Runs the replications, in parallel.
    ///
    /// # Errors
    /// If a setting is bad, an estimate overflows, or a replication fails or panics. In the last case
    /// the others still run, and the error holds their results.
    pub fn run(&self) -> Result<Results, ExperimentError> {
        let study = self.plan.checked().map_err(ExperimentError::Setup)?;
        let runner = Runner::new(&study, &self.scenarios);
        match runner.run(Vec::new())? {
            results if results.failures.is_empty() => Ok(results),
            results => Err(ExperimentError::Failed(Box::new(results))),
        }
    }
}

impl<W: 'static> Scenarios<'_, W> {
    pub fn build(&self, replication: &Replication<'_>) -> Model<W> {
        self.builders[replication.variant.builder](replication)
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
