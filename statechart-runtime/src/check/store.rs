//! The states that have been found, in that order.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

/// The state before any chart has started, which is not counted and has no properties to hold.
pub(super) const UNSTARTED: u32 = 0;

/// States are first offered, and then admitted in batches, which hides the cache misses.
pub(super) struct Store {
    /// How many have been admitted. Those that are only offered come after them.
    pub len: u32,
    /// How many moves there have been between them.
    pub moves: u64,
    /// The state that each was first reached from.
    pub parents: Vec<u32>,
    /// Every move as its end and its beginning, if some property needs them.
    edges: Option<Vec<(u32, u32)>>,
    words: Vec<u64>,
    /// How many words a state has.
    width: usize,
    indices: HashTable<u32>,
}

impl Store {
    pub fn new(keeps_edges: bool) -> Self {
        let (parents, edges) = (vec![UNSTARTED], keeps_edges.then(Vec::new));
        Self {
            len: 1,
            moves: 0,
            parents,
            edges,
            words: vec![0],
            width: 1,
            indices: HashTable::new(),
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &[u64] {
        &self.words[index as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn offer(&mut self, from: u32, change: &[u64]) {
        while self.width < change.len() {
            let states = self.words.chunks(self.width);
            self.words = states.flat_map(|state| state.iter().chain(&[0])).copied().collect();
            self.width += 1;
        }
        for word in 0..self.width {
            self.words.push(self.get(from)[word] ^ change.get(word).unwrap_or(&0));
        }
        self.parents.push(from);
        self.moves += u64::from(from != UNSTARTED);
    }

    /// Keeps those of the offered states that are new.
    pub fn admit(&mut self) {
        let width = self.width;
        for offered in self.len as usize..self.parents.len() {
            let get = |&index: &u32| &self.words[index as usize * width..][..width];
            let (state, from) = (get(&(offered as u32)), self.parents[offered]);
            let is_equal = |known: &u32| get(known).iter().eq(state);
            let entry = self.indices.entry(hash_of(state), is_equal, |known| hash_of(get(known)));
            let to = *entry.or_insert(self.len).get();
            if to == self.len {
                self.words.copy_within(offered * width..(offered + 1) * width, to as usize * width);
                self.parents[to as usize] = from;
                self.len += 1;
            }
            self.edges.iter_mut().for_each(|edges| edges.push((to, from)));
        }
        self.parents.truncate(self.len as usize);
        self.words.truncate(self.len as usize * width);
    }

    /// The nearest state from which no moves lead to any of some goals.
    pub fn first_that_cannot_reach(&mut self, mut goals: Vec<u32>) -> Option<u32> {
        let edges = self.edges.as_mut().expect("a property has asked for them");
        edges.sort_unstable();
        let mut is_stuck = vec![true; self.len as usize];
        goals.iter().for_each(|&at| is_stuck[at as usize] = false);
        while let Some(at) = goals.pop() {
            let into = edges[edges.partition_point(|edge| edge.0 < at)..].iter();
            let earlier = into.take_while(|edge| edge.0 == at).map(|edge| edge.1);
            goals.extend(earlier.filter(|&from| core::mem::take(&mut is_stuck[from as usize])));
        }
        (1..self.len).find(|&at| is_stuck[at as usize])
    }

    pub fn bytes(&self) -> usize {
        let edges = self.edges.as_deref().map_or(0, size_of_val);
        8 * self.words.len() + 4 * self.parents.len() + self.indices.allocation_size() + edges
    }
}

/// It stays the same when the states get another word.
#[inline]
fn hash_of(state: &[u64]) -> u64 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    state.iter().filter(|&&word| word != 0).for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}
