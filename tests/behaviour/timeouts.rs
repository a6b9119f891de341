//! `onTimeout` and `every`.

use std::time::Duration;

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Visit for Probe {
        initial In;
        ignore(_);
        state In {
            onTimeout(10.0) { say(cx, "timeout"); }
            onMessage(Go) => Out;
            onMessage(Back) => reenter(In);
        }
        state Out { onTimeout(2.0) => In; }
    }
}

#[test]
fn a_timeout_without_a_transition_fires_once() {
    assert_eq!(play::<Visit>(&[]), ["0: +In", "10: timeout"]);
}

#[test]
fn the_timeout_of_an_earlier_visit_is_dead() {
    assert_eq!(
        play::<Visit>(&[(3.0, Send(Go))])[1..],
        ["3: -In +Out", "5: -Out +In", "15: timeout"]
    );
}

#[test]
fn reenter_restarts_the_timeout() {
    assert_eq!(play::<Visit>(&[(6.0, Send(Back))])[1..], ["6: -In +In", "16: timeout"]);
}

#[test]
fn a_timeout_is_cancelled_even_at_the_instant_it_is_due() {
    let (mut model, id) = solo(Visit::CHART);
    model.schedule(10.0, move |cx| cx.send(id, Go));
    assert_eq!(trace_until(&mut model, 11.0)[1..], ["10: -In +Out"]);
}

#[test]
fn a_parents_timeout_survives_a_transition_in_the_same_instant() {
    statechart! {
        chart Deadline for Probe {
            initial Task;
            ignore(_);
            state Task {
                initial A;
                onTimeout(5.0) => Late;
                state A { onMessage(Go) => B; }
                state B;
            }
            state Late;
        }
    }
    let (mut model, id) = solo(Deadline::CHART);
    model.schedule(5.0, move |cx| cx.send(id, Go));
    assert_eq!(trace_until(&mut model, 9.0)[1..], ["5: -A +B -B -Task +Late"]);
}

#[test]
fn on_a_tie_the_timeout_armed_first_fires_first() {
    statechart! {
        chart Tie for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial Inner;
                onTimeout(5.0) { say(cx, "outer"); }
                state Inner { onTimeout(5.0) { say(cx, "inner"); } }
            }
        }
    }
    assert_eq!(play::<Tie>(&[])[1..], ["5: outer inner"]);
}

#[test]
fn the_delay_is_evaluated_on_every_entry_and_may_be_zero_or_never() {
    statechart! {
        chart Backoff for Probe {
            initial Wait;
            ignore(_);
            state Wait {
                onTimeout([Some(0), Some(2), Some(4), None][self.count as usize]) {
                    self.count += 1;
                    transitionTo(reenter(Wait));
                }
            }
        }
    }
    assert_eq!(play::<Backoff>(&[]), ["0: +Wait -Wait +Wait", "2: -Wait +Wait", "6: -Wait +Wait"]);
}

#[test]
fn every_fires_without_leaving_the_state_and_begins_anew_on_each_entry() {
    statechart! {
        chart Ticker for Probe {
            initial On;
            ignore(_);
            state On {
                every(2.0) { say(cx, "two"); }
                every(3.0) { say(cx, "three"); }
                onTimeout(6.5) => Off;
            }
            state Off { onMessage(Go) => On; }
        }
    }
    assert_eq!(
        play::<Ticker>(&[(97.5, Send(Go))])[1..],
        [
            "2: two",
            "3: three",
            "4: two",
            "6: three two",
            "6.5: -On +Off",
            "97.5: -Off +On",
            "99.5: two"
        ]
    );
}

#[test]
fn the_period_is_evaluated_anew_after_each_tick() {
    statechart! {
        chart Slowing for Probe {
            initial On;
            ignore(_);
            state On { every(3_u32.pow(self.count)) { self.count += 1; say(cx, "tick"); } }
        }
    }
    assert_eq!(play::<Slowing>(&[])[1..], ["1: tick", "4: tick", "13: tick", "40: tick"]);
}

#[test]
fn every_goes_on_across_the_transitions_below_it_and_loses_no_tick_to_one() {
    statechart! {
        chart Blink for Probe {
            initial On;
            ignore(_);
            state On {
                initial Lit;
                every(40.0) { say(cx, "tick"); transitionTo(Lit); }
                state Lit { onMessage(Go) => Dark; }
                state Dark;
            }
        }
    }
    let (mut model, id) = solo(Blink::CHART);
    model.schedule(40.0, move |cx| cx.send(id, Go));
    assert_eq!(trace_until(&mut model, 99.0)[1..], ["40: -Lit +Dark tick -Dark +Lit", "80: tick"]);
}

#[test]
fn a_fixed_period_does_not_drift() {
    statechart! {
        chart Tenths for Probe {
            initial On;
            ignore(_);
            state On { every(0.1) { self.count += 1; cx.world_mut().level = cx.now(); } }
        }
    }
    let (mut model, [id]) = crowd(Tenths::CHART);
    model.run_until(1000.05).unwrap();
    assert_eq!(model.agent(id).unwrap().count, 10_000);
    assert!((model.world().level - 1000.0).abs() <= 1000.0 * f64::EPSILON);

    let mut machine = Machine::<Tenths>::new(Probe::default());
    machine.start().unwrap();
    machine.advance(Duration::from_millis(1_000_050)).unwrap();
    assert_eq!((machine.agent().count, machine.world().level), (10_000, 1000.0));
}

#[test]
fn nor_does_one_in_a_chart_that_resumes_timeouts() {
    statechart! {
        chart Tenths for Probe {
            initial On;
            ignore(_);
            state On {
                initial Counting;
                onMessage(Go) => Off;
                state Counting { every(0.1) { self.count += 1; } #[resume] onTimeout(99.0) {} }
            }
            state Off { onMessage(Back) => history(On); }
        }
    }
    let (mut model, [id]) = crowd(Tenths::CHART);
    model.run_until(10.05).unwrap();
    assert_eq!(model.agent(id).unwrap().count, 100);
}
