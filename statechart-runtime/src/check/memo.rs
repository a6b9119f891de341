//! Remembers results by the parts of the state that they have depended on.

use core::hash::Hash;

use super::packing::{Numbers, PartId};
use super::value::Set;
use crate::storage::Map;

/// A decision tree for each part and question `Q`. A result is looked up by the number of that
/// part, and then by that of each other part that went on to be read.
pub(super) struct Memo<Q, R> {
    /// By a fork and a number. The fork at a root is its part's id, and others count down.
    nodes: Map<(u32, u32, Q), Node<R>>,
}

type Root<Q> = (PartId, Q);

enum Node<R> {
    /// With the fork that follows.
    Reads(PartId, u32),
    Ends(R),
}

impl<Q: Copy + Eq + Hash, R> Memo<Q, R> {
    pub fn new() -> Self {
        Self { nodes: Map::default() }
    }

    /// Calls `read` with each further part that it looks at.
    #[inline]
    pub fn find(&self, state: &Numbers, root: Root<Q>, mut read: impl FnMut(PartId)) -> Option<&R> {
        let mut key = (root.0.0, state.get(root.0), root.1);
        loop {
            match *self.nodes.get(&key)? {
                Node::Ends(ref result) => return Some(result),
                Node::Reads(part, fork) => {
                    read(part);
                    key = (fork, state.get(part), root.1);
                }
            }
        }
    }

    pub fn insert(&mut self, state: &Numbers, root: Root<Q>, mut reads: Set<PartId>, result: R) {
        let (mut part, mut fork) = (root.0, root.0.0);
        let end = loop {
            let key = (fork, state.get(part), root.1);
            reads.shift_remove(&part);
            (part, fork) = match (self.nodes.get(&key), reads.first()) {
                (Some(&Node::Reads(part, fork)), _) => (part, fork),
                (_, Some(&part)) => (part, u32::MAX - self.nodes.len() as u32),
                (_, None) => break key,
            };
            self.nodes.insert(key, Node::Reads(part, fork));
        };
        self.nodes.insert(end, Node::Ends(result));
    }

    /// With a guess at what the results keep on the heap.
    pub fn bytes(&self) -> usize {
        self.nodes.allocation_size() + 64 * self.nodes.len()
    }
}
