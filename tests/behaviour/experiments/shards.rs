//! One experiment on many machines.

use std::fs;

use super::program::{Folder, MISHAP};

const SECOND: &str = "out/shard-2-of-3.jsonl";

fn three_shards() -> Folder {
    let folder = Folder::new();
    for number in 1..=3 {
        folder.run(&format!("--shard {number}/3 --out out")).succeeds();
    }
    folder
}

#[test]
fn a_merge_gives_exactly_the_result_of_one_machine() {
    let folder = three_shards();
    let whole = folder.run("--out whole").succeeds();
    assert_eq!(folder.run("--merge out").succeeds().printed, whole.printed);
    folder.assert_same("out", "whole");
    folder.run("--merge out --out elsewhere").succeeds();
    folder.assert_same("elsewhere", "whole");
}

#[test]
fn a_shard_may_have_nothing_to_do() {
    let folder = Folder::new();
    for share in ["--shard 1/2 --out out", "--shard 2/2 --out out", "--out whole"] {
        folder.run(&format!("--replications 1 {share}")).succeeds();
    }
    folder.run("--merge out").succeeds();
    folder.assert_same("out", "whole");
}

#[test]
fn missing_and_unfinished_shards_are_named() {
    let folder = Folder::new();
    folder.run("--shard 3/3 --out out").succeeds();
    folder.run_with("--shard 1/3 --out out --threads 1", &[(MISHAP, "kill")]).exits(9, "");
    folder
        .run("--merge out")
        .exits(2, "shard-1-of-3.jsonl is unfinished")
        .exits(2, "shard-2-of-3.jsonl is missing: run --shard 2/3");

    folder.run("--shard 1/3 --out out --resume").exits(0, "after 3 finished");
    folder.run("--shard 2/3 --out out --resume").succeeds();
    folder.run("--merge out").succeeds();
    folder.run("--out whole").succeeds();
    folder.assert_same("out", "whole");
}

#[test]
fn resuming_runs_a_finished_shard_again_only_if_its_settings_differ() {
    let (folder, mishap) = (three_shards(), [(MISHAP, "kill")]);
    folder.run_with("--shard 1/3 --out out --resume", &mishap).exits(0, "has already finished");
    folder.run_with("--shard 1/3 --out out --resume --seed 1", &mishap).exits(9, "");
}

#[test]
fn a_repeated_shard_is_named() {
    let folder = three_shards();
    fs::copy(folder.path().join(SECOND), folder.path().join("out/shard-copy.jsonl")).unwrap();
    folder
        .run("--merge out")
        .exits(2, "shard 2/3 is repeated, in shard-2-of-3.jsonl and shard-copy.jsonl");
}

#[test]
fn the_shard_that_does_not_match_is_named() {
    let folder = three_shards();
    folder.run("--shard 1/3 --out out --seed 8").succeeds();
    folder.run("--shard 1/2 --out out").succeeds();
    folder
        .run("--merge out")
        .exits(2, "shard-1-of-3.jsonl does not match shard-2-of-3.jsonl: seed is 8, not 0")
        .exits(2, "shard-1-of-2.jsonl does not match shard-2-of-3.jsonl: it is one of 2 shards");
    assert!(!folder.names("out").contains(&"summary.csv".into()));
}

#[test]
fn a_shard_from_another_build_is_taken_only_on_request() {
    let folder = three_shards();
    folder.edit(SECOND, |text| text.replace(r#""build":""#, r#""build":"other"#));
    folder.run("--merge out").exits(2, "another build of the program made it");
    folder.run("--merge out --mix-builds").succeeds();
}

#[test]
fn a_damaged_shard_is_named_with_what_is_wrong() {
    let folder = three_shards();
    // Each thread numbers its own outlines, and a line of the other run has to fit these.
    folder.run("--shard 2/3 --out out --threads 1").succeeds();
    let intact = folder.read(SECOND);
    let (before_last, _) = intact.trim_end().rsplit_once('\n').unwrap();
    folder.run("--shard 2/3 --out other --seed 2 --threads 1").succeeds();
    let other = folder.read("other/shard-2-of-3.jsonl");
    let other_seed = other.lines().last().unwrap();
    for (text, fault) in [
        (String::new(), "it is empty"),
        (intact.replace(",0.0", ",0.1"), "has been changed since"),
        (before_last.into(), "it lacks replication"),
        (intact[..intact.len() - 9].into(), "it is damaged"),
        (format!("{intact}{other_seed}"), "twice"),
        (intact.replace(r#""version":1"#, r#""version":2"#), "has version 2"),
        (intact.replace(r#""number":2,"of""#, r#""number":1,"of""#), "does not belong"),
        (intact.replace(r#""samples":4"#, r#""samples":5"#), "do not fit"),
        (intact.replace(r#""values":["#, r#""values":[1,"#), "has been changed since"),
        (intact.replace(r#""to":2"#, r#""to":3"#), "has been changed since"),
        (intact.replace(r#""scenario":1"#, r#""scenario":2"#), "has been changed since"),
    ] {
        folder.edit(SECOND, |_| text);
        folder.run("--merge out").exits(2, "shard-2-of-3.jsonl cannot be used").exits(2, fault);
    }
    folder.edit(SECOND, |_| format!("\u{feff}{}\r\n", intact.replace('\n', "\r\n")));
    folder.run("--merge out").succeeds();
}

#[test]
fn a_failure_in_a_shard_is_the_merges_too() {
    let (folder, mishap) = (three_shards(), [(MISHAP, "panic")]);
    let failure = "replication 3 of scenario `fast`";
    fs::remove_file(folder.path().join("out/shard-1-of-3.jsonl")).unwrap();
    folder.run_with("--shard 1/3 --out out", &mishap).exits(1, failure);
    folder.run("--merge out").exits(1, failure);
    folder.run_with("--out whole", &mishap).exits(1, failure);
    folder.assert_same("out", "whole");
}
