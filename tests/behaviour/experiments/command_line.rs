//! Flags, the table, the files, and runs that do not go well.

use serde_json::{Value, json};

use super::program::{Folder, MISHAP, experiment};

const BROKEN: &str = "Pump: Wear.Broken share";

fn results(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("out/results.json")).unwrap()
}

fn row<'a>(table: &'a str, start: &str) -> &'a str {
    let row = table.lines().find_map(|line| line.strip_prefix(start));
    row.unwrap_or_else(|| panic!("no row begins with {start} in\n{table}"))
}

#[test]
fn flags_change_the_settings_and_every_bit_reaches_the_files() {
    let folder = Folder::new();
    folder.run("--replications 4 --length 30 --warm-up 2.5 --seed 11 --threads 3 --scenario fast --out out").succeeds();
    let expected = experiment().replications(4).length(30.0).warm_up(2.5).seed(11).select(["fast"]);
    let expected = expected.run().unwrap();
    let broken = expected.scenarios[0].statistics.get(BROKEN).unwrap();
    let (mean, half_width) = (broken.estimate.mean.unwrap(), broken.estimate.half_width.unwrap());

    let summary = folder.read("out/summary.csv");
    assert!(summary.starts_with("scenario,statistic,replications,mean,half_width,"));
    assert!(
        row(&summary, &format!("fast,{BROKEN},")).starts_with(&format!("4,{mean},{half_width},"))
    );
    let replications = folder.read("out/replications.csv");
    assert_eq!(row(&replications, &format!("fast,{BROKEN},2,")).parse().ok(), broken.values[2]);

    let json = results(&folder);
    assert_eq!((&json["version"], &json["settings"]["seed"]), (&json!(1), &json!(11)));
    let state = &json["scenarios"][0]["statistics"]["agents"][0]["charts"][0]["states"][2];
    assert_eq!((&state["name"], &state["share"]["mean"]), (&json!("Broken"), &json!(mean)));
    let is_left_over = |name: &String| name.ends_with(".tmp") || name.ends_with(".unfinished");
    assert!(!folder.names("out").iter().any(is_left_over));
}

#[test]
fn names_stay_text_and_what_is_absent_stays_empty() {
    let folder = Folder::new();
    folder.run("--out out").succeeds();
    let summary = folder.read("out/summary.csv");
    assert!(row(&summary, "slow,'=1+1,").starts_with("6,"));
    assert_eq!(row(&summary, "slow,'May 5,"), "1,3.0,,");
    assert_eq!(row(&summary, "slow,never,"), "0,,,");
    assert_eq!(row(&folder.read("out/replications.csv"), "slow,'May 5,0,"), "");
    assert_eq!(row(&folder.read("out/comparisons.csv"), "fast,slow,'May 5,"), "1,0.0,,FALSE");
    assert_eq!(results(&folder)["scenarios"][0]["statistics"]["measures"][0]["name"], "=1+1");
}

#[test]
fn the_table_is_aligned_and_nothing_else_is_printed() {
    let outcome = Folder::new().run("").succeeds();
    assert_eq!(outcome.said, "");
    let table = outcome.printed.split("Scenario slow\n").nth(1).unwrap();
    let rows: Vec<_> = table.lines().take_while(|line| !line.is_empty()).collect();
    assert!(rows.len() > 5 && rows.iter().all(|row| row.len() == rows[0].len()), "{table}");
    assert_eq!(row(table, " never").split_whitespace().collect::<Vec<_>>(), ["absent", "0"]);
    assert!(outcome.printed.contains("Scenario fast minus slow\n"));
}

#[test]
fn bad_values_get_a_clear_message_and_write_nothing() {
    let folder = Folder::new();
    for (arguments, message) in [
        ("--replications 0", "replications is 0, but must be from 1"),
        ("--replications -3", "expected a whole number"),
        ("--length 8h", "expected a number without a unit"),
        ("--length nan", "expected a number without a unit"),
        ("--length -1", "the length is -1, but must be positive"),
        ("--length 4", "the warm-up is 5, but must be at least 0 and less than the length, 4"),
        ("--threads 0", "--threads"),
        ("--scenario quick", "slow, fast"),
        ("--shard 0/4", "K from 1 to N"),
        ("--shard 5/4", "K from 1 to N"),
        ("--shard 1/2 --precision never=1", "cannot run to a precision"),
        ("--precision 5%", "expected a statistic, `=` and a half-width"),
        ("--max-replications 9", "needs --precision"),
        ("--merge shards --seed 1", "cannot be used with"),
        ("--merge shards", "cannot read the folder shards"),
    ] {
        folder.run(&format!("--out out {arguments}")).exits(2, message);
    }
    folder.run("--shard 1/2").exits(2, "needs --out DIR");
    assert_eq!(folder.names("."), [""; 0]);
}

#[test]
fn a_folder_that_cannot_be_written_is_found_before_the_run() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("out"), "a file").unwrap();
    folder.run_with("--out out", &[(MISHAP, "kill")]).exits(2, "cannot create the folder out");
}

#[test]
fn results_that_cannot_be_saved_are_shown_and_kept() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path().join("out/summary.csv")).unwrap();
    let outcome = folder.run("--out out").exits(1, "cannot replace");
    assert!(outcome.printed.contains(BROKEN));
    assert_eq!(folder.names("out"), ["run.jsonl.unfinished", "summary.csv"]);
}

