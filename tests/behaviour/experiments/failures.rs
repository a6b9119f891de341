//! Replications that go wrong.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use statechart::experiment::{ExperimentError, Results};
use statechart::prelude::*;

use super::{of_values, two_designs};

fn partial<W: 'static>(experiment: &Experiment<'_, W>) -> Results {
    match experiment.run() {
        Err(ExperimentError::Failed(results)) => *results,
        other => panic!("expected failed replications, and got {other:?}"),
    }
}

#[test]
fn an_error_and_a_panic_are_reported_and_the_other_results_kept() {
    let experiment = of_values(|model, number| {
        match number {
            1 => model.schedule(0.5, |cx| cx.fail("jammed")),
            3 => model.schedule(0.5, |_| panic!("burst")),
            _ => {}
        }
        Some(number as f64)
    });
    let experiment = experiment.replications(5).seed(7);
    let results = partial(&experiment);
    let failures: Vec<_> = results.failures.iter().map(ToString::to_string).collect();
    assert_eq!(
        failures,
        [
            "replication 1 of scenario `only` with seed 7 failed: at time 0.5: jammed",
            "replication 3 of scenario `only` with seed 7 failed: panicked: burst",
        ]
    );
    assert_eq!(results.scenarios[0].replications, [0, 2, 4]);
    assert_eq!(results.estimate("only", "x").unwrap().mean, Some(2.0));

    let advice = experiment.run().unwrap_err().to_string();
    assert!(advice.contains(r#"add `.select(["only"]).only(1)`"#), "{advice}");
    assert_eq!(partial(&experiment.select(["only"]).only(1)).failures, results.failures[..1]);
}

#[test]
fn a_model_with_streams_of_its_own_is_refused() {
    let experiment = two_designs().scenario("own", |_| Model::new(()));
    let results = partial(&experiment);
    assert_eq!(results.failures.len(), 10);
    assert!(results.failures[0].message.contains("`replication.model(world)`"));
    assert_eq!(results.estimate("own", "dead letters").unwrap().mean, None);
}

#[test]
fn a_model_that_has_already_run_is_refused() {
    let experiment = of_values(|model, _| model.run_until(0.5).ok().map(|()| 1.0));
    assert!(partial(&experiment).failures[0].message.contains("ran its model until 0.5"));
}

#[test]
fn an_error_in_the_hook_is_the_replications() {
    let experiment = two_designs().at_end(|model, _| model.record_value("ratio", f64::NAN));
    assert!(partial(&experiment).failures[0].message.contains("`ratio` was given NaN"));
}

#[test]
fn a_missed_condition_is_the_replications_error() {
    #[derive(Agent)]
    #[agent(world = AtomicBool)]
    struct Guard;
    statechart! {
        chart Watch for Guard {
            initial Waiting;
            state Waiting { onCondition(cx.world().load(Relaxed)) => Alerted; }
            state Alerted;
        }
    }
    let experiment =
        Experiment::new("audit").length(2.0).replications(1).scenario("only", |replication| {
            let mut model = replication.model(AtomicBool::new(false));
            model.add(Guard, Watch::CHART);
            model
        });
    let results = partial(&experiment.at_end(|model, _| model.world().store(true, Relaxed)));
    assert!(results.failures[0].message.contains("changed unnoticed"), "{results:?}");
}
