//! Notes the files that a thread reads, so that their contents can belong to its experiments.

use std::cell::{Cell, RefCell};
use std::hash::Hasher;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::InputError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct InputFile {
    pub path: String,
    pub checksum: String,
}

thread_local! {
    /// In the order in which they were first read, each as it was last.
    static FILES: RefCell<Vec<InputFile>> = const { RefCell::new(Vec::new()) };
    static IS_IN_REPLICATION: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn note(path: &Path, text: &str) -> Result<(), InputError> {
    let path = path.display().to_string();
    if IS_IN_REPLICATION.get() {
        return Err(InputError(format!(
            "a replication reads {path}, which is too late for the file to belong to the run; \
             read it before the experiment, or in `Experiment::inputs`"
        )));
    }
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    let file = InputFile { path, checksum: format!("{:016x}", hasher.finish()) };
    FILES.with_borrow_mut(|files| match files.iter_mut().find(|known| known.path == file.path) {
        Some(known) => *known = file,
        None => files.push(file),
    });
    Ok(())
}

/// Gives the files that this thread has read before, and those that `read` reads.
/// The latter are not kept for the next experiment.
pub(crate) fn with_files<T>(read: impl FnOnce() -> T) -> (T, Vec<InputFile>) {
    let before = FILES.take();
    let value = read();
    let own = FILES.replace(before.clone());
    (value, [before, own].concat())
}

/// Refuses to read files during a call, which must not unwind.
pub(crate) fn without_files<T>(run: impl FnOnce() -> T) -> T {
    let before = IS_IN_REPLICATION.replace(true);
    let value = run();
    IS_IN_REPLICATION.set(before);
    value
}
