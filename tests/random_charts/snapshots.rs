//! Saves and restores the machines of the random charts between their calls.

use std::time::Duration;

use serde_json::Value;
use statechart::prelude::*;
use statechart::{Chart, LoadData, RunsOn, SaveData, Snapshot};

use crate::compiled::{Compiled, STEP_LIMIT, Trace, follow_in_machine, new_machine};
use crate::draws::Draws;
use crate::generator::generate;
use crate::mind::{Note, SIGNALS, TOPICS};
use crate::puppet::{BELL, Puppet, Stage};
use crate::script::Script;
use crate::scripts;

pub trait Savable:
    Chart<Agent = Puppet> + RunsOn<Puppet, Data: SaveData + for<'de> LoadData<'de>> + ToString
{
}

impl<C: Chart<Agent = Puppet> + ToString> Savable for C where
    C: RunsOn<Puppet, Data: SaveData + for<'de> LoadData<'de>>
{
}

/// What the tests do with one chart, whose type they cannot name.
#[derive(Clone, Copy)]
pub struct Durable {
    interrupted: fn(&Script, &mut Vec<Saved>) -> Trace,
    run_on: fn(&Saved) -> Option<bool>,
}

#[derive(Clone)]
enum Saved {
    Json(String),
    Binary(Vec<u8>),
}

impl Saved {
    fn read<C: Savable>(&self) -> Option<Snapshot<C>> {
        match self {
            Self::Json(text) => serde_json::from_str(text).ok(),
            Self::Binary(bytes) => postcard::from_bytes(bytes).ok(),
        }
    }
}

impl Durable {
    pub const fn of<C: Savable>() -> Self {
        Self { interrupted: interrupted::<C>, run_on: run_on::<C> }
    }
}

/// Follows a script, and at random moments goes on with a machine that has been saved and restored.
fn interrupted<C: Savable>(script: &Script, all: &mut Vec<Saved>) -> Trace {
    let (mut machine, mut draws) = (new_machine::<C>(script), Draws::new(script.seed));
    let outcome = follow_in_machine(&mut machine, script, &mut |machine| {
        let saved = match (draws.below(6), machine.snapshot().unwrap()) {
            (0, snapshot) => Saved::Json(serde_json::to_string(&snapshot).unwrap()),
            (1, snapshot) => Saved::Binary(postcard::to_allocvec(&snapshot).unwrap()),
            _ => return,
        };
        let world = std::mem::take(machine.world_mut());
        let mut restored = Machine::<C>::restore(saved.read().unwrap(), world).unwrap();
        restored.agent_mut().mind = machine.agent().mind.clone();
        restored.set_step_limit(STEP_LIMIT);
        *machine = restored;
        all.push(saved);
    });
    Trace { lines: machine.world().lines.take(), outcome }
}

/// Says whether a snapshot restores, unless it cannot be read, and then tries every kind of call.
fn run_on<C: Savable>(saved: &Saved) -> Option<bool> {
    let Ok(mut machine) = Machine::<C>::restore(saved.read()?, Stage::default()) else {
        return Some(false);
    };
    machine.set_step_limit(STEP_LIMIT);
    for turn in 0..4 {
        _ = machine.send(Note(turn % TOPICS, 0));
        _ = machine.fire(BELL.at(turn % SIGNALS));
        _ = machine.advance(Duration::from_millis(400));
    }
    _ = machine.snapshot().map(|snapshot| serde_json::to_string(&snapshot).unwrap());
    _ = (machine.stop(), machine.start());
    Some(true)
}

/// Each chart that runs in a machine, with the scripts that suit one.
fn cases() -> impl Iterator<Item = (&'static Compiled, Durable, Vec<Script>)> {
    Compiled::ALL.iter().filter_map(|compiled| {
        let all = scripts(compiled.number, &generate(compiled.number)).collect::<Vec<_>>();
        let suitable = all.into_iter().filter(|script| script.suits_a_machine);
        Some((compiled, compiled.durable?, suitable.collect()))
    })
}

/// A few snapshots of a chart, from all along its scripts.
fn samples(durable: Durable, scripts: &[Script]) -> Vec<Saved> {
    let mut all = Vec::new();
    scripts.iter().take(4).for_each(|script| _ = (durable.interrupted)(script, &mut all));
    all.into_iter().step_by(5).collect()
}

