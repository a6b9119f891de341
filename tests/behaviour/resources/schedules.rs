//! Capacities, arrivals and rates that change over time.

use statechart::prelude::*;

use super::{Desk, customer, failure, starts};
use crate::processes::{lines, model, note};

#[test]
fn a_schedule_repeats_without_drift_and_wraps_round_before_its_first_step() {
    let shifts = Schedule::new([(6.0, 3), (14.0, 2), (22.0, 1)]).repeat_every(24.0);
    let times = [0.0, 6.0, 21.9, 22.0, 24.0, 29.9, 30.0, 24e6 + 14.0];
    assert_eq!(times.map(|time| shifts.at(time)), [1, 3, 2, 1, 1, 1, 3, 2].map(Some));
    let tenths = Schedule::cycle(0.1, [0, 1, 2]);
    assert!((0..3000).all(|step| tenths.at(f64::from(step) / 10.0) == Some(step % 3)));
    let once = Schedule::new([(0.0, 1), (5.0, 2)]);
    assert_eq!([-1.0, 0.0, 1e300].map(|time| once.at(time)), [None, Some(1), Some(2)]);
}

/// A break from 4 to 6 of every 10, and jobs of 5, 1 and 5 that all wait from the start.
fn with_break(rule: CapacityRule) -> Model<crate::processes::Diary> {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.schedule_capacity(desk, Schedule::new([(4.0, 0), (6.0, 1)]).repeat_every(10.0));
    model.resource(desk).set_rule(rule);
    #[cfg(feature = "stats")]
    model.record(desk);
    for (name, service) in [("a", 5.0), ("b", 7.0), ("c", 1.0)] {
        customer(&mut model, name, (0.0, service), desk, 1);
    }
    model.run_until(20.0).unwrap();
    model
}

#[test]
fn work_in_hand_finishes_or_puts_the_break_off_or_is_preempted() {
    let log = |rule| with_break(rule).world().lines.join(", ");
    let finish = "0 a starts, 5 a ends, 6 b starts, 13 b ends, 13 c starts, 14 c ends";
    assert_eq!(log(CapacityRule::Finish), finish);
    // The second break is on time, although the first was late.
    let wait = "0 a starts, 5 a ends, 7 b starts, 14 b ends, 16 c starts, 17 c ends";
    assert_eq!(log(CapacityRule::Wait), wait);
    // "b" ends just as the break begins, and so is not cut short.
    let preempt = "0 a starts, 7 a ends, 7 b starts, 14 b ends, 16 c starts, 17 c ends";
    assert_eq!(log(CapacityRule::Preempt), preempt);
}

#[cfg(feature = "stats")]
#[test]
fn only_work_that_outlasts_a_cut_is_off_shift() {
    let of = |rule| {
        let model = with_break(rule);
        ["utilisation", "off-shift work", "pre-empted", "served"]
            .map(|what| super::statistic(&model, &format!("Desk#0: {what}")))
    };
    assert_eq!(of(CapacityRule::Finish), [12.0 / 16.0, 1.0, 0.0, 3.0]);
    assert_eq!(of(CapacityRule::Wait), [13.0 / 16.0, 0.0, 0.0, 3.0]);
    assert_eq!(of(CapacityRule::Preempt), [13.0 / 16.0, 0.0, 1.0, 3.0]);
}

#[test]
fn a_request_may_be_for_any_capacity_that_has_been_declared() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.schedule_capacity(desk, Schedule::new([(0.0, 0), (2.0, 2), (8.0, 3)]));
    customer(&mut model, "three", (0.0, 1.0), desk, 3);
    customer(&mut model, "one", (1.0, 1.0), desk, 1);
    assert_eq!(starts(model), ["8 three", "9 one"]);
}

#[test]
fn after_a_cut_nothing_is_granted_until_the_busy_units_are_below_the_capacity() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 3);
    for (name, service) in [("a", 2.0), ("b", 3.0), ("c", 4.0), ("d", 9.0), ("e", 9.0)] {
        customer(&mut model, name, (0.0, service), desk, 1);
    }
    model.schedule(1.0, move |cx| cx.resource(desk).set_capacity(1));
    model.schedule(6.0, move |cx| cx.resource(desk).set_capacity(5));
    assert_eq!(starts(model)[3..], ["4 d", "6 e"]);
}

fn arrival_times(arrivals: Arrivals, end: f64) -> Vec<f64> {
    let mut model = Model::with_seed(Vec::new(), 3);
    model.arrivals(arrivals, async |p| p.with(|cx| cx.world_mut().push(p.now())));
    model.run_until(end).unwrap();
    model.world().clone()
}

#[test]
fn arrivals_come_at_a_fixed_gap_or_at_given_times() {
    assert_eq!(arrival_times(Arrivals::every(0.1).until(0.3), 9.0), [0.1, 0.2, 0.3]);
    let times = [0.0, 1.0 / 7.0_f64.sqrt(), 2.5, 2.5, std::f64::consts::PI];
    assert_eq!(arrival_times(Arrivals::at(times), 9.0), times);
}

