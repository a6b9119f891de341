//! When conditions fire, and in what order.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Alarm for Probe {
        initial Armed;
        ignore(_);
        state Armed {
            onCondition(cx.world().level >= 1.0) { sign(cx, "high"); }
            onMessage(Back) => reenter(Armed);
        }
    }
}

#[test]
fn a_condition_sees_a_change_made_elsewhere_and_fires_once_per_entry() {
    let cues =
        [(1.0, SetLevel(1.0)), (2.0, SetLevel(0.0)), (3.0, SetLevel(2.0)), (4.0, Send(Back))];
    assert_eq!(play::<Alarm>(&cues)[1..], ["1: high0", "4: -Armed +Armed high0"]);
}

#[test]
fn conditions_are_tested_only_when_the_instant_has_no_events_left() {
    let (mut model, _) = crowd::<1>(Alarm::CHART);
    for (time, level) in [(1.0, 1.0), (1.0, 0.0), (2.0, 1.0)] {
        model.schedule(time, move |cx| cx.world_mut().level = level);
    }
    model.schedule(2.0, |cx| say(cx, "event"));
    assert_eq!(trace_until(&mut model, 9.0), ["2: event high0"]);
}

#[test]
fn conditions_are_visited_in_the_order_they_were_armed() {
    let (mut model, [first, _, _]) = crowd(Alarm::CHART);
    model.schedule(1.0, move |cx| cx.send(first, Back));
    model.schedule(2.0, |cx| cx.world_mut().level = 1.0);
    assert_eq!(trace_until(&mut model, 9.0), ["2: high1 high2 high0"]);
}

#[test]
fn each_condition_is_tested_at_its_turn_so_two_agents_never_take_one_item() {
    statechart! {
        chart Taker for Probe {
            initial Waiting;
            ignore(_);
            state Waiting {
                onCondition(cx.world().level >= 1.0) { cx.world_mut().level -= 1.0; sign(cx, "took"); }
            }
        }
    }
    let (mut model, _) = crowd::<4>(Taker::CHART);
    model.schedule(1.0, |cx| cx.world_mut().level = 2.0);
    model.schedule(2.0, |cx| cx.world_mut().level = 1.0);
    assert_eq!(trace_until(&mut model, 9.0), ["1: took0 took1", "2: took2"]);
}

#[test]
fn sweeps_repeat_until_one_runs_nothing() {
    statechart! {
        chart Countdown for Probe {
            initial Waiting;
            ignore(_);
            state Waiting {
                onCondition(cx.world().level == cx.me().index() as f64 + 1.0) {
                    cx.world_mut().level -= 1.0;
                    sign(cx, "turn");
                    transitionTo(Done);
                }
            }
            state Done { onEntry { sign(cx, "done"); } }
        }
    }
    let (mut model, _) = crowd::<3>(Countdown::CHART);
    model.schedule(1.0, |cx| cx.world_mut().level = 3.0);
    assert_eq!(trace_until(&mut model, 9.0), ["1: turn2 done2 turn1 done1 turn0 done0"]);
}

#[test]
fn the_events_that_a_condition_causes_run_before_the_next_condition_is_tested() {
    statechart! {
        chart Alarm for Probe {
            initial Both;
            ignore(_);
            parallel Both {
                state First {
                    onCondition(cx.world().level > 0.0) {
                        cx.send_after(0.0, cx.me(), Job(2));
                        cx.send(cx.me(), Job(1));
                    }
                    onMessage(Job(number)) { say(cx, number); }
                }
                state Second { onCondition(cx.world().level > 0.0) { say(cx, "second"); } }
            }
        }
    }
    assert_eq!(play::<Alarm>(&[(1.0, SetLevel(1.0))])[1..], ["1: 1 2 second"]);
}

#[test]
fn the_innermost_condition_wins_and_the_others_stay_armed() {
    statechart! {
        chart Nested for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial A;
                onCondition(cx.world().level >= 1.0) => Away;
                state A { onCondition(cx.world().level >= 1.0) => B; }
                state B;
            }
            state Away;
        }
    }
    assert_eq!(play::<Nested>(&[(1.0, SetLevel(1.0))])[1..], ["1: -A +B -B -Outer +Away"]);
}

#[test]
fn a_cancelled_timeout_at_the_end_of_an_instant_does_not_delay_a_condition() {
    statechart! {
        chart Hasty for Probe {
            initial A;
            ignore(_);
            state A { onTimeout(5.0) {} onMessage(Go) => B; }
            state B { onCondition(cx.world().level >= 1.0) { say(cx, "high"); } }
        }
    }
    let (mut model, [id]) = crowd(Hasty::CHART);
    model.schedule(1.0, move |cx| cx.send(id, Go));
    model.schedule(5.0, |cx| cx.world_mut().level = 1.0);
    model.schedule(8.0, |cx| say(cx, "later"));
    assert_eq!(trace_until(&mut model, 9.0), ["5: high", "8: later"]);
}

#[test]
fn a_transition_that_follows_from_a_condition_waits_for_the_sweeps_to_end() {
    statechart! {
        chart Prompted for Probe {
            initial A;
            ignore(_);
            state A {
                onCondition(cx.world().level >= 1.0) { cx.send(cx.me(), Go); }
                onMessage(Go) => B;
            }
            state B {
                onTimeout(self.count) { say(cx, "timeout"); }
                onCondition(cx.world().level >= 1.0) { say(cx, "condition"); }
            }
        }
    }
    assert_eq!(play::<Prompted>(&[(1.0, SetLevel(1.0))])[1..], ["1: -A +B timeout condition"]);
}