#[test]
fn a_machine_that_is_saved_and_restored_at_random_moments_gives_the_trace_of_an_unbroken_run() {
    let mut saved = Vec::new();
    for (compiled, durable, scripts) in cases() {
        for script in &scripts {
            let unbroken = compiled.in_machine.unwrap()(script);
            let mut broken = (durable.interrupted)(script, &mut saved);
            let outcome = std::mem::replace(&mut broken.outcome, Ok(()));
            assert_eq!(format!("{outcome:?}"), format!("{:?}", unbroken.outcome));
            if let Err(difference) = crate::compare("a restored machine", broken, &unbroken.lines) {
                panic!("chart {}, script {}, {difference}", compiled.number, script.seed);
            }
        }
    }
    println!("{} snapshots", saved.len());
    for part in ["remembered", "\"off", "paused", "carry", "\"rate", "name_hash", "\"message"] {
        let has_it = |it: &&Saved| matches!(it, Saved::Json(text) if text.contains(part));
        assert!(saved.iter().filter(has_it).count() >= 5, "too few snapshots have {part}");
    }
}

/// The charts all call their states `S1`, `S2` and so on, so each is a much changed form of another.
#[test]
fn a_snapshot_of_another_chart_restores_or_is_refused_and_never_panics() {
    let mut outcomes = [0; 2];
    for (_, durable, scripts) in cases() {
        for saved in samples(durable, &scripts) {
            for other in Compiled::ALL.iter().filter_map(|it| it.durable) {
                // One with data that the chart does not have cannot even be read.
                outcomes[usize::from((other.run_on)(&saved) == Some(true))] += 1;
            }
        }
    }
    println!("refused and restored: {outcomes:?}");
    assert!(outcomes.iter().all(|&count| count > 4 * Compiled::ALL.len()), "{outcomes:?}");
}

#[test]
fn a_damaged_snapshot_never_panics() {
    let (mut draws, mut outcomes) = (Draws::new(1), [0; 3]);
    for (_, durable, scripts) in cases() {
        for saved in samples(durable, &scripts) {
            for _ in 0..40 {
                let outcome = (durable.run_on)(&damaged(&saved, &mut draws));
                outcomes[outcome.map_or(0, |restores| 1 + usize::from(restores))] += 1;
            }
        }
    }
    println!("unreadable, refused and restored: {outcomes:?}");
    assert!(outcomes.iter().all(|&count| count > 4 * Compiled::ALL.len()), "{outcomes:?}");
}

fn damaged(saved: &Saved, draws: &mut Draws) -> Saved {
    match saved.clone() {
        Saved::Binary(mut bytes) => {
            let place = draws.below(bytes.len());
            match draws.below(8) {
                0 => bytes.truncate(place),
                1 => _ = bytes.remove(place),
                _ => bytes[place] ^= 1 << draws.below(8),
            }
            Saved::Binary(bytes)
        }
        Saved::Json(text) => {
            let mut value: Value = serde_json::from_str(&text).unwrap();
            damage(&mut value, draws);
            Saved::Json(value.to_string())
        }
    }
}

/// Changes a few values for others of their type, so that most of the result can still be read.
fn damage(value: &mut Value, draws: &mut Draws) {
    let numbers = [0, 1, 999_999_999, 18_446_744_072, u64::MAX / 2, u64::MAX];
    let texts = ["", "S1", "S2", "S3", "S5", "every", "onTimeout", "0", "ffffffffffffffff"];
    let is_hit = draws.percent(3);
    match value {
        Value::Bool(truth) if is_hit => *truth = !*truth,
        Value::Number(_) if is_hit => *value = draws.one_of(&numbers).into(),
        Value::String(_) if is_hit => *value = draws.one_of(&texts).into(),
        Value::Array(items) if is_hit && !items.is_empty() => {
            let item = items.remove(draws.below(items.len()));
            items.extend(vec![item; draws.below(3)]);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, draws)),
        Value::Object(fields) => fields.values_mut().for_each(|field| damage(field, draws)),
        _ => {}
    }
}
