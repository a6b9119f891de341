//! The points in the leaves of a [tree](super::tree). They are all in one vector, so that a scan can
//! go through those of many leaves in one loop.

use alloc::vec::Vec;
use core::ops::Range;

use statechart_macros::inlined;

use crate::space::Point;

/// A leaf has room for no points, or for this many times a power of two.
const LEAST_ROOM: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub at: Point,
    pub index: u32,
}

/// Where the entries of one leaf are.
#[derive(Clone, Copy, Default)]
pub(super) struct Leaf {
    pub start: u32,
    pub len: u32,
    room: u32,
}

#[inlined]
impl Leaf {
    pub fn places(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    /// The room that it should have for so many entries, if that is not what it has.
    pub fn better_room(self, len: u32) -> Option<u32> {
        let fits = len <= self.room && self.room <= 4 * len.max(LEAST_ROOM);
        (!fits).then(|| (len + len / 2).next_power_of_two().max(LEAST_ROOM))
    }
}

#[derive(Default)]
pub(super) struct Leaves {
    pub entries: Vec<Entry>,
    /// The starts of the stretches that no leaf has, by the logarithm of their room.
    spare: Vec<Vec<u32>>,
}

impl Leaves {
    #[inlined]
    pub fn of(&self, leaf: Leaf) -> &[Entry] {
        &self.entries[leaf.start as usize..][..leaf.len as usize]
    }

    /// Moves a leaf's entries to where they have so much room.
    pub fn relocate(&mut self, leaf: Leaf, room: u32) -> Leaf {
        let start = self.spare_of(room).pop().unwrap_or_else(|| {
            let start = self.entries.len();
            self.entries.resize(start + room as usize, Entry::default());
            u32::try_from(self.entries.len()).expect("too many agents in one plane") - room
        });
        self.entries.copy_within(leaf.start as usize..leaf.places().end as usize, start as usize);
        self.free(leaf);
        Leaf { start, len: leaf.len, room }
    }

    pub fn free(&mut self, leaf: Leaf) {
        if leaf.room > 0 {
            self.spare_of(leaf.room).push(leaf.start);
        }
    }

    fn spare_of(&mut self, room: u32) -> &mut Vec<u32> {
        let size = room.ilog2() as usize;
        self.spare.resize_with(self.spare.len().max(size + 1), Vec::new);
        &mut self.spare[size]
    }
}
