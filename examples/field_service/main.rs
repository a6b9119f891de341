//! How often should pumps be serviced, and when should the crews work?
//!
//! ```text
//! cargo run --release --example field_service -- --out results --trace results/trace.json
//! ```

mod crew;
mod pump;

use std::process::ExitCode;
use std::time::Duration;

use statechart::prelude::*;

use crew::{Crew, Day};
use pump::{Life, Pump};

const WEEK: f64 = 7.0 * 24.0;
const PUMPS: usize = 200;

/// What the pumps and crews report to.
#[derive(Default)]
pub(crate) struct District {
    cost: Counter,
    failures: Counter,
    hours_to_restore: Tally,
    pumps_stopped: Level,
}

/// Pumps that are serviced at an age in weeks, and a crew for each hour at which a shift begins.
fn district(replication: &Replication, service_weeks: f64, shifts: [f64; 2]) -> Model<District> {
    let mut model = replication.model(District::default());
    model.set_time_unit(Duration::from_secs(3600));
    *model.world_mut() = District {
        cost: model.counter("cost (€)"),
        failures: model.counter("failures"),
        hours_to_restore: model.tally("hours to restore a failed pump"),
        pumps_stopped: model.level("pumps stopped"),
    };
    let crews = model.add_queue("crews");
    for (name, hour) in ["Crew A", "Crew B"].into_iter().zip(shifts) {
        let crew = model.add_resource_to(crews, Crew::starting_at(hour), Day::CHART, 1);
        model.set_name(crew, name);
    }
    for _ in 0..PUMPS {
        let age = model.with(|cx| cx.uniform(0.0, service_weeks * WEEK));
        model.add(Pump::new(crews, service_weeks * WEEK, age), Life::CHART);
    }
    model.record_all::<Pump>();
    model.record_all::<Crew>();
    model
}

fn experiment() -> Experiment<'static, District> {
    Experiment::new("Field service")
        .description(
            "Two crews look after 200 pumps, which fail more often as they age. Today a pump is \
             serviced at 16 weeks, and both crews work the early shift. Would earlier service, or \
             moving one crew to a late shift, cost less? The cost is wages, parts and lost output.",
        )
        .scenario("today", |run| district(run, 16.0, [6.0, 6.0]))
        .scenario("service at 10 weeks", |run| district(run, 10.0, [6.0, 6.0]))
        .scenario("late shift", |run| district(run, 16.0, [6.0, 14.0]))
        .scenario("both", |run| district(run, 10.0, [6.0, 14.0]))
        .warm_up(26.0 * WEEK)
        .length(78.0 * WEEK)
        // Six a week fall evenly over the hours of the day.
        .samples(78 * 6)
        .replications(30)
}

fn main() -> ExitCode {
    experiment().main()
}

#[test]
fn earlier_service_prevents_failures_and_a_late_shift_shortens_them() {
    let results =
        experiment().replications(3).warm_up(0.0).length(20.0 * WEEK).samples(0).run().unwrap();
    let is_lower = |scenario, statistic| {
        let comparison = results.compare(scenario, "today", statistic).unwrap();
        comparison.is_significant() && comparison.difference.mean < Some(0.0)
    };
    assert!(is_lower("service at 10 weeks", "failures"));
    assert!(is_lower("late shift", "hours to restore a failed pump"));
    let today = |statistic| results.estimate("today", statistic).unwrap().mean.unwrap();
    assert!((today("Crew: Day.OnShift share") - 8.0 / 24.0).abs() < 1e-9);
    let stopped = today("Pump: Life.Failed mean count") + today("Pump: Life.Service mean count");
    assert!((today("pumps stopped") - stopped).abs() < 1e-9);
}
