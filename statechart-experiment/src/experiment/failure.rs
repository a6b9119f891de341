//! Replications that ended with an error or a panic.

use std::fmt;

/// A replication that ended with an error or a panic.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Failure {
    /// Its scenario.
    pub scenario: String,
    /// Its number, from 0.
    pub replication: u64,
    /// The experiment's seed.
    pub seed: u64,
    /// What went wrong.
    pub message: String,
}

impl Failure {
    /// The first failure of each kind, and how many there are of that kind, so that a common error
    /// cannot crowd a rare one out of a short list. Messages of one kind differ only in numbers.
    #[cfg(feature = "report")]
    pub(crate) fn by_kind(failures: &[Self]) -> Vec<(&Self, usize)> {
        let (mut kinds, mut positions) = (Vec::new(), std::collections::BTreeMap::new());
        for failure in failures {
            let words = failure.message.replace(|c: char| c.is_ascii_digit() || c == '.', "");
            let position = *positions.entry(words).or_insert(kinds.len());
            if position == kinds.len() {
                kinds.push((failure, 0));
            }
            kinds[position].1 += 1;
        }
        kinds
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scenario, replication, seed, message } = self;
        write!(
            f,
            "replication {replication} of scenario `{scenario}` with seed {seed} failed: {message}"
        )
    }
}
