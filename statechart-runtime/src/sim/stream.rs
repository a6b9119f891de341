//! Random streams: one for each agent, process and scheduled closure.

use alloc::format;
use core::cell::Cell;
use core::convert::Infallible;

use rand::distr::Distribution;
use rand::{Rng, RngExt, SeedableRng, TryRng};
use rand_distr::Exp1;
use rand_xoshiro::{SplitMix64, Xoroshiro128PlusPlus};

use super::ErrorKind;

/// Derives a key from another and a number. Every bit of each affects every bit of the result.
#[inline]
pub(crate) fn derive(key: u64, number: u64) -> u64 {
    let scramble = |value| SplitMix64::seed_from_u64(value).next_u64();
    scramble(key ^ scramble(number))
}

pub(crate) struct Stream {
    generator: Xoroshiro128PlusPlus,
    /// The owner's identity plus its spawn count.
    lineage: u64,
}

impl Stream {
    #[inline]
    pub fn new(identity: u64) -> Self {
        Self {
            generator: Xoroshiro128PlusPlus::seed_from_u64(identity),
            lineage: identity,
        }
    }
}

/// What a [`Cell`] holds while its stream is in use.
impl Default for Stream {
    #[inline]
    fn default() -> Self {
        Self::new(0)
    }
}

/// The caller's own random stream as a `rand` generator, for shuffles and other `rand` calls.
#[derive(Clone, Copy)]
pub struct Dice<'a>(pub(crate) &'a Cell<Stream>);

impl Dice<'_> {
    #[inline]
    fn with<T>(self, work: impl FnOnce(&mut Stream) -> T) -> T {
        let mut stream = self.0.take();
        let result = work(&mut stream);
        self.0.set(stream);
        result
    }

    /// The stream of the next agent or process that the owner spawns. It uses up no draw.
    pub(crate) fn offspring(self) -> Stream {
        self.with(|stream| {
            stream.lineage = stream.lineage.wrapping_add(1);
            Stream::new(derive(stream.lineage, 0))
        })
    }

    /// An exponential draw with mean 1.
    #[inline]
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
        if rate > 0.0 {
            self.unit_exponential() / rate
        } else {
            f64::INFINITY
        }
    }

    #[inline]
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
        refuse(bad_argument(
            "uniform",
            &[low, high],
            "finite bounds with the lower first",
        ));
        share
    }

    #[inline]
    pub(crate) fn chance(mut self, probability: f64, refuse: impl FnOnce(ErrorKind)) -> bool {
        let share: f64 = self.random();
        if (0.0..=1.0).contains(&probability) {
            return share < probability;
        }
        refuse(bad_argument(
            "chance",
            &[probability],
            "a probability from 0 to 1",
        ));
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

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.with(|stream| stream.generator.try_next_u32())
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.with(|stream| stream.generator.try_next_u64())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.with(|stream| stream.generator.try_fill_bytes(bytes))
    }
}
