//! Bad input ends a run with an error that says where, and the model can still be read.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

use crate::probe::*;

/// Runs `code` at time 2, in a block of `Risky::Outer`.
#[derive(Agent)]
#[agent(message = (), world = Lab)]
struct Daredevil {
    code: fn(&mut Cx<Daredevil>),
}

statechart! {
    chart Risky for Daredevil {
        initial Outer;
        ignore(_);
        state Outer {
            initial Inner;
            onTimeout(2.0) { (self.code)(cx); transitionTo(After); }
            state Inner;
        }
        state After { onEntry { say(cx, "went on"); } }
    }
}

fn dare(code: fn(&mut Cx<Daredevil>)) -> (Model<Lab>, AgentId<Daredevil>) {
    let mut model = Model::new(Lab::default());
    let id = model.add(Daredevil { code }, Risky::CHART);
    model.schedule(3.0, |cx| say(cx, "went on"));
    (model, id)
}

/// Checks that a model stopped in `Inner` at time 2, and gives the error with which it stays there.
#[track_caller]
fn refusal(model: &mut Model<Lab>, id: AgentId<Daredevil>) -> Error {
    let error = model.run_until(9.0).unwrap_err();
    for again in [model.run(), model.finish(), model.error().map_or(Ok(()), Err)] {
        assert_eq!(again.unwrap_err().to_string(), error.to_string());
    }
    assert_eq!((model.now(), error.time()), (2.0, 2.0));
    assert_eq!((model.state_name(id), model.count(Risky::Inner)), (Some("Inner"), 1));
    assert!(model.agent(id).is_some() && model.world().trace().is_empty());
    error
}

#[test]
fn a_bad_call_names_the_time_the_agent_the_state_and_the_value() {
    type Code = fn(&mut Cx<Daredevil>);
    let cases: [(Code, &str); 11] = [
        (|cx| _ = cx.exponential(0.0), "`exponential(0.0)` needs a positive mean"),
        (|cx| _ = cx.exponential(f64::NAN), "`exponential(NaN)` needs a positive mean"),
        (|cx| _ = cx.uniform(2.0, 1.0), "`uniform(2.0, 1.0)` needs finite bounds"),
        (|cx| _ = cx.uniform(0.0, f64::INFINITY), "`uniform(0.0, inf)` needs finite bounds"),
        (|cx| _ = cx.chance(1.5), "`chance(1.5)` needs a probability"),
        (|cx| _ = cx.chance(f64::NAN), "`chance(NaN)` needs a probability"),
        (|cx| cx.send_after(-1, cx.me(), ()), "a delay is -1, but must be zero or more"),
        (|cx| cx.send_after(f64::NAN, cx.me(), ()), "a delay is NaN"),
        (|cx| _ = cx.agent(cx.me()), "`cx.agent(..)` was given the acting agent's own id"),
        (|cx| cx.fail("out of stock"), "out of stock"),
        (|cx| ["first", "second"].into_iter().for_each(|text| cx.fail(text)), "first"),
    ];
    for (code, cause) in cases {
        let (mut model, id) = dare(code);
        let text = refusal(&mut model, id).to_string();
        let place = "at time 2, Daredevil#0 in state Risky::Outer (substate Inner): ";
        assert!(text.starts_with(&format!("{place}{cause}")), "{text}");
    }
}

#[test]
fn a_panic_that_follows_from_a_refused_call_is_reported_as_that_error() {
    let (mut model, id) = dare(|cx| _ = cx.agent(cx.me()).unwrap());
    assert!(matches!(refusal(&mut model, id).kind(), ErrorKind::OwnData));
}

#[test]
fn errors_use_the_name_given_to_an_agent() {
    let (mut model, id) = dare(|cx| cx.fail("fell"));
    model.set_name(id, "rider");
    assert_eq!(model.name(id).as_deref(), Some("rider"));
    let error = refusal(&mut model, id);
    assert_eq!((error.agent(), error.state()), (Some("rider (Daredevil#0)"), Some("Outer")));
}

#[test]
fn an_agent_can_be_named_in_the_step_that_spawns_it() {
    let (mut model, _) = dare(|cx| {
        let child = cx.spawn(Daredevil { code: |cx| cx.fail("fell") }, Risky::CHART);
        cx.set_name(child, "child");
    });
    let error = model.run().unwrap_err();
    assert_eq!((error.time(), error.agent()), (4.0, Some("child (Daredevil#1)")));
}

#[test]
fn fail_keeps_the_users_own_error() {
    let (mut model, id) = dare(|cx| cx.fail(std::fmt::Error));
    let error = refusal(&mut model, id);
    assert!(matches!(error.kind(), ErrorKind::Failed(cause) if cause.is::<std::fmt::Error>()));
}

