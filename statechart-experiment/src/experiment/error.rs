//! Why an experiment has no results, or only some.

use std::fmt;

use super::Results;

/// Why an experiment has no results, or only some.
#[non_exhaustive]
pub enum ExperimentError {
    /// It cannot run as it is set up. The text says why.
    Setup(String),
    /// Some replications failed. The results list them, and hold the estimates from the others.
    Failed(Box<Results>),
    /// A mean, an interval or a difference is too large for an `f64`. The text names it.
    Overflow(String),
}

impl fmt::Display for ExperimentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failures = match self {
            Self::Setup(text) | Self::Overflow(text) => return f.write_str(text),
            Self::Failed(results) => &results.failures,
        };
        if let Some(first) = failures.first() {
            let (scenario, number) = (&first.scenario, first.replication);
            write!(
                f,
                "{first}\nto run just that one, add `.select([{scenario:?}]).only({number})` to the experiment"
            )?;
        }
        if failures.len() > 1 {
            write!(f, "\n{} replications failed in all", failures.len())?;
        }
        Ok(())
    }
}

/// Shows the message, since this is what `unwrap` and `main` print.
impl fmt::Debug for ExperimentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ExperimentError {}
