//! States, transitions and messages.

use statechart::prelude::*;

use super::{Duty, Order, Press, Storage, assert_absent, assert_values, send_at};

/// The press is busy from 1 to 4 and from 4 to 6, and the second job waits from 2 to 4.
fn two_jobs() -> (Model<()>, AgentId<Press>) {
    let mut model = Model::new(());
    let press = model.add(Press::default(), Duty::CHART);
    send_at(&mut model, 1.0, press, Order::Job(3.0));
    send_at(&mut model, 2.0, press, Order::Job(2.0));
    send_at(&mut model, 3.0, press, Order::Noise);
    (model, press)
}

#[test]
fn one_agent_gives_shares_entries_transitions_and_messages() {
    let (mut model, press) = two_jobs();
    model.record(press);
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press#0: Duty share", 1.0),
            ("Press#0: Duty.Up share", 1.0),
            ("Press#0: Duty.Idle share", 0.375),
            ("Press#0: Duty.Busy share", 0.625),
            ("Press#0: Duty.Scrapped share", 0.0),
            ("Press#0: Duty.Up entries", 1.0),
            ("Press#0: Duty.Idle entries", 3.0),
            ("Press#0: Duty.Idle -> Busy transitions", 2.0),
            ("Press#0: Duty -> Scrapped transitions", 0.0),
            ("Press#0: messages received", 3.0),
            ("Press#0: messages consumed", 2.0),
            ("Press#0: messages ignored", 1.0),
            ("Press#0: messages left waiting", 0.0),
            ("Press#0: mailbox length", 0.25),
        ],
    );
}

#[test]
fn a_population_is_summed_and_one_of_it_can_be_recorded_too() {
    let (mut model, press) = two_jobs();
    model.record_all::<Press>();
    model.record(press);
    model.set_name(press, "old press");
    model.add(Press::default(), Duty::CHART);
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press: mean count", 2.0),
            ("Press: Duty.Busy share", 0.3125),
            ("Press: Duty.Idle mean count", 1.375),
            ("Press: Duty.Idle entries", 4.0),
            ("old press: Duty.Busy share", 0.625),
        ],
    );
}

#[test]
fn recording_again_changes_nothing() {
    let run = |again: bool| {
        let (mut model, press) = two_jobs();
        for (time, records) in [(3.0, true), (8.0, again)] {
            if records {
                model.record(press);
                model.record_all::<Press>();
            }
            model.run_until(time).unwrap();
        }
        model.statistics().unwrap()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn the_chart_may_be_chosen_after_recording() {
    let mut model = Model::new(());
    model.record_all::<Press>();
    let press = model.add(Press::default(), None);
    model.record(press);
    model.with(|cx| cx.use_statechart(press, Duty::CHART));
    model.schedule(1.0, move |cx| {
        cx.stop(press);
        cx.use_statechart(press, Storage::CHART);
    });
    model.run_until(4.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press: Duty.Idle share", 0.25),
            ("Press#0: Duty share", 0.25),
            ("Press#0: Duty.Idle share", 0.25),
            ("Press#0: Storage.Stored share", 0.75),
        ],
    );
}

#[test]
fn one_agent_lists_only_the_charts_that_it_has_had() {
    let (mut model, press) = two_jobs();
    model.add(Press::default(), Storage::CHART);
    model.record(press);
    model.run_until(1.0).unwrap();
    let charts = &model.statistics().unwrap().agents[0].charts;
    assert_eq!(charts.iter().map(|chart| &*chart.name).collect::<Vec<_>>(), ["Duty"]);
}

#[test]
fn recording_that_begins_late_starts_from_the_present_levels() {
    let (mut model, press) = two_jobs();
    model.run_until(3.0).unwrap();
    model.record(press);
    model.record_all::<Press>();
    model.run_until(7.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press#0: Duty.Busy share", 0.75),
            ("Press: Duty.Busy mean count", 0.75),
            ("Press: Duty.Busy entries", 1.0),
            ("Press: mailbox length", 0.25),
        ],
    );
}

