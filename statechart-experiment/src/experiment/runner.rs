//! Decides which replications to run, and hands them to the threads.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use statechart_runtime::experiment_support::Shapes;

use super::plan::CheckedPlan;
use super::replication::{Finished, Job, Measured};
use super::search::Search;
use super::selection::Selection;
use super::{ExperimentError, Goal, Replication, Results, Statistic, memory, threads};
use crate::input::log;

/// An experiment's scenarios, without the type of their world.
pub(crate) trait Simulate: Sync {
    fn simulate(
        &self,
        replication: &Replication<'_>,
        shapes: &mut Shapes,
    ) -> Result<Measured, String>;
}

/// Follows a run from its threads.
pub(crate) trait Monitor: Sync {
    /// So many more replications are about to run.
    fn expect(&self, _count: usize) {}
    /// The calling thread is about to run this one.
    fn begin(&self, _job: Job) {}
    /// It has run it. The monitor may add to the message of a failure.
    fn end(&self, _outcome: &mut Result<Measured, String>) {}
    /// This one is to be part of the results.
    fn keep(&self, _finished: &Finished) {}
    /// Whether to begin no more.
    fn is_stopping(&self) -> bool {
        false
    }
}

/// Nobody is watching.
impl Monitor for () {}

pub(crate) struct Runner<'a> {
    pub plan: &'a CheckedPlan,
    pub scenarios: &'a dyn Simulate,
    pub monitor: &'a dyn Monitor,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a CheckedPlan, scenarios: &'a dyn Simulate) -> Self {
        Self { plan, scenarios, monitor: &() }
    }

    /// Runs the whole experiment, less what an earlier run has `finished`.
    pub fn run(&self, mut finished: Vec<Finished>) -> Result<Results, ExperimentError> {
        let settings = &self.plan.settings;
        if let Some(search) = settings.search.as_ref().filter(|_| settings.only.is_none()) {
            return self.search(search, finished);
        }
        let mut numbers = settings.numbers();
        loop {
            let is_whole = self.run_missing(numbers.clone(), &mut finished)?;
            // An earlier run may have got further, but each look must see what it saw then.
            finished.sort_by_key(|one| one.job);
            let due = finished.partition_point(|one| one.job.replication <= *numbers.end());
            let mut results = Results::new(settings, &mut finished[..due])?;
            results.is_interrupted = !is_whole;
            let Some(goal) = settings.goal.as_ref().filter(|_| settings.only.is_none()) else {
                return Ok(results);
            };
            let judged = judged_statistics(goal, &results)?;
            let done = numbers.end() + 1;
            let shortfalls = judged.iter().map(|one| goal.shortfall(one.estimate, one.terms()));
            let wanted = match shortfalls.fold(0.0, f64::max) {
                shortfall if shortfall > 1.0 && results.failures.is_empty() => {
                    goal.next_total(done, shortfall)
                }
                // A run that was resumed with an easier goal still uses all that had finished.
                _ => finished.last().map_or(done, |last| last.job.replication + 1),
            };
            let jobs = wanted * settings.scenarios.len() as u64;
            if !is_whole || wanted <= done || memory::check(jobs, width(&finished)).is_err() {
                let is_met = |one: &&Statistic| goal.obstacle(one.estimate, one.terms()).is_none();
                results.is_precise = Some(!judged.is_empty() && judged.iter().all(is_met));
                return Ok(results);
            }
            numbers = done..=wanted - 1;
        }
    }

    /// Runs the scenarios that are still contenders, round by round, until one or none is left.
    fn search(
        &self,
        search: &Search,
        mut finished: Vec<Finished>,
    ) -> Result<Results, ExperimentError> {
        let settings = &self.plan.settings;
        let mut selection = Selection::new(search, settings).map_err(ExperimentError::Setup)?;
        let mut is_whole = true;
        while let Some((contenders, count)) = selection.next_round() {
            let most = finished.len() as u64 + contenders.len() as u64 * count.div_ceil(10);
            if memory::check(most, width(&finished)).is_err() {
                break;
            }
            is_whole = self.run_missing_of(&contenders, 0..count, &mut finished)?;
            if !is_whole {
                break;
            }
            finished.sort_by_key(|one| one.job);
            selection.judge(&finished).map_err(ExperimentError::Setup)?;
        }
        let mut results = Results::new(settings, &mut finished)?;
        let (best, verdicts) = selection.conclude();
        (results.is_interrupted, results.best) = (!is_whole, Some(best));
        for (scenario, verdict) in results.scenarios.iter_mut().zip(verdicts) {
            scenario.verdict = Some(verdict);
        }
        Ok(results)
    }

    /// Adds these replications of every scenario to `finished`, and says whether it got through.
    pub fn run_missing(
        &self,
        numbers: impl Iterator<Item = u64> + Clone + Sync,
        finished: &mut Vec<Finished>,
    ) -> Result<bool, ExperimentError> {
        self.run_missing_of(&(0..self.plan.variants.len()).collect::<Vec<_>>(), numbers, finished)
    }

    /// `chosen` has the positions of the scenarios, in order.
    fn run_missing_of(
        &self,
        chosen: &[usize],
        numbers: impl Iterator<Item = u64> + Clone + Sync,
        finished: &mut Vec<Finished>,
    ) -> Result<bool, ExperimentError> {
        let (per_scenario, scenarios) = (numbers.size_hint().0, chosen.len());
        let count = (per_scenario as u64).saturating_mul(scenarios as u64);
        memory::check(count, width(finished)).map_err(ExperimentError::Setup)?;
        // The jobs are not listed, as there may be too many to be worth beginning.
        let number = |position| numbers.clone().nth(position);
        let job = |at| {
            Some(Job { replication: number(at / scenarios)?, scenario: chosen[at % scenarios] })
        };
        let span = number(0)..=number(per_scenario.saturating_sub(1));
        let known = finished
            .iter()
            .map(|one| one.job)
            .filter(|job| chosen.binary_search(&job.scenario).is_ok());
        let known: BTreeSet<_> =
            known.filter(|job| span.contains(&Some(job.replication))).collect();
        let missing = (count as usize).saturating_sub(known.len());
        self.monitor.expect(missing);

        // Taking the jobs in order keeps all threads busy, and leaves no gaps in an interrupted run.
        let (next, fits) = (AtomicUsize::new(0), OnceLock::new());
        let work = || {
            let (mut shapes, mut share) = (Shapes::default(), Vec::new());
            while !self.monitor.is_stopping()
                && let Some(job) = job(next.fetch_add(1, Ordering::Relaxed))
            {
                if known.contains(&job) {
                    continue;
                }
                let one = self.run_one(job, &mut shapes);
                // Only the first result shows how many statistics there are to store.
                if let Ok(measured) = &one.outcome {
                    fits.get_or_init(|| memory::check(count, measured.width())).clone()?;
                }
                self.monitor.keep(&one);
                share.push(one);
            }
            Ok(share)
        };
        let processors = || std::thread::available_parallelism().map_or(1, usize::from);
        let shares = match self.plan.threads.unwrap_or_else(processors) {
            // This also serves the targets that have no threads.
            1 => vec![work()],
            most => {
                threads::run_on_each(most.min(missing), work).map_err(ExperimentError::Setup)?
            }
        };
        let before = finished.len();
        for share in shares {
            finished.append(&mut share.map_err(ExperimentError::Setup)?);
        }
        Ok(finished.len() - before >= missing)
    }

    fn run_one(&self, job: Job, shapes: &mut Shapes) -> Finished {
        let (settings, variant) = (&self.plan.settings, &self.plan.variants[job.scenario]);
        let replication = Replication { settings, variant, job };
        self.monitor.begin(job);
        let simulate = AssertUnwindSafe(|| self.scenarios.simulate(&replication, shapes));
        let outcome = log::without_files(|| catch_unwind(simulate));
        let mut outcome = outcome.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(match text.or(panic.downcast_ref::<&str>().copied()) {
                Some(text) => format!("panicked: {text}"),
                None => "panicked".to_string(),
            })
        });
        self.monitor.end(&mut outcome);
        Finished { job, outcome }
    }
}

/// How many numbers a replication has, or 0 if none has shown that yet.
fn width(finished: &[Finished]) -> usize {
    let first = finished.iter().find_map(|one| one.outcome.as_ref().ok());
    first.map_or(0, Measured::width)
}

/// The goal's statistic in each scenario that has it.
fn judged_statistics<'a>(
    goal: &Goal,
    results: &'a Results,
) -> Result<Vec<&'a Statistic>, ExperimentError> {
    let scenarios = results.scenarios.iter();
    let found: Vec<_> = scenarios.filter_map(|one| one.statistics.get(&goal.statistic)).collect();
    if !found.is_empty() || results.is_interrupted || !results.failures.is_empty() {
        return Ok(found);
    }
    let names: Vec<_> = results.scenarios[0].statistics.iter().map(|named| named.0).collect();
    Err(ExperimentError::Setup(format!(
        "no scenario has a statistic `{}` to make precise; the first has:\n  {}",
        goal.statistic,
        names.join("\n  ")
    )))
}
