//! Seeded choices.

use statechart::rand::rngs::Xoshiro256PlusPlus;
use statechart::rand::{Rng, SeedableRng};

#[derive(Clone, Debug, PartialEq)]
pub struct Draws(Xoshiro256PlusPlus);

impl Draws {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn fork(&mut self) -> Self {
        Self::new(self.0.next_u64())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Both clocks hold eighths exactly, and so few of them make ties common.
    pub fn eighths(&mut self, least: usize) -> f64 {
        (least + self.below(8)) as f64 / 8.0
    }
}
