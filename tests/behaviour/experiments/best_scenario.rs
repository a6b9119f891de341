//! The search for the best scenario, on statistics whose means are known.

use rand_xoshiro::Xoshiro256PlusPlus;
use statechart::experiment::{Best, ExperimentError, Results, Verdict};
use statechart::prelude::*;
use statechart::rand::{RngExt, SeedableRng};
use statechart::rand_distr::{Exp1, StandardNormal};

use super::program::{Folder, MISHAP, act_as_program};

struct Draws {
    /// The same in every scenario of a replication.
    shared: f64,
    own: Xoshiro256PlusPlus,
    replication: u64,
}

impl Draws {
    fn normal(&mut self) -> f64 {
        self.own.sample(StandardNormal)
    }
}

/// Scenarios `0`, `1` and so on, whose `cost` and `wait` come from `draw`.
fn designs(count: u64, draw: fn(f64, &mut Draws) -> [f64; 2]) -> Experiment<'static, ()> {
    (0..count).fold(Experiment::new("designs").length(1.0).samples(0).threads(1), |all, design| {
        all.scenario(design.to_string(), move |run| {
            let replication = run.number();
            let stream = |own| {
                Xoshiro256PlusPlus::seed_from_u64(
                    run.settings().seed << 40 | replication << 8 | own,
                )
            };
            let mut draws = Draws {
                shared: stream(255).sample(StandardNormal),
                own: stream(design),
                replication,
            };
            let ([cost, wait], mut model) = (draw(design as f64, &mut draws), run.model(()));
            model.record_value("cost", cost);
            model.record_value("wait", wait);
            model
        })
    })
}

/// The cost has no variance. The cheapest with a wait of at most 7.5 is `3`.
fn rosters() -> Experiment<'static, ()> {
    designs(6, |design, draws| [design, 10.0 - design + draws.normal()])
}

fn chosen(name: &str) -> Option<Best> {
    Some(Best::Scenario(name.into()))
}

fn verdicts(results: &Results) -> Vec<String> {
    results.scenarios.iter().map(|one| one.verdict.as_ref().unwrap().to_string()).collect()
}

#[track_caller]
fn assert_mostly_right(seeds: u64, best: &str, experiment: impl Fn() -> Experiment<'static, ()>) {
    let is_right = |&seed: &u64| experiment().seed(seed).run().unwrap().best == chosen(best);
    let right = (0..seeds).filter(is_right).count() as u64;
    assert!(right * 100 >= seeds * 95, "{right} of {seeds}");
}

#[test]
fn it_is_right_as_often_as_it_claims_when_all_others_are_just_worse() {
    assert_mostly_right(500, "2", || {
        let experiment = designs(4, |design, draws| {
            [f64::from(design == 2.0) + draws.shared + 1.5 * draws.normal(), 0.0]
        });
        experiment.maximise("cost", 1.0)
    });
}

#[test]
fn and_when_cheaper_ones_are_just_infeasible() {
    assert_mostly_right(200, "3", || rosters().minimise("cost", 0.5).at_most("wait", 7.5, 0.5));
}

#[test]
fn and_when_what_is_limited_is_skewed() {
    assert_mostly_right(300, "1", || {
        let experiment = designs(2, |design, draws| {
            [design, (1.2 - 0.4 * design) * draws.own.sample::<f64, _>(Exp1)]
        });
        experiment.minimise("cost", 0.5).at_most("wait", 1.0, 0.2)
    });
}

#[test]
fn and_when_what_is_limited_is_a_rare_event() {
    assert_mostly_right(40, "1", || {
        let experiment = designs(2, |design, draws| {
            [design, f64::from(draws.own.random_bool(0.04 - 0.04 * design))]
        });
        experiment.minimise("cost", 0.5).at_most("wait", 0.02, 0.02)
    });
}

#[test]
fn clear_losers_are_dropped_early() {
    let experiment = designs(50, |design, draws| [design + 5.0 * draws.normal(), 0.0]);
    let results = experiment.minimise("cost", 1.0).run().unwrap();
    assert_eq!(results.best, chosen("0"));
    let counts = results.scenarios.iter().map(|one| one.replications.len());
    let (all, most) = (counts.clone().sum::<usize>(), counts.max().unwrap());
    assert!(all * 4 < most * 50, "{all} in all, and {most} at most");
}

#[test]
fn a_hopeless_scenario_goes_at_once_however_fine_the_tolerance() {
    let experiment =
        designs(2, |design, draws| [design, (1.0 - design) * (100.0 + 20.0 * draws.normal())]);
    let results = experiment.minimise("cost", 0.5).at_most("wait", 5.0, 0.01).run().unwrap();
    assert_eq!(results.scenarios[0].replications.len(), 20);
    assert_eq!(verdicts(&results)[0], "breaks the limit on wait");
}

