//! An emergency department, in hours: arrivals that follow the time of day, triage, a weekly roster,
//! a bed and a nurse together, critical patients who take a doctor from others, and patients who leave.
//! `cargo run --release --example emergency -- --vary doctors=3..=7 --set arrivals=FILE --out results`

use std::{path::PathBuf, process::ExitCode, time::Duration};

use statechart::experiment::input::{TimeUnits, read_rates};
use statechart::prelude::*;

const HOUR: Duration = Duration::from_hours(1);
const WEEK: f64 = 168.0;

#[derive(serde::Serialize, serde::Deserialize, PartialEq)]
struct Plan {
    doctors: u32,
    at_night: u32,
    nurses: u32,
    arrivals: PathBuf,
}

#[derive(Agent)]
struct Unit;
impl AgentResource for Unit {}

fn department(replication: &Replication) -> Model<()> {
    let (plan, mut model) = (replication.parameters::<Plan>(), replication.model(()));
    model.set_time_unit(HOUR);
    let units = [("triage", 1), ("beds", 12), ("nurses", plan.nurses), ("doctors", 2)];
    let [triage, beds, nurses, doctors] = units.map(|(name, capacity)| {
        let id = model.add_resource(Unit, None, capacity);
        model.set_name(id, name);
        model.record(id);
        id
    });
    // Days are from 8 to 22, and have one doctor fewer at the weekend.
    let by_day = |day| (f64::from(24 * day + 8), plan.doctors.saturating_sub(u32::from(day >= 5)));
    let roster = (0..7).flat_map(|day| [by_day(day), (f64::from(24 * day + 22), plan.at_night)]);
    model.schedule_capacity(doctors, Schedule::new(roster).repeat_every(WEEK));
    let doctor_hours = 14 * (0..7).map(|day| by_day(day).1).sum::<u32>() + 70 * plan.at_night;
    model.record_value("staff hours", f64::from(doctor_hours + 168 * plan.nurses));
    let stays = ["minor", "urgent", "critical"].map(|class| model.tally(format!("stay, {class}")));
    model.percentiles(stays[0], [90.0]);
    model.by_period(stays[0], 1.0, 24);
    let left = model.counter("left unseen");

    model.arrivals(Arrivals::scheduled(replication.inputs::<Schedule>().clone()), async move |p| {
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
    let arrivals = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/emergency.csv").into();
    let (units, day) = (TimeUnits { file: HOUR, model: HOUR }, Some(24 * HOUR));
    Experiment::new("emergency")
        .length(9.0 * WEEK)
        .warm_up(WEEK)
        .parameters(Plan { doctors: 4, at_night: 2, nurses: 3, arrivals })
        .inputs(move |plan: &Plan| read_rates(&plan.arrivals, ["hour", "rate"], units, HOUR, day))
        .scenario("department", department)
        .main()
}
