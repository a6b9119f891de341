//! Customers queue for one pharmacist: an M/M/1 queue, with each customer a process.
//!
//! Queueing theory gives a time in system of 6 minutes with a 90th percentile of 13.82, a queue
//! length of 0.5 and a utilisation of 0.5.
//!
//! ```sh
//! cargo run --release --example pharmacy -- --precision 'time in system=1%'
//! ```

use std::process::ExitCode;
use std::time::Duration;

use statechart::prelude::*;

const MEAN_GAP: f64 = 6.0;
const MEAN_SERVICE: f64 = 3.0;

#[derive(Agent)]
struct Pharmacist;

impl AgentResource for Pharmacist {}

fn pharmacy(replication: &Replication) -> Model<()> {
    let mut model = replication.model(());
    model.set_time_unit(Duration::from_mins(1));
    let time_in_system = model.tally("time in system");
    model.percentiles(time_in_system, [90.0]);
    model.share_below(time_in_system, 10.0);
    model.histogram(time_in_system, 0.0..30.0, 15);
    let pharmacist = model.add_single_resource(Pharmacist, None);
    model.set_name(pharmacist, "pharmacist");
    model.record(pharmacist);

    model.arrivals(Arrivals::exponential(MEAN_GAP), async move |p| {
        let arrived = p.now();
        let held = p.seize(pharmacist, 1).await;
        p.delay(p.exponential(MEAN_SERVICE)).await;
        held.release();
        p.tally(time_in_system, p.now() - arrived);
    });
    model
}

pub(crate) fn experiment() -> Experiment<'static, ()> {
    Experiment::new("pharmacy")
        .replications(30)
        .length(20_000.0)
        .warm_up(5_000.0)
        .scenario("one pharmacist", pharmacy)
}

fn main() -> ExitCode {
    experiment().main()
}
