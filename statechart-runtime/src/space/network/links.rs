//! The links of a network, and the shortest paths along them.

use alloc::vec::Vec;

use crate::space::paths::nearest_first;
use crate::storage::Map;

/// All cached paths are dropped when they have this many steps, which take about 100 MB.
const MOST_CACHED: usize = 1 << 22;
/// A search goes on for at least this many nodes, so a small network is searched once for each target.
const LEAST_SEARCHED: usize = 256;

/// The other end, and the length.
pub(super) type Link = (u32, f64);

/// The first step of a shortest path.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub next: u32,
    /// All the way to the target.
    pub distance: f64,
}

/// The steps towards one target, from the nodes that are nearest to it.
#[derive(Default)]
struct Paths {
    steps: Map<u32, Step>,
    /// No other node has a path there.
    is_complete: bool,
}

pub(super) struct Links {
    /// For each node, by the other end. An undirected link is listed at both its ends.
    outgoing: Vec<Vec<Link>>,
    /// Only if they are directed.
    incoming: Option<Vec<Vec<Link>>>,
    paths: Map<u32, Paths>,
    cached: usize,
}

/// Makes, changes or removes the link to `other`, and says whether that is a change.
fn set_in(list: &mut Vec<Link>, other: u32, length: Option<f64>) -> bool {
    match (list.binary_search_by_key(&other, |link| link.0), length) {
        (Ok(place), Some(length)) => {
            return core::mem::replace(&mut list[place].1, length) != length;
        }
        (Ok(place), None) => _ = list.remove(place),
        (Err(place), Some(length)) => list.insert(place, (other, length)),
        (Err(_), None) => return false,
    }
    true
}

impl Links {
    /// Of several links between the same nodes, the shortest is kept.
    pub fn new(nodes: usize, links: &[(u32, u32, f64)], is_directed: bool) -> Self {
        let mut outgoing = alloc::vec![Vec::new(); nodes];
        let mut incoming = is_directed.then(|| outgoing.clone());
        for &(from, to, length) in links {
            outgoing[from as usize].push((to, length));
            incoming.as_mut().unwrap_or(&mut outgoing)[to as usize].push((from, length));
        }
        for list in outgoing.iter_mut().chain(incoming.iter_mut().flatten()) {
            list.sort_unstable_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
            list.dedup_by_key(|link| link.0);
        }
        Self { outgoing, incoming, paths: Map::default(), cached: 0 }
    }

    pub fn nodes(&self) -> u32 {
        self.outgoing.len() as u32
    }

    pub fn is_directed(&self) -> bool {
        self.incoming.is_some()
    }

    pub fn add_node(&mut self) {
        self.outgoing.push(Vec::new());
        self.incoming.iter_mut().for_each(|incoming| incoming.push(Vec::new()));
    }

    #[inline]
    pub fn from(&self, node: u32) -> &[Link] {
        &self.outgoing[node as usize]
    }

    pub fn length(&self, from: u32, to: u32) -> Option<f64> {
        let links = self.from(from);
        Some(links[links.binary_search_by_key(&to, |link| link.0).ok()?].1)
    }

    /// Makes or changes a link, or with `None` removes it. Says whether that is a change.
    pub fn set(&mut self, from: u32, to: u32, length: Option<f64>) -> bool {
        let has_changed = set_in(&mut self.outgoing[from as usize], to, length);
        if has_changed {
            set_in(
                &mut self.incoming.as_mut().unwrap_or(&mut self.outgoing)[to as usize],
                from,
                length,
            );
            (self.paths, self.cached) = (Map::default(), 0);
        }
        has_changed
    }

    /// From the target itself, the step stays there. `None` if there is no path.
    pub fn step(&mut self, from: u32, target: u32) -> Option<Step> {
        if let Some(known) = self.paths.get(&target)
            && let step = known.steps.get(&from)
            && (step.is_some() || known.is_complete)
        {
            return step.copied();
        }
        // Each search goes twice as far as the last, so together they cost no more than two.
        let before = self.paths.remove(&target).map_or(0, |paths| paths.steps.len());
        let (least, mut paths) = (LEAST_SEARCHED.max(2 * before), Paths::default());
        let into = self.incoming.as_ref().unwrap_or(&self.outgoing);
        let backwards = |node| into[node as usize].iter().copied();
        paths.is_complete = nearest_first(target, backwards, |_| 0.0).all(|reached| {
            let step = Step { next: reached.previous, distance: reached.distance };
            paths.steps.insert(reached.node, step);
            paths.steps.len() < least || !paths.steps.contains_key(&from)
        });
        if self.cached > MOST_CACHED {
            (self.paths, self.cached) = (Map::default(), before);
        }
        self.cached += paths.steps.len() - before;
        let step = paths.steps.get(&from).copied();
        self.paths.insert(target, paths);
        step
    }
}
