//! Extremes, percentiles, shares, histograms and periods of one run.

use statechart::prelude::*;

use super::{assert_absent, assert_values};

fn tally_all(model: &mut Model<()>, tally: Tally, values: impl IntoIterator<Item = f64>) {
    model.with(|cx| values.into_iter().for_each(|value| cx.tally(tally, value)));
}

#[test]
fn a_tally_counts_its_observations() {
    let mut model = Model::new(());
    let x = model.tally("x");
    model.percentiles(x, [50.0, 90.0, 99.5, 90.0]);
    model.share_below(x, 4.0);
    model.histogram(x, 2.0..8.0, 2);
    for name in ["x min", "x p50", "x share below 4"] {
        assert_absent(&model, name);
    }
    tally_all(&mut model, x, (1..=10).map(f64::from));
    assert_values(
        &model,
        &[
            ("x min", 1.0),
            ("x max", 10.0),
            ("x p50", 5.0),
            ("x p90", 9.0),
            ("x p99.5", 10.0),
            ("x share below 4", 0.3),
            ("x histogram below 2", 0.1),
            ("x histogram 2 to 5", 0.3),
            ("x histogram 5 to 8", 0.3),
            ("x histogram from 8", 0.3),
        ],
    );
}

#[test]
fn a_percentile_of_any_size_or_sign_is_within_the_stated_error() {
    let mut random = fastrand::Rng::with_seed(1);
    for scale in [1e-200, 0.003, 1.0, 7e9, 1e300] {
        let mut values: Vec<_> = (0..1_000).map(|_| (random.f64() - 0.3) * scale).collect();
        let mut model = Model::new(());
        let x = model.tally("x");
        model.percentiles(x, (1..100).map(f64::from));
        tally_all(&mut model, x, values.clone());
        values.sort_by(f64::total_cmp);
        let statistics = model.statistics().unwrap();
        for percent in 1..100 {
            let (found, truth) =
                (statistics.value(&format!("x p{percent}")).unwrap(), values[10 * percent - 1]);
            assert!((found / truth - 1.0).abs() < 0.004, "p{percent}: {found} for {truth}");
        }
    }
}

#[test]
fn decimal_edges_of_bins_and_periods_are_exact() {
    let mut model = Model::new(());
    let x = model.tally("x");
    model.histogram(x, 0.1..0.6, 5);
    model.by_period(x, 0.1, 5);
    model.schedule(0.3, move |cx| cx.tally(x, 0.3));
    model.run().unwrap();
    assert_values(&model, &[("x histogram 0.3 to 0.4", 1.0), ("x in period 3", 0.3)]);
    assert_absent(&model, "x in period 2");
}

#[test]
fn a_level_counts_by_time_and_not_if_it_lasts_none() {
    let mut model = Model::new(());
    let stock = model.level("stock");
    model.percentiles(stock, [10.0, 50.0, 95.0]);
    model.share_below(stock, 5.0);
    model.by_period(stock, 2.0, 2);
    for (time, level) in [(0.0, 2.0), (1.0, 99.0), (1.0, 4.0), (11.0, 8.0)] {
        model.schedule(time, move |cx| cx.set_level(stock, level));
    }
    model.run_until(16.0).unwrap();
    assert_values(
        &model,
        &[
            ("stock min", 2.0),
            ("stock max", 8.0),
            ("stock p10", 4.0),
            ("stock p50", 4.0),
            ("stock p95", 8.0),
            ("stock share below 5", 11.0 / 16.0),
            ("stock in period 0", (2.0 + 5.0 * 4.0 + 2.0 * 8.0) / 8.0),
            ("stock in period 1", (5.0 * 4.0 + 3.0 * 8.0) / 8.0),
        ],
    );
}

