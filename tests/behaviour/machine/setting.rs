//! Setting the state of a machine, and comparing two. These tests also run without `alloc`.

use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Heat(u32),
    Pause,
    Resume,
    Open,
    Remind,
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq)]
#[agent(message = Key, mailbox = 2)]
struct Oven {
    blocks: u32,
    opened: bool,
}

statechart! {
    chart Bake for Oven {
        initial Idle;
        defer(Key::Open);
        onMessage(Key::Remind) { cx.send_after(5, cx.me(), Key::Pause); }
        ignore(_);
        state Idle {
            onExit { self.blocks += 1; }
            onMessage(Key::Heat(degrees)) => Heating(degrees);
            onMessage(Key::Resume) => history(Cooling);
        }
        state Heating(degrees: u32) {
            onEntry { self.blocks += 1; }
            onTimeout(*degrees / 10) => Cooling;
        }
        state Cooling {
            initial Fan;
            onMessage(Key::Pause) => Idle;
            state Fan { onTimeout(3) => Still; }
            state Still { onMessage(Key::Open) { self.opened = true; transitionTo(Emptied); } }
        }
        final Emptied;
    }
}

fn started() -> Machine<Bake> {
    let mut oven = Bake::machine(Oven::default());
    oven.start().unwrap();
    oven
}

#[test]
fn setting_a_state_runs_no_block_and_arms_its_triggers() {
    let mut oven = started();
    oven.set_state(Bake::Cooling).unwrap();
    assert_eq!((oven.state(), oven.next_deadline()), (Some(Bake::Fan), Some(SECOND * 3)));
    oven.set_state(Bake::Idle).unwrap();
    assert_eq!((oven.agent().blocks, oven.next_deadline()), (0, None));
}

#[test]
fn a_machine_that_is_set_starts_and_takes_what_was_waiting() {
    let mut oven = Bake::machine(Oven::default());
    oven.send(Key::Open).unwrap();
    oven.set_state(Bake::Still).unwrap();
    assert_eq!((oven.state(), oven.agent().opened), (Some(Bake::Emptied), true));
    oven.set_state(Bake::Fan).unwrap();
    assert!(oven.is_running());
    oven.set_state(Bake::Emptied).unwrap();
    assert!(!oven.is_running());
}

#[test]
fn setting_a_state_forgets_history() {
    let mut oven = started();
    oven.set_state(Bake::Still).unwrap();
    oven.send(Key::Pause).unwrap();
    let mut untouched = oven.clone();
    oven.set_state(Bake::Idle).unwrap();
    assert_ne!(oven, untouched);
    [&mut oven, &mut untouched].into_iter().for_each(|it| it.send(Key::Resume).unwrap());
    assert_eq!((oven.state(), untouched.state()), (Some(Bake::Fan), Some(Bake::Still)));
}

#[test]
fn the_data_of_a_state_is_given_changed_and_dropped() {
    let mut oven = started();
    oven.set_state_with(Bake::Heating, |data| data.set_Heating(200)).unwrap();
    assert_eq!(oven.next_deadline(), Some(SECOND * 20));
    oven.set_state_with(Bake::Heating, |data| data.Heating_mut().unwrap().degrees -= 50).unwrap();
    assert_eq!((oven.next_deadline(), oven.agent().blocks), (Some(SECOND * 15), 0));
    oven.set_state(Bake::Idle).unwrap();
    assert!(oven.data().Heating().is_none());

    let error = oven.set_state(Bake::Heating).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Misuse(_)));
    assert_eq!(error.state(), Some("Heating"));
    assert!(oven.set_state(Bake::Idle).is_err());
}

#[test]
fn setting_one_region_leaves_the_others_and_can_finish_their_state() {
    statechart! {
        chart Meal for Oven {
            initial Cooking;
            ignore(_);
            parallel Cooking {
                onDone => Served;
                state Roast { initial Raw; state Raw { onTimeout(9) => Brown; } done Brown; }
                state Rice { initial Hard; state Hard { onTimeout(9) => Soft; } done Soft; }
            }
            state Served;
        }
    }
    let mut meal = Meal::machine(Oven::default());
    meal.set_state(Meal::Soft).unwrap();
    assert!(meal.is_in(Meal::Raw) && meal.is_in(Meal::Soft));
    meal.set_state(Meal::Brown).unwrap();
    assert_eq!(meal.state(), Some(Meal::Served));
}

#[test]
fn machines_are_equal_whatever_way_they_came() {
    let (mut direct, mut roundabout) = (started(), started());
    roundabout.set_state(Bake::Fan).unwrap();
    roundabout.set_state(Bake::Idle).unwrap();
    for oven in [&mut direct, &mut roundabout] {
        oven.send(Key::Heat(100)).unwrap();
        oven.send(Key::Remind).unwrap();
    }
    assert_eq!(direct, roundabout);
}

#[test]
fn machines_differ_by_anything_that_bears_on_what_they_do_next() {
    let after = |steps: &[(Key, u32)]| {
        let mut oven = started();
        for &(key, seconds) in steps {
            oven.send(key).unwrap();
            oven.advance(SECOND * seconds).unwrap();
        }
        oven
    };
    let (heat, nothing) = (Key::Heat(50), Key::Pause);
    let mut stopped = started();
    stopped.stop().unwrap();
    let ovens = [
        after(&[]),
        stopped,
        after(&[(nothing, 1)]),
        after(&[(Key::Open, 0)]),
        after(&[(Key::Remind, 0)]),
        after(&[(heat, 0)]),
        after(&[(Key::Heat(51), 0)]),
        after(&[(heat, 1)]),
        after(&[(nothing, 1), (heat, 0)]),
        // The timeout and the message fall due together, in the order made.
        after(&[(heat, 0), (Key::Remind, 0)]),
        after(&[(Key::Remind, 0), (heat, 0)]),
    ];
    for (at, one) in ovens.iter().enumerate() {
        let equals: Vec<_> =
            (0..ovens.len()).filter(|&other| one.clone() == ovens[other]).collect();
        assert_eq!(equals, [at]);
    }
}

#[test]
fn data_that_was_kept_for_history_does_not_serve_a_state_that_is_set() {
    #[derive(Agent)]
    #[agent(message = u8)]
    struct Printer;

    statechart! {
        chart Spooling for Printer {
            initial Off;
            state Off {
                onMessage(0) => Job(7);
                onMessage(_) => history(On);
            }
            state On {
                initial Idle;
                onMessage(_) => Off;
                state Idle;
                state Job(_pages: u32);
            }
        }
    }
    let mut machine = Spooling::machine(Printer);
    machine.start().unwrap();
    [0, 0].into_iter().for_each(|message| machine.send(message).unwrap());
    let error = machine.set_state(Spooling::Job).unwrap_err().to_string();
    assert!(error.contains("has no data"), "{error}");
}
