//! Users' tallies, levels and counters.

use statechart::prelude::*;

use super::{assert_absent, assert_values};

#[derive(Agent, Default)]
struct Till {
    takings: Tally,
    stock: Level,
    sales: Counter,
}

statechart! {
    chart Trade for Till {
        initial Open;
        state Open {
            onEntry { cx.set_level(self.stock, 10.0); }
            every(1.0) {
                cx.tally(self.takings, cx.now());
                cx.change_level(self.stock, -2.0);
                cx.increment(self.sales, 2);
            }
        }
    }
}

fn shop() -> Model<()> {
    let mut model = Model::new(());
    let till = Till {
        takings: model.tally("takings"),
        stock: model.level("stock"),
        sales: model.counter("sales"),
    };
    model.add(till, Trade::CHART);
    model
}

fn error_of(mut model: Model<()>) -> String {
    model.run_until(2.0).unwrap_err().to_string()
}

#[test]
fn a_chart_feeds_them() {
    let mut model = shop();
    model.run_until(4.0).unwrap();
    assert_values(&model, &[("takings", 2.5), ("stock", 7.0), ("sales", 8.0)]);
}

#[test]
fn a_warm_up_keeps_only_the_level() {
    let mut model = shop();
    model.run_until(2.0).unwrap();
    model.clear_statistics();
    model.run_until(2.5).unwrap();
    assert_absent(&model, "takings");
    assert_values(&model, &[("stock", 6.0), ("sales", 0.0)]);
}

#[cfg(feature = "process")]
#[test]
fn a_queue_of_two_until_15_with_a_warm_up_of_10_has_a_mean_of_one_at_20() {
    let mut model = Model::new(());
    let queue = model.level("queue");
    model.process(async move |p| {
        p.with(|cx| cx.set_level(queue, 2.0));
        p.delay(15.0).await;
        p.with(|cx| cx.set_level(queue, 0.0));
    });
    model.run_until(10.0).unwrap();
    model.clear_statistics();
    model.run_until(20.0).unwrap();
    assert_values(&model, &[("queue", 1.0)]);
}

#[test]
fn one_name_is_one_measure_of_one_kind() {
    let mut model = Model::new(());
    assert_eq!(model.tally("cost"), model.tally(String::from("cost")));
    model.record_value("cost", 1.0);
    model.record_value("cost", 2.0);
    assert_values(&model, &[("cost", 1.5)]);
    model.counter("cost");
    assert!(error_of(model).contains("`cost` is already the name of a Tally"));
}

#[test]
fn a_value_that_is_not_finite_ends_the_run() {
    let mut model = Model::new(());
    let wait = model.tally("wait");
    model.schedule(1.0, move |cx| cx.tally(wait, f64::NAN));
    assert_eq!(error_of(model), "at time 1: `wait` was given NaN, but takes finite numbers");

    let mut model = Model::new(());
    let stock = model.level("stock");
    model.schedule(1.0, move |cx| cx.change_level(stock, f64::INFINITY));
    assert!(error_of(model).contains("`stock` was given inf"));
}

#[test]
fn a_total_that_overflows_is_an_error() {
    let mut model = Model::new(());
    model.record_value("cost", f64::MAX);
    model.record_value("cost", f64::MAX);
    let error = model.statistics().unwrap_err().to_string();
    assert!(error.contains("`cost` has overflowed"), "{error}");
}

#[test]
fn a_placeholder_or_another_models_measure_is_an_error() {
    let mut model = shop();
    model.add(Till::default(), Trade::CHART);
    assert!(error_of(model).contains("is a default value or comes from another model"));

    let (mut model, foreign) = (shop(), shop().tally("takings"));
    model.with(|cx| cx.tally(foreign, 1.0));
    assert!(error_of(model).contains("comes from another model"));
}

#[test]
fn a_machine_refuses_them() {
    let error = Machine::<Trade>::new(Till::default()).start().unwrap_err();
    assert!(error.to_string().contains("a tally, level or counter needs a `Model`"), "{error}");
}

#[test]
fn a_failed_run_has_no_statistics() {
    let mut model = shop();
    model.schedule(1.0, |cx| cx.fail("out of paper"));
    model.run_until(2.0).unwrap_err();
    assert!(model.statistics().unwrap_err().to_string().contains("out of paper"));
}

#[test]
fn a_warm_up_keeps_recorded_values_and_clears_the_tallied_ones() {
    let mut model = Model::new(());
    let cost = model.tally("cost");
    model.record_value("cost", 560.0);
    model.schedule(1.0, move |cx| cx.tally(cost, 7.0));
    model.schedule(3.0, move |cx| cx.tally(cost, 40.0));
    model.run_until(2.0).unwrap();
    model.clear_statistics();
    assert_values(&model, &[("cost", 560.0)]);
    model.run().unwrap();
    assert_values(&model, &[("cost", 300.0)]);
}
