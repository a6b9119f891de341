//! What one move is, and which moves there are.

use std::cell::Cell;

use statechart::check::{Check, Link, Times};
use statechart::prelude::*;
use statechart::rand_distr::Normal;

use super::{check, values};

const BELL: Signal = Signal::new("bell");

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = u8)]
struct Sum(u8);

statechart! {
    chart Adding for Sum {
        initial Open;
        state Open {
            onMessage(more) { RUNS.set(RUNS.get() + 1); self.0 = (self.0 + more) % 50; }
            onSignal(BELL) { self.0 += 100; }
        }
    }
}

#[test]
fn the_outside_acts_once_several_times_or_for_ever() {
    let sums = |times| {
        let mut check = check();
        let sum = check.add::<Adding>(Sum(0));
        check.may_send(sum, 10, times);
        values(check, move |state| state.agent(sum).0)
    };
    assert_eq!(sums(Times::UpTo(0)), [0]);
    assert_eq!(sums(Times::Once), [0, 10]);
    assert_eq!(sums(Times::UpTo(3)), [0, 10, 20, 30]);
    assert_eq!(sums(Times::Forever), [0, 10, 20, 30, 40]);
}

#[test]
fn a_signal_reaches_every_listener_in_one_move() {
    let mut check = check();
    let sums = [1, 2].map(|first| check.add::<Adding>(Sum(first)));
    check.may_fire(BELL, Times::UpTo(2));
    let seen = values(check, move |state| sums.map(|sum| state.agent(sum).0));
    assert_eq!(seen, [[1, 2], [101, 102], [201, 202]]);
}

#[test]
fn code_runs_once_for_each_local_state_and_message() {
    let mut check = check();
    for _ in 0..3 {
        let sum = check.add::<Adding>(Sum(0));
        check.may_send(sum, 10, Times::Forever);
    }
    let pass = check.run().unwrap();
    assert_eq!((pass.states(), pass.moves(), RUNS.get()), (125, 375, 15));
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = u8)]
struct Gambler(Vec<usize>);

statechart! {
    chart Gamble for Gambler {
        initial Ready;
        ignore(_);
        state Ready {
            onMessage(0) {
                self.0 = [0.0, 1e-9, 0.5, 1.0].map(|odds| cx.chance(odds).into()).into();
                transitionTo(Spent);
            }
            onMessage(1) {
                self.0 = [cx.pick::<Gambler>(), cx.pick_other()].map(|it| it.unwrap().index()).into();
                assert_eq!(cx.pick::<Sum>(), None);
                transitionTo(Spent);
            }
        }
        state Spent {}
    }
}

#[test]
fn chance_and_pick_go_every_way_that_they_can() {
    let results = |game| {
        let mut check = check();
        let gamblers = [(); 3].map(|()| check.add::<Gamble>(Gambler::default()));
        check.may_send(gamblers[1], game, Times::Once);
        values(check, move |state| state.agent(gamblers[1]).0.clone()).split_off(1)
    };
    assert_eq!(results(0), [[0, 0, 0, 1], [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 1]]);
    assert_eq!(results(1), [[0, 0], [0, 2], [1, 0], [1, 2], [2, 0], [2, 2]]);
}

statechart! {
    chart Detour for Sum {
        initial Setting;
        ignore(_);
        state Setting {
            onTimeout(1.0) {
                for _ in 0..20 { cx.send(cx.me(), 0); }
                if cx.chance(0.5) { transitionTo(Scenic) } else { transitionTo(Arrived) }
            }
        }
        state Scenic { onEntry { transitionTo(Arrived); } }
        final Arrived;
    }
}

#[test]
fn ways_that_end_alike_are_one_move_and_all_count_for_coverage() {
    let mut check = check();
    check.add::<Detour>(Sum(0));
    let pass = check.run().unwrap();
    assert_eq!((pass.states(), pass.moves(), pass.coverage()[0].is_complete()), (2, 1, true));
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = char)]
struct Diary(String);

statechart! {
    chart Timers for Diary {
        initial Waiting;
        onMessage(letter) { self.0.push(letter); }
        state Waiting {
            initial Inner;
            onEntry {
                cx.send_after(cx.sample(&Normal::new(5.0, 1.0).unwrap()), cx.me(), 'm');
                cx.send_after(f64::INFINITY, cx.me(), '!');
                cx.send(cx.me(), '>');
            }
            onTimeout(1000.0 - cx.now() + cx.uniform(0.0, 1.0)) { self.0.push('t'); }
            onRate(f64::from(self.0.ends_with('t'))) { self.0.push('r'); }
            state Inner { onTimeout(None::<f64>) { self.0.push('!'); } }
        }
    }
}

#[test]
fn any_timer_that_can_end_may_be_next_and_nothing_to_oneself_is_lost() {
    let mut check = Check::new((), Link::in_order(1).with_loss().with_duplication());
    let diary = check.add::<Timers>(Diary::default());
    check.can_always_reach("all three", move |state| state.agent(diary).0.len() >= 3);
    let seen = values(check, move |state| state.agent(diary).0.clone());
    assert_eq!(seen.join(" "), "> >m >mt >mtr >t >tm >tr >trm");
}

