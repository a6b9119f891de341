//! Populations and other levels over time.

use statechart::prelude::*;

use super::{Duty, Order, Press, send_at};

fn samples(model: &Model<()>, name: &str) -> Vec<Option<f64>> {
    model.statistics().unwrap().get(name).unwrap().samples.clone()
}

#[test]
fn a_sample_follows_the_events_of_its_instant() {
    let mut model = Model::new(());
    model.record_all::<Press>();
    for start in [1.0, 2.0] {
        let press = model.add(Press::default(), Duty::CHART);
        send_at(&mut model, start, press, Order::Job(2.0));
    }
    model.run_sampled(2.0, 1.0).unwrap();
    model.run_sampled(4.5, 1.0).unwrap();
    assert_eq!(model.now(), 4.5);
    assert_eq!(model.statistics().unwrap().sample_times, [0.0, 1.0, 2.0, 3.0, 4.0]);
    assert_eq!(samples(&model, "Press: Duty.Busy mean count"), [0.0, 1.0, 2.0, 1.0, 0.0].map(Some));
    assert_eq!(samples(&model, "Press: Duty.Busy entries"), []);
}

#[test]
fn a_chart_that_comes_later_had_nobody_and_a_level_that_comes_later_was_absent() {
    let mut model = Model::new(());
    model.record_all::<Press>();
    model.schedule(1.5, |cx| _ = cx.spawn(Press::default(), Duty::CHART));
    model.run_sampled(1.0, 1.0).unwrap();
    model.level("stock");
    model.run_sampled(2.0, 1.0).unwrap();
    assert_eq!(samples(&model, "Press: Duty.Idle mean count"), [0.0, 0.0, 1.0].map(Some));
    assert_eq!(samples(&model, "stock"), [None, None, Some(0.0)]);
}

#[test]
fn rounding_does_not_lose_the_last_sample() {
    let mut model = Model::new(());
    model.run_sampled(0.3, 0.1).unwrap();
    assert_eq!(model.statistics().unwrap().sample_times, [0.0, 0.1, 0.2, 0.3]);
}

#[test]
fn a_period_must_be_positive_and_the_end_finite() {
    for (time, period) in [(1.0, 0.0), (1.0, f64::NAN), (f64::INFINITY, 1.0)] {
        let error = Model::new(()).run_sampled(time, period).unwrap_err();
        assert!(error.to_string().contains("a positive period"), "{error}");
    }
}
