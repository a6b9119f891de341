//! Parameters that are set and varied without recompiling.

use std::collections::BTreeSet;
use std::fs;

use serde::{Deserialize, Serialize};
use statechart::experiment::Results;
use statechart::prelude::*;

use super::program::{Folder, MISHAP, act_as_program};

#[derive(Serialize, Deserialize, PartialEq)]
struct Ward {
    doctors: u8,
    wait: f64,
    patience: f64,
    share: f32,
    order: Order,
    is_open: bool,
    beds: Option<u32>,
    shifts: [u32; 2],
    value: String,
}

#[derive(Serialize, Deserialize, PartialEq)]
enum Order {
    Arrival,
    Urgency,
}

/// Its cost is 100 for each doctor, and the wait.
fn ward() -> Experiment<'static, ()> {
    let defaults = Ward {
        doctors: 3,
        wait: 1.5,
        patience: f64::INFINITY,
        share: 0.1,
        order: Order::Arrival,
        is_open: true,
        beds: None,
        shifts: [8, 4],
        value: "=x".into(),
    };
    Experiment::new("ward").length(1.0).replications(2).parameters(defaults).scenario(
        "today",
        |run| {
            let (ward, mut model) = (run.parameters::<Ward>(), run.model(()));
            model.record_value("cost", 100.0 * f64::from(ward.doctors) + ward.wait);
            match &*std::env::var(MISHAP).unwrap_or_default() {
                "kill" if run.number() == 1 => std::process::exit(9),
                "panic" if ward.doctors == 4 => panic!("no room"),
                _ => model,
            }
        },
    )
}

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(ward().vary("doctors", [3]));
}

fn costs(results: &Results) -> Vec<(&str, f64)> {
    let scenarios = results.scenarios.iter();
    scenarios.map(|one| (&*one.name, one.estimate("cost").unwrap().mean.unwrap())).collect()
}

fn folder() -> Folder {
    Folder::for_program("parameters")
}

/// The scenarios of a run, as `summary.csv` has them.
fn scenarios(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.run(&format!("--out out {arguments}")).succeeds();
    let summary = folder.read("out/summary.csv");
    summary.lines().filter_map(|line| Some(line.split_once(",cost,")?.0.replace('"', ""))).collect()
}

#[test]
fn each_combination_is_a_scenario() {
    assert_eq!(costs(&ward().set("wait", 7).run().unwrap()), [("today", 307.0)]);
    let results = ward().vary("doctors", 1..=2).vary("wait", [5.0, 0.5]).run().unwrap();
    assert_eq!(
        costs(&results),
        [
            ("doctors=1, wait=5", 105.0),
            ("doctors=1, wait=0.5", 100.5),
            ("doctors=2, wait=5", 205.0),
            ("doctors=2, wait=0.5", 200.5)
        ]
    );
    assert_eq!(results.settings.parameters[1].value(3), "0.5");
}

#[test]
fn named_scenarios_are_each_varied_and_can_be_selected_by_either_name() {
    let two = || ward().scenario("closed", |run| run.model(())).vary("doctors", 1..=2);
    let names =
        |selection: &[&str]| two().select(selection.to_vec()).run().unwrap().settings.scenarios;
    assert_eq!(
        names(&["closed", "today, doctors=2"]),
        ["closed, doctors=1", "closed, doctors=2", "today, doctors=2"]
    );
}

#[test]
fn flags_override_the_code_and_every_parameter_is_a_column() {
    let folder = folder();
    let sets =
        "--set doctors=4 --set order=Urgency --set Is-Open=FALSE --set shifts.1=6 --set beds=2";
    assert_eq!(scenarios(&folder, sets), ["today"]);
    let columns =
        "doctors,wait,patience,share,order,is_open,beds,shifts.0,shifts.1,parameter.value";
    let values = "4,1.5,inf,0.1,Urgency,FALSE,2,8,6,'=x";
    let expected = format!("std_dev,{columns}\ntoday,cost,2,401.5,0.0,0.0,{values}\n");
    assert!(
        folder.read("out/summary.csv").contains(&expected),
        "{}",
        folder.read("out/summary.csv")
    );
    assert!(
        folder.read("out/replications.csv").contains(&format!("today,cost,1,401.5,{values}\n"))
    );

    scenarios(&folder, "--vary doctors=1,2");
    assert!(
        folder
            .read("out/comparisons.csv")
            .contains("cost,2,100.0,0.0,TRUE,2,1.5,inf,0.1,Arrival,TRUE,,8")
    );
    assert!(
        folder
            .run("--help")
            .succeeds()
            .printed
            .contains("  doctors=3\n  wait=1.5\n  patience=inf\n")
    );
}

