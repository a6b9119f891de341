//! The statistics that the table leaves out, because they would bury the others.

use std::collections::{BTreeMap, BTreeSet};

use statechart_runtime::stats::{PartKind, Statistics};

use crate::experiment::{Results, Statistic};

/// A share is a quotient of two sums, which are rounded differently.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
enum Trivial {
    /// It never happened.
    Nothing,
    /// It says that an agent was always alive, or that all agents were always in a state.
    Everything,
}

/// How much the table shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// The modeller's own statistics, the percentiles and shares, and resources.
    Results,
    /// Also what agents other than resources did.
    WithAgents,
    All,
}

/// The names of those that are more detail than this.
pub(super) fn beyond(results: &Results, detail: Detail) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for scenario in results.scenarios.iter().filter(|_| detail != Detail::All) {
        let all = &scenario.statistics;
        let parts = all.distributions.iter().flat_map(|one| &one.parts);
        let parts = parts
            .filter(|one| !matches!(one.kind, PartKind::Percentile(_) | PartKind::ShareBelow(_)));
        names.extend(parts.map(|part| &*part.value.name));
        let has_results = !(all.measures.is_empty() && all.resources.is_empty());
        for (agents, is_resource) in scenario.agents() {
            if is_resource || detail == Detail::Results && has_results {
                agents.map(&mut |_, one| names.insert(&*one.name));
            }
        }
    }
    names
}

/// The names of those that are trivial in the same way in every scenario that has them.
pub(super) fn trivial(results: &Results) -> BTreeSet<&str> {
    let mut verdicts = BTreeMap::new();
    for scenario in &results.scenarios {
        for (name, verdict) in judge(&scenario.statistics) {
            let shared = verdicts.entry(name).or_insert(verdict);
            shared.take_if(|shared| verdict != Some(*shared));
        }
    }
    let trivial = verdicts.into_iter().filter(|(_, verdict)| verdict.is_some());
    trivial.map(|(name, _)| name).collect()
}

fn judge(all: &Statistics<Statistic>) -> BTreeMap<&str, Option<Trivial>> {
    let mut verdicts = BTreeMap::new();
    for (_, one) in all.iter() {
        let is_nothing = one.values.iter().flatten().all(|&value| value == 0.0);
        verdicts.insert(&*one.name, is_nothing.then_some(Trivial::Nothing));
    }
    let mut everything = Vec::new();
    for agents in &all.agents {
        everything.extend(Some(&agents.mean_count).filter(|count| is_one(count)));
        let states = agents.charts.iter().flat_map(|chart| &chart.states);
        for state in states.filter(|state| is_one(&state.share)) {
            everything.extend([&state.share, &state.mean_count]);
            everything.extend(Some(&state.entries).filter(|entries| is_one(entries)));
        }
    }
    verdicts.extend(everything.iter().map(|one| (&*one.name, Some(Trivial::Everything))));
    // The modeller has asked for these by name, and an idle resource is news.
    let parts = all.distributions.iter().flat_map(|one| &one.parts).map(|part| &part.value);
    let measures = all.measures.iter().map(|measure| &measure.value).chain(parts);
    let utilisations =
        all.resources.iter().flat_map(|one| one.queue_utilisation.iter().chain([&one.utilisation]));
    // A waiting time of 0, or none at all, needs its footnote if requests are stuck in the queue.
    let is_stuck = |left: &Statistic| left.estimate.mean > Some(0.0);
    let queues = all.resources.iter().filter(|one| one.left_waiting.as_ref().is_some_and(is_stuck));
    let waiting_times = queues.map(|resource| &resource.waiting_time);
    verdicts
        .extend(measures.chain(utilisations).chain(waiting_times).map(|one| (&*one.name, None)));
    verdicts
}

fn is_one(statistic: &Statistic) -> bool {
    let is_one = |value: f64| (value - 1.0).abs() < ROUNDING;
    statistic.values.iter().all(|value| value.is_some_and(is_one))
}
