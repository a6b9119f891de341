//! Random streams, from the counter-based generator SplitMix64.
//!
//! A draw is a hash of a position. Each run of a block or expression begins at a position that
//! follows from its agent, its place in the chart and how often it has run, so that no draw shifts
//! another, and all that has to be stored is a count.

use core::cell::Cell;
use core::convert::Infallible;

use rand::TryRng;
use rand::rand_core::utils::fill_bytes_via_next_word;
use statechart_macros::inlined;

use super::{ErrorKind, ziggurat};

/// From one draw to the next: SplitMix64's own step, 2^64 over the golden ratio.
const DRAW_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// From one run to the next, and from one offspring to the next: 2^64 over the plastic number and
/// over its square. No small multiples of the three steps coincide.
const RUN_STEP: u64 = 0xc13f_a9a9_02a6_328f;
const OFFSPRING_STEP: u64 = 0x91e1_0da5_c79e_7b1d;

/// SplitMix64's output function. No two words give the same.
#[inlined]
const fn mix(word: u64) -> u64 {
    let once = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let twice = (once ^ once >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    twice ^ twice >> 31
}

/// What all the streams of one agent, process or closure are derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StreamKey(pub u64);

#[inlined]
impl StreamKey {
    pub const fn from_seed(seed: u64) -> Self {
        Self(0).derive(seed)
    }

    /// Another key. Every bit of this key and of the number affects every bit of it.
    pub const fn derive(self, number: u64) -> Self {
        Self(mix((self.0 ^ mix(number.wrapping_add(DRAW_STEP))).wrapping_add(DRAW_STEP)))
    }

    /// The key itself as a draw of a whole number below `count`.
    #[cfg(feature = "model")]
    pub const fn below(self, count: u32) -> u32 {
        ((self.0 as u128 * count as u128) >> 64) as u32
    }

    /// The stream for code that has run `runs` times before. `site` is a hash of where it stands.
    pub fn stream(self, site: u64, runs: u64) -> Stream {
        Stream::at(self.0.wrapping_add(site).wrapping_add(runs.wrapping_mul(RUN_STEP)))
    }
}

/// The draws of one run of a block, or of one process.
#[derive(Clone)]
pub(crate) struct Stream {
    start: Cell<u64>,
    position: Cell<u64>,
    offspring: Cell<u64>,
}

#[inlined]
impl Stream {
    fn at(start: u64) -> Self {
        Self { start: Cell::new(start), position: Cell::new(start), offspring: Cell::new(start) }
    }

    /// For code that cannot draw.
    pub fn unused() -> Self {
        Self::at(0)
    }

    pub fn has_drawn(&self) -> bool {
        self.position.get() != self.start.get()
    }

    fn next_word(&self) -> u64 {
        self.position.update(|position| position.wrapping_add(DRAW_STEP));
        mix(self.position.get())
    }
}

#[cfg(feature = "model")]
#[inlined]
impl Stream {
    /// For an owner that has only this one.
    pub fn new(key: StreamKey) -> Self {
        Self::at(key.0)
    }

    /// Passes to another owner.
    #[cfg(feature = "process")]
    pub fn restart(&self, key: StreamKey) {
        [&self.start, &self.position, &self.offspring].into_iter().for_each(|at| at.set(key.0));
    }

    /// The key of the next agent or process that the owner spawns. It uses up no draw.
    pub fn offspring(&self) -> StreamKey {
        self.offspring.update(|position| position.wrapping_add(OFFSPRING_STEP));
        StreamKey(mix(self.offspring.get()))
    }

    /// Goes on from somewhere else, which depends on the salt.
    pub fn reseed(&self, salt: StreamKey) {
        self.position.update(|position| salt.derive(position).0);
        self.offspring.update(|position| salt.derive(!position).0);
    }

    /// A copy that is so many draws further on.
    pub fn after(&self, draws: u64) -> Self {
        Self::at(self.position.get().wrapping_add(draws.wrapping_mul(DRAW_STEP)))
    }

    /// How far it has got. A stream that begins so much later goes on from here.
    pub fn progress(&self) -> u64 {
        self.position.get().wrapping_sub(self.start.get())
    }
}

/// The caller's own random stream as a `rand` generator, for shuffles and other `rand` calls.
#[derive(Clone, Copy)]
pub struct Dice<'a>(pub(crate) &'a Stream);