#[test]
fn a_warm_up_clears_totals_and_keeps_levels() {
    let mut model = Model::new(());
    let press = model.add(Press::default(), Duty::CHART);
    model.record(press);
    for minutes in [15.0, 0.0, 0.0] {
        send_at(&mut model, 0.0, press, Order::Job(minutes));
    }
    model.run_until(10.0).unwrap();
    model.clear_statistics();
    model.run_until(20.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press#0: mailbox length", 1.0),
            ("Press#0: messages received", 0.0),
            ("Press#0: messages consumed", 2.0),
            ("Press#0: Duty.Busy share", 0.5),
            ("Press#0: Duty.Busy entries", 2.0),
            ("Press#0: Duty.Idle -> Busy transitions", 2.0),
        ],
    );
}

#[test]
fn a_final_state_counts_to_the_end_and_its_messages_are_left_waiting() {
    let (mut model, press) = two_jobs();
    model.record(press);
    send_at(&mut model, 2.0, press, Order::Scrap);
    model.run_until(8.0).unwrap();
    model.finish().unwrap();
    assert_values(
        &model,
        &[
            ("Press#0: Duty.Scrapped share", 0.75),
            ("Press#0: Duty.Up share", 0.25),
            ("Press#0: messages left waiting", 1.0),
        ],
    );
}

#[test]
fn a_restart_leaves_the_states_that_a_stopped_chart_was_in() {
    let mut model = Model::new(());
    let press = model.add(Press::default(), Duty::CHART);
    model.record_all::<Press>();
    send_at(&mut model, 0.0, press, Order::Job(100.0));
    model.schedule(1.0, move |cx| cx.stop(press));
    model.schedule(2.0, move |cx| cx.start(press));
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press: Duty.Busy share", 0.25),
            ("Press: Duty.Up share", 1.0),
            ("Press: Duty entries", 2.0),
        ],
    );
}

#[test]
fn a_spawned_agent_stays_in_the_count_of_its_final_state_but_has_no_more_time_to_share() {
    let mut model = Model::new(());
    model.record_all::<Press>();
    model.schedule(2.0, |cx| {
        let press = cx.spawn(Press::default(), Duty::CHART);
        cx.send_after(1.0, press, Order::Job(9.0));
        cx.send_after(2.0, press, Order::Job(9.0));
        cx.send_after(4.0, press, Order::Scrap);
        cx.send_after(5.0, press, Order::Noise);
    });
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press: mean count", 0.5),
            ("Press: Duty.Busy share", 0.75),
            ("Press: Duty.Scrapped share", 0.0),
            ("Press: Duty.Scrapped mean count", 0.25),
            ("Press: messages discarded", 1.0),
            ("Press: messages left waiting", 0.0),
            ("Press: mailbox length", 0.25),
            ("dead letters", 2.0),
        ],
    );
    model.clear_statistics();
    assert_values(&model, &[("dead letters", 0.0)]);
}

#[test]
fn an_agents_statistics_outlast_it_and_take_in_nothing_of_its_successor() {
    let (mut model, press) = two_jobs();
    model.record(press);
    model.schedule(2.0, move |cx| cx.despawn(press));
    model.run_until(2.0).unwrap();
    let successor = model.add(Press::default(), Duty::CHART);
    assert_eq!(successor.index(), press.index());
    model.observe(successor, |_| {});
    send_at(&mut model, 5.0, successor, Order::Job(1.0));
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[
            ("Press#0: Duty.Busy share", 0.5),
            ("Press#0: Duty.Busy entries", 1.0),
            ("Press#0: mean count", 0.25),
        ],
    );
}

#[test]
fn a_despawned_agent_goes_by_its_last_name() {
    let (mut model, press) = two_jobs();
    model.record(press);
    model.set_name(press, "old press");
    model.schedule(2.0, move |cx| cx.despawn(press));
    model.run_until(8.0).unwrap();
    assert_values(&model, &[("old press: Duty.Busy share", 0.5)]);
}

