//! Broadcasts.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Listener for Probe {
        initial Outer;
        ignore(_);
        state Outer {
            initial Deaf;
            onSignal(BELL) { sign(cx, "outer"); }
            state Deaf { onMessage(Go) => Keen; }
            state Keen {
                onMessage(Back) => Deaf;
                onSignal(BELL) { sign(cx, "first"); transitionTo(Deaf); }
                onSignal(BELL) { sign(cx, "second"); }
            }
        }
    }
}

#[test]
fn only_the_innermost_listening_state_hears_and_all_its_handlers_run() {
    assert_eq!(
        play::<Listener>(&[(1.0, Send(Go)), (2.0, Fire(BELL)), (3.0, Fire(BELL))])[2..],
        ["2: first0 second0 -Keen +Deaf", "3: outer0"]
    );
}

#[test]
fn agents_hear_once_each_in_the_order_of_their_newest_handlers() {
    let (mut model, [first, _, _]) = crowd(Listener::CHART);
    model.schedule(1.0, move |cx| cx.send(first, Go));
    model.schedule(2.0, |cx| cx.fire(BELL));
    assert_eq!(trace_until(&mut model, 9.0), ["2: outer1 outer2 first0 second0"]);
}

#[test]
fn the_order_forgets_a_handler_that_was_disarmed() {
    let (mut model, [first, _]) = crowd(Listener::CHART);
    model.schedule(1.0, move |cx| cx.send(first, Go));
    model.schedule(2.0, move |cx| cx.send(first, Back));
    model.schedule(3.0, |cx| cx.fire(BELL));
    assert_eq!(trace_until(&mut model, 9.0), ["3: outer0 outer1"]);
}

#[test]
fn a_signal_finds_the_states_that_the_step_before_it_asked_for() {
    let (mut model, id) = solo(Listener::CHART);
    model.schedule(2.0, move |cx| {
        cx.send(id, Go);
        cx.fire(BELL);
        cx.fire(BELL);
    });
    assert_eq!(
        trace_until(&mut model, 9.0)[1..],
        ["2: -Deaf +Keen first0 second0 -Keen +Deaf outer0"]
    );
}

#[test]
fn a_signal_that_nobody_listens_for_is_lost() {
    statechart! {
        chart Sleeper for Probe {
            initial Asleep;
            ignore(_);
            state Asleep { onTimeout(2.0) => Awake; }
            state Awake { onSignal(BELL) { say(cx, "bell"); } }
        }
    }
    assert_eq!(play::<Sleeper>(&[(1.0, Fire(BELL))])[1..], ["2: -Asleep +Awake"]);
}

#[test]
fn signals_are_told_apart_by_name_and_number() {
    statechart! {
        chart Zoned for Probe {
            initial On;
            ignore(_);
            state On { onSignal(BELL.at(cx.me().index())) { sign(cx, "zone"); } }
        }
    }
    let (mut model, _) = crowd::<3>(Zoned::CHART);
    let signals = [BELL.at(2), BELL, Signal::new("horn").at(1), Signal::new("bell").at(0)];
    model.schedule(1.0, move |cx| signals.into_iter().for_each(|signal| cx.fire(signal)));
    assert_eq!(trace_until(&mut model, 9.0), ["1: zone2 zone0"]);
}
