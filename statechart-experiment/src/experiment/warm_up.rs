//! Finds the levels that had not settled when the warm-up ended.

use statechart_runtime::stats::MeasureKind;

use super::estimate::mean;
use super::{ScenarioResults, Statistic};

/// The samples after the warm-up are averaged in so many windows.
const WINDOWS: usize = 10;
/// The first window must lie this many times the range of the later half's from their mean.
const RANGES_APART: f64 = 3.0;
/// A start that moves the whole mean by a smaller share of it does no harm.
const HARMLESS: f64 = 0.01;

pub(crate) struct Unsettled<'a> {
    pub name: &'a str,
    /// Its mean just after the warm-up, and in the second half of the rest.
    pub early: f64,
    pub late: f64,
}

impl ScenarioResults {
    /// Without a warm-up only queues are judged, since a level such as an epidemic's need never settle.
    pub(crate) fn unsettled(&self, warm_up: f64) -> Vec<Unsettled<'_>> {
        let all = &self.statistics;
        let levels =
            all.measures.iter().filter(|one| one.kind == MeasureKind::Level && warm_up > 0.0);
        let queues = all.resources.iter().map(|one| &one.queue_length);
        let first = all.sample_times.partition_point(|&time| time < warm_up);
        let judged = levels.map(|one| &one.value).chain(queues);
        let mut found: Vec<_> = judged.filter_map(|level| judge(level, first)).collect();
        // Less than one request is too little to suggest a warm-up for.
        found.retain(|one| warm_up > 0.0 || (one.early - one.late).abs() >= 1.0);
        // The members of a shared queue each have its length.
        found.dedup_by_key(|one| one.name);
        found
    }
}

/// Comparing with the later windows' own range allows for noise and for daily cycles alike.
fn judge(level: &Statistic, first: usize) -> Option<Unsettled<'_>> {
    let samples: Vec<_> = level.samples.get(first..)?.iter().flatten().copied().collect();
    let edge = |window| samples.len() * window / WINDOWS;
    let windows = (0..WINDOWS).map(|at| mean(samples[edge(at)..edge(at + 1)].iter().copied()));
    let windows = windows.collect::<Option<Vec<_>>>().filter(|_| samples.len() >= 3 * WINDOWS)?;
    let later = windows[WINDOWS / 2..].iter().copied();
    let range = later.clone().reduce(f64::max)? - later.clone().reduce(f64::min)?;
    let (early, late, whole) = (windows[0], mean(later)?, mean(windows.iter().copied())?);
    let is_harmful = (whole - late).abs() > HARMLESS * late.abs() && late != 0.0;
    ((early - late).abs() > RANGES_APART * range && is_harmful).then_some(Unsettled {
        name: &level.name,
        early,
        late,
    })
}
