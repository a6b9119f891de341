//! A space keeps each type of agent apart, so that looking for sheep never passes over wolves.

use alloc::vec::Vec;
use core::any::TypeId;

use statechart_macros::inlined;

use crate::agent::id::TypeIndex;

pub(super) struct OfType<T> {
    pub id: TypeId,
    pub index: TypeIndex,
    pub agents: T,
}

/// Few types share a space, so they are searched in turn.
pub(super) struct ByType<T>(Vec<OfType<T>>);

#[inlined]
impl<T> ByType<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn all(&self) -> &[OfType<T>] {
        &self.0
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|of| &mut of.agents)
    }

    pub fn get(&self, index: TypeIndex) -> Option<&OfType<T>> {
        self.0.iter().find(|of| of.index == index)
    }

    pub fn get_mut(&mut self, index: TypeIndex) -> Option<&mut OfType<T>> {
        self.0.iter_mut().find(|of| of.index == index)
    }

    pub fn of<B: 'static>(&self) -> Option<&OfType<T>> {
        self.0.iter().find(|of| of.id == TypeId::of::<B>())
    }

    pub fn of_mut<B: 'static>(&mut self) -> Option<&mut OfType<T>> {
        self.0.iter_mut().find(|of| of.id == TypeId::of::<B>())
    }

    pub fn get_or_add(&mut self, id: TypeId, index: TypeIndex, new: impl FnOnce() -> T) -> &mut T {
        let place = self.0.iter().position(|of| of.index == index).unwrap_or_else(|| {
            core::hint::cold_path();
            self.0.push(OfType { id, index, agents: new() });
            self.0.len() - 1
        });
        &mut self.0[place].agents
    }
}
