//! Mailboxes and signals.

use statechart::prelude::*;

use crate::{Row, length_for, operations, row};

const BELL: Signal = Signal::new("bell");
const OPERATIONS: u32 = 2_000_000;

enum Order {
    Job,
    Abort,
}

#[derive(Agent)]
#[agent(message = Order, world = u64)]
struct Server;

statechart! {
    chart Serving for Server {
        initial Idle;
        defer(Order::Job);
        ignore(Order::Abort);
        state Idle { onMessage(Order::Job) => Busy; }
        state Busy {
            onMessage(Order::Abort) => Idle;
            onTimeout(1.0) { *cx.world_mut() += 1; transitionTo(Idle); }
        }
    }
}

fn backlog(jobs: u32) -> u64 {
    let mut model = Model::new(0);
    let server = model.add(Server, Serving::CHART);
    for round in 0..OPERATIONS / jobs {
        model.schedule((round * (jobs + 1)).into(), move |cx| {
            cx.send(server, Order::Abort);
            (0..jobs).for_each(|_| cx.send(server, Order::Job));
        });
    }
    operations(model, f64::INFINITY)
}

#[derive(Agent)]
#[agent(world = u64)]
struct Listener {
    channel: usize,
}

statechart! {
    chart Listening for Listener {
        initial Waiting;
        state Waiting {
            onSignal(BELL.at(self.channel)) { *cx.world_mut() += 1; transitionTo(reenter(Waiting)); }
        }
    }
}

fn signals(agents: u32, channels: u32) -> u64 {
    let mut model = Model::new(0);
    for number in 0..agents {
        model.add(Listener { channel: (number % channels) as usize }, Listening::CHART);
    }
    for round in 0..OPERATIONS / agents {
        model.schedule(round.into(), move |cx| {
            (0..channels as usize).for_each(|channel| cx.fire(BELL.at(channel)))
        });
    }
    operations(model, f64::INFINITY)
}

#[derive(Agent)]
#[agent(message = [u64; 64], world = u64)]
struct Hub;

statechart! {
    chart Forwarding for Hub {
        initial On;
        state On {
            onEntry { cx.send(cx.me(), [1; 64]); }
            onMessage(parcel) {
                *cx.world_mut() += parcel[63];
                cx.send_after(cx.exponential(1.0), cx.pick::<Hub>().unwrap(), parcel);
            }
        }
    }
}

fn large_messages(agents: u32) -> u64 {
    let mut model = Model::new(0);
    (0..agents).for_each(|_| _ = model.add(Hub, Forwarding::CHART));
    operations(model, length_for(agents))
}

#[derive(Agent)]
#[agent(message = (), world = u64)]
struct Caller;

#[derive(Agent)]
#[agent(message = AgentId<Caller>, world = u64)]
struct Answerer;

statechart! {
    chart Calling for Caller {
        initial Thinking;
        ignore(());
        state Thinking {
            onTimeout(cx.exponential(2.0)) {
                cx.send(cx.pick::<Answerer>().unwrap(), cx.me());
                transitionTo(Waiting);
            }
        }
        state Waiting { onMessage(()) { *cx.world_mut() += 1; transitionTo(Thinking); } }
    }
}

statechart! {
    chart Answering for Answerer {
        initial On;
        state On { onMessage(caller) { *cx.world_mut() += 1; cx.send(caller, ()); } }
    }
}

fn two_types(agents: u32) -> u64 {
    let mut model = Model::new(0);
    for _ in 0..agents {
        model.add(Caller, Calling::CHART);
        model.add(Answerer, Answering::CHART);
    }
    operations(model, length_for(agents))
}

const SIZES: [u32; 2] = [100, 1_000_000];

pub const ROWS: &[Row] = &[
    row("backlog behind a busy state that listens", SIZES, backlog),
    row("one signal for all listeners", SIZES, |n| signals(n, 1)),
    row("a signal for each listener", SIZES, |n| signals(n, n)),
    row("messages of 512 bytes", [100, 100_000], large_messages),
    row("requests and replies between two types", [100, 100_000], two_types),
];
