//! The JSON Lines in which a shard or an interrupted run keeps its replications.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statechart_runtime::experiment_support::{Outline, Shape, Slot, Snapshot};

use super::output::VERSION;
use super::shard::Shard;
use crate::experiment::Settings;
use crate::experiment::replication::{Finished, Job, Measured};

const FORMAT: &str = "statechart replications";

/// The first line.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    version: u32,
    /// Tells the programs apart that may hold different models.
    pub build: Option<String>,
    pub shard: Option<Shard>,
    pub settings: Settings,
}

/// Any further line.
#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    /// Shows up a changed digit, which nothing else would. Spacing and escapes do not affect it.
    check: String,
    entry: Entry,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    /// Later lines refer to it by this number.
    Outline {
        number: usize,
        statistics: Outline,
    },
    Replication {
        scenario: usize,
        number: u64,
        end: Numbers,
        samples: Vec<Numbers>,
    },
    Failure {
        scenario: usize,
        number: u64,
        message: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Numbers {
    pub outline: usize,
    pub values: Vec<Option<f64>>,
}

pub(super) struct Contents {
    pub header: Header,
    pub shapes: Vec<Arc<Shape>>,
    pub finished: Vec<Finished>,
}

impl Line {
    pub fn new(entry: Entry) -> Self {
        Self { check: entry.checksum(), entry }
    }
}

impl Entry {
    fn checksum(&self) -> String {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&serde_json::to_vec(self).unwrap_or_default());
        format!("{:016x}", hasher.finish())
    }
}

impl Header {
    pub fn new(shard: Option<Shard>, settings: Settings) -> Self {
        let program = std::env::current_exe().and_then(std::fs::read).ok();
        let hash = |bytes| foldhash::quality::FixedState::default().hash_one(bytes);
        let build = program.map(|bytes| format!("{:016x}", hash(bytes)));
        Self { format: FORMAT.into(), version: VERSION, build, shard, settings }
    }

    fn parse(line: &str) -> Result<Self, String> {
        let header: Value = serde_json::from_str(line).unwrap_or_default();
        if header["format"] != FORMAT {
            return Err("it is not the header that this program writes".into());
        }
        if header["version"] != VERSION {
            let version = &header["version"];
            return Err(format!(
                "its format has version {version}, and this program reads version {VERSION}"
            ));
        }
        let header = Self::deserialize(header).map_err(|error| error.to_string())?;
        if header.shard.is_some_and(|shard| !shard.is_valid()) {
            return Err("there can be no such shard".into());
        }
        header.settings.check().map(|()| header)
    }

    /// What keeps these replications from being combined with those of `other`, if anything.
    pub fn mismatch(&self, other: &Self, mixes_builds: bool) -> Option<String> {
        let fields = |header: &Self| serde_json::to_value(&header.settings).unwrap_or_default();
        let (own, others) = (fields(self), fields(other));
        let mut differences: Vec<_> = (own.as_object().into_iter().flatten())
            .filter(|&(name, value)| *value != others[name])
            .map(|(name, value)| format!("{name} is {value}, not {}", others[name]))
            .collect();
        let count = |header: &Self| header.shard.map_or(1, |shard| shard.of);
        if count(self) != count(other) {
            differences.push(format!(
                "it is one of {} shards, not of {}",
                count(self),
                count(other)
            ));
        }
        if self.build != other.build && !mixes_builds {
            differences.push(
                "another build of the program made it (if the model is the same, add --mix-builds)"
                    .into(),
            );
        }
        (!differences.is_empty()).then(|| differences.join("; "))
    }
}

impl Contents {
    /// An error names the line.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
        let at = |number: usize| move |fault| format!("line {number}: {fault}");
        let (number, first) = lines.next().ok_or("it is empty")?;
        let header = Header::parse(first).map_err(at(number))?;
        let mut contents = Self { header, shapes: Vec::new(), finished: Vec::new() };
        for (number, line) in lines {
            contents.add(line).map_err(at(number))?;
        }
        contents.finished.sort_by_key(|one| one.job);
        match contents.finished.array_windows().find(|[one, next]| one.job == next.job) {
            Some([twice, _]) => Err(format!("it has {} twice", contents.describe(twice.job))),
            None => Ok(contents),
        }
    }

    pub fn describe(&self, job: Job) -> String {
        let scenario = &self.header.settings.scenarios[job.scenario];
        format!("replication {} of scenario `{scenario}`", job.replication)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let damaged = |error: serde_json::Error| {
            // The position that serde gives is within this line.
            let fault = error.to_string().replace(" at line 1 column ", " at column ");
            format!("it is damaged ({fault})")
        };
        let Line { check, entry } = serde_json::from_str(line).map_err(damaged)?;
        let is_intact = check == entry.checksum();
        self.enter(entry)?;
        if is_intact { Ok(()) } else { Err("it has been changed since it was written".into()) }
    }

    fn enter(&mut self, entry: Entry) -> Result<(), String> {
        let (scenario, replication, outcome) = match entry {
            Entry::Outline { number, statistics } => {
                if number != self.shapes.len() || !is_well_formed(&statistics) {
                    return Err("the outline is damaged or out of order".into());
                }
                self.shapes.push(Arc::new(Shape::new(statistics)?));
                return Ok(());
            }
            Entry::Replication { scenario, number, end, samples } => {
                let measured = self.measured(number, end, samples);
                (scenario, number, Ok(measured.ok_or("its values do not fit their outline")?))
            }
            Entry::Failure { scenario, number, message } => (scenario, number, Err(message)),
        };
        let Header { settings, shard, .. } = &self.header;
        let is_own =
            |shard: Shard| shard.has(replication) && settings.numbers().contains(&replication);
        if scenario >= settings.scenarios.len() || !shard.is_none_or(is_own) {
            return Err(format!(
                "replication {replication} of scenario {scenario} does not belong in this file"
            ));
        }
        self.finished.push(Finished { job: Job { replication, scenario }, outcome });
        Ok(())
    }

    fn measured(&self, replication: u64, end: Numbers, samples: Vec<Numbers>) -> Option<Measured> {
        let snapshot = |numbers: Numbers, index: fn(&Slot) -> Option<u32>| {
            let shape = self.shapes.get(numbers.outline)?.clone();
            let numbers: Vec<_> =
                numbers.values.iter().map(|value| value.unwrap_or(f64::NAN)).collect();
            (numbers.len() == shape.width(index)).then_some(Snapshot { shape, numbers })
        };
        let expected = self.header.settings.sample_times_of(replication).len();
        let samples = (samples.len() == expected).then_some(samples)?.into_iter();
        Some(Measured {
            end: snapshot(end, |slot| Some(slot.value))?,
            samples: samples
                .map(|sample| snapshot(sample, |slot| slot.level))
                .collect::<Option<_>>()?,
        })
    }
}

/// Whether every position in it is that of a state, with parents before their substates.
fn is_well_formed(outline: &Outline) -> bool {
    let mut charts = outline.agents.iter().flat_map(|agents| &agents.charts);
    charts.all(|chart| {
        let mut states = chart.states.iter().enumerate();
        !chart.states.is_empty()
            && states.all(|(place, state)| state.parent.map_or(place == 0, |parent| parent < place))
            && chart.edges.iter().all(|edge| edge.from.max(edge.to) < chart.states.len())
    })
}
