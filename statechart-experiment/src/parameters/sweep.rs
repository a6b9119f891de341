//! From the parameters that are set and varied to a list of designs, one for each combination.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::fields::{Changes, FieldId, Fields, Shared, text_of};
use super::levels::{Levels, MOST_SCENARIOS, too_many};
use super::{design_file, sample};

/// One parameter, as the scenarios of a run have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// The field's name, as in `doctors`, `staff.nurses` or `shifts.0`.
    pub name: String,
    /// Whether its default is a string or the name of a variant.
    pub is_text: bool,
    /// One for each scenario, or just one if all have the same.
    values: Vec<String>,
}

impl Parameter {
    /// Its value, as it would be typed, in the scenario at this position of the settings.
    pub fn value(&self, scenario: usize) -> &str {
        self.values.get(scenario).or(self.values.first()).map_or("", String::as_str)
    }

    /// Whether it differs between scenarios.
    pub fn is_varied(&self) -> bool {
        self.values.len() > 1
    }
}

/// One thing that is said about the parameters.
#[derive(Clone)]
pub(crate) enum Factor {
    Set(String, String),
    Vary(String, Levels),
    DesignFile(PathBuf),
}

#[derive(Clone, Default)]
pub(crate) struct Sweep {
    /// An error waits here until the experiment runs.
    pub fields: Option<Result<Fields, String>>,
    /// Each gives way to the `overrides` if they cover its parameters.
    pub factors: Vec<Factor>,
    /// Those of the command line.
    pub overrides: Vec<Factor>,
    /// How many points to take from the varied parameters, in place of every combination.
    pub sample: Option<usize>,
}

/// One choice of values.
#[derive(Clone, Default)]
pub(crate) struct Design {
    /// What sets it apart, as in `doctors=4, wait=5`. Empty if it is the only one.
    pub name: String,
    changes: Changes,
}

/// A factor whose names have been looked up.
enum Resolved<'a> {
    Designs(Vec<Design>),
    Levels(FieldId, &'a Levels),
}

impl Sweep {
    fn fields(&self) -> Result<&Fields, String> {
        let fields = self.fields.as_ref().ok_or("the experiment has no parameters to change")?;
        fields.as_ref().map_err(String::clone)
    }

    /// Every combination, with the first factor changing slowest. Each will make `copies` scenarios.
    pub fn designs(&self, copies: usize) -> Result<Vec<Design>, String> {
        if self.fields.is_none() && self.factors.is_empty() && self.sample.is_none() {
            return Ok(vec![Design::default()]);
        }
        let fields = self.fields()?;
        let (mut choices, mut sampled) = (Vec::new(), Vec::new());
        for factor in self.resolve(fields)? {
            match factor {
                Resolved::Designs(designs) => choices.push(designs),
                Resolved::Levels(field, levels) if self.sample.is_some() => {
                    sampled.push((field, levels))
                }
                Resolved::Levels(field, levels) => {
                    let texts = levels.list(fields.name(field))?;
                    let design = |text: &String| {
                        fields
                            .parse(field, text)
                            .map(|value| Design::named(vec![(field, value)], fields))
                    };
                    choices.push(texts.iter().map(design).collect::<Result<_, _>>()?);
                }
            }
        }
        choices.extend(self.sample.map(|count| sample(count, &sampled, fields)).transpose()?);
        let count = choices.iter().fold(copies as f64, |count, one| count * one.len() as f64);
        if count > MOST_SCENARIOS as f64 {
            return Err(too_many(count));
        }
        Ok(choices.iter().fold(vec![Design::default()], |designs, choice| {
            designs.iter().flat_map(|one| choice.iter().map(|other| one.and(other))).collect()
        }))
    }

