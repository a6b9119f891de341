//! Chooses how long a tick of the calendar is.
//!
//! The calendar counts the work that it would not have done if it were well tuned. A review costs
//! time in proportion to the entries, and only takes place once as much has been wasted.

use alloc::vec::Vec;

use super::{Calendar, SLOTS};

/// Few enough that most entries have a slot to themselves. Many enough that the ends of all buckets
/// fit in the cache.
const MOST_PER_BUCKET: usize = SLOTS / 6;
/// Below this, one sorted list is as fast as anything.
pub(super) const FEWEST_WORTH_TUNING: usize = 4;
const SAMPLES: usize = 256;
const LEAST_PATIENCE: usize = 128;

/// Floats around this one are whole numbers, so adding it and reading the bits counts whole ticks
/// at less cost than a cast. Far from the origin, ticks merely become longer.
const WHOLE: f64 = (3_u64 << 51) as f64;
pub(super) const FIRST_TICK: i64 = WHOLE.to_bits() as i64;

#[derive(Clone)]
pub(super) struct Tuning {
    origin: f64,
    /// Zero until tuned, which puts everything into the first tick.
    ticks_per_unit: f64,
    /// How much more may be wasted before a review.
    patience: isize,
    /// The number of entries that brings on a review.
    room: usize,
    /// How many entries had been popped at the last review, and the time of the last of them.
    earlier_pops: usize,
    first_pop: f64,
    last_pop: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            origin: 0.0,
            ticks_per_unit: 0.0,
            patience: LEAST_PATIENCE as isize,
            room: 2 * LEAST_PATIENCE,
            earlier_pops: 0,
            first_pop: 0.0,
            last_pop: 0.0,
        }
    }
}

impl Tuning {
    /// Never decreases with `time`, which is all that the order of entries relies on.
    #[inline(always)]
    pub fn tick(&self, time: f64) -> i64 {
        ((time - self.origin) * self.ticks_per_unit + WHOLE).to_bits() as i64
    }

    /// Every entry is then in the first tick, which has always been reached.
    #[cfg(any(test, feature = "process"))]
    #[inline]
    pub fn is_off(&self) -> bool {
        self.ticks_per_unit.to_bits() == 0
    }

    #[inline]
    pub fn waste(&mut self, work: usize) {
        self.patience -= work as isize;
    }

    #[inline]
    pub fn note_pop(&mut self, time: f64) {
        self.last_pop = time;
    }

    #[inline]
    pub fn is_wasteful(&self) -> bool {
        self.patience < 0
    }

    #[inline]
    pub fn is_outgrown(&self, len: usize) -> bool {
        len > self.room
    }
}

impl Calendar {
    #[cold]
    pub(super) fn review(&mut self) {
        let rate = self.observed_rate().or_else(|| self.expected_rate());
        let wanted =
            rate.map_or(0.0, |rate| rate * SLOTS as f64 / entries_per_bucket(self.len()) as f64);
        let buckets = (self.len() / 32 + 16).next_power_of_two();

        let (len, position, tuning) = (self.len(), self.position(), &mut self.tuning);
        tuning.patience = (2 * len + LEAST_PATIENCE) as isize;
        tuning.room = 4 * len + 2 * LEAST_PATIENCE;
        (tuning.earlier_pops, tuning.first_pop) = (self.popped, tuning.last_pop);

        let now = tuning.ticks_per_unit;
        let is_close = wanted <= 1.5 * now && now <= 1.5 * wanted;
        // A look ahead can leave the position far beyond the clock, and all new entries late.
        let is_adrift = position.saturating_sub(tuning.tick(tuning.last_pop)) > SLOTS as i64
            || position - FIRST_TICK > 1 << 50;
        if is_close && !is_adrift && (wanted == 0.0 || 2 * self.wheel.buckets() >= buckets) {
            return;
        }
        let earliest = self.iter().map(|entry| entry.time).reduce(f64::min);
        self.tuning.origin = earliest.unwrap_or(self.tuning.last_pop);
        self.tuning.ticks_per_unit = wanted;
        self.move_to(FIRST_TICK);
        self.rebuild(buckets, |_| true);
    }

    /// Entries per unit of time, if enough have been popped to tell.
    fn observed_rate(&self) -> Option<f64> {
        let tuning = &self.tuning;
        let pops = self.popped.wrapping_sub(tuning.earlier_pops);
        let rate = pops as f64 / (tuning.last_pop - tuning.first_pop);
        let is_telling = pops > (self.len() / 4).max(16);
        (is_telling && self.len() >= FEWEST_WORTH_TUNING && is_usable(rate)).then_some(rate)
    }

    /// Entries per unit of time among the earliest quarter, which far outliers do not affect.
    fn expected_rate(&self) -> Option<f64> {
        if self.len() < FEWEST_WORTH_TUNING {
            return None;
        }
        let step = self.len().div_ceil(SAMPLES);
        let mut times: Vec<f64> = self.iter().step_by(step).map(|entry| entry.time).collect();
        times.sort_unstable_by(f64::total_cmp);
        let rates = times.iter().enumerate().skip(times.len() / 4);
        let mut rates = rates.map(|(rank, time)| (rank * step) as f64 / (time - times[0]));
        rates.find(|&rate| is_usable(rate))
    }
}

/// The processor can only foresee whether a new entry goes into the present bucket if nearly all do,
/// or nearly none. Fuller buckets mean more shared slots, which only pays when there are very many.
fn entries_per_bucket(len: usize) -> usize {
    match len {
        ..64 => MOST_PER_BUCKET,
        64..340 => 52,
        _ => (len / 24).clamp(48, (len / 256).clamp(256, MOST_PER_BUCKET)),
    }
}

fn is_usable(rate: f64) -> bool {
    rate > 0.0 && rate < 1e300
}
