//! Starting, stopping, completing, and choosing among charts.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Task for Probe {
        initial Open;
        defer(_);
        onSignal(BELL) { say(cx, "bell"); }
        onCompletion(state) { say(cx, format!("completed:{state}")); }
        state Open {
            initial First;
            onExit { say(cx, "exit"); }
            onTimeout(5.0) { say(cx, "timeout"); }
            onMessage(Job(_)) { say(cx, "job"); }
            state First { onMessage(Go) => Second; }
            state Second { onMessage(Go) => Done; }
            final Done { onEntry { say(cx, "last"); } }
        }
    }
}

statechart! {
    chart Rest for Probe {
        initial Resting;
        defer(_);
        state Resting { onMessage(Job(number)) { say(cx, format!("rest{number}")); } }
    }
}

#[test]
fn starting_a_running_chart_and_stopping_a_stopped_one_do_nothing() {
    assert_eq!(
        play::<Task>(&[(1.0, Start), (6.0, Stop), (7.0, Stop)]),
        ["0: +Open +First", "5: timeout"]
    );
}

#[test]
fn stop_disarms_everything_without_exit_actions_and_start_begins_afresh() {
    assert_eq!(
        play::<Task>(&[(1.0, Send(Go)), (2.0, Stop), (3.0, Fire(BELL)), (7.0, Start)])[1..],
        ["1: -First +Second", "7: +Open +First", "12: timeout"]
    );
}

#[test]
fn a_stop_by_another_comes_after_the_transitions_of_what_was_queued_before_it() {
    let (mut model, id) = solo(Task::CHART);
    model.schedule(1.0, move |cx| {
        cx.send(id, Go);
        cx.fire(BELL);
        cx.stop(id);
        cx.start(id);
    });
    assert_eq!(
        trace_until(&mut model, 9.0)[1..],
        ["1: -First +Second bell +Open +First", "6: timeout"]
    );
}

#[test]
fn an_agent_that_asks_to_stop_itself_drops_its_request_and_hears_no_more() {
    statechart! {
        chart Resign for Probe {
            initial Working;
            ignore(_);
            onSignal(BELL) { say(cx, "bell"); }
            state Working {
                onExit { say(cx, "exit"); }
                onTimeout(1.0) { cx.fire(BELL); cx.stop(cx.me()); transitionTo(Resting); }
            }
            state Resting { onEntry { say(cx, "resting"); } }
        }
    }
    assert_eq!(play::<Resign>(&[(2.0, Start)]), ["0: +Working", "2: +Working"]);
}

#[test]
fn a_chart_reports_no_state_before_its_start_and_its_last_ones_after_a_stop() {
    let (mut model, [id]) = crowd(Task::CHART);
    let report = |model: &Model<Lab>| {
        let counts = [Task::First, Task::Second].map(|state| model.count(state));
        (model.is_running(id), model.state_name(id), model.active_states(id).join("/"), counts)
    };
    assert_eq!(report(&model), (false, None, String::new(), [0, 0]));
    model.schedule(1.0, move |cx| cx.send(id, Go));
    model.schedule(2.0, move |cx| cx.stop(id));
    model.schedule(3.0, move |cx| cx.start(id));
    model.run_until(2.0).unwrap();
    assert_eq!(report(&model), (false, Some("Second"), "Open/Second".into(), [0, 1]));
    model.run_until(3.0).unwrap();
    assert_eq!(report(&model), (true, Some("First"), "Open/First".into(), [1, 0]));
}

#[test]
fn a_chart_lists_its_states_in_declaration_order() {
    assert_eq!(Task::CHART.name(), "Task");
    assert_eq!(Vec::from_iter(Task::CHART.state_names()), ["Open", "First", "Second", "Done"]);
}

#[test]
fn a_nested_final_state_ends_the_whole_chart_and_every_timeout() {
    assert_eq!(
        play::<Task>(&[(1.0, Send(Go)), (2.0, Send(Go))])[2..],
        ["2: -Second last +Done exit completed:Done"]
    );
}

#[test]
fn completing_runs_the_exit_blocks_innermost_first_and_ignores_their_requests() {
    statechart! {
        chart Nested for Probe {
            initial Outer;
            ignore(_);
            onCompletion(state) { say(cx, format!("completed:{state}")); }
            state Outer {
                initial Inner;
                onExit { say(cx, "outer"); transitionTo(Elsewhere); }
                state Inner {
                    initial Working;
                    onExit { say(cx, format!("inner:{}", isIn(Done))); }
                    onExit { say(cx, "again"); }
                    state Working { onTimeout(1.0) => Done; }
                    final Done;
                }
            }
            state Elsewhere { onEntry { say(cx, "elsewhere"); } }
        }
    }
    assert_eq!(
        play::<Nested>(&[(2.0, Start)])[1..],
        [
            "1: -Working +Done inner:true again outer completed:Done",
            "2: +Outer +Inner +Working",
            "3: -Working +Done inner:true again outer completed:Done"
        ]
    );
    let (mut model, [id]) = crowd(Nested::CHART);
    model.run().unwrap();
    assert_eq!(model.active_states(id), ["Outer", "Inner", "Done"]);
    assert_eq!(model.count(Nested::Outer), 1);
}

#[test]
fn a_chart_completes_before_it_takes_waiting_messages_and_its_agent_remains() {
    let (mut model, [id]) = crowd(Task::CHART);
    model.with(|cx| [Go, Go, Job(1)].into_iter().for_each(|note| cx.send(id, note)));
    assert_eq!(trace_until(&mut model, 9.0), ["0: last exit completed:Done"]);
    assert!(model.agent(id).is_some() && model.is_in(id, Task::Done) && !model.is_running(id));
    assert_eq!(model.mailbox_len(id), 1);
}

