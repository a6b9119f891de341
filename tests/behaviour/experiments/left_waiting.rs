//! A waiting time that leaves out requests says so, in the table and in the report.

use statechart::prelude::*;

use super::program::{Folder, act_as_program};
use crate::report::{assert_says, section};

#[derive(Agent)]
struct Desk;

impl AgentResource for Desk {}

/// A customer comes at each whole time, and the run ends at 99.5.
fn desk(replication: &Replication, service: fn(f64) -> f64) -> Model<()> {
    let mut model = replication.model(());
    let desk = model.add_single_resource(Desk, None);
    model.record(desk);
    for arrival in (0..100).map(f64::from) {
        model.process(async move |p| {
            p.delay(arrival).await;
            let _held = p.seize(desk, 1).await;
            p.delay(service(arrival)).await;
        });
    }
    model
}

fn experiment() -> Experiment<'static, ()> {
    Experiment::new("desk")
        .length(99.5)
        .replications(2)
        .scenario("calm", |run| desk(run, |_| 0.5))
        .scenario("stuck", |run| desk(run, |arrival| if arrival < 9.0 { 0.5 } else { 1e3 }))
        .scenario("busy", |run| desk(run, |arrival| if arrival == 0.0 { 1.75 } else { 1.0 }))
}

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(experiment());
}

#[test]
fn the_table_has_a_footnote() {
    let table = Folder::for_program("left_waiting").run("--full-table").succeeds().printed;
    let parts: Vec<_> = table.split("Scenario ").collect();
    let note = "* Desk#0: waiting time leaves out";
    assert!(!parts[1].contains('*'), "{table}");
    assert_says(parts[2], "Desk#0: waiting time * ");
    assert_says(
        parts[2],
        &format!("{note} 90 requests still waiting at the end, the oldest for 89.5"),
    );
    assert_says(parts[2], "MISLEADING");
    assert_says(parts[3], &format!("{note} 1 requests"));
    assert!(!parts[3].contains("MISLEADING"), "{table}");
    assert_says(parts[4], "Desk#0: waiting time * ");
}

#[test]
fn the_report_marks_each_and_calls_out_the_one_that_misleads() {
    let page = experiment().run().unwrap().to_html();
    let findings = section(&page, "findings");
    assert_says(&findings, "waiting time : 90 per replication, the oldest for 89.5, in stuck");
    assert!(!findings.contains("busy"), "{findings}");
    let resources = section(&page, "resources");
    assert_says(&resources, "waiting time 0 0 leaves out 90 still waiting");
    assert_says(&resources, "leaves out 1 still waiting");
    assert_says(&section(&page, "differences"), "waiting time leaves out requests");
}

#[test]
fn a_search_says_so_if_the_best_only_looks_good() {
    let search = experiment().select(["busy", "stuck"]).minimise("Desk#0: waiting time", 0.1);
    let best = section(&search.run().unwrap().to_html(), "best");
    assert_says(&best, "The best scenario is stuck.");
    assert_says(&best, "But beware: its Desk#0: waiting time leaves out");
}
