//! Nothing that has finished is replaced by less.

use std::fs;

use super::program::{Folder, MISHAP};

const JOURNAL: &str = "out/run.jsonl.unfinished";

/// `out` and `whole` have the same results.
fn with_results() -> Folder {
    let folder = Folder::new();
    folder.run("--out out").succeeds();
    folder.run("--out whole").succeeds();
    folder
}

fn killed() -> Folder {
    let folder = Folder::new();
    folder.run_with("--threads 1 --out out", &[(MISHAP, "kill")]).exits(9, "");
    folder
}

#[test]
fn partial_results_go_beside_whole_ones() {
    for (arguments, mishap, status) in [
        ("", "panic", 1),
        ("--replications 20", "panic", 1),
        ("--threads 1", "interrupt", 130),
        ("--only 3", "", 0),
    ] {
        let folder = with_results();
        let outcome = folder.run_with(&format!("--out out {arguments}"), &[(MISHAP, mishap)]);
        outcome.exits(status, "out keeps its earlier results");
        folder.assert_same("out", "whole");
        assert_eq!(folder.names("out/partial-1"), folder.names("whole"));
    }
}

#[test]
fn partial_results_do_not_replace_better_partial_ones() {
    let (folder, mishap) = (with_results(), [(MISHAP, "panic")]);
    folder.run_with("--out out", &mishap).exits(1, "partial-1");
    for _ in 0..2 {
        folder.run_with("--out out --only 3", &mishap).exits(1, "partial-2");
    }
    folder.run_with("--out failed", &mishap).exits(1, "");
    folder.assert_same("out/partial-1", "failed");
}

#[test]
fn a_smaller_or_different_run_moves_the_earlier_results_aside() {
    for arguments in [
        "--replications 2",
        "--replications 2 --resume",
        "--scenario fast",
        "--length 9",
        "--seed 1",
    ] {
        let folder = with_results();
        folder.run(&format!("--out out {arguments}")).exits(0, "earlier results have moved");
        folder.assert_same("out/earlier-1", "whole");
        folder.run(&format!("--out new {arguments}")).succeeds();
        folder.assert_same("out", "new");
    }
}

#[test]
fn the_same_run_or_a_larger_one_replaces_them() {
    let folder = with_results();
    for arguments in ["", "--replications 7"] {
        folder.run(&format!("--out out {arguments}")).succeeds();
        assert_eq!(folder.names("out"), folder.names("whole"));
    }
}

#[test]
fn files_that_cannot_be_judged_are_kept() {
    let folder = with_results();
    folder.edit("out/results.json", |_| "notes".into());
    folder.run("--out out").succeeds();
    assert_eq!(folder.read("out/earlier-1/results.json"), "notes");
}

#[test]
fn a_shard_is_not_replaced_by_less_either() {
    let folder = Folder::new();
    folder.run("--shard 1/1 --out out").succeeds();
    let first = folder.read("out/shard-1-of-1.jsonl");
    folder.run_with("--shard 1/1 --out out", &[(MISHAP, "panic")]).exits(1, "partial-1");
    assert_eq!(folder.read("out/shard-1-of-1.jsonl"), first);
    folder.run("--shard 1/1 --out out --replications 2 --resume").succeeds();
    assert_eq!(folder.read("out/earlier-1/shard-1-of-1.jsonl"), first);
}

#[test]
fn resuming_refuses_a_count_that_would_drop_finished_replications() {
    let folder = killed();
    let journal = folder.read(JOURNAL);
    folder.run("--out out --resume --replications 3").exits(2, "give --replications 4 or more");
    folder
        .run("--out out --resume --replications 2 --precision =1+1=9 --max-replications 3")
        .exits(2, "give --max-replications 4 or more");
    assert_eq!(folder.read(JOURNAL), journal);
    folder.run("--out out --resume --replications 4").exits(0, "after 7 finished");
}

#[test]
fn resuming_with_an_easier_precision_keeps_all_that_had_finished() {
    let folder = Folder::new();
    // A file in the way of the results leaves the journal behind.
    fs::create_dir_all(folder.path().join("out/summary.csv")).unwrap();
    folder.run("--out out --replications 130").exits(1, "cannot replace");
    fs::remove_dir(folder.path().join("out/summary.csv")).unwrap();
    folder.run("--out out --resume --precision =1+1=9").succeeds();
    assert!(folder.read("out/summary.csv").contains("slow,'=1+1,130,"));
}

#[test]
fn any_one_damaged_line_of_a_journal_costs_at_most_itself() {
    let folder = killed();
    folder.run("--out whole").succeeds();
    let journal = folder.read(JOURNAL);
    let kinds: [fn(&str) -> String; 2] = [
        |line| line[..line.len() / 2].into(),
        |line| line.replacen(":0", ":7", 1).replace(",0.", ",1."),
    ];
    for (place, line) in journal.lines().enumerate() {
        for damage in kinds {
            let mut lines: Vec<_> = journal.lines().map(String::from).collect();
            lines[place] = damage(line);
            fs::write(folder.path().join(JOURNAL), lines.join("\n") + "\n").unwrap();
            let kept = if line.contains(r#"{"replication":"#) { 6 } else { 7 };
            folder
                .run("--out out --resume")
                .exits(0, &format!("line {}: ", place + 1))
                .exits(0, &format!("after {kept} finished"));
            folder.assert_same("out", "whole");
        }
    }
}

#[test]
fn a_shard_that_went_on_from_a_damaged_journal_merges() {
    let folder = Folder::new();
    folder.run_with("--threads 1 --shard 1/1 --out out", &[(MISHAP, "kill")]).exits(9, "");
    folder
        .edit("out/shard-1-of-1.jsonl.unfinished", |text| text.replacen("replication\"", "\0", 1));
    folder.run("--shard 1/1 --out out --resume").exits(0, "after 6 finished");
    folder.run("--merge out").succeeds();
    folder.run("--out whole").succeeds();
    folder.assert_same("out", "whole");
}