#[test]
fn an_agent_that_asks_to_stop_itself_settles_no_further() {
    statechart! {
        chart Quitter for Probe {
            initial Closed;
            defer(_);
            state Closed { onTimeout(1.0) => Open; }
            state Open { onMessage(Job(number)) { say(cx, number); cx.stop(cx.me()); } }
        }
    }
    assert_eq!(
        play::<Quitter>(&[(0.0, Send(Job(1))), (0.0, Send(Job(2))), (5.0, Start)])[1..],
        ["1: -Closed +Open 1", "5: +Closed", "6: -Closed +Open 2"]
    );
}

#[test]
fn on_completion_may_select_another_chart_which_inherits_the_mailbox() {
    statechart! {
        chart Training for Probe {
            initial Learning;
            defer(_);
            onCompletion { cx.use_statechart(cx.me(), Rest::CHART); }
            state Learning { onTimeout(2.0) => Trained; }
            final Trained;
        }
    }
    let (mut model, id) = solo(Training::CHART);
    model.with(|cx| (0..9).for_each(|number| cx.send(id, if number == 4 { Job(1) } else { Go })));
    assert_eq!(trace_until(&mut model, 9.0)[1..], ["2: -Learning +Trained +Resting rest1"]);
    assert_eq!((model.count(Training::Trained), model.count(Rest::Resting)), (0, 1));
    assert!(!model.is_in(id, Training::Learning));
}

#[test]
fn a_chart_selected_during_set_up_starts_in_place_of_the_first() {
    let (mut model, id) = solo(Task::CHART);
    model.with(|cx| cx.use_statechart(id, Rest::CHART));
    assert!(!model.is_running(id));
    assert_eq!(trace_until(&mut model, 9.0), ["0: +Resting"]);
}

#[test]
fn a_larger_chart_can_be_selected_while_others_of_the_type_are_running() {
    let (mut model, [one, other]) = crowd(crate::order::Echo::CHART);
    model.schedule(1.0, move |cx| {
        cx.stop(one);
        cx.use_statechart(one, crate::regions::Pair::CHART);
    });
    model.schedule(2.0, |cx| cx.fire(BELL));
    assert_eq!(trace_until(&mut model, 9.0)[1..], ["2: bell1", "5: timeout1"]);
    assert_eq!(model.active_states(one), ["Both", "Left", "B", "Right", "D"]);
    assert_eq!(model.active_states(other), ["On"]);
}

#[test]
fn an_agent_without_a_chart_keeps_its_messages_until_it_is_given_one() {
    let mut model = Model::new(Lab::default());
    let id = model.add(Probe::default(), None);
    model.with(|cx| cx.send(id, Job(1)));
    model.run_until(2.0).unwrap();
    assert_eq!((model.state_name(id), model.mailbox_len(id)), (None, 1));
    model.with(|cx| cx.use_statechart(id, Rest::CHART));
    assert_eq!(model.world().trace(), ["2: rest1"]);
}

#[test]
fn an_agent_added_between_runs_starts_at_once() {
    let (mut model, []) = crowd(Task::CHART);
    model.run_until(2.0).unwrap();
    let id = model.add(Probe::default(), Task::CHART);
    assert!(model.is_running(id));
    assert_eq!(trace_until(&mut model, 9.0), ["7: timeout"]);
}

#[test]
fn finish_stops_every_chart_without_exit_actions() {
    let (mut model, ids) = crowd::<2>(Task::CHART);
    model.run_until(1.0).unwrap();
    model.finish().unwrap();
    assert_eq!(ids.map(|id| model.is_running(id)), [false; 2]);
    assert_eq!(model.count(Task::First), 2);
    assert!(trace_until(&mut model, 9.0).is_empty());
}

#[test]
fn a_final_state_that_is_left_by_an_exit_request_does_not_complete_the_chart() {
    statechart! {
        chart Reprieve for Probe {
            initial Working;
            ignore(_);
            onCompletion { say(cx, "completed"); }
            state Working { onTimeout(1.0) => Done; onExit { transitionTo(Spared); } }
            state Spared { onTimeout(1.0) { say(cx, "running"); } }
            final Done;
        }
    }
    assert_eq!(play::<Reprieve>(&[])[1..], ["1: -Working +Done -Done +Spared", "2: running"]);
}

#[test]
fn an_agent_can_be_left_without_a_chart() {
    statechart! {
        chart Idle for Probe {
            initial On;
            ignore(_);
            state On { every(1.0) { say(cx, "tick"); } }
        }
    }
    let (mut model, [id]) = crowd(Idle::CHART);
    model.schedule(1.5, move |cx| {
        cx.stop(id);
        cx.use_statechart(id, None);
        cx.start(id);
        cx.send(id, Go);
    });
    assert_eq!(trace_until(&mut model, 9.0), ["1: tick"]);
    assert!(model.layout(id).is_none());
    assert_eq!((model.count(Idle::On), model.mailbox_len(id)), (0, 1));
}

#[test]
fn mail_that_is_left_at_a_despawn_is_dead_letters() {
    statechart! {
        chart Hoard for Probe {
            initial On;
            state On { defer(_); }
        }
    }
    let (mut model, [id]) = crowd(Hoard::CHART);
    let chartless = model.add(Probe::default(), None);
    model.with(|cx| [id, id, chartless].into_iter().for_each(|to| cx.send(to, Go)));
    model.schedule(1.0, move |cx| [id, chartless].into_iter().for_each(|it| cx.despawn(it)));
    model.run().unwrap();
    assert_eq!(model.dead_letters(), 3);
}
