//! A line, in minutes: a press, a painter that draws on a tank, and an oven that bakes in batches.
//! The machines break down, and block and starve each other through their buffers.
//!
//! ```sh
//! cargo run --release --example factory
//! ```

use std::process::ExitCode;
use std::time::Duration;

use statechart::prelude::*;

#[derive(Agent)]
struct Station;

impl AgentResource for Station {}

statechart! {
    chart Wear for Station {
        initial Up;
        state Up { onTimeout(cx.exponential(200.0)) => Down; }
        state Down {
            onEntry { cx.go_off_shift(); }
            onExit { cx.go_on_shift(); }
            onTimeout(cx.exponential(15.0)) => Up;
        }
    }
}

/// When it was begun.
struct Part(f64);

/// A breakdown pauses the work until the repair.
async fn work(p: &Process<()>, station: AgentId<Station>, minutes: f64) {
    let _held = p.seize(station, 1).await;
    p.delay(minutes).await;
}

fn factory(replication: &Replication, buffer: usize) -> Model<()> {
    let mut model = replication.model(());
    model.set_time_unit(Duration::from_secs(60));
    let [press, painter] = ["press", "painter"].map(|name| {
        let id = model.add_resource(Station, Wear::CHART, 1);
        model.resource(id).set_rule(CapacityRule::Preempt);
        model.set_name(id, name);
        model.record(id);
        id
    });
    let (pressed, painted) = (model.add_store("pressed", buffer), model.add_store("painted", 8));
    let paint = model.add_tank("paint", 50.0, 50.0);
    model.record(pressed);
    model.record(painted);
    model.record(paint);
    let (made, lead_time) = (model.counter("parts made"), model.tally("lead time"));

    model.process(async move |p| {
        loop {
            let part = Part(p.now());
            work(p, press, p.uniform(1.5, 2.5)).await;
            p.put(pressed, part).await;
        }
    });
    model.process(async move |p| {
        loop {
            let part = p.get(pressed).await;
            p.drain(paint, 0.8).await;
            work(p, painter, p.uniform(1.0, 3.0)).await;
            p.put(painted, part).await;
        }
    });
    // The pump.
    model.process(async move |p| {
        loop {
            p.falls_to(paint, 5.0).await;
            p.with(|cx| cx.tank(paint).set_inflow(2.0));
            p.rises_to(paint, 50.0).await;
            p.with(|cx| cx.tank(paint).set_inflow(0.0));
        }
    });
    // The oven.
    model.process(async move |p| {
        loop {
            let batch = p.get_batch(painted, 8, 10.0).await;
            p.delay(15.0).await;
            p.increment(made, batch.len() as u64);
            batch.iter().for_each(|Part(begun)| p.tally(lead_time, p.now() - begun));
        }
    });
    model
}

fn main() -> ExitCode {
    Experiment::new("factory")
        .replications(20)
        .length(11_000.0)
        .warm_up(1_000.0)
        .scenario("no buffer", |replication| factory(replication, 0))
        .scenario("buffer of 10", |replication| factory(replication, 10))
        .main()
}
