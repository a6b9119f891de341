//! A state of the whole system as a number for each of its parts, and as a few packed words.

use alloc::vec;
use alloc::vec::Vec;

use crate::storage::key;

key! {
    /// An agent, the world, an input or a link, in that order. So it is also an agent's position.
    PartId(u32)
}

/// A number for each part. They go on with zeros, since links join the parts during the search.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Numbers(Vec<u32>);

impl Numbers {
    #[inline]
    pub fn get(&self, part: PartId) -> u32 {
        self.0.get(part.index()).copied().unwrap_or(0)
    }

    #[inline]
    pub fn apply(&mut self, changes: &[(PartId, u32)]) {
        for &(part, number) in changes {
            self.0.resize(self.0.len().max(part.index() + 1), 0);
            self.0[part.index()] = number;
        }
    }
}

/// The bits in which the words of two states differ. It too goes on with zeros, and never ends in
/// one, so that changes still compare once states have got another word.
pub(super) type Change = Vec<u64>;

/// Where the bits of the numbers are in the words. Each takes the next free place when it is first
/// needed, so no bit is wasted and no stored state ever has to be packed again.
#[derive(Default)]
pub(super) struct Packing {
    /// For each part, the place of each bit.
    places: Vec<Vec<usize>>,
    /// For each place, the part and the value of its bit.
    owners: Vec<(PartId, u32)>,
}

impl Packing {
    /// Has to be called with a part's numbers in turn, from 0.
    pub fn make_room(&mut self, part: PartId, number: u32) {
        if number == 0 {
            self.places.push(Vec::new());
        } else if number.is_power_of_two() {
            self.places[part.index()].push(self.owners.len());
            self.owners.push((part, number));
        }
    }

    /// `None` if the states are equal.
    pub fn change(&self, from: &Numbers, to: &Numbers) -> Option<Change> {
        let mut change = vec![0; self.owners.len().div_ceil(64)];
        for (part, places) in (0..).map(PartId).zip(&self.places) {
            for place in ones((from.get(part) ^ to.get(part)).into()).map(|bit| places[bit]) {
                change[place / 64] |= 1 << (place % 64);
            }
        }
        while change.pop_if(|word| *word == 0).is_some() {}
        (!change.is_empty()).then_some(change)
    }

    pub fn unpack(&self, words: &[u64], Numbers(numbers): &mut Numbers) {
        numbers.clear();
        numbers.resize(self.places.len(), 0);
        for (&word, owners) in words.iter().zip(self.owners.chunks(64)) {
            ones(word).for_each(|bit| numbers[owners[bit].0.index()] |= owners[bit].1);
        }
    }
}

/// The positions of the bits that are set.
#[inline]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
