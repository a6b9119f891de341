//! What blocks do. It is drawn as they run, so that one compiled chart behaves in many ways.

use crate::draws::Draws;

pub const MOODS: usize = 3;
pub const SIGNALS: usize = 2;
pub const TOPICS: usize = 3;
/// The capacity of the one resource.
pub const TOOLS: u32 = 2;
/// A run spawns no more once it has had this many agents.
pub const MOST_AGENTS: usize = 10;

/// A topic, and a serial number that tells messages apart.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Note(pub usize, pub usize);

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Send(Note),
    SendAfter(f64, Note),
    Fire(usize),
    Start,
    Stop,
    SetLevel(usize),
    SetMood(usize),
    /// With the seed of the newcomer's mind. Its peer is the agent that the deed is aimed at.
    Spawn(u64),
    Despawn,
}

impl Deed {
    pub fn draw(draws: &mut Draws, may_spawn: bool) -> Self {
        let note = Note(draws.below(TOPICS), draws.below(1000));
        match draws.below(if may_spawn { 44 } else { 40 }) {
            0..14 => Self::Send(note),
            14..18 => Self::SendAfter(draws.eighths(0), note),
            18..24 => Self::Fire(draws.below(SIGNALS)),
            24..28 => Self::Start,
            28 => Self::Stop,
            29..34 => Self::SetLevel(draws.below(MOODS)),
            34..40 => Self::SetMood(draws.below(MOODS)),
            40..43 => Self::Spawn(draws.below(1000) as u64),
            _ => Self::Despawn,
        }
    }
}

#[derive(Default)]
pub struct Decision {
    /// Each with whether it is aimed at the agent's peer, and not at the agent itself.
    pub deeds: Vec<(Deed, bool)>,
    /// Which of the block's targets to request, if it has that many.
    pub choice: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mind {
    pub mood: usize,
    draws: Draws,
    /// Blocks do nothing once this is used up, which ends most zero-delay loops.
    fuel: usize,
    may_spawn: bool,
}

impl Mind {
    pub fn new(draws: Draws, may_spawn: bool) -> Self {
        Self { mood: 0, draws, fuel: 120, may_spawn }
    }

    pub fn of_newcomer(seed: u64) -> Self {
        Self { fuel: 30, ..Self::new(Draws::new(seed), true) }
    }

    pub fn decide(&mut self) -> Decision {
        let mut decision = Decision::default();
        let Some(fuel) = self.fuel.checked_sub(1) else {
            decision.choice = usize::MAX;
            return decision;
        };
        self.fuel = fuel;
        decision.choice = self.draws.below(3);
        while self.draws.percent(35) {
            match Deed::draw(&mut self.draws, self.may_spawn) {
                Deed::SetMood(mood) => self.mood = mood,
                deed => decision.deeds.push((deed, self.draws.percent(50))),
            }
        }
        decision
    }

    pub fn delay(&mut self) -> f64 {
        match self.draws.percent(5) {
            true => f64::INFINITY,
            false => self.draws.eighths(0),
        }
    }

    pub fn period(&mut self) -> f64 {
        self.draws.eighths(1)
    }

    /// The units and the priority of a `seize`.
    pub fn claim(&mut self) -> (u32, i32) {
        (self.draws.one_of(&[1, 1, TOOLS]), self.draws.one_of(&[0, 0, 1]))
    }

    pub fn bell(&mut self) -> usize {
        self.draws.below(SIGNALS)
    }
}
