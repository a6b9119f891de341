//! What statistics and experiments cost: `cargo bench --bench experiments`.
//!
//! Each pair is timed in turns, and the fastest of its rounds counts, since noise only adds time.
//! An argument runs just the parts whose names contain it.

use std::hint::black_box;
use std::time::Instant;

use statechart::prelude::*;

const ROUNDS: usize = 9;

#[derive(Agent)]
#[agent(world = u64)]
struct Press;

statechart! {
    /// The `plant` workload. The world counts its events.
    chart Duty for Press {
        initial Up;
        state Up {
            initial Idle;
            onTimeout(cx.exponential(100.0)) { *cx.world_mut() += 1; transitionTo(Down); }
            state Idle {
                onTimeout(cx.exponential(1.0)) { *cx.world_mut() += 1; transitionTo(Busy); }
            }
            state Busy {
                onTimeout(cx.exponential(2.0)) { *cx.world_mut() += 1; transitionTo(Idle); }
            }
        }
        state Down {
            onTimeout(cx.exponential(10.0)) { *cx.world_mut() += 1; transitionTo(Up); }
        }
    }
}

fn plant(mut model: Model<u64>, presses: u32, is_recorded: bool) -> Model<u64> {
    if is_recorded {
        model.record_all::<Press>();
    }
    for _ in 0..presses {
        model.add(Press, Duty::CHART);
    }
    model
}

/// Gives the number of events.
fn run(mut model: Model<u64>, length: f64) -> u64 {
    model.run_until(length).expect("the plant has no way to fail");
    *model.world()
}

fn replicate(presses: u32, length: f64, replications: u64, threads: usize) {
    let experiment = Experiment::new("plant")
        .scenario("plant", |replication| plant(replication.model(0), presses, true))
        .length(length)
        .replications(replications)
        .threads(threads);
    black_box(experiment.run().expect("the plant has no way to fail"));
}

/// The seconds that each takes.
fn race(mut runners: [&mut dyn FnMut(); 2]) -> [f64; 2] {
    let mut fastest = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (runner, fastest) in runners.iter_mut().zip(&mut fastest) {
            let start = Instant::now();
            runner();
            *fastest = fastest.min(start.elapsed().as_secs_f64());
        }
    }
    fastest
}

fn statistics() {
    for presses in [100, 10_000, 1_000_000] {
        let (length, mut events) = (6e6 / f64::from(presses), 0);
        let run = |is_recorded| run(plant(Model::new(0), presses, is_recorded), length);
        let [without, with] = race([&mut || events = run(false), &mut || _ = black_box(run(true))]);
        println!(
            "statistics for {presses} presses: {:.1} ns an event without, {:.1} with, {:+.1}% (target: at most +20%)",
            without * 1e9 / events as f64,
            with * 1e9 / events as f64,
            (with / without - 1.0) * 100.0,
        );
    }
}

fn threads() {
    let run = |threads| replicate(100, 2_000.0, 128, threads);
    let [one, two] = race([&mut || run(1), &mut || run(2)]);
    println!(
        "128 replications: {one:.3} s on one thread, {two:.3} s on two, {:.2} times as fast (target: at least 1.8)",
        one / two,
    );
}

fn tiny() {
    let (presses, length, replications, mut events) = (2, 8.0, 100_000, 0);
    let bare = |number| run(plant(Model::with_replication(0, 0, number), presses, true), length);
    let [in_loop, in_experiment] =
        race([&mut || events = (0..replications).map(bare).sum(), &mut || {
            replicate(presses, length, replications, 1)
        }]);
    println!(
        "{replications} replications of {} events: {:.2} µs each in a bare loop, {:.2} in an experiment, of which {:.0}% is overhead (target: under 50%)",
        events / replications,
        in_loop * 1e6 / replications as f64,
        in_experiment * 1e6 / replications as f64,
        (1.0 - in_loop / in_experiment) * 100.0,
    );
}

fn main() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let parts: [(&str, fn()); 3] =
        [("statistics", statistics), ("threads", threads), ("tiny", tiny)];
    for (name, part) in parts {
        if wanted.as_ref().is_none_or(|wanted| name.contains(wanted)) {
            part();
        }
    }
}
