//! `--trace`: the timeline of one replication.

use std::cell::RefCell;
use std::fs::File;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::OnceLock;

use statechart_runtime::experiment_support::{self, NameFilter};
use statechart_runtime::{Model, Timeline};

use super::disk;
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
        let file = disk::create(&choice.path, File::options().write(true).truncate(true))?;
        Ok(Self { choice, file, outcome: OnceLock::new() })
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
        filter: &RefCell<NameFilter>,
    ) -> Result<(), String> {
        let path = self.choice.path.display();
        timeline.finish(model).map_err(|error| format!("{path}: {error}"))?;
        filter.borrow().unmatched().next().map_or(Ok(()), |name| {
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
        let filter = Rc::new(RefCell::new(NameFilter::new(&self.choice.agents)));
        let shared = filter.clone();
        let is_chosen = move |names: &[&str]| shared.borrow_mut().chooses(names);
        experiment_support::trace_by_name(model, &timeline, is_chosen);
        let outcome = run(model);
        let (number, scenario) = (replication.number(), replication.scenario());
        let path = self.choice.path.display();
        let done =
            format!("{path} has the timeline of replication {number} of scenario `{scenario}`");
        self.outcome.get_or_init(|| self.conclude(timeline, model, &filter).map(|()| done));
        outcome
    }
}
