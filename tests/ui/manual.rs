//! The manual shows only what the compiler really prints, and leaves out no case.

use std::fs;
use std::path::PathBuf;

const MANUAL: &str = include_str!("../../docs/diagnostics.md");
const README: &str = include_str!("../../README.md");

fn recordings() -> Vec<PathBuf> {
    let folders = ["tests/ui/errors", "tests/ui/warnings"].map(|it| fs::read_dir(it).unwrap());
    let files = folders.into_iter().flatten().map(|it| it.unwrap().path());
    files.filter(|it| it.extension().is_some_and(|it| it == "stderr")).collect()
}

/// The fenced blocks of `page` that show compiler output.
fn excerpts(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```").skip(1).step_by(2);
    let bodies = blocks.filter_map(|block| Some(block.split_once('\n')?.1));
    bodies.filter(|it| it.starts_with("error") || it.starts_with("warning"))
}

#[test]
fn every_excerpt_is_recorded_output() {
    let recorded: Vec<_> = recordings().iter().map(|it| fs::read_to_string(it).unwrap()).collect();
    assert!(excerpts(MANUAL).count() > 0 && excerpts(README).count() > 0);
    for excerpt in excerpts(MANUAL).chain(excerpts(README)) {
        let is_real = recorded.iter().any(|it| it.contains(excerpt));
        assert!(is_real, "no case prints this:\n{excerpt}");
    }
}

#[test]
fn every_case_is_linked() {
    for recording in recordings() {
        let name = recording.file_name().unwrap().to_str().unwrap();
        assert!(MANUAL.contains(&format!("/{name})")), "{name} is missing");
    }
}
