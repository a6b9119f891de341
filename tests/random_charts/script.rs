//! What is done to a run from outside, and what is recorded of it.

use crate::blueprint::Blueprint;
use crate::draws::Draws;
use crate::mind::{Deed, Mind, Note, TOPICS};

const LENGTH: f64 = 12.0;

/// When a chart with rates starts. They fire at any time, but from here to twice this all `f64`s
/// are equally far apart, so adding eighths stays exact and no tie hangs on rounding.
const LATE_START: f64 = (1 << 22) as f64;

#[derive(Debug)]
pub struct Script {
    pub seed: u64,
    pub start: f64,
    pub end: f64,
    pub suits_a_machine: bool,
    /// Each agent's peer is the next one, and the last one's is the first.
    pub minds: Vec<Mind>,
    /// Put into the calendar during set-up, so they come before timers of the same instant.
    pub scheduled: Vec<Cue>,
    /// In order of time. Each is done once its instant is quiet, as a machine's calls are.
    pub calls: Vec<Cue>,
}

#[derive(Clone, Copy, Debug)]
pub struct Cue {
    pub time: f64,
    pub agent: usize,
    pub deed: Deed,
}

impl Script {
    /// Every other script is one that a machine can follow too, unless the chart needs a model.
    pub fn draw(seed: u64, chart: &Blueprint) -> Self {
        let mut draws = Draws::new(seed);
        let is_solo = seed.is_multiple_of(2) && !chart.needs_a_model();
        let start = if chart.has_rates() { LATE_START } else { 0.0 };
        let end = start + LENGTH;
        let agents = if is_solo { 1 } else { 1 + draws.below(5) };
        let (mut scheduled, mut calls, mut time) = (Vec::new(), Vec::new(), start);
        while time < end {
            let (agent, deed) = (draws.below(agents), Deed::draw(&mut draws, !is_solo));
            let cues = match deed {
                Deed::SendAfter(..) if is_solo => continue,
                Deed::SetMood(_) => &mut calls,
                _ if is_solo || draws.percent(30) => &mut calls,
                _ => &mut scheduled,
            };
            cues.push(Cue { time, agent, deed });
            // A burst makes a long mailbox.
            for serial in 0..draws.below(12) * usize::from(draws.percent(6)) {
                let deed = Deed::Send(Note(draws.below(TOPICS), serial));
                cues.push(Cue { time, agent, deed });
            }
            time += draws.eighths(0) * f64::from(draws.percent(60));
        }
        let minds = (0..agents).map(|_| Mind::new(draws.fork(), !is_solo)).collect();
        Self { seed, start, end, suits_a_machine: is_solo, minds, scheduled, calls }
    }
}

/// A state, and the position of an item in it.
pub type Site = (usize, usize);

/// The time, the agent by its order of creation, and what happened.
pub type Line = (f64, usize, Fact);

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A block ran, perhaps for the message with this serial number.
    Ran(Site, Option<usize>),
    Evaluated(Site),
    /// The tokens that a block saw, innermost first.
    Saw(Vec<u32>),
    /// The agent's tokens that have not been dropped, whenever it is looked at.
    Alive(Vec<u32>),
    Heard(String),
    /// An agent as it is found after each call and at the end.
    Found {
        active: Vec<String>,
        is_running: bool,
        waiting: usize,
    },
    /// The resource's busy units and waiting requests, whenever a model's agent is looked at.
    Tools(u32, usize),
}
