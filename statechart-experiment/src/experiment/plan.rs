//! An experiment as it was described, and the checked list of scenarios that follows from that.

use std::collections::BTreeMap;

use super::Settings;
use crate::parameters::{Shared, Sweep};

/// More names than this would bury the message that lists them.
const MOST_NAMED: usize = 20;

/// What a command line can change.
#[derive(Clone)]
pub(crate) struct Plan {
    /// With the scenarios as they were added, before any is varied or selected.
    pub settings: Settings,
    pub sweep: Sweep,
    pub selected: Option<Vec<String>>,
    pub threads: Option<usize>,
}

/// A plan that can run.
pub(crate) struct CheckedPlan {
    pub settings: Settings,
    /// One for each scenario of the settings.
    pub variants: Vec<Variant>,
    pub threads: Option<usize>,
}

/// What makes one scenario's models.
#[derive(Debug)]
pub(crate) struct Variant {
    /// A position among the scenarios as they were added.
    pub builder: usize,
    pub parameters: Option<Shared>,
}

impl Plan {
    pub fn new(settings: Settings) -> Self {
        Self { settings, sweep: Sweep::default(), selected: None, threads: None }
    }

    pub fn checked(&self) -> Result<CheckedPlan, String> {
        self.settings.check()?;
        if self.threads == Some(0) {
            return Err("the number of threads is 0, but must be at least 1".into());
        }
        let added = &self.settings.scenarios;
        let designs = self.sweep.designs(added.len())?;
        let pairs =
            (0..added.len()).flat_map(|builder| designs.iter().map(move |one| (builder, one)));
        let all = pairs.map(|(builder, design)| {
            let name = match &*design.name {
                "" => added[builder].clone(),
                name if added.len() == 1 => name.into(),
                name => format!("{}, {name}", added[builder]),
            };
            (name, builder, design)
        });
        let all: Vec<_> = all.collect();
        let names: Vec<_> =
            all.iter().map(|(name, builder, _)| (&**name, &*added[*builder])).collect();
        let chosen: Vec<_> =
            self.selection(&names)?.into_iter().map(|position| &all[position]).collect();

        let mut settings = self.settings.clone();
        settings.scenarios = chosen.iter().map(|(name, ..)| name.clone()).collect();
        settings.parameters =
            self.sweep.parameters(&chosen.iter().map(|one| one.2).collect::<Vec<_>>());
        settings.check()?;
        let variants = chosen.iter().map(|&&(_, builder, design)| {
            Ok(Variant { builder, parameters: self.sweep.build(design)? })
        });
        Ok(CheckedPlan {
            settings,
            variants: variants.collect::<Result<_, String>>()?,
            threads: self.threads,
        })
    }

    /// The positions of the selected scenarios. Each has its own name, and the one it was added by.
    fn selection(&self, names: &[(&str, &str)]) -> Result<Vec<usize>, String> {
        let Some(selected) = &self.selected else { return Ok((0..names.len()).collect()) };
        let mut positions = BTreeMap::<_, Vec<_>>::new();
        for (position, (_, added)) in names.iter().enumerate() {
            positions.entry(*added).or_default().push(position);
        }
        positions
            .extend(names.iter().enumerate().map(|(position, (own, _))| (*own, vec![position])));
        let found = selected.iter().map(|name| {
            positions.get(&**name).cloned().ok_or_else(|| {
                let known: Vec<_> = names.iter().take(MOST_NAMED).map(|(own, _)| *own).collect();
                let more = if names.len() > MOST_NAMED { " and more" } else { "" };
                format!("there is no scenario `{name}`; there are `{}`{more}", known.join("`, `"))
            })
        });
        Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
    }
}
