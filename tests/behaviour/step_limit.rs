//! A loop that never lets the clock advance is stopped, and honest work is not.

use statechart::prelude::*;
use statechart::{Chart, ErrorKind};

use crate::probe::*;

macro_rules! endless {
    ($name:ident, ping { $($ping:tt)* } pong { $($pong:tt)* }) => {
        statechart! {
            chart $name for Probe {
                initial Calm;
                ignore(_);
                state Calm { onTimeout(1.0) => Ping; }
                state Ping { $($ping)* }
                state Pong { $($pong)* }
            }
        }
    };
}

endless!(Entries, ping { onEntry { transitionTo(Pong); } } pong { onEntry { transitionTo(Ping); } });
endless!(Timeouts, ping { onTimeout(self.count) => Pong; } pong { onTimeout(self.count) => Ping; });
endless!(Conditions, ping { onCondition(self.count == 0) => Pong; } pong { onCondition(true) => Ping; });
endless!(Messages,
    ping { onEntry { cx.send(cx.me(), Go); } onMessage(Go) => Pong; }
    pong { onEntry { cx.send_after(0, cx.me(), Go); } onMessage(Go) => Ping; }
);
endless!(Signals,
    ping { onEntry { cx.fire(BELL); } onSignal(BELL) => Pong; }
    pong { onEntry { cx.fire(BELL); } onSignal(BELL) => Ping; }
);

#[track_caller]
fn assert_loop(result: Result<(), Error>, expected_limit: u64, chart: &str) {
    let error = result.unwrap_err();
    let ErrorKind::Loop { limit, mut states } = error.kind().clone() else {
        panic!("{error}");
    };
    states.retain(|state| !state.ends_with("Calm"));
    states.sort();
    assert_eq!(states, [format!("{chart}::Ping"), format!("{chart}::Pong")]);
    assert_eq!((limit, error.time(), error.agent()), (expected_limit, 1.0, Some("Probe#0")));
    assert!(error.to_string().contains("set_step_limit"));
}

#[track_caller]
fn assert_stopped<C: Chart<Agent = Probe>>() {
    let chart = Statechart::of::<C>();
    for limit in [50, 3000] {
        let (mut model, _) = crowd::<1>(chart);
        model.set_step_limit(limit);
        assert_loop(model.run(), limit, chart.name());
        let mut machine = Machine::<C>::new(Probe::default());
        machine.set_step_limit(limit);
        machine.start().unwrap();
        assert_loop(machine.advance(std::time::Duration::from_secs(2)), limit, chart.name());
    }
}

#[test]
fn every_kind_of_loop_is_stopped_and_its_states_are_named() {
    assert_stopped::<Entries>();
    assert_stopped::<Timeouts>();
    assert_stopped::<Conditions>();
    assert_stopped::<Messages>();
    assert_stopped::<Signals>();
}

#[test]
fn a_loop_of_spawns_is_stopped() {
    statechart! {
        chart Breed for Probe {
            initial Young;
            ignore(_);
            state Young { onEntry { cx.spawn(Probe::default(), Breed::CHART); } }
        }
    }
    let (mut model, _) = crowd::<1>(Breed::CHART);
    model.set_step_limit(3000);
    let text = model.run().unwrap_err().to_string();
    assert!(text.contains("has not advanced for 3000 steps"), "{text}");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "slow without --release")]
fn the_default_limit_stops_a_loop() {
    let (mut model, _) = crowd::<1>(Entries::CHART);
    assert_loop(model.run(), 5_000_050, "Entries");
}

statechart! {
    /// Takes `count` zero-delay transitions in each instant from 1 to 3.
    chart Chain for Probe {
        initial Waiting;
        ignore(_);
        state Waiting { onTimeout((cx.now() < 3.0).then_some(1)) => Link; }
        state Link {
            onEntry {
                cx.world_mut().level += 1.0;
                if cx.world().level % f64::from(self.count) == 0.0 {
                    transitionTo(Waiting);
                } else {
                    transitionTo(reenter(Link));
                }
            }
        }
    }
}

#[test]
fn the_limit_applies_to_each_instant_on_its_own() {
    let mut model = Model::new(Lab::default());
    model.add(Probe { count: 1500 }, Chain::CHART);
    model.set_step_limit(2000);
    model.run().unwrap();
    assert_eq!(model.world().level, 4500.0);
}

