//! The values that one parameter is varied over.

use super::fields::{FieldId, Fields};

pub(crate) const MOST_SCENARIOS: usize = 100_000;

#[derive(Clone)]
pub(crate) enum Levels {
    List(Vec<String>),
    /// Without a step it is every whole number, or in a sample every number that the field takes.
    Range {
        low: f64,
        high: f64,
        includes_high: bool,
        step: Option<f64>,
    },
}

impl Levels {
    pub(super) fn list(&self, name: &str) -> Result<Vec<String>, String> {
        let texts = match *self {
            Self::List(ref texts) => texts.clone(),
            Self::Range { low, high, step: None, .. }
                if low.fract() != 0.0 || high.fract() != 0.0 =>
            {
                return Err(format!(
                    "the range of `{name}` needs a step, as in 0.5..=2:0.25, or a sample"
                ));
            }
            Self::Range { low, high, includes_high, step } => {
                let step = step.unwrap_or(1.0);
                // Rounding must neither lose the end of 0.1..=0.3:0.1, nor add that of 0..0.9:0.3.
                let steps = (high - low) / step + if includes_high { 1e-9 } else { -1e-9 };
                if steps >= MOST_SCENARIOS as f64 {
                    return Err(too_many(steps.floor() + 1.0));
                }
                let decimals = |number: f64| {
                    number.to_string().split_once('.').map_or(0, |parts| parts.1.len())
                };
                let decimals = decimals(low).max(decimals(step));
                let numbers = (0..=steps.floor() as i32).map(|at| low + f64::from(at) * step);
                numbers.map(|number| rounded(number, decimals)).collect()
            }
        };
        match texts.len() {
            0 => Err(format!("`{name}` is varied over no value")),
            count if count > MOST_SCENARIOS => Err(too_many(count as f64)),
            _ => Ok(texts),
        }
    }

    /// The values at these places, each between 0 and 1.
    pub(super) fn at(
        &self,
        places: &[f64],
        field: FieldId,
        fields: &Fields,
    ) -> Result<Vec<String>, String> {
        match *self {
            Self::Range { low, high, includes_high, step: None } if low < high => {
                if fields.takes_fractions(field) {
                    // Just enough digits to tell neighbours apart.
                    let slice = (high - low) / places.len() as f64;
                    let decimals = (1.0 - slice.log10().floor()).max(0.0) as usize;
                    return Ok(places
                        .iter()
                        .map(|&place| rounded(low + place * (high - low), decimals))
                        .collect());
                }
                let high = high + f64::from(u8::from(includes_high));
                let whole = |&place: &f64| (low + (place * (high - low)).floor()).to_string();
                Ok(places.iter().map(whole).collect())
            }
            _ => {
                let texts = self.list(fields.name(field))?;
                Ok(places
                    .iter()
                    .map(|place| texts[(place * texts.len() as f64) as usize].clone())
                    .collect())
            }
        }
    }
}

fn rounded(number: f64, decimals: usize) -> String {
    // Adding 0 turns -0 into 0.
    (format!("{number:.decimals$}").parse().unwrap_or(number) + 0.0).to_string()
}

pub(super) fn too_many(count: f64) -> String {
    format!(
        "that makes {count} scenarios or more, and {MOST_SCENARIOS} is the most; take a sample, or vary less"
    )
}
