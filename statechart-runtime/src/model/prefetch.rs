//! Brings agents and processes into the cache before their events, since very many do not fit in it.
//! Nothing here has any effect on a run but its speed.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use statechart_macros::inlined;

use super::agenda::Next;
use super::agents::{Agents, Footprint, Row};
use super::event::Event;
use super::state::{ModelState, Simulation};
use crate::agent::Dice;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::calendar::Entry;
use crate::chart::Layout;
use crate::storage::cache::{Addresses, prefetch};

/// Up to this many agents stay in the cache by themselves.
const FEW_AGENTS: usize = 16_384;
/// A process takes about as much memory as this many agents.
const AGENTS_PER_PROCESS: usize = 4;
/// What has been asked for has arrived after this many events.
const LAG: usize = 8;

/// A random choice of one agent by another.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub by: AgentSlot,
    pub picked: AgentSlot,
    pub is_of_others: bool,
    /// The picker's stream, and how far that had got.
    pub stream: u16,
    pub progress: u64,
}

#[derive(Default)]
pub(crate) struct Prefetcher {
    pub is_on: Cell<bool>,
    /// Entries that fall due soon. One is seen to with each event, so that waiting for memory
    /// overlaps with work.
    coming: RefCell<Vec<Entry>>,
    last_pick: Cell<Option<Pick>>,
    /// Agents with this chart have lately sent to those that they picked, and are likely to go on.
    habit: Cell<Option<(Pick, &'static Layout)>>,
    /// The indices of the last few agents of that type that have been asked for.
    pickers: [Cell<u32>; LAG],
}

#[inlined]
impl Prefetcher {
    pub fn fetch_agent(&self, agents: &Agents, slot: AgentSlot) -> Footprint {
        let columns = agents.columns.get(usize::from(slot.of_type.0));
        let footprint = columns.map(|columns| columns.footprint.get()).unwrap_or_default();
        let row = footprint.rows.at(slot.index);
        prefetch(footprint.statuses.at(slot.index));
        prefetch(row);
        prefetch(row.wrapping_add(footprint.rows.stride).wrapping_sub(1));
        prefetch(footprint.subscriptions.at(slot.index));
        prefetch(footprint.agents.at(slot.index));
        footprint
    }

    pub(super) fn note_pick(&self, pick: impl FnOnce() -> Option<Pick>) {
        if self.is_on.get() && self.habit.get().is_none() {
            self.last_pick.set(pick());
        }
    }

    /// A message is about to be delivered.
    pub(super) fn note_send(&self, agents: &Agents, to: AgentSlot) {
        if self.is_on.get() {
            if self.habit.get().is_none() {
                let pick = self.last_pick.take().filter(|pick| pick.picked == to);
                self.habit.set(pick.and_then(|pick| Some((pick, agents.layout(pick.by)?))));
            }
            self.fetch_agent(agents, to);
        }
    }

    /// Nothing can be done between a send and its delivery, but the sender's stream tells long
    /// before whom it will pick.
    fn fetch_pick(&self, agents: &Agents, of_type: TypeIndex, index: u32, turn: usize) {
        let Some((pick, layout)) = self.habit.get().filter(|(pick, _)| pick.by.of_type == of_type)
        else {
            return;
        };
        let (picker, columns) = (self.pickers[turn % LAG].replace(index), agents.columns(of_type));
        if (picker as usize) < columns.statuses.len() {
            let row = Row::new(columns.rows.row(picker), Row::shape(Some(layout)));
            let stream = row
                .key()
                .stream(layout.streams[usize::from(pick.stream)], row.runs(pick.stream).into());
            stream.skip(pick.progress);
            if let Some(index) = agents
                .columns(pick.picked.of_type)
                .pick(pick.is_of_others.then_some(picker), Dice(&stream))
            {
                self.fetch_agent(agents, AgentSlot { index, ..pick.picked });
            }
        }
    }
}

#[inlined]
impl ModelState {
    /// [`Agenda::next`](super::agenda::Agenda::next), with prefetching.
    pub fn next(&self) -> Next {
        if self.prefetcher.is_on.get() && !self.agenda.has_queued() {
            self.fetch_one();
        }
        self.agenda.next()
    }

    /// Prepares for one coming entry, and says whether there was one.
    fn fetch_one(&self) -> bool {
        let mut coming = self.prefetcher.coming.borrow_mut();
        let Some(entry) = coming.pop() else { return false };
        if let Some(slot) = Event::trigger_for(&entry) {
            prefetch(self.prefetcher.fetch_agent(&self.agents, slot).messages.at(entry.extra));
            self.prefetcher.fetch_pick(&self.agents, slot.of_type, slot.index, coming.len());
        } else {
            self.extensions.prefetch(&entry);
        }
        true
    }
}

impl Simulation {
    /// The calendar's first entry up to the horizon, after the housekeeping that finding it needs.
    #[inline(never)]
    pub(super) fn search_calendar(&self) -> Option<Entry> {
        let (state, mut is_first) = (&self.state, true);
        state.remove_stale_entries();
        state.agenda.search(|entries| {
            if core::mem::take(&mut is_first) {
                self.renew_prefetcher();
            }
            if state.prefetcher.is_on.get() {
                state.prefetcher.coming.borrow_mut().extend_from_slice(entries);
            }
        })
    }

    /// Finishes what is left to fetch, and notes where things are now.
    fn renew_prefetcher(&self) {
        let (state, prefetcher) = (&self.state, &self.state.prefetcher);
        let size = state.agents.slots + AGENTS_PER_PROCESS * state.extensions.processes();
        prefetcher.is_on.set(size > FEW_AGENTS && !state.agenda.avoids_short_cuts);
        if prefetcher.is_on.get() {
            while state.fetch_one() {}
            prefetcher.habit.set(None);
            for (columns, population) in state.agents.columns.iter().zip(&self.populations) {
                let (agents, messages) = population.addresses();
                let (rows, subscriptions) =
                    (columns.rows.addresses(), columns.subscriptions.addresses());
                columns.footprint.set(Footprint {
                    statuses: Addresses::of(&columns.statuses, 1),
                    rows,
                    subscriptions,
                    agents,
                    messages,
                });
            }
        }
    }
}
