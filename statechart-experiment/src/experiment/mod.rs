//! Replications of a model, estimates with confidence intervals, and comparisons of designs.

pub(crate) mod builder;
mod error;
mod estimate;
mod failure;
#[cfg(feature = "report")]
pub(crate) mod left_waiting;
mod memory;
pub(crate) mod plan;
mod pooled;
mod precision;
pub(crate) mod replication;
mod results;
pub(crate) mod runner;
pub(crate) mod search;
mod selection;
pub(crate) mod settings;
mod summary;
pub(crate) mod threads;
#[cfg(feature = "report")]
mod warm_up;

pub use builder::Experiment;
pub use error::ExperimentError;
pub use estimate::Estimate;
pub use failure::Failure;
pub(crate) use precision::Goal;
pub use precision::Precision;
pub use replication::Replication;
pub use results::{Comparison, Results, ScenarioResults, Statistic};
pub use search::{Best, Verdict};
pub use settings::Settings;
