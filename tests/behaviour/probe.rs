//! An agent for tests to write charts for, and a way to read what those charts do.
//!
//! A trace has a line for each instant, such as `3: ring -Idle +Busy`: the time, then in order the
//! words that blocks [`say`], and the states exited (`-`) and entered (`+`).

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::time::Duration;

use statechart::prelude::*;
use statechart::{Chart, Scope};

pub const BELL: Signal = Signal::new("bell");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    Go,
    Back,
    Job(u32),
}

#[derive(Agent, Default)]
#[agent(message = Note, world = Lab)]
pub struct Probe {
    pub count: u32,
}

/// Shared, so that a word does not count as writing the world and wake conditions. No condition
/// reads it, and saying that it is no cell keeps them from being polled.
type Words = Rc<RefCell<Vec<(f64, String)>>>;

#[derive(Default)]
pub struct Lab {
    pub level: f64,
    words: AssertUnwindSafe<Words>,
}

impl Lab {
    /// The trace since this was last called.
    pub fn trace(&self) -> Vec<String> {
        lines(&self.words.take())
    }
}

fn lines(words: &[(f64, String)]) -> Vec<String> {
    let line = |instant: &[(f64, String)]| {
        let words = instant.iter().map(|(_, word)| format!(" {word}"));
        format!("{}:{}", instant[0].0, words.collect::<String>())
    };
    words.chunk_by(|a, b| a.0 == b.0).map(line).collect()
}

pub fn say(cx: &Cx<impl Scope<World = Lab>>, word: impl ToString) {
    let mut words = cx.world().words.borrow_mut();
    words.push((cx.now(), word.to_string()));
}

/// Says a word followed by the agent's index.
pub fn sign(cx: &Cx<impl Agent<World = Lab>>, word: &str) {
    say(cx, format!("{word}{}", cx.me().index()));
}

/// A model of several probes, whose trace has only what they say.
pub fn crowd<const N: usize>(chart: Statechart<Probe>) -> (Model<Lab>, [AgentId<Probe>; N]) {
    let mut model = Model::new(Lab::default());
    let ids = std::array::from_fn(|_| model.add(Probe::default(), chart));
    (model, ids)
}

/// A model of one probe, whose trace has its entries and exits too.
pub fn solo(chart: Statechart<Probe>) -> (Model<Lab>, AgentId<Probe>) {
    let (mut model, [id]) = crowd(chart);
    let words = model.world().words.clone();
    model.observe(id, move |event| {
        let word = match event.change {
            Change::Entered(state) => format!("+{state}"),
            Change::Exited(state) => format!("-{state}"),
            _ => return,
        };
        words.borrow_mut().push((event.time, word));
    });
    (model, id)
}

#[track_caller]
pub fn trace_until(model: &mut Model<Lab>, time: f64) -> Vec<String> {
    model.run_until(time).unwrap();
    model.world().trace()
}

/// Something done to a chart from outside.
#[derive(Clone, Copy)]
pub enum Cue {
    Send(Note),
    Fire(Signal),
    SetLevel(f64),
    Start,
    Stop,
}

const END: f64 = 100.0;

/// The trace of a chart up to time 100, with each cue given once its instant is quiet.
///
/// It also checks that the blocks say the same in a machine, and in a model that nobody observes.
#[track_caller]
pub fn play<C: Chart<Agent = Probe>>(cues: &[(f64, Cue)]) -> Vec<String> {
    let (model, id) = solo(Statechart::of::<C>());
    let mut words = play_in_model(model, id, cues);
    let trace = lines(&words);
    words.retain(|(_, word)| !word.starts_with(['+', '-']));
    let (model, [id]) = crowd(Statechart::of::<C>());
    assert_eq!(play_in_model(model, id, cues), words, "unobserved");
    assert_eq!(play_in_machine::<C>(cues).unwrap(), words, "in a machine");
    trace
}

fn play_in_model(
    mut model: Model<Lab>,
    id: AgentId<Probe>,
    cues: &[(f64, Cue)],
) -> Vec<(f64, String)> {
    for &(time, cue) in cues {
        model.run_until(time).unwrap();
        model.with(|cx| match cue {
            Cue::Send(note) => cx.send(id, note),
            Cue::Fire(signal) => cx.fire(signal),
            Cue::SetLevel(level) => cx.world_mut().level = level,
            Cue::Start => cx.start(id),
            Cue::Stop => cx.stop(id),
        });
    }
    model.run_until(END).unwrap();
    model.finish().unwrap();
    model.world().words.take()
}

fn play_in_machine<C: Chart<Agent = Probe>>(
    cues: &[(f64, Cue)],
) -> Result<Vec<(f64, String)>, Error> {
    let mut machine = Machine::<C>::new(Probe::default());
    machine.start()?;
    for &(time, cue) in cues {
        machine.advance(Duration::from_secs_f64(time) - machine.now())?;
        match cue {
            Cue::Send(note) => machine.send(note)?,
            Cue::Fire(signal) => machine.fire(signal)?,
            Cue::SetLevel(level) => machine.world_mut().level = level,
            Cue::Start => machine.start()?,
            Cue::Stop => machine.stop()?,
        }
    }
    machine.advance(Duration::from_secs_f64(END) - machine.now())?;
    Ok(machine.world().words.take())
}

/// Lets `use crate::probe::*` bring in what nearly every test needs.
pub use {Cue::*, Note::*};
