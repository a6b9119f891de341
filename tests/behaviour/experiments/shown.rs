//! `report.html` and `--trace`.

use super::program::{Folder, MISHAP, experiment};
use crate::timeline::tracks_in;

fn tracks(folder: &Folder, file: &str) -> Vec<String> {
    tracks_in(folder.read(file).as_bytes())
}

#[test]
fn out_writes_the_report_and_its_options_give_the_same_again() {
    let folder = Folder::new();
    folder.run("--out out --seed 5 --scenario fast").succeeds();
    let report = folder.read("out/report.html");
    assert_eq!(report, experiment().seed(5).select(["fast"]).run().unwrap().to_html());
    let (_, options) = report.split_once("<pre><code>").unwrap();
    let (options, _) = options.split_once('<').unwrap();
    folder.run(&format!("--out again {options}")).succeeds();
    folder.assert_same("again", "out");
}

#[test]
fn the_report_names_a_failed_replication() {
    let folder = Folder::new();
    folder.run_with("--out out", &[(MISHAP, "panic")]).exits(1, "burst");
    let report = folder.read("out/report.html");
    assert!(
        report.contains("replication 3 of scenario `fast` with seed 0 failed: panicked: burst")
    );
    assert!(report.contains("Means of 5 to 6 replications"));
}

#[test]
fn a_trace_shows_the_first_replication_to_its_end_and_changes_no_result() {
    let folder = Folder::new();
    let traced = folder.run("--length 30 --trace new/all.json");
    let traced = traced.exits(0, "replication 0 of scenario `slow`");
    assert_eq!(traced.printed, folder.run("--length 30").succeeds().printed);
    let all = tracks(&folder, "new/all.json");
    assert!(!all.is_empty() && all.iter().all(|track| track.ends_with(" 30)")), "{all:?}");

    let alone = |number| {
        folder
            .run(&format!("--length 30 --scenario slow --only {number} --trace one.json"))
            .succeeds();
        tracks(&folder, "one.json")
    };
    assert_eq!(alone(0), all);
    assert_ne!(alone(1), all);
}

#[test]
fn agents_are_chosen_by_type_or_number_and_an_unknown_one_is_an_error() {
    let folder = Folder::new();
    let chosen = |name| {
        folder.run(&format!("--trace t.json --trace-agent {name}")).succeeds();
        tracks(&folder, "t.json")
    };
    assert_eq!(chosen("Pump#1"), [chosen("Pump").remove(1)]);
    folder.run("--trace t.json --trace-agent Pmup").exits(1, "`Pmup` matches no agent");
}

#[test]
fn a_panic_leaves_a_complete_trace() {
    let folder = Folder::new();
    let arguments = "--scenario fast --only 3 --trace t.json";
    folder.run_with(arguments, &[(MISHAP, "panic")]).exits(1, "burst");
    assert!(tracks(&folder, "t.json")[0].starts_with("Pump#0: "));
}

#[test]
fn a_trace_that_cannot_be_made_is_refused_before_the_run() {
    let folder = Folder::new();
    folder.run("--trace .").exits(2, "cannot create .");
    folder.run("--trace t.json --shard 1/2 --out out").exits(2, "--shard cannot --trace");
    folder.run("--trace t.json --merge out").exits(2, "cannot be used with");
    folder.run("--trace-agent Pump").exits(2, "--trace <FILE>");
}
