//! Mailboxes: `onMessage`, `defer`, `ignore` and guards.

use statechart::prelude::*;

use crate::probe::*;

#[test]
fn the_innermost_state_and_then_the_first_matching_item_decides() {
    statechart! {
        chart Sorter for Probe {
            initial Outer;
            onMessage(note) { say(cx, format!("chart:{note:?}")); }
            state Outer {
                initial Inner;
                onMessage(Job(number)) { say(cx, format!("outer:{number}")); }
                state Inner {
                    ignore(Job(1));
                    defer(Job(2));
                    onMessage(Job(number) if number < 4) { say(cx, format!("inner:{number}")); }
                }
            }
        }
    }
    let cues = [Job(1), Job(2), Job(3), Job(4), Go].map(|note| (1.0, Send(note)));
    assert_eq!(play::<Sorter>(&cues)[1..], ["1: inner:3 outer:4 chart:Go"]);
}

#[test]
fn a_message_sent_on_entry_finds_the_whole_chain() {
    statechart! {
        chart Eager for Probe {
            initial Outer;
            ignore(_);
            state Outer {
                initial Inner;
                onEntry { cx.send(cx.me(), Go); }
                #[allow(dead_code)]
                onMessage(Go) { say(cx, "outer"); }
                state Inner { onMessage(Go) { say(cx, "inner"); } }
            }
        }
    }
    assert_eq!(play::<Eager>(&[]), ["0: +Outer +Inner inner"]);
}

statechart! {
    chart Server for Probe {
        initial Closed;
        defer(Job(_));
        ignore(Back);
        defer(Go);
        state Closed { onTimeout(5.0) => Locked; }
        state Locked { onMessage(Go) => Idle; }
        state Idle { onMessage(Job(number)) { say(cx, number); transitionTo(Busy); } }
        state Busy { onTimeout(1.0) => Idle; }
    }
}

#[test]
fn waiting_messages_keep_their_order_when_a_later_one_is_taken() {
    assert_eq!(
        play::<Server>(&[(1.0, Send(Job(1))), (2.0, Send(Go)), (3.0, Send(Job(2)))])[1..],
        [
            "5: -Closed +Locked -Locked +Idle 1 -Idle +Busy",
            "6: -Busy +Idle 2 -Idle +Busy",
            "7: -Busy +Idle"
        ]
    );
}

#[test]
fn a_long_mailbox_is_served_first_come_first_served() {
    let (mut model, [id]) = crowd(Server::CHART);
    model.with(|cx| (0..500).map(Job).chain([Go]).for_each(|note| cx.send(id, note)));
    model.run_until(4.0).unwrap();
    assert_eq!(model.mailbox_len(id), 501);
    let expected = (0..500).map(|number| format!("{}: {number}", number + 5));
    assert_eq!(trace_until(&mut model, 999.0), Vec::from_iter(expected));
    assert_eq!(model.mailbox_len(id), 0);
}

#[test]
fn another_chart_takes_a_long_mailbox_that_the_first_had_deferred() {
    statechart! {
        chart Hoard for Probe {
            initial On;
            onCompletion { cx.use_statechart(cx.me(), Serve::CHART); }
            state On { defer(_); onTimeout(1.0) {} every(2.0) => Done; }
            final Done;
        }
    }
    statechart! {
        chart Serve for Probe {
            initial On;
            ignore(_);
            state On { onMessage(Job(number)) { say(cx, number); } }
        }
    }
    let (mut model, [id]) = crowd(Hoard::CHART);
    model.with(|cx| (0..8).for_each(|number| cx.send(id, Job(number))));
    assert_eq!(trace_until(&mut model, 9.0), ["2: 0 1 2 3 4 5 6 7"]);
}

#[test]
fn a_message_goes_to_the_state_that_the_one_before_it_asked_for() {
    let (mut model, id) = solo(Server::CHART);
    model.schedule(6.0, move |cx| {
        [Go, Job(1), Job(2)].into_iter().for_each(|note| cx.send(id, note))
    });
    assert_eq!(trace_until(&mut model, 6.0)[2..], ["6: -Locked +Idle 1 -Idle +Busy"]);
    assert_eq!(model.mailbox_len(id), 1);
}

#[test]
fn a_stopped_chart_keeps_messages_except_new_ones_that_it_always_ignores() {
    let (mut model, [id]) = crowd(Server::CHART);
    model.schedule(1.0, move |cx| {
        cx.send(id, Job(1));
        cx.stop(id);
        [Back, Go, Job(2)].into_iter().for_each(|note| cx.send(id, note));
    });
    model.run().unwrap();
    assert_eq!(model.mailbox_len(id), 3);
    model.with(|cx| cx.start(id));
    assert_eq!(trace_until(&mut model, 99.0), ["6: 1", "7: 2"]);
}

statechart! {
    chart Turnstile for Probe {
        initial On;
        defer(_);
        state On {
            onMessage(Job(number) if number <= self.count) { say(cx, number); }
            onMessage(Go) { self.count += 2; }
        }
    }
}

#[test]
fn a_guard_on_self_releases_waiting_messages_oldest_first() {
    let jobs = [6, 2, 5, 1, 4, 3, 7].map(|number| (1.0, Send(Job(number))));
    let cues = [&jobs[..], &[(2.0, Send(Go)), (3.0, Send(Go)), (4.0, Send(Go))]].concat();
    assert_eq!(play::<Turnstile>(&cues)[1..], ["2: 2 1", "3: 4 3", "4: 6 5"]);
}

#[test]
fn a_guard_sees_a_change_made_between_runs() {
    let (mut model, [id]) = crowd(Turnstile::CHART);
    model.with(|cx| cx.send(id, Job(1)));
    assert!(trace_until(&mut model, 2.0).is_empty());
    model.agent_mut(id).unwrap().count = 1;
    assert_eq!(trace_until(&mut model, 3.0), ["2: 1"]);
}

#[test]
fn a_waiting_message_is_dropped_by_a_state_that_ignores_it() {
    statechart! {
        chart Purge for Probe {
            initial Keep;
            state Keep { defer(_); onTimeout(2.0) => Flush; }
            state Flush { ignore(Job(_)); defer(_); onTimeout(1.0) => Serve; }
            state Serve { onMessage(note) { say(cx, format!("{note:?}")); } }
        }
    }
    assert_eq!(
        play::<Purge>(&[(1.0, Send(Job(1))), (1.0, Send(Go))])[2..],
        ["3: -Flush +Serve Go"]
    );
}

#[test]
fn a_handler_owns_its_message_which_need_not_be_clone() {
    struct Parcel(String);
    #[derive(Agent, Default)]
    #[agent(message = Parcel)]
    struct Shelf(Vec<String>);
    statechart! {
        chart Store for Shelf {
            initial Open;
            state Open { onMessage(Parcel(label) if !label.is_empty()) { self.0.push(label); } ignore(_); }
        }
    }
    let mut machine = Machine::<Store>::new(Shelf::default());
    machine.start().unwrap();
    for label in ["a", "", "b"] {
        machine.send(Parcel(label.into())).unwrap();
    }
    assert_eq!(machine.agent().0, ["a", "b"]);
}
