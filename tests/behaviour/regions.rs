//! Parallel states.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    pub chart Pair for Probe {
        initial Both;
        ignore(_);
        parallel Both {
            onMessage(Back) => Off;
            state Left { initial A; state A { onTimeout(1.0) => B; } state B; }
            state Right { initial C; state C { onTimeout(3.0) => D; } state D; }
        }
        state Off { onMessage(Go) => D; }
    }
}

#[test]
fn one_region_leaves_the_other_alone() {
    assert_eq!(play::<Pair>(&[]), ["0: +Both +Left +A +Right +C", "1: -A +B", "3: -C +D"]);
}

#[test]
fn regions_exit_in_reverse_and_a_target_in_one_enters_the_others_by_their_initials() {
    assert_eq!(
        play::<Pair>(&[(2.0, Send(Back)), (4.0, Send(Go))])[2..4],
        ["2: -C -Right -B -Left -Both +Off", "4: -Off +Both +Left +A +Right +D"]
    );
}

#[test]
fn a_model_reports_and_counts_every_region() {
    let (mut model, [id, _]) = crowd(Pair::CHART);
    model.run_until(2.0).unwrap();
    assert_eq!(model.active_states(id), ["Both", "Left", "B", "Right", "C"]);
    assert_eq!(model.state_name(id), Some("B"));
    assert!(model.is_in(id, Pair::C) && !model.is_in(id, Pair::D));
    assert_eq!(
        [Pair::Both, Pair::A, Pair::B, Pair::C].map(|state| model.count(state)),
        [2, 0, 2, 2]
    );
}

#[test]
fn an_entry_request_stops_the_descent_below_its_own_state_only() {
    statechart! {
        chart Detour for Probe {
            initial Both;
            ignore(_);
            parallel Both {
                state Left { initial A; onEntry { transitionTo(B); } state A; state B; }
                state Right { initial C; state C { onTimeout({ say(cx, "armed"); 1.0 }) {} } }
            }
        }
    }
    assert_eq!(play::<Detour>(&[]), ["0: +Both +Left +Right +C +B armed"]);
}

#[test]
fn every_region_is_offered_a_message_or_signal_and_the_parent_only_if_none_matched() {
    statechart! {
        chart Offer for Probe {
            initial Both;
            parallel Both {
                onMessage(_) { say(cx, "parent"); }
                onSignal(BELL) { say(cx, "parent"); }
                state Left {
                    initial A;
                    onSignal(BELL) { say(cx, "left"); }
                    state A { onMessage(Go) => B; }
                    state B;
                }
                state Right {
                    initial C;
                    ignore(Back);
                    onSignal(BELL) { say(cx, "right"); }
                    state C { onMessage(Go) => D; }
                    state D;
                }
            }
        }
    }
    let cues = [(1.0, Send(Go)), (2.0, Send(Back)), (3.0, Send(Go)), (4.0, Fire(BELL))];
    assert_eq!(play::<Offer>(&cues)[1..], ["1: -A +B -C +D", "3: parent", "4: left right"]);
}

#[test]
fn a_later_regions_guard_sees_an_earlier_regions_action() {
    statechart! {
        chart Relay for Probe {
            initial Both;
            defer(_);
            parallel Both {
                state Left { onMessage(Go) { self.count += 1; } }
                state Right { onMessage(Go if self.count >= 1) { say(cx, "seen"); } }
            }
        }
    }
    assert_eq!(play::<Relay>(&[(1.0, Send(Go))])[1..], ["1: seen"]);
}

statechart! {
    chart Desk for Probe {
        initial Both;
        defer(_);
        parallel Both {
            state Left { ignore(Go); onMessage(Back) { say(cx, "left"); } }
            state Right {
                initial Closed;
                state Closed { defer(Go | Back); onTimeout(3.0) => Open; }
                state Open { onMessage(note) { say(cx, format!("{note:?}")); } }
            }
        }
    }
}

#[test]
fn the_second_region_releases_a_waiting_message() {
    assert_eq!(play::<Desk>(&[(1.0, Send(Job(1)))])[1..], ["3: -Closed +Open Job(1)"]);
}

