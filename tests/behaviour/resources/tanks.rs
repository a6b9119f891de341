//! Tanks of amounts.

use statechart::prelude::*;

use super::failure;
use crate::processes::{Diary, lines, model, note};

fn with_tank(capacity: f64, level: f64) -> (Model<Diary>, Tank) {
    let mut model = model();
    let tank = model.add_tank("fuel", capacity, level);
    (model, tank)
}

fn note_level(p: &Process<Diary>, tank: Tank) {
    note(p, p.with(|cx| cx.tank(tank).level()));
}

#[test]
fn lots_wait_in_order_for_the_amount_or_the_room() {
    let (mut model, tank) = with_tank(10.0, 4.0);
    for (time, amount) in [(0.0, -6.0), (1.0, -1.0), (2.0, 5.0), (3.0, 9.0), (4.0, -1.0)] {
        model.process(async move |p| {
            p.delay(time).await;
            if amount > 0.0 { p.fill(tank, amount) } else { p.drain(tank, -amount) }.await;
            note_level(p, tank);
        });
    }
    assert_eq!(lines(model), ["2 9", "2 3", "2 2", "4 1", "4 10"]);
}

#[test]
fn decimal_lots_add_up_exactly() {
    let (mut model, tank) = with_tank(100.0, 100.0);
    model.process(async move |p| {
        for _ in 0..1000 {
            p.drain(tank, 0.1).await;
        }
        note_level(p, tank);
        for _ in 0..3 {
            p.fill(tank, 100.0 / 3.0).await;
        }
        note_level(p, tank);
    });
    assert_eq!(lines(model), ["0 0", "0 100"]);
}

#[test]
fn a_flow_wakes_each_waiter_at_its_time_with_exactly_its_level() {
    let (mut model, tank) = with_tank(1000.0, 0.0);
    let rate = 3.0_f64.sqrt();
    model.tank(tank).set_inflow(rate);
    for level in (1..200).rev().map(|step| f64::from(step).powf(1.3)) {
        model.process(async move |p| {
            p.rises_to(tank, level).await;
            assert_eq!(p.with(|cx| cx.tank(tank).level()), level);
            assert!((p.now() * rate / level - 1.0).abs() < 1e-12);
            note(p, "");
        });
    }
    assert_eq!(lines(model).len(), 199);
}

#[test]
fn a_change_of_flow_moves_the_time_and_a_cancelled_wait_leaves_no_event() {
    let (mut model, tank) = with_tank(10.0, 10.0);
    model.tank(tank).set_outflow(1.0);
    model.schedule(2.0, move |cx| cx.tank(tank).set_inflow(0.5));
    model.process(async move |p| {
        p.falls_to(tank, 5.0).await;
        note_level(p, tank);
        assert_eq!(p.fill(tank, 10.0).within(1.0).await, None);
    });
    model.run().unwrap();
    assert_eq!((model.now(), &model.world().lines[..]), (9.0, &["8 5".into()][..]));
}

#[test]
fn a_flow_serves_lots_and_stops_at_the_brim() {
    let (mut model, tank) = with_tank(4.0, 0.0);
    #[cfg(feature = "stats")]
    model.record(tank);
    model.tank(tank).set_inflow(2.0);
    model.process(async move |p| {
        for _ in 0..2 {
            p.drain(tank, 3.0).await;
            note_level(p, tank);
        }
    });
    model.run_until(10.0).unwrap();
    assert_eq!(model.world().lines, ["1.5 0", "3 0"]);
    assert_eq!(model.tank(tank).level(), 4.0);
    #[cfg(feature = "stats")]
    assert_eq!(super::statistic(&model, "fuel: contents"), (2.25 + 2.25 + 4.0 + 20.0) / 10.0);
}

#[test]
fn a_condition_may_read_a_tank_only_while_it_does_not_flow() {
    let watching = || {
        let (mut model, tank) = with_tank(10.0, 0.0);
        model.process(async move |p| {
            p.until(move |cx| cx.tank(tank).level() > 4.0).await;
            note_level(p, tank);
        });
        (model, tank)
    };
    let (mut model, tank) = watching();
    model.arrivals(Arrivals::every(1.0).limit(3), async move |p| p.fill(tank, 3.0).await);
    assert_eq!(lines(model), ["2 6"]);
    let (mut model, tank) = watching();
    model.schedule(1.0, move |cx| cx.tank(tank).set_inflow(1.0));
    assert!(failure(model).contains("wait for the level with `p.rises_to`"));
}

#[test]
fn bad_amounts_and_rates_are_errors_that_name_the_tank() {
    for amount in [10.5, -1.0, f64::NAN] {
        for kind in 0..3 {
            let (mut model, tank) = with_tank(10.0, 5.0);
            model.process(async move |p| match kind {
                0 => p.fill(tank, amount).await,
                1 => p.drain(tank, amount).await,
                _ => p.rises_to(tank, amount).await,
            });
            assert!(failure(model).contains(&format!("`fuel` is for {amount}")));
        }
        assert!(failure(with_tank(10.0, amount).0).contains("`fuel` has the capacity 10"));
    }
    let (model, tank) = with_tank(10.0, 5.0);
    model.tank(tank).set_outflow(-1.0);
    assert!(failure(model).contains("`fuel` is given the rate -1"));
}

