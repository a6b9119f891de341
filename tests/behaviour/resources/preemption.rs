//! Taking units from holders of lower priority.

use futures_util::future::join_all;
use statechart::Seizable;
use statechart::prelude::*;

use super::{Desk, customer, ends, failure, urgent};
use crate::processes::{Diary, lines, model, note};

const BELL: Signal = Signal::new("bell");

fn one_desk() -> (Model<Diary>, AgentId<Desk>) {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    (model, desk)
}

#[test]
fn a_victim_resumes_its_delay_ahead_of_its_equals() {
    let (mut model, desk) = one_desk();
    customer(&mut model, "victim", (0.0, 5.0), desk, 1);
    customer(&mut model, "next", (1.0, 1.0), desk, 1);
    urgent(&mut model, (2.0, 3.0), desk, 1);
    urgent(&mut model, (6.0, 1.0), desk, 1);
    assert_eq!(ends(model), ["5 urgent", "7 urgent", "9 victim", "10 next"]);
}

#[cfg(feature = "stats")]
#[test]
fn a_victim_is_served_once() {
    let (mut model, desk) = one_desk();
    model.record(desk);
    customer(&mut model, "victim", (0.0, 5.0), desk, 1);
    urgent(&mut model, (2.0, 3.0), desk, 1);
    model.run_until(10.0).unwrap();
    let names = ["served", "pre-empted", "utilisation", "queue length", "waiting time", "given up"];
    let values = names.map(|what| super::statistic(&model, &format!("Desk#0: {what}")));
    assert_eq!(values, [2.0, 1.0, 0.8, 0.3, 0.0, 0.0]);
}

#[test]
fn the_lowest_goes_first_and_among_equals_the_one_served_last() {
    for is_shared in [false, true] {
        let mut model = model();
        let queue = model.add_queue("desks");
        let members = if is_shared { vec![1, 2, 1] } else { vec![4] };
        members.into_iter().for_each(|units| _ = model.add_resource_to(queue, Desk, None, units));
        for (name, arrival, priority) in
            [("a", 0.0, 1), ("b", 0.1, 0), ("c", 0.2, 1), ("d", 0.3, 2)]
        {
            customer(&mut model, name, (arrival, 10.0), Seize::new(queue, 1).priority(priority), 1);
        }
        urgent(&mut model, (1.0, 4.0), queue, 1);
        urgent(&mut model, (2.0, 1.0), queue, 1);
        assert_eq!(ends(model)[2..], ["10 a", "10.3 d", "11.2 c", "14.1 b"]);
    }
}

#[test]
fn nobody_is_preempted_unless_the_request_is_then_granted() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 3);
    customer(&mut model, "low", (0.0, 4.0), desk, 1);
    customer(&mut model, "protected", (0.0, 2.0), Seize::new(desk, 1).protected(), 1);
    customer(&mut model, "equal", (0.0, 3.0), Seize::new(desk, 1).priority(9), 1);
    urgent(&mut model, (1.0, 5.0), desk, 3);
    assert_eq!(ends(model), ["2 protected", "3 equal", "8 urgent", "9 low"]);
}

#[test]
fn units_that_are_off_shift_are_never_taken() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 2);
    customer(&mut model, "a", (0.0, 10.0), desk, 1);
    customer(&mut model, "b", (0.0, 10.0), desk, 1);
    model.schedule(1.0, move |cx| cx.resource(desk).set_capacity(0));
    model.schedule(4.0, move |cx| cx.resource(desk).set_capacity(1));
    urgent(&mut model, (2.0, 2.0), desk, 1);
    urgent(&mut model, (2.0, 2.0), desk, 1);
    // At 4 one unit is on shift, and is taken from "b". Then "a" is left with the only one.
    assert_eq!(ends(model), ["6 urgent", "8 urgent", "12 a", "18 b"]);
}

#[test]
fn work_that_ends_at_that_very_time_is_not_preempted() {
    let (mut model, desk) = one_desk();
    urgent(&mut model, (5.0, 1.0), desk, 1);
    customer(&mut model, "low", (0.0, 5.0), desk, 1);
    assert_eq!(ends(model), ["5 low", "6 urgent"]);
}

#[test]
fn a_victim_may_restart_its_delay() {
    let (mut model, desk) = one_desk();
    customer(&mut model, "victim", (0.0, 5.0), Seize::new(desk, 1).restarting(), 1);
    urgent(&mut model, (2.0, 3.0), desk, 1);
    assert_eq!(ends(model), ["5 urgent", "10 victim"]);
}

