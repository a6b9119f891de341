//! Suggestions for misspelt names, and lists of names in prose.

use std::fmt::Display;

/// The candidate that `written` most likely stands for. Case and underscores do not count.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = fold(written);
    let tolerance = written.len().max(3) / 3;
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&written, &fold(candidate)), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

fn fold(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// "`A`, `B` or `C`", cut short if it is long.
pub fn one_of(names: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN);
    let mut parts: Vec<_> = shown.map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => {}
        more => parts.push(format!("{more} more")),
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// "1 argument", "2 arguments"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
