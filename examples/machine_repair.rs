//! Five machines break down and wait for a crew of one to five repairers. Charts only: a machine
//! holds a repairer for as long as it is in the state that seizes one.
//!
//! Queueing theory gives 2.674, 1.661, 1.457, 1.430 and 1.429 machines down (Rossetti, Simulation
//! Modeling using the KSL, table C.3).
//!
//! ```sh
//! cargo run --release --example machine_repair -- --out results
//! ```

use std::process::ExitCode;

use statechart::prelude::*;

const MACHINES: usize = 5;
const MEAN_TIME_UP: f64 = 10.0;
const MEAN_REPAIR: f64 = 4.0;

#[derive(Agent)]
struct Crew;

impl AgentResource for Crew {}

#[derive(Agent)]
struct Lathe {
    crew: AgentId<Crew>,
    down: Level,
}

statechart! {
    chart Health for Lathe {
        initial Up;

        state Up { onTimeout(cx.exponential(MEAN_TIME_UP)) => Down; }
        state Down {
            initial Waiting;
            onEntry { cx.change_level(self.down, 1.0); }
            onExit { cx.change_level(self.down, -1.0); }
            seize(self.crew) => Repair;

            state Waiting;
            state Repair { onTimeout(cx.exponential(MEAN_REPAIR)) => Up; }
        }
    }
}

fn workshop(replication: &Replication, repairers: u32) -> Model<()> {
    let mut model = replication.model(());
    let down = model.level("machines down");
    let crew = model.add_resource(Crew, None, repairers);
    for _ in 0..MACHINES {
        model.add(Lathe { crew, down }, Health::CHART);
    }
    model.set_name(crew, "crew");
    model.record(crew);
    model.record_all::<Lathe>();
    model
}

pub(crate) fn experiment() -> Experiment<'static, ()> {
    let mut experiment =
        Experiment::new("machine repair").replications(30).length(20_000.0).warm_up(1_000.0);
    for repairers in 1..=5 {
        let name = format!("repairers={repairers}");
        experiment = experiment.scenario(name, move |replication| workshop(replication, repairers));
    }
    experiment
}

fn main() -> ExitCode {
    experiment().main()
}
