//! Each of a process's waits, and resources with hooks.

use statechart::prelude::*;

use crate::{Row, length_for, operations, row};

const TICK: Signal = Signal::new("tick");

fn count(p: &Process<u64>) {
    p.with(|cx| *cx.world_mut() += 1);
}

/// `size` processes each do something over and over that takes 1 on average.
pub fn repeating(
    mut model: Model<u64>,
    size: u32,
    round: impl AsyncFn(&Process<u64>) + Copy + 'static,
) -> u64 {
    for _ in 0..size {
        model.process(async move |p| {
            loop {
                round(p).await;
                count(p);
            }
        });
    }
    operations(model, length_for(size))
}

fn delays(size: u32) -> u64 {
    repeating(Model::new(0), size, async |p| p.delay(p.exponential(1.0)).await)
}

fn signals(size: u32) -> u64 {
    let mut model = Model::new(0);
    model.process(async |p| {
        loop {
            p.delay(1.0).await;
            p.fire(TICK);
        }
    });
    repeating(model, size, async |p| p.signal(TICK).await)
}

#[derive(Agent)]
#[agent(message = u32)]
struct Tray;

fn receipts(size: u32) -> u64 {
    let mut model = Model::new(0);
    let tray = model.add(Tray, None);
    model.process(async move |p| {
        loop {
            p.delay(p.exponential(1.0 / f64::from(size))).await;
            p.send(tray, 1);
        }
    });
    repeating(model, size, async move |p| _ = p.receive(tray, |_| true).await)
}

#[derive(Agent)]
struct Desk;
impl AgentResource for Desk {}

/// Takes a break after every hundredth customer.
#[derive(Agent)]
struct Clerk {
    served: u32,
}

impl AgentResource for Clerk {
    fn on_release(&mut self, _: &mut Cx<Self>, _: &Request) {
        self.served += 1;
    }
}

statechart! {
    chart Shift for Clerk {
        initial Working;
        state Working { onCondition(self.served >= 100) => Resting; }
        state Resting {
            onEntry { cx.go_off_shift(); self.served = 0; }
            onExit { cx.go_on_shift(); }
            onTimeout(0.001) => Working;
        }
    }
}

/// Serves only requests for one unit.
#[derive(Agent)]
struct Kiosk;

impl AgentResource for Kiosk {
    fn should_grant(&self, _: &View<Self>, request: &Request) -> bool {
        request.units() == 1
    }
}

/// Half of the customers wait at any time.
fn queueing<R: AgentResource>(
    model: Model<u64>,
    size: u32,
    server: AgentId<R>,
    patience: Option<f64>,
) -> u64 {
    repeating(model, size, async move |p| {
        let held = match patience {
            Some(patience) => p.seize(server, 1).within(patience).await,
            None => Some(p.seize(server, 1).await),
        };
        p.delay(p.exponential(0.5)).await;
        drop(held);
    })
}

fn at_a_desk(size: u32, patience: Option<f64>) -> u64 {
    let mut model = Model::new(0);
    let desk = model.add_resource(Desk, None, size / 2);
    queueing(model, size, desk, patience)
}

fn at_a_clerk(size: u32) -> u64 {
    let mut model = Model::new(0);
    let clerk = model.add_resource(Clerk { served: 0 }, Shift::CHART, size / 2);
    queueing(model, size, clerk, None)
}

fn behind_a_refusal(size: u32) -> u64 {
    let mut model = Model::new(0);
    let kiosk = model.add_resource(Kiosk, None, size / 2);
    model.process(async move |p| p.seize(kiosk, 2).await.release());
    queueing(model, size, kiosk, None)
}

/// Half of the customers wait at any time, each with one of three priorities.
fn with_priorities(size: u32, preempts: bool) -> u64 {
    let mut model = Model::new(0);
    let desk = model.add_resource(Desk, None, size / 2);
    repeating(model, size, async move |p| {
        p.delay(p.exponential(0.1)).await;
        let request = p.seize(desk, 1).priority(p.uniform(0.0, 3.0) as i32);
        let _held = if preempts { request.preempting() } else { request }.await;
        p.delay(p.exponential(0.5)).await;
    })
}

fn at_a_shared_queue(size: u32) -> u64 {
    let mut model = Model::new(0);
    let desks = model.add_queue("desks");
    (0..size / 2).for_each(|_| _ = model.add_resource_to(desks, Desk, None, 1));
    repeating(model, size, async move |p| {
        let _held = p.seize(desks, 1).await;
        p.delay(p.exponential(0.5)).await;
    })
}

fn two_at_once(size: u32) -> u64 {
    let mut model = Model::new(0);
    let desks = [(); 2].map(|()| model.add_resource(Desk, None, size / 2));
    repeating(model, size, async move |p| {
        let _held = p.seize_all((desks[0], desks[1])).await;
        p.delay(p.exponential(0.5)).await;
    })
}

const SIZES: [u32; 2] = [100, 100_000];
const LARGER: [u32; 2] = [100, 2_000_000];

pub const ROWS: &[Row] = &[
    row("process: delay", SIZES, delays),
    row("process: signal", SIZES, signals),
    row("process: send and receive", SIZES, receipts),
    row("process: seize, delay and release", SIZES, |size| at_a_desk(size, None)),
    row("process: the same with a deadline", SIZES, |size| at_a_desk(size, Some(100.0))),
    row("process: the same with a hook and a condition", SIZES, at_a_clerk),
    row("process: the same behind a refused request", SIZES, behind_a_refusal),
    row("process: the same at a shared queue", SIZES, at_a_shared_queue),
    row("process: the same with three priorities", SIZES, |size| with_priorities(size, false)),
    row("process: the same with pre-emption", LARGER, |size| with_priorities(size, true)),
    row("process: the same with two resources at once", LARGER, two_at_once),
];
