//! The first line of a shard or a journal, which says what run its replications belong to.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shard::Shard;
use super::slurm::JobArray;
use crate::experiment::Settings;

const FORMAT: &str = "statechart replications";
/// It rises when a reader of the old form could misread the new.
const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    version: u32,
    /// Tells the programs apart that may hold different models.
    pub build: Option<String>,
    pub shard: Option<Shard>,
    /// The Slurm job array that the shard is a task of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array: Option<JobArray>,
    pub settings: Settings,
}

impl Header {
    pub fn new(settings: Settings) -> Self {
        let program = std::env::current_exe().and_then(std::fs::read).ok();
        let hash = |bytes| foldhash::quality::FixedState::default().hash_one(bytes);
        let build = program.map(|bytes| format!("{:016x}", hash(bytes)));
        Self { format: FORMAT.into(), version: VERSION, build, shard: None, array: None, settings }
    }

    pub fn parse(line: &str) -> Result<Self, String> {
        let header: Value =
            serde_json::from_str(line.trim_start_matches('\u{feff}')).unwrap_or_default();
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
        let names: BTreeSet<_> = [&own, &others]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|all| all.keys())
            .collect();
        let counts = |name: &str| match name {
            // Older files do not have them.
            "arguments" => !own[name].is_null() && !others[name].is_null(),
            // Only the values matter, and those are compared one by one.
            "sweep_options" | "parameters" | "inputs" => false,
            _ => true,
        };
        let differing = names.into_iter().filter(|name| counts(name) && own[name] != others[name]);
        let mut differences: Vec<_> = differing
            .map(|name| {
                format!("{name} is {}, not {}", abridged(&own[name]), abridged(&others[name]))
            })
            .collect();
        differences.extend(differing_parameter(&self.settings, &other.settings));
        if self.settings.checksums() != other.settings.checksums() {
            let mut pairs = self.settings.inputs.iter().zip(&other.settings.inputs);
            differences.push(match pairs.find(|(a, b)| a.checksum != b.checksum) {
                Some((file, _)) => format!("it has read other contents from {}", file.path),
                None => "it has read other input files".into(),
            });
        }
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

fn abridged(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn differing_parameter(own: &Settings, other: &Settings) -> Option<String> {
    if own.parameters == other.parameters {
        return None;
    }
    let pairs = own.parameters.iter().zip(&other.parameters);
    let first = pairs.filter(|(a, b)| a.name == b.name).find_map(|(a, b)| {
        let at = (0..own.scenarios.len()).find(|&at| a.value(at) != b.value(at))?;
        Some(format!("the parameter `{}` is {}, not {}", a.name, a.value(at), b.value(at)))
    });
    Some(first.unwrap_or("it has other parameters".into()))
}
