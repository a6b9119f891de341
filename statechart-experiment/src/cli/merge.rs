//! Combines shards into the results that one machine would have given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::journal::UNFINISHED;
use super::messages::cannot;
use super::shard::Shard;
use super::shard_file::{Contents, Header};
use crate::experiment::Results;
use crate::experiment::replication::Job;

/// More missing shards than this are only counted.
const MOST_NAMED: usize = 20;

struct ShardFile {
    name: String,
    shard: Shard,
    contents: Contents,
}

/// An error names every shard that is at fault.
pub(super) fn read(folder: &Path, mixes_builds: bool) -> Result<Results, String> {
    let refuse = |faults: Vec<String>| {
        format!("cannot merge {}:\n  {}", folder.display(), faults.join("\n  "))
    };
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for path in shard_paths(folder).map_err(cannot("read the folder", folder))? {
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
        if let Some(mismatch) = header.mismatch(&typical.contents.header, mixes_builds) {
            faults.push(format!("{name} does not match {}: {mismatch}", typical.name));
        }
        if file.shard.of == typical.shard.of
            && let Some(twin) = by_number.insert(file.shard.number, name)
        {
            faults.push(format!("shard {} is repeated, in {twin} and {name}", file.shard));
        }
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
    let settings = typical.contents.header.settings.clone();
    let mut finished: Vec<_> = files.into_iter().flat_map(|file| file.contents.finished).collect();
    Ok(Results::new(&settings, &mut finished))
}

/// Reads one shard, and checks that it has all its replications.
pub(super) fn read_shard(path: &Path) -> Result<(Shard, Contents), String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let contents = Contents::parse(&text)?;
    let Header { shard, settings, .. } = &contents.header;
    let shard = shard.ok_or("it holds a run without shards")?;
    let mut present = contents.finished.iter().map(|one| one.job);
    let lacking =
        Job::all(settings, shard.numbers(settings)).find(|&job| present.next() != Some(job));
    match lacking.map(|job| contents.describe(job)) {
        Some(job) => Err(format!("it lacks {job}, so it may have been cut short")),
        None => Ok((shard, contents)),
    }
}

fn shard_paths(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("shard-") && name.ends_with(".jsonl") {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// The file that most others agree with, so that the blame falls on the odd one out.
fn typical(files: &[ShardFile]) -> Option<&ShardFile> {
    fn origin(file: &ShardFile) -> impl PartialEq {
        let header = &file.contents.header;
        (file.shard.of, &header.build, &header.settings)
    }
    let support =
        |file: &&ShardFile| files.iter().filter(|other| origin(other) == origin(file)).count();
    files.iter().rev().max_by_key(support)
}

fn describe_missing(folder: &Path, shard: Shard) -> String {
    let name = shard.file_name();
    if folder.join(format!("{name}.{UNFINISHED}")).exists() {
        format!("{name} is unfinished: wait for it, or go on with --shard {shard} --resume")
    } else {
        format!("{name} is missing: run --shard {shard}")
    }
}
