//! Replications of a model, estimates with confidence intervals, and comparisons of designs.

// Each module imports only those above it.
pub mod input;

mod parameters;

mod experiment;

#[cfg(feature = "report")]
mod report;

#[cfg(feature = "cli")]
mod cli;

pub use experiment::{
    Best, Comparison, Estimate, Experiment, ExperimentError, Failure, Precision, Replication,
    Results, ScenarioResults, Settings, Statistic, Verdict,
};
pub use parameters::Parameter;
