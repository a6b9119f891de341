//! Times in a file: numbers in its own unit, or as a clock shows them.

use std::time::Duration;

use super::table::Table;

const HOUR: Duration = Duration::from_hours(1);

/// What a time of 1 is in a file, and in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeUnits {
    /// The unit of the file's numbers. A clock time such as `8:30` needs none.
    pub file: Duration,
    /// The unit that the model is given the times in.
    pub model: Duration,
}

impl TimeUnits {
    pub(super) fn check(self) -> Result<Self, String> {
        let is_zero = self.file.is_zero() || self.model.is_zero();
        if is_zero { Err("a unit of time is zero, but must be positive".into()) } else { Ok(self) }
    }

    /// In the model's unit. Multiplying first keeps whole results whole.
    pub(super) fn convert(self, count: f64, unit: Duration) -> f64 {
        if unit == self.model {
            count
        } else {
            count * unit.as_secs_f64() / self.model.as_secs_f64()
        }
    }

    /// A time since the start, which is midnight for a clock time.
    pub(super) fn moment(self, table: &Table, cell: &str) -> Result<f64, String> {
        let lower = cell.to_lowercase();
        let time = if cell.contains(':') || lower.ends_with("am") || lower.ends_with("pm") {
            let seconds = clock_seconds(&lower).ok_or_else(|| {
                format!("`{cell}` is not a clock time such as 8:30, 17:05:30 or 5:05 PM; for another day, count on as in 32:30")
            })?;
            self.convert(seconds, Duration::from_secs(1))
        } else {
            self.convert(table.number(cell)?, self.file)
        };
        if time >= 0.0 && time.is_finite() {
            Ok(time)
        } else {
            Err(format!("`{cell}` is negative or too large for a time"))
        }
    }

    /// A length of time.
    pub(super) fn span(self, table: &Table, cell: &str) -> Result<f64, String> {
        if cell.matches(':').count() == 1 && self.file != HOUR {
            return Err(format!(
                "`{cell}` could be hours and minutes, or minutes and seconds; write {cell}:00 or 0:{cell}"
            ));
        }
        self.moment(table, cell)
    }
}

/// The seconds since midnight of `8:30`, `8:30:15.5`, `8:30 pm` or `8 pm`.
fn clock_seconds(text: &str) -> Option<f64> {
    let halves = [("am", 0), ("pm", 12)];
    let half = halves.into_iter().find_map(|(name, hours)| Some((text.strip_suffix(name)?, hours)));
    let mut parts = half.map_or(text, |(rest, _)| rest).trim().splitn(3, ':');
    let hours = match (parts.next()?.parse::<u32>().ok()?, half) {
        (hours @ 1..=12, Some((_, added))) => hours % 12 + added,
        (_, Some(_)) => return None,
        (hours, None) => hours,
    };
    let minutes = parts.next().unwrap_or("0").parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    let seconds: f64 = parts.next().unwrap_or("0").replace(',', ".").parse().ok()?;
    (0.0..60.0)
        .contains(&seconds)
        .then(|| f64::from(hours) * 3_600.0 + f64::from(minutes) * 60.0 + seconds)
}
