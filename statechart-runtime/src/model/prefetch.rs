//! Brings agents and processes into the cache before their events, since very many do not fit in it.
//! Nothing here has any effect on a run but its speed.

use alloc::boxed::Box;
use core::cell::{Cell, RefCell};

use statechart_macros::inlined;

use super::agenda::Next;
use super::agents::{Agents, Footprint, Row, RowShape};
use super::event::Event;
use super::state::{ModelState, Simulation};
use crate::agent::Dice;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::calendar::{Calendar, Entry, Preview};
use crate::chart::TriggerKind::{Every, Rate, Timeout};
use crate::chart::{Layout, TriggerId};
use crate::storage::cache::Addresses;

/// Up to this many agents stay in the cache by themselves.
pub(super) const FEW_AGENTS: usize = 16_384;
/// A process takes about as much memory as this many agents.
const AGENTS_PER_PROCESS: usize = 4;
/// So many entries are seen to at a time.
const BATCH: usize = 32;
/// How many entries before their turn. Much earlier, and the processor forgets their pages again.
const LEAD: isize = 3 * BATCH as isize / 2;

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

/// The entries that fall due soon. They are seen to a few at a time, so that waiting for memory
/// overlaps with work.
#[derive(Default)]
struct Coming {
    preview: Preview,
    /// The last batch, as far as it is for agents of the usual type, and its length.
    batch: [Entry; BATCH],
    len: usize,
}

#[derive(Default)]
pub(crate) struct Prefetcher {
    pub is_on: Cell<bool>,
    coming: RefCell<Option<Box<Coming>>>,
    /// The events until the next batch. At 0 there is none.
    countdown: Cell<usize>,
    /// It is on, and has seen no habit in this bucket.
    is_learning: Cell<bool>,
    /// That of the latest entries.
    usual_type: Cell<TypeIndex>,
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
    #[inline(never)]
    fn fetch_picks(&self, agents: &Agents, entries: &[Entry]) {
        let Some(Habit { pick, layout, shape, timer }) = self.habit.get() else { return };
        let (wanted, mask) = timer.map_or((0, 0), |timer| (timer.0.into(), u32::MAX));
        let (mut indices, mut len) = ([0; BATCH], 0);
        // Which timer comes next cannot be foreseen, so this has no branch.
        for entry in entries {
            indices[len % BATCH] = entry.index();
            len += usize::from(entry.extra() & mask == wanted);
        }
        let (pickers, picked) =
            (agents.columns(pick.by.of_type), agents.columns(pick.picked.of_type));
        let rows = pickers.rows.rows();
        let site = layout.streams[usize::from(pick.stream)].wrapping_add(pick.progress);
        for index in &mut indices[..len] {
            let Some(cells) = rows.get(*index, Row::width(shape)) else { return };
            let row = Row::new(cells, shape);
            let stream = row.key().stream(site, row.runs(pick.stream).into());
            *index = picked.pick(pick.is_of_others.then_some(*index), Dice(&stream)).unwrap_or(0);
        }
        picked.footprint.get().fetch(indices[..len].iter().copied());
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
            self.fetch_batches();
        }
    }

    #[inline(never)]
    fn fetch_one(&self, entry: &Entry) {
        let Some(slot) = Event::trigger_for(entry) else { return self.extensions.prefetch(entry) };
        self.prefetcher.usual_type.set(slot.of_type);
        let footprint = footprint(&self.agents, slot.of_type);
        footprint.fetch([slot.index]);
        footprint.messages.fetch([entry.extra()]);
    }

    /// Prepares for enough of the coming entries.
    #[inline(never)]
    fn fetch_batches(&self) {
        let (prefetcher, calendar) = (&self.prefetcher, self.agenda.calendar.borrow());
        let Some(coming) = &mut *prefetcher.coming.borrow_mut() else { return };
        while coming.preview.lead(&calendar) < LEAD {
            prefetcher.fetch_picks(&self.agents, &coming.batch[..coming.len]);
            if !self.fetch_batch(&calendar, coming) {
                return;
            }
        }
        prefetcher.countdown.set(BATCH);
    }

    /// Says false if there were no more entries. Those for one agent type, as most are, are done together.
    #[inlined]
    fn fetch_batch(&self, calendar: &Calendar, coming: &mut Coming) -> bool {
        let (habit, mut len) = (self.prefetcher.habit.get(), 0);
        let of_type = habit.map_or(self.prefetcher.usual_type.get(), |it| it.pick.by.of_type);
        let has_any = coming.preview.show(calendar, BATCH, |entry| {
            if Event::is_trigger_for(entry, of_type) {
                coming.batch[len % BATCH].subject = entry.subject;
                len += 1;
            } else {
                core::hint::cold_path();
                self.fetch_one(entry);
            }
        });
        coming.len = len;
        let (footprint, batch) = (footprint(&self.agents, of_type), coming.batch[..len].iter());
        footprint.fetch(batch.clone().map(Entry::index));
        footprint.messages.fetch(batch.map(Entry::extra));
        has_any
    }
}

impl ModelState {
    fn needs_prefetching(&self) -> bool {
        let size = self.agents.slots + AGENTS_PER_PROCESS * self.extensions.processes();
        size > FEW_AGENTS && !self.agenda.avoids_short_cuts
    }

    /// The calendar's first entry up to the horizon, after the housekeeping that finding it needs.
    #[inlined]
    fn search_calendar(&self) -> Option<Entry> {
        self.remove_stale_entries();
        self.call_for_audit();
        self.agenda.search()
    }

    /// The same, or `None` if prefetching has to be renewed, for which the agents are needed.
    #[inline(never)]
    pub fn search_if_small(&self) -> Option<Entry> {
        if self.needs_prefetching() { None } else { self.search_calendar() }
    }
}

impl Simulation {
    /// [`ModelState::search_calendar`], with prefetching.
    #[inline(never)]
    pub fn search_calendar(&self) -> Option<Entry> {
        let first = self.state.search_calendar();
        if self.state.agenda.calendar.borrow_mut().has_moved_on() {
            self.renew_prefetcher();
        }
        first
    }

    /// Notes where things are now, and begins with the entries that have come near.
    fn renew_prefetcher(&self) {
        let (state, prefetcher) = (&self.state, &self.state.prefetcher);
        prefetcher.is_on.set(state.needs_prefetching());
        // A habit lapses unless it is seen again in each bucket.
        if prefetcher.is_learning.replace(prefetcher.is_on.get()) {
            prefetcher.habit.set(None);
        }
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
            let preview = state.agenda.calendar.borrow().preview();
            prefetcher.coming.borrow_mut().get_or_insert_default().preview = preview;
            state.fetch_batches();
        }
    }
}