#[test]
fn a_precision_adds_replications_and_says_when_it_is_out_of_reach() {
    let folder = Folder::new();
    folder.run("--precision =1+1=0.1 --out out").succeeds();
    assert_eq!(results(&folder)["is_precise"], true);
    folder
        .run("--precision =1+1=1% --max-replications 8 --out out")
        .exits(0, "has not reached its precision");
    assert!(row(&folder.read("out/summary.csv"), "slow,'=1+1,").starts_with("8,"));
}

#[test]
fn a_panic_says_how_to_run_just_that_replication() {
    let (folder, mishap) = (Folder::new(), [(MISHAP, "panic")]);
    let failure = "replication 3 of scenario `fast` with seed 5 failed: panicked: burst (at tests";
    let outcome = folder.run_with("--seed 5 --out out", &mishap).exits(1, failure);
    assert!(outcome.printed.contains("INCOMPLETE") && outcome.printed.contains(failure));
    assert!(row(&folder.read("out/summary.csv"), &format!("fast,{BROKEN},")).starts_with("5,"));
    assert_eq!(results(&folder)["failures"][0]["replication"], 3);

    let again = row(&outcome.said, "  to run just that one: pumps ");
    assert_eq!(again, "'--scenario=fast' --only 3 --seed 5 --length 50 --warm-up 5");
    folder.run_with(&again.replace('\'', ""), &mishap).exits(1, failure);
}

#[test]
fn a_warning_is_printed_once_and_then_counted() {
    let outcome = Folder::new().run_with("", &[(MISHAP, "warn")]).succeeds();
    assert_eq!(
        outcome.said,
        "WARN a message to a despawned agent was dropped time=50.0 agent=Ghost#0 (scenario `fast`, replication 3)\n\
         WARN 999 more like: a message to a despawned agent was dropped\n"
    );
}

#[test]
fn an_interrupted_run_saves_what_has_finished_and_can_go_on() {
    let folder = Folder::new();
    let outcome =
        folder.run_with("--threads 1 --out out", &[(MISHAP, "interrupt")]).exits(130, "--resume");
    assert!(outcome.printed.contains("INCOMPLETE"));
    assert_eq!(results(&folder)["is_interrupted"], true);
    assert!(row(&folder.read("out/summary.csv"), &format!("fast,{BROKEN},")).starts_with("4,"));

    // Were replication 3 to run again, it would end the program.
    folder.run_with("--out out --resume", &[(MISHAP, "kill")]).exits(0, "after 8 finished");
    folder.run("--out whole").succeeds();
    folder.assert_same("out", "whole");
    assert_eq!(folder.names("out"), folder.names("whole"));
}

#[test]
fn a_killed_run_keeps_its_replications_and_nothing_overwrites_them() {
    let folder = Folder::new();
    folder.run_with("--threads 1 --out out", &[(MISHAP, "kill")]).exits(9, "");
    assert_eq!(folder.names("out"), ["run.jsonl.unfinished"]);
    folder.edit("out/run.jsonl.unfinished", |text| text + r#"{"replication":{"scen"#);

    folder.run("--out out").exits(2, "holds 7 replications of an interrupted run");
    folder.run("--out out --resume --seed 1").exits(2, "seed is 0, not 1");
    folder.run("--out out --resume --replications 9").exits(0, "after 7 finished");
    folder.run("--out whole --replications 9").succeeds();
    folder.assert_same("out", "whole");
}

#[test]
fn the_table_leaves_out_trivial_rows_and_the_files_keep_them() {
    let folder = Folder::new();
    let table = folder.run("--out out --full-table").succeeds().printed;
    let summary = folder.read("out/summary.csv");
    for name in ["Wear share", "Wear mean count", "Wear entries", "dead letters"] {
        assert!(summary.contains(name) && !table.contains(name), "{name}");
    }
    assert!(table.contains("Pump: mean count"), "{table}");
    assert_eq!(
        row(&table, "Left out: "),
        "4 statistics that are always 0 or always 100%. --out writes them all."
    );
}

#[test]
fn the_table_fits_a_screen_unless_the_full_one_is_asked_for() {
    let [short, full] = ["", "--full-table"].map(|flag| Folder::new().run(flag).succeeds().printed);
    assert!(short.lines().count() < 46 && short.contains("Scenario fast minus slow"), "{short}");
    assert!(!short.contains("=1+1 max") && full.contains("=1+1 max"), "{full}");
}

#[test]
fn a_row_that_is_trivial_in_one_scenario_only_is_shown_in_all() {
    let outcome = Folder::new().run_with("", &[(MISHAP, "warn")]).succeeds();
    assert_eq!(outcome.printed.matches("dead letters").count(), 2);
}

#[test]
fn a_signal_that_comes_twice_at_once_is_one_interruption() {
    Folder::new().run_with("--threads 1", &[(MISHAP, "twin signals")]).exits(130, "interrupted");
}

#[test]
#[cfg(unix)]
fn a_later_signal_ends_the_program_at_once() {
    assert_eq!(Folder::new().run_with("--threads 1", &[(MISHAP, "insist")]).status, None);
}

#[test]
fn an_overflow_is_an_error_and_writes_no_results() {
    let folder = Folder::new();
    folder
        .run_with("--out out", &[(MISHAP, "overflow")])
        .exits(1, "`=1+1` in scenario `fast` overflows");
    assert_eq!(folder.names("out"), ["run.jsonl.unfinished"]);
}
