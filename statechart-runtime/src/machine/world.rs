//! Reaching a world that borrows. A `Cx` cannot name that world's lifetime, so it goes by a closure.

use core::cell::RefCell;

use statechart_macros::inlined;

use crate::agent::backend::Backend;
use crate::agent::{BorrowingWorld, Cx, MachineAgent, View};

pub(super) struct WorldCell<'a, 'w, A: MachineAgent>(pub RefCell<&'a mut A::LentWorld<'w>>);

/// Hides the lifetimes of a [`WorldCell`].
pub(super) trait AnyWorld<A: MachineAgent> {
    fn read<'a>(&self, read: &'a mut dyn FnMut(&A::LentWorld<'_>))
    where
        A: 'a;
    fn change<'a>(&self, change: &'a mut dyn FnMut(&mut A::LentWorld<'_>))
    where
        A: 'a;
}

#[inlined]
impl<A: MachineAgent> AnyWorld<A> for WorldCell<'_, '_, A> {
    fn read<'a>(&self, read: &'a mut dyn FnMut(&A::LentWorld<'_>))
    where
        A: 'a,
    {
        read(&self.0.borrow());
    }

    fn change<'a>(&self, change: &'a mut dyn FnMut(&mut A::LentWorld<'_>))
    where
        A: 'a,
    {
        change(&mut self.0.borrow_mut());
    }
}

#[inlined]
fn lent_to<'a, A: MachineAgent>(backend: &Backend<'a, A>) -> &'a dyn AnyWorld<A> {
    match backend {
        Backend::Machine(super::MachineCx { world: Some(world), .. }) => *world,
        _ => unreachable!("an agent whose world borrows runs only in a machine"),
    }
}

#[inlined]
impl<A: MachineAgent<Shared = BorrowingWorld>> Cx<'_, A> {
    /// Runs a closure with the world, where that borrows as in `#[agent(world = Ports<'_>)]`.
    pub fn with_world<T>(&mut self, change: impl FnOnce(&mut A::LentWorld<'_>) -> T) -> T {
        let (mut change, mut result) = (Some(change), None);
        lent_to(&self.backend).change(&mut |world| result = change.take().map(|it| it(world)));
        result.unwrap_or_else(|| unreachable!())
    }
}

#[inlined]
impl<A: MachineAgent<Shared = BorrowingWorld>> View<'_, A> {
    /// As [`Cx::with_world`], to read.
    pub fn with_world<T>(&self, read: impl FnOnce(&A::LentWorld<'_>) -> T) -> T {
        let (mut read, mut result) = (Some(read), None);
        lent_to(&self.backend).read(&mut |world| result = read.take().map(|it| it(world)));
        result.unwrap_or_else(|| unreachable!())
    }
}
