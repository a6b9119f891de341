//! A priority queue for items that mostly arrive in order.

use alloc::collections::{BinaryHeap, VecDeque};
use core::cmp::Reverse;

/// Items that arrive in order cost constant time, and the others what a heap costs.
pub(crate) struct Ordered<T> {
    line: VecDeque<T>,
    /// Each is less than the end of the line, so the line is the last to empty.
    stragglers: BinaryHeap<Reverse<T>>,
}

impl<T: Ord> Default for Ordered<T> {
    fn default() -> Self {
        Self { line: VecDeque::new(), stragglers: BinaryHeap::new() }
    }
}

impl<T: Ord + Copy> Ordered<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.line.is_empty()
    }

    /// Says whether the item was in order.
    #[inline]
    pub fn push(&mut self, item: T) -> bool {
        let in_order = self.line.back().is_none_or(|last| *last <= item);
        if in_order {
            self.line.push_back(item);
        } else {
            self.stragglers.push(Reverse(item));
        }
        in_order
    }

    #[inline]
    pub fn first(&self) -> Option<&T> {
        let first = self.line.front()?;
        match self.stragglers.peek() {
            Some(Reverse(straggler)) if straggler <= first => Some(straggler),
            _ => Some(first),
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let first = self.line.front()?;
        match self.stragglers.peek() {
            Some(Reverse(straggler)) if straggler <= first => self.stragglers.pop().map(|s| s.0),
            _ => self.line.pop_front(),
        }
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.line.iter().chain(self.stragglers.iter().map(|s| &s.0))
    }
}
