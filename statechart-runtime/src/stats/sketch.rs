//! Values rounded to eight significant bits, each with its total weight, to read percentiles from.
//!
//! Rounding is done on the bits of an `f64`, so it needs no range in advance, keeps whole numbers up
//! to 256, and is the same on every machine.

use alloc::vec::Vec;

use crate::storage::Map;

/// Of the 52 bits of a fraction, seven are kept.
const DROPPED_BITS: u32 = 45;

/// A rounded value. The order is that of the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Bucket(i32);

impl Bucket {
    fn of(value: f64) -> Self {
        let size = ((value.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS) as i32;
        Self(if value < 0.0 { -size } else { size })
    }

    fn value(self) -> f64 {
        f64::from_bits(u64::from(self.0.unsigned_abs()) << DROPPED_BITS).copysign(self.0.into())
    }
}

/// A sketch that is still being added to.
#[derive(Clone, Default)]
pub(super) struct SketchBuilder {
    weights: Map<Bucket, f64>,
    count: u64,
    is_rounded: bool,
}

/// The observations of one run, or of several together.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sketch {
    /// In order.
    buckets: Vec<(Bucket, f64)>,
    /// How many observations there were, whatever their weights.
    pub count: u64,
    /// Whether rounding has changed any.
    is_rounded: bool,
    /// The least and the greatest, exactly.
    extremes: Option<(f64, f64)>,
}

impl SketchBuilder {
    pub fn add(&mut self, value: f64, weight: f64) {
        let bucket = Bucket::of(value);
        *self.weights.entry(bucket).or_default() += weight;
        self.count += 1;
        self.is_rounded |= bucket.value() != value;
    }

    pub fn build(&self, extremes: Option<(f64, f64)>) -> Sketch {
        let mut buckets: Vec<_> = self.weights.iter().map(|(&at, &weight)| (at, weight)).collect();
        buckets.sort_unstable_by_key(|&(bucket, _)| bucket);
        Sketch { buckets, count: self.count, is_rounded: self.is_rounded, extremes }
    }
}

impl Sketch {
    /// The sketch of all their observations. The same sketches in the same order give the same bits.
    pub fn merge<'a>(sketches: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut all, mut extremes) = (SketchBuilder::default(), None);
        for sketch in sketches {
            for &(bucket, weight) in &sketch.buckets {
                *all.weights.entry(bucket).or_default() += weight;
            }
            all.count = all.count.saturating_add(sketch.count);
            all.is_rounded |= sketch.is_rounded;
            let both = extremes.into_iter().chain(sketch.extremes);
            extremes = both.reduce(|a: (f64, f64), b| (a.0.min(b.0), a.1.max(b.1)));
        }
        all.build(extremes)
    }

    /// The least value with this share of the weight at or below it. `None` if there is none.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let (least, greatest) = self.extremes?;
        // Nine tenths of ten observations are nine, however the product is rounded.
        let mut missing = share * self.weight() * (1.0 - 1e-12);
        let reached = self.buckets.iter().find(|&&(_, weight)| {
            missing -= weight;
            missing <= 0.0
        });
        Some(reached.map_or(greatest, |(bucket, _)| bucket.value().max(least).min(greatest)))
    }

    /// How far rounding can have moved a quantile that has this value.
    pub fn error_at(&self, value: f64) -> f64 {
        let range = self.extremes.map_or(0.0, |(least, greatest)| greatest - least);
        if self.is_rounded { range.min(value.abs() / 256.0) } else { 0.0 }
    }

    /// That of all observations.
    pub fn weight(&self) -> f64 {
        self.buckets.iter().map(|(_, weight)| weight).sum()
    }

    /// The weight below a quantile, and that at or below it.
    pub fn weights_up_to(&self, quantile: f64) -> [f64; 2] {
        let own = Bucket::of(quantile);
        [own, Bucket(own.0 + 1)].map(|end| {
            self.buckets.iter().take_while(|(bucket, _)| *bucket < end).map(|one| one.1).sum()
        })
    }

    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        2 * self.buckets.len()
    }
}
