//! `onRate`.

use std::time::Duration;

use statechart::prelude::*;

use crate::probe::*;
use crate::watching::{counted, evaluations_until, populate};

/// Counts firings at `$rate` until time 40, and while not paused by `Back`.
macro_rules! counting {
    ($name:ident, $($rate:tt)*) => {
        statechart! {
            chart $name for Probe {
                initial Live;
                ignore(_);
                state Live {
                    initial Counting;
                    onTimeout(40.0) => Over;
                    state Counting {
                        onRate($($rate)*) { self.count += 1; }
                        onMessage(Back) => Paused;
                    }
                    state Paused { onMessage(Go) => Counting; }
                }
                state Over { onEntry { say(cx, "over"); } }
            }
        }
    };
}

counting!(Shared, counted(cx.world().level));
counting!(Personal, if isIn(Counting) { cx.world().level } else { 0.0 });
counting!(
    ById,
    if cx.world().level > 1.0 && cx.me().index() > 999 { 0.0 } else { cx.world().level }
);

fn firings(model: &Model<Lab>) -> u32 {
    model.agents::<Probe>().map(|(_, probe)| probe.count).sum()
}

#[track_caller]
fn assert_poisson(count: u32, mean: f64) {
    let is_likely = (f64::from(count) - mean).abs() <= 4.0 * mean.sqrt();
    assert!(is_likely, "{count} firings where about {mean} are expected");
}

/// The rate in each stretch of 10, of which the last comes after the enclosing timeout.
const RATES: [f64; 5] = [0.0, 0.5, 0.0, 2.0, 2.0];

fn expected_firings(stretch: usize) -> f64 {
    if stretch < 4 { 10.0 * RATES[stretch] } else { 0.0 }
}

#[test]
fn counts_match_the_integral_of_the_rate_and_the_enclosing_timeout_is_undisturbed() {
    for chart in [Shared::CHART, Personal::CHART, ById::CHART] {
        let (mut model, _) = crowd::<400>(chart);
        for (stretch, rate) in RATES.into_iter().enumerate() {
            let before = firings(&model);
            model.world_mut().level = rate;
            model.run_until(model.now() + 10.0).unwrap();
            assert_poisson(firings(&model) - before, 400.0 * expected_firings(stretch));
        }
        assert_eq!(model.world().trace(), [format!("40:{}", " over".repeat(400))]);
        // Each agent's count is Poisson too, with a variance equal to its mean of 25.
        let squares = model.agents::<Probe>().map(|it| (f64::from(it.1.count) - 25.0).powi(2));
        assert!((18.0..32.0).contains(&(squares.sum::<f64>() / 400.0)));
    }
}

#[test]
fn so_it_is_in_a_machine() {
    let mut machine = Machine::<Shared>::new(Probe::default());
    machine.start().unwrap();
    for (stretch, rate) in RATES.into_iter().enumerate() {
        (machine.agent_mut().count, machine.world_mut().level) = (0, 400.0 * rate);
        machine.advance(Duration::from_secs(10)).unwrap();
        assert_poisson(machine.agent().count, 400.0 * expected_firings(stretch));
    }
    assert_eq!(machine.world().trace(), ["40: over"]);
}

#[test]
fn a_rate_that_changes_far_more_often_than_it_fires_loses_nothing() {
    for chart in [Shared::CHART, Personal::CHART] {
        let (mut model, _) = crowd::<100>(chart);
        for step in 0..320 {
            let rate = f64::from(step % 4) / 4.0;
            model.schedule(f64::from(step) / 8.0, move |cx| cx.world_mut().level = rate);
        }
        model.run().unwrap();
        assert_poisson(firings(&model), 100.0 * 40.0 * 0.375);
    }
}

