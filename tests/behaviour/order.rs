//! The clock, and the order of what happens in one instant.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    pub chart Echo for Probe {
        initial On;
        ignore(_);
        state On {
            onEntry { sign(cx, "start"); }
            onTimeout(5.0) { sign(cx, "timeout"); }
            onSignal(BELL) { sign(cx, "bell"); }
            onMessage(Job(number)) { sign(cx, &format!("job{number}@")); }
            onMessage(Go) {
                cx.send(cx.me(), Job(9));
                sign(cx, "go");
            }
        }
    }
}

#[test]
fn events_run_by_time_and_then_in_the_order_scheduled() {
    let mut model = Model::new(Lab::default());
    for (time, word) in [(2.0, "c"), (1.0, "a"), (2.0, "d"), (1.0, "b"), (0.0, "first")] {
        model.schedule(time, move |cx| say(cx, word));
    }
    assert_eq!(trace_until(&mut model, 9.0), ["0: first", "1: a b", "2: c d"]);
}

#[test]
fn run_until_includes_its_instant_leaves_the_clock_there_and_can_be_called_again() {
    let (mut model, _) = crowd::<1>(Echo::CHART);
    assert_eq!(trace_until(&mut model, 4.5), ["0: start0"]);
    assert_eq!(model.now(), 4.5);
    assert_eq!(trace_until(&mut model, 5.0), ["5: timeout0"]);
    model.schedule(5.0, |cx| say(cx, "later"));
    assert_eq!(trace_until(&mut model, 5.0), ["5: later"]);
}

#[test]
fn run_leaves_the_clock_at_the_last_event_and_not_at_a_cancelled_timeout() {
    let (mut model, [id]) = crowd(Echo::CHART);
    model.schedule(2.0, move |cx| cx.stop(id));
    model.run().unwrap();
    assert_eq!(model.now(), 2.0);
}

#[test]
fn charts_start_in_the_order_added_before_what_set_up_has_queued() {
    #[derive(Agent)]
    #[agent(world = Lab)]
    struct Guest;
    statechart! {
        chart Visit for Guest { initial Here; state Here { onEntry { sign(cx, "guest"); } } }
    }
    let (mut model, [first]) = crowd(Echo::CHART);
    model.with(|cx| cx.send(first, Job(1)));
    model.add(Guest, Visit::CHART);
    model.add(Probe::default(), Echo::CHART);
    assert_eq!(trace_until(&mut model, 0.0), ["0: start0 guest0 start1 job1@0"]);
}

#[test]
fn an_event_scheduled_during_set_up_comes_before_a_timeout_of_its_instant() {
    let (mut model, _) = crowd::<1>(Echo::CHART);
    model.schedule(5.0, |cx| say(cx, "scheduled"));
    assert_eq!(trace_until(&mut model, 9.0)[1..], ["5: scheduled timeout0"]);
}

#[test]
fn steps_never_nest_and_the_queue_is_worked_off_in_order_before_the_next_event() {
    let (mut model, [one, other]) = crowd(Echo::CHART);
    model.schedule(1.0, move |cx| {
        cx.send(one, Go);
        cx.fire(BELL);
        cx.send(other, Job(1));
        say(cx, "sent");
    });
    model.schedule(1.0, |cx| say(cx, "next"));
    assert_eq!(trace_until(&mut model, 1.0)[1..], ["1: sent go0 bell0 bell1 job1@1 job9@0 next"]);
}

#[test]
fn a_transition_comes_before_the_other_events_of_its_instant() {
    statechart! {
        chart Hop for Probe {
            initial A;
            ignore(_);
            state A { onTimeout(1.0) { sign(cx, "timeout"); transitionTo(B); } }
            state B { onEntry { sign(cx, "arrived"); } }
        }
    }
    let (mut model, _) = crowd::<2>(Hop::CHART);
    assert_eq!(trace_until(&mut model, 1.0), ["1: timeout0 arrived0 timeout1 arrived1"]);
}

