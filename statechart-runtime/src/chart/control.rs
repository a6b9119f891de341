//! What `transitionTo` and `isIn` are rewritten to.

use core::cell::Cell;

use super::{EdgeId, Layout, StateId};

/// A block's line to the engine. It is apart from `self` and `cx`, so using it borrows neither.
pub struct Control<'a> {
    layout: &'static Layout,
    tips: &'a [StateId],
    request: Cell<Option<EdgeId>>,
    read_self: Cell<bool>,
}

impl<'a> Control<'a> {
    #[inline]
    pub(crate) fn new(layout: &'static Layout, tips: &'a [StateId]) -> Self {
        Self { layout, tips, request: Cell::new(None), read_self: Cell::new(false) }
    }

    /// `transitionTo`. The first request of a block wins.
    #[inline]
    pub fn request(&self, edge: EdgeId) {
        self.request.set(self.request.get().or(Some(edge)));
    }

    /// `isIn`.
    #[inline]
    pub fn is_in(&self, state: StateId) -> bool {
        self.layout.is_active(self.tips, state)
    }

    /// Always true. Precedes each guard that mentions `self`, whose verdict may change later.
    #[inline]
    pub fn reads_self(&self) -> bool {
        self.read_self.set(true);
        true
    }

    #[inline]
    pub(crate) fn requested(&self) -> Option<EdgeId> {
        self.request.get()
    }

    #[inline]
    pub(crate) fn has_read_self(&self) -> bool {
        self.read_self.get()
    }
}
