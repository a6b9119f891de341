//! Brings agents and processes into the cache before their events, since very many do not fit in it.
//! Nothing here has any effect on a run but its speed.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use statechart_macros::inlined;

use super::agenda::Next;
use super::agents::{Agents, Footprint, Row, RowShape};
use super::event::Event;
use super::state::{ModelState, Simulation};
use crate::agent::Dice;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::calendar::Entry;
use crate::chart::TriggerKind::{Every, Rate, Timeout};
use crate::chart::{Layout, TriggerId};
use crate::storage::cache::Addresses;

/// Up to this many agents stay in the cache by themselves.
pub(super) const FEW_AGENTS: usize = 16_384;
/// A process takes about as much memory as this many agents.
const AGENTS_PER_PROCESS: usize = 4;
/// So many entries are seen to at a time, and what they ask for has arrived after as many events.
const BATCH: usize = 16;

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

/// Agents with this chart have lately sent to those that they picked, and are likely to go on.
#[derive(Clone, Copy)]
struct Habit {
    pick: Pick,
    layout: &'static Layout,
    shape: RowShape,
    /// The timer whose block picks, if that is where they do.
    timer: Option<TriggerId>,
}

#[derive(Default)]
pub(crate) struct Prefetcher {
    pub is_on: Cell<bool>,
    /// Entries that fall due soon, and how many have been seen to. That is done a few at a time,
    /// so that waiting for memory overlaps with work.
    coming: RefCell<Vec<Entry>>,
    fetched: Cell<usize>,
    /// The events until the next batch. At 0 there is none.
    countdown: Cell<usize>,
    /// It is on, and knows no habit.
    is_learning: Cell<bool>,
    last_pick: Cell<Option<Pick>>,
    habit: Cell<Option<Habit>>,
}

#[inlined]
fn footprint(agents: &Agents, of_type: TypeIndex) -> Footprint {
    let columns = agents.columns.get(usize::from(of_type.0));
    columns.map(|columns| columns.footprint.get()).unwrap_or_default()
}

#[inlined]
impl Prefetcher {
    pub fn fetch_agent(&self, agents: &Agents, slot: AgentSlot) {
        footprint(agents, slot.of_type).fetch([slot.index]);
    }

    pub(super) fn note_pick(&self, pick: impl FnOnce() -> Option<Pick>) {
        if self.is_learning.get() {
            self.last_pick.set(pick());
        }
    }

    /// A message is about to be delivered.
    pub(super) fn note_send(&self, agents: &Agents, to: AgentSlot) {
        if self.is_learning.get() {
            self.learn(agents, to);
        }
    }

    #[inline(never)]
    fn learn(&self, agents: &Agents, receiver: AgentSlot) {
        if let Some(pick) = self.last_pick.take().filter(|pick| pick.picked == receiver) {
            self.habit.set(agents.layout(pick.by).map(|layout| {
                let mut triggers = (0..).map(TriggerId).zip(layout.triggers);
                let timer = triggers.find(|(_, row)| {
                    matches!(row.kind, Timeout | Every | Rate)
                        && row.block.stream == Some(pick.stream)
                });
                Habit { pick, layout, shape: Row::shape(layout), timer: timer.map(|(id, _)| id) }
            }));
            self.is_learning.set(false);
        }
        self.fetch_agent(agents, receiver);
    }

    /// Nothing can be done between a send and its delivery, but a sender's stream tells long
    /// before whom it will pick.
    fn fetch_picks(&self, agents: &Agents, entries: &[Entry]) {
        let Some(Habit { pick, layout, shape, timer }) = self.habit.get() else { return };
        let (pickers, picked) =
            (agents.columns(pick.by.of_type), agents.columns(pick.picked.of_type));
        let rows = pickers.rows.rows();
        let site = layout.streams[usize::from(pick.stream)].wrapping_add(pick.progress);
        let mut picks = [0; BATCH];
        for (entry, place) in entries.iter().zip(&mut picks) {
            if timer.is_none_or(|timer| entry.extra() == u32::from(timer.0))
                && Event::is_trigger_for(entry, pick.by.of_type)
                && let Some(cells) = rows.get(entry.index(), Row::width(shape))
            {
                let row = Row::new(cells, shape);
                let stream = row.key().stream(site, row.runs(pick.stream).into());
                *place = picked
                    .pick(pick.is_of_others.then_some(entry.index()), Dice(&stream))
                    .unwrap_or(0);
            }
        }
        picked.footprint.get().fetch(picks);
    }
}