#[test]
fn a_victim_keeps_its_other_resources_and_passes_no_wait_but_its_deadlines() {
    let (mut model, desk) = one_desk();
    let (room, shelf) = (model.add_resource(Desk, None, 1), model.add_store("shelf", None));
    model.process(async move |p| {
        let _held = (p.seize(room, 1).await, p.seize(desk, 1).await);
        p.signal(BELL).await;
        note(p, "heard");
        assert_eq!(p.delay(9.0).within(3.0).await, None);
        note(p, "deadline");
        p.get(shelf).await;
        note(p, "got");
    });
    urgent(&mut model, (1.0, 3.0), desk, 1);
    urgent(&mut model, (5.0, 5.0), desk, 1);
    customer(&mut model, "other", (1.0, 0.0), room, 1);
    model.schedule(2.0, |cx| cx.fire(BELL));
    model.store(shelf).try_put(()).unwrap();
    let own = lines(model).into_iter().filter(|line| !line.contains("urgent"));
    assert_eq!(
        own.collect::<Vec<_>>()[..4],
        ["4 heard", "7 deadline", "10 got", "10 other starts"]
    );
}

#[test]
fn a_paused_getter_lets_others_have_the_items() {
    let (mut model, desk) = one_desk();
    let shelf = model.add_store("shelf", None);
    for (name, holds) in [("victim", true), ("other", false)] {
        model.process(async move |p| {
            let _held = if holds {
                Some(p.seize(desk, 1).await)
            } else {
                p.delay(0.5).within(0.1).await.and(None)
            };
            let item: u32 = p.get(shelf).await;
            note(p, format!("{name} {item} ends"));
        });
    }
    urgent(&mut model, (1.0, 3.0), desk, 1);
    model.schedule(2.0, move |cx| (1..=2).for_each(|item| cx.store(shelf).try_put(item).unwrap()));
    assert_eq!(ends(model), ["2 other 1", "4 urgent", "4 victim 2"]);
}

#[test]
fn all_the_delays_of_a_victim_pause_whatever_combines_them() {
    for count in [2, 100] {
        let (mut model, desk) = one_desk();
        model.process(async move |p| {
            let _held = p.seize(desk, 1).await;
            join_all((0..count).map(|index| p.delay(5.0 - f64::from(index) / 20.0))).await;
            note(p, "victim ends");
        });
        urgent(&mut model, (2.0, 3.0), desk, 1);
        assert_eq!(ends(model), ["5 urgent", "8 victim"]);
    }
}

#[test]
fn a_victim_may_do_something_else() {
    let (mut model, desk) = one_desk();
    model.process(async move |p| {
        let held = p.seize(desk, 1).await;
        assert_eq!(p.race(p.delay(5.0), held.preempted()).await, Winner::Second(()));
        assert!(held.is_preempted() && held.resource() == desk);
        held.release();
        p.delay(1.0).await;
        note(p, "victim ends");
    });
    urgent(&mut model, (2.0, 3.0), desk, 1);
    customer(&mut model, "later", (3.5, 1.0), desk, 1);
    assert_eq!(ends(model), ["3 victim", "5 urgent", "6 later"]);
}

#[test]
fn a_victim_goes_on_with_any_member_unless_it_named_one() {
    for (is_named, expected) in [(false, "6 victim"), (true, "14 victim")] {
        let mut model = model();
        let queue = model.add_queue("desks");
        let [first, second] = [(); 2].map(|()| model.add_resource_to(queue, Desk, None, 1));
        let from = if is_named { first.into_seize() } else { queue.into_seize() };
        customer(&mut model, "victim", (0.0, 5.0), from, 1);
        customer(&mut model, "other", (0.0, 3.0), second, 1);
        urgent(&mut model, (2.0, 9.0), first, 1);
        assert!(ends(model).contains(&expected.into()));
    }
}

#[test]
fn an_allocation_that_is_passed_on_pauses_the_process_that_adopts_it() {
    let run = |adopts: bool| {
        let (mut model, desk) = one_desk();
        model.process(async move |p| {
            let held = p.seize(desk, 1).await;
            p.process(async move |p| {
                if adopts {
                    p.adopt(&held);
                }
                p.delay(5.0).await;
                held.release();
                note(p, "heir ends");
            });
        });
        urgent(&mut model, (2.0, 3.0), desk, 1);
        model
    };
    assert_eq!(ends(run(true)), ["5 urgent", "8 heir"]);
    assert!(failure(run(false)).contains("p.adopt(&held)"));
}

