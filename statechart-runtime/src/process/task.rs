//! The record of one process, and of the waits that it has under way.

use alloc::boxed::Box;
use core::any::Any;
use core::cell::{Cell, RefCell};
use core::future::{Pending, pending};
use core::panic::Location;
use core::pin::Pin;
use core::task::Waker;

use crate::sim::Map;

pub(super) type Origin = &'static Location<'static>;

/// A `Pin<Box<F>>`. Boxing that again is what lets safe code get back to `F`, to use its memory anew.
pub(super) trait Body: Future<Output = ()> + Unpin + Any {}

impl<F: Future<Output = ()> + 'static> Body for Pin<Box<F>> {}

impl Body for Pending<()> {}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Live,
    /// It is live, and a foreign future has got hold of its waker.
    Entangled,
    Ended,
}

/// A wait is known by its ticket, which is never this.
pub(super) const NO_WAIT: u64 = 0;

/// By ticket, each with any waker that a combinator has given it.
type Waits = Map<u64, Option<Waker>>;

pub(super) struct Task {
    pub key: u32,
    pub body: RefCell<Box<dyn Body>>,
    pub origin: Cell<Origin>,
    pub stage: Cell<Stage>,
    /// Enough for one wait and its deadline.
    waits: [Cell<u64>; 2],
    /// The others, and all that are polled with another waker than its own, as in a join of many.
    further_waits: RefCell<Option<Box<Waits>>>,
    has_further_waits: Cell<bool>,
    /// The position of its type among those of the model's processes.
    pub sort: u32,
    pub next_vacant: Cell<u32>,
    /// Allocations that were requested before this sequence number may have been given away.
    pub last_handover: Cell<u64>,
}

impl Task {
    pub fn new(key: u32, sort: u32, origin: Origin) -> Self {
        Self {
            key,
            body: RefCell::new(Box::new(pending())),
            origin: Cell::new(origin),
            stage: Cell::new(Stage::Live),
            waits: Default::default(),
            further_waits: RefCell::default(),
            has_further_waits: Cell::default(),
            sort,
            next_vacant: Cell::default(),
            last_handover: Cell::default(),
        }
    }

    pub fn drop_body(&self) {
        self.stage.set(Stage::Ended);
        drop(self.body.replace(Box::new(pending())));
    }

    pub fn open_waits(&self) -> impl Iterator<Item = u64> {
        let further = self.further_waits.borrow();
        let further: alloc::vec::Vec<_> =
            further.iter().flat_map(|all| all.keys().copied()).collect();
        self.waits.iter().map(Cell::get).filter(|&wait| wait != NO_WAIT).chain(further)
    }

    #[inline(always)]
    pub fn has_waits(&self) -> bool {
        self.waits.iter().any(|wait| wait.get() != NO_WAIT) || self.has_further_waits.get()
    }

    #[inline(always)]
    pub fn is_waiting(&self, ticket: u64) -> bool {
        self.place_of(ticket).is_some()
            || self.has_further_waits.get()
                && self.with_further(|waits| waits.contains_key(&ticket))
    }

    #[inline(always)]
    fn place_of(&self, ticket: u64) -> Option<&Cell<u64>> {
        self.waits.iter().find(|wait| wait.get() == ticket)
    }

    #[inline(always)]
    pub fn add_wait(&self, ticket: u64) {
        match self.place_of(NO_WAIT) {
            Some(place) => place.set(ticket),
            None => _ = self.with_further(|waits| waits.insert(ticket, None)),
        }
    }

    /// Forgets a wait, and says whether it was under way. `with_waker` gets any that it has.
    #[inline(always)]
    fn remove_wait(&self, ticket: u64, with_waker: fn(Waker)) -> bool {
        if let Some(place) = self.place_of(ticket) {
            place.set(NO_WAIT);
            return true;
        }
        self.has_further_waits.get() && self.remove_further_wait(ticket, with_waker)
    }

    #[cold]
    fn remove_further_wait(&self, ticket: u64, with_waker: fn(Waker)) -> bool {
        let wait = self.with_further(|waits| waits.remove(&ticket));
        wait.map(|waker| waker.map(with_waker)).is_some()
    }

    /// What a wait is for has happened. Says false if the wait had been cancelled.
    #[inline(always)]
    pub fn end_wait(&self, ticket: u64) -> bool {
        self.remove_wait(ticket, Waker::wake)
    }

    /// Says false if the wait was already over.
    #[inline]
    pub fn cancel_wait(&self, ticket: u64) -> bool {
        self.remove_wait(ticket, drop)
    }

    /// Has a wait polled again, if a combinator has given it a waker of its own.
    pub fn ring(&self, ticket: u64) {
        if self.has_further_waits.get() {
            let waker = self.with_further(|waits| waits.get_mut(&ticket)?.take());
            waker.into_iter().for_each(Waker::wake);
        }
    }

    #[cold]
    pub fn keep_waker(&self, ticket: u64, waker: &Waker) {
        if self.cancel_wait(ticket) {
            let waker = Some(waker.clone());
            self.with_further(|waits| waits.insert(ticket, waker));
        }
    }

    #[cold]
    #[inline(never)]
    fn with_further<T>(&self, action: impl FnOnce(&mut Waits) -> T) -> T {
        let mut waits = self.further_waits.borrow_mut();
        let waits = waits.get_or_insert_default();
        let result = action(waits);
        self.has_further_waits.set(!waits.is_empty());
        result
    }
}