statechart! {
    chart Pausing for Diary {
        initial Working;
        defer(_);
        state Working {
            initial First;
            onMessage('p') => Paused;
            state First { #[resume] onTimeout({ self.0.push('a'); 1.0 }) => Second; }
            state Second { onMessage('d') { self.0.push('d'); } }
        }
        state Paused { onTimeout(1.0) => history(Working); }
    }
}

#[test]
fn history_resumed_timers_and_waiting_messages_are_part_of_a_state() {
    let mut check = check();
    let diary = check.add::<Pausing>(Diary::default());
    check.may_send(diary, 'p', Times::Once);
    check.may_send(diary, 'd', Times::Once);
    let seen = values(check, move |state| {
        (
            state.agent(diary).0.clone(),
            state.mailbox_len(diary),
            state.is_in(diary, Pausing::Second),
        )
    });
    let expected =
        [("a", 0, false), ("a", 0, true), ("a", 1, false), ("ad", 0, false), ("ad", 0, true)];
    assert_eq!(seen, expected.map(|(text, waiting, is_second)| (text.into(), waiting, is_second)));
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = u8, world = String)]
struct Neighbour(char, u8);

statechart! {
    chart Street for Neighbour {
        initial Quiet;
        ignore(_);
        state Quiet {
            onCondition(cx.world().contains('!')) { cx.world_mut().push(self.0); transitionTo(Woken); }
            onMessage(0) { cx.world_mut().push('!'); transitionTo(Woken); }
            onMessage(1) {
                let other = cx.pick_other().unwrap();
                cx.world_mut().push('!');
                cx.send(other, 2);
                transitionTo(Woken);
            }
            onMessage(2) { cx.world_mut().clear(); transitionTo(Woken); }
            onMessage(3) { self.1 = 1 + cx.others::<Neighbour>().map(|other| other.1.1).sum::<u8>(); }
        }
        state Woken {}
    }
}

fn street(names: &str) -> (Check<String>, Vec<AgentId<Neighbour>>) {
    let mut check = Check::new(String::new(), Link::any_order(1));
    let neighbours = names.chars().map(|name| check.add::<Street>(Neighbour(name, 0))).collect();
    (check, neighbours)
}

#[test]
fn the_conditions_of_others_run_in_the_same_move_in_every_order() {
    let (mut check, neighbours) = street("abc");
    check.may_send(neighbours[0], 0, Times::Once);
    assert_eq!(values(check, |state| state.world().clone()), ["", "!bc", "!cb"]);
}

#[test]
fn a_message_without_delay_may_come_before_a_condition_as_in_a_model() {
    let (mut check, neighbours) = street("ab");
    check.may_send(neighbours[0], 1, Times::Once);
    let seen = values(check, |state| (state.count(Street::Woken), state.world().clone()));
    assert_eq!(seen, [(0, "".into()), (2, "".into()), (2, "!b".into())]);
}

#[test]
fn a_remembered_step_is_keyed_by_what_it_has_read() {
    let (mut check, neighbours) = street("abc");
    neighbours.iter().for_each(|&neighbour| check.may_send(neighbour, 3, Times::Once));
    let mut seen =
        values(check, |state| Vec::from_iter(state.agents::<Neighbour>().map(|it| it.1.1)));
    seen.retain(|sums| !sums.contains(&0));
    assert_eq!(seen, [[1, 2, 4], [1, 4, 2], [2, 1, 4], [2, 4, 1], [4, 1, 2], [4, 2, 1]]);
}

statechart! {
    chart Shift for Diary {
        initial Awake;
        state Awake {
            onMessage('s') { cx.start(cx.pick_other().unwrap()); }
            onMessage('h') { cx.stop(cx.me()); transitionTo(Home); }
            onMessage('f') => Home;
            onMessage(letter) { self.0.push(letter); }
        }
        final Home;
    }
}

#[test]
fn a_chart_that_has_completed_keeps_messages_only_if_it_can_be_started_again() {
    let waiting = |may_restart: u32| {
        let mut check = check();
        let [worker, boss] = [(); 2].map(|()| check.add::<Shift>(Diary::default()));
        check.may_send(worker, 'f', Times::Once);
        check.may_send(worker, 'x', Times::Once);
        check.may_send(boss, 's', Times::UpTo(may_restart));
        values(check, move |state| state.mailbox_len(worker))
    };
    assert_eq!((waiting(0), waiting(1)), (vec![0], vec![0, 1]));
}

#[test]
fn an_agent_that_stops_itself_makes_no_transition() {
    let mut check = check();
    let worker = check.add::<Shift>(Diary::default());
    check.may_send(worker, 'h', Times::Once);
    let seen = values(check, move |state| (state.is_running(worker), state.count(Shift::Awake)));
    assert_eq!(seen, [(false, 1), (true, 1)]);
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Bits<T: Clone + std::ops::Not<Output = T>>(T, Counter);

statechart! {
    chart Flip<T: Clone + std::ops::Not<Output = T>> for Bits<T> {
        initial Flipping;
        state Flipping { every(1.0) { self.0 = !self.0.clone(); cx.increment(self.1, 1); } }
    }
}

#[test]
fn a_generic_chart_is_checked_and_its_measures_are_left_out() {
    let mut check = check();
    let cell = check.add_generic::<Flip, _>(Bits(1_u8, Counter::default()));
    assert_eq!(values(check, move |state| state.agent(cell).0), [1, 254]);
}

statechart! {
    chart Rally for Sum {
        initial Playing;
        onMessage(copies) { (0..copies).for_each(|_| cx.send(cx.pick_other().unwrap(), copies)); }
        state Playing { onCondition(self.0 > 0) { self.0 = 0; } }
    }
}

#[test]
fn messages_that_go_to_and_fro_for_ever_are_no_endless_instant() {
    for copies in [1, 2] {
        let mut check = Check::new((), Link::any_order(2).with_loss());
        let players = [(); 2].map(|()| check.add::<Rally>(Sum(0)));
        check.may_send(players[0], copies, Times::Once);
        let under_way = values(check, move |state| state.under_way(players[1]).count());
        assert_eq!(under_way, Vec::from_iter(0..=copies.into()));
    }
}
