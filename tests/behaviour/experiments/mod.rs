//! Replications, intervals, comparisons, and the program that runs them.

#[cfg(all(feature = "cli", feature = "process"))]
mod bakery;
#[cfg(feature = "cli")]
mod best_scenario;
#[cfg(feature = "cli")]
mod command_line;
mod comparisons;
#[cfg(feature = "cli")]
mod csv_names;
#[cfg(feature = "cli")]
mod earlier_results;
mod estimates;
mod failures;
#[cfg(all(feature = "cli", feature = "process"))]
mod from_code;
#[cfg(feature = "cli")]
mod host_program;
#[cfg(feature = "cli")]
mod input_files;
#[cfg(feature = "cli")]
mod job_arrays;
#[cfg(all(feature = "cli", feature = "process"))]
mod known_answers;
#[cfg(all(feature = "cli", feature = "process"))]
mod left_waiting;
#[cfg(feature = "cli")]
mod own_arguments;
#[cfg(feature = "cli")]
mod parameters;
#[cfg(feature = "cli")]
mod pooling;
#[cfg(feature = "cli")]
mod program;
#[cfg(all(feature = "cli", feature = "space"))]
mod replays;
mod replications;
#[cfg(feature = "cli")]
mod shards;
#[cfg(feature = "cli")]
mod shown;
#[cfg(all(feature = "cli", feature = "process"))]
mod stored_formats;

use statechart::prelude::*;

#[derive(Agent)]
struct Pump {
    mean_repair: f64,
}

statechart! {
    chart Wear for Pump {
        initial Working;
        state Working { onTimeout(cx.exponential(3.0)) => Broken; }
        state Broken { onTimeout(cx.exponential(self.mean_repair)) => Working; }
    }
}

fn pumps(replication: &Replication, mean_repair: f64) -> Model<()> {
    let mut model = replication.model(());
    model.record_all::<Pump>();
    for _ in 0..3 {
        model.add(Pump { mean_repair }, Wear::CHART);
    }
    model
}

fn two_designs() -> Experiment<'static, ()> {
    Experiment::new("pumps")
        .length(50.0)
        .warm_up(5.0)
        .scenario("slow", |replication| pumps(replication, 1.0))
        .scenario("fast", |replication| pumps(replication, 0.9))
}

/// One scenario, `only`, whose statistic `x` is whatever `value` gives, if anything.
fn of_values(
    value: impl Fn(&mut Model<()>, u64) -> Option<f64> + Sync + 'static,
) -> Experiment<'static, ()> {
    let experiment = Experiment::new("values").length(1.0).samples(0);
    experiment.scenario("only", move |replication| {
        let mut model = replication.model(());
        model.tally("x");
        if let Some(value) = value(&mut model, replication.number()) {
            model.record_value("x", value);
        }
        model
    })
}
