//! Breaks that wait for the work in hand.

use statechart::prelude::*;

use super::{Desk, customer};
use crate::processes::{Diary, model, note};

fn staff(schedule: Schedule<u32>) -> (Model<Diary>, AgentId<Desk>) {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.resource(desk).set_rule(CapacityRule::Wait);
    model.schedule_capacity(desk, schedule);
    (model, desk)
}

/// When each job starts, if all of them wait from time 0.
fn starts(schedule: Schedule<u32>, jobs: &[f64]) -> Vec<f64> {
    let (mut model, desk) = staff(schedule);
    jobs.iter().for_each(|&service| customer(&mut model, "job", (0.0, service), desk, 1));
    model.run_until(100.0).unwrap();
    let starts = model.world().lines.iter().filter_map(|line| line.strip_suffix(" job starts"));
    starts.map(|time| time.parse().unwrap()).collect()
}

#[test]
fn each_unit_takes_its_break_when_its_own_job_ends() {
    let schedule = Schedule::new([(0.0, 2), (4.0, 0), (6.0, 2)]);
    // The first is away from 5 to 7, and the second from 20 to 22.
    assert_eq!(starts(schedule, &[5.0, 20.0, 1.0, 30.0, 1.0]), [0.0, 0.0, 7.0, 8.0, 22.0]);
}

#[test]
fn a_long_job_does_not_hold_back_the_next_shift() {
    let schedule = Schedule::new([(0.0, 1), (4.0, 0), (6.0, 1), (10.0, 5)]);
    assert_eq!(starts(schedule, &[20.0, 1.0]), [0.0, 10.0]);
}

#[test]
fn a_late_lunch_does_not_delay_the_next_morning() {
    let day = Schedule::new([(0.0, 1), (4.0, 0), (5.0, 1), (8.0, 0)]).repeat_every(24.0);
    assert_eq!(starts(day, &[7.5, 1.0]), [0.0, 24.0]);
}

#[test]
fn a_unit_that_is_on_a_late_break_as_its_shift_ends_is_missed_only_once() {
    let schedule = Schedule::new([(0.0, 2), (4.0, 1), (6.0, 2), (7.0, 1)]);
    assert_eq!(starts(schedule, &[6.5, 7.5, 1.0]), [0.0, 0.0, 7.5]);
}

#[test]
fn a_break_of_several_steps_keeps_its_whole_length() {
    let hours = Schedule::cycle(1.0, [1, 1, 1, 1, 0, 0, 1, 1, 1, 1]);
    assert_eq!(starts(hours, &[5.5, 1.0]), [0.0, 7.5]);
}

#[test]
fn units_that_return_in_stages_are_each_late_by_their_own_overrun() {
    let schedule = Schedule::new([(0.0, 2), (4.0, 0), (6.0, 1), (10.0, 2)]);
    // The first to end takes the long break, from 4.5 to 10.5, and the other that from 5 to 7.
    assert_eq!(starts(schedule, &[4.5, 5.0, 9.0, 9.0]), [0.0, 0.0, 7.0, 10.5]);
}

#[test]
fn a_holder_gets_a_second_unit_when_an_idle_one_returns() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 2), (4.0, 0), (6.0, 2)]));
    model.process(async move |p| {
        let _first = p.seize(desk, 1).await;
        p.delay(5.0).await;
        let _second = p.seize(desk, 1).await;
        note(p, "has both");
    });
    assert_eq!(crate::processes::lines(model), ["6 has both"]);
}

#[cfg(feature = "stats")]
#[test]
fn work_that_outlasts_going_off_shift_is_on_shift_too() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 1)]));
    model.record(desk);
    model.schedule(4.0, move |cx| cx.resource(desk).go_off_shift());
    model.schedule(6.0, move |cx| cx.resource(desk).go_on_shift());
    [5.0, 1.0].into_iter().for_each(|service| customer(&mut model, "job", (0.0, service), desk, 1));
    model.run_until(10.0).unwrap();
    let of = |what| super::statistic(&model, &format!("Desk#0: {what}"));
    assert_eq!(["utilisation", "off-shift work"].map(of), [6.0 / 8.0, 0.0]);
}

#[test]
fn a_second_schedule_replaces_the_first() {
    let (mut model, desk) = staff(Schedule::cycle(1.0, [0, 1]));
    model.run_until(0.5).unwrap();
    model.schedule_capacity(desk, Schedule::new([(0.0, 0), (4.0, 1)]));
    customer(&mut model, "job", (0.0, 1.0), desk, 1);
    model.run().unwrap();
    assert_eq!(model.world().lines, ["4 job starts", "5 job ends"]);
    assert_eq!(model.now(), 5.0);
}

