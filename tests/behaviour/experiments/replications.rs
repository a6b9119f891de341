//! What a replication is, and what its result depends on.

use statechart::experiment::Results;
use statechart::prelude::*;

use super::{Pump, Wear, pumps, two_designs};

const BROKEN: &str = "Pump: Wear.Broken share";

fn values(results: &Results, name: &str) -> Vec<Option<f64>> {
    results.scenarios[0].statistics.get(name).unwrap().values.clone()
}

#[test]
fn results_are_the_same_for_any_number_of_threads() {
    let run = |threads| two_designs().replications(20).threads(threads).run().unwrap();
    let alone = run(1);
    for threads in [2, 7] {
        assert_eq!(run(threads), alone);
    }
}

/// A change here changes every user's results for a given seed, so it must be a deliberate one.
#[test]
#[cfg(feature = "process")]
fn a_seed_gives_the_same_results_in_every_build_and_on_any_number_of_threads() {
    #[derive(Agent)]
    struct Clerk;
    impl AgentResource for Clerk {}

    let counter = |replication: &Replication| {
        let mut model = pumps(replication, 1.0);
        let stay = model.tally("stay");
        let clerk = model.add_single_resource(Clerk, None);
        model.arrivals(Arrivals::exponential(1.0), async move |p| {
            let arrived = p.now();
            if let Some(held) = p.seize(clerk, 1).within(2.0).await {
                p.delay(p.exponential(0.8)).await;
                held.release();
            }
            p.with(|cx| cx.tally(stay, cx.now() - arrived));
        });
        model
    };
    for threads in [1, 3] {
        let experiment = Experiment::new("counter").scenario("only", counter);
        let experiment = experiment.seed(42).replications(8).length(100.0);
        let results = experiment.threads(threads).run().unwrap();
        let digests = [BROKEN, "stay"].map(|name| {
            let values = values(&results, name).into_iter();
            values.fold(0_u64, |digest, value| digest.rotate_left(7) ^ value.unwrap().to_bits())
        });
        assert_eq!(digests, [14_223_595_369_544_182_300, 11_963_725_818_778_424_521]);
    }
}

#[test]
fn replications_and_seeds_differ() {
    let run = |seed| values(&two_designs().seed(seed).run().unwrap(), BROKEN);
    let mut all: Vec<_> =
        [run(0), run(1)].concat().iter().map(|value| value.unwrap().to_bits()).collect();
    all.sort_unstable();
    all.dedup();
    assert_eq!(all.len(), 20);
}

#[test]
fn a_replication_is_the_model_of_that_seed_and_number_whether_alone_or_sampled() {
    let mut model = Model::with_replication((), 9, 4);
    model.record_all::<Pump>();
    for _ in 0..3 {
        model.add(Pump { mean_repair: 1.0 }, Wear::CHART);
    }
    model.run_until(5.0).unwrap();
    model.clear_statistics();
    model.run_until(50.0).unwrap();
    let by_hand = model.statistics().unwrap().value(BROKEN);

    assert_eq!(values(&two_designs().seed(9).run().unwrap(), BROKEN)[4], by_hand);
    assert_eq!(values(&two_designs().seed(9).only(4).run().unwrap(), BROKEN), [by_hand]);
}

#[test]
fn the_hook_sees_each_model_at_its_end_with_its_charts_running() {
    let experiment = two_designs().replications(3).at_end(|model, replication| {
        let running = model.agents::<Pump>().filter(|&(id, _)| model.is_running(id)).count();
        model.record_value(
            "mark",
            model.now() + running as f64 + 100.0 * replication.number() as f64,
        );
    });
    assert_eq!(values(&experiment.run().unwrap(), "mark"), [53.0, 153.0, 253.0].map(Some));
}

#[test]
fn an_infinite_length_runs_until_no_event_is_left() {
    let experiment = Experiment::new("drain").length(f64::INFINITY).warm_up(2.0).scenario(
        "only",
        |replication| {
            let mut model = replication.model(());
            let stock = model.level("stock");
            model.schedule(3.0, move |cx| cx.set_level(stock, 4.0));
            model.schedule(6.0, |_| {});
            model
        },
    );
    assert_eq!(values(&experiment.run().unwrap(), "stock"), [Some(3.0); 10]);
}

#[test]
fn a_chart_that_a_replication_never_meets_was_entered_zero_times() {
    let experiment = Experiment::new("rare").length(2.0).samples(2).replications(4).scenario(
        "only",
        |replication| {
            let mut model = replication.model(());
            model.record_all::<Pump>();
            match replication.number() {
                0 => _ = model.add(Pump { mean_repair: 1.0 }, None),
                3 => model.schedule(1.0, |cx| _ = cx.spawn(Pump { mean_repair: 1.0 }, Wear::CHART)),
                _ => {}
            }
            model
        },
    );
    let results = experiment.run().unwrap();
    assert_eq!(values(&results, "Pump: Wear entries"), [0.0, 0.0, 0.0, 1.0].map(Some));
    assert_eq!(values(&results, "Pump: Wear share"), [Some(0.0), None, None, Some(1.0)]);
    let statistics = &results.scenarios[0].statistics;
    assert_eq!(statistics.sample_times, [0.0, 1.0, 2.0]);
    assert_eq!(
        statistics.get("Pump: Wear mean count").unwrap().samples,
        [0.0, 0.25, 0.25].map(Some)
    );
}

#[test]
fn bad_settings_are_refused() {
    let plain = || Experiment::new("pumps").scenario("slow", |replication| pumps(replication, 1.0));
    for (experiment, expected) in [
        (plain(), "needs a length"),
        (Experiment::new("none").length(1.0), "has no scenario"),
        (two_designs().length(0.0), "the length is 0, but must be positive"),
        (two_designs().warm_up(50.0), "less than the length, 50"),
        (two_designs().warm_up(f64::NAN), "the warm-up is NaN"),
        (two_designs().replications(0), "replications is 0"),
        (two_designs().threads(0), "threads is 0"),
        (two_designs().confidence(95.0), "such as 0.95"),
        (two_designs().select(["quick"]), "no scenario `quick`; there are `slow`, `fast`"),
        (two_designs().select(["fast", "fast"]), "`fast` is named twice"),
        (two_designs().until_precise(BROKEN, Precision::Relative(0.0), 99), "the precision is 0"),
        (two_designs().until_precise(BROKEN, Precision::Relative(0.1), 9), "replications is 9"),
    ] {
        let error = experiment.run().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_count_that_cannot_fit_in_memory_is_refused_at_once() {
    let many_scenarios = (0..1_000).fold(two_designs(), |experiment, number| {
        experiment.scenario(number.to_string(), |_| unreachable!("nothing runs"))
    });
    let error = many_scenarios.replications(1_000_000_000).run().unwrap_err().to_string();
    assert!(error.contains("1002000000000 replications in all would need"), "{error}");
}
