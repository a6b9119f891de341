//! One run of one scenario, from a fresh model to its numbers.

use statechart_runtime::Model;
use statechart_runtime::experiment_support::{self, Shapes, Sketch, Snapshot};

use super::plan::Variant;
use super::{Failure, Settings};
use crate::parameters::Shared;

/// Which run a scenario is asked to build a model for.
#[derive(Debug)]
pub struct Replication<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) variant: &'a Variant,
    pub(crate) job: Job,
}

/// Ordered so that the scenarios advance together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Job {
    pub replication: u64,
    /// A position in the settings.
    pub scenario: usize,
}

pub(crate) struct Finished {
    pub job: Job,
    pub outcome: Result<Measured, String>,
}

impl Failure {
    pub(crate) fn all(finished: &[Finished], settings: &Settings) -> Vec<Self> {
        let failure = |Finished { job, outcome }: &Finished| {
            Some(Self {
                message: outcome.as_ref().err()?.clone(),
                scenario: settings.scenarios[job.scenario].clone(),
                replication: job.replication,
                seed: settings.seed,
            })
        };
        finished.iter().filter_map(failure).collect()
    }
}

pub(crate) struct Measured {
    pub end: Snapshot,
    /// One for each of the settings' sample times, or none.
    pub samples: Vec<Snapshot>,
}

impl Measured {
    /// How many numbers it has at its end.
    pub(super) fn width(&self) -> usize {
        self.end.numbers.len() + self.end.sketches.iter().map(Sketch::size).sum::<usize>()
    }
}

/// The statistic that has the time at which a model has ended its own run.
pub(crate) const END_OF_RUN: &str = "run ended at";

pub(super) type Build<'a, W> = Box<dyn Fn(&Replication<'_>) -> Model<W> + Sync + 'a>;
pub(crate) type Hook<'a, W> = Box<dyn Fn(&mut Model<W>, &Replication<'_>) + Sync + 'a>;

impl Replication<'_> {
    /// An empty model with this replication's random streams, which every scenario shares.
    /// A scenario must return a model made by this call.
    pub fn model<W: 'static>(&self, world: W) -> Model<W> {
        let past = if self.settings.reseed_at.is_some() { 0 } else { self.number() };
        let mut model = Model::with_replication(world, self.settings.seed, past);
        experiment_support::mark_as_replication(&mut model);
        model
    }

    /// Its number, from 0, as [`Model::with_replication`] takes it.
    pub fn number(&self) -> u64 {
        self.job.replication
    }

    /// The name of its scenario.
    pub fn scenario(&self) -> &str {
        &self.settings.scenarios[self.job.scenario]
    }

    /// Its scenario's parameters.
    ///
    /// # Panics
    /// If `P` is not the type that [`Experiment::parameters`](super::Experiment::parameters) was given.
    #[track_caller]
    pub fn parameters<P: 'static>(&self) -> &P {
        match downcast(self.variant.parameters.as_ref(), "parameters") {
            Ok(parameters) => parameters,
            Err(why) => panic!("{why}"),
        }
    }

    /// What has been read from files for its scenario.
    ///
    /// # Panics
    /// If `T` is not the type that the closure of [`Experiment::inputs`](super::Experiment::inputs) gives.
    #[track_caller]
    pub fn inputs<T: 'static>(&self) -> &T {
        match downcast(self.variant.inputs.as_ref(), "inputs") {
            Ok(inputs) => inputs,
            Err(why) => panic!("{why}"),
        }
    }

    /// The experiment's settings, with whatever the command line has changed.
    pub fn settings(&self) -> &Settings {
        self.settings
    }

    pub(crate) fn run<W: 'static>(
        &self,
        model: &mut Model<W>,
        hooks: &[Hook<'_, W>],
        shapes: &mut Shapes,
    ) -> Result<Measured, String> {
        if !experiment_support::is_replication(model) {
            return Err(
                "the scenario made a model of its own, whose random numbers need not differ \
                        between replications; make it with `replication.model(world)`"
                    .into(),
            );
        }
        if model.now() > 0.0 {
            let now = model.now();
            return Err(format!(
                "the scenario ran its model until {now}; leave that to the experiment"
            ));
        }
        let samples = self.run_to_end(model, shapes)?;
        if model.has_ended() {
            model.record_value(END_OF_RUN, model.now());
        }
        for hook in hooks {
            hook(model, self);
        }
        // Read first, because finishing withdraws the requests that are still waiting.
        let end = experiment_support::values(model, shapes);
        model.finish().map_err(|error| error.to_string())?;
        Ok(Measured { end: finite(end?)?, samples })
    }

    fn run_to_end<W: 'static>(
        &self,
        model: &mut Model<W>,
        shapes: &mut Shapes,
    ) -> Result<Vec<Snapshot>, String> {
        let settings = self.settings;
        let mut warm_up = Some(settings.warm_up).filter(|&time| time > 0.0);
        let mut reseeding = settings.reseed_at;
        let mut advance = |model: &mut Model<W>, time: f64| loop {
            let next = [warm_up, reseeding].into_iter().flatten().fold(time, f64::min);
            // A reseeding at 0 leaves only the set-up in the past.
            if reseeding.take_if(|at| *at == 0.0).is_some() {
                model.reseed(self.number());
                continue;
            }
            model.run_until(next).map_err(|error| error.to_string())?;
            if reseeding.take_if(|at| *at == next).is_some() {
                model.reseed(self.number());
            }
            if warm_up.take_if(|at| *at == next).is_some() {
                if model.has_ended() {
                    let now = model.now();
                    return Err(format!(
                        "the model ended its run at time {now}, within the warm-up of {next}"
                    ));
                }
                model.clear_statistics();
            }
            if next == time {
                return Ok(());
            }
        };
        let mut samples = Vec::new();
        for time in settings.sample_times_of(self.number()) {
            advance(model, time)?;
            let mut sample = experiment_support::levels(model, shapes)?;
            if model.has_ended() && model.now() < time {
                sample.numbers.fill(f64::NAN);
            }
            samples.push(sample);
        }
        advance(model, settings.length.unwrap_or(f64::INFINITY))?;
        Ok(samples)
    }
}

/// The value that the method of `Experiment` of this name has stored.
pub(super) fn downcast<'a, T: 'static>(
    value: Option<&'a Shared>,
    method: &str,
) -> Result<&'a T, String> {
    let value = value.and_then(|any| any.downcast_ref());
    value.ok_or_else(|| {
        format!("`Experiment::{method}` was given no `{}`", std::any::type_name::<T>())
    })
}

/// A sum of finite observations can still overflow.
fn finite(values: Snapshot) -> Result<Snapshot, String> {
    let Some(position) = values.numbers.iter().position(|number| number.is_infinite()) else {
        return Ok(values);
    };
    let named = values.shape.outline.iter().find(|(_, slot)| slot.value as usize == position);
    let name = named.map(|(name, _)| name).unwrap_or_default();
    Err(format!("`{name}` overflows; measure it in a larger unit"))
}