#[test]
fn a_victim_that_holds_what_its_preemptor_needs_is_a_deadlock() {
    let (mut model, desk) = one_desk();
    let room = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        let _held = (p.seize(room, 1).await, p.seize(desk, 1).await);
        p.delay(5.0).await;
    });
    model.process(async move |p| {
        p.delay(1.0).await;
        let _held = (p.seize(desk, 1).priority(1).preempting().await, p.seize(room, 1).await);
    });
    assert!(failure(model).contains("holds Desk#1 and waits for Desk#0"));
}

#[test]
fn a_circle_that_preemption_will_break_after_a_shift_is_no_deadlock() {
    let (mut model, left) = one_desk();
    let right = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        let _first = p.seize(left, 1).await;
        p.delay(1.0).await;
        let _second = p.seize(right, 1).await;
    });
    model.process(async move |p| {
        let _first = p.seize(right, 1).await;
        p.delay(1.0).await;
        p.with(|cx| cx.resource(left).go_off_shift());
        let _second = p.seize(left, 1).priority(1).preempting().await;
        note(p, "through");
    });
    model.run_until(5.0).unwrap();
    model.resource(left).go_on_shift();
    assert_eq!(lines(model), ["5 through"]);
}

#[test]
fn two_preemptive_classes_stay_as_long_as_theory_says() {
    let mut model = Model::with_seed([(0.0, 0.0); 2], 11);
    let desk = model.add_resource(Desk, None, 1);
    for (class, rate) in [(0, 0.3), (1, 0.4)] {
        model.arrivals(Arrivals::exponential(1.0 / rate), async move |p| {
            let arrived = p.now();
            let _held = p.seize(desk, 1).priority(-class).preempting().await;
            p.delay(p.exponential(1.0)).await;
            p.with(|cx| {
                let (sum, count) = &mut cx.world_mut()[class as usize];
                (*sum, *count) = (*sum + p.now() - arrived, *count + 1.0);
            });
        });
    }
    model.run_until(150_000.0).unwrap();
    let [high, low] = model.world().map(|(sum, count)| sum / count);
    assert!(
        (high / 1.4286 - 1.0).abs() < 0.03 && (low / 4.7619 - 1.0).abs() < 0.06,
        "{high} {low}"
    );
}

/// Holds a doctor, and waits for a scanner that is in use until 3.
fn scan_behind_another(model: &mut Model<Diary>, patience: f64) -> [AgentId<Desk>; 2] {
    let [doctor, scanner] = [(); 2].map(|()| model.add_resource(Desk, None, 1));
    customer(model, "other", (0.0, 3.0), scanner, 1);
    model.process(async move |p| {
        let _doctor = p.seize(doctor, 1).await;
        let scanner = p.seize(scanner, 1).within(patience).await;
        p.delay(1.0).await;
        note(p, if scanner.is_some() { "victim ends" } else { "unscanned ends" });
    });
    [doctor, scanner]
}

#[test]
fn a_victim_is_granted_nothing_else_and_then_has_its_old_place() {
    let mut model = model();
    let [doctor, scanner] = scan_behind_another(&mut model, 100.0);
    urgent(&mut model, (1.0, 9.0), doctor, 1);
    customer(&mut model, "walk-in", (4.0, 7.0), scanner, 1);
    customer(&mut model, "later", (5.0, 1.0), scanner, 1);
    assert_eq!(ends(model), ["3 other", "10 urgent", "11 walk-in", "12 victim", "13 later"]);
}

#[test]
fn it_can_give_up_such_a_request_meanwhile() {
    let mut model = model();
    let [doctor, scanner] = scan_behind_another(&mut model, 5.0);
    urgent(&mut model, (1.0, 9.0), doctor, 1);
    customer(&mut model, "later", (6.0, 9.0), scanner, 1);
    assert_eq!(ends(model), ["3 other", "10 urgent", "11 unscanned", "15 later"]);
}

