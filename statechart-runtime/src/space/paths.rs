//! The search for shortest paths, on grids and networks alike.
//!
//! petgraph's cannot stop part of the way with what it has found, and the crate `pathfinding` turns
//! on the `std` feature of num-traits, which would make random draws depend on the platform.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use crate::storage::Map;

/// A node to which the shortest path has been found.
pub(super) struct Reached {
    pub node: u32,
    /// The node before it on that path. The start has itself.
    pub previous: u32,
    pub distance: f64,
}

/// No path is shorter than this, so a node that has it is not listed again.
const REACHED: f64 = f64::NEG_INFINITY;

/// Gives each node that can be reached, in the order of its distance plus `least_left`. That is A*,
/// or with a `least_left` of zero, Dijkstra's search. Lengths must not be negative.
pub(super) fn nearest_first<Links: IntoIterator<Item = (u32, f64)>>(
    start: u32,
    mut links_from: impl FnMut(u32) -> Links,
    least_left: impl Fn(u32) -> f64,
) -> impl Iterator<Item = Reached> {
    // Floats that are not negative sort as their bits do. Among equals, the furthest along is first.
    let listed = move |node, previous, distance: f64| {
        (
            Reverse((distance + least_left(node)).to_bits()),
            distance.to_bits(),
            Reverse(node),
            previous,
        )
    };
    let mut frontier = BinaryHeap::from([listed(start, start, 0.0)]);
    let mut shortest = Map::<u32, f64>::default();
    core::iter::from_fn(move || {
        loop {
            let (_, distance, Reverse(node), previous) = frontier.pop()?;
            if shortest.insert(node, REACHED) == Some(REACHED) {
                continue;
            }
            let distance = f64::from_bits(distance);
            for (next, length) in links_from(node) {
                if shortest.get(&next).is_none_or(|&known| distance + length < known) {
                    shortest.insert(next, distance + length);
                    frontier.push(listed(next, node, distance + length));
                }
            }
            return Some(Reached { node, previous, distance });
        }
    })
}
