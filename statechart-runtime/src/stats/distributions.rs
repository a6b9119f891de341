//! A model's calls that ask for more than a mean: percentiles, shares, histograms and periods.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::breakdown::{Breakdown, Histogram, Periods};
use super::measures::{Distributed, foreign_handle};
use crate::{ErrorKind, Model};

/// Each bin and period is a statistic of every replication.
const MOST_PARTS: u32 = 1_000;

/// Each of these comes before the first value, or is an error. A level's values count by their time.
impl<W: 'static> Model<W> {
    /// Asks for percentiles, from over 0 to under 100: `[90.0]` gives `time in system p90`.
    /// They are right to within 0.4%, and exact for whole numbers up to 256.
    pub fn percentiles(&mut self, of: impl Distributed, percents: impl IntoIterator<Item = f64>) {
        for percent in percents {
            if !(percent > 0.0 && percent < 100.0) {
                return self
                    .refuse(format!("a percentile lies between 0 and 100, not at {percent}"));
            }
            self.break_down(of, |all| {
                if !all.percents.contains(&percent) {
                    all.percents.push(percent);
                }
            });
        }
    }

    /// Asks for the exact share of the values that are less than `limit`, as `wait share below 30`.
    pub fn share_below(&mut self, of: impl Distributed, limit: f64) {
        if !limit.is_finite() {
            return self.refuse(format!("`share_below` needs a finite limit, not {limit}"));
        }
        self.break_down(of, |all| {
            if all.limits.iter().all(|known| known.0 != limit) {
                all.limits.push((limit, 0.0));
            }
        });
    }

    /// Asks for the shares of up to 1,000 equal bins, as `wait histogram 0 to 5`, and for those below
    /// and above the range. A bin includes its lower edge. It replaces any earlier histogram.
    pub fn histogram(&mut self, of: impl Distributed, range: Range<f64>, bins: u32) {
        let Range { start, end } = range;
        let edge = |at| {
            let edge = (start * f64::from(bins - at) + end * f64::from(at)) / f64::from(bins);
            // The edge that is named 0.3 has to be 0.3, and not its neighbour.
            format!("{edge:.13e}").parse().unwrap_or(edge)
        };
        let edges: Vec<f64> = (0..=bins.min(MOST_PARTS)).map(edge).collect();
        let are_apart =
            edges.iter().all(|edge| edge.is_finite()) && edges.is_sorted_by(|a, b| a < b);
        if bins > MOST_PARTS || !are_apart {
            return self.refuse(format!(
                "a histogram needs a finite, rising range and 1 to {MOST_PARTS} bins, not {range:?} and {bins}"
            ));
        }
        self.break_down(of, |all| all.histogram = Some(Histogram::new(edges.clone())));
    }

    /// Asks for the mean in each of up to 1,000 periods that begin at time 0 and repeat. In minutes,
    /// `(60.0, 24)` are the hours of the day, and `wait in period 8` is from 8:00 to 9:00.
    /// It replaces any earlier periods.
    pub fn by_period(&mut self, of: impl Distributed, length: f64, count: u32) {
        if !(length > 0.0 && length.is_finite() && (1..=MOST_PARTS).contains(&count)) {
            return self.refuse(format!(
                "`by_period` needs a positive length and 1 to {MOST_PARTS} periods, not {length} and {count}"
            ));
        }
        self.break_down(of, |all| all.periods = Some(Periods::new(length, count as usize)));
    }

    fn break_down(&mut self, of: impl Distributed, ask: impl Fn(&mut Breakdown)) {
        let state = &mut self.sim.state;
        let (now, position) = (state.now(), of.handle().position_in(state));
        let accumulator =
            position.and_then(|at| state.extensions.recorder.accumulators.get_mut(at));
        if let Err(bad) =
            accumulator.ok_or_else(foreign_handle).and_then(|one| one.break_down(now, ask))
        {
            state.fail(None, bad);
        }
    }

    fn refuse(&self, text: String) {
        self.sim.state.fail(None, ErrorKind::BadArgument(text));
    }
}
