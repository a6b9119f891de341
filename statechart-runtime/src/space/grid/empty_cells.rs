//! The empty cells of a grid, kept so that drawing one takes constant time.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use statechart_macros::inlined;

use super::lattice::Lattice;
use crate::agent::Dice;
use crate::space::by_type::ByType;
use crate::space::occupancy::Occupancy;
use crate::storage::cache::Addresses;

const FULL: u32 = u32::MAX;

pub(super) struct EmptyCells {
    /// In no order.
    cells: Vec<u32>,
    /// Where the cell that was drawn last is in `cells`. Mostly that is the next to be filled.
    last_drawn: u32,
    /// For each cell, where it is in `cells`, or `FULL`. It is only kept up once `last_drawn` has
    /// not been enough.
    ranks: Vec<u32>,
    has_ranks: bool,
}

#[inlined]
impl EmptyCells {
    #[cold]
    pub fn of(lattice: Lattice, agents: &ByType<Occupancy>) -> Box<Self> {
        let mut cells: Vec<u32> = (0..lattice.cells() as u32).collect();
        for of in agents.all() {
            of.agents.all().for_each(|(_, cell)| cells[cell as usize] = FULL);
        }
        cells.retain(|&cell| cell != FULL);
        Box::new(Self { cells, last_drawn: 0, ranks: vec![0; lattice.cells()], has_ranks: false })
    }

    pub fn draw(&mut self, dice: Dice<'_>) -> Option<u32> {
        self.last_drawn = dice.below(self.cells.len() as u32);
        self.cells.get(self.last_drawn as usize).copied()
    }

    /// Fetches what a [draw](Self::draw) with these dice will read.
    pub fn prefetch(&self, dice: Dice<'_>) {
        Addresses::of(&self.cells, 1).fetch([dice.below(self.cells.len() as u32)]);
    }

    /// Where a cell is among them, if it is empty.
    pub fn rank(&mut self, cell: u32) -> Option<u32> {
        if self.cells.get(self.last_drawn as usize) == Some(&cell) {
            return Some(self.last_drawn);
        } else if !self.has_ranks {
            self.rank_all();
        }
        Some(self.ranks[cell as usize]).filter(|&rank| rank != FULL)
    }

    #[cold]
    fn rank_all(&mut self) {
        self.ranks.fill(FULL);
        (0..).zip(&self.cells).for_each(|(rank, &cell)| self.ranks[cell as usize] = rank);
        self.has_ranks = true;
    }

    pub fn add(&mut self, cell: u32) {
        self.set_rank(cell, self.cells.len() as u32);
        self.cells.push(cell);
    }

    /// An agent moves from one cell, which it leaves empty, to another. Says false, and changes
    /// nothing, if that is full.
    pub fn exchange(&mut self, from: u32, to: u32) -> bool {
        let Some(rank) = self.rank(to) else { return false };
        self.cells[rank as usize] = from;
        self.set_rank(from, rank);
        self.set_rank(to, FULL);
        true
    }

    /// Does nothing if the cell is not empty.
    pub fn remove(&mut self, cell: u32) {
        if let Some(rank) = self.rank(cell) {
            self.set_rank(self.cells[self.cells.len() - 1], rank);
            self.set_rank(cell, FULL);
            self.cells.swap_remove(rank as usize);
        }
    }

    fn set_rank(&mut self, cell: u32, rank: u32) {
        if self.has_ranks {
            self.ranks[cell as usize] = rank;
        }
    }
}