#[test]
fn a_warm_up_clears_a_distribution_but_for_recorded_values() {
    let mut model = Model::new(());
    let (x, level) = (model.tally("x"), model.level("level"));
    model.percentiles(x, [50.0]);
    model.percentiles(level, [10.0]);
    model.record_value("x", 7.0);
    tally_all(&mut model, x, [1.0, 1.0, 100.0]);
    model.schedule(5.0, move |cx| cx.set_level(level, 3.0));
    model.run_until(10.0).unwrap();
    model.clear_statistics();
    tally_all(&mut model, x, [9.0]);
    model.run_until(20.0).unwrap();
    assert_values(&model, &[("x min", 7.0), ("x p50", 7.0), ("x max", 9.0), ("level p10", 3.0)]);
}

#[test]
fn a_measure_of_the_users_keeps_its_name() {
    let mut model = Model::new(());
    model.record_value("wait", 1.0);
    model.record_value("wait max", 5.0);
    assert_values(&model, &[("wait min", 1.0), ("wait max", 5.0)]);
}

#[test]
fn a_bad_or_late_request_is_an_error() {
    let error = |ask: fn(&mut Model<()>, Tally)| {
        let mut model = Model::new(());
        let x = model.tally("x");
        ask(&mut model, x);
        model.run().unwrap_err().to_string()
    };
    for (text, cause) in [
        (error(|model, x| model.percentiles(x, [100.0])), "between 0 and 100"),
        (error(|model, x| model.share_below(x, f64::NAN)), "finite limit"),
        (error(|model, x| model.histogram(x, 1.0..1.0, 3)), "rising range"),
        (error(|model, x| model.histogram(x, 0.0..1.0, 0)), "1 to 1000 bins"),
        (error(|model, x| model.histogram(x, 0.0..1.0, u32::MAX)), "1 to 1000 bins"),
        (error(|model, x| model.by_period(x, 0.0, 24)), "positive length"),
        (error(|model, _| model.share_below(Tally::default(), 1.0)), "default value"),
        (
            error(|model, x| {
                model.record_value("x", 1.0);
                model.share_below(x, 1.0)
            }),
            "has had values",
        ),
    ] {
        assert!(text.contains(cause), "{text}");
    }
}

#[cfg(feature = "process")]
#[test]
fn a_queue_has_the_distributions_of_its_waits_and_its_length() {
    #[derive(Agent)]
    struct Desk;
    impl AgentResource for Desk {}

    let mut model = Model::new(());
    let desk = model.add_single_resource(Desk, None);
    let (waits, lengths) = (model.waiting_times(desk), model.queue_lengths(desk));
    assert_eq!(model.waiting_times(desk), waits);
    model.percentiles(waits, [75.0]);
    model.share_below(lengths, 1.0);
    model.set_name(desk, "desk");
    model.record(desk);
    for _ in 0..4 {
        model.process(async move |p| {
            let _held = p.seize(desk, 1).await;
            p.delay(2.0).await;
        });
    }
    model.run_until(10.0).unwrap();
    assert_values(
        &model,
        &[
            ("desk: waiting time", 3.0),
            ("desk: waiting time p75", 4.0),
            ("desk: waiting time max", 6.0),
            ("desk: queue length max", 3.0),
            ("desk: queue length share below 1", 0.4),
        ],
    );
}

#[cfg(feature = "process")]
#[test]
fn waits_between_decimal_times_are_decimal() {
    #[derive(Agent)]
    struct Till;
    impl AgentResource for Till {}

    let mut model = Model::new(());
    let till = model.add_resource(Till, None, 1);
    let waits = model.waiting_times(till);
    model.share_below(waits, 0.3);
    model.arrivals(Arrivals::at((0..200).map(|number| f64::from(number / 2))), async move |p| {
        let _held = p.seize(till, 1).await;
        p.delay(0.3).await;
    });
    model.run().unwrap();
    let share = model.statistics().unwrap().value("Till#0: waiting time share below 0.3");
    assert_eq!(share, Some(0.5));
}
