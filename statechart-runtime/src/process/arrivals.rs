//! Processes that start at random intervals.

use alloc::boxed::Box;
use core::panic::Location;

use rand::distr::Distribution;

use super::{Process, Scheduler};
use crate::sim::{Dice, ErrorKind, Model};

type Gap = Box<dyn Fn(Dice<'_>, &Scheduler) -> f64>;

/// When customers arrive, for [`Model::arrivals`]. The first comes one gap after the start.
#[must_use = "nobody arrives until this is given to `Model::arrivals`"]
pub struct Arrivals {
    gap: Gap,
    count: u64,
    last_time: f64,
}

impl Arrivals {
    /// Exponential gaps with this mean, which is a Poisson process.
    pub fn exponential(mean_gap: f64) -> Self {
        Self::new(Box::new(move |dice, scheduler| {
            dice.exponential(mean_gap, |bad| scheduler.fail(bad))
        }))
    }

    /// Gaps from any `rand_distr` distribution.
    pub fn with_gaps(gaps: impl Distribution<f64> + 'static) -> Self {
        Self::new(Box::new(move |mut dice, _| gaps.sample(&mut dice)))
    }

    fn new(gap: Gap) -> Self {
        Self { gap, count: u64::MAX, last_time: f64::INFINITY }
    }

    /// Stops after this many.
    pub fn limit(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Lets none arrive after this time.
    pub fn until(self, last_time: f64) -> Self {
        Self { last_time, ..self }
    }
}

impl<W: 'static> Model<W> {
    /// Starts a copy of `customer` as a process at each arrival.
    #[track_caller]
    pub fn arrivals(
        &mut self,
        arrivals: Arrivals,
        customer: impl AsyncFnOnce(&Process<W>) + Clone + 'static,
    ) {
        let origin = Location::caller();
        self.process(async move |p| {
            if arrivals.last_time.is_nan() {
                return p.scheduler.fail(ErrorKind::BadTime(arrivals.last_time));
            }
            for _ in 0..arrivals.count {
                let gap = (arrivals.gap)(p.rng(), &p.scheduler);
                if p.now() + gap > arrivals.last_time {
                    break;
                }
                p.delay(gap).await;
                p.process_from(origin, customer.clone());
            }
        });
    }
}
