//! The running totals of one tally, level or counter.

use alloc::format;
use core::cell::Cell;

use super::agent_totals::Gauge;
use super::tree::{MeasureKind, Text};
use crate::ErrorKind;

pub(super) struct Accumulator {
    pub name: Text,
    pub kind: MeasureKind,
    pub gauge: Gauge,
    since: Cell<f64>,
    sum: Cell<f64>,
    count: Cell<u64>,
    /// The sum and count of what `record_value` gave, which a warm-up keeps.
    kept: Cell<(f64, u64)>,
}

impl Accumulator {
    pub fn new(name: Text, kind: MeasureKind, now: f64) -> Self {
        Self {
            name,
            kind,
            gauge: Gauge::default(),
            since: Cell::new(now),
            sum: Cell::default(),
            count: Cell::default(),
            kept: Cell::default(),
        }
    }

    /// NaN if nothing has been observed.
    pub fn value(&self, now: f64) -> f64 {
        match self.kind {
            MeasureKind::Tally => self.sum.get() / self.count.get() as f64,
            MeasureKind::Level => self.gauge.area(now) / (now - self.since.get()),
            MeasureKind::Counter => self.count.get() as f64,
        }
    }

    pub fn has_overflowed(&self, now: f64) -> bool {
        !(self.sum.get().is_finite() && self.gauge.area(now).is_finite())
    }

    pub fn clear(&self, now: f64) {
        self.gauge.clear(now);
        self.since.set(now);
        let (sum, count) = self.kept.get();
        self.sum.set(sum);
        self.count.set(count);
    }

    #[inline]
    fn check(&self, value: f64) -> Result<f64, ErrorKind> {
        if value.is_finite() {
            return Ok(value);
        }
        let text = format!("`{}` was given {value}, but takes finite numbers", self.name);
        Err(ErrorKind::BadArgument(text))
    }

    #[inline]
    pub fn observe(&self, value: f64) -> Result<(), ErrorKind> {
        self.sum.set(self.sum.get() + self.check(value)?);
        self.count.update(|count| count + 1);
        Ok(())
    }

    /// Adds an observation that outlasts the warm-up.
    pub fn observe_past_warm_up(&self, value: f64) -> Result<(), ErrorKind> {
        self.observe(value)?;
        self.kept.update(|(sum, count)| (sum + value, count + 1));
        Ok(())
    }

    #[inline]
    pub fn set_level(&self, now: f64, level: f64) -> Result<(), ErrorKind> {
        self.gauge.set(now, self.check(level)?);
        Ok(())
    }

    #[inline]
    pub fn increment(&self, by: u64) -> Result<(), ErrorKind> {
        let overflow = || ErrorKind::BadArgument(format!("`{}` has overflowed", self.name));
        let total = self.count.get().checked_add(by).ok_or_else(overflow)?;
        self.count.set(total);
        Ok(())
    }
}
