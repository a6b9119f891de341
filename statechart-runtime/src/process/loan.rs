//! How a process reaches the model: that is left on a shelf while processes run.

use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::{ManuallyDrop, replace};
use core::ops::{Deref, DerefMut};

use crate::sim::model::Sim;

pub(super) struct Shelf {
    /// The model, while it is lent and nobody is using it. Nothing is ever put on a full shelf, so
    /// there is no need to check for something to drop.
    sim: Cell<ManuallyDrop<Option<Box<Sim>>>>,
    /// What the model's owner holds during a loan.
    stand_in: Cell<Option<Box<Sim>>>,
}

/// While this lives, the model is on the shelf or taken from it. It survives a panic.
pub(super) struct Loan<'a> {
    shelf: &'a Shelf,
    owner: &'a mut Box<Sim>,
}

/// The model, which goes back on the shelf when this is dropped.
pub(super) struct Taken<'a> {
    shelf: &'a Shelf,
    sim: Option<Box<Sim>>,
}

impl Shelf {
    pub fn new() -> Self {
        Self {
            sim: Cell::default(),
            stand_in: Cell::new(Some(Box::new(Sim::new(Box::new(()), 0)))),
        }
    }

    #[inline(always)]
    pub fn lend<'a>(&'a self, owner: &'a mut Box<Sim>) -> Loan<'a> {
        let sim = self.stand_in.take().map(|stand_in| replace(owner, stand_in));
        self.sim.set(ManuallyDrop::new(sim));
        Loan { shelf: self, owner }
    }

    /// The model, while a process runs and is not inside `with`.
    #[inline(always)]
    pub fn take(&self) -> Option<Taken<'_>> {
        let sim = Some(ManuallyDrop::into_inner(self.sim.take())?);
        Some(Taken { shelf: self, sim })
    }
}

impl Drop for Loan<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let sim = ManuallyDrop::into_inner(self.shelf.sim.take());
        self.shelf.stand_in.set(sim.map(|sim| replace(self.owner, sim)));
    }
}

impl Drop for Taken<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.shelf.sim.set(ManuallyDrop::new(self.sim.take()));
    }
}

impl Deref for Taken<'_> {
    type Target = Box<Sim>;

    #[inline(always)]
    fn deref(&self) -> &Box<Sim> {
        self.sim.as_ref().unwrap_or_else(|| unreachable!("it is only put back when dropped"))
    }
}

impl DerefMut for Taken<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Box<Sim> {
        self.sim.as_mut().unwrap_or_else(|| unreachable!("it is only put back when dropped"))
    }
}