#[test]
fn a_holder_is_spared_if_a_larger_one_has_to_go_anyway() {
    let mut model = model();
    let fitters = model.add_resource(Desk, None, 3);
    customer(&mut model, "small", (0.0, 5.0), fitters, 1);
    customer(&mut model, "large", (0.0, 6.0), Seize::new(fitters, 2).priority(1), 2);
    urgent(&mut model, (1.0, 2.0), fitters, 2);
    assert_eq!(ends(model), ["3 urgent", "5 small", "8 large"]);
}

#[test]
fn a_key_chooses_among_members_whose_holders_are_equally_low() {
    let mut model = model();
    let vans = model.add_queue("vans");
    (0..3).for_each(|_| _ = model.add_resource_to(vans, Desk, None, 1));
    customer(&mut model, "high", (0.0, 5.0), Seize::new(vans, 1).priority(1), 1);
    customer(&mut model, "near", (0.25, 5.0), vans, 1);
    customer(&mut model, "far", (0.5, 5.0), vans, 1);
    let nearest = Seize::new(vans, 1).by_key(|_, cx| cx.me().index() as f64);
    urgent(&mut model, (1.0, 1.0), nearest, 1);
    assert_eq!(ends(model), ["2 urgent", "5 high", "5.5 far", "6.25 near"]);
}

#[cfg(feature = "stats")]
#[test]
fn a_victim_has_waited_only_since_it_lost_its_units() {
    let (mut model, desk) = one_desk();
    model.record(desk);
    customer(&mut model, "victim", (0.0, 9.0), desk, 1);
    urgent(&mut model, (8.0, 9.0), desk, 1);
    model.run_until(10.0).unwrap();
    assert_eq!(super::statistic(&model, "Desk#0: oldest wait"), 2.0);
}

/// Either would take hours if it were quadratic.
#[test]
fn one_process_loses_very_many_allocations_and_one_request_waits_for_very_many_holders() {
    const MANY: u32 = 50_000;
    let mut model = model();
    let [hoarded, crowded] = [(); 2].map(|()| model.add_resource(Desk, None, MANY));
    model.resource(hoarded).set_rule(CapacityRule::Preempt);
    model.schedule_capacity(hoarded, Schedule::new([(0.0, MANY), (1.0, 0), (2.0, MANY)]));
    model.process(async move |p| {
        let mut all = Vec::new();
        for _ in 0..MANY {
            all.push(p.seize(hoarded, 1).await);
        }
        p.delay(5.0).await;
        note(p, "hoarder ends");
    });
    customer(&mut model, "protected", (0.0, 1e6), Seize::new(crowded, 1).protected(), 1);
    for number in 1..MANY {
        model.process(async move |p| {
            let _held = p.seize(crowded, 1).await;
            p.delay(1 + number).await;
        });
    }
    urgent(&mut model, (1.0, 1.0), crowded, MANY);
    model.run().unwrap();
    let lines = &model.world().lines;
    assert_eq!([&lines[1], &lines[4]], ["6 hoarder ends", "1000001 urgent ends"]);
}

#[test]
fn a_cut_also_spares_a_holder_if_a_larger_one_has_to_go_anyway() {
    let mut model = model();
    let fitters = model.add_resource(Desk, None, 4);
    model.resource(fitters).set_rule(CapacityRule::Preempt);
    model.schedule_capacity(fitters, Schedule::new([(0.0, 4), (1.0, 2), (5.0, 4)]));
    customer(&mut model, "large", (0.0, 4.0), Seize::new(fitters, 3).priority(2), 3);
    customer(&mut model, "small", (0.0, 3.0), fitters, 1);
    assert_eq!(ends(model), ["3 small", "8 large"]);
}

#[cfg(feature = "stats")]
#[test]
fn a_request_that_stands_aside_still_counts_as_waiting() {
    let mut model = model();
    let [doctor, scanner] = scan_behind_another(&mut model, 100.0);
    model.record(scanner);
    urgent(&mut model, (1.0, 20.0), doctor, 1);
    model.run_until(10.0).unwrap();
    let of = |what| super::statistic(&model, &format!("Desk#1: {what}"));
    assert_eq!(["queue length", "left waiting", "oldest wait"].map(of), [1.0, 1.0, 10.0]);
}

