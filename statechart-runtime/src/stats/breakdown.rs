//! What a tally or level keeps on request, beside its mean: a sketch, shares, bins and periods.

use alloc::vec;
use alloc::vec::Vec;

use super::sketch::SketchBuilder;

#[derive(Clone, Default)]
pub(super) struct Breakdown {
    pub percents: Vec<f64>,
    /// It is fed only if there are `percents`.
    pub sketch: SketchBuilder,
    /// Each limit, and the weight below it.
    pub limits: Vec<(f64, f64)>,
    pub histogram: Option<Histogram>,
    pub periods: Option<Periods>,
    /// The number of observations, or for a level the time.
    pub weight: f64,
}

#[derive(Clone)]
pub(super) struct Histogram {
    pub edges: Vec<f64>,
    /// Below the first edge, and then from each edge to the next or on.
    pub weights: Vec<f64>,
}

/// Equal periods that begin at time 0 and repeat.
#[derive(Clone)]
pub(super) struct Periods {
    pub length: f64,
    /// For each, the weighted sum and the weight.
    pub totals: Vec<(f64, f64)>,
}

impl Breakdown {
    pub fn observe(&mut self, value: f64, now: f64) {
        self.add(value, 1.0);
        if let Some(periods) = &mut self.periods {
            periods.add(periods.number_at(now), value, 1.0);
        }
    }

    /// A level has had this value from one time to a later one.
    pub fn observe_spell(&mut self, value: f64, from: f64, to: f64) {
        self.add(value, to - from);
        if let Some(periods) = &mut self.periods {
            let (first, count) = (periods.number_at(from), periods.totals.len());
            for number in (first..=periods.number_at(to)).take(count) {
                let time = periods.time_in(number, to) - periods.time_in(number, from);
                periods.add(number, value, time.max(0.0));
            }
        }
    }

    fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        if !self.percents.is_empty() {
            self.sketch.add(value, weight);
        }
        for (_, below) in self.limits.iter_mut().filter(|(limit, _)| value < *limit) {
            *below += weight;
        }
        if let Some(Histogram { edges, weights }) = &mut self.histogram {
            weights[edges.partition_point(|&edge| edge <= value)] += weight;
        }
    }
}

impl Histogram {
    pub fn new(edges: Vec<f64>) -> Self {
        Self { weights: vec![0.0; edges.len() + 1], edges }
    }
}

impl Periods {
    pub fn new(length: f64, count: usize) -> Self {
        Self { length, totals: vec![(0.0, 0.0); count] }
    }

    /// How many have passed. Three of 0.1 have at 0.3, although the quotient is just under 3.
    fn number_at(&self, time: f64) -> u64 {
        (time / self.length * (1.0 + 4.0 * f64::EPSILON)) as u64
    }

    fn place(&self, number: u64) -> usize {
        (number % self.totals.len() as u64) as usize
    }

    fn add(&mut self, number: u64, value: f64, weight: f64) {
        let place = self.place(number);
        let (sum, total) = &mut self.totals[place];
        (*sum, *total) = (*sum + value * weight, *total + weight);
    }

    /// How much of the time from 0 to `end` lies in a period and its repeats.
    fn time_in(&self, number: u64, end: f64) -> f64 {
        let (count, last) = (self.totals.len() as u64, self.number_at(end));
        let whole = last / count + u64::from(self.place(number) < self.place(last));
        let is_running = self.place(number) == self.place(last);
        let begun = if is_running { (end - last as f64 * self.length).max(0.0) } else { 0.0 };
        whole as f64 * self.length + begun
    }
}
