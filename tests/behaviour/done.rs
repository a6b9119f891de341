//! `done` states and `onDone`.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Join for Probe {
        initial Both;
        defer(Back);
        ignore(_);
        parallel Both {
            onDone { say(cx, "both"); transitionTo(After); }
            state Left {
                initial L;
                onDone { say(cx, "left"); }
                onMessage(Job(0)) => L;
                state L { onMessage(Job(1 | 3)) => LeftDone; }
                done LeftDone;
            }
            state Right {
                initial R;
                onDone(RightDone) { say(cx, "right"); }
                state R { onMessage(Job(2 | 3)) => RightDone; }
                done RightDone;
            }
        }
        state After { onMessage(Back) { say(cx, "back"); } }
    }
}

fn said(trace: Vec<String>) -> Vec<String> {
    let words = |line: &String| {
        let words = line.split(' ').filter(|it| !it.starts_with(['+', '-']));
        words.collect::<Vec<_>>().join(" ")
    };
    trace.iter().map(words).filter(|line| line.contains(' ')).collect()
}

#[test]
fn regions_that_finish_together_run_innermost_first_and_before_a_waiting_message() {
    let trace = play::<Join>(&[(1.0, Send(Back)), (2.0, Send(Job(3)))]);
    assert_eq!(said(trace), ["2: left right both back"]);
}

#[test]
fn a_done_region_keeps_its_triggers_and_can_finish_again() {
    let cues = [(1.0, Job(1)), (2.0, Job(0)), (3.0, Job(2)), (4.0, Job(1))];
    let trace = play::<Join>(&cues.map(|(time, note)| (time, Send(note))));
    assert_eq!(said(trace), ["1: left", "3: right", "4: left both"]);
}

#[test]
fn a_named_outcome_wins_and_a_state_that_is_left_at_once_needs_no_message_items() {
    statechart! {
        chart Trial for Probe {
            initial Trying;
            state Trying {
                initial Waiting;
                onDone { say(cx, "other"); transitionTo(reenter(Trying)); }
                onDone(Won) => Over;
                state Waiting { onMessage(Go) => Won; onMessage(_) => Lost; }
                done Won;
                done Lost;
            }
            final Over;
        }
    }
    let trace = play::<Trial>(&[(1.0, Send(Back)), (2.0, Send(Go))]);
    let lost = "1: -Waiting +Lost other -Lost -Trying +Trying +Waiting";
    assert_eq!(trace[1..], [lost, "2: -Waiting +Won -Won -Trying +Over"]);
}

#[test]
fn a_done_state_that_its_entry_block_leaves_finishes_nothing() {
    statechart! {
        chart Bounce for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial End;
                onDone { say(cx, "done"); }
                done End { onEntry { transitionTo(Rest); } }
                state Rest;
            }
        }
    }
    assert_eq!(play::<Bounce>(&[]), ["0: +Outer +End -End +Rest"]);
}

#[test]
fn an_endless_round_of_outcomes_meets_the_step_limit() {
    statechart! {
        chart Spin for Probe {
            initial Outer;
            state Outer { initial End; onDone => reenter(Outer); done End; }
        }
    }
    let mut machine = Machine::<Spin>::new(Probe::default());
    machine.set_step_limit(100);
    assert!(matches!(machine.start().unwrap_err().kind(), statechart::ErrorKind::Loop { .. }));
}
