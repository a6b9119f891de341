//! Which slots of a type are in use, and by which generation. Nothing is kept until an agent of the
//! type has been despawned.

use alloc::vec::Vec;
use core::cell::Cell;

use statechart_macros::inlined;

use crate::agent::id::Generation;
use crate::storage::cache::Addresses;

/// Side by side, since a despawn changes both.
struct Tenant {
    generation: Cell<Generation>,
    /// Where its index is among the live ones.
    place: Cell<u32>,
}

#[derive(Default)]
pub(crate) struct Turnover {
    tenants: Vec<Tenant>,
    /// Begins with the live indices in no order, so that a random pick takes constant time.
    indices: Vec<Cell<u32>>,
    live: Cell<u32>,
}

/// Those of a type's slots, for a caller that looks up many.
#[derive(Clone, Copy, Default)]
pub(crate) struct Generations<'a>(&'a [Tenant]);

impl Generations<'_> {
    #[inlined]
    pub fn of(self, index: u32) -> Generation {
        self.0.get(index as usize).map_or(Generation(0), |tenant| tenant.generation.get())
    }
}

#[inlined]
impl Turnover {
    pub fn is_kept(&self) -> bool {
        !self.indices.is_empty()
    }

    pub fn generations(&self) -> Generations<'_> {
        Generations(&self.tenants)
    }

    pub fn kept_generation(&self, index: u32) -> Option<Generation> {
        Some(self.tenants.get(index as usize)?.generation.get())
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.tenants, 1)
    }

    /// The live indices, if they are kept.
    pub fn live(&self) -> Option<&[Cell<u32>]> {
        self.is_kept().then(|| &self.indices[..self.live.get() as usize])
    }

    /// Takes in the slots that it does not know yet, which are all in use.
    #[inline]
    pub fn extend_to(&mut self, slots: usize) {
        for index in self.tenants.len() as u32..slots as u32 {
            self.tenants.push(Tenant { generation: Cell::default(), place: Cell::default() });
            self.indices.push(Cell::default());
            self.arrive(index);
        }
    }

    pub fn arrive(&self, index: u32) {
        self.put(index, self.live.replace(self.live.get() + 1));
    }

    /// Gives the generation of the slot's next agent.
    pub fn depart(&self, index: u32) -> Generation {
        let Tenant { generation, place } = &self.tenants[index as usize];
        let (next, last) = (Generation(generation.get().0 + 1), self.live.get() - 1);
        self.put(self.indices[last as usize].get(), place.get());
        self.live.set(last);
        generation.set(next);
        next
    }

    fn put(&self, index: u32, place: u32) {
        let (entry, tenant) = (&self.indices[place as usize], &self.tenants[index as usize]);
        entry.set(index);
        tenant.place.set(place);
    }
}
