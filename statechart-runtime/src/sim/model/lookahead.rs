//! Brings agents into the cache before their events, since a large population does not fit in it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::prefetch::prefetch;
use super::{AnyPopulation, Core, Event};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

/// Up to this many agents stay in the cache by themselves.
const FEW_AGENTS: usize = 16_384;

/// Where the items of a vector were when last looked at. It is only ever used as a hint.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whereabouts {
    start: usize,
    stride: usize,
}

impl Whereabouts {
    pub fn of<T>(items: &[T]) -> Self {
        Self {
            start: items.as_ptr().addr(),
            stride: size_of::<T>(),
        }
    }

    pub fn in_rows_of(self, width: usize) -> Self {
        let stride = self.stride * width;
        Self { stride, ..self }
    }

    #[inline(always)]
    fn address(self, index: u32) -> usize {
        self.start
            .wrapping_add(self.stride.wrapping_mul(index as usize))
    }
}

/// What an event for an agent of one kind will touch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    pub statuses: Whereabouts,
    pub rows: Whereabouts,
    pub handles: Whereabouts,
    pub agents: Whereabouts,
    pub letters: Whereabouts,
}

/// Entries that fall due soon. One is seen to with each event, so that waiting for memory overlaps
/// with work.
#[derive(Default)]
pub(crate) struct Lookahead {
    entries: RefCell<Vec<Entry>>,
    pub is_on: Cell<bool>,
}

impl Core {
    /// Finishes what is left, and notes where things are now.
    pub(super) fn renew_lookahead(&self, populations: &[Box<dyn AnyPopulation>]) {
        self.lookahead.is_on.set(self.places > FEW_AGENTS);
        if self.lookahead.is_on.get() {
            while self.look_ahead() {}
            for (roster, population) in self.rosters.iter().zip(populations) {
                roster.footprint.set(population.footprint(roster));
            }
        }
    }

    pub(super) fn expect(&self, entries: &[Entry]) {
        if self.lookahead.is_on.get() {
            self.lookahead
                .entries
                .borrow_mut()
                .extend_from_slice(entries);
        }
    }

    /// Prepares for one coming entry, and says whether there was one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn look_ahead(&self) -> bool {
        let Some(entry) = self.lookahead.entries.borrow_mut().pop() else {
            return false;
        };
        if let Some(who) = Event::agent_of(&entry) {
            let footprint = self.prefetch_agent(who);
            prefetch(footprint.letters.address(entry.extra));
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prefetch_agent(&self, who: Who) -> Footprint {
        let roster = self.rosters.get(usize::from(who.kind));
        let footprint = roster
            .map(|roster| roster.footprint.get())
            .unwrap_or_default();
        prefetch(footprint.statuses.address(who.index));
        prefetch(footprint.rows.address(who.index));
        prefetch(
            footprint
                .rows
                .address(who.index.wrapping_add(1))
                .wrapping_sub(1),
        );
        prefetch(footprint.handles.address(who.index));
        prefetch(footprint.agents.address(who.index));
        footprint
    }
}
