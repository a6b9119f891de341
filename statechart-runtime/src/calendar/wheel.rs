//! The calendar's coarse level: unsorted buckets, made of chunks from one pool.

use alloc::vec;
use alloc::vec::Vec;

use super::Entry;

pub(super) const CHUNK: usize = 16;
const EMPTY: u32 = 0;

/// A bucket is known by its *end*: the place in the pool after its newest entry.
#[derive(Default)]
pub(super) struct Wheel {
    /// Its length is zero or a power of two.
    ends: Vec<u32>,
    pool: Vec<Entry>,
    /// For each chunk, what its bucket's end was when it was added.
    earlier: Vec<u32>,
    free_chunks: Vec<u32>,
}

impl Wheel {
    #[inline]
    pub fn buckets(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.free_chunks.len() == self.earlier.len()
    }

    #[inline]
    fn place_of(&self, bucket: i64) -> usize {
        bucket as usize & self.ends.len().wrapping_sub(1)
    }

    pub fn end_of(&self, bucket: i64) -> u32 {
        self.ends.get(self.place_of(bucket)).copied().unwrap_or(EMPTY)
    }

    pub fn has_entries(&self, bucket: i64) -> bool {
        self.end_of(bucket) != EMPTY
    }

    #[inline]
    pub fn push(&mut self, bucket: i64, entry: Entry) {
        if !self.push_in_place(bucket, entry) {
            let place = self.place_of(bucket);
            let first = self.add_chunk(self.ends[place]);
            (self.pool[first as usize], self.ends[place]) = (entry, first + 1);
        }
    }

    /// Says false where the bucket needs another chunk.
    #[inline(always)]
    pub fn push_in_place(&mut self, bucket: i64, entry: Entry) -> bool {
        let place = self.place_of(bucket);
        let end = &mut self.ends[place];
        let has_room = !(*end as usize).is_multiple_of(CHUNK);
        if has_room {
            self.pool[*end as usize] = entry;
            *end += 1;
        }
        has_room
    }

    fn add_chunk(&mut self, earlier: u32) -> u32 {
        let chunk = self.free_chunks.pop().unwrap_or_else(|| {
            self.pool.extend([Entry::default(); CHUNK]);
            self.earlier.push(EMPTY);
            u32::try_from(self.pool.len()).expect("too many events in the calendar") / CHUNK as u32
                - 1
        });
        self.earlier[chunk as usize] = earlier;
        chunk * CHUNK as u32
    }

    /// Empties a bucket, and gives its end, whose chunks have yet to be freed.
    pub fn detach(&mut self, bucket: i64) -> u32 {
        let place = self.place_of(bucket);
        self.ends.get_mut(place).map_or(EMPTY, core::mem::take)
    }

    /// Changes the number of buckets, and gives the ends of the old ones.
    pub fn detach_all(&mut self, buckets: usize) -> Vec<u32> {
        core::mem::replace(&mut self.ends, vec![EMPTY; buckets])
    }

    /// A bucket's chunks, newest first.
    pub fn chunks(&self, end: u32) -> impl Iterator<Item = &[Entry]> {
        let chunk_of =
            |end: u32| (end as usize).checked_sub(1).map(|last| (last / CHUNK, end as usize));
        let chunks =
            core::iter::successors(chunk_of(end), move |&(chunk, _)| chunk_of(self.earlier[chunk]));
        chunks.map(|(chunk, end)| &self.pool[chunk * CHUNK..end])
    }

    /// Frees the newest chunk of a detached bucket, and gives its entries.
    #[inline]
    pub fn free_chunk(&mut self, end: &mut u32) -> Option<&[Entry]> {
        let chunk = (*end as usize).checked_sub(1)? / CHUNK;
        let end = core::mem::replace(end, self.earlier[chunk]);
        self.free_chunks.push(chunk as u32);
        Some(&self.pool[chunk * CHUNK..end as usize])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.ends.iter().flat_map(|&end| self.chunks(end)).flatten()
    }
}