#[test]
fn all_who_wait_for_a_level_see_it_before_a_lot_changes_it() {
    let watch = |model: &mut Model<Diary>, tank| {
        model.process(async move |p| {
            p.falls_to(tank, 10.0).await;
            note_level(p, tank);
        });
    };
    // The tank is refilled by an earlier waiter, or by a delivery at that very time.
    for is_waiter in [true, false] {
        let (mut model, tank) = with_tank(100.0, 50.0);
        model.tank(tank).set_outflow(10.0);
        model.process(async move |p| {
            if is_waiter {
                p.falls_to(tank, 10.0).await
            } else {
                p.delay(4).await
            }
            p.fill(tank, 90.0).await;
            note_level(p, tank);
        });
        watch(&mut model, tank);
        assert_eq!(lines(model), ["4 10", "4 100"]);
    }
    let (mut model, tank) = with_tank(100.0, 50.0);
    watch(&mut model, tank);
    model.process(async move |p| {
        p.drain(tank, 45.0).await;
        p.fill(tank, 45.0).await;
    });
    assert_eq!(lines(model), ["0 5"]);
}

#[test]
fn a_flow_that_is_stopped_leaves_nothing_on_the_calendar() {
    let mut model = Model::new(());
    let tank = model.add_tank("tank", 10.0, 0.0);
    model.tank(tank).set_inflow(1.0);
    model.process(async move |p| p.drain(tank, 8.0).await);
    model.schedule(2.0, move |cx| cx.tank(tank).set_inflow(0.0));
    model.run().unwrap();
    assert_eq!((model.now(), model.tank(tank).level()), (2.0, 2.0));
}

#[test]
fn what_has_been_filled_can_be_drained_whatever_has_been_rounded() {
    for size in [1.0, 1e8] {
        let (mut model, tank) = with_tank(1e12, 0.0);
        let lots = [20.0 / 3.0, 1.0 / 3.0, 5.0 / 9.0, 1.0 / 7.0].map(|lot| lot * size);
        model.process(async move |p| {
            for count in 1..=100 {
                let some = || lots.into_iter().cycle().take(count);
                for lot in some() {
                    p.fill(tank, lot).await;
                }
                for lot in some() {
                    p.drain(tank, lot).await;
                }
                note_level(p, tank);
            }
        });
        assert_eq!(lines(model), ["0 0"; 100]);
    }
}

#[test]
fn what_has_been_pumped_in_short_spells_can_be_drained() {
    for start in (1..20).map(|step| f64::from(step).powi(4).sqrt() * std::f64::consts::PI) {
        let (mut model, tank) = with_tank(100.0, 0.0);
        model.process(async move |p| {
            for _ in 0..50 {
                p.delay(start).await;
                p.with(|cx| cx.tank(tank).set_inflow(1.0));
                p.delay(0.2).await;
                p.with(|cx| cx.tank(tank).set_inflow(0.0));
            }
            p.drain(tank, 10.0).await;
            note_level(p, tank);
        });
        assert!(lines(model)[0].ends_with(" 0"));
    }
}

#[test]
fn a_real_shortfall_is_not_taken_for_rounding() {
    for (level, lot, lacking) in [(1e14, 7.0, 1.0), (1e9, 0.07, 0.01)] {
        let (mut model, tank) = with_tank(1e15, level);
        model.process(async move |p| {
            for _ in 0..20_000 {
                p.fill(tank, lot).await;
                p.drain(tank, lot).await;
            }
            note(p, p.drain(tank, level + lacking).within(1.0).await.is_some());
        });
        assert_eq!(lines(model), ["1 false"]);
    }
}

#[test]
fn what_a_flow_leaves_can_be_drained_whenever_it_began() {
    for start in (0..200).map(|tenths| f64::from(tenths) / 10.0).chain([100.1, 1e3 / 11.0]) {
        for tenths in (1..10).map(f64::from) {
            let (mut model, tank) = with_tank(10.0, 1.0);
            model.process(async move |p| {
                p.delay(start).await;
                p.with(|cx| cx.tank(tank).set_outflow(1.0));
                p.delay(tenths / 10.0).await;
                note(p, p.drain(tank, (10.0 - tenths) / 10.0).within(0.0).await.is_some());
            });
            assert!(lines(model)[0].ends_with("true"), "{tenths} tenths from {start}");
        }
    }
}

#[test]
fn a_level_that_is_reached_at_a_deadline_is_in_time() {
    for (level, rate, target, time) in
        [(1.0, 0.1, 0.99, 0.1), (100.0, 0.7, 98.53, 2.1), (100.0 / 3.0, 0.1, 99.97 / 3.0, 0.1)]
    {
        let (mut model, tank) = with_tank(100.0, level);
        model.tank(tank).set_outflow(rate);
        model
            .process(async move |p| note(p, p.falls_to(tank, target).within(time).await.is_some()));
        assert_eq!(lines(model), [format!("{time} true")]);
    }
}

#[test]
fn a_remainder_outlasts_large_flows_late_in_a_run() {
    let (mut model, tank) = with_tank(1e6, 0.5);
    model.process(async move |p| {
        p.delay(3e7).await;
        for _ in 0..3000 {
            p.with(|cx| cx.tank(tank).set_inflow(1e5));
            p.delay(1.0).await;
            p.with(|cx| cx.tank(tank).set_inflow(0.0));
            p.drain(tank, 1e5).await;
        }
    });
    model.run().unwrap();
    assert_eq!(model.tank(tank).level(), 0.5);
}
