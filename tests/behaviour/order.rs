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
fn a_transition_waits_behind_the_events_already_due_at_its_instant() {
    statechart! {
        chart Hop for Probe {
            initial A;
            ignore(_);
            state A { onTimeout(1.0) { sign(cx, "timeout"); transitionTo(B); } }
            state B { onEntry { sign(cx, "arrived"); } }
        }
    }
    let (mut model, _) = crowd::<2>(Hop::CHART);
    assert_eq!(trace_until(&mut model, 1.0), ["1: timeout0 timeout1 arrived0 arrived1"]);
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
