//! Times in the model's own unit.

use super::numbers::exact;
use crate::experiment::Results;

const HOUR: f64 = 3_600.0;
const DAY: f64 = 24.0 * HOUR;
/// Each in seconds, with its name and its symbol, from short to long.
const UNITS: [(f64, &str, &str); 9] = [
    (1e-9, "nanosecond", "ns"),
    (1e-6, "microsecond", "µs"),
    (1e-3, "millisecond", "ms"),
    (1.0, "second", "s"),
    (60.0, "minute", "min"),
    (HOUR, "hour", "h"),
    (DAY, "day", "days"),
    (7.0 * DAY, "week", "weeks"),
    (365.0 * DAY, "year", "years"),
];

/// How many seconds a time of 1 lasts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TimeUnit(f64);

impl TimeUnit {
    /// `None` unless every model has given the same one to `set_time_unit`.
    pub fn of(results: &Results) -> Option<Self> {
        let measured = results.scenarios.iter().filter(|one| !one.replications.is_empty());
        let mut units = measured.map(|one| one.statistics.time_unit);
        let first = units.next()??;
        units.all(|unit| unit == Some(first)).then_some(Self(first))
    }

    fn entry(self) -> Option<(f64, &'static str, &'static str)> {
        UNITS.into_iter().find(|unit| unit.0 == self.0)
    }

    pub(super) fn symbol(self) -> Option<&'static str> {
        Some(self.entry()?.2)
    }

    /// As in `minutes`, or `units of 15 minutes`.
    pub fn plural(self) -> String {
        self.entry()
            .map_or_else(|| format!("units of {}", roundest(self.0)), |unit| format!("{}s", unit.1))
    }

    /// As in `40,320 minutes (4 weeks)`, or the bare number if there is no unit.
    pub(super) fn span(unit: Option<Self>, time: f64) -> String {
        let Some(unit) = unit.filter(|_| time > 0.0) else { return exact(time) };
        let own = match unit.entry() {
            Some((_, name, _)) => counted(time, name),
            None => format!("{} {}", exact(time), unit.plural()),
        };
        let round = roundest(time * unit.0);
        let is_plainer = round != own && round.find(' ') <= own.find(' ');
        if is_plainer { format!("{own} ({round})") } else { own }
    }

    /// What periods of this length and number are called.
    pub(super) fn periods(unit: Option<Self>, length: f64, count: usize) -> String {
        match (unit.map(|unit| (length * unit.0 * 1e3).round() / 1e3), count) {
            (Some(HOUR), 24) => "hour of the day".into(),
            (Some(HOUR), 168) => "hour of the week".into(),
            (Some(DAY), 7) => "day of the week".into(),
            _ => format!("period of {}", Self::span(unit, length)),
        }
    }
}

/// In the longest unit of which it is a whole number.
fn roundest(seconds: f64) -> String {
    let is_whole = |count: f64| count > 0.5 && (count - count.round()).abs() < 1e-12 * count;
    let unit = UNITS.into_iter().rfind(|unit| is_whole(seconds / unit.0));
    let (length, name, _) = unit.unwrap_or((1.0, "second", "s"));
    counted(seconds / length, name)
}

fn counted(count: f64, name: &str) -> String {
    let count = exact(count);
    format!("{count} {name}{}", if count == "1" { "" } else { "s" })
}