#[test]
fn the_end_of_a_late_break_does_not_undo_a_capacity_that_was_set_by_hand() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 1), (4.0, 0), (6.0, 1), (20.0, 2)]));
    customer(&mut model, "a", (0.0, 5.0), desk, 1);
    customer(&mut model, "b", (1.0, 1.0), desk, 1);
    model.schedule(6.5, move |cx| cx.resource(desk).set_capacity(0));
    assert_eq!(super::starts(model), ["0 a", "20 b"]);
}

#[test]
fn a_schedule_can_be_replaced_while_a_break_is_owed() {
    let schedule = Schedule::new([(0.0, 1), (4.0, 0), (6.0, 1)]);
    let (mut model, desk) = staff(schedule.clone());
    customer(&mut model, "a", (0.0, 5.0), desk, 1);
    customer(&mut model, "b", (1.0, 1.0), desk, 1);
    model.run_until(4.5).unwrap();
    model.schedule_capacity(desk, schedule);
    assert_eq!(super::starts(model), ["0 a", "7 b"]);
}

#[test]
fn a_unit_that_is_preempted_takes_its_break_after_the_urgent_job() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 1), (4.0, 0), (6.0, 1)]));
    customer(&mut model, "long", (0.0, 20.0), desk, 1);
    super::urgent(&mut model, (7.0, 3.0), desk, 1);
    assert_eq!(super::ends(model), ["10 urgent", "25 long"]);
}

#[test]
fn staggered_breaks_are_all_taken_but_one_unit_takes_only_its_last() {
    let lunches = Schedule::new([(0.0, 2), (4.0, 1), (5.0, 2), (6.0, 1), (7.0, 2)]);
    assert_eq!(starts(lunches, &[10.0, 10.0, 1.0]), [0.0, 0.0, 11.0]);
    let breaks = Schedule::new([(0.0, 1), (4.0, 0), (5.0, 1), (8.0, 0), (10.0, 1)]);
    assert_eq!(starts(breaks, &[12.0, 1.0]), [0.0, 14.0]);
}

#[test]
fn a_job_does_not_take_a_break_that_fell_due_before_it_began() {
    let (mut model, desk) =
        staff(Schedule::new([(0.0, 3), (4.0, 0), (6.0, 3), (8.0, 2), (8.5, 3)]));
    customer(&mut model, "long", (0.0, 20.0), desk, 1);
    for (name, service) in [("a", 2.0), ("b", 2.25), ("c", 9.0), ("d", 9.0)] {
        customer(&mut model, name, (7.0, service), desk, 1);
    }
    assert_eq!(super::starts(model)[3..], ["9.25 c", "9.5 d"]);
}

#[test]
fn whoever_preempts_takes_over_only_the_breaks_of_the_units_that_it_takes() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 3), (4.0, 0), (6.0, 3)]));
    ["a", "b"].into_iter().for_each(|name| customer(&mut model, name, (0.0, 20.0), desk, 1));
    super::urgent(&mut model, (7.0, 1.0), desk, 2);
    assert_eq!(super::ends(model), ["8 urgent", "20 a", "21 b"]);
}

#[test]
fn the_units_that_a_victim_leaves_over_take_their_break_at_once() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 2), (4.0, 0), (6.0, 2)]));
    customer(&mut model, "pair", (0.0, 20.0), desk, 2);
    super::urgent(&mut model, (7.0, 5.0), desk, 1);
    customer(&mut model, "next", (7.5, 1.0), Seize::new(desk, 1).priority(1), 1);
    assert_eq!(super::ends(model), ["10 next", "12 urgent", "27 pair"]);
}

#[test]
fn a_break_that_is_made_by_hand_keeps_its_length_too() {
    let (mut model, desk) = staff(Schedule::new([(0.0, 1)]));
    for (time, capacity) in [(4.0, 0), (6.0, 1)] {
        model.schedule(time, move |cx| cx.resource(desk).set_capacity(capacity));
    }
    customer(&mut model, "a", (0.0, 5.0), desk, 1);
    customer(&mut model, "b", (1.0, 1.0), desk, 1);
    assert_eq!(super::starts(model), ["0 a", "7 b"]);
}

#[test]
fn a_job_that_ends_as_a_break_falls_due_takes_the_one_that_it_has_outlasted() {
    for stages in [&[10.0][..], &[7.0, 3.0]] {
        let (mut model, desk) =
            staff(Schedule::new([(0.0, 1), (2.0, 0), (6.0, 1), (10.0, 0), (11.0, 1)]));
        model.process(async move |p| {
            let _held = p.seize(desk, 1).await;
            for &stage in stages {
                p.delay(stage).await;
            }
        });
        customer(&mut model, "next", (0.0, 1.0), desk, 1);
        assert_eq!(super::starts(model), ["14 next"], "{stages:?}");
    }
}
