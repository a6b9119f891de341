//! The running totals of one tally, level or counter.

use alloc::boxed::Box;
use alloc::format;
use core::cell::{Cell, RefCell};

use super::agent_totals::Gauge;
use super::breakdown::Breakdown;
use super::tree::{MeasureKind, Text};
use crate::ErrorKind;

pub(super) struct Accumulator {
    pub name: Text,
    pub kind: MeasureKind,
    /// A queue feeds it, and reports its mean under a name that has the queue's in front.
    pub is_of_queue: bool,
    pub gauge: Gauge,
    since: Cell<f64>,
    current: Observations,
    /// What `record_value` gave, which a warm-up keeps.
    kept: Observations,
}

#[derive(Clone)]
struct Observations {
    sum: Cell<f64>,
    count: Cell<u64>,
    least: Cell<f64>,
    greatest: Cell<f64>,
    breakdown: Option<Box<RefCell<Breakdown>>>,
}

impl Observations {
    fn new() -> Self {
        Self {
            sum: Cell::default(),
            count: Cell::default(),
            least: Cell::new(f64::INFINITY),
            greatest: Cell::new(f64::NEG_INFINITY),
            breakdown: None,
        }
    }

    #[inline]
    fn include(&self, value: f64, observe: impl FnOnce(&mut Breakdown)) {
        self.least.update(|least| if value < least { value } else { least });
        self.greatest.update(|greatest| if value > greatest { value } else { greatest });
        if let Some(breakdown) = &self.breakdown {
            observe(&mut breakdown.borrow_mut());
        }
    }

    #[inline]
    fn observe(&self, value: f64, now: f64) {
        self.sum.update(|sum| sum + value);
        self.count.update(|count| count + 1);
        self.include(value, |breakdown| breakdown.observe(value, now));
    }

    /// Takes in the present level, unless that has lasted no time.
    #[inline]
    fn end_spell(&self, gauge: &Gauge, now: f64) {
        let (level, since) = (gauge.level(), gauge.since());
        if now > since {
            self.include(level, |breakdown| breakdown.observe_spell(level, since, now));
        }
    }
}

impl Accumulator {
    pub fn new(name: Text, kind: MeasureKind, now: f64) -> Self {
        let (gauge, since) = (Gauge::default(), Cell::new(now));
        gauge.clear(now);
        let (current, kept) = (Observations::new(), Observations::new());
        Self { name, kind, is_of_queue: false, gauge, since, current, kept }
    }

    /// NaN if nothing has been observed.
    pub fn value(&self, now: f64) -> f64 {
        let Observations { sum, count, .. } = &self.current;
        match self.kind {
            MeasureKind::Tally => sum.get() / count.get() as f64,
            MeasureKind::Level => self.gauge.area(now) / (now - self.since.get()),
            MeasureKind::Counter => count.get() as f64,
        }
    }

    /// What a level or counter stands at.
    #[cfg(feature = "replay")]
    pub fn present(&self) -> Option<f64> {
        match self.kind {
            MeasureKind::Tally => None,
            MeasureKind::Level => Some(self.gauge.level()),
            MeasureKind::Counter => Some(self.current.count.get() as f64),
        }
    }

    /// The least and the greatest value up to now, if there was any, and what else has been asked
    /// for. A copy is read, so that reading cannot change how later sums are rounded.
    pub fn distribution(&self, now: f64) -> (Option<(f64, f64)>, Breakdown) {
        let all = self.current.clone();
        if self.kind == MeasureKind::Level {
            all.end_spell(&self.gauge, now);
        }
        let extremes =
            Some((all.least.get(), all.greatest.get())).filter(|(low, high)| low <= high);
        (extremes, all.breakdown.map(|breakdown| breakdown.into_inner()).unwrap_or_default())
    }

    /// Asks for more than the mean, unless it is too late for that to cover all observations.
    pub fn break_down(&mut self, now: f64, ask: impl Fn(&mut Breakdown)) -> Result<(), ErrorKind> {
        let has_lasted = self.kind == MeasureKind::Level && now > self.since.get();
        if has_lasted || self.current.count.get() > 0 {
            return Err(ErrorKind::BadArgument(format!(
                "`{}` has had values already; ask for its percentiles, shares, histogram or \
                 periods straight after making it",
                self.name
            )));
        }
        for observations in [&mut self.current, &mut self.kept] {
            ask(observations.breakdown.get_or_insert_default().get_mut());
        }
        Ok(())
    }

    pub fn has_overflowed(&self, now: f64) -> bool {
        !(self.current.sum.get().is_finite() && self.gauge.area(now).is_finite())
    }

    pub fn clear(&mut self, now: f64) {
        self.gauge.clear(now);
        self.since.set(now);
        self.current = self.kept.clone();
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
    pub fn observe(&self, now: f64, value: f64) -> Result<(), ErrorKind> {
        self.current.observe(self.check(value)?, now);
        Ok(())
    }

    /// Adds an observation that outlasts the warm-up.
    pub fn observe_past_warm_up(&self, now: f64, value: f64) -> Result<(), ErrorKind> {
        self.observe(now, value)?;
        self.kept.observe(value, now);
        Ok(())
    }

    #[inline]
    pub fn set_level(&self, now: f64, level: f64) -> Result<(), ErrorKind> {
        let level = self.check(level)?;
        self.current.end_spell(&self.gauge, now);
        self.gauge.set(now, level);
        Ok(())
    }

    #[inline]
    pub fn increment(&self, by: u64) -> Result<(), ErrorKind> {
        let overflow = || ErrorKind::BadArgument(format!("`{}` has overflowed", self.name));
        let total = self.current.count.get().checked_add(by).ok_or_else(overflow)?;
        self.current.count.set(total);
        Ok(())
    }
}
