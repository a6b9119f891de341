//! Conditions, rates and periods.

use statechart::prelude::*;

use crate::{Row, length_for, operations, row};

#[derive(Agent, Default)]
#[agent(world = u64)]
struct Worker {
    wear: u32,
}

statechart! {
    chart OnSelf for Worker {
        initial Working;
        state Working {
            onEntry { self.wear = 0; }
            every(cx.uniform(0.1, 1.9)) { self.wear += 1; *cx.world_mut() += 1; }
            onCondition(self.wear >= 10) => reenter(Working);
        }
    }
}

statechart! {
    chart OnWorld for Worker {
        initial Working;
        state Working {
            every(cx.uniform(0.1, 1.9)) { *cx.world_mut() += 1; }
            onCondition(*cx.world() == u64::MAX) => reenter(Working);
        }
    }
}

statechart! {
    chart Periodic for Worker {
        initial Working;
        state Working { every(cx.uniform(0.1, 1.9)) { *cx.world_mut() += 1; } }
    }
}

statechart! {
    chart FixedRate for Worker {
        initial Working;
        state Working { onRate(1.0) { *cx.world_mut() += 1; } }
    }
}

statechart! {
    chart SteppedRate for Worker {
        initial Working;
        state Working {
            onRate(if cx.world() >> 19 & 1 == 0 { 0.7 } else { 1.7 }) { *cx.world_mut() += 1; }
        }
    }
}

statechart! {
    chart RestlessRate for Worker {
        initial Working;
        state Working { onRate(0.75 + (cx.world() % 2) as f64 * 0.75) { *cx.world_mut() += 1; } }
    }
}

statechart! {
    chart OwnRate for Worker {
        initial Working;
        state Working {
            onRate(f64::from(self.wear % 2 + 1) * 0.75) { self.wear += 1; *cx.world_mut() += 1; }
        }
    }
}

fn workers(agents: u32, chart: Statechart<Worker>) -> u64 {
    let mut model = Model::new(0);
    (0..agents).for_each(|_| _ = model.add(Worker::default(), chart));
    operations(model, length_for(agents))
}

const CONDITIONS: [u32; 2] = [100, 100_000];
const RATES: [u32; 2] = [100, 1_000_000];

pub const ROWS: &[Row] = &[
    row("every, without a condition", CONDITIONS, |n| workers(n, Periodic::CHART)),
    row("condition on self", CONDITIONS, |n| workers(n, OnSelf::CHART)),
    row("condition on a world that keeps changing", CONDITIONS, |n| workers(n, OnWorld::CHART)),
    row("rate: fixed", RATES, |n| workers(n, FixedRate::CHART)),
    row("rate: of the world, changing a few times", RATES, |n| workers(n, SteppedRate::CHART)),
    row("rate: of the world, changing every event", RATES, |n| workers(n, RestlessRate::CHART)),
    row("rate: of self", RATES, |n| workers(n, OwnRate::CHART)),
];