#[test]
fn agents_fire_only_while_their_state_is_armed() {
    let (mut model, ids) = crowd::<400>(Shared::CHART);
    model.world_mut().level = 1.0;
    for (time, note) in [(0.0, Back), (10.0, Go), (15.0, Back), (30.0, Go)] {
        model.schedule(time, move |cx| ids[..300].iter().for_each(|&id| cx.send(id, note)));
    }
    model.run().unwrap();
    let sum = |ids: &[_]| ids.iter().map(|&id| model.agent::<Probe>(id).unwrap().count).sum();
    assert_poisson(sum(&ids[..300]), 300.0 * 15.0);
    assert_poisson(sum(&ids[300..]), 100.0 * 40.0);
}

#[test]
fn a_huge_rate_that_nobody_waited_on_does_not_distort_later_firings() {
    let (mut model, ids) = crowd::<100>(Shared::CHART);
    model.world_mut().level = 1e18;
    model.run_until(0.0).unwrap();
    model.with(|cx| ids.into_iter().for_each(|id| cx.send(id, Back)));
    model.schedule(30.0, move |cx| {
        cx.world_mut().level = 1.0;
        ids.into_iter().for_each(|id| cx.send(id, Go));
    });
    model.set_step_limit(10_000);
    model.run().unwrap();
    assert_poisson(firings(&model), 100.0 * 10.0);
}

#[test]
fn a_rate_may_follow_its_own_agent() {
    counting!(Tiring, f64::from(3 - self.count));
    let (mut model, ids) = crowd::<50>(Tiring::CHART);
    model.run().unwrap();
    assert_eq!(ids.map(|id| model.agent(id).unwrap().count), [3; 50]);
}

#[test]
fn rates_in_one_state_compete_in_proportion() {
    statechart! {
        chart Race for Probe {
            initial Running;
            ignore(_);
            state Running { onRate(1.0) => Slow; onRate(3.0) => Fast; }
            state Slow;
            state Fast;
        }
    }
    let (mut model, _) = crowd::<4000>(Race::CHART);
    model.run().unwrap();
    assert_eq!(model.count(Race::Running), 0);
    assert_poisson(model.count(Race::Slow) as u32, 1000.0);
}

#[test]
fn a_shared_rate_costs_one_evaluation_for_each_write_however_many_agents_wait() {
    let mut model = Model::new(Lab::default());
    populate(&mut model, 20_000, Shared::CHART);
    for step in 0..300 {
        let rate = f64::from(1 + step / 100) / 1000.0;
        model.schedule(f64::from(step) / 10.0, move |cx| cx.world_mut().level = rate);
    }
    let evaluations = evaluations_until(&mut model, 30.0);
    assert_poisson(firings(&model), 20_000.0 * 0.06);
    // Audits add about one for each calendar entry, of which there are some 2,000.
    assert!((300..3000).contains(&evaluations), "{evaluations}");
}

#[test]
fn a_steady_rate_that_turns_out_to_depend_on_its_agent_stops_for_those_it_drops_to_zero_for() {
    counting!(Parting, if cx.world().level > 0.0 && cx.me().index() < 200 { 0.0 } else { 1.0 });
    let (mut model, ids) = crowd::<400>(Parting::CHART);
    let counts = |model: &Model<Lab>| ids.map(|id| model.agent::<Probe>(id).unwrap().count);
    model.run_until(10.0).unwrap();
    let before = counts(&model);
    assert_poisson(firings(&model), 400.0 * 10.0);
    model.world_mut().level = 1.0;
    model.run().unwrap();
    assert_eq!(counts(&model)[..200], before[..200]);
    assert_poisson(counts(&model)[200..].iter().sum(), 200.0 * 40.0);
}

#[test]
fn a_steady_rate_that_drops_to_zero_never_fires_again() {
    let (mut model, _) = crowd::<400>(Shared::CHART);
    model.world_mut().level = 1.0;
    model.run_until(10.0).unwrap();
    let before = firings(&model);
    assert_poisson(before, 400.0 * 10.0);
    model.world_mut().level = 0.0;
    model.run().unwrap();
    assert_eq!(firings(&model), before);
}
