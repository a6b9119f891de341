//! Scenarios as paired differences.

use statechart::prelude::*;

use super::{Pump, Wear, pumps, two_designs};

const BROKEN: &str = "Pump: Wear.Broken share";

#[test]
fn shared_random_numbers_show_a_difference_that_the_separate_intervals_hide() {
    let results = two_designs().run().unwrap();
    let [slow, fast] = ["slow", "fast"].map(|name| results.estimate(name, BROKEN).unwrap());
    let comparison = results.compare("fast", "slow", BROKEN).unwrap();
    let difference = comparison.difference.mean.unwrap();
    assert!((difference - (fast.mean.unwrap() - slow.mean.unwrap())).abs() < 1e-12);
    assert!(difference < 0.0 && comparison.is_significant());
    assert!(-difference < slow.half_width.unwrap() + fast.half_width.unwrap());
    assert!(results.comparisons.contains(&comparison));
}

#[test]
fn equal_designs_do_not_differ_at_all() {
    let experiment = two_designs().scenario("again", |replication| pumps(replication, 1.0));
    let comparison = experiment.run().unwrap().compare("again", "slow", BROKEN).unwrap();
    assert_eq!(
        (comparison.difference.mean, comparison.difference.half_width),
        (Some(0.0), Some(0.0))
    );
    assert!(!comparison.is_significant());
}

#[test]
fn only_replications_that_both_scenarios_observed_are_paired() {
    let experiment = two_designs().replications(5).at_end(|model, replication| {
        let number = replication.number() as f64;
        match (replication.scenario(), replication.number()) {
            ("slow", 0) | ("fast", 2) => {}
            ("slow", _) => model.record_value("x", number * number),
            _ => model.record_value("x", number * number + 1.0),
        }
    });
    let difference = experiment.run().unwrap().compare("fast", "slow", "x").unwrap().difference;
    assert_eq!(
        (difference.replications, difference.mean, difference.half_width),
        (3, Some(1.0), Some(0.0))
    );
}

#[test]
fn rounding_is_no_difference() {
    let experiment = two_designs().at_end(|model, replication| {
        model.record_value("x", if replication.scenario() == "slow" { 0.3 } else { 0.1 + 0.2 });
    });
    assert!(!experiment.run().unwrap().compare("fast", "slow", "x").unwrap().is_significant());
}

#[test]
fn alternative_charts_for_one_agent_are_compared_state_by_state() {
    statechart! {
        chart Spare for Pump {
            initial Working;
            state Working { onTimeout(cx.exponential(3.0)) => Broken; }
            state Broken { onTimeout(0.1) => Working; }
        }
    }
    let mut experiment = Experiment::new("policies").length(100.0);
    for chart in [Wear::CHART, Spare::CHART] {
        experiment = experiment.scenario(chart.name(), move |replication| {
            let mut model = replication.model(());
            let pump = model.add(Pump { mean_repair: 1.0 }, chart);
            model.record(pump);
            model
        });
    }
    let results = experiment.run().unwrap();
    let comparison = results.compare("Spare", "Wear", "Pump#0: Spare.Broken share").unwrap();
    assert!(comparison.difference.covers(0.1 / 3.1 - 1.0 / 4.0), "{comparison:?}");
    assert!(comparison.is_significant());
}