#[test]
fn defer_in_one_region_beats_ignore_in_another() {
    assert_eq!(play::<Desk>(&[(1.0, Send(Go))])[1..], ["3: -Closed +Open Go"]);
}

#[test]
fn a_handler_in_one_region_beats_defer_in_another() {
    assert_eq!(play::<Desk>(&[(1.0, Send(Back))])[1..], ["1: left", "3: -Closed +Open"]);
}

#[test]
fn the_first_region_to_leave_wins() {
    statechart! {
        chart Race for Probe {
            initial Both;
            ignore(_);
            parallel Both {
                state Left { onMessage(Go) => Won; }
                state Right { onMessage(Go) { say(cx, "asked"); transitionTo(Lost); } }
            }
            state Won;
            state Lost;
        }
    }
    assert_eq!(play::<Race>(&[(1.0, Send(Go))])[1..], ["1: asked -Right -Left -Both +Won"]);
}

#[test]
fn entry_requests_are_dropped_when_a_later_region_leaves_their_states() {
    statechart! {
        chart Overtaken for Probe {
            initial All;
            ignore(_);
            parallel All {
                state Left { initial A; state A { onMessage(Go) => B; } state B { onEntry { transitionTo(A); } } }
                state Middle { initial C; state C { onMessage(Go) => D; } state D { onEntry { transitionTo(C); } } }
                state Right { onMessage(Go) => Off; }
            }
            state Off { onTimeout(1.0) { say(cx, "armed"); } }
        }
    }
    assert_eq!(
        play::<Overtaken>(&[(1.0, Send(Go))])[1..],
        ["1: -A +B -C +D -Right -D -Middle -B -Left -All +Off", "2: armed"]
    );
}

#[test]
fn a_pending_request_in_a_region_blocks_that_of_the_parallel_state() {
    statechart! {
        chart Nested for Probe {
            initial Off;
            ignore(_);
            state Off { onMessage(Go) => Both; }
            parallel Both {
                onExit { transitionTo(Lost); }
                state Left { onTimeout(1.0) => Away; }
                state Right { onExit { transitionTo(Won); } }
            }
            state Away;
            state Won;
            state Lost;
        }
    }
    assert_eq!(play::<Nested>(&[(1.0, Send(Go))])[2..], ["2: -Right -Left -Both +Away -Away +Won"]);
}

#[test]
fn a_join_waits_for_both_regions_and_the_first_regions_condition_comes_first() {
    statechart! {
        chart Join for Probe {
            initial Both;
            ignore(_);
            parallel Both {
                onCondition(isIn(B) && isIn(D)) => Done;
                state Left {
                    initial A;
                    state A { onTimeout(2.0) => B; }
                    state B { onCondition(isIn(D)) { say(cx, "left"); } }
                }
                state Right {
                    initial C;
                    state C { onTimeout(1.0) => D; }
                    state D { onCondition(isIn(B)) { say(cx, "right"); } }
                }
            }
            state Done;
        }
    }
    assert_eq!(play::<Join>(&[])[2..], ["2: -A +B left right -D -Right -B -Left -Both +Done"]);
}

#[test]
fn a_region_with_no_interest_in_messages_needs_no_item_and_no_clone() {
    struct Order;
    #[derive(Agent)]
    #[agent(message = Order)]
    struct Crew;
    statechart! {
        chart Duty for Crew {
            initial Employed;
            parallel Employed {
                state Clock { initial Day; state Day { onTimeout(8.0) => Night; } state Night; }
                state Work { initial Idle; state Idle { onMessage(Order) => Busy; } state Busy { defer(_); } }
            }
        }
    }
    let mut machine = Machine::<Duty>::new(Crew);
    machine.start().unwrap();
    machine.send(Order).unwrap();
    machine.send(Order).unwrap();
    assert!(machine.is_in(Duty::Day) && machine.is_in(Duty::Busy));
    assert_eq!(machine.mailbox_len(), 1);
}
