//! Making models, machines and agents, and watching them.

use std::hint::black_box;

use statechart::prelude::*;

use crate::{Row, length_for, operations, row};

#[derive(Agent)]
#[agent(world = u64)]
struct Mayfly;

statechart! {
    chart Life for Mayfly {
        initial Alive;
        state Alive { onTimeout(cx.exponential(1.0)) => Dead; }
        final Dead;
        onCompletion {
            *cx.world_mut() += 1;
            cx.spawn(Mayfly, Life::CHART);
        }
    }
}

statechart! {
    chart Hum for Mayfly {
        initial Alive;
        state Alive {
            onTimeout(cx.exponential(1.0)) { *cx.world_mut() += 1; transitionTo(reenter(Alive)); }
        }
    }
}

fn swarm(agents: u32, chart: Statechart<Mayfly>) -> Model<u64> {
    let mut model = Model::new(0);
    (0..agents).for_each(|_| _ = model.add(Mayfly, chart));
    model
}

fn observed(agents: u32) -> u64 {
    let mut model = swarm(agents, Hum::CHART);
    model.observe_all::<Mayfly>(|event| _ = black_box(event));
    operations(model, length_for(agents))
}

fn small_models(agents: u32) -> u64 {
    let models = 300_000 / agents;
    (0..models).for_each(|_| _ = black_box(operations(swarm(agents, Hum::CHART), 1.0)));
    models.into()
}

fn machines(count: u32) -> u64 {
    let rounds = 2_000_000 / count;
    for _ in 0..rounds {
        let mut all: Vec<_> = (0..count).map(|_| Machine::<Hum>::new(Mayfly)).collect();
        all.iter_mut().for_each(|machine| machine.start().expect("nothing can fail"));
        black_box(all);
    }
    (rounds * count).into()
}

const SIZES: [u32; 2] = [100, 500_000];

pub const ROWS: &[Row] = &[
    row("spawn, complete and despawn", SIZES, |n| operations(swarm(n, Life::CHART), length_for(n))),
    row("timeouts, unobserved", SIZES, |n| operations(swarm(n, Hum::CHART), length_for(n))),
    row("timeouts, with an observer of all", SIZES, observed),
    row("make and run a small model", [1, 10], small_models),
    row("make and start a machine", [1, 10_000], machines),
];
