//! Grids, planes, networks and travel. Each kind of space is checked against brute force.

mod conditions;
mod errors;
mod examples;
mod grids;
mod known_answers;
mod leaving;
mod networks;
mod observers;
mod planes;
mod travel;

use std::collections::BTreeMap;
use std::fmt::Debug;

use statechart::prelude::*;
use statechart::space::petgraph::graph::UnGraph;
use statechart::space::{Edges, Network, NodeIndex};

#[derive(Agent)]
struct Ant;

#[derive(Agent)]
struct Bee;

const BOTH_EDGES: [Edges; 2] = [Edges::Bounded, Edges::Wrapped];

fn ants<W: 'static>(model: &mut Model<W>, count: usize) -> Vec<AgentId<Ant>> {
    (0..count).map(|_| model.add(Ant, None)).collect()
}

fn node(number: usize) -> NodeIndex {
    NodeIndex::new(number)
}

fn roads<W: 'static>(model: &mut Model<W>, links: &[(u32, u32, f64)]) -> Network {
    model.add_network("roads", &UnGraph::<(), f64>::from_edges(links), |&length| length)
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

/// Draws give all of the `expected` and nothing else, about equally often.
#[track_caller]
fn assert_uniform<T: Ord + Debug>(expected: &[T], mut draw: impl FnMut() -> Option<T>) {
    const EACH: usize = 150;
    let mut counts = BTreeMap::new();
    for _ in 0..EACH * expected.len().max(1) {
        *counts.entry(draw()).or_insert(0_usize) += 1;
    }
    let drawn: Vec<_> = counts.keys().map(Option::as_ref).collect();
    let none = expected.is_empty().then_some(None);
    assert_eq!(drawn, sorted(expected.iter().map(Some).chain(none)));
    // Over five standard deviations.
    assert!(counts.values().all(|count| count.abs_diff(EACH) < 70), "{counts:?}");
}
