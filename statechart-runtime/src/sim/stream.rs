//! Random streams: one for each agent, process and scheduled closure.

use alloc::format;
use core::cell::Cell;
use core::convert::Infallible;

use rand::distr::Distribution;
use rand::rand_core::utils::fill_bytes_via_next_word;
use rand::{RngExt, TryRng};
use rand_distr::Exp1;

use super::ErrorKind;
use super::generator::{GOLDEN, advance, scramble};

/// Derives a key from another and a number. Every bit of each affects every bit of the result.
#[inline]
pub(crate) fn derive(key: u64, number: u64) -> u64 {
    scramble(key ^ scramble(number))
}

/// The two words of a xoroshiro128++ generator, then the owner's identity plus its spawn count.
pub(crate) struct Stream([u64; 3]);

/// A [`Stream`] where it is drawn from through shared references.
pub(crate) type StreamCells = [Cell<u64>; 3];

impl Stream {
    #[inline]
    pub fn new(identity: u64) -> Self {
        Self([scramble(identity), scramble(identity.wrapping_add(GOLDEN)), identity])
    }

    #[inline]
    pub fn into_cells(self) -> StreamCells {
        self.0.map(Cell::new)
    }

    #[inline(always)]
    pub fn as_cells(&mut self) -> &StreamCells {
        Cell::from_mut(&mut self.0).as_array_of_cells()
    }

    #[inline]
    pub fn move_to(self, cells: &StreamCells) {
        cells.iter().zip(self.0).for_each(|(cell, word)| cell.set(word));
    }
}

/// The caller's own random stream as a `rand` generator, for shuffles and other `rand` calls.
#[derive(Clone, Copy)]
pub struct Dice<'a>(pub(crate) &'a StreamCells);

impl Dice<'_> {
    #[inline(always)]
    fn next_word(self) -> u64 {
        let [low, high, _] = self.0;
        let (word, state) = advance([low.get(), high.get()]);
        low.set(state[0]);
        high.set(state[1]);
        word
    }

    /// The stream of the next agent or process that the owner spawns. It uses up no draw.
    #[inline]
    pub(crate) fn offspring(self) -> Stream {
        let [.., lineage] = self.0;
        lineage.update(|count| count.wrapping_add(1));
        Stream::new(derive(lineage.get(), 0))
    }

    /// An exponential draw with mean 1.
    #[inline(never)]
    pub(crate) fn unit_exponential(mut self) -> f64 {
        // `Exp1` makes its tail with a logarithm, whose last bit differs between platforms.
        // The tail is memoryless, so drawing again from where it begins needs none.
        const TAIL: f64 = 7.697_117_470_131_05;
        let mut skipped = 0.0;
        loop {
            let draw: f64 = Exp1.sample(&mut self);
            if draw < TAIL {
                return skipped + draw;
            }
            skipped += TAIL;
        }
    }

    /// The time to the next firing at a rate that is zero or more.
    pub(crate) fn wait_at(self, rate: f64) -> f64 {
        if rate > 0.0 { self.unit_exponential() / rate } else { f64::INFINITY }
    }

    #[inline(always)]
    pub(crate) fn exponential(self, mean: f64, refuse: impl FnOnce(ErrorKind)) -> f64 {
        if mean > 0.0 {
            return mean * self.unit_exponential();
        }
        refuse(bad_argument("exponential", &[mean], "a positive mean"));
        1.0
    }

    #[inline]
    pub(crate) fn uniform(mut self, low: f64, high: f64, refuse: impl FnOnce(ErrorKind)) -> f64 {
        let share: f64 = self.random();
        if low <= high && (high - low).is_finite() {
            let draw = low + (high - low) * share;
            return if draw < high { draw } else { low };
        }
        refuse(bad_argument("uniform", &[low, high], "finite bounds with the lower first"));
        share
    }

    #[inline]
    pub(crate) fn chance(mut self, probability: f64, refuse: impl FnOnce(ErrorKind)) -> bool {
        let share: f64 = self.random();
        if (0.0..=1.0).contains(&probability) {
            return share < probability;
        }
        refuse(bad_argument("chance", &[probability], "a probability from 0 to 1"));
        share < 0.5
    }
}

#[cold]
fn bad_argument(call: &str, arguments: &[f64], wanted: &str) -> ErrorKind {
    let list = format!("{arguments:?}");
    let list = list.trim_matches(['[', ']']);
    ErrorKind::BadArgument(format!("`{call}({list})` needs {wanted}"))
}

impl TryRng for Dice<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.next_word() as u32)
    }

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.next_word())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}
