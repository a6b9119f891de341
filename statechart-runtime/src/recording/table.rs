//! Rows of numbers, each of which belongs to a step.

use alloc::vec::Vec;

/// Stands in a column for no agent, text, trigger or step.
pub(crate) const NONE: u32 = u32::MAX;

/// The steps that have left a row.
#[derive(Default)]
pub(crate) struct Steps {
    pub times: Vec<f64>,
    /// The size of all rows so far.
    pub bytes: usize,
    time: f64,
    is_open: bool,
}

impl Steps {
    pub(super) fn begin(&mut self, time: f64) {
        self.is_open &= time == self.time;
        self.time = time;
    }

    pub(super) fn end(&mut self) {
        self.is_open = false;
    }

    /// The number of the step under way, which is given one if this is its first row.
    pub fn current(&mut self) -> u32 {
        if !core::mem::replace(&mut self.is_open, true) {
            self.times.push(self.time);
            self.bytes += size_of::<f64>();
        }
        self.times.len() as u32 - 1
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Row<const WORDS: usize, const NUMBERS: usize> {
    /// What the row is about, such as an agent.
    pub key: u32,
    pub step: u32,
    pub words: [u32; WORDS],
    pub numbers: [f64; NUMBERS],
}

/// Rows in the order of their steps.
#[derive(Default)]
pub(crate) struct Table<const WORDS: usize, const NUMBERS: usize> {
    pub rows: Vec<Row<WORDS, NUMBERS>>,
}

impl<const WORDS: usize, const NUMBERS: usize> Table<WORDS, NUMBERS> {
    /// Gives the row's position.
    pub fn push(
        &mut self,
        steps: &mut Steps,
        key: u32,
        words: [u32; WORDS],
        numbers: [f64; NUMBERS],
    ) -> usize {
        steps.bytes += size_of::<Row<WORDS, NUMBERS>>();
        self.rows.push(Row { key, step: steps.current(), words, numbers });
        self.rows.len() - 1
    }
}
