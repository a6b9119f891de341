//! What a search for the best scenario is asked, and what it answers.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub(crate) const DEFAULT_MAX_REPLICATIONS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Search {
    /// Checked settings have one.
    pub objective: Option<Objective>,
    pub constraints: Vec<Constraint>,
    pub max_replications: u64,
}

/// Which values of a statistic are the good ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Direction {
    Low,
    High,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Objective {
    pub statistic: String,
    pub direction: Direction,
    /// A smaller difference between two means does not matter.
    pub within: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Constraint {
    pub statistic: String,
    pub direction: Direction,
    pub limit: f64,
    /// A mean that is closer than this to the limit may be judged either way.
    pub tolerance: f64,
}

/// What a search for the best scenario has found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Best {
    /// The name of the best one, among those in which no replication failed.
    Scenario(String),
    /// Every scenario breaks a constraint.
    NoneFeasible,
    /// The search ended before it could tell, or all that could be judged were infeasible.
    Undecided,
}

/// How one scenario fared in a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It is the best.
    Chosen,
    /// It could still have been the best when the search ended.
    Contender,
    /// The feasible scenario of this name is better, or as good.
    BeatenBy(String),
    /// It breaks the constraint on this statistic.
    Breaks(String),
    /// A replication did not observe this statistic, so it cannot be judged.
    Lacks(String),
    /// A replication failed.
    Failed,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            objective: None,
            constraints: Vec::new(),
            max_replications: DEFAULT_MAX_REPLICATIONS,
        }
    }
}

impl Search {
    pub(super) fn check(&self, allowed: RangeInclusive<u64>) -> Result<(), String> {
        let objective = self
            .objective
            .as_ref()
            .ok_or("the search needs a statistic to minimise or maximise")?;
        let margins = self.constraints.iter().map(|one| (&one.statistic, one.tolerance));
        let mut margins = margins.chain([(&objective.statistic, objective.within)]);
        let (most, first, last) = (self.max_replications, allowed.start(), allowed.end());
        if let Some((name, margin)) =
            margins.find(|(_, margin)| !(*margin > 0.0 && margin.is_finite()))
        {
            Err(format!(
                "the difference that does not matter in `{name}` is {margin}, but must be positive"
            ))
        } else if let Some(bad) = self.constraints.iter().find(|one| !one.limit.is_finite()) {
            Err(format!("the limit on `{}` is {}, but must be finite", bad.statistic, bad.limit))
        } else if !allowed.contains(&most) {
            Err(format!(
                "the search may run {most} replications, but that must be from {first} to {last}"
            ))
        } else {
            Ok(())
        }
    }

    /// That of the objective, and then that of each constraint.
    pub fn statistics(&self) -> impl Iterator<Item = &str> {
        let objective = self.objective.iter().map(|one| &*one.statistic);
        objective.chain(self.constraints.iter().map(|one| &*one.statistic))
    }
}

impl Direction {
    /// Turns a difference into one for which less is better.
    pub fn orient(self, difference: f64) -> f64 {
        if self == Self::Low { difference } else { -difference }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chosen => f.write_str("best"),
            Self::Contender => f.write_str("undecided"),
            Self::BeatenBy(other) => write!(f, "no better than {other}"),
            Self::Breaks(statistic) => write!(f, "breaks the limit on {statistic}"),
            Self::Lacks(statistic) => write!(f, "a replication has no {statistic}"),
            Self::Failed => f.write_str("a replication failed"),
        }
    }
}
