//! Reads the shards in a folder, and checks that together they are one whole run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::arguments::Options;
use super::header::Header;
use super::journal::UNFINISHED;
use super::messages::cannot;
use super::replication_file::Contents;
use super::shard::Shard;
use crate::experiment::Settings;
use crate::experiment::replication::{Finished, Job};

/// More missing shards than this are only counted.
const MOST_NAMED: usize = 20;

struct ShardFile {
    name: String,
    shard: Shard,
    contents: Contents,
}

/// An error names every shard that is at fault.
pub(super) fn read(folder: &Path, options: &Options) -> Result<(Settings, Vec<Finished>), String> {
    let refuse = |faults: Vec<String>| {
        format!("cannot merge {}:\n  {}", folder.display(), faults.join("\n  "))
    };
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for path in shard_paths(folder, ".jsonl").map_err(cannot("read the folder", folder))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match read_shard(&path) {
            Ok((shard, contents)) => files.push(ShardFile { name: name.into(), shard, contents }),
            Err(fault) => faults.push(format!("{name} cannot be used: {fault}")),
        }
    }
    if !faults.is_empty() {
        return Err(refuse(faults));
    }
    let Some(typical) = typical(&files) else {
        return Err(refuse(["it has no finished shard, such as shard-1-of-4.jsonl".into()].into()));
    };
    let mut by_number = BTreeMap::new();
    for file in &files {
        let (name, header) = (&file.name, &file.contents.header);
        if let Some(mismatch) = header.mismatch(&typical.contents.header, options.mixes_builds) {
            faults.push(format!("{name} does not match {}: {mismatch}", typical.name));
        }
        if file.shard.of == typical.shard.of
            && let Some(twin) = by_number.insert(file.shard.number, name)
        {
            faults.push(format!("shard {} is repeated, in {twin} and {name}", file.shard));
        }
    }
    let settings = typical.contents.header.settings.clone();
    if let (Some(given), Some(stored)) = (&options.plan.settings.arguments, &settings.arguments)
        && !given.is_empty()
        && given != stored
    {
        faults.push(format!("the shards were run with the arguments {stored:?}, not {given:?}"));
    }
    let of = typical.shard.of;
    let missing = (1..=of).filter(|number| !by_number.contains_key(number));
    faults.extend(
        missing.take(MOST_NAMED).map(|number| describe_missing(folder, Shard { number, of })),
    );
    if let unnamed @ 1.. = (of as usize - by_number.len()).saturating_sub(MOST_NAMED) {
        faults.push(format!("{unnamed} more shards are missing"));
    }
    if !faults.is_empty() {
        return Err(refuse(faults));
    }
    Ok((settings, files.into_iter().flat_map(|file| file.contents.finished).collect()))
}

/// The headers of the shards in a folder, finished or not, as far as they can be read.
pub(super) fn headers(folder: &Path) -> impl Iterator<Item = Header> {
    let endings = [".jsonl".into(), format!(".jsonl.{UNFINISHED}")];
    let paths =
        endings.into_iter().flat_map(|ending| shard_paths(folder, &ending).unwrap_or_default());
    paths.filter_map(|path| {
        Header::parse(&BufReader::new(File::open(path).ok()?).lines().next()?.ok()?).ok()
    })
}

/// Reads one shard, and checks that it has all its replications.
pub(super) fn read_shard(path: &Path) -> Result<(Shard, Contents), String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let contents = Contents::parse(&text)?;
    let Header { shard, settings, .. } = &contents.header;
    let shard = shard.ok_or("it holds a run without shards")?;
    let mut present = contents.finished.iter().map(|one| one.job);
    let jobs = |replication| {
        (0..settings.scenarios.len()).map(move |scenario| Job { replication, scenario })
    };
    let lacking = shard.numbers(settings).flat_map(jobs).find(|&job| present.next() != Some(job));
    match lacking.map(|job| contents.describe(job)) {
        Some(job) => Err(format!("it lacks {job}, so it may have been cut short")),
        None => Ok((shard, contents)),
    }
}

fn shard_paths(folder: &Path, ending: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("shard-") && name.ends_with(ending) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// The file that most others agree with, so that the blame falls on the odd one out. One that does
/// not know its program's arguments would agree with any, so it is the last choice.
fn typical(files: &[ShardFile]) -> Option<&ShardFile> {
    fn origin(file: &ShardFile) -> impl PartialEq {
        let header = &file.contents.header;
        (file.shard.of, &header.build, &header.settings)
    }
    let support =
        |file: &&ShardFile| files.iter().filter(|other| origin(other) == origin(file)).count();
    let has_arguments = |file: &ShardFile| file.contents.header.settings.arguments.is_some();
    files.iter().rev().max_by_key(|file| (has_arguments(file), support(file)))
}

fn describe_missing(folder: &Path, shard: Shard) -> String {
    let name = shard.file_name();
    if folder.join(format!("{name}.{UNFINISHED}")).exists() {
        format!("{name} is unfinished: wait for it, or go on with --shard {shard} --resume")
    } else {
        format!("{name} is missing: run --shard {shard}")
    }
}
