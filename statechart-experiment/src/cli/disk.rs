//! Writing files so that a crash or a full disk leaves each of them whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process;

use super::messages::cannot;

/// A file that has been written under a temporary name. Dropping it removes it.
pub(super) struct Draft {
    path: PathBuf,
    name: String,
}

impl Draft {
    pub fn write(
        folder: &Path,
        name: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, String> {
        fs::create_dir_all(folder).map_err(cannot("create the folder", folder))?;
        let path = folder.join(format!(".{name}.{}.tmp", process::id()));
        let draft = Self { path, name: name.into() };
        let written = File::create(&draft.path).and_then(|file| {
            let mut file = BufWriter::new(file);
            contents(&mut file)?;
            file.into_inner()?.sync_all()
        });
        written.map_err(cannot("write", &folder.join(name)))?;
        Ok(draft)
    }

    /// Gives it its name, in the folder that it was written in or in a subfolder of that.
    pub fn publish(self, folder: &Path) -> Result<(), String> {
        move_file(&self.path, folder, &self.name)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Opens a file, and first creates it and its folder if need be.
pub(super) fn create(path: &Path, options: &mut OpenOptions) -> Result<File, String> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| options.create(true).open(path)).map_err(cannot("create", path))
}

/// Returns once the move would outlast a power cut.
pub(super) fn move_file(from: &Path, folder: &Path, name: &str) -> Result<(), String> {
    fs::create_dir_all(folder).map_err(cannot("create the folder", folder))?;
    let to = folder.join(name);
    fs::rename(from, &to).map_err(cannot("replace", &to))?;
    sync_folder(folder)?;
    from.parent().filter(|&source| source != folder).map_or(Ok(()), sync_folder)
}

fn sync_folder(folder: &Path) -> Result<(), String> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    // Windows cannot open a folder, and some network file systems cannot sync one.
    let Ok(handle) = File::open(folder) else { return Ok(()) };
    match handle.sync_all() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        synced => synced.map_err(cannot("sync", folder)),
    }
}