#[test]
fn adding_an_agent_after_a_step_that_spawned_and_failed_leaves_the_error_as_it_is() {
    let (mut model, id) = dare(|cx| {
        cx.spawn(Daredevil { code: |_| {} }, Risky::CHART);
        cx.fail("out of stock");
    });
    let error = model.run().unwrap_err();
    let late = model.add(Daredevil { code: |_| {} }, Risky::CHART);
    assert!(model.agent(late).is_some() && !model.is_running(late));
    assert_eq!(refusal(&mut model, id).to_string(), error.to_string());
}

#[test]
fn selecting_a_chart_while_one_is_running_is_an_error() {
    let (mut model, id) = dare(|cx| cx.use_statechart(cx.me(), Risky::CHART));
    let error = model.run().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::ChartIsRunning));
    // The call is queued, so the block's transition comes first.
    assert_eq!((error.agent(), error.state()), (Some("Daredevil#0"), Some("After")));
    assert_eq!((error.time(), model.state_name(id)), (2.0, Some("After")));
}

#[test]
fn after_a_panic_a_model_refuses_to_run_on_and_can_be_read() {
    let (mut model, id) = dare(|_| panic!("a bug in a block"));
    assert!(catch_unwind(AssertUnwindSafe(|| model.run())).is_err());
    assert!(matches!(refusal(&mut model, id).kind(), ErrorKind::Panicked));
}

#[test]
fn so_does_one_whose_closure_or_observer_has_panicked() {
    let slips: [fn(&mut Model<Lab>); 2] = [
        |model| model.with(|_| panic!("a bug in a closure")),
        |model| _ = model.observe_all::<Daredevil>(|_| panic!("a bug in an observer")),
    ];
    for slip in slips {
        let (mut model, _) = dare(|_| {});
        let run = || {
            slip(&mut model);
            model.run()
        };
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
        assert!(matches!(model.run().unwrap_err().kind(), ErrorKind::Panicked));
    }
}

#[test]
fn a_time_in_the_past_or_nan_is_an_error() {
    for (time, cause) in [(0.5, "the time 0.5 is in the past"), (f64::NAN, "a time is NaN")] {
        let slips: [fn(&mut Model<Lab>, f64); 2] =
            [|model, time| model.schedule(time, |_| {}), |model, time| _ = model.run_until(time)];
        for slip in slips {
            let (mut model, _) = dare(|_| {});
            model.run_until(1.0).unwrap();
            slip(&mut model, time);
            assert_eq!(model.run().unwrap_err().to_string(), format!("at time 1: {cause}"));
        }
    }
}

#[test]
fn an_id_from_another_model_is_an_error_and_reads_as_nobody() {
    let ((mut model, _), (_, stranger)) = (dare(|_| {}), dare(|_| {}));
    assert!(model.agent(stranger).is_none());
    model.with(|cx| cx.send(stranger, ()));
    assert!(matches!(model.run().unwrap_err().kind(), ErrorKind::ForeignId));
}

#[test]
fn a_bad_delay_period_or_rate_is_an_error_in_a_model_and_in_a_machine() {
    statechart! {
        chart Timed for Probe {
            initial Idle;
            ignore(_);
            state Idle {
                onTimeout(2.0) {
                    match self.count {
                        0 => transitionTo(Delay),
                        1 => transitionTo(Period),
                        _ => transitionTo(Rate),
                    }
                }
            }
            state Delay { onTimeout(cx.world().level) {} }
            state Period { every(cx.world().level) {} }
            state Rate { onRate(cx.world().level) {} }
        }
    }
    for (count, level, cause) in [
        (0, -0.5, "Delay: a delay is -0.5"),
        (0, f64::NAN, "Delay: a delay is NaN"),
        (1, 0.0, "Period: the period of `every` is 0"),
        (1, f64::NAN, "Period: the period of `every` is NaN"),
        (2, -1.0, "Rate: the rate of `onRate` is -1"),
        (2, f64::NAN, "Rate: the rate of `onRate` is NaN"),
        (2, f64::INFINITY, "Rate: the rate of `onRate` is inf"),
    ] {
        let mut model = Model::new(Lab::default());
        model.add(Probe { count }, Timed::CHART);
        model.world_mut().level = level;
        let mut machine = Machine::<Timed>::new(Probe { count });
        machine.world_mut().level = level;
        machine.start().unwrap();
        for result in [model.run(), machine.advance(Duration::from_secs(9)), machine.start()] {
            let text = result.unwrap_err().to_string();
            assert!(
                text.starts_with(&format!("at time 2, Probe#0 in state Timed::{cause}")),
                "{text}"
            );
        }
    }
}
