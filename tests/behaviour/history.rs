//! `history`, `deepHistory` and `#[resume]`.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Wash for Probe {
        initial Open;
        ignore(_);
        state Open {
            onMessage(Go) => history(Run);
            onMessage(Job(_)) => deepHistory(Run);
        }
        state Run {
            initial Fill;
            onMessage(Back) => Open;
            state Fill { onTimeout(1.0) => Fast; }
            state Spin {
                initial Slow;
                state Slow;
                state Fast;
            }
        }
    }
}

#[test]
fn shallow_history_forgets_the_grandchild() {
    let trace = play::<Wash>(&[(0.0, Send(Go)), (2.0, Send(Back)), (3.0, Send(Go))]);
    assert_eq!(trace[2..], ["2: -Fast -Spin -Run +Open", "3: -Open +Run +Spin +Slow"]);
}

#[test]
fn deep_history_enters_every_remembered_state() {
    let trace = play::<Wash>(&[(0.0, Send(Go)), (2.0, Send(Back)), (3.0, Send(Job(0)))]);
    assert_eq!(trace[3..], ["3: -Open +Run +Spin +Fast"]);
}

#[test]
fn with_nothing_remembered_history_means_the_state_itself() {
    for note in [Go, Job(0)] {
        assert_eq!(play::<Wash>(&[(1.0, Send(note))])[1], "1: -Open +Run +Fill");
    }
}

#[test]
fn a_new_start_has_no_history() {
    let restart =
        [(0.0, Send(Go)), (2.0, Send(Back)), (3.0, Stop), (3.0, Start), (4.0, Send(Job(0)))];
    assert_eq!(play::<Wash>(&restart)[3..5], ["3: +Open", "4: -Open +Run +Fill"]);
}

#[test]
fn deep_history_restores_every_region() {
    statechart! {
        chart Editor for Probe {
            initial On;
            ignore(_);
            parallel On {
                onMessage(Back) => Off;
                state Weight { initial Thin; state Thin { onTimeout(1.0) => Bold; } state Bold; }
                state Slant { initial Upright; state Upright { onTimeout(2.0) => Italic; } state Italic; }
            }
            state Off { onTimeout(1.0) => deepHistory(On); }
        }
    }
    assert_eq!(
        play::<Editor>(&[(5.0, Send(Back))])[4..],
        ["6: -Off +On +Weight +Bold +Slant +Italic"]
    );
}

/// A job that `Back` interrupts, and that the other messages go back to in three ways.
macro_rules! workshop {
    ($name:ident, $hours:expr $(, $resume:ident)?) => {
        statechart! {
            chart $name for Probe {
                initial Up;
                ignore(_);
                state Up {
                    initial Busy;
                    onMessage(Back) => Down;
                    state Busy {
                        initial Cutting;
                        state Cutting {
                            $(#[$resume])? onTimeout({ say(cx, "plan"); $hours }) { say(cx, "done"); }
                        }
                    }
                }
                state Down {
                    onMessage(Go) => deepHistory(Up);
                    onMessage(Job(0)) => history(Up);
                    onMessage(Job(_)) => Up;
                }
            }
        }
    };
}

workshop!(Resuming, 8.0, resume);
workshop!(Restarting, 8.0);
workshop!(Endless, f64::INFINITY, resume);

const BACK_AT_10: &str = "10: -Down +Up +Busy +Cutting";
const AFRESH_AT_10: [&str; 2] = ["10: -Down +Up +Busy +Cutting plan", "18: done"];

#[test]
fn a_job_of_eight_hours_interrupted_after_five_resumes_with_three_left() {
    let trace = play::<Resuming>(&[(5.0, Send(Back)), (10.0, Send(Go))]);
    assert_eq!(trace[2..], [BACK_AT_10, "13: done"]);
}

#[test]
fn without_resume_it_takes_eight_hours_again() {
    let trace = play::<Restarting>(&[(5.0, Send(Back)), (10.0, Send(Go))]);
    assert_eq!(trace[2..], AFRESH_AT_10);
}

#[test]
fn time_left_shrinks_with_each_stretch_of_work() {
    let cues = [(5.0, Send(Back)), (10.0, Send(Go)), (12.0, Send(Back)), (20.0, Send(Go))];
    assert_eq!(play::<Resuming>(&cues)[5..], ["21: done"]);
}

#[test]
fn a_state_that_history_does_not_bring_back_starts_afresh() {
    for note in [Job(0), Job(1)] {
        let trace = play::<Resuming>(&[(5.0, Send(Back)), (10.0, Send(note))]);
        assert_eq!(trace[2..], AFRESH_AT_10);
    }
}

#[test]
fn a_timeout_that_had_fired_starts_afresh() {
    let trace = play::<Resuming>(&[(9.0, Send(Back)), (10.0, Send(Go))]);
    assert_eq!(trace[3..], AFRESH_AT_10);
}

#[test]
fn a_timeout_of_never_resumes_as_never() {
    let trace = play::<Endless>(&[(0.0, Send(Back)), (10.0, Send(Go))]);
    assert_eq!(trace[1..], [BACK_AT_10]);
}

#[test]
fn time_left_outlasts_an_entry_that_turns_back() {
    statechart! {
        chart Wash for Probe {
            initial On;
            ignore(_);
            state On {
                initial Spinning;
                onSignal(BELL) => Waiting;
                state Spinning {
                    onEntry { if cx.world().level > 0.0 { transitionTo(Waiting); } }
                    #[resume] onTimeout(8.0) => Clean;
                }
            }
            state Waiting { onTimeout(1.0) => history(On); }
            state Clean;
        }
    }
    let trace = play::<Wash>(&[(5.0, SetLevel(1.0)), (5.0, Fire(BELL)), (7.5, SetLevel(0.0))]);
    assert_eq!(trace.last().unwrap(), "11: -Spinning -On +Clean");
}
