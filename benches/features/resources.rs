//! Queues of processes and of charts.

use statechart::prelude::*;

use crate::{Row, length_for, operations, row};

const CUSTOMERS: u32 = 1_000_000;

#[derive(Agent)]
struct Desk;
impl AgentResource for Desk {}

/// Crowds ask for one desk all at once, and every other customer gives up at a random time.
fn crowds(size: u32, priorities: u32) -> u64 {
    let mut model = Model::new(0);
    let desk = model.add_resource(Desk, None, 1);
    let customer = async move |p: &Process<u64>, number: u32| {
        let patience = number.is_multiple_of(2).then(|| p.uniform(0.0, 1.0));
        let priority = (number.wrapping_mul(2_654_435_761) % priorities) as i32;
        if let Some(_held) = p.seize(desk, 1).priority(priority).within(patience).await {
            p.delay(1.0).await;
        }
        p.with(|cx| *cx.world_mut() += 1);
    };
    model.process(async move |p| {
        for _ in 0..CUSTOMERS / size {
            (0..size).for_each(|number| p.process(async move |p| customer(p, number).await));
            p.delay(size).await;
        }
    });
    operations(model, f64::INFINITY)
}

#[derive(Agent)]
#[agent(world = u64)]
struct Press {
    crews: Queue<Desk>,
}

statechart! {
    chart Breakdown for Press {
        initial Up;
        state Up { onTimeout(cx.exponential(1.0)) => Down; }
        state Down {
            initial Waiting;
            seize(self.crews) => Repair;
            state Waiting;
            state Repair { onTimeout(cx.exponential(1.0)) { *cx.world_mut() += 1; transitionTo(Up); } }
        }
    }
}

fn repairs(members: u32) -> u64 {
    let mut model = Model::new(0);
    let crews = model.add_queue("crews");
    (0..members).for_each(|_| _ = model.add_resource_to(crews, Desk, None, 1));
    (0..2 * members).for_each(|_| _ = model.add(Press { crews }, Breakdown::CHART));
    operations(model, length_for(3 * members))
}

const SIZES: [u32; 2] = [250_000, CUSTOMERS];

pub const ROWS: &[Row] = &[
    row("a queue in which half give up", SIZES, |size| crowds(size, 1)),
    row("a queue with as many priorities", SIZES, |size| crowds(size, size)),
    row("charts seize from a shared queue", [2, 1000], repairs),
];
