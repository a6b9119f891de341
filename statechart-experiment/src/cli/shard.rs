//! One share of an experiment's replications.

use std::str::FromStr;
use std::{env, fmt};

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
    pub fn numbers(self, settings: &Settings) -> impl Iterator<Item = u64> {
        settings.numbers().filter(move |&number| self.has(number))
    }

    pub fn file_name(self) -> String {
        format!("shard-{}-of-{}.jsonl", self.number, self.of)
    }

    /// This process's share, if it is a task of a Slurm job array.
    pub fn of_slurm_task() -> Result<Option<Self>, String> {
        if env::var_os("SLURM_ARRAY_TASK_ID").is_none() {
            return Ok(None);
        }
        let read = |name| env::var(format!("SLURM_ARRAY_TASK_{name}")).ok()?.parse::<u32>().ok();
        let evenly_spaced = || {
            let (first, of) = (read("MIN")?, read("COUNT")?);
            let (offset, span) =
                (read("ID")?.checked_sub(first)?, read("MAX")?.checked_sub(first)?);
            let step = read("STEP").unwrap_or(1);
            let shard = Self { number: offset.checked_div(step)?.checked_add(1)?, of };
            let is_even = offset % step == 0 && Some(span) == of.checked_sub(1)?.checked_mul(step);
            (is_even && shard.is_valid()).then_some(shard)
        };
        evenly_spaced().map(Some).ok_or_else(|| {
            "the SLURM_ARRAY_TASK_* variables do not describe an evenly spaced job array such as \
             --array=1-8, so this task cannot tell its share; give it --shard K/N"
                .into()
        })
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