    fn resolve<'a>(&'a self, fields: &Fields) -> Result<Vec<Resolved<'a>>, String> {
        let overrides = self.overrides.iter().map(|factor| factor.resolve(fields));
        let overrides: Vec<_> = overrides.collect::<Result<_, _>>()?;
        let overridden: BTreeSet<_> = overrides.iter().flat_map(Resolved::fields).collect();
        let has_new_file = self.overrides.iter().any(Factor::is_file);
        let mut all = Vec::new();
        for factor in self.factors.iter().filter(|factor| !(has_new_file && factor.is_file())) {
            let factor = factor.resolve(fields)?;
            if !factor.fields().iter().all(|field| overridden.contains(field)) {
                all.push(factor);
            }
        }
        all.extend(overrides);
        let mut seen = BTreeSet::new();
        match all.iter().flat_map(Resolved::fields).find(|&field| !seen.insert(field)) {
            Some(field) => Err(format!("the parameter `{}` is given twice", fields.name(field))),
            None => Ok(all),
        }
    }

    /// The user's struct for one design, if the experiment has parameters.
    pub fn build(&self, design: &Design) -> Result<Option<Shared>, String> {
        let Some(Ok(fields)) = &self.fields else { return Ok(None) };
        let built = fields.build(&design.changes);
        built.map(Some).map_err(|why| format!("the parameters of `{}` are bad: {why}", design.name))
    }

    /// Every parameter's values in these designs.
    pub fn parameters(&self, designs: &[&Design]) -> Vec<Parameter> {
        let Some(Ok(fields)) = &self.fields else { return Vec::new() };
        let parameters = fields.ids().map(|field| {
            let mut values: Vec<_> =
                designs.iter().map(|one| fields.value(field, &one.changes)).collect();
            if values.iter().all(|value| *value == values[0]) {
                values.truncate(1);
            }
            let (name, is_text) = (fields.name(field).into(), fields.is_text(field));
            Parameter { name, is_text, values: values.into_iter().map(text_of).collect() }
        });
        parameters.collect()
    }
}

impl Factor {
    fn is_file(&self) -> bool {
        matches!(self, Self::DesignFile(_))
    }

    fn resolve(&self, fields: &Fields) -> Result<Resolved<'_>, String> {
        Ok(match self {
            Self::Set(name, text) => {
                let field = fields.find_or_suggest(name)?;
                let changes = vec![(field, fields.parse(field, text)?)];
                Resolved::Designs(vec![Design { name: String::new(), changes }])
            }
            Self::Vary(name, levels) => Resolved::Levels(fields.find_or_suggest(name)?, levels),
            Self::DesignFile(path) => {
                let designs = design_file::read(path, fields)?.into_iter();
                let designs = designs.map(|(name, changes)| match name {
                    Some(name) => Design { name, changes },
                    None => Design::named(changes, fields),
                });
                Resolved::Designs(designs.collect())
            }
        })
    }
}

impl Resolved<'_> {
    fn fields(&self) -> Vec<FieldId> {
        match self {
            Self::Designs(designs) => designs[0].changes.iter().map(|change| change.0).collect(),
            Self::Levels(field, _) => vec![*field],
        }
    }
}

impl Design {
    /// One that is named after its values.
    fn named(changes: Changes, fields: &Fields) -> Self {
        let parts = changes
            .iter()
            .map(|(field, value)| format!("{}={}", fields.name(*field), text_of(value)));
        Self { name: parts.collect::<Vec<_>>().join(", "), changes }
    }

    fn and(&self, other: &Self) -> Self {
        let comma = if self.name.is_empty() || other.name.is_empty() { "" } else { ", " };
        let changes = [&self.changes[..], &other.changes].concat();
        Self { name: format!("{}{comma}{}", self.name, other.name), changes }
    }
}

/// Points that turn out the same, as they may among few whole numbers, count once.
fn sample(
    count: usize,
    varied: &[(FieldId, &Levels)],
    fields: &Fields,
) -> Result<Vec<Design>, String> {
    if varied.is_empty() || count == 0 {
        return Err("a sample needs at least one point, and a parameter that is varied".into());
    } else if count > MOST_SCENARIOS {
        return Err(too_many(count as f64));
    }
    let mut points = vec![Vec::new(); count];
    for (&(field, levels), places) in
        varied.iter().zip(sample::latin_hypercube(count, varied.len()))
    {
        for (point, text) in points.iter_mut().zip(levels.at(&places, field, fields)?) {
            point.push((field, fields.parse(field, &text)?));
        }
    }
    let mut designs: Vec<_> =
        points.into_iter().map(|point| Design::named(point, fields)).collect();
    let mut names = BTreeSet::new();
    designs.retain(|design| names.insert(design.name.clone()));
    Ok(designs)
}
