//! Which shard a task of a Slurm job array is to run.

use std::env;

use serde::{Deserialize, Serialize};

use super::shard::Shard;

/// Evenly spaced task ids, one for each shard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct JobArray {
    first: u32,
    step: u32,
    count: u32,
}

/// What Slurm tells a task of itself and of its array.
#[derive(Clone, Copy)]
pub(super) struct ArrayTask {
    id: u32,
    min: u32,
    max: u32,
    count: u32,
}

const UNEVEN: &str = "the SLURM_ARRAY_TASK_* variables describe neither an evenly spaced job array \
                      such as --array=1-8 nor a part of the one that has written to --out, so this \
                      task cannot tell its share; give it --shard K/N";

impl JobArray {
    fn shard_of(self, id: u32) -> Option<Shard> {
        let offset = id.checked_sub(self.first)?;
        let number = offset.checked_div(self.step)?.checked_add(1)?;
        Some(Shard { number, of: self.count })
            .filter(|shard| offset % self.step == 0 && shard.is_valid())
    }
}

impl ArrayTask {
    /// `None` if this process is not one.
    pub fn of_process() -> Result<Option<Self>, String> {
        if env::var_os("SLURM_ARRAY_TASK_ID").is_none() {
            return Ok(None);
        }
        let read = |name| {
            let text = env::var(format!("SLURM_ARRAY_TASK_{name}")).unwrap_or_default();
            text.parse().map_err(|_| UNEVEN)
        };
        Ok(Some(Self {
            id: read("ID")?,
            min: read("MIN")?,
            max: read("MAX")?,
            count: read("COUNT")?,
        }))
    }

    /// Its shard, and the array that numbers the shards. That is an earlier one if this task's array
    /// is a part of it, submitted again. `earlier` has the shards in the folder, each with its array.
    pub fn shard(
        self,
        earlier: impl Iterator<Item = (Shard, Option<JobArray>)>,
    ) -> Result<(Shard, JobArray), String> {
        let mut larger_run = None;
        for (shard, array) in earlier {
            match array.map(|array| (self.shard_in(array), array)) {
                Some((Some(shard), array)) => return Ok((shard, array)),
                None if shard.of > self.count => larger_run = Some(shard.of),
                _ => {}
            }
        }
        if let Some(of) = larger_run {
            return Err(format!(
                "--out has shards of {of} that do not say which task ran them, so this task cannot \
                 tell its share; give it --shard K/{of}"
            ));
        }
        let own = self.own_array().and_then(|array| Some((self.shard_in(array)?, array)));
        Ok(own.ok_or(UNEVEN)?)
    }

    /// The step is worked out, since Slurm need not report it for a list such as `1,3,5,7`.
    fn own_array(self) -> Option<JobArray> {
        let (span, gaps) = (self.max.checked_sub(self.min)?, self.count.checked_sub(1)?);
        let step = span.checked_div(gaps).unwrap_or(1);
        Some(JobArray { first: self.min, step, count: self.count })
    }

    /// Its shard, if all the tasks of its own array can belong to `array`.
    fn shard_in(self, array: JobArray) -> Option<Shard> {
        let (first, last) = (array.shard_of(self.min)?, array.shard_of(self.max)?);
        let room = last.number.checked_sub(first.number)? + 1;
        array.shard_of(self.id).filter(|_| self.count <= room)
    }
}
