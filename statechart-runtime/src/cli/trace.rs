//! `--trace`: the timeline of one replication.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::rc::Rc;
use std::string::{String, ToString};
use std::sync::OnceLock;
use std::vec::Vec;
use std::{format, vec};

use super::messages::{cannot, say};
use crate::Timeline;
use crate::experiment::Replication;
use crate::experiment::replication::Measured;
use crate::experiment::runner::{Moment, Simulate};
use crate::sim::agent::{Address, Label};
use crate::sim::model::Core;
use crate::stats::snapshot::Shapes;

pub(super) struct Choice {
    pub path: PathBuf,
    /// The names of agents or of their types. With none, every agent is traced.
    pub agents: Vec<String>,
}

/// Scenarios whose first replication is traced as it runs.
pub(super) struct Traced<'a> {
    scenarios: &'a dyn Simulate,
    choice: &'a Choice,
    file: File,
    /// What to tell the user. Unset if the replication has panicked or never begun.
    outcome: OnceLock<Result<String, String>>,
}

impl<'a> Traced<'a> {
    /// Creates the file, so that a bad path is refused before anything runs.
    pub fn new(scenarios: &'a dyn Simulate, choice: &'a Choice) -> Result<Self, String> {
        let path = &choice.path;
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let file = folder.and_then(|()| File::create(path));
        Ok(Self {
            scenarios,
            choice,
            file: file.map_err(cannot("create", path))?,
            outcome: OnceLock::new(),
        })
    }

    /// Tells the user how it went, and says whether all is well.
    pub fn report(self) -> bool {
        match self.outcome.into_inner() {
            Some(Ok(text)) => say(text),
            Some(Err(text)) => {
                say(format!("error: {text}"));
                return false;
            }
            None => {}
        }
        true
    }

    fn conclude(
        &self,
        timeline: &Timeline,
        core: &Core,
        matched: &[Cell<bool>],
    ) -> Result<(), String> {
        let path = self.choice.path.display();
        timeline.finish_at(core).map_err(|error| format!("{path}: {error}"))?;
        let mut names = self.choice.agents.iter().zip(matched);
        names.find(|(_, is_matched)| !is_matched.get()).map_or(Ok(()), |(name, _)| {
            let types: Vec<_> = core.rosters.iter().map(|roster| roster.name).collect();
            Err(format!(
                "--trace-agent `{name}` matches no agent that ran a chart; give a name from \
                 `set_name`, a type, or a type and a number such as `Pump#3` (the types: {})",
                types.join(", ")
            ))
        })
    }
}

impl Simulate for Traced<'_> {
    fn simulate(
        &self,
        replication: &Replication<'_>,
        shapes: &mut Shapes,
        witness: &mut dyn FnMut(Moment, &mut Core),
    ) -> Result<Measured, String> {
        let is_first = replication.job.scenario == 0
            && replication.number() == *replication.settings.numbers().start();
        if !is_first {
            return self.scenarios.simulate(replication, shapes, witness);
        }
        let timeline =
            Timeline::new(self.file.try_clone().map_err(cannot("write", &self.choice.path))?);
        let matched: Rc<[_]> = vec![Cell::new(false); self.choice.agents.len()].into();
        self.scenarios.simulate(replication, shapes, &mut |moment, core| {
            if moment == Moment::Built {
                let (names, matched) = (self.choice.agents.clone(), matched.clone());
                return timeline
                    .follow_if(core, move |core, agent| is_chosen(core, agent, &names, &matched));
            }
            let (number, scenario) = (replication.number(), replication.scenario());
            let path = self.choice.path.display();
            let done =
                format!("{path} has the timeline of replication {number} of scenario `{scenario}`");
            self.outcome.get_or_init(|| self.conclude(&timeline, core, &matched).map(|()| done));
        })
    }
}

/// Also notes which of the names have matched an agent.
fn is_chosen(core: &Core, agent: Address, names: &[String], matched: &[Cell<bool>]) -> bool {
    if names.is_empty() {
        return true;
    }
    let kind = core.roster(agent.who()).name;
    let numbered = Label { name: None, kind, address: agent }.to_string();
    let own = core.name(agent);
    let fits = |name: &String| name == kind || *name == numbered || Some(name) == own.as_ref();
    let hits = names.iter().zip(matched).filter(|(name, _)| fits(name));
    hits.inspect(|(_, is_matched)| is_matched.set(true)).count() > 0
}