#[test]
fn a_process_does_not_restart_for_an_allocation_of_an_earlier_one() {
    let (mut model, desk) = one_desk();
    let (tool, parked) = (model.add_resource(Desk, None, 1), model.add_store("parked", None));
    model.arrivals(Arrivals::at([0.0, 2.0]), async move |p| {
        if p.now() == 0.0 {
            let held = p.seize(tool, 1).restarting().await;
            p.race(p.delay(5.0), held.preempted()).await;
            return p.with(|cx| _ = cx.store(parked).try_put(held));
        }
        let _held = p.seize(desk, 1).await;
        p.delay(5.0).await;
        note(p, "second ends");
    });
    urgent(&mut model, (1.0, 100.0), tool, 1);
    urgent(&mut model, (4.0, 1.0), desk, 1);
    assert_eq!(ends(model), ["5 urgent", "8 second", "101 urgent"]);
}

#[test]
fn a_delay_restarts_in_full_whatever_has_paused_it_before() {
    for (desk_lost, tool_lost, end) in [((2.0, 1.0), (6.0, 3.0), 19), ((2.0, 3.0), (3.0, 1.0), 15)]
    {
        let (mut model, desk) = one_desk();
        let tool = model.add_resource(Desk, None, 1);
        model.process(async move |p| {
            let _held = (p.seize(desk, 1).await, p.seize(tool, 1).restarting().await);
            p.delay(10.0).await;
            note(p, "victim ends");
        });
        urgent(&mut model, desk_lost, desk, 1);
        urgent(&mut model, tool_lost, tool, 1);
        assert_eq!(ends(model)[2], format!("{end} victim"));
    }
}

/// A shared queue with members of one and two units. "late" is served at 2, before "early".
fn overtaken(first_ends: f64) -> (Model<Diary>, Queue<Desk>) {
    let mut model = model();
    let queue = model.add_queue("desks");
    [1, 2].into_iter().for_each(|units| _ = model.add_resource_to(queue, Desk, None, units));
    customer(&mut model, "first", (0.0, first_ends), queue, 2);
    customer(&mut model, "early", (1.0, 10.0), queue, 2);
    customer(&mut model, "late", (2.0, 10.0), queue, 1);
    (model, queue)
}

#[test]
fn a_victim_goes_ahead_of_equals_who_asked_before_it() {
    let (mut model, queue) = overtaken(5.0);
    urgent(&mut model, (3.0, 30.0), queue, 1);
    assert_eq!(ends(model), ["5 first", "14 late", "24 early", "33 urgent"]);
}

#[test]
fn the_first_victim_of_a_run_is_the_one_served_last_too() {
    let (mut model, queue) = overtaken(3.0);
    urgent(&mut model, (4.0, 1.0), queue, 1);
    assert_eq!(ends(model), ["3 first", "5 urgent", "12 late", "14 early"]);
}

#[test]
fn a_delay_that_is_kept_pinned_across_other_waits_pauses_too() {
    // It is pre-empted from 2 to 22 and from 23 to 24, while it does its paperwork.
    for (restarts, cut, paperwork, end) in [
        (false, 10.0, 3.0, 31.0),
        (false, 10.0, 12.0, 34.0),
        (false, 2.0, 3.0, 25.0),
        (false, 2.5, 0.5, 22.5),
        (true, 10.0, 3.0, 34.0),
    ] {
        let (mut model, lathe) = one_desk();
        model.process(async move |p| {
            let request = Seize::new(lathe, 1);
            let _held = p.seize(if restarts { request.restarting() } else { request }, 1).await;
            let mut cut = std::pin::pin!(p.delay(cut));
            p.race(cut.as_mut(), p.delay(1.0)).await;
            p.delay(paperwork).await;
            cut.await;
            note(p, "cut ends");
        });
        urgent(&mut model, (2.0, 20.0), lathe, 1);
        urgent(&mut model, (23.0, 1.0), lathe, 1);
        assert!(ends(model).contains(&format!("{end} cut")), "{restarts} {cut} {paperwork}");
    }
}

#[test]
fn a_kept_delay_that_is_taken_up_during_the_pause_keeps_what_it_had_left() {
    let (mut model, lathe) = one_desk();
    model.process(async move |p| {
        let _held = p.seize(lathe, 1).await;
        let mut cut = std::pin::pin!(p.delay(10.0));
        p.race(cut.as_mut(), p.delay(1.0)).await;
        p.signal(BELL).within(14.0).await;
        cut.await;
        note(p, "cut ends");
    });
    urgent(&mut model, (2.0, 20.0), lathe, 1);
    assert_eq!(ends(model), ["22 urgent", "30 cut"]);
}
