//! An experiment as it was described, and the checked list of scenarios that follows from that.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Settings;
use crate::input::log;
use crate::parameters::{Shared, Sweep};

/// More names than this would bury the message that lists them.
const MOST_NAMED: usize = 20;

/// Reads the files that a scenario's parameters name.
pub(crate) type ReadInputs = Arc<dyn Fn(Option<&Shared>) -> Result<Shared, String> + Send + Sync>;

/// What a command line can change.
#[derive(Clone)]
pub(crate) struct Plan {
    /// With the scenarios as they were added, before any is varied or selected.
    pub settings: Settings,
    pub sweep: Sweep,
    pub read_inputs: Option<ReadInputs>,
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
    pub inputs: Option<Shared>,
}

impl Plan {
    pub fn new(settings: Settings) -> Self {
        Self { settings, sweep: Sweep::default(), read_inputs: None, selected: None, threads: None }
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
            let parameters = self.sweep.build(design)?;
            let inputs =
                self.read_inputs.as_ref().map(|read| read(parameters.as_ref())).transpose()?;
            Ok(Variant { builder, parameters, inputs })
        });
        let (variants, files) = log::with_files(|| variants.collect::<Result<_, String>>());
        settings.inputs = files;
        Ok(CheckedPlan { settings, variants: variants?, threads: self.threads })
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
