//! What decides an experiment's results, apart from the model.

use std::collections::BTreeSet;

use super::Goal;
use super::search::Search;
use crate::input::log::InputFile;
use crate::parameters::Parameter;

/// Only so many replications are sampled, which bounds the time and memory that samples take.
const SAMPLED_REPLICATIONS: u64 = 100;
const MOST_SAMPLES: u32 = 10_000;
const MOST_REPLICATIONS: u64 = 1_000_000_000;

/// The settings that reproduce a run. The number of threads is not one, as it changes no result.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Settings {
    /// The experiment's name.
    pub name: String,
    /// What the report says of it under its name.
    pub description: String,
    /// The scenarios that run. The others are compared with the first.
    pub scenarios: Vec<String>,
    /// What every random stream is derived from.
    pub seed: u64,
    /// How many replications each scenario has, or begins with in a run to a precision.
    pub replications: u64,
    /// The number of the one replication that runs, in place of all.
    pub only: Option<u64>,
    /// When a replication ends, the warm-up included. `None` is when no event is left.
    pub length: Option<f64>,
    /// When the totals are cleared.
    pub warm_up: f64,
    /// The probability that an interval covers the true mean.
    pub confidence: f64,
    /// Into how many equal intervals the samples divide a replication.
    pub samples: u32,
    /// The precision that replications are added for.
    pub(crate) goal: Option<Goal>,
    /// The program's own arguments, which may change the model. `None` if they are unknown: in a run
    /// without a command line, and in the files of version 0.1.0.
    #[cfg_attr(feature = "cli", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) arguments: Option<Vec<String>>,
    /// The fields of the struct of parameters, if there is one.
    #[cfg_attr(feature = "cli", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub parameters: Vec<Parameter>,
    /// The options that set, varied and selected them. Other options may give the same values.
    #[cfg_attr(feature = "cli", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub(crate) sweep_options: Vec<String>,
    /// What the best scenario is judged by.
    #[cfg_attr(feature = "cli", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) search: Option<Search>,
    /// The files that the model's data has come from.
    #[cfg_attr(feature = "cli", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub(crate) inputs: Vec<InputFile>,
    /// Up to when all replications have the same random numbers.
    #[cfg_attr(feature = "cli", serde(skip_serializing_if = "Option::is_none"))]
    pub reseed_at: Option<f64>,
}

impl Settings {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            description: String::new(),
            scenarios: Vec::new(),
            seed: 0,
            replications: 10,
            only: None,
            length: Some(f64::NAN),
            warm_up: 0.0,
            confidence: 0.95,
            samples: 100,
            goal: None,
            arguments: None,
            parameters: Vec::new(),
            sweep_options: Vec::new(),
            search: None,
            inputs: Vec::new(),
            reseed_at: None,
        }
    }

    pub(crate) fn set_length(&mut self, length: f64) {
        self.length = (length != f64::INFINITY).then_some(length);
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let Self { replications, warm_up, confidence, samples, .. } = *self;
        let length = self.length.unwrap_or(f64::INFINITY);
        let mut names = BTreeSet::new();
        let repeated = self.scenarios.iter().find(|&name| !names.insert(name));
        Err(if self.scenarios.is_empty() {
            "the experiment has no scenario".into()
        } else if let Some(name) = repeated {
            format!("the scenario `{name}` is named twice")
        } else if length.is_nan() {
            "the experiment needs a length: the time at which a replication ends".into()
        } else if length <= 0.0 {
            format!("the length is {length}, but must be positive")
        } else if !(0.0..length).contains(&warm_up) {
            format!(
                "the warm-up is {warm_up}, but must be at least 0 and less than the length, {length}, which includes it"
            )
        } else if let Some(time) = self.reseed_at.filter(|time| !(0.0..length).contains(time)) {
            format!("the reseeding is at {time}, but must be from 0 to before the length, {length}")
        } else if !(1..=MOST_REPLICATIONS).contains(&replications) {
            format!(
                "the number of replications is {replications}, but must be from 1 to {MOST_REPLICATIONS}"
            )
        } else if !(confidence > 0.0 && confidence < 1.0) {
            format!("the confidence is {confidence}, but must be between 0 and 1, such as 0.95")
        } else if samples > MOST_SAMPLES {
            format!("the number of samples is {samples}, but may be {MOST_SAMPLES} at most")
        } else if self.search.is_some() && self.goal.is_some() {
            "an experiment cannot both search for the best scenario and run to a precision".into()
        } else if let Some(search) = &self.search {
            return search.check(replications.max(2)..=MOST_REPLICATIONS);
        } else {
            return self
                .goal
                .as_ref()
                .map_or(Ok(()), |goal| goal.check(replications..=MOST_REPLICATIONS));
        })
    }

    /// Those of the input files. Their paths may differ between machines.
    #[cfg(feature = "cli")]
    pub(crate) fn checksums(&self) -> Vec<&str> {
        self.inputs.iter().map(|file| &*file.checksum).collect()
    }

    /// How many replications a scenario may come to have.
    #[cfg(feature = "cli")]
    pub(crate) fn max_replications(&self) -> Option<u64> {
        let of_search = self.search.as_ref().map(|search| search.max_replications);
        self.goal.as_ref().map(|goal| goal.max_replications).or(of_search)
    }

    /// The numbers of the replications that each scenario begins with.
    pub(crate) fn numbers(&self) -> std::ops::RangeInclusive<u64> {
        self.only.map_or(0..=self.replications - 1, |only| only..=only)
    }

    pub(super) fn sample_times(&self) -> Vec<f64> {
        let (Some(length), 1..) = (self.length, self.samples) else {
            return Vec::new();
        };
        let inner = (0..self.samples).map(|at| length * f64::from(at) / f64::from(self.samples));
        inner.chain([length]).collect()
    }

    pub(crate) fn sample_times_of(&self, replication: u64) -> Vec<f64> {
        if replication < SAMPLED_REPLICATIONS || self.only.is_some() {
            self.sample_times()
        } else {
            Vec::new()
        }
    }
}
