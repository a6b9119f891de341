//! Follows the first scenario's first replication as it runs, for `--trace` and `--replay`.

use statechart_runtime::Model;
use statechart_runtime::experiment_support::Shapes;

use super::replay::{self, Replayed};
use super::trace::{self, Traced};
use crate::experiment::Replication;
use crate::experiment::builder::Scenarios;
use crate::experiment::replication::Measured;
use crate::experiment::runner::Simulate;

pub(super) struct Choice {
    pub trace: Option<trace::Choice>,
    pub replay: Option<replay::Choice>,
}

pub(super) struct Followed<'a, W> {
    scenarios: &'a Scenarios<'a, W>,
    traced: Option<Traced<'a>>,
    replayed: Option<Replayed<'a>>,
}

impl<'a, W: 'static> Followed<'a, W> {
    pub fn new(scenarios: &'a Scenarios<'a, W>, choice: &'a Choice) -> Result<Self, String> {
        let replayed =
            choice.replay.as_ref().map(|it| Replayed::new(it, &*scenarios.adjust_replay));
        let replayed = replayed.transpose()?;
        Ok(Self {
            scenarios,
            traced: choice.trace.as_ref().map(Traced::new).transpose()?,
            replayed,
        })
    }

    /// Tells the user how it went, and says whether all is well.
    pub fn report(self) -> bool {
        self.traced.is_none_or(Traced::report) & self.replayed.is_none_or(Replayed::report)
    }
}

impl<W: 'static> Simulate for Followed<'_, W> {
    fn simulate(
        &self,
        replication: &Replication<'_>,
        shapes: &mut Shapes,
    ) -> Result<Measured, String> {
        let is_first = replication.job.scenario == 0
            && replication.number() == *replication.settings.numbers().start();
        if !is_first {
            return self.scenarios.simulate(replication, shapes);
        }
        let mut run = |model: &mut Model<W>| replication.run(model, &self.scenarios.hooks, shapes);
        let mut run = |model: &mut Model<W>| match &self.replayed {
            Some(replayed) => replayed.record(replication, model, &mut run),
            None => run(model),
        };
        let model = &mut self.scenarios.build(replication);
        match &self.traced {
            Some(traced) => traced.record(replication, model, run),
            None => run(model),
        }
    }
}
