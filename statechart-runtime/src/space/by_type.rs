//! A space keeps each type of agent apart, so that looking for sheep never passes over wolves.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;

use statechart_macros::inlined;

use crate::agent::id::TypeIndex;

pub(super) struct OfType<T> {
    pub id: TypeId,
    pub index: TypeIndex,
    pub agents: T,
}

/// By the index of the type.
pub(super) struct ByType<T>(Vec<Option<Box<OfType<T>>>>);

#[inlined]
impl<T> ByType<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn all(&self) -> impl Iterator<Item = &OfType<T>> {
        self.0.iter().filter_map(Option::as_deref)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut OfType<T>> {
        self.0.iter_mut().filter_map(Option::as_deref_mut)
    }

    pub fn get(&self, index: TypeIndex) -> Option<&OfType<T>> {
        self.0.get(usize::from(index.0))?.as_deref()
    }

    pub fn get_mut(&mut self, index: TypeIndex) -> Option<&mut OfType<T>> {
        self.0.get_mut(usize::from(index.0))?.as_deref_mut()
    }

    pub fn of<B: 'static>(&self) -> Option<&OfType<T>> {
        self.all().find(|of| of.id == TypeId::of::<B>())
    }

    pub fn of_mut<B: 'static>(&mut self) -> Option<&mut OfType<T>> {
        self.all_mut().find(|of| of.id == TypeId::of::<B>())
    }

    pub fn get_or_add(&mut self, id: TypeId, index: TypeIndex, new: impl FnOnce() -> T) -> &mut T {
        if self.get(index).is_none() {
            self.add(id, index, new);
        }
        let Some(of) = self.get_mut(index) else { unreachable!() };
        &mut of.agents
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, id: TypeId, index: TypeIndex, new: impl FnOnce() -> T) {
        let place = usize::from(index.0);
        self.0.resize_with(self.0.len().max(place + 1), || None);
        self.0[place] = Some(Box::new(OfType { id, index, agents: new() }));
    }
}
