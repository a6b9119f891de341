//! Runs replications on many threads.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use statechart_runtime::experiment_support::Shapes;

use super::replication::{Finished, Job, Measured};
use super::{Replication, Results, Settings};

/// What a main thread has on Linux, so that a model which runs there also runs here.
const STACK_BYTES: usize = 8 << 20;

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
    fn begin(&self, _replication: &Replication<'_>) {}
    fn end(&self, _finished: &mut Finished) {}
    /// Whether to begin no more.
    fn is_stopping(&self) -> bool {
        false
    }
}

/// Nobody is watching.
impl Monitor for () {}

pub(crate) struct Runner<'a> {
    pub settings: &'a Settings,
    pub scenarios: &'a dyn Simulate,
    pub threads: Option<usize>,
    pub monitor: &'a dyn Monitor,
}

impl Runner<'_> {
    /// Runs the whole experiment, less what an earlier run has `finished`.
    pub fn run(&self, mut finished: Vec<Finished>) -> Result<Results, String> {
        let settings = self.settings;
        let mut numbers = settings.numbers();
        loop {
            let is_whole = self.run_missing(numbers.clone(), &mut finished)?;
            // An earlier run may have got further, but each look must see what it saw then.
            finished.sort_by_key(|one| one.job);
            let due = finished.partition_point(|one| one.job.replication <= *numbers.end());
            let mut results = Results::new(settings, &mut finished[..due]);
            results.is_interrupted = !is_whole;
            let Some(goal) = settings.goal.as_ref().filter(|_| settings.only.is_none()) else {
                return Ok(results);
            };
            let can_go_on = is_whole && results.failures.is_empty();
            let scenarios = results.scenarios.iter();
            let estimates = scenarios.filter_map(|scenario| scenario.estimate(&goal.statistic));
            let excess = match estimates.map(|one| goal.excess(one)).reduce(f64::max) {
                None if can_go_on => return Err(unknown_statistic(&goal.statistic, &results)),
                excess => excess.unwrap_or(f64::INFINITY),
            };
            let done = numbers.end() + 1;
            if excess <= 1.0 || !can_go_on || done >= goal.max_replications {
                results.is_precise = Some(excess <= 1.0);
                return Ok(results);
            }
            numbers = done..=goal.next_total(done, excess) - 1;
        }
    }

    /// Adds these replications of every scenario to `finished`, and says whether it got through.
    pub fn run_missing(
        &self,
        numbers: impl Iterator<Item = u64>,
        finished: &mut Vec<Finished>,
    ) -> Result<bool, String> {
        let known: BTreeSet<_> = finished.iter().map(|one| one.job).collect();
        let jobs = Job::all(self.settings, numbers).filter(|job| !known.contains(job));
        let jobs: Vec<_> = jobs.collect();
        self.monitor.expect(jobs.len());
        let threads = match self.threads {
            Some(0) => return Err("the number of threads is 0, but must be at least 1".into()),
            Some(threads) => threads,
            None => std::thread::available_parallelism().map_or(1, usize::from),
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.min(jobs.len()).max(1))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|error| format!("cannot start {threads} threads: {error}"))?;
        // Taking the jobs in order keeps all threads busy, and leaves no gaps in an interrupted run.
        let (next, log) = (AtomicUsize::new(0), tracing::dispatcher::get_default(Clone::clone));
        let take = || {
            (!self.monitor.is_stopping()).then(|| jobs.get(next.fetch_add(1, Ordering::Relaxed)))?
        };
        let shares = pool.broadcast(|_| {
            let (_log, mut shapes) = (tracing::dispatcher::set_default(&log), Shapes::default());
            let share = std::iter::from_fn(take).map(|&job| self.run_one(job, &mut shapes));
            share.collect::<Vec<_>>()
        });
        finished.extend(shares.into_iter().flatten());
        Ok(next.into_inner() >= jobs.len())
    }

    fn run_one(&self, job: Job, shapes: &mut Shapes) -> Finished {
        let replication = Replication { settings: self.settings, job };
        self.monitor.begin(&replication);
        let outcome =
            catch_unwind(AssertUnwindSafe(|| self.scenarios.simulate(&replication, shapes)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(match text.or(panic.downcast_ref::<&str>().copied()) {
                Some(text) => format!("panicked: {text}"),
                None => "panicked".to_string(),
            })
        });
        let mut finished = Finished { job, outcome };
        self.monitor.end(&mut finished);
        finished
    }
}

fn unknown_statistic(name: &str, results: &Results) -> String {
    let names: Vec<_> = results.scenarios[0].statistics.iter().map(|named| named.0).collect();
    format!(
        "no scenario has a statistic `{name}` to make precise; the first has:\n  {}",
        names.join("\n  ")
    )
}
