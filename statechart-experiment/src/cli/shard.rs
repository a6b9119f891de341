//! One share of an experiment's replications.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::experiment::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shard {
    /// From 1.
    pub number: u32,
    pub of: u32,
}

impl Shard {
    pub fn is_valid(self) -> bool {
        (1..=self.of).contains(&self.number)
    }

    pub fn has(self, replication: u64) -> bool {
        replication % u64::from(self.of) == u64::from(self.number - 1)
    }

    /// The numbers of its replications.
    pub fn numbers(self, settings: &Settings) -> impl Iterator<Item = u64> + Clone + use<> {
        settings.numbers().skip(self.number as usize - 1).step_by(self.of as usize)
    }

    pub fn file_name(self) -> String {
        format!("shard-{}-of-{}.jsonl", self.number, self.of)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, of): (&str, &str)| {
            Some(Self { number: number.parse().ok()?, of: of.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.is_valid());
        shard.ok_or("expected K/N with K from 1 to N, such as 1/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
