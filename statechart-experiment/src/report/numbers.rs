//! Estimates as text.

use maud::{Markup, html};
use statechart_runtime::stats::{MeasureKind, PartKind, Statistics};

use super::time::TimeUnit;
use crate::experiment::{Estimate, Results, Statistic};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Plain,
    /// A fraction, shown as a percentage.
    Percent,
    /// A difference of fractions.
    Points,
    /// A time, with the symbol of the model's unit.
    Time(&'static str),
}

impl Unit {
    /// That of the statistic of this name. What the modeller's own measures are in is not known.
    pub fn of(results: &Results, name: &str) -> Self {
        let time = TimeUnit::of(results).and_then(TimeUnit::symbol).map_or(Self::Plain, Self::Time);
        let in_scenario = |all: &Statistics<Statistic>| {
            let of_part = all.distributions.iter().find_map(|distribution| {
                let part = distribution.parts.iter().find(|part| part.value.name == name)?;
                let is_own = all.measures.iter().any(|one| one.name == distribution.name);
                Some(match part.kind {
                    PartKind::ShareBelow(_) | PartKind::Bin { .. } => Self::Percent,
                    _ if distribution.kind == MeasureKind::Tally && !is_own => time,
                    _ => Self::Plain,
                })
            });
            let mut of_resources = all.resources.iter().flat_map(|one| {
                let waits = [&one.waiting_time].into_iter().chain(&one.oldest_wait);
                let shares = [&one.utilisation].into_iter().chain(&one.queue_utilisation);
                waits.map(|wait| (wait, time)).chain(shares.map(|share| (share, Self::Percent)))
            });
            of_part.or_else(|| Some(of_resources.find(|(one, _)| one.name == name)?.1))
        };
        results.scenarios.iter().find_map(|one| in_scenario(&one.statistics)).unwrap_or(Self::Plain)
    }

    /// That of a difference between two of these.
    pub fn of_difference(self) -> Self {
        if self == Self::Percent { Self::Points } else { self }
    }

    pub fn scale(self, mut estimate: Estimate) -> Estimate {
        if matches!(self, Self::Percent | Self::Points) {
            estimate.mean = estimate.mean.map(|mean| mean * 100.0);
            estimate.half_width = estimate.half_width.map(|half| half * 100.0);
        }
        estimate
    }

    /// As in `6.02 ± 0.14`, with the interval in a lighter type.
    pub fn show(self, estimate: Estimate) -> Markup {
        let scaled = self.scale(estimate);
        let (mut mean, mut half_width) = scaled.rounded();
        // Nobody reads a percentage to more than two places.
        let is_long = mean.split_once('.').is_some_and(|(_, places)| places.len() > 2);
        if let (Self::Percent, true, Some(share @ 0.05..=99.99)) = (self, is_long, scaled.mean) {
            mean = format!("{share:.2}");
            if let (false, Some(half)) = (half_width == "0", scaled.half_width) {
                half_width = format!("{:.2}", half.max(0.01));
            }
        }
        let sign = match self {
            _ if estimate.mean.is_none() => "",
            Self::Plain | Self::Time(_) => "",
            Self::Percent => "%",
            Self::Points => " points",
        };
        html! {
            span.estimate {
                (grouped(&mean)) (sign)
                @if !matches!(&*half_width, "" | "0") { small { " ± " (grouped(&half_width)) } }
                @if let (Self::Time(symbol), Some(_)) = (self, estimate.mean) { small { " " (symbol) } }
            }
        }
    }
}

/// A mean alone, for where an interval would be clutter.
pub(super) fn brief(estimate: Estimate) -> String {
    match estimate.mean {
        None => "absent".into(),
        Some(mean) if mean >= 100.0 || mean.fract() == 0.0 => grouped(&format!("{mean:.0}")),
        Some(mean) if mean >= 1.0 => format!("{mean:.1}"),
        Some(mean) if mean >= 0.01 => format!("{mean:.2}"),
        Some(mean) => format!("{mean:.1e}"),
    }
}

/// Puts commas between a number's thousands, and gives it a true minus sign.
pub(super) fn grouped(number: &str) -> String {
    let (sign, digits) = number.strip_prefix('-').map_or(("", number), |rest| ("−", rest));
    let whole = digits.bytes().take_while(u8::is_ascii_digit).count();
    let mut text = String::from(sign);
    for (place, character) in digits.char_indices() {
        if (1..whole).contains(&place) && (whole - place) % 3 == 0 {
            text.push(',');
        }
        text.push(character);
    }
    text
}

/// A setting, without the noise of binary fractions.
pub(super) fn exact(number: f64) -> String {
    let rounded = format!("{number:.11e}").parse().unwrap_or(number);
    match rounded.abs() {
        0.0 | 1e-5..1e9 => grouped(&format!("{}", rounded + 0.0)),
        _ => format!("{rounded:e}"),
    }
}

pub(super) fn is_positive(estimate: Estimate) -> bool {
    estimate.mean.is_some_and(|mean| mean > 0.0)
}
