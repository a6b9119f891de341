//! Replications of a model, estimates with confidence intervals, and comparisons of designs.

mod builder;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod estimate;
mod precision;
mod replication;
mod results;
mod runner;
mod settings;
mod summary;

pub use builder::Experiment;
pub use error::ExperimentError;
pub use estimate::Estimate;
pub use precision::{Goal, Precision};
pub use replication::Replication;
pub use results::{Comparison, Failure, Results, ScenarioResults, Statistic};
pub use settings::Settings;