#[test]
fn each_scenario_gets_its_reason_on_any_number_of_threads() {
    let run = |threads| {
        let experiment =
            rosters().minimise("cost", 0.5).at_most("wait", 7.5, 0.2).at_least("cost", 3.5, 0.1);
        experiment.threads(threads).run().unwrap()
    };
    let results = run(1);
    assert_eq!(verdicts(&results)[3..], ["breaks the limit on cost", "best", "no better than 4"]);
    assert_eq!(results, run(3));
}

#[test]
fn of_equal_scenarios_the_first_is_chosen() {
    let results = designs(3, |_, _| [5.0, 0.0]).minimise("cost", 1.0).run().unwrap();
    assert_eq!((results.best, results.scenarios[0].replications.len()), (chosen("0"), 20));
}

#[test]
fn one_slight_difference_between_twins_does_not_hold_it_up() {
    let twins = designs(2, |design, draws| {
        [draws.shared + 0.01 * design * f64::from(draws.replication == 3), 0.0]
    });
    let results = twins.minimise("cost", 1.0).search_limit(50).run().unwrap();
    assert_eq!(results.best, chosen("0"));
}

#[test]
fn it_says_when_none_is_feasible_or_it_cannot_tell() {
    let results = rosters().minimise("cost", 0.5).at_most("wait", 2.0, 0.1).run().unwrap();
    assert_eq!(results.best, Some(Best::NoneFeasible));
    assert!(results.to_html().contains("No scenario is feasible."));

    let results =
        rosters().minimise("cost", 0.5).at_most("wait", 7.0, 0.001).search_limit(30).run().unwrap();
    assert_eq!(results.best, Some(Best::Undecided));
    assert_eq!(results.scenarios[3].verdict, Some(Verdict::Contender));
    assert_eq!(results.scenarios[3].replications.len(), 30);
}

#[test]
fn a_scenario_that_fails_is_not_chosen_and_those_that_it_beat_come_back() {
    // `1` beats `2` at once, while `0` is in doubt for long enough that `1` fails.
    let experiment = designs(3, |design, draws| match (design, draws.replication) {
        (0.0, number) => [2.0, 10.1 + if number % 2 == 0 { 1.0 } else { -1.0 }],
        (1.0, 25) => panic!("burst"),
        _ => [2.0 + design, 5.0],
    });
    let error = experiment.minimise("cost", 0.5).at_most("wait", 10.0, 0.1).run().unwrap_err();
    let ExperimentError::Failed(results) = error else { panic!("{error}") };
    assert_eq!(verdicts(&results), ["breaks the limit on wait", "a replication failed", "best"]);
}

#[test]
fn a_bad_search_is_refused() {
    for (experiment, message) in [
        (rosters().minimise("kost", 1.0), "no scenario has a statistic `kost`"),
        (rosters().minimise("cost", 0.0), "must be positive"),
        (rosters().at_most("wait", 1.0, 1.0), "needs a statistic to minimise"),
        (rosters().minimise("cost", 1.0).search_limit(5), "must be from 10"),
        (
            rosters().minimise("cost", 1.0).until_precise("cost", Precision::Relative(0.1), 99),
            "cannot both",
        ),
    ] {
        let error = experiment.run().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(rosters().at_end(|_, run| {
        if run.number() == 21 && std::env::var_os(MISHAP).is_some() {
            std::process::exit(9);
        }
    }));
}

#[test]
fn a_search_from_the_command_line_can_be_resumed_and_repeated() {
    let (folder, search) =
        (Folder::for_program("best_scenario"), "--minimise cost~0.5 --subject-to wait<=7.5~0.05");
    let table = folder.run(&format!("{search} --out whole")).succeeds().printed;
    assert!(
        table.contains("The best scenario is 3.\nWith 95% confidence it has the lowest cost"),
        "{table}"
    );

    folder.run_with(&format!("{search} --out out"), &[(MISHAP, "kill")]).exits(9, "");
    folder.run("--minimise cost~1 --out out --resume").exits(2, "search is");
    folder.run(&format!("{search} --out out --resume")).exits(0, "resuming after");
    folder.assert_same("out", "whole");

    let report = folder.read("whole/report.html");
    let options = report.split("<pre><code>").nth(1).unwrap().split('<').next().unwrap();
    folder
        .run(&format!("--out again {}", options.replace('\'', "").replace("&lt;", "<")))
        .succeeds();
    folder.assert_same("again", "whole");
    folder.run(&format!("{search} --shard 1/2 --out shards")).exits(2, "cannot search");
}
