//! Global states as a few packed numbers, and the set of those that have been found.

use alloc::vec;
use alloc::vec::Vec;

use crate::storage::cache::prefetch;

/// One number of a state: that of an agent's local state, of the world, of what a link holds, or
/// how often an input has been given.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part(pub u32);

/// A number does not fit its part, which has to be [widened](Store::widen) first.
pub(super) struct TooNarrow(pub Part);

/// Where a part's bits are. A new part has none, and so is 0 in every state.
#[derive(Clone, Copy, Default)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

#[derive(Default)]
pub(super) struct Packing(Vec<Field>);

impl Packing {
    pub fn add_part(&mut self) -> Part {
        self.0.push(Field::default());
        Part(self.0.len() as u32 - 1)
    }

    #[inline]
    pub fn get(&self, state: &[u64], part: Part) -> u32 {
        let Field { word, shift, mask } = self.0[part.0 as usize];
        (state[word] >> shift & mask) as u32
    }

    #[inline]
    pub fn set(&self, state: &mut [u64], part: Part, number: u32) -> Result<(), TooNarrow> {
        let Field { word, shift, mask } = self.0[part.0 as usize];
        if u64::from(number) > mask {
            return Err(TooNarrow(part));
        }
        state[word] = state[word] & !(mask << shift) | u64::from(number) << shift;
        Ok(())
    }

    fn bits_used(&self, word: usize) -> u32 {
        let fields = self.0.iter().filter(|field| field.word == word);
        fields.map(|field| field.mask.count_ones()).sum()
    }
}

/// A state's position in the order found.
pub(super) type StateIndex = u32;

/// The state before any chart has started, which is not counted and has no properties to hold.
pub(super) const UNSTARTED: StateIndex = 0;

pub(super) struct Store {
    /// How many words a state has.
    pub width: usize,
    words: Vec<u64>,
    /// The state that each was first reached from.
    pub parents: Vec<StateIndex>,
    /// A hash table of indices with linear probing, which unlike a library's can be prefetched.
    /// 0 is free. The bits that an index does not need hold more of the hash.
    slots: Vec<u32>,
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    })
}

/// Most states have one word, which is not worth the library call that `==` makes.
#[inline]
pub(super) fn are_equal(one: &[u64], other: &[u64]) -> bool {
    one[0] == other[0] && (one.len() == 1 || one == other)
}

impl Store {
    pub fn new() -> Self {
        Self { width: 1, words: vec![0], parents: vec![UNSTARTED], slots: Vec::new() }
    }

    pub fn len(&self) -> StateIndex {
        self.parents.len() as StateIndex
    }

    #[inline]
    pub fn get(&self, index: StateIndex) -> &[u64] {
        &self.words[index as usize * self.width..][..self.width]
    }

    /// Adds those of some states that are not known, and tells the index of each.
    #[inline]
    pub fn insert(&mut self, states: &[u64], parent: StateIndex, mut tell: impl FnMut(StateIndex)) {
        let most = self.parents.len() + states.len();
        if 2 * most > self.slots.len() {
            self.rebuild((2 * most).next_power_of_two());
        }
        for state in states.chunks_exact(self.width) {
            let (place, tag) = self.probe(state);
            if self.slots[place] == 0 {
                self.slots[place] = tag | self.len();
                self.words.extend(state.iter().copied());
                self.parents.push(parent);
            }
            tell(self.slots[place] ^ tag);
        }
    }

    /// The first slot to look at for a state, and the spare bits of its slot.
    #[inline]
    fn home(&self, state: &[u64]) -> (usize, u32) {
        let (hash, mask) = (hash(state), self.slots.len().wrapping_sub(1));
        ((hash >> 32) as usize & mask, hash as u32 & !(mask as u32))
    }

    #[inline]
    pub fn prefetch(&self, state: &[u64]) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(state).0).addr());
    }

    /// As `home`, for the slot that has the state, or else for a free one.
    #[inline]
    fn probe(&self, state: &[u64]) -> (usize, u32) {
        let ((mut place, tag), mask) = (self.home(state), self.slots.len() - 1);
        loop {
            let (slot, index) = (self.slots[place], self.slots[place] ^ tag);
            if slot == 0 || index as usize <= mask && are_equal(self.get(index), state) {
                return (place, tag);
            }
            place = (place + 1) & mask;
        }
    }

    #[cold]
    fn rebuild(&mut self, slots: usize) {
        const LOOK_AHEAD: u32 = 16;
        self.slots = Vec::new();
        self.slots.resize(slots, 0);
        for index in 1..self.len() {
            self.prefetch(self.get((index + LOOK_AHEAD).min(self.len() - 1)));
            let (place, tag) = self.probe(self.get(index));
            self.slots[place] = tag | index;
        }
    }

    /// Gives a part one more bit, by moving it to the top of the first word that has room.
    #[cold]
    pub fn widen(&mut self, packing: &mut Packing, part: Part) {
        let old = core::mem::take(&mut packing.0[part.0 as usize]);
        let bits = old.mask.count_ones();
        for field in packing.0.iter_mut().filter(|it| it.word == old.word && it.shift > old.shift) {
            field.shift -= bits;
        }
        let word = (0..self.width).find(|&word| packing.bits_used(word) + bits < u64::BITS);
        let word = word.unwrap_or_else(|| self.add_word());
        let new = Field { word, shift: packing.bits_used(word), mask: old.mask << 1 | 1 };
        packing.0[part.0 as usize] = new;
        if bits > 0 {
            let below = (1 << old.shift) - 1;
            for state in self.words.chunks_exact_mut(self.width) {
                let before = state[old.word];
                state[old.word] = before & below | before >> bits & !below;
                state[new.word] |= (before >> old.shift & old.mask) << new.shift;
            }
        }
        // The hashes have changed, and the next insertion will rebuild the table.
        self.slots.clear();
    }

    fn add_word(&mut self) -> usize {
        let states = self.words.chunks_exact(self.width);
        self.words = states.flat_map(|state| state.iter().chain(&[0])).copied().collect();
        self.width += 1;
        self.width - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.parents[..]) + size_of_val(&self.slots[..])
    }
}
