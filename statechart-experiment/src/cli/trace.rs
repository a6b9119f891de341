//! `--trace`: the timeline of one replication.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::OnceLock;

use statechart_runtime::experiment_support;
use statechart_runtime::{Model, Timeline};

use super::messages::{cannot, say};
use crate::experiment::Replication;

pub(super) struct Choice {
    pub path: PathBuf,
    /// The names of agents or of their types. With none, every agent is traced.
    pub agents: Vec<String>,
}

pub(super) struct Traced<'a> {
    choice: &'a Choice,
    file: File,
    /// What to tell the user. Unset if the replication has panicked or never begun.
    outcome: OnceLock<Result<String, String>>,
}

impl<'a> Traced<'a> {
    /// Creates the file, so that a bad path is refused before anything runs.
    pub fn new(choice: &'a Choice) -> Result<Self, String> {
        let path = &choice.path;
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let file = folder.and_then(|()| File::create(path));
        Ok(Self { choice, file: file.map_err(cannot("create", path))?, outcome: OnceLock::new() })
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

    fn conclude<W: 'static>(
        &self,
        timeline: Timeline,
        model: &Model<W>,
        matched: &[Cell<bool>],
    ) -> Result<(), String> {
        let path = self.choice.path.display();
        timeline.finish(model).map_err(|error| format!("{path}: {error}"))?;
        let mut names = self.choice.agents.iter().zip(matched);
        names.find(|(_, is_matched)| !is_matched.get()).map_or(Ok(()), |(name, _)| {
            let types: Vec<_> = experiment_support::agent_types(model).collect();
            Err(format!(
                "--trace-agent `{name}` matches no agent that ran a chart; give a name from \
                 `set_name`, a type, or a type and a number such as `Pump#3` (the types: {})",
                types.join(", ")
            ))
        })
    }

    /// Traces what `run` does.
    pub fn record<W: 'static, T>(
        &self,
        replication: &Replication<'_>,
        model: &mut Model<W>,
        run: impl FnOnce(&mut Model<W>) -> Result<T, String>,
    ) -> Result<T, String> {
        let timeline =
            Timeline::new(self.file.try_clone().map_err(cannot("write", &self.choice.path))?);
        let matched: Rc<[_]> = vec![Cell::new(false); self.choice.agents.len()].into();
        let (wanted, hits) = (self.choice.agents.clone(), matched.clone());
        experiment_support::trace_by_name(model, &timeline, move |names| {
            is_chosen(names, &wanted, &hits)
        });
        let outcome = run(model);
        let (number, scenario) = (replication.number(), replication.scenario());
        let path = self.choice.path.display();
        let done =
            format!("{path} has the timeline of replication {number} of scenario `{scenario}`");
        self.outcome.get_or_init(|| self.conclude(timeline, model, &matched).map(|()| done));
        outcome
    }
}

/// Whether one of an agent's names is wanted. Also notes which of the wanted names have matched.
fn is_chosen(names: &[&str], wanted: &[String], matched: &[Cell<bool>]) -> bool {
    let hits = wanted.iter().zip(matched).filter(|(name, _)| names.contains(&name.as_str()));
    hits.inspect(|(_, is_matched)| is_matched.set(true)).count() > 0 || wanted.is_empty()
}
