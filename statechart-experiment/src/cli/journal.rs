//! Writes each replication to a file as it finishes, so that not even a kill loses it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::arguments::Options;
use super::header::Header;
use super::messages::{cannot, say};
use super::replication_file::{Contents, Writer};
use super::shard::Shard;
use crate::experiment::replication::Finished;

/// The extension that is added to a journal's name.
pub(super) const UNFINISHED: &str = "unfinished";

pub(super) struct Journal {
    pub path: PathBuf,
    file: File,
    writer: Mutex<Writer>,
    is_empty: AtomicBool,
    write_error: OnceLock<String>,
}

impl Journal {
    /// Begins a journal, or with `--resume` goes on with one and gives what it holds.
    pub fn open(
        folder: &Path,
        header: &Header,
        options: &Options,
    ) -> Result<(Self, Vec<Finished>), String> {
        fs::create_dir_all(folder).map_err(cannot("create the folder", folder))?;
        let name = header.shard.map_or("run.jsonl".into(), Shard::file_name);
        let path = folder.join(format!("{name}.{UNFINISHED}"));
        let file = File::options().read(true).append(true).create(true).open(&path);
        let mut file = file.map_err(cannot("write", &path))?;
        // Some clusters' file systems have no locks. Reading then finds the repeated replications.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(format!("another run is writing {}", path.display()));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(cannot("read", &path))?;
        // A kill may have cut the last line short.
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
        let (writer, finished) = match recover(&path, &bytes, header, options)? {
            Some(earlier) => {
                truncate(&path, bytes.len()).map_err(cannot("write", &path))?;
                say(format!("resuming after {} finished replications", earlier.finished.len()));
                (Writer::for_journal(earlier.shapes), earlier.finished)
            }
            None => {
                let writer = Writer::for_journal([]);
                let begun = truncate(&path, 0).and_then(|()| writer.begin(header, &mut file));
                begun.map_err(cannot("write", &path))?;
                (writer, Vec::new())
            }
        };
        let (writer, is_empty) = (Mutex::new(writer), AtomicBool::new(finished.is_empty()));
        Ok((Self { path, file, writer, is_empty, write_error: OnceLock::new() }, finished))
    }

    pub fn add(&self, finished: &Finished) {
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_empty.store(false, Ordering::Relaxed);
        // Nothing may follow a line that was cut short.
        if self.write_error().is_none()
            && let Err(error) = writer.add(finished, &mut &self.file)
        {
            self.write_error.get_or_init(|| cannot("write", &self.path)(error));
        }
    }

    pub fn write_error(&self) -> Option<&String> {
        self.write_error.get()
    }

    /// For when its replications have been saved elsewhere.
    pub fn discard(self) -> Result<(), String> {
        fs::remove_file(&self.path).map_err(cannot("remove", &self.path))
    }

    /// For a run that was refused, which should leave nothing behind.
    pub fn discard_if_empty(&self) {
        if self.is_empty.load(Ordering::Relaxed) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// What an earlier run has left in a journal, unless that is no replication.
fn recover(
    path: &Path,
    bytes: &[u8],
    header: &Header,
    options: &Options,
) -> Result<Option<Contents>, String> {
    if bytes.is_empty() {
        return Ok(None);
    }
    let path = path.display();
    let refuse =
        |why: String| format!("cannot go on from {path}: {why}; delete it to start afresh");
    let mismatch = |earlier: &Header| {
        let mut earlier = earlier.clone();
        if header.shard.is_none() && header.settings.search.is_none() {
            // How many replications there are to be changes none of them, but it steers a search.
            earlier.settings.replications = header.settings.replications;
            earlier.settings.goal.clone_from(&header.settings.goal);
        }
        earlier.mismatch(header, options.mixes_builds)
    };
    let text = String::from_utf8_lossy(bytes);
    let (earlier, damage) =
        Contents::salvage(&text, |one| mismatch(one).is_none()).map_err(refuse)?;
    let (Some(last), count) = (earlier.finished.last(), earlier.finished.len()) else {
        return Ok(None);
    };
    if !options.resumes {
        return Err(format!(
            "{path} holds {count} replications of an interrupted run; add --resume to go on from there, or delete it to start afresh"
        ));
    }
    if let Some(mismatch) = mismatch(&earlier.header) {
        return Err(refuse(mismatch));
    }
    let (settings, number) = (&header.settings, last.job.replication);
    let (flag, most) = match settings.max_replications() {
        Some(most) => ("--max-replications", most),
        None => ("--replications", settings.replications),
    };
    if settings.only.is_none() && number >= most {
        return Err(format!(
            "{path} has got as far as replication {number}, so a run of {most} would drop finished ones; give {flag} {} or more (it began with --replications {})",
            number.saturating_add(1),
            earlier.header.settings.replications,
        ));
    }
    if let Some(first) = damage.first() {
        let count = damage.len();
        say(format!("warning: {path}: {first}; what the damaged lines ({count}) held runs again"));
    }
    Ok(Some(earlier))
}

/// Windows does not let a file be cut through a handle that appends.
fn truncate(path: &Path, length: usize) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length as u64)
}
