//! Intervals, and running until they are narrow.

use rand_xoshiro::Xoshiro256PlusPlus;
use statechart::experiment::{Estimate, ExperimentError};
use statechart::prelude::*;
use statechart::rand::{RngExt, SeedableRng};

use super::of_values;

fn estimate(experiment: Experiment<'_, ()>) -> Estimate {
    experiment.run().unwrap().estimate("only", "x").unwrap()
}

fn uniform() -> Experiment<'static, ()> {
    of_values(|model, _| Some(model.with(|cx| cx.uniform(0.0, 1.0))))
}

#[test]
fn the_interval_is_students() {
    let estimate = estimate(of_values(|_, number| Some(number as f64)).replications(5));
    assert_eq!((estimate.mean, estimate.std_dev), (Some(2.0), Some(2.5_f64.sqrt())));
    assert!((estimate.half_width.unwrap() - 1.963_243_161).abs() < 1e-8);
    assert_eq!(estimate.to_string(), "2.0 ± 2.0");
}

#[test]
fn the_critical_values_agree_with_scipy() {
    for (replications, confidence, expected) in [
        (2, 0.95, 12.7062047362),
        (3, 0.99, 9.9248432009),
        (30, 0.95, 2.0452296421),
        (30, 0.9, 1.6991270265),
        (1_000, 0.999, 3.3002924404),
        (10_000, 0.95, 1.9602012636),
        (10_001, 0.95, 1.9602012399),
    ] {
        let estimate = estimate(uniform().replications(replications).confidence(confidence));
        let error = estimate.std_dev.unwrap() / (replications as f64).sqrt();
        let critical = estimate.half_width.unwrap() / error;
        assert!((critical / expected - 1.0_f64).abs() < 1e-8, "{replications}: {critical}");
    }
}

#[test]
fn what_was_never_observed_is_absent_and_not_zero() {
    let never = estimate(of_values(|_, _| None));
    assert_eq!((never.replications, never.mean, never.half_width), (0, None, None));
    assert_eq!(never.to_string(), "absent");

    let once = estimate(of_values(|_, number| (number == 3).then_some(7.0)));
    assert_eq!((once.replications, once.mean, once.half_width), (1, Some(7.0), None));
}

#[test]
fn equal_values_give_that_value_and_no_width() {
    let estimate = estimate(of_values(|_, _| Some(0.1)));
    assert_eq!((estimate.mean, estimate.half_width), (Some(0.1), Some(0.0)));
}

#[test]
fn the_interval_covers_the_true_mean_about_as_often_as_it_says() {
    let normal = statechart::rand_distr::Normal::new(3.0, 2.0).unwrap();
    let covers = |&seed: &u64| {
        let experiment = of_values(move |model, _| Some(model.with(|cx| cx.sample(&normal))));
        estimate(experiment.replications(4).threads(1).seed(seed)).covers(3.0)
    };
    // 570 are expected, give or take 5.3. The normal's 1.96 in place of Student's would give 513.
    let covered = (0..600).filter(covers).count();
    assert!((554..=586).contains(&covered), "{covered}");
}

#[test]
fn it_goes_on_until_the_precision_is_reached() {
    for precision in [Precision::HalfWidth(0.02), Precision::Relative(0.04)] {
        let run = |threads| {
            uniform().until_precise("x", precision, 5_000).threads(threads).run().unwrap()
        };
        let results = run(1);
        let found = results.estimate("only", "x").unwrap();
        assert_eq!(results.is_precise, Some(true));
        // (1.96 / 0.02)² / 12 is 800.
        assert!((700..1_000).contains(&found.replications), "{found:?}");
        assert!(found.half_width.unwrap() <= 0.021, "{found:?}");
        assert_eq!(found, estimate(uniform().replications(found.replications)));
        assert_eq!(results, run(3));
    }
}

#[test]
fn an_event_that_has_yet_to_happen_has_no_relative_precision() {
    let rare = of_values(|_, number| Some(f64::from(number % 20 == 19)));
    let found = estimate(rare.until_precise("x", Precision::Relative(0.5), 1_000));
    assert!(found.covers(0.05) && !found.covers(0.0), "{found:?}");
}