#[test]
fn a_transition_comes_before_what_its_block_has_queued() {
    statechart! {
        chart Hop for Probe {
            initial A;
            ignore(_);
            state A {
                onTimeout(1.0) { cx.send(cx.me(), Go); cx.fire(BELL); transitionTo(B); say(cx, "end"); }
            }
            state B { onEntry { transitionTo(C); } }
            state C { onMessage(Go) { say(cx, "go"); } onSignal(BELL) { say(cx, "bell"); } }
        }
    }
    assert_eq!(play::<Hop>(&[])[1..], ["1: end -A +B -B +C go bell"]);
}

/// A car that parks if it finds fewer than three others parked, looking as `$trigger` says.
macro_rules! car {
    ($name:ident, $($trigger:tt)*) => {
        statechart! {
            chart $name for Probe {
                initial Outside;
                ignore(_);
                state Outside { $($trigger)* }
                state Barrier { onEntry { transitionTo(Parked); } }
                state Parked;
            }
        }
    };
}

#[test]
fn ten_cars_that_look_at_once_fill_three_spaces_and_no_more() {
    car!(Watch, onCondition(cx.count(Watch::Parked) < 3) => Barrier;);
    car!(Wait, onTimeout(1.0) { if cx.count(Wait::Parked) < 3 { transitionTo(Barrier) } });
    car!(Hear, onSignal(BELL) { if cx.count(Hear::Parked) < 3 { transitionTo(Barrier) } });
    car!(Read, onMessage(Go) { if cx.count(Read::Parked) < 3 { transitionTo(Barrier) } });
    for chart in [Watch::CHART, Wait::CHART, Hear::CHART, Read::CHART] {
        let (mut model, cars) = crowd::<10>(chart);
        model.schedule(1.0, move |cx| {
            cx.fire(BELL);
            cars.into_iter().for_each(|car| cx.send(car, Go));
        });
        model.run().unwrap();
        let states = cars.map(|car| model.state_name(car).unwrap());
        assert_eq!(states[..], [&["Parked"; 3][..], &["Outside"; 7]].concat(), "{}", chart.name());
    }
}

#[test]
fn each_trigger_of_an_instant_finds_the_transitions_of_those_before_it_done() {
    /// Two cars are the regions of one chart, so that a machine can run them too.
    macro_rules! two_cars {
        ($name:ident, $first:tt, $second:tt, $keyword:ident) => {
            statechart! {
                chart $name for Probe {
                    initial Street;
                    ignore(_);
                    parallel Street {
                        state One {
                            initial OneOut;
                            state OneOut { $keyword $first { if !isIn(TwoIn) { transitionTo(OneIn) } } }
                            state OneIn { onEntry { say(cx, "one"); } }
                        }
                        state Two {
                            initial TwoOut;
                            state TwoOut { $keyword $second { if !isIn(OneIn) { transitionTo(TwoIn) } } }
                            state TwoIn { onEntry { say(cx, "two"); } }
                        }
                    }
                    state Gate {
                        onEntry { cx.fire(BELL.at(1)); cx.fire(BELL.at(2)); transitionTo(Street); }
                    }
                    onSignal(BELL) => Gate;
                }
            }
        };
    }
    two_cars!(Watch, (true), (true), onCondition);
    two_cars!(Wait, (1.0), (1.0), onTimeout);
    two_cars!(Hear, (BELL.at(1)), (BELL.at(2)), onSignal);
    for trace in [play::<Watch>(&[]), play::<Wait>(&[]), play::<Hear>(&[(1.0, Fire(BELL))])] {
        let trace = trace.concat();
        assert!(trace.ends_with("-OneOut one +OneIn") && !trace.contains("two"), "{trace}");
    }
}

#[test]
fn a_delayed_message_is_a_calendar_event_even_with_no_delay() {
    let (mut model, [id]) = crowd(Echo::CHART);
    model.schedule(1.0, move |cx| {
        cx.send_after(2, id, Job(3));
        cx.send_after(0.0, id, Job(2));
        cx.send_after(None::<f64>, id, Job(4));
        cx.send(id, Job(1));
    });
    model.schedule(1.0, |cx| say(cx, "next"));
    model.run().unwrap();
    assert_eq!(model.world().trace()[1..], ["1: job1@0 next job2@0", "3: job3@0", "5: timeout0"]);
}
