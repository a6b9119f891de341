//! Parts, and the order that uses all of data, outcomes, parts and futures.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Context, Waker};
use std::time::Duration;

use statechart::prelude::*;

use crate::probe::*;

const SLOW: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
enum Input {
    Take(u32),
    Reserved,
    Ship,
}

struct Ticket(u32);

impl Ticket {
    fn new(number: u32) -> Self {
        Self(number)
    }
}

/// Refuses so many charges.
#[derive(Clone)]
struct Bank(Arc<AtomicU32>);

impl Bank {
    async fn charge(self) -> Result<u32, u32> {
        let refused =
            self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |it| it.checked_sub(1));
        ready(if refused.is_ok() { Err(402) } else { Ok(200) }).await
    }
}

#[derive(Agent)]
#[agent(message = Input)]
struct Shop {
    bank: Bank,
}

statechart! {
    part Retry(most: u32) {
        initial Trying(1);
        state Trying(attempt: u32) {
            onAwait(reply = self.bank.clone().charge()) { if reply.is_ok() { transitionTo(Paid) } else { transitionTo(Resting(*attempt)) } }
            onTimeout(SLOW) => Resting(*attempt);
        }
        state Resting(attempt: u32) {
            onTimeout(PAUSE * *attempt) { if *attempt < *most { transitionTo(Trying(*attempt + 1)) } else { transitionTo(GaveUp) } }
        }
        done Paid;
        done GaveUp;
    }

    chart Order for Shop {
        initial Idle;
        ignore(_);
        state Idle { onMessage(Input::Take(number)) => Open(Ticket::new(number)); }
        state Open(ticket: Ticket) {
            let opened: f64 = cx.now();
            initial Preparing;
            parallel Preparing {
                onDone => Ready(move ticket);
                state Pay = Retry(5) { onDone(GaveUp) => Cancelled; }
                state Stock { initial Asking; state Asking { onMessage(Input::Reserved) => Held; } done Held; }
            }
        }
        state Ready(ticket: Ticket) { onMessage(Input::Ship) => Shipped; }
        final Shipped;
        final Cancelled;
    }
}

/// An order that was taken at one second, and has been reserved and left to pay.
fn order(refusals: u32) -> Machine<Order> {
    let mut order = Machine::<Order>::new(Shop { bank: Bank(Arc::new(refusals.into())) });
    order.start().unwrap();
    order.advance(PAUSE).unwrap();
    order.send(Input::Take(7)).unwrap();
    order.send(Input::Reserved).unwrap();
    let open = order.data().Open().unwrap();
    assert_eq!((open.ticket.0, open.opened), (7, 1.0));
    assert_eq!(order.data().PayTrying().unwrap().attempt, 1);
    while order.is_in(Order::Open) {
        if order.poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            order.advance(order.next_deadline().unwrap() - order.now()).unwrap();
        }
    }
    order
}

#[test]
fn an_order_is_paid_at_its_third_attempt_and_hands_its_ticket_on() {
    let mut order = order(2);
    assert_eq!((order.now().as_secs(), order.data().Ready().unwrap().ticket.0), (1 + 1 + 2, 7));
    assert!(order.data().Open().is_none());
    order.send(Input::Ship).unwrap();
    assert_eq!(order.state(), Some(Order::Shipped));
}

#[test]
fn an_order_that_gives_up_is_not_shipped() {
    let order = order(5);
    assert_eq!((order.now().as_secs(), order.state()), (1 + 15, Some(Order::Cancelled)));
}

#[test]
fn the_states_of_a_part_are_named_after_the_state_that_uses_it() {
    assert_eq!(Order::PayTrying.to_string(), "Pay.Trying");
    assert!(Order::CHART.state_names().any(|it| it == "Pay.GaveUp"));
}

#[cfg(feature = "diagram")]
#[test]
fn diagrams_show_parameters_parts_and_outcomes() {
    let (mermaid, dot) = (Order::CHART.to_mermaid(), Order::CHART.to_dot());
    for line in ["state \"Pay.Trying(attempt#58; u32)\" as s_5", "Held --> [*]", "Ready : onDone"] {
        assert!(mermaid.contains(line), "{line} in {mermaid}");
    }
    for line in ["<b>Open(ticket: Ticket)</b>", "\"Pay.Paid\" [label=<Pay.Paid>, peripheries=2"] {
        assert!(dot.contains(line), "{line} in {dot}");
    }
}

statechart! {
    part Pause(length: u32) {
        initial Waiting;
        state Waiting { onTimeout(*length) => Over; }
        done Over;
    }

    chart Twice for Probe {
        initial Slow;
        ignore(_);
        state Slow = Steps(2) {
            onMessage(Go if isIn(Slow.First.Waiting)) { say(cx, length); transitionTo(Slow.Second); }
            onDone => Fast;
        }
        state Fast = Steps(1) { onDone(End) { say(cx, "end"); } }
    }

    part Steps(length: u32) {
        initial First;
        state First = Pause(*length) { onDone => Second; }
        state Second = Pause(*length * 10) { onDone(Over) => End; }
        done End;
    }

    chart Once for Probe {
        initial Only(3);
        ignore(_);
        state Only(length: u32) {
            initial Inner;
            state Inner = Pause(*length + 1) { onDone { say(cx, "over"); } }
        }
    }
}

#[test]
fn parts_use_parts_and_serve_several_charts() {
    assert_eq!(play::<Twice>(&[]).last().unwrap().split(' ').next(), Some("33:"));
    let hurried = play::<Twice>(&[(1.0, Send(Go))]);
    assert_eq!(
        hurried[1],
        "1: 2 -Slow.First.Waiting -Slow.First +Slow.Second +Slow.Second.Waiting"
    );
    assert!(hurried.last().unwrap().starts_with("32:") && hurried.last().unwrap().ends_with("end"));
    assert_eq!(play::<Once>(&[])[1], "4: -Inner.Waiting +Inner.Over over");
}