#[test]
fn it_gives_up_at_the_greatest_number_and_says_so() {
    let results = uniform().until_precise("x", Precision::HalfWidth(1e-6), 25).run().unwrap();
    assert_eq!(results.is_precise, Some(false));
    assert_eq!(results.scenarios[0].replications.len(), 25);
}

#[test]
fn a_precision_for_an_unknown_statistic_lists_the_known() {
    let error = uniform().until_precise("y", Precision::HalfWidth(0.1), 25).run().unwrap_err();
    assert_eq!(
        error.to_string(),
        "no scenario has a statistic `y` to make precise; the first has:\n  x\n  x min\n  x max\n  dead letters"
    );
}

#[test]
fn luck_does_not_end_a_run_on_rare_events() {
    type Draw = fn(bool, f64) -> f64;
    let cases: [(f64, Draw, f64, Precision); 4] = [
        (0.05, |is_rare, _| f64::from(!is_rare), 0.95, Precision::Relative(0.05)),
        (0.02, |is_rare, _| f64::from(is_rare), 0.02, Precision::HalfWidth(0.05)),
        (0.05, |is_rare, noise| f64::from(is_rare) * noise, 0.025, Precision::Relative(0.8)),
        (0.05, |is_rare, noise| f64::from(is_rare) * 100.0 + noise, 5.5, Precision::HalfWidth(3.0)),
    ];
    for (chance, draw, truth, precision) in cases {
        let covers = |&seed: &u64| {
            let experiment = of_values(move |_, number| {
                let mut random = Xoshiro256PlusPlus::seed_from_u64(seed << 32 | number);
                Some(draw(random.random_bool(chance), random.random()))
            });
            let experiment = experiment.threads(1).until_precise("x", precision, 100_000);
            estimate(experiment).covers(truth)
        };
        let covered = (0..200).filter(covers).count();
        assert!(covered >= 180, "{covered} for {truth}");
    }
}

#[test]
fn a_statistic_that_never_varies_runs_to_the_greatest_number() {
    for (value, precision, is_precise) in [
        (560.0, Precision::Relative(0.01), true),
        (560.0, Precision::Relative(0.001), false),
        (0.0, Precision::HalfWidth(0.01), true),
        (0.0, Precision::Relative(0.5), false),
    ] {
        let experiment = of_values(move |_, _| Some(value)).until_precise("x", precision, 500);
        let results = experiment.run().unwrap();
        assert_eq!(results.scenarios[0].replications.len(), 500);
        assert_eq!(results.is_precise, Some(is_precise), "{value} {precision:?}");
    }
}

#[test]
fn a_narrow_interval_from_two_rare_events_is_not_called_precise() {
    let rare = of_values(|_, number| Some(f64::from(number % 100 == 0)));
    let results = rare.until_precise("x", Precision::HalfWidth(0.5), 200).run().unwrap();
    assert_eq!(results.is_precise, Some(false));
}

#[test]
fn an_estimate_or_a_difference_that_overflows_is_an_error() {
    let spread = of_values(|_, number| Some(number as f64 * 1e300));
    let apart = of_values(|_, _| Some(1e308)).scenario("other", |replication| {
        let mut model = replication.model(());
        model.record_value("x", -1e308);
        model
    });
    for (experiment, what) in [(spread, "the estimate of `x`"), (apart, "the difference in `x`")] {
        let error = experiment.run().unwrap_err();
        assert!(
            matches!(&error, ExperimentError::Overflow(text) if text.starts_with(what)),
            "{error}"
        );
    }
}

#[test]
fn a_sum_that_overflows_fails_its_replication() {
    let experiment =
        of_values(|_, _| Some(1e308)).at_end(|model, _| model.record_value("x", 1e308));
    let error = experiment.run().unwrap_err();
    assert!(
        matches!(error, ExperimentError::Failed(_)) && error.to_string().contains("`x`"),
        "{error}"
    );
}

#[test]
fn tiny_values_keep_their_spread() {
    let found = estimate(of_values(|_, number| Some(number as f64 * 1e-200)).replications(3));
    assert!((found.std_dev.unwrap() / 1e-200 - 1.0).abs() < 1e-12, "{found:?}");
}