impl ModelState {
    /// [`Agenda::next`](super::agenda::Agenda::next), with prefetching.
    #[inlined]
    pub fn next(&self) -> Next {
        self.prefetch_in_time();
        self.agenda.next()
    }

    /// Counts an event.
    #[inlined]
    pub fn prefetch_in_time(&self) {
        self.prefetcher.countdown.update(|events| events.wrapping_sub(1));
        if self.prefetcher.countdown.get() == 0 {
            core::hint::cold_path();
            self.fetch_batch();
        }
    }

    #[inline(never)]
    fn fetch_one(&self, entry: &Entry) {
        let Some(slot) = Event::trigger_for(entry) else { return self.extensions.prefetch(entry) };
        let footprint = footprint(&self.agents, slot.of_type);
        footprint.fetch([slot.index]);
        footprint.messages.fetch([entry.extra()]);
    }

    /// Prepares for some coming entries, and goes on with those of the last batch.
    #[inline(never)]
    fn fetch_batch(&self) {
        let (prefetcher, coming) = (&self.prefetcher, self.prefetcher.coming.borrow());
        let first = prefetcher.fetched.replace(prefetcher.fetched.get() + BATCH);
        let batch =
            |first: usize| &coming[first.min(coming.len())..(first + BATCH).min(coming.len())];
        // Those for the agent type of the first entry, as most are, are done together.
        let of_type = coming
            .get(first)
            .and_then(Event::trigger_for)
            .map_or(TypeIndex(0), |slot| slot.of_type);
        let mut indices = [0; BATCH];
        for (entry, place) in batch(first).iter().zip(&mut indices) {
            if Event::is_trigger_for(entry, of_type) {
                *place = entry.index();
            } else {
                self.fetch_one(entry);
            }
        }
        let footprint = footprint(&self.agents, of_type);
        footprint.fetch(indices);
        footprint.messages.fetch(batch(first).iter().map(|entry| entry.extra()));
        if let Some(earlier) = first.checked_sub(BATCH) {
            prefetcher.fetch_picks(&self.agents, batch(earlier));
        }
        prefetcher.countdown.set(if first < coming.len() { BATCH } else { 0 });
    }
}

impl Simulation {
    /// The calendar's first entry up to the horizon, after the housekeeping that finding it needs.
    #[inline(never)]
    pub fn search_calendar(&self) -> Option<Entry> {
        let (state, mut is_first) = (&self.state, true);
        state.remove_stale_entries();
        state.call_for_audit();
        state.agenda.search(|entries: &[Entry]| {
            if core::mem::take(&mut is_first) {
                self.renew_prefetcher();
            }
            if state.prefetcher.is_on.get() {
                state.prefetcher.coming.borrow_mut().extend_from_slice(entries);
                state.prefetcher.countdown.set(1);
            }
            state.prefetcher.is_on.get()
        })
    }

    /// Finishes what is left to fetch, and notes where things are now.
    fn renew_prefetcher(&self) {
        let (state, prefetcher) = (&self.state, &self.state.prefetcher);
        let size = state.agents.slots + AGENTS_PER_PROCESS * state.extensions.processes();
        prefetcher.is_on.set(size > FEW_AGENTS && !state.agenda.avoids_short_cuts);
        prefetcher.is_learning.set(prefetcher.is_on.get());
        while (1..=BATCH).contains(&prefetcher.countdown.get()) {
            state.fetch_batch();
        }
        prefetcher.coming.borrow_mut().clear();
        prefetcher.fetched.set(0);
        prefetcher.habit.set(None);
        if prefetcher.is_on.get() {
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
