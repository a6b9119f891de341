//! Entering and exiting states.

use statechart::prelude::*;

use crate::probe::*;

#[test]
fn parents_are_entered_first_and_exited_last_and_blocks_run_in_declaration_order() {
    statechart! {
        chart Nest for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial Inner;
                onExit { say(cx, "out1"); }
                onEntry { say(cx, "in1"); }
                onTimeout({ say(cx, "armed"); 1.0 }) => Away;
                onEntry { say(cx, "in2"); }
                onExit { say(cx, "out2"); }
                state Inner { onEntry { say(cx, "in3"); } onExit { say(cx, "out0"); } }
            }
            state Away;
        }
    }
    assert_eq!(
        play::<Nest>(&[]),
        [
            "0: in1 in2 +Outer armed in3 +Inner",
            "1: out0 -Inner out1 out2 -Outer +Away"
        ]
    );
}

#[test]
fn the_chart_may_start_at_any_depth_and_its_own_level_is_armed_first() {
    statechart! {
        chart Deep for Probe {
            initial B;
            ignore(_);
            onSignal({ say(cx, "armed"); BELL }) => A;
            state Outer { initial A; state A; state B; }
        }
    }
    assert_eq!(
        play::<Deep>(&[(1.0, Fire(BELL))]),
        ["0: armed +Outer +B", "1: -B +A"]
    );
}

#[test]
fn a_state_is_active_in_its_own_entry_and_exit_blocks() {
    statechart! {
        chart Mirror for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial Inner;
                onEntry { say(cx, format!("{},{}", isIn(Outer), isIn(Inner))); }
                onExit { say(cx, format!("{},{}", isIn(Outer), isIn(Inner))); }
                onTimeout(1.0) => Away;
                state Inner;
            }
            state Away;
        }
    }
    assert_eq!(
        play::<Mirror>(&[]),
        [
            "0: true,false +Outer +Inner",
            "1: -Inner true,false -Outer +Away"
        ]
    );
}

#[test]
fn the_first_target_wins_and_the_block_runs_to_its_end() {
    statechart! {
        chart Fork for Probe {
            initial A;
            ignore(_);
            state A { onTimeout(1.0) { transitionTo(B); transitionTo(C); say(cx, "end"); } }
            state B;
            state C;
        }
    }
    assert_eq!(play::<Fork>(&[]), ["0: +A", "1: end -A +B"]);
}

statechart! {
    chart Shift for Probe {
        initial Day;
        ignore(_);
        state Day {
            initial Early;
            onTimeout(10.0) => Night;
            onMessage(Go) => reenter(Day);
            state Early { onTimeout(1.0) => Late; }
            state Late { onMessage(Back) => Day; }
        }
        state Night;
    }
}

#[test]
fn the_common_ancestor_keeps_its_timeout_even_as_the_target() {
    assert_eq!(
        play::<Shift>(&[(3.0, Send(Back))])[1..],
        [
            "1: -Early +Late",
            "3: -Late +Early",
            "4: -Early +Late",
            "10: -Late -Day +Night"
        ]
    );
}

#[test]
fn reentering_a_parent_descends_again_and_restarts_its_timeout() {
    assert_eq!(
        play::<Shift>(&[(3.0, Send(Go))])[2..],
        [
            "3: -Late -Day +Day +Early",
            "4: -Early +Late",
            "13: -Late -Day +Night"
        ]
    );
}

#[test]
fn a_parent_that_redirects_on_entry_skips_its_initial_and_keeps_its_timeout() {
    statechart! {
        chart Detour for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial Usual;
                onEntry { transitionTo(Other); }
                onEntry { say(cx, "rest"); }
                onTimeout({ say(cx, "armed"); 5.0 }) => Away;
                state Usual;
                state Other;
            }
            state Away;
        }
    }
    assert_eq!(
        play::<Detour>(&[]),
        ["0: rest +Outer +Other armed", "5: -Other -Outer +Away"]
    );
}

#[test]
fn an_exit_request_passes_through_the_leaf_in_flight_and_arms_nothing_there() {
    statechart! {
        chart Overshoot for Probe {
            initial A;
            ignore(_);
            state A { onTimeout(1.0) => Outer; onExit { transitionTo(Away); } }
            state Outer {
                initial Inner;
                // Ignored, since a request is pending, so it does not stop the descent.
                onEntry { transitionTo(A); }
                state Inner { onTimeout({ say(cx, "armed"); 1.0 }) {} }
            }
            state Away;
        }
    }
    assert_eq!(
        play::<Overshoot>(&[])[1..],
        ["1: -A +Outer +Inner -Inner -Outer +Away"]
    );
}
