//! Finds the arguments that a program has taken out of its command line for itself.

use std::ffi::OsString;

/// The words of the process's command line that are not among those `passed` on to the experiment.
pub(super) fn of_process(passed: &[OsString]) -> Vec<String> {
    let mut own: Vec<_> = std::env::args_os().skip(1).collect();
    // An option is matched together with its value, which by itself could be the program's too.
    let is_value = |word: &OsString| !word.as_encoded_bytes().starts_with(b"--");
    for option in passed.get(1..).unwrap_or_default().chunk_by(|_, next| is_value(next)) {
        if let Some(at) = own.windows(option.len()).rposition(|words| words == option) {
            own.drain(at..at + option.len());
        }
    }
    // Words that are not Unicode must still differ from each other.
    let text = |word: OsString| word.into_string().unwrap_or_else(|word| format!("{word:?}"));
    own.into_iter().map(text).collect()
}
