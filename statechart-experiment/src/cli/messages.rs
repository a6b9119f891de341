//! What the program tells its user, beside the results.

use std::io::{self, Write};
use std::path::Path;

/// Unlike `eprintln!` it survives a closed terminal, so that the results still reach their files.
pub(super) fn say(line: String) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

/// Turns a failure of the file system into a message.
pub(super) fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot {action} {}: {error}", path.display())
}

/// Keeps a name from steering the terminal.
pub(super) fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}
