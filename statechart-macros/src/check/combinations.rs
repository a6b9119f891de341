//! Refuses a parallel state whose messages rustc would take too long to check.
//!
//! For each message, rustc tries every combination of states of those regions in which all states
//! match it. Identical patterns have been taken out by then, but not those that merely overlap.

use std::collections::BTreeSet;

use crate::diagnostic::Diagnostics;
use crate::graph::Open;
use crate::syntax::{Chart, Demand, Demands};

/// rustc takes a few seconds for so many.
const COMBINATIONS: u64 = 1_000_000;

pub fn are_few(chart: &Chart, open: &Open, diagnostics: &mut Diagnostics) -> bool {
    let state = &chart.states[open.state];
    if !state.is_parallel() {
        let inner = open.inner.iter();
        return inner.filter(|it| !are_few(chart, it, diagnostics)).count() == 0;
    }
    let is_too_many = |matches: Matches| count(chart, open, matches) > Some(COMBINATIONS);
    let mut starts = BTreeSet::new();
    if is_too_many(&mut |_| true) {
        add_demands(open, &mut starts);
    }
    // Each pattern in turn is narrowed down to a message that many others match too.
    let is_refused = starts.into_iter().any(|start| {
        let mut message = start.clone();
        is_too_many(&mut |demands| narrow(&mut message, demands))
    });
    if is_refused {
        let name = &state.name;
        let text = format!(
            "checking the messages of `{name}` would take more than {COMBINATIONS} combinations of states"
        );
        diagnostics
            .error(&name.ident, text)
            .note("in many regions every state matches one message, by patterns that differ")
            .help(
                "write the same pattern in each state of a region, and test the rest in the block",
            )
            .help("or end the chart's own level with `ignore(_);` or `defer(_);`");
    }
    !is_refused
}

type Matches<'a> = &'a mut dyn FnMut(&Demands) -> bool;

/// The combinations that rustc tries in `open` for one message. `None` if no pattern matches it.
fn count(chart: &Chart, open: &Open, matches: Matches) -> Option<u64> {
    let own = open.patterns.values().any(|it| matches(&it.demands));
    let inner: Vec<_> = open.inner.iter().map(|it| count(chart, it, matches)).collect();
    let counts = inner.iter().flatten().copied();
    let total = if chart.states[open.state].is_parallel() {
        counts.reduce(u64::saturating_mul)
    } else if inner.contains(&None) {
        counts.max()
    } else {
        counts.reduce(u64::saturating_add)
    };
    total.or(own.then_some(1))
}

fn add_demands<'a>(open: &Open<'a>, all: &mut BTreeSet<&'a Demands>) {
    all.extend(open.patterns.values().map(|it| &it.demands));
    open.inner.iter().for_each(|it| add_demands(it, all));
}

/// Makes `message` meet these demands too, if it can.
fn narrow(message: &mut Demands, demands: &Demands) -> bool {
    let both = |(part, demand): (&String, &Demand)| {
        let both = match (message.get(part).unwrap_or(demand), demand) {
            (&Demand::Between(low, high), &Demand::Between(first, last)) => {
                let (low, high) = (low.max(first), high.min(last));
                (low <= high).then_some(Demand::Between(low, high))
            }
            (known, _) => (known == demand).then(|| demand.clone()),
        };
        Some((part.clone(), both?))
    };
    let narrowed: Option<Vec<_>> = demands.iter().map(both).collect();
    narrowed.map(|it| message.extend(it)).is_some()
}
