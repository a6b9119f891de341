//! Writes each replication to a file as it finishes, so that not even a kill loses it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Serialize;
use statechart_runtime::experiment_support::{Shape, Snapshot};

use super::arguments::Options;
use super::messages::{cannot, say};
use super::shard::Shard;
use super::shard_file::{Contents, Entry, Header, Line, Numbers};
use crate::experiment::replication::{Finished, Job};

pub(super) const UNFINISHED: &str = "unfinished";

pub(super) struct Journal {
    pub path: PathBuf,
    file: File,
    /// Those whose outlines the file has. Whoever holds them may write.
    shapes: Mutex<Vec<Arc<Shape>>>,
    fault: OnceLock<String>,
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
        let file = file.map_err(cannot("write", &path))?;
        // Some clusters' file systems have no locks. Reading then finds the repeated replications.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(format!("another run is writing {}", path.display()));
        }
        let mut journal = Self { path, file, shapes: Mutex::default(), fault: OnceLock::new() };
        let Some(earlier) = journal.recover(header, options)? else {
            let begun = journal.cut(0).and_then(|()| journal.write(header));
            begun.map_err(cannot("write", &journal.path))?;
            return Ok((journal, Vec::new()));
        };
        say(format!("resuming after {} finished replications", earlier.finished.len()));
        journal.shapes = Mutex::new(earlier.shapes);
        Ok((journal, earlier.finished))
    }

    /// What an earlier run has left, unless that is no replication.
    fn recover(&self, header: &Header, options: &Options) -> Result<Option<Contents>, String> {
        let mut bytes = Vec::new();
        (&self.file).read_to_end(&mut bytes).map_err(cannot("read", &self.path))?;
        // A kill may have cut the last line short.
        let Some(last_break) = bytes.iter().rposition(|&byte| byte == b'\n') else {
            return Ok(None);
        };
        let refuse = |why: String| {
            format!("cannot go on from {}: {why}; delete it to start afresh", self.path.display())
        };
        let mut earlier =
            Contents::parse(&String::from_utf8_lossy(&bytes[..last_break])).map_err(refuse)?;
        if earlier.finished.is_empty() {
            return Ok(None);
        }
        if !options.resumes {
            return Err(format!(
                "{} holds {} replications of an interrupted run; add --resume to go on from there, or delete it to start afresh",
                self.path.display(),
                earlier.finished.len(),
            ));
        }
        if header.shard.is_none() {
            // How many replications there are to be changes none of them.
            earlier.header.settings.replications = header.settings.replications;
            earlier.header.settings.goal.clone_from(&header.settings.goal);
        }
        if let Some(mismatch) = earlier.header.mismatch(header, options.mixes_builds) {
            return Err(refuse(mismatch));
        }
        self.cut(last_break as u64 + 1).map_err(cannot("write", &self.path))?;
        Ok(Some(earlier))
    }

    /// Windows does not let a file be cut through a handle that appends.
    fn cut(&self, length: u64) -> io::Result<()> {
        File::options().write(true).open(&self.path)?.set_len(length)
    }

    fn write(&self, line: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        (&self.file).write_all(&bytes)
    }

    pub fn add(&self, finished: &Finished) {
        let mut shapes = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        // Nothing may follow a line that was cut short.
        if self.fault().is_none()
            && let Err(error) = self.write_replication(finished, &mut shapes)
        {
            self.fault.get_or_init(|| cannot("write", &self.path)(error));
        }
    }

    fn write_replication(
        &self,
        finished: &Finished,
        shapes: &mut Vec<Arc<Shape>>,
    ) -> io::Result<()> {
        let mut numbers = |Snapshot { shape, numbers }: &Snapshot| {
            let known = shapes.iter().rposition(|known| Arc::ptr_eq(known, shape));
            let outline = known.unwrap_or(shapes.len());
            if known.is_none() {
                self.write(&Line::new(Entry::Outline {
                    number: outline,
                    statistics: shape.outline.clone(),
                }))?;
                shapes.push(shape.clone());
            }
            let values = numbers.iter().map(|&value| (!value.is_nan()).then_some(value));
            io::Result::Ok(Numbers { outline, values: values.collect() })
        };
        let Job { replication: number, scenario } = finished.job;
        self.write(&Line::new(match &finished.outcome {
            Ok(measured) => Entry::Replication {
                scenario,
                number,
                end: numbers(&measured.end)?,
                samples: measured.samples.iter().map(numbers).collect::<io::Result<_>>()?,
            },
            Err(message) => Entry::Failure { scenario, number, message: message.clone() },
        }))
    }

    /// Why it could not be written, if it could not.
    pub fn fault(&self) -> Option<&String> {
        self.fault.get()
    }

    /// Makes it a finished shard.
    pub fn keep_as(self, path: &Path) -> Result<(), String> {
        let kept = self.file.sync_all().and_then(|()| fs::rename(&self.path, path));
        kept.map_err(cannot("write", path))
    }

    /// For when the results have been saved.
    pub fn discard(self) -> Result<(), String> {
        fs::remove_file(&self.path).map_err(cannot("remove", &self.path))
    }
}
