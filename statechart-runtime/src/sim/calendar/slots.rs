//! The calendar's fine level: the bucket that the clock is in, cut into slots.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Entry;

pub(super) const SLOT_BITS: u32 = 12;
pub(super) const SLOTS: usize = 1 << SLOT_BITS;
const END: u32 = u32::MAX;

/// Each slot is an unsorted list. Most hold one entry or none, so most entries are never compared,
/// and two levels of bitmap find the next one without a loop.
#[derive(Default)]
pub(super) struct Slots {
    /// Bit `n` is set if word `n` of `occupied` is not zero.
    summary: u64,
    /// Made on first use, so that a small model does not pay for it.
    index: Option<Box<Index>>,
    nodes: Vec<Node>,
}

struct Index {
    occupied: [u64; SLOTS / 64],
    heads: [u32; SLOTS],
}

struct Node {
    entry: Entry,
    next: u32,
}

impl Slots {
    #[inline(always)]
    pub fn push(&mut self, slot: usize, entry: Entry) {
        let slot = slot % SLOTS;
        let index = self.index.get_or_insert_with(new_index);
        index.occupied[slot / 64] |= 1 << (slot % 64);
        let next = core::mem::replace(&mut index.heads[slot], self.nodes.len() as u32);
        self.nodes.push(Node { entry, next });
        self.summary |= 1 << (slot / 64);
    }

    /// Empties the first occupied slot, and gives its number and its list.
    #[inline(always)]
    pub fn take_first(&mut self) -> Option<(usize, u32)> {
        let index = self.index.as_deref_mut().filter(|_| self.summary != 0)?;
        let word = self.summary.trailing_zeros() as usize % (SLOTS / 64);
        let bits = &mut index.occupied[word];
        let slot = (word * 64 + bits.trailing_zeros() as usize) % SLOTS;
        *bits &= bits.wrapping_sub(1);
        self.summary &= !(u64::from(*bits == 0) << word);
        Some((slot, core::mem::replace(&mut index.heads[slot], END)))
    }

    #[inline(always)]
    pub fn only_entry(&self, list: u32) -> Option<Entry> {
        let node = self
            .nodes
            .get(list as usize)
            .filter(|node| node.next == END)?;
        Some(node.entry)
    }

    #[inline]
    pub fn list(&self, first: u32) -> impl Iterator<Item = &Entry> {
        let first = self.nodes.get(first as usize);
        core::iter::successors(first, |node| self.nodes.get(node.next as usize))
            .map(|node| &node.entry)
    }

    /// Frees the nodes, once every slot is empty.
    pub fn reset(&mut self) {
        self.nodes.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        let heads = self.index.iter().flat_map(|index| &index.heads);
        heads.flat_map(|&head| self.list(head))
    }
}

#[cold]
fn new_index() -> Box<Index> {
    Box::new(Index {
        occupied: [0; SLOTS / 64],
        heads: [END; SLOTS],
    })
}