#[test]
fn a_long_chain_of_zero_delay_steps_needs_no_stack() {
    let run = || {
        let mut model = Model::new(Lab::default());
        model.add(Probe { count: 50_000 }, Chain::CHART);
        model.run_until(1.0).unwrap();
        let mut machine = Machine::<Chain>::new(Probe { count: 50_000 });
        machine.start().unwrap();
        machine.advance(std::time::Duration::from_secs(1)).unwrap();
        [model.world().level, machine.world().level]
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(run);
    assert_eq!(thread.unwrap().join().unwrap(), [50_000.0; 2]);
}

#[test]
fn nor_does_one_of_messages_signals_conditions_spawns_and_restarts() {
    const LINKS: f64 = 10_000.0;
    fn goes_on(cx: &mut Cx<Probe>) -> bool {
        cx.world_mut().level += 1.0;
        cx.world().level < LINKS
    }
    statechart! {
        chart Messages for Probe {
            initial On;
            ignore(_);
            state On {
                onEntry { cx.send(cx.me(), Go); }
                onMessage(Go) { if goes_on(cx) { cx.send(cx.me(), Go); } }
            }
        }
    }
    statechart! {
        chart Backlog for Probe {
            initial Shut;
            defer(_);
            state Shut { onEntry { (0..LINKS as u32).for_each(|_| cx.send(cx.me(), Go)); } onTimeout(1.0) => Open; }
            state Open { onMessage(Go) { if goes_on(cx) { transitionTo(reenter(Open)); } } }
        }
    }
    statechart! {
        chart Signals for Probe {
            initial On;
            ignore(_);
            state On { onEntry { cx.fire(BELL); } onSignal(BELL) { if goes_on(cx) { cx.fire(BELL); } } }
        }
    }
    statechart! {
        chart Conditions for Probe {
            initial On;
            ignore(_);
            state On { onCondition(cx.world().level < LINKS) { goes_on(cx); transitionTo(reenter(On)); } }
        }
    }
    statechart! {
        chart Spawns for Probe {
            initial On;
            ignore(_);
            state On { onEntry { if goes_on(cx) { cx.spawn(Probe::default(), Spawns::CHART); } } }
        }
    }
    statechart! {
        chart Restarts for Probe {
            initial On;
            ignore(_);
            onCompletion { if goes_on(cx) { cx.start(cx.me()); } }
            state On { onEntry { transitionTo(Done); } }
            final Done;
        }
    }
    let links_of = |chart| {
        let (mut model, _) = crowd::<1>(chart);
        model.run().unwrap();
        model.world().level
    };
    let run = move || {
        [
            Messages::CHART,
            Backlog::CHART,
            Signals::CHART,
            Conditions::CHART,
            Spawns::CHART,
            Restarts::CHART,
        ]
        .map(links_of)
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(run);
    assert_eq!(thread.unwrap().join().unwrap(), [LINKS; 6]);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "slow without --release")]
fn a_million_busy_agents_do_not_reach_the_default_limit() {
    statechart! {
        chart Busy for Probe {
            initial Waiting;
            ignore(_);
            state Waiting { onTimeout(1.0) => Working; }
            state Working {
                onEntry { cx.send(cx.me(), Go); }
                onMessage(Go) {
                    self.count += 1;
                    if self.count < 5 { transitionTo(reenter(Working)) } else { transitionTo(Done) }
                }
            }
            state Done;
        }
    }
    let mut model = Model::new(Lab::default());
    for _ in 0..1_000_000 {
        model.add(Probe::default(), Busy::CHART);
    }
    model.run().unwrap();
    assert_eq!((model.now(), model.count(Busy::Done)), (1.0, 1_000_000));
}

#[derive(Agent)]
#[agent(world = u32)]
struct Domino {
    place: u32,
}

statechart! {
    chart Toppling for Domino {
        initial Standing;
        state Standing {
            onCondition(*cx.world() == self.place) { *cx.world_mut() += 1; }
        }
    }
}

#[test]
fn a_finite_cascade_of_conditions_may_take_more_tests_than_the_limit() {
    let mut model = Model::new(0);
    // Armed in this order, each falls in a sweep of its own, after 20,100 tests in all.
    for place in (0..200).rev() {
        model.add(Domino { place }, Toppling::CHART);
    }
    model.set_step_limit(5_000);
    model.run().unwrap();
    assert_eq!(*model.world(), 200);
}

/// Each of these takes more steps in one instant than the default limit begins with.
#[test]
#[cfg_attr(debug_assertions, ignore = "too slow without optimisation")]
fn an_instant_that_works_off_a_backlog_is_no_loop() {
    statechart! {
        chart Chatter for Probe {
            initial On;
            ignore(_);
            state On { onTimeout(1.0) { cx.fire(BELL); } onSignal(BELL) { self.count += 1; } }
        }
    }
    let mut model = Model::new(Lab::default());
    let ids = Vec::from_iter((0..4000).map(|_| model.add(Probe::default(), Chatter::CHART)));
    model.run().unwrap();
    assert!(ids.iter().all(|&id| model.agent(id).unwrap().count == 4000));

    let mut model = Model::new(0);
    model.with(|cx| {
        (0..6_000_000).for_each(|_| cx.process(async |p| p.with(|cx| *cx.world_mut() += 1)))
    });
    model.run().unwrap();
    assert_eq!(*model.world(), 6_000_000);

    #[derive(Agent)]
    struct Counter;
    impl AgentResource for Counter {}
    let mut model = Model::new(0);
    let counter = model.add_resource(Counter, None, 1);
    model.resource(counter).go_off_shift();
    for _ in 0..1_000_000 {
        model.process(async move |p| {
            let _held = p.seize(counter, 1).await;
            for _ in 0..10 {
                p.delay(0).await;
            }
            p.with(|cx| *cx.world_mut() += 1);
        });
    }
    model.schedule(1.0, move |cx| cx.resource(counter).go_on_shift());
    model.run().unwrap();
    assert_eq!(*model.world(), 1_000_000);
}