#[test]
fn ranges_and_lists_give_exactly_their_values() {
    let folder = folder();
    for (values, expected) in [
        ("2..=4", "2 3 4"),
        ("-1..1", "-1 0"),
        ("0.1..=0.3:0.1", "0.1 0.2 0.3"),
        ("0..0.9:0.3", "0 0.3 0.6"),
        ("1e3,2.50", "1000 2.5"),
    ] {
        let names = scenarios(&folder, &format!("--set doctors=1 --vary wait={values}"));
        assert_eq!(names.join(" ").replace("wait=", ""), expected);
    }
}

#[test]
fn a_space_filling_sample_has_one_point_in_each_slice_of_each_range() {
    let experiment = ward()
        .vary_between("wait", 0.0..=10.0)
        .vary("doctors", 1..=5)
        .vary_between("beds", 1.0..=20.0);
    let parameters = experiment.space_filling(20).run().unwrap().settings.parameters;
    let slices = |parameter: usize, width: f64| {
        let slice = |at| (parameters[parameter].value(at).parse::<f64>().unwrap() / width) as u32;
        (0..20).map(slice).collect::<BTreeSet<_>>()
    };
    assert_eq!(slices(1, 0.5), (0..20).collect());
    assert_eq!(slices(0, 1.0), (1..=5).collect());
    assert_eq!(slices(6, 1.0), (1..=20).collect());
}

#[test]
fn bad_names_and_values_get_a_clear_message() {
    let folder = folder();
    for (arguments, message) in [
        ("--set docters=4", "no parameter `docters`; the nearest is `doctors`"),
        ("--set doctors=2.5", "`doctors` cannot be `2.5`; it takes a whole number"),
        ("--set doctors=300", "u8"),
        ("--set wait=nan", "it takes a number"),
        ("--set order=Random", "expected `Arrival` or `Urgency`"),
        ("--set wait=1 --vary wait=2,3", "`wait` is given twice"),
        ("--vary wait=2,2.0", "is named twice"),
        ("--vary wait=0.5..2", "needs a step"),
        ("--vary wait=5..2", "varied over no value"),
        ("--vary wait=0..1e18", "100000 is the most"),
        ("--vary wait=0..1000 --vary beds=0..1000", "1000000 scenarios"),
        ("--set doctors=1 --space-filling 5", "a parameter that is varied"),
        ("--design none.csv", "cannot read none.csv"),
    ] {
        folder.run(arguments).exits(2, message);
    }
    Folder::new().run("--set x=1").exits(2, "has no parameters");
}

#[test]
fn a_field_that_serde_would_lose_is_refused() {
    #[derive(Serialize, Deserialize, PartialEq)]
    struct Partly {
        #[serde(skip)]
        rate: f64,
    }
    let error = ward().parameters(Partly { rate: 2.0 }).run().unwrap_err().to_string();
    assert!(error.contains("is a field skipped"), "{error}");
}

fn designs(text: &str) -> Result<Results, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    ward().design_file(file.path()).run().map_err(|error| error.to_string())
}

#[test]
fn a_design_file_reads_the_same_however_it_was_saved() {
    for text in [
        "scenario,doctors,wait,Notes\nlean,2,0.5,cheap\n,4,10\n",
        "\u{feff}Scenario;Doctors;Wait\r\nlean;2;0,5\r\n;;\r\n;4,0;10\r\n",
        "Rosters, for May\n\n wait , DOCTORS ,scenario,\n\"0,5\",2,lean,\n\n10,4\n",
        "scenario\tdoctors\twait\rlean\t2\t.5\r\t4\t1e1",
    ] {
        let results = designs(text).unwrap();
        let [(name, first), (_, second)] = costs(&results)[..] else { panic!("{text}") };
        assert_eq!((name, first, second), ("lean", 200.5, 410.0), "{text}");
    }
    assert_eq!(costs(&designs("wait\n2,5\n").unwrap()), [("wait=2.5", 302.5)]);
}

