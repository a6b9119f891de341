//! Failure, reset and completion, and what a machine keeps through them. These tests also run
//! without `alloc`.

use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone)]
enum Order {
    Jam,
    Finish,
    Hold,
    Draw,
    Greet(AgentId<Press>),
}

#[derive(Agent, Clone, Default)]
#[agent(message = Order, mailbox = 2)]
struct Press {
    me: Option<AgentId<Press>>,
    draw: f64,
}

statechart! {
    chart Shift for Press {
        initial Working;
        state Working {
            onEntry { self.me = Some(cx.me()); }
            onTimeout(10) => reenter(Working);
            onMessage(Order::Jam) { cx.send(cx.me(), Order::Finish); cx.fail("jammed"); transitionTo(Over); }
            onMessage(Order::Finish) => Over;
            onMessage(Order::Draw) { self.draw = cx.uniform(0.0, 1.0); }
            onMessage(Order::Greet(other)) { cx.send(other, Order::Hold); }
            defer(Order::Hold);
        }
        final Over;
    }
}

fn started() -> Machine<Shift> {
    let mut machine = Shift::machine(Press::default());
    machine.start().unwrap();
    machine
}

#[test]
fn a_failed_machine_is_not_running_until_it_is_reset_and_started() {
    let mut machine = started();
    machine.advance(SECOND).unwrap();
    machine.send(Order::Hold).unwrap();
    let error = machine.send(Order::Jam).unwrap_err().to_string();
    assert!(error.starts_with("at time 1, Press") && error.ends_with("Shift::Working: jammed"));
    assert_eq!((machine.is_running(), machine.next_deadline()), (false, None));
    assert!(machine.start().is_err() && machine.clone().advance(SECOND).is_err());

    let id = machine.agent().me;
    machine.reset();
    assert_eq!((machine.state(), machine.mailbox_len(), machine.now()), (None, 0, SECOND));
    machine.start().unwrap();
    assert_eq!((machine.state(), machine.agent().me), (Some(Shift::Working), id));
    assert_eq!(machine.next_deadline(), Some(SECOND * 11));
}

#[test]
fn a_completed_machine_piles_up_no_mail_and_can_start_again() {
    let mut machine = started();
    machine.send(Order::Finish).unwrap();
    (0..10).for_each(|_| assert_eq!(machine.offer(Order::Hold).unwrap(), Receipt::Ignored));
    assert_eq!((machine.state(), machine.is_running()), (Some(Shift::Over), false));
    assert_eq!((machine.mailbox_len(), machine.next_deadline()), (0, None));
    machine.start().unwrap();
    assert_eq!(machine.offer(Order::Hold).unwrap(), Receipt::Deferred);
}

#[test]
fn a_completed_machine_drops_its_own_delayed_messages_too() {
    statechart! {
        chart Brief for Press {
            initial Working;
            ignore(Order::Jam);
            defer(_);
            state Working {
                onEntry { cx.send_after(2, cx.me(), Order::Hold); }
                onTimeout(1) { (0..3).for_each(|_| cx.send(cx.me(), Order::Hold)); transitionTo(Over); }
            }
            final Over;
        }
    }
    let mut machine = Brief::machine(Press::default());
    machine.start().unwrap();
    machine.advance(SECOND * 3).unwrap();
    assert_eq!((machine.state(), machine.mailbox_len()), (Some(Brief::Over), 0));
}

#[test]
fn a_chart_that_restarts_itself_on_completion_keeps_what_it_has_just_sent() {
    statechart! {
        chart Rounds for Press {
            initial Working;
            defer(_);
            onCompletion(_) { cx.send(cx.me(), Order::Hold); cx.start(cx.me()); }
            state Working { onTimeout(1) => Over; }
            final Over;
        }
    }
    let mut machine = Rounds::machine(Press::default());
    machine.start().unwrap();
    machine.advance(SECOND * 2).unwrap();
    assert_eq!((machine.state(), machine.mailbox_len()), (Some(Rounds::Working), 2));
}

#[test]
fn another_machines_id_is_an_error_and_a_clone_keeps_the_id() {
    let (mut machine, mut other) = (started(), started());
    let greeting = Order::Greet(machine.agent().me.unwrap());
    assert_ne!(machine.agent().me, other.agent().me);
    assert!(
        machine.clone().send(greeting.clone()).is_ok() && machine.send(greeting.clone()).is_ok()
    );
    assert!(matches!(other.send(greeting).unwrap_err().kind(), ErrorKind::ForeignId));
}

#[test]
fn a_seed_fixes_the_draws() {
    let draws = |seed| {
        let mut machine = started();
        machine.set_seed(seed);
        [(); 2].map(|()| machine.send(Order::Draw).map(|()| machine.agent().draw).unwrap())
    };
    assert!(draws(1) == draws(1) && draws(1) != draws(2) && draws(1)[0] != draws(1)[1]);
}

#[test]
fn an_endless_loop_is_an_error() {
    statechart! {
        chart Restless for Press {
            initial Turning;
            ignore(_);
            state Turning { onTimeout(self.draw) => reenter(Turning); }
        }
    }
    let error = Restless::machine(Press::default()).start().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Loop { .. }), "{error}");
}
