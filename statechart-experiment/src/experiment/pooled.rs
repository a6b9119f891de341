//! Shares and percentiles, which pool the observations of all replications.
//!
//! A mean of each replication's own would be biased. The jackknife gives each replication a
//! pseudo-value instead, which intervals, differences and searches can use like any other value.

use statechart_runtime::experiment_support::{Contribution, Name, Rows, Sketch, Slot};

use super::estimate::{Estimator, mean};

/// The pseudo-values of a pooled statistic.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pooled {
    /// The statistic of all observations together, which is the mean of the values.
    pub whole: Option<f64>,
    /// One for each replication.
    pub values: Vec<Option<f64>>,
    /// How far the sketch may have moved it. Infinite if there are too few observations to say how
    /// uncertain it is.
    pub error: f64,
}

impl Pooled {
    /// `None` for a statistic that is not pooled.
    pub fn of(
        rows: &Rows<'_>,
        name: Name<'_>,
        slot: &Slot,
        estimator: &mut Estimator,
    ) -> Option<Self> {
        slot.pool?;
        let rows = rows.contributions(name);
        Some(match rows.iter().flatten().next()? {
            Contribution::Ratio { .. } => Self::ratio(
                rows.iter()
                    .map(|row| match (*row)? {
                        Contribution::Ratio { sum, weight } => Some((sum, weight)),
                        Contribution::Quantile { .. } => None,
                    })
                    .collect(),
            ),
            &Contribution::Quantile { share, .. } => {
                let sketches = rows.iter().map(|row| match (*row)? {
                    Contribution::Quantile { sketch, .. } => Some(sketch),
                    Contribution::Ratio { .. } => None,
                });
                Self::quantile(share, &sketches.collect::<Vec<_>>(), estimator)
            }
        })
    }

    fn absent(replications: usize) -> Self {
        Self { whole: None, values: vec![None; replications], error: f64::INFINITY }
    }

    /// Each row has a sum and a weight.
    fn ratio(rows: Vec<Option<(f64, f64)>>) -> Self {
        let present = rows.iter().flatten();
        let (sum, weight) =
            present.clone().fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        let (whole, others) = (sum / weight, present.clone().count() as f64 - 1.0);
        if weight <= 0.0 {
            return Self::absent(rows.len());
        } else if present.clone().any(|one| one.1 >= weight) {
            // Without the one replication that has observed it, there would be nothing.
            let values = rows.iter().map(|row| row.map(|_| whole)).collect();
            return Self { whole: Some(whole), values, error: f64::INFINITY };
        }
        // How far leaving a replication out lowers the whole, times the number of the others.
        let pull = |one: &(f64, f64)| others * (one.0 - whole * one.1) / (weight - one.1);
        let centre = mean(present.map(pull)).unwrap_or(0.0);
        let values = rows.iter().map(|row| Some(whole + (pull(row.as_ref()?) - centre))).collect();
        Self { whole: Some(whole), values, error: 0.0 }
    }

    /// The jackknife fails on a quantile itself, which moves in steps. So it is applied to the share
    /// below the quantile, whose interval is then read back as quantiles (Woodruff's method).
    fn quantile(share: f64, sketches: &[Option<&Sketch>], estimator: &mut Estimator) -> Self {
        let all = Sketch::merge(sketches.iter().flatten().copied());
        let Some(whole) = all.quantile(share) else { return Self::absent(sketches.len()) };
        // Where many values are equal, the edge of their step that is nearer decides.
        let [below, up_to] = all.weights_up_to(whole).map(|weight| weight / all.weight());
        let edge = usize::from(up_to - share < share - below && up_to < 1.0 || below == 0.0);
        let row = |sketch: &Sketch| (sketch.weights_up_to(whole)[edge], sketch.weight());
        let shares = Self::ratio(sketches.iter().map(|sketch| sketch.map(row)).collect());
        let margin = estimator.estimate(&shares.values).half_width.unwrap_or(0.0);
        let ends =
            [share - margin, share + margin].map(|share| all.quantile(share).unwrap_or(whole));
        let slope =
            if margin > 0.0 { (whole - ends[0]).max(ends[1] - whole) / margin } else { 0.0 };
        let centre = shares.whole.unwrap_or(share);
        let values =
            shares.values.iter().map(|&one| Some(whole - slope * (one? - centre))).collect();
        // With few observations, the truth may well lie beyond them all.
        let is_bracketed = share.max(1.0 - share).powf(all.count as f64) <= estimator.risk() / 2.0;
        let error = if is_bracketed { shares.error + all.error_at(whole) } else { f64::INFINITY };
        Self { whole: Some(whole), values, error }
    }
}
