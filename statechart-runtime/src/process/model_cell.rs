//! How a process reaches the model. A future cannot borrow it, so while processes run it is moved
//! into a cell that they share.

use crate::agent::random::StreamKey;
use crate::model::Simulation;
use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::{ManuallyDrop, replace};
use core::ops::{Deref, DerefMut};

pub(super) struct ModelCell {
    /// Only ever set while it is empty, so `ManuallyDrop` saves a test for something to drop.
    sim: Cell<ManuallyDrop<Option<Box<Simulation>>>>,
    /// What the model's owner holds while the model is installed here.
    placeholder: Cell<Option<Box<Simulation>>>,
}

/// Moves the model back to its owner when dropped, even by a panic.
pub(super) struct Installed<'a> {
    cell: &'a ModelCell,
    owner: &'a mut Box<Simulation>,
}

/// The model, which goes back into the cell when this is dropped.
pub(super) struct Borrowed<'a> {
    cell: &'a ModelCell,
    sim: Option<Box<Simulation>>,
}

impl ModelCell {
    pub fn new() -> Self {
        Self {
            sim: Cell::default(),
            placeholder: Cell::new(Some(Box::new(Simulation::new(Box::new(()), StreamKey(0))))),
        }
    }

    #[inline(always)]
    pub fn install<'a>(&'a self, owner: &'a mut Box<Simulation>) -> Installed<'a> {
        let sim = self.placeholder.take().map(|placeholder| replace(owner, placeholder));
        debug_assert!(sim.is_some(), "the model is installed once at a time");
        self.sim.set(ManuallyDrop::new(sim));
        Installed { cell: self, owner }
    }

    /// The model, while a process runs and is not inside `with`.
    #[inline(always)]
    pub fn borrow(&self) -> Option<Borrowed<'_>> {
        let sim = Some(ManuallyDrop::into_inner(self.sim.take())?);
        Some(Borrowed { cell: self, sim })
    }
}

impl Drop for Installed<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let sim = ManuallyDrop::into_inner(self.cell.sim.take());
        self.cell.placeholder.set(sim.map(|sim| replace(self.owner, sim)));
    }
}

impl Drop for Borrowed<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.cell.sim.set(ManuallyDrop::new(self.sim.take()));
    }
}

impl Deref for Borrowed<'_> {
    type Target = Box<Simulation>;

    #[inline]
    fn deref(&self) -> &Box<Simulation> {
        self.sim.as_ref().unwrap_or_else(|| unreachable!("it is only put back when dropped"))
    }
}

impl DerefMut for Borrowed<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Box<Simulation> {
        self.sim.as_mut().unwrap_or_else(|| unreachable!("it is only put back when dropped"))
    }
}