#[test]
fn recording_that_begins_late_counts_those_that_have_completed() {
    let mut model = Model::new(());
    model.with(|cx| cx.send(cx.spawn(Press::default(), Duty::CHART), Order::Scrap));
    model.run_until(1.0).unwrap();
    model.record_all::<Press>();
    model.run_until(2.0).unwrap();
    assert_values(
        &model,
        &[("Press: Duty.Scrapped mean count", 1.0), ("Press: Duty mean count", 1.0)],
    );
}

#[test]
fn statistics_and_observers_both_hear_everything() {
    let (mut model, _) = two_jobs();
    let heard = std::rc::Rc::new(std::cell::Cell::new(0));
    let entries = heard.clone();
    model.record_all::<Press>();
    model.observe_all::<Press>(move |event| {
        entries.update(|n| n + u32::from(event.change == Change::Entered("Busy")))
    });
    model.run_until(8.0).unwrap();
    assert_values(&model, &[("Press: Duty.Busy entries", 2.0), ("Press: messages ignored", 1.0)]);
    assert_eq!(heard.get(), 2);
}

#[test]
fn detaching_an_observer_leaves_the_recording_on() {
    let (mut model, press) = two_jobs();
    model.record(press);
    model.record_all::<Press>();
    let observers = [model.observe(press, |_| {}), model.observe_all::<Press>(|_| {})];
    assert!(observers.into_iter().all(|observer| model.unobserve(observer)));
    model.run_until(8.0).unwrap();
    assert_values(
        &model,
        &[("Press#0: Duty.Busy share", 0.625), ("Press: Duty.Busy share", 0.625)],
    );
}

#[test]
fn each_region_has_the_whole_share_and_edges_with_the_same_ends_count_apart() {
    const SWITCH: Signal = Signal::new("switch");
    #[derive(Agent)]
    struct Lamp;
    statechart! {
        chart Glow for Lamp {
            initial On;
            parallel On {
                state Colour {
                    initial Red;
                    state Red { onTimeout(1.0) => Green; onSignal(SWITCH) => Green; }
                    state Green;
                }
                state Heat { initial Cold; state Cold { onTimeout(3.0) => Hot; } state Hot; }
            }
        }
    }
    let mut model = Model::new(());
    model.add(Lamp, Glow::CHART);
    model.record_all::<Lamp>();
    model.run_until(4.0).unwrap();
    assert_values(
        &model,
        &[
            ("Lamp: Glow.Colour share", 1.0),
            ("Lamp: Glow.Heat share", 1.0),
            ("Lamp: Glow.Green share", 0.75),
            ("Lamp: Glow.Hot share", 0.25),
            ("Lamp: Glow.Red -> Green transitions", 1.0),
            ("Lamp: Glow.Red -> Green (2) transitions", 0.0),
        ],
    );
}

#[test]
fn a_share_of_no_time_is_absent() {
    let (mut model, press) = two_jobs();
    model.record(press);
    model.run_until(0.0).unwrap();
    assert_absent(&model, "Press#0: Duty.Idle share");
    assert_absent(&model, "Press#0: mailbox length");
}

#[test]
fn two_statistics_of_one_name_are_an_error() {
    let (mut model, press) = two_jobs();
    model.record(press);
    model.record_all::<Press>();
    model.set_name(press, "Press");
    let error = model.statistics().unwrap_err().to_string();
    assert!(error.contains("both called `Press: mean count`"), "{error}");
}

#[test]
fn a_chart_has_the_total_of_its_transitions() {
    let mut model = Model::new(());
    let presses = [0, 1].map(|_| model.add(Press::default(), Duty::CHART));
    model.record_all::<Press>();
    model.record(presses[1]);
    for press in presses {
        send_at(&mut model, 1.0, press, Order::Job(2.0));
    }
    send_at(&mut model, 5.0, presses[1], Order::Scrap);
    model.run().unwrap();
    assert_values(&model, &[("Press: Duty transitions", 5.0), ("Press#1: Duty transitions", 3.0)]);
}
