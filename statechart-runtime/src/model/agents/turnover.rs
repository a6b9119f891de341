//! Which slots of a type are in use, and by which generation. Nothing is kept until an agent of the
//! type has been despawned.

use alloc::vec::Vec;
use core::cell::Cell;

use statechart_macros::inlined;

use crate::agent::id::Generation;
use crate::storage::cache::Addresses;

/// Side by side, since a despawn changes both.
#[derive(Default)]
struct Tenant {
    generation: Cell<Generation>,
    /// Where its index is among the others.
    place: Cell<u32>,
}

#[derive(Default)]
pub(crate) struct Turnover {
    tenants: Vec<Tenant>,
    /// Every index once, in four parts. First are the live ones in no order, so that a random pick
    /// takes constant time. Then come those that are reserved for spawned agents, the vacant ones
    /// with the last to be vacated first, and those whose generations have run out.
    indices: Vec<Cell<u32>>,
    /// Where the first three parts end.
    live: Cell<u32>,
    reserved: Cell<u32>,
    vacant: Cell<u32>,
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

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.tenants, 1)
    }

    pub fn live(&self) -> &[Cell<u32>] {
        &self.indices[..self.live.get() as usize]
    }

    /// In the order in which they will be used.
    pub fn vacancies(&self) -> &[Cell<u32>] {
        &self.indices[self.reserved.get() as usize..self.vacant.get() as usize]
    }

    /// Begins to keep it, unless it is kept. Until then all slots have been in use.
    #[inline]
    pub fn keep(&mut self, slots: usize) {
        if !self.is_kept() {
            (0..slots).for_each(|_| self.add_in_use());
        }
    }

    /// Takes in the next slot, as the last of the vacant ones.
    #[inline]
    pub fn add_vacant(&mut self) {
        let index = self.tenants.len() as u32;
        self.tenants.push(Tenant { generation: Cell::default(), place: Cell::new(index) });
        self.indices.push(Cell::new(index));
        self.swap(index, self.vacant.replace(self.vacant.get() + 1));
    }

    /// Takes in the next slot, with its agent. No other may be reserved or vacant.
    #[inline]
    pub fn add_in_use(&mut self) {
        self.add_vacant();
        self.reserve();
        self.arrive();
    }

    /// Sets a vacant slot aside, if there is one.
    pub fn reserve(&self) -> Option<(u32, Generation)> {
        let place = self.reserved.get();
        if place == self.vacant.get() {
            return None;
        }
        let index = self.indices[place as usize].get();
        self.reserved.set(place + 1);
        Some((index, self.tenants[index as usize].generation.get()))
    }

    /// An agent moves into the slot that has been reserved longest.
    pub fn arrive(&self) {
        self.live.update(|live| live + 1);
    }

    /// No slot may be reserved.
    pub fn depart(&self, index: u32) {
        debug_assert!(self.live == self.reserved);
        let (generation, last) = (&self.tenants[index as usize].generation, self.live.get() - 1);
        self.swap(index, last);
        self.live.set(last);
        self.reserved.set(last);
        generation.set(Generation(generation.get().0 + 1));
        if generation.get().0 == u32::MAX {
            self.wear_out(index);
        }
    }

    /// A slot whose generations have run out is never used again.
    #[cold]
    #[inline(never)]
    fn wear_out(&self, index: u32) {
        self.vacant.update(|vacant| vacant - 1);
        self.swap(index, self.vacant.get());
    }

    /// Moves an index to a place, and the one that was there to where it was.
    fn swap(&self, index: u32, to: u32) {
        let (tenants, indices) = (&self.tenants[..], &self.indices[..]);
        let from = tenants[index as usize].place.replace(to);
        let other = indices[to as usize].replace(index);
        indices[from as usize].set(other);
        tenants[other as usize].place.set(from);
    }
}

#[cfg(test)]
mod tests {
    use super::{Cell, Generation, Turnover};

    #[test]
    fn a_slot_whose_generations_have_run_out_is_passed_over() {
        let mut turnover = Turnover::default();
        turnover.keep(3);
        turnover.tenants[1].generation.set(Generation(u32::MAX - 1));
        turnover.depart(0);
        turnover.depart(1);
        turnover.add_vacant();
        let reserved = [(); 3].map(|()| turnover.reserve());
        assert_eq!(reserved, [Some((0, Generation(1))), Some((3, Generation(0))), None]);
        turnover.arrive();
        turnover.arrive();
        assert!(turnover.live().iter().map(Cell::get).eq([2, 0, 3]));
    }
}
