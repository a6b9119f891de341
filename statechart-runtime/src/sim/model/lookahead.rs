//! Brings agents and processes into the cache before their events, since very many do not fit in it.
//! Nothing here has any effect on a run but its speed.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::{AnyPopulation, Core, Event};
use crate::sim::Dice;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::prefetch::prefetch;

/// Up to this many agents stay in the cache by themselves.
const FEW_AGENTS: usize = 16_384;
/// A process takes about as much memory as this many agents.
const AGENTS_PER_PROCESS: usize = 4;
/// What has been asked for has arrived after this many events.
const LAG: usize = 8;

/// Where the items of a vector were when last looked at. It is only ever used as a hint.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whereabouts {
    start: usize,
    stride: usize,
}

impl Whereabouts {
    pub fn of<T>(items: &[T]) -> Self {
        Self { start: items.as_ptr().addr(), stride: size_of::<T>() }
    }

    pub fn in_rows_of(self, width: usize) -> Self {
        let stride = self.stride * width;
        Self { stride, ..self }
    }

    #[inline(always)]
    fn address(self, index: u32) -> usize {
        self.start.wrapping_add(self.stride.wrapping_mul(index as usize))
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

/// A random choice of one agent by another.
#[derive(Clone, Copy, Default)]
struct Pick {
    by_kind: u16,
    kind: u16,
    is_of_others: bool,
}

#[derive(Default)]
pub(crate) struct Lookahead {
    /// Entries that fall due soon. One is seen to with each event, so that waiting for memory
    /// overlaps with work.
    entries: RefCell<Vec<Entry>>,
    pub is_on: Cell<bool>,
    /// The most that have been alive at once.
    pub processes: Cell<usize>,
    last_pick: Cell<Pick>,
    last_picked: Cell<Option<u32>>,
    /// Agents have lately sent to those that they have picked, and are likely to go on.
    habit: Cell<Option<Pick>>,
    /// The indices of the last few agents with that habit that have been asked for.
    pickers: [Cell<u32>; LAG],
}

impl Core {
    /// Finishes what is left, and notes where things are now.
    pub(super) fn renew_lookahead(&self, populations: &[Box<dyn AnyPopulation>]) {
        let Lookahead { is_on, processes, habit, .. } = &self.lookahead;
        is_on.set(self.places + AGENTS_PER_PROCESS * processes.get() > FEW_AGENTS);
        if is_on.get() {
            while self.look_ahead() {}
            habit.set(None);
            for (roster, population) in self.rosters.iter().zip(populations) {
                roster.footprint.set(population.footprint(roster));
            }
        }
    }

    pub(super) fn expect(&self, entries: &[Entry]) {
        if self.lookahead.is_on.get() {
            self.lookahead.entries.borrow_mut().extend_from_slice(entries);
        }
    }

    /// Prepares for one coming entry, and says whether there was one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn look_ahead(&self) -> bool {
        let mut entries = self.lookahead.entries.borrow_mut();
        let Some(entry) = entries.pop() else {
            return false;
        };
        if let Some(who) = Event::agent_of(&entry) {
            let footprint = self.prefetch_agent(who);
            prefetch(footprint.letters.address(entry.extra));
            if let Some(habit) =
                self.lookahead.habit.get().filter(|habit| habit.by_kind == who.kind)
            {
                let picker = self.lookahead.pickers[entries.len() % LAG].replace(who.index);
                self.expect_pick(habit, picker);
            }
        } else if let Event::Wake(key, _) = Event::of(&entry) {
            self.prefetch_process(key);
        }
        true
    }

    #[inline(always)]
    pub fn note_pick(&self, by: Who, picked: Who, is_of_others: bool) {
        if self.lookahead.is_on.get() && by.is_agent() {
            let (by_kind, kind) = (by.kind, picked.kind);
            self.lookahead.last_pick.set(Pick { by_kind, kind, is_of_others });
            self.lookahead.last_picked.set(Some(picked.index));
        }
    }

    /// A message is about to be delivered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_delivery(&self, to: Who) {
        let Lookahead { last_pick, last_picked, habit, .. } = &self.lookahead;
        if habit.get().is_none() && last_picked.get() == Some(to.index) {
            habit.set(Some(last_pick.get()));
        }
        self.prefetch_agent(to);
    }

    /// Nothing can be done between a send and its delivery, but a copy of the sender's stream
    /// tells long before whom it will pick, if that is its next draw.
    #[inline(always)]
    fn expect_pick(&self, habit: Pick, picker: u32) {
        let (pickers, kind) = (&self.rosters[usize::from(habit.by_kind)], habit.kind);
        if (picker as usize) < pickers.statuses.len() {
            let stream = pickers.row(picker).stream().clone();
            let except = habit.is_of_others.then_some(picker);
            if let Some(index) = self.rosters[usize::from(kind)].pick(except, Dice(&stream)) {
                self.prefetch_agent(Who { kind, index });
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prefetch_agent(&self, who: Who) -> Footprint {
        let roster = self.rosters.get(usize::from(who.kind));
        let footprint = roster.map(|roster| roster.footprint.get()).unwrap_or_default();
        let row = footprint.rows.address(who.index);
        prefetch(footprint.statuses.address(who.index));
        prefetch(row);
        prefetch(row.wrapping_add(footprint.rows.stride).wrapping_sub(1));
        prefetch(footprint.handles.address(who.index));
        prefetch(footprint.agents.address(who.index));
        footprint
    }

    #[inline(never)]
    pub fn prefetch_process(&self, key: u32) {
        if let Some(processes) = self.layers.processes.get() {
            processes.prefetch(key);
        }
    }
}
