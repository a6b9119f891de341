//! Resources that are agents.

mod breaks;
mod conservation;
mod deadlocks;
mod hooks;
mod joint;
mod members;
mod preempted_states;
mod preemption;
mod queueing;
mod schedules;
mod shifts;
mod states;
mod stores;
mod tanks;

use statechart::Seizable;
use statechart::prelude::*;

use crate::processes::{Diary, note};

#[derive(Agent)]
struct Desk;
impl AgentResource for Desk {}

/// Arrives, waits for units, holds them for a while, and notes when it starts and ends.
fn customer(
    model: &mut Model<Diary>,
    name: &'static str,
    (arrival, service): (f64, f64),
    from: impl Seizable + 'static,
    units: u32,
) {
    model.process(async move |p| {
        p.delay(arrival).await;
        let held = p.seize(from, units).await;
        note(p, format!("{name} starts"));
        p.delay(service).await;
        held.release();
        note(p, format!("{name} ends"));
    });
}

/// The lines that say who starts when.
fn starts(model: Model<Diary>) -> Vec<String> {
    let lines = crate::processes::lines(model);
    let starts = lines.iter().filter_map(|line| line.strip_suffix(" starts"));
    starts.map(String::from).collect()
}

fn ends(model: Model<Diary>) -> Vec<String> {
    let lines = crate::processes::lines(model);
    lines.iter().filter_map(|line| line.strip_suffix(" ends")).map(String::from).collect()
}

/// A customer who pre-empts all others.
fn urgent(model: &mut Model<Diary>, times: (f64, f64), from: impl Seizable + 'static, units: u32) {
    customer(model, "urgent", times, Seize::new(from, units).priority(9).preempting(), units);
}

/// The text of the error that a model's run ends with.
fn failure<W: 'static>(mut model: Model<W>) -> String {
    model.run_until(1000.0).unwrap_err().to_string()
}

#[cfg(feature = "stats")]
fn statistic<W: 'static>(model: &Model<W>, name: &str) -> f64 {
    model.statistics().unwrap().get(name).and_then(|one| one.value).expect(name)
}
