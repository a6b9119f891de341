//! Means with Student-t intervals.

use std::collections::BTreeMap;
use std::fmt;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Two values closer than this fraction of their size differ by rounding alone.
pub(super) const ROUNDING: f64 = 1e-12;

/// Cochran's rule: Student's interval holds from this many replications times the squared skewness.
/// For a rare event that comes to seeing it about so many times.
const COCHRAN: f64 = 25.0;

/// From here on statrs loses digits, and two terms of the series about the normal lose none.
const MANY_DEGREES: f64 = 10_000.0;

/// The mean of a statistic over replications, with its confidence interval.
///
/// For a percentile, a share, a bin or a period, it is that of all their observations together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Estimate {
    /// How many replications observed it.
    pub replications: u64,
    /// `None` if none did.
    pub mean: Option<f64>,
    /// Half the width of the interval around the mean. `None` if fewer than two did, or if a
    /// percentile has too few observations beyond it.
    pub half_width: Option<f64>,
    /// The sample standard deviation between replications. `None` if fewer than two did.
    pub std_dev: Option<f64>,
}

impl Estimate {
    /// Whether there is an interval, and `value` lies in it.
    pub fn covers(&self, value: f64) -> bool {
        let interval = self.mean.zip(self.half_width);
        interval.is_some_and(|(mean, half_width)| (value - mean).abs() <= half_width)
    }

    /// With an error that more replications would not lessen. An infinite one leaves no interval.
    pub(super) fn widened(self, error: f64) -> Self {
        let half_width = self.half_width.filter(|_| error.is_finite()).map(|half| half + error);
        Self { half_width, ..self }
    }

    pub(super) fn is_finite(&self) -> bool {
        [self.mean, self.half_width].into_iter().flatten().all(f64::is_finite)
    }

    /// The mean and the half-width as text, with as many digits as the interval supports.
    pub(crate) fn rounded(&self) -> (String, String) {
        let Some(mean) = self.mean else {
            return ("absent".into(), "".into());
        };
        // An interval that is only rounding error says nothing about the digits.
        let half_width =
            self.half_width.map(|half| if half > mean.abs() * ROUNDING { half } else { 0.0 });
        let magnitude = |number: f64| number.abs().log10().floor() as i32;
        let decimals = match half_width {
            Some(half) if half > 0.0 => 1 - magnitude(half),
            _ if mean.fract() == 0.0 => 0,
            _ => 5 - magnitude(mean),
        };
        let text = |number: f64| match usize::try_from(decimals).unwrap_or(0) {
            decimals @ ..=9 if number.abs() < 1e15 => format!("{number:.decimals$}"),
            _ => format!("{number:.4e}"),
        };
        let half_text = |half| if half == 0.0 { "0".into() } else { text(half) };
        (text(mean), half_width.map(half_text).unwrap_or_default())
    }
}

/// As in `6.02 ± 0.14`, or `absent`.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rounded() {
            (mean, half_width) if half_width.is_empty() => f.pad(&mean),
            (mean, half_width) => f.pad(&format!("{mean} ± {half_width}")),
        }
    }
}

/// Makes estimates at one level of confidence.
pub(crate) struct Estimator {
    confidence: f64,
    /// By number of replications.
    quantiles: BTreeMap<u64, f64>,
}

impl Estimator {
    pub fn new(confidence: f64) -> Self {
        Self { confidence, quantiles: BTreeMap::new() }
    }

    /// The chance that an interval misses the truth.
    pub fn risk(&self) -> f64 {
        1.0 - self.confidence
    }

    pub fn estimate(&mut self, values: &[Option<f64>]) -> Estimate {
        let observed = values.iter().flatten().copied();
        let (replications, mean) = (observed.clone().count() as u64, mean(observed.clone()));
        let std_dev = mean.filter(|_| replications > 1).map(|mean| {
            let squares = |scale: f64| {
                let deviations = observed.clone().map(|value| (value - mean) * scale);
                deviations.map(|deviation| deviation * deviation).sum::<f64>()
            };
            // The squares of tiny deviations vanish, which would pass for an exact answer.
            let (squares, scale) = match squares(1.0) {
                ..1e-290 => (squares(1e170), 1e170),
                squares => (squares, 1.0),
            };
            (squares / (replications - 1) as f64).sqrt() / scale
        });
        let half_width = std_dev.map(|std_dev| {
            let quantile = self.quantiles.entry(replications);
            let quantile =
                quantile.or_insert_with(|| student(self.confidence, (replications - 1) as f64));
            *quantile * std_dev / (replications as f64).sqrt()
        });
        Estimate { replications, mean, half_width, std_dev }
    }
}

/// Sums the distances from the first value, so that equal values give exactly that value.
pub(super) fn mean(mut values: impl Iterator<Item = f64>) -> Option<f64> {
    let first = values.next()?;
    let add = |(sum, count), value: f64| (sum + (value - first), count + 1.0);
    let (sum, count) = values.fold((0.0, 1.0), add);
    Some(first + sum / count)
}

/// How many values as skewed as these it takes for their mean to be near normal. `None` if they do
/// not vary.
pub(super) fn replications_for_skew(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let (centre, count) = (mean(values.clone())?, values.clone().count() as f64);
    let deviations = values.map(|value| value - centre);
    let widest = deviations.clone().fold(0.0, |widest, deviation| deviation.abs().max(widest));
    // Scaled, their cubes neither overflow nor vanish.
    let moment =
        |power| deviations.clone().map(|one| (one / widest).powi(power)).sum::<f64>() / count;
    (widest > ROUNDING * centre.abs()).then(|| COCHRAN * moment(3).powi(2) / moment(2).powi(3))
}

/// The two-sided critical value of Student's t.
pub(super) fn student(confidence: f64, degrees: f64) -> f64 {
    let below = 0.5 + confidence / 2.0;
    match StudentsT::new(0.0, 1.0, degrees) {
        Ok(student) if degrees < MANY_DEGREES => student.inverse_cdf(below),
        _ => {
            let z = Normal::standard().inverse_cdf(below);
            let square = z * z;
            let first = z * (square + 1.0) / 4.0;
            let second = z * ((5.0 * square + 16.0) * square + 3.0) / 96.0;
            z + (first + second / degrees) / degrees
        }
    }
}
