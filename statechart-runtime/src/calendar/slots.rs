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
        while !self.push_in_place(slot, entry) {
            self.make_room();
        }
    }

    /// Says false where it would have to allocate. With no call in it, callers spill no registers.
    #[inline(always)]
    pub fn push_in_place(&mut self, slot: usize, entry: Entry) -> bool {
        let (slot, place) = (slot % SLOTS, self.nodes.len());
        let Some(index) = self.index.as_deref_mut().filter(|_| place != self.nodes.capacity())
        else {
            return false;
        };
        self.nodes.push(Node { entry, next: index.heads[slot] });
        index.heads[slot] = place as u32;
        index.occupied[slot / 64] |= 1 << (slot % 64);
        self.summary |= 1 << (slot / 64);
        true
    }

    #[cold]
    fn make_room(&mut self) {
        self.index.get_or_insert_with(|| {
            Box::new(Index { occupied: [0; SLOTS / 64], heads: [END; SLOTS] })
        });
        self.nodes.reserve(1);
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
        let node = self.nodes.get(list as usize).filter(|node| node.next == END)?;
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