#[inlined]
impl Dice<'_> {
    /// An exponential draw with mean 1.
    pub(crate) fn unit_exponential(self) -> f64 {
        let word = self.0.next_word();
        ziggurat::common_case(word).unwrap_or_else(|| {
            core::hint::cold_path();
            // Handing over a copy lets the stream itself stay in registers.
            let (draw, position) = rare_exponential(word, self.0.position.get());
            self.0.position.set(position);
            draw
        })
    }

    /// The time to the next firing at a rate that is zero or more.
    pub(crate) fn wait_at(self, rate: f64) -> f64 {
        if rate > 0.0 { self.unit_exponential() / rate } else { f64::INFINITY }
    }

    /// A whole number below `count`, each as likely as another to within one part in 2^32.
    #[cfg(feature = "model")]
    pub(crate) fn below(self, count: u32) -> u32 {
        StreamKey(self.0.next_word()).below(count)
    }

    /// Two numbers from one word, each pair as likely as another to within their product in 2^64.
    #[cfg(feature = "model")]
    pub(crate) fn two_below(self, first: u32, second: u32) -> (u32, u32) {
        let product = u128::from(self.0.next_word()) * u128::from(first);
        ((product >> 64) as u32, ((u128::from(product as u64) * u128::from(second)) >> 64) as u32)
    }

    /// The same for numbers below `count`, `count - 1` and so on.
    #[cfg(feature = "model")]
    pub(crate) fn falling_below<const N: usize>(self, count: u32) -> [u32; N] {
        let mut word = self.0.next_word();
        core::array::from_fn(|place| {
            let product = u128::from(word) * u128::from(count - place as u32);
            word = product as u64;
            (product >> 64) as u32
        })
    }

    /// Takes one draw, for a stream to hand to code that is not inlined. The caller's own can then
    /// stay in registers.
    #[cfg(feature = "space")]
    pub(crate) fn fork(self) -> StreamKey {
        StreamKey(self.0.next_word())
    }

    /// One of the items, unless there are none.
    #[cfg(feature = "space")]
    pub(crate) fn choose<T>(self, items: &[T]) -> Option<&T> {
        items.get(self.below(items.len() as u32) as usize)
    }

    pub(crate) fn exponential(self, mean: f64, fail: impl FnOnce(ErrorKind)) -> f64 {
        if mean > 0.0 {
            return mean * self.unit_exponential();
        }
        fail(ErrorKind::bad_call("exponential", &[mean], "`exponential` needs a positive mean"));
        1.0
    }

    pub(crate) fn uniform(self, low: f64, high: f64, fail: impl FnOnce(ErrorKind)) -> f64 {
        let share = ziggurat::share(self.0.next_word());
        if low <= high && (high - low).is_finite() {
            let draw = low + (high - low) * share;
            return if draw < high { draw } else { low };
        }
        let rule = "`uniform` needs finite bounds with the lower first";
        fail(ErrorKind::bad_call("uniform", &[low, high], rule));
        share
    }

    pub(crate) fn chance(self, probability: f64, fail: impl FnOnce(ErrorKind)) -> bool {
        // Whole numbers decide sooner than floats would, which counts where a branch follows. The
        // bits of a number from 1 to 2 are those of 1 plus its fraction in units of 2^-52.
        let (draw, one) = (self.0.next_word() >> 12, 1.0_f64.to_bits());
        if probability.to_bits() <= one {
            return draw + one < (1.0 + probability).to_bits();
        }
        core::hint::cold_path();
        if probability == -0.0 {
            return false;
        }
        let rule = "`chance` needs a probability from 0 to 1";
        fail(ErrorKind::bad_call("chance", &[probability], rule));
        draw % 2 == 0
    }
}

#[inline(never)]
fn rare_exponential(word: u64, position: u64) -> (f64, u64) {
    let stream = Stream::at(position);
    (ziggurat::any_case(word, || stream.next_word()), stream.position.get())
}

#[inlined]
impl TryRng for Dice<'_> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.0.next_word() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.next_word())
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::SplitMix64;

    use super::{Dice, Stream};

    #[test]
    fn a_stream_gives_what_the_reference_gives() {
        for start in [0, 1, 7, u64::MAX] {
            let stream = Stream::at(start);
            let mut reference = SplitMix64::seed_from_u64(start);
            for _ in 0..1000 {
                assert_eq!(Dice(&stream).next_u64(), reference.next_u64());
            }
        }
    }

    #[test]
    fn exponential_draws_fall_into_equally_likely_classes_equally_often() {
        const CLASSES: usize = 1000;
        const DRAWS: usize = 2_000_000;
        let (stream, mut counts, mut far) = (Stream::at(1), [0.0_f64; CLASSES], 0);
        for _ in 0..DRAWS {
            let draw = Dice(&stream).unit_exponential();
            counts[((1.0 - (-draw).exp()) * CLASSES as f64) as usize] += 1.0;
            far += u32::from(draw > 9.0);
        }
        let expected = (DRAWS / CLASSES) as f64;
        let chi_square: f64 =
            counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
        // Four standard deviations around 999, and around the 247 draws that should lie past 9.
        assert!((820.0..1178.0).contains(&chi_square), "{chi_square}");
        assert!((184..310).contains(&far), "{far}");
    }
}
