//! Replications of a model, estimates with confidence intervals, and comparisons of designs.

pub(crate) mod builder;
mod error;
mod estimate;
mod precision;
pub(crate) mod replication;
mod results;
pub(crate) mod runner;
mod settings;
mod summary;

pub use builder::Experiment;
pub use error::ExperimentError;
pub use estimate::Estimate;
pub(crate) use precision::Goal;
pub use precision::Precision;
pub use replication::Replication;
pub use results::{Comparison, Failure, Results, ScenarioResults, Statistic};
pub use settings::Settings;
