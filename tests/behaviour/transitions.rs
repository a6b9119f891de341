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
        ["0: in1 in2 +Outer armed in3 +Inner", "1: out0 -Inner out1 out2 -Outer +Away"]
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
    assert_eq!(play::<Deep>(&[(1.0, Fire(BELL))]), ["0: armed +Outer +B", "1: -B +A"]);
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
        ["0: true,false +Outer +Inner", "1: -Inner true,false -Outer +Away"]
    );
}

#[test]
fn the_first_target_wins_and_the_block_runs_to_its_end() {
    statechart! {
        chart Fork for Probe {
            initial A;
            ignore(_);
            state A { #[allow(dead_code)] onTimeout(1.0) { transitionTo(B); transitionTo(C); say(cx, "end"); } }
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
        ["1: -Early +Late", "3: -Late +Early", "4: -Early +Late", "10: -Late -Day +Night"]
    );
}

#[test]
fn reentering_a_parent_descends_again_and_restarts_its_timeout() {
    assert_eq!(
        play::<Shift>(&[(3.0, Send(Go))])[2..],
        ["3: -Late -Day +Day +Early", "4: -Early +Late", "13: -Late -Day +Night"]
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
    assert_eq!(play::<Detour>(&[]), ["0: rest +Outer +Other armed", "5: -Other -Outer +Away"]);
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
    assert_eq!(play::<Overshoot>(&[])[1..], ["1: -A +Outer +Inner -Inner -Outer +Away"]);
}

/// A release build finds the triggers of a chart this large in several steps.
#[test]
fn each_of_four_hundred_triggers_runs_its_own_block() {
    macro_rules! ring {
        ($($state:ident $next:ident,)*) => {
            statechart! {
                chart Ring for Probe {
                    initial S0;
                    $(state $state {
                        onEntry { say(cx, concat!("+", stringify!($state))); }
                        onExit { say(cx, concat!("-", stringify!($state))); }
                        onMessage(Note::Job(_)) { say(cx, concat!("job", stringify!($state))); }
                        onMessage(Note::Back) { say(cx, concat!("back", stringify!($state))); }
                        onMessage(Note::Go) => $next;
                    })*
                }
            }
        };
    }
    ring! {
        S0 S1, S1 S2, S2 S3, S3 S4, S4 S5, S5 S6, S6 S7, S7 S8, S8 S9, S9 S10,
        S10 S11, S11 S12, S12 S13, S13 S14, S14 S15, S15 S16, S16 S17, S17 S18, S18 S19, S19 S20,
        S20 S21, S21 S22, S22 S23, S23 S24, S24 S25, S25 S26, S26 S27, S27 S28, S28 S29, S29 S30,
        S30 S31, S31 S32, S32 S33, S33 S34, S34 S35, S35 S36, S36 S37, S37 S38, S38 S39, S39 S40,
        S40 S41, S41 S42, S42 S43, S43 S44, S44 S45, S45 S46, S46 S47, S47 S48, S48 S49, S49 S50,
        S50 S51, S51 S52, S52 S53, S53 S54, S54 S55, S55 S56, S56 S57, S57 S58, S58 S59, S59 S60,
        S60 S61, S61 S62, S62 S63, S63 S64, S64 S65, S65 S66, S66 S67, S67 S68, S68 S69, S69 S70,
        S70 S71, S71 S72, S72 S73, S73 S74, S74 S75, S75 S76, S76 S77, S77 S78, S78 S79, S79 S0,
    }
    let mut machine = Machine::<Ring>::new(Probe::default());
    machine.start().unwrap();
    assert_eq!(machine.world().trace(), ["0: +S0"]);
    for state in 0..80 {
        for note in [Note::Job(0), Note::Back, Note::Go] {
            machine.send(note).unwrap();
        }
        let expected = format!("0: jobS{state} backS{state} -S{state} +S{}", (state + 1) % 80);
        assert_eq!(machine.world().trace(), [expected]);
    }
}