#[test]
fn a_fault_in_a_design_file_is_named_with_its_place() {
    for (text, message) in [
        (
            "doctors,wiat\n1,2\n",
            "line 1, column 2: there is no parameter `wiat`; the nearest is `wait`",
        ),
        ("doctors,wait\r\n\r\n1,2\r\n\r\n2,soon\r\n", "line 5, column 2: `wait` cannot be `soon`"),
        ("doctors,wait\n1,\n", "line 2, column 2"),
        ("doctors,wait\n1,2,5\n", "column 3: `5` has no heading"),
        ("doctors;wait\n1;1.250\n", "could be 1250 or a fraction"),
        ("scenario,wait\na,1\nTotal,1\n", "line 3, column 1: a total is not data"),
        ("wait,wait\n1,2\n", "is there twice"),
        ("doctors\n", "no row below the header"),
        ("\n", "is empty"),
    ] {
        let error = designs(text).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn resuming_and_merging_refuse_other_values_however_they_are_given() {
    let folder = folder();
    fs::write(folder.path().join("d.csv"), "scenario,wait\na,1\nb,2\n").unwrap();
    folder.run_with("--out out --design d.csv --threads 1", &[(MISHAP, "kill")]).exits(9, "");
    folder.run("--out out --resume --design d.csv --set beds=1").exits(2, "`beds` is none, not 1");
    folder.run("--out shards --design d.csv --shard 1/2").succeeds();
    fs::copy(folder.path().join("d.csv"), folder.path().join("copy.csv")).unwrap();
    folder.edit("d.csv", |text| text.replace('2', "3"));
    folder.run("--out out --resume --design d.csv").exits(2, "`wait` is 2, not 3");
    folder.run("--out out --resume --design copy.csv").exits(0, "after 2 finished");
    folder.run("--out shards --design d.csv --shard 2/2").succeeds();
    folder.run("--merge shards").exits(2, "the parameter `wait`");
}

#[test]
fn the_commands_that_repeat_a_run_include_them() {
    let (folder, mishap) = (folder(), [(MISHAP, "panic")]);
    let outcome = folder.run_with("--vary doctors=3..=4 --set wait=9 --out out", &mishap);
    let again = outcome.said.split("just that one: pumps ").nth(1).unwrap().lines().next().unwrap();
    let repeated = folder.run_with(&again.replace('\'', ""), &mishap).exits(1, "`doctors=4`");
    assert!(repeated.printed.contains("wait=9"));

    let report = folder.read("out/report.html");
    let options = report.split("<pre><code>").nth(1).unwrap().split('<').next().unwrap();
    folder.run_with(&format!("--out again {}", options.replace('\'', "")), &mishap).exits(1, "");
    folder.assert_same("again", "out");
}

#[test]
fn a_sweep_is_shown_with_a_row_for_each_scenario() {
    let folder = folder();
    let table = folder.run("--vary doctors=1..=9 --vary wait=1..=5 --out out").succeeds().printed;
    assert!(
        table.lines().count() < 42 && table.contains("605 ± 0             2\nAnd 15 more"),
        "{table}"
    );
    let report = folder.read("out/report.html");
    assert!(
        report.contains("<table class=\"heat\">") && report.contains("show 4 of the 45 scenarios")
    );
    let full = folder.run("--vary doctors=1,2 --full-table").succeeds().printed;
    assert!(full.contains("Scenario doctors=2 minus doctors=1"), "{full}");
    folder.run("--vary doctors=1..=3 --vary wait=1,2 --out few").succeeds();
    assert!(folder.read("few/report.html").contains("cost by doctors"));
}

#[test]
fn the_overview_of_a_sweep_shows_resources_before_the_details_of_a_store() {
    #[derive(Serialize, Deserialize, PartialEq)]
    struct Line {
        room: usize,
    }

    #[derive(Agent)]
    struct Oven;
    impl AgentResource for Oven {}

    let experiment = Experiment::new("line").length(5.0).parameters(Line { room: 1 });
    let experiment = experiment.vary("room", [1, 2]).scenario("line", |replication| {
        let mut model = replication.model(());
        let trays = model.add_store::<()>("trays", replication.parameters::<Line>().room);
        let oven = model.add_resource(Oven, None, 1);
        model.counter("orders: waiting to put");
        model.record(trays);
        model.record(oven);
        model
    });
    let report = experiment.run().unwrap().to_html();
    let (_, overview) = report.split_once("<table").unwrap();
    let (overview, _) = overview.split_once("</table>").unwrap();
    let place = |name| overview.find(name).unwrap_or_else(|| panic!("no {name} in {overview}"));
    assert!(place("orders: waiting to put") < place("Oven#0: utilisation"));
    assert!(place("Oven#0: utilisation") < place("trays: contents"));
}
