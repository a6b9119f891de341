//! What is done to a run from outside, and what is recorded of it.

use crate::draws::Draws;
use crate::mind::{Deed, Mind, Note, TOPICS};

pub const END: f64 = 12.0;

#[derive(Debug)]
pub struct Script {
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
    /// Every other script is one that a machine can follow too.
    pub fn draw(seed: u64) -> Self {
        let mut draws = Draws::new(seed);
        let is_solo = seed.is_multiple_of(2);
        let agents = if is_solo { 1 } else { 1 + draws.below(5) };
        let (mut scheduled, mut calls, mut time) = (Vec::new(), Vec::new(), 0.0);
        while time < END {
            let (agent, deed) = (draws.below(agents), Deed::draw(&mut draws));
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
        Self { minds: (0..agents).map(|_| Mind::new(draws.fork())).collect(), scheduled, calls }
    }

    pub fn suits_a_machine(&self) -> bool {
        let is_direct = |cue: &Cue| !matches!(cue.deed, Deed::SendAfter(..));
        self.minds.len() == 1 && self.scheduled.is_empty() && self.calls.iter().all(is_direct)
    }
}

/// A state, and the position of an item in it.
pub type Site = (usize, usize);

/// The time, the agent, and what happened.
pub type Line = (f64, usize, Fact);

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A block ran, perhaps for the message with this serial number.
    Ran(Site, Option<usize>),
    Evaluated(Site),
    Heard(String),
    /// An agent as it is found after each call and at the end.
    Found {
        active: Vec<String>,
        is_running: bool,
        waiting: usize,
    },
}
