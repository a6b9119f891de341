//! The calendar's fine level: the bucket that the clock is in, cut into slots.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Entry;
use super::tuning::Tuning;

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

impl Index {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { occupied: [0; SLOTS / 64], heads: [END; SLOTS] })
    }

    /// Makes the node at `place` the head of a slot, and gives the node that is to follow it.
    #[inline(always)]
    fn link(&mut self, summary: &mut u64, tick: usize, place: usize) -> u32 {
        let slot = tick % SLOTS;
        self.occupied[slot / 64] |= 1 << (slot % 64);
        *summary |= 1 << (slot / 64);
        core::mem::replace(&mut self.heads[slot], place as u32)
    }
}

struct Node {
    entry: Entry,
    next: u32,
}

/// A place among the entries, slot by slot. It stays safe to use whatever is pushed or taken.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    /// The slots before this one have been passed, but for the `bits` of the last 64.
    end: usize,
    bits: u64,
    node: u32,
}

impl Default for Walk {
    fn default() -> Self {
        Self { end: 0, bits: 0, node: END }
    }
}

impl Slots {
    #[inline(always)]
    pub fn push(&mut self, slot: usize, entry: Entry) {
        while !self.push_in_place(slot, entry) {
            self.make_room();
        }
    }

    /// Says false where it would have to allocate. With no call in it, callers spill no registers.
    #[inline(always)]
    pub fn push_in_place(&mut self, slot: usize, entry: Entry) -> bool {
        let place = self.nodes.len();
        let Some(index) = self.index.as_deref_mut().filter(|_| place != self.nodes.capacity())
        else {
            return false;
        };
        // Pushing first spares a second test for room.
        self.nodes.push(Node { entry, next: index.heads[slot % SLOTS] });
        index.link(&mut self.summary, slot, place);
        true
    }

    #[cold]
    fn make_room(&mut self) {
        self.index.get_or_insert_with(Index::new);
        self.nodes.reserve(1);
    }

    /// Puts each entry into the slot of its tick.
    #[inline(always)]
    pub fn spread(&mut self, entries: &[Entry], tuning: &Tuning) {
        let (index, tuning) = (self.index.get_or_insert_with(Index::new), tuning.clone());
        let (mut summary, first) = (self.summary, self.nodes.len());
        self.nodes.extend(entries.iter().enumerate().map(|(place, entry)| {
            let next = index.link(&mut summary, tuning.tick(entry.time) as usize, first + place);
            Node { entry: *entry, next }
        }));
        self.summary = summary;
    }

    /// Empties the first occupied slot, and gives its number and its list.
    #[inline(always)]
    pub fn take_first(&mut self) -> Option<(usize, u32)> {
        let summary = self.summary;
        let index = self.index.as_deref_mut().filter(|_| summary != 0)?;
        let word = summary.trailing_zeros() as usize % (SLOTS / 64);
        let bits = &mut index.occupied[word];
        let slot = (word * 64 + bits.trailing_zeros() as usize) % SLOTS;
        *bits &= bits.wrapping_sub(1);
        self.summary = summary & summary.wrapping_sub((*bits == 0).into());
        Some((slot, core::mem::replace(&mut index.heads[slot], END)))
    }

    #[inline(always)]
    pub fn only_entry(&self, list: u32) -> Option<Entry> {
        let node = self.nodes.get(list as usize).filter(|node| node.next == END)?;
        Some(node.entry)
    }

    #[inline]
    pub fn list(&self, first: u32) -> impl Iterator<Item = &Entry> {
        let first = self.nodes.get(first as usize);
        core::iter::successors(first, |node| self.nodes.get(node.next as usize))
            .map(|node| &node.entry)
    }

    /// Visits the next entries, up to `most`, and says how many.
    #[inline(always)]
    pub fn walk(&self, walk: &mut Walk, most: usize, mut visit: impl FnMut(&Entry)) -> usize {
        let Some(index) = self.index.as_deref() else { return 0 };
        let (Walk { mut end, mut bits, mut node }, mut left) = (*walk, most);
        let nodes = &self.nodes[..];
        while left > 0 {
            if node == END && bits != 0 {
                node = index.heads[(end - 64 + bits.trailing_zeros() as usize) % SLOTS];
                bits &= bits - 1;
            }
            if let Some(found) = nodes.get(node as usize) {
                visit(&found.entry);
                (node, left) = (found.next, left - 1);
                continue;
            }
            node = END;
            if bits == 0 {
                let Some(&next) = index.occupied.get(end / 64) else { break };
                (end, bits) = (end + 64, next);
            }
        }
        *walk = Walk { end, bits, node };
        most - left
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
