//! Files that statechart 0.1.0 wrote for the model in `bakery.rs` still open, whole.

use std::fs;

use serde_json::Value;

use super::bakery;
use super::program::{Folder, act_as_program};

const RESULTS: (&str, &str) = ("results.json", include_str!("version_1/results.json"));
const SHARDS: [(&str, &str); 2] = [
    ("shard-1-of-2.jsonl", include_str!("version_1/shard-1-of-2.jsonl")),
    ("shard-2-of-2.jsonl", include_str!("version_1/shard-2-of-2.jsonl")),
];
const JOURNAL: (&str, &str) =
    ("run.jsonl.unfinished", include_str!("version_1/run.jsonl.unfinished"));
const STORED_FAILURE: &str = "replication 1 of scenario `fast` with seed 0 failed: at time 16";

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(bakery::experiment());
}

fn folder_with(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::for_program("stored_formats");
    fs::create_dir(folder.path().join("out")).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join("out").join(name), text).unwrap();
    }
    folder
}

/// Objects may have gained fields.
fn assert_contains(new: &Value, old: &Value, path: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (name, old) in old {
                let path = format!("{path}.{name}");
                assert_contains(new.get(name).expect(&path), old, &path);
            }
        }
        (Value::Array(new), Value::Array(old)) => {
            assert_eq!(new.len(), old.len(), "{path}");
            new.iter().zip(old).for_each(|(new, old)| assert_contains(new, old, path));
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

fn assert_has_the_stored_results(folder: &Folder) {
    let mut new: Value = serde_json::from_str(&folder.read("out/results.json")).unwrap();
    let is_known = |one: &Value| RESULTS.1.contains(&one["statistic"].to_string());
    new["comparisons"].as_array_mut().unwrap().retain(is_known);
    assert_contains(&new, &serde_json::from_str(RESULTS.1).unwrap(), "results");
}

#[test]
fn stored_shards_merge_into_the_stored_results() {
    let folder = folder_with(&SHARDS);
    folder.run("--merge out").exits(1, STORED_FAILURE);
    assert_has_the_stored_results(&folder);
}

#[test]
fn a_stored_shard_merges_with_a_new_one() {
    let folder = folder_with(&SHARDS[1..]);
    folder.run("--shard 1/2 --out out").succeeds();
    folder.run("--merge out").exits(2, "another build");
    folder.run("--merge out --mix-builds").exits(1, STORED_FAILURE);
    assert_has_the_stored_results(&folder);
}

#[test]
fn a_stored_unfinished_run_goes_on() {
    let folder = folder_with(&[JOURNAL]);
    folder.run("--out out --resume").exits(2, "another build");
    folder
        .run("--out out --resume --mix-builds")
        .exits(1, "resuming after 4 finished replications")
        .exits(1, STORED_FAILURE);
    assert_has_the_stored_results(&folder);
}

#[test]
fn a_new_run_writes_every_field_of_the_stored_results() {
    let folder = folder_with(&[]);
    folder.run("--out out").exits(1, STORED_FAILURE);
    assert_has_the_stored_results(&folder);
}

#[test]
fn stored_results_are_kept() {
    let folder = folder_with(&[RESULTS]);
    folder.run("--out out --only 0").exits(0, "out keeps its earlier results");
    assert_eq!(folder.read("out/results.json"), RESULTS.1);
}

#[test]
fn stored_shards_get_the_totals_of_transitions_from_their_edges() {
    let total = |files, runs: &[&str]| {
        let folder = folder_with(files);
        runs.iter().for_each(|arguments| drop(folder.run(arguments)));
        let summary = folder.read("out/summary.csv");
        summary
            .lines()
            .find(|line| line.starts_with("slow,Oven: Bake transitions,4,5.0,"))
            .map(String::from)
    };
    let new = total(&[], &["--out out"]);
    assert!(new.is_some());
    assert_eq!(total(&SHARDS, &["--merge out"]), new);
    assert_eq!(total(&SHARDS[1..], &["--shard 1/2 --out out", "--merge out --mix-builds"]), new);
}