const RATES: [(f64, f64); 4] = [(0.0, 0.01), (2.0, 8.0), (2.5, 0.0), (7.0, 1.0)];
const DAYS: f64 = 2000.0;

/// Each interval's count is Poisson, with the integral of the rate as its mean.
fn assert_follows_rates(times: &[f64]) {
    for (step, (start, rate)) in RATES.into_iter().enumerate() {
        let end = RATES.get(step + 1).map_or(10.0, |next| next.0);
        let count = times.iter().filter(|&&time| (start..end).contains(&(time % 10.0))).count();
        let mean = rate * (end - start) * DAYS;
        assert!(
            (count as f64 - mean).abs() <= 4.0 * mean.sqrt(),
            "{count} from {start} for {mean}"
        );
    }
}

#[test]
fn scheduled_arrivals_match_the_integral_of_the_rate_in_every_interval() {
    let rates = Schedule::new(RATES).repeat_every(10.0);
    assert_follows_rates(&arrival_times(Arrivals::scheduled(rates), 10.0 * DAYS));
}

#[test]
fn arrivals_end_with_the_last_positive_rate_and_skip_over_quiet_repeats() {
    let count = |rates, end| arrival_times(Arrivals::scheduled(rates), end).len();
    assert!((60..140).contains(&count(Schedule::new([(0.0, 10.0), (10.0, 0.0)]), f64::INFINITY)));
    assert_eq!(count(Schedule::cycle(1.0, [0.0, 0.0]), f64::INFINITY), 0);
    assert!((60..140).contains(&count(Schedule::cycle(1.0, [2e-9, 0.0]), 1e11)));
}

#[derive(Agent)]
#[agent(world = Vec<f64>)]
struct Caller(Schedule);

statechart! {
    chart Calling for Caller {
        initial Awake;
        state Awake {
            onRate(cx.scheduled(&self.0)) {
                let now = cx.now();
                cx.world_mut().push(now);
            }
        }
    }
}

#[test]
fn a_rate_follows_a_schedule() {
    let mut model = Model::with_seed(Vec::new(), 5);
    model.add(Caller(Schedule::new(RATES).repeat_every(10.0)), Calling::CHART);
    model.run_until(10.0 * DAYS).unwrap();
    assert_follows_rates(model.world());
}

#[test]
fn a_condition_sees_a_step_at_its_time() {
    let (mut model, open) = (model(), Schedule::new([(0.0, false), (2.0, false), (7.5, true)]));
    model.process(async move |p| {
        p.until(move |cx| cx.scheduled(&open)).await;
        note(p, "open");
    });
    assert_eq!(lines(model), ["7.5 open"]);
}

#[test]
fn bad_schedules_and_arrivals_are_errors_that_name_the_fault() {
    let scheduled = |steps: &[(f64, f64)]| Arrivals::scheduled(Schedule::new(steps.to_vec()));
    let cases = [
        (scheduled(&[]), "has no steps"),
        (scheduled(&[(0.0, 1.0), (5.0, 1.0), (3.0, 1.0)]), "has 3 as the time of step 3"),
        (scheduled(&[(0.0, 1.0), (f64::NAN, 1.0)]), "has NaN as the time of step 2"),
        (scheduled(&[(1.0, 1.0)]), "begins at 1"),
        (scheduled(&[(0.0, 1.0), (2000.0, -2.0)]), "the rate -2 at 2000"),
        (Arrivals::scheduled(Schedule::new(RATES).repeat_every(7.0)), "repeats every 7"),
        (Arrivals::at([2.0, 1.0]), "an arrival at 1 is not sorted"),
        (Arrivals::every(0.0), "0"),
    ];
    for (arrivals, expected) in cases {
        let mut model = model();
        model.arrivals(arrivals, async |_| {});
        let error = failure(model);
        assert!(error.contains(expected), "{error}");
    }
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.schedule_capacity(desk, Schedule::cycle(0.0, [1, 2]));
    assert!(failure(model).contains("Desk#0"));
}

#[test]
fn the_clock_goes_to_a_step_only_while_a_condition_reads_it() {
    #[derive(Agent)]
    struct Visitor {
        hours: Schedule<bool>,
        patience: f64,
    }

    statechart! {
        chart Visit for Visitor {
            initial Waiting;
            state Waiting { onCondition(cx.scheduled(&self.hours)) => Gone; onTimeout(self.patience) => Gone; }
            final Gone;
        }
        chart PolledVisit for Visitor {
            initial Waiting;
            state Waiting { #[poll] onCondition(cx.scheduled(&self.hours)) => Gone; onTimeout(self.patience) => Gone; }
            final Gone;
        }
    }

    for chart in [Visit::CHART, PolledVisit::CHART] {
        for (patience, end) in [(1.0, 1.0), (200.0, 100.0)] {
            let mut model = Model::new(());
            model.add(
                Visitor { hours: Schedule::new([(0.0, false), (100.0, true)]), patience },
                chart,
            );
            model.run().unwrap();
            assert_eq!(model.now(), end);
        }
    }
}
