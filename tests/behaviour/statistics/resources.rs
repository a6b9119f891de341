//! Queues, waits and utilisation.

use statechart::prelude::*;

use super::{Order, Press, assert_absent, assert_values, send_at};

#[derive(Agent)]
struct Desk;

impl AgentResource for Desk {}

fn desk(capacity: u32) -> (Model<()>, AgentId<Desk>) {
    let mut model = Model::new(());
    let desk = model.add_resource(Desk, None, capacity);
    model.record(desk);
    (model, desk)
}

fn customer(model: &mut Model<()>, desk: AgentId<Desk>, patience: f64, service: f64) {
    model.process(async move |p| {
        if let Some(held) = p.seize(desk, 1).within(patience).await {
            p.delay(service).await;
            held.release();
        }
    });
}

#[test]
fn a_resource_gives_its_queue_waits_and_utilisation() {
    let (mut model, desk) = desk(1);
    customer(&mut model, desk, 9.0, 4.0);
    customer(&mut model, desk, 9.0, 2.0);
    customer(&mut model, desk, 1.0, 2.0);
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[
            ("Desk#0: queue length", 0.625),
            ("Desk#0: waiting time", 2.0),
            ("Desk#0: served", 2.0),
            ("Desk#0: given up", 1.0),
            ("Desk#0: utilisation", 0.75),
            ("Desk#0: off-shift work", 0.0),
        ],
    );
}

#[test]
fn a_warm_up_keeps_the_queue_and_the_busy_units() {
    let (mut model, desk) = desk(1);
    for service in [15.0, 0.0, 0.0] {
        customer(&mut model, desk, 99.0, service);
    }
    model.run_until(10.0).unwrap();
    model.clear_statistics();
    model.run_until(20.0).unwrap();
    assert_values(
        &model,
        &[
            ("Desk#0: queue length", 1.0),
            ("Desk#0: waiting time", 15.0),
            ("Desk#0: utilisation", 0.5),
        ],
    );
}

#[test]
fn work_off_shift_is_reported_apart() {
    let (mut model, desk) = desk(2);
    customer(&mut model, desk, 0.0, 5.0);
    customer(&mut model, desk, 0.0, 7.0);
    model.schedule(4.0, move |cx| cx.resource(desk).go_off_shift());
    model.run_until(10.0).unwrap();
    assert_values(&model, &[("Desk#0: utilisation", 1.0), ("Desk#0: off-shift work", 4.0)]);
}

#[test]
fn a_resource_that_is_never_staffed_has_no_utilisation_and_no_waiting_time() {
    let (mut model, desk) = desk(1);
    model.with(|cx| cx.resource(desk).go_off_shift());
    customer(&mut model, desk, 99.0, 1.0);
    model.run_until(10.0).unwrap();
    assert_absent(&model, "Desk#0: utilisation");
    assert_absent(&model, "Desk#0: waiting time");
    assert_values(&model, &[("Desk#0: queue length", 1.0)]);
}

#[test]
fn a_shared_queue_is_reported_once_under_its_own_name() {
    let mut model = Model::new(());
    let queue = model.add_queue("hall");
    model.record_all::<Desk>();
    for _ in 0..2 {
        model.add_resource_to(queue, Desk, None, 1);
    }
    for service in [2.0, 3.0, 1.0] {
        model.process(async move |p| {
            let held = p.seize(queue, 1).await;
            p.delay(service).await;
            held.release();
        });
    }
    model.run_until(4.0).unwrap();
    assert_values(
        &model,
        &[("hall: queue length", 0.5), ("Desk#0: served", 2.0), ("Desk#1: served", 1.0)],
    );
    let statistics = model.statistics().unwrap();
    assert_eq!(statistics.iter().filter(|(name, _)| name.ends_with("queue length")).count(), 1);

    model.add_queue::<Desk>("hall");
    assert!(
        model.statistics().unwrap_err().to_string().contains("two queues are both called `hall`")
    );
}

#[test]
fn only_recorded_resources_are_reported() {
    let (mut model, _) = desk(1);
    model.add_resource(Desk, None, 1);
    assert_eq!(model.statistics().unwrap().resources.len(), 1);
}

#[test]
fn a_message_that_a_process_receives_is_consumed() {
    let mut model = Model::new(());
    let tray = model.add(Press::default(), None);
    model.record(tray);
    send_at(&mut model, 1.0, tray, Order::Noise);
    model.process(async move |p| {
        p.delay(2.0).await;
        p.receive(tray, |_| true).await;
    });
    model.run_until(4.0).unwrap();
    assert_values(
        &model,
        &[("Press#0: messages consumed", 1.0), ("Press#0: mailbox length", 0.25)],
    );
}

#[test]
fn requests_left_waiting_are_counted_with_the_age_of_the_oldest() {
    let (mut model, desk) = desk(1);
    for (arrival, priority) in [(0.0, 0), (1.0, 0), (3.0, 5)] {
        model.process(async move |p| {
            p.delay(arrival).await;
            let _held = p.seize(desk, 1).priority(priority).await;
            p.delay(20.0).await;
        });
    }
    model.run_until(10.0).unwrap();
    assert_values(&model, &[("Desk#0: left waiting", 2.0), ("Desk#0: oldest wait", 9.0)]);
    model.run().unwrap();
    assert_values(&model, &[("Desk#0: left waiting", 0.0), ("Desk#0: oldest wait", 0.0)]);
}

#[test]
fn a_late_record_starts_from_then_and_a_second_one_changes_nothing() {
    for is_by_type in [false, true] {
        let mut model = Model::new(());
        let desk = model.add_resource(Desk, None, 1);
        for service in [4.0, 8.0, 3.0] {
            customer(&mut model, desk, 99.0, service);
        }
        model.run_until(10.0).unwrap();
        if is_by_type {
            model.record_all::<Desk>()
        } else {
            model.record(desk)
        }
        model.run_until(14.0).unwrap();
        if is_by_type {
            model.record(desk)
        } else {
            model.record_all::<Desk>()
        }
        model.run_until(20.0).unwrap();
        assert_values(
            &model,
            &[
                ("Desk#0: utilisation", 0.5),
                ("Desk#0: queue length", 0.2),
                ("Desk#0: waiting time", 12.0),
                ("Desk#0: served", 2.0),
            ],
        );
    }
}
