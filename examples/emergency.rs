//! An emergency department, in hours: arrivals that follow the time of day, triage, a weekly roster,
//! a bed and a nurse together, critical patients who take a doctor from others, and patients who leave.
//!
//! ```sh
//! cargo run --release --example emergency
//! ```

use std::process::ExitCode;

use statechart::prelude::*;

const WEEK: f64 = 168.0;
const ARRIVALS_BY_HOUR: [f64; 24] = [
    2.5, 2.0, 1.6, 1.4, 1.3, 1.4, 1.8, 2.8, 4.2, 5.6, 6.4, 6.6, 6.4, 6.2, 6.0, 5.8, 5.8, 6.0, 6.2,
    6.0, 5.4, 4.6, 3.8, 3.0,
];

#[derive(Agent)]
struct Unit;

impl AgentResource for Unit {}

/// Days are from 8 to 22, and have one doctor fewer at the weekend.
fn roster(by_day: u32) -> Schedule<u32> {
    let day = |day: u32| {
        let midnight = 24.0 * f64::from(day);
        [(midnight + 8.0, by_day - u32::from(day >= 5)), (midnight + 22.0, 2)]
    };
    Schedule::new((0..7).flat_map(day)).repeat_every(WEEK)
}

fn department(replication: &Replication, doctors_by_day: u32) -> Model<()> {
    let mut model = replication.model(());
    let units = [("triage", 1), ("beds", 12), ("nurses", 3), ("doctors", 2)];
    let [triage, beds, nurses, doctors] = units.map(|(name, capacity)| {
        let id = model.add_resource(Unit, None, capacity);
        model.set_name(id, name);
        model.record(id);
        id
    });
    model.schedule_capacity(doctors, roster(doctors_by_day));
    let stays = ["minor", "urgent", "critical"].map(|class| model.tally(format!("stay, {class}")));
    let left = model.counter("left unseen");

    model.arrivals(Arrivals::scheduled(Schedule::cycle(1.0, ARRIVALS_BY_HOUR)), async move |p| {
        let arrived = p.now();
        let class = if p.chance(0.1) { 2 } else { usize::from(p.chance(0.4)) };
        let (priority, treatment) = (class as i32, p.exponential([0.3, 0.6, 1.2][class]));
        if class < 2 {
            let _desk = p.seize(triage, 1).await;
            p.delay(p.uniform(0.05, 0.15)).await;
        }

        let patience = (class == 0).then(|| p.uniform(1.0, 4.0));
        let admission = p.seize_all((beds, nurses)).priority(priority);
        let Some((_bed, nurse)) = admission.within(patience).await else {
            return p.increment(left, 1);
        };
        p.delay(0.2).await;
        nurse.release();

        let request = p.seize(doctors, 1).priority(priority);
        let doctor = if class == 2 { request.preempting() } else { request }.await;
        p.delay(treatment).await;
        doctor.release();

        let _nurse = p.seize(nurses, 1).priority(priority).await;
        p.delay(0.15).await;
        p.tally(stays[class], p.now() - arrived);
    });
    model
}

fn main() -> ExitCode {
    Experiment::new("emergency")
        .replications(20)
        .length(9.0 * WEEK)
        .warm_up(WEEK)
        .scenario("3 doctors by day", |replication| department(replication, 3))
        .scenario("4 doctors by day", |replication| department(replication, 4))
        .main()
}
