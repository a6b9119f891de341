//! Percentiles and shares take the observations of all replications together.

use statechart::experiment::{Best, Results};
use statechart::prelude::*;

use super::program::{Folder, act_as_program};

/// The tally `x` gets what `draw` gives.
fn observing(run: &Replication, draw: impl FnOnce(&Cx<Outside<()>>) -> Vec<f64>) -> Model<()> {
    let mut model = run.model(());
    let x = model.tally("x");
    model.percentiles(x, [90.0]);
    model.share_below(x, 2.0);
    model.with(|cx| draw(cx).into_iter().for_each(|value| cx.tally(x, value)));
    model
}

/// Calm and busy days: the mean of a day's ten values is 1 or 3 times `scale`.
fn days(run: &Replication, scale: f64) -> Model<()> {
    observing(run, |cx| {
        let mean = scale * if cx.chance(0.5) { 1.0 } else { 3.0 };
        (0..10).map(|_| cx.exponential(mean)).collect()
    })
}

/// The root of `(exp(-x) + exp(-x / 3)) / 2 = 0.1`.
const P90_OF_DAYS: f64 = 4.938_0;

fn trial<'a>() -> Experiment<'a, ()> {
    Experiment::new("trial").length(1.0).samples(0).threads(1)
}

fn two_scales() -> Experiment<'static, ()> {
    trial().replications(12).scenario("a", |run| days(run, 1.0)).scenario("b", |run| days(run, 1.1))
}

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(two_scales());
}

#[test]
fn a_busy_replication_counts_for_more_and_an_empty_one_for_nothing() {
    let values = [vec![1.0; 9], vec![5.0], vec![]];
    let experiment = trial()
        .replications(3)
        .scenario("a", |run| observing(run, |_| values[run.number() as usize].clone()));
    let results = experiment.run().unwrap();
    let share = results.scenarios[0].statistics.get("x share below 2").unwrap();
    assert_eq!(
        (share.estimate.mean, &share.values[..]),
        (Some(0.9), &[Some(1.0), Some(0.0), None][..])
    );
    // Leaving out each in turn gives 0, 1 and 0.9, and Student's t for two degrees is 4.3027.
    let jackknife = (2.0 / 3.0 * (1.81 - 1.9 * 1.9 / 3.0_f64)).sqrt();
    assert!((share.estimate.half_width.unwrap() / jackknife - 4.3027).abs() < 1e-4);
    let p90 = results.estimate("a", "x p90").unwrap();
    assert_eq!(
        (p90.mean, p90.half_width),
        (Some(1.0), None),
        "ten values are too few for an interval"
    );
}

#[test]
fn intervals_hold_the_truth_as_often_as_they_claim() {
    assert!(((-P90_OF_DAYS).exp() + (-P90_OF_DAYS / 3.0).exp() - 0.2).abs() < 1e-4);
    let hits = |count, build: fn(&Replication) -> Model<()>, truths: [f64; 2]| {
        let run = |seed| trial().seed(seed).replications(count).scenario("a", build).run().unwrap();
        let all: Vec<_> = (0..200).map(run).collect();
        [("x p90", truths[0]), ("x share below 2", truths[1])].map(|(name, truth)| {
            all.iter().filter(|one| one.estimate("a", name).unwrap().covers(truth)).count()
        })
    };
    let below = |mean: f64| 1.0 - (-2.0 / mean).exp();
    let of_days = hits(30, |run| days(run, 1.0), [P90_OF_DAYS, below(1.0).midpoint(below(3.0))]);
    let of_singles =
        hits(100, |run| observing(run, |cx| vec![cx.exponential(1.0)]), [10_f64.ln(), below(1.0)]);
    println!("{of_days:?} {of_singles:?}");
    assert!([of_days, of_singles].as_flattened().iter().all(|hits| (182..200).contains(hits)));
}

#[test]
fn an_interval_includes_the_error_of_the_sketch_where_there_is_one() {
    let p90 = |step: f64| {
        let experiment = trial().scenario("a", |run| {
            observing(run, |_| (1..=100).map(|at| f64::from(at) * step).collect())
        });
        experiment.run().unwrap().estimate("a", "x p90").unwrap()
    };
    assert_eq!((p90(1.0).mean, p90(1.0).half_width), (Some(90.0), Some(0.0)));
    assert!(p90(1.01).mean != Some(90.9) && p90(1.01).covers(90.9) && !p90(1.01).covers(91.9));
}

#[test]
fn percentiles_are_compared_in_pairs() {
    let results = two_scales().replications(400).run().unwrap();
    let difference = results.compare("b", "a", "x p90").unwrap();
    assert!(
        difference.is_significant() && difference.difference.covers(0.1 * P90_OF_DAYS),
        "{difference:?}"
    );
    assert!(difference.difference.half_width < results.estimate("a", "x p90").unwrap().half_width);
}

#[test]
fn a_search_judges_the_pooled_percentile() {
    // The mean of the days' own p90s is 3.86 times the scale, which would let 1.1 pass.
    let search = [1.1, 0.8, 0.6].into_iter().fold(trial(), |experiment, scale| {
        experiment.scenario(scale.to_string(), move |run| {
            let mut model = days(run, scale);
            model.record_value("cost", 1.0 / scale);
            model
        })
    });
    let Results { best, .. } =
        search.minimise("cost", 0.01).at_most("x p90", 4.8, 0.3).run().unwrap();
    assert_eq!(best, Some(Best::Scenario("0.8".into())));
}

#[test]
fn threads_and_shards_change_no_bit() {
    let folder = Folder::for_program("pooling");
    folder.run("--out whole").succeeds();
    folder.run("--out threads --threads 3").succeeds();
    for shard in ["2/2", "1/2"] {
        folder.run(&format!("--out shards --shard {shard}")).succeeds();
    }
    folder.run("--merge shards").succeeds();
    assert!(folder.read("whole/summary.csv").contains("b,x p90,12,"));
    folder.assert_same("threads", "whole");
    folder.assert_same("shards", "whole");
}

#[test]
fn a_stored_shard_with_a_sketch_still_gives_its_percentile() {
    let folder = Folder::for_program("pooling");
    let stored = include_str!("version_1/shard-1-of-1.jsonl");
    std::fs::write(folder.path().join("shard-1-of-1.jsonl"), stored).unwrap();
    folder.run("--merge .").succeeds();
    let summary = folder.read("summary.csv");
    assert!(
        summary.contains("a,x p90,4,5.0625,") && summary.contains("a,x share below 2,4,0.675,"),
        "{summary}"
    );
}
