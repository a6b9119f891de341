//! Saves results or a shard, and never at the cost of better ones that the folder already has.
//!
//! Where the new do not supersede the old, both are kept. New ones that lack replications go into
//! `partial-N`. Otherwise the old move to `earlier-N`, so that the folder has what was asked for.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::disk::{self, Draft};
use super::header::Header;
use super::messages::say;
use super::output;
use super::replication_file::{self, Contents};
use super::shard::Shard;
use crate::experiment::replication::Finished;
use crate::experiment::{Results, Settings};

/// How much a run has found out.
struct Extent {
    settings: Settings,
    /// How many replications of each scenario have succeeded.
    successes: BTreeMap<String, u64>,
    /// Whether some have failed or not run.
    has_gaps: bool,
}

impl Extent {
    fn of_results(results: &Results) -> Self {
        let scenarios = results.scenarios.iter();
        Self {
            settings: results.settings.clone(),
            successes: scenarios
                .map(|one| (one.name.clone(), one.replications.len() as u64))
                .collect(),
            has_gaps: results.is_interrupted || !results.failures.is_empty(),
        }
    }

    /// `None` unless the folder has a `results.json` that this program understands.
    fn of_saved_results(folder: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct Saved {
            version: u32,
            settings: Settings,
            is_interrupted: bool,
            failures: Vec<IgnoredAny>,
            scenarios: Vec<Scenario>,
        }
        #[derive(Deserialize)]
        struct Scenario {
            name: String,
            statistics: Statistics,
        }
        /// Every replication observes the dead letters, so their estimate has the count.
        #[derive(Deserialize)]
        struct Statistics {
            dead_letters: Count,
        }
        #[derive(Deserialize)]
        struct Count {
            replications: u64,
        }
        let saved: Saved =
            serde_json::from_slice(&fs::read(folder.join(output::JSON)).ok()?).ok()?;
        let count = |one: Scenario| (one.name, one.statistics.dead_letters.replications);
        (saved.version == output::VERSION).then(|| Self {
            settings: saved.settings,
            successes: saved.scenarios.into_iter().map(count).collect(),
            has_gaps: saved.is_interrupted || !saved.failures.is_empty(),
        })
    }

    fn of_shard(settings: &Settings, finished: &[Finished]) -> Self {
        let mut successes = BTreeMap::new();
        for one in finished.iter().filter(|one| one.outcome.is_ok()) {
            *successes.entry(settings.scenarios[one.job.scenario].clone()).or_default() += 1;
        }
        let has_gaps = finished.iter().any(|one| one.outcome.is_err());
        Self { settings: settings.clone(), successes, has_gaps }
    }

    /// Whether this is the same study with nothing missing, so that `old` is of no more use.
    fn supersedes(&self, old: &Self) -> bool {
        fn study(one: &Settings) -> impl PartialEq {
            (
                &one.name,
                one.seed,
                one.length,
                one.warm_up,
                one.only,
                &one.arguments,
                &one.parameters,
                &one.search,
                one.reseed_at,
                one.checksums(),
            )
        }
        let has_as_many = |(name, count)| self.successes.get(name).unwrap_or(&0) >= count;
        study(&self.settings) == study(&old.settings)
            && old.successes.iter().all(has_as_many)
            && (old.has_gaps || !self.has_gaps)
    }
}

/// Gives the folder that they have gone into.
pub(super) fn save_results(results: &Results, folder: &Path) -> Result<PathBuf, String> {
    // All are written before any is replaced, so that a full disk costs nothing.
    let drafts = output::draft(results, folder)?;
    let new = Extent::of_results(results);
    let names: Vec<_> = output::file_names().collect();
    let can_replace = |folder: &Path| match Extent::of_saved_results(folder) {
        Some(old) => new.supersedes(&old),
        None => is_vacant(folder, &names),
    };
    // A single replication is not worth keeping in front of anything.
    let is_single = |extent: &Extent| extent.settings.only.is_some();
    let gives_way = || {
        (new.has_gaps || is_single(&new))
            && !Extent::of_saved_results(folder).is_some_and(|old| is_single(&old))
    };
    let place = make_room(folder, &names, can_replace, gives_way)?;
    drafts.into_iter().try_for_each(|draft| draft.publish(&place)).map(|()| place)
}

/// Gives the path of the shard's file.
pub(super) fn save_shard(
    shard: Shard,
    header: &Header,
    finished: &[Finished],
    folder: &Path,
) -> Result<PathBuf, String> {
    let name = shard.file_name();
    let draft =
        Draft::write(folder, &name, |file| replication_file::write(header, finished, file))?;
    let new = Extent::of_shard(&header.settings, finished);
    let read = |folder: &Path| Contents::parse(&fs::read_to_string(folder.join(&name)).ok()?).ok();
    let can_replace = |folder: &Path| match read(folder) {
        Some(old) => new.supersedes(&Extent::of_shard(&old.header.settings, &old.finished)),
        None => is_vacant(folder, &[&name]),
    };
    // The shard of another run must make way even for one with failures, or no merge could work.
    let gives_way = || read(folder).is_some_and(|old| old.header.mismatch(header, false).is_none());
    let place = make_room(folder, &[&name], can_replace, gives_way)?;
    draft.publish(&place).map(|()| place.join(&name))
}

/// Gives the folder in which new files of these names can be saved without loss.
fn make_room(
    folder: &Path,
    names: &[&str],
    can_replace: impl Fn(&Path) -> bool,
    gives_way: impl FnOnce() -> bool,
) -> Result<PathBuf, String> {
    if can_replace(folder) {
        return Ok(folder.into());
    }
    if gives_way() {
        let partial = first_subfolder(folder, "partial", can_replace);
        let [folder, place] = [folder, &partial].map(Path::display);
        say(format!("{folder} keeps its earlier results; these partial ones go into {place}"));
        return Ok(partial);
    }
    let earlier = first_subfolder(folder, "earlier", |subfolder| is_vacant(subfolder, names));
    for name in names.iter().filter(|name| folder.join(name).is_file()) {
        disk::move_file(&folder.join(name), &earlier, name)?;
    }
    say(format!("the earlier results have moved to {}", earlier.display()));
    Ok(folder.into())
}

fn is_vacant(folder: &Path, names: &[&str]) -> bool {
    !names.iter().any(|name| folder.join(name).is_file())
}

fn first_subfolder(folder: &Path, prefix: &str, will_do: impl Fn(&Path) -> bool) -> PathBuf {
    let mut subfolders = (1_u64..).map(|number| folder.join(format!("{prefix}-{number}")));
    let found = subfolders.find(|subfolder| !subfolder.is_file() && will_do(subfolder));
    found.unwrap_or_else(|| unreachable!("a subfolder that does not exist yet will do"))
}
