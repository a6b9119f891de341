//! What a model keeps for each agent of one type, apart from the agent's own data.
//!
//! It is held column by column, so that a message which is ignored touches six bytes.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::Cell;

use statechart_macros::inlined;

use super::ChartIndex;
use super::row::{BLANK, Row};
use super::turnover::Turnover;
use crate::agent::Dice;
use crate::agent::id::Generation;
use crate::agent::random::StreamKey;
use crate::chart::{Layout, StateId};
use crate::conditions::WatchKey;
use crate::engine::Flags;
use crate::storage::Table;
use crate::storage::cache::{Addresses, CACHE_LINE};

/// The tables grow by this many blank rows, so that most new agents find theirs.
const ROWS_AT_A_TIME: usize = 32;

/// A model's own flags for an agent, beside the engine's.
pub(crate) mod flags {
    use crate::engine::Flags;

    pub const ALIVE: Flags = Flags::for_host(0);
    /// It is despawned when its chart completes.
    pub const SPAWNED: Flags = Flags::for_host(1);
    /// Statistics are kept for its type.
    pub const RECORDED: Flags = Flags::for_host(2);
    /// An observer or the log may hear of it, or it may have statistics of its own.
    pub const OBSERVED: Flags = Flags::for_host(3);
    /// A condition has read it since its last step.
    pub const WATCHED: Flags = Flags::for_host(4);
    /// It is already among those who are to hear the signal that is being broadcast.
    pub const ADDRESSED: Flags = Flags::for_host(5);
    /// A process waits for a message in its mailbox.
    pub const AWAITED: Flags = Flags::for_host(6);
    /// It is a resource, and so cannot be despawned.
    pub const PERMANENT: Flags = Flags::for_host(7);
    /// It has a mailbox, which it gives back once that is empty.
    pub const HAS_MAILBOX: Flags = Flags::for_host(8);
}

pub(crate) struct Status {
    /// Of the first lane.
    pub leaf: Cell<StateId>,
    pub flags: Cell<Flags>,
    pub chart: Cell<ChartIndex>,
}

#[inlined]
impl Status {
    pub fn has(&self, any_of: Flags) -> bool {
        self.flags.get().any(any_of)
    }

    pub fn raise(&self, flags: Flags) {
        self.flags.set(self.flags.get() | flags);
    }

    pub fn lower(&self, flags: Flags) {
        self.flags.set(self.flags.get().without(flags));
    }
}

/// What is in a subscription slot: the key of a listener, a watch or a request, or nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Subscription(u32);

#[inlined]
impl Subscription {
    const IS_WATCH: u32 = 1 << 31;

    pub fn new(key: u32, is_watch: bool) -> Self {
        Self((key + 1) | if is_watch { Self::IS_WATCH } else { 0 })
    }

    pub fn key(self) -> Option<u32> {
        (self.0 & !Self::IS_WATCH).checked_sub(1)
    }

    pub fn watch(self) -> Option<WatchKey> {
        (self.0 & Self::IS_WATCH != 0).then(|| WatchKey((self.0 & !Self::IS_WATCH) - 1))
    }
}

/// What an event for an agent of one type will touch, for prefetching.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    pub statuses: Addresses,
    pub rows: Addresses,
    pub subscriptions: Addresses,
    pub agents: Addresses,
    pub messages: Addresses,
}

#[inlined]
impl Footprint {
    pub fn fetch(&self, indices: impl IntoIterator<Item = u32> + Clone) {
        self.rows.fetch(indices.clone());
        if !(self.rows.stride.is_power_of_two() && self.rows.stride <= CACHE_LINE) {
            self.rows.last_bytes().fetch(indices.clone());
        }
        self.statuses.fetch(indices.clone());
        self.subscriptions.fetch(indices.clone());
        self.agents.fetch(indices);
    }
}

pub(crate) struct AgentColumns {
    pub type_id: TypeId,
    pub type_name: Cow<'static, str>,
    pub statuses: Vec<Status>,
    pub rows: Table<u64>,
    pub subscriptions: Table<Subscription>,
    pub memos: Table<u64>,
    /// Of the lanes after the first.
    pub further_leaves: Table<StateId>,
    pub history: Table<StateId>,
    pub turnover: Turnover,
    /// How often an agent has given up its ticket for a round. While that stays the same, no ticket
    /// has to be looked at.
    pub departures: Cell<u64>,
    /// The flags that every agent of the type has, because all are observed or recorded.
    pub common_flags: Cell<Flags>,
    /// A condition has read all the agents here.
    pub is_watched: Cell<bool>,
    pub footprint: Cell<Footprint>,
}

impl AgentColumns {
    pub fn new(type_id: TypeId, type_name: Cow<'static, str>) -> Self {
        Self {
            type_id,
            type_name,
            statuses: Vec::new(),
            rows: Table::new(Row::width((0, 0)), BLANK),
            subscriptions: Table::new(0, Subscription::default()),
            memos: Table::new(0, 0),
            further_leaves: Table::new(0, StateId::ROOT),
            history: Table::new(0, StateId::ROOT),
            turnover: Turnover::default(),
            departures: Cell::default(),
            common_flags: Cell::new(Flags::NONE),
            // A condition may have looked for agents of this type before there were any.
            is_watched: Cell::new(true),
            footprint: Cell::default(),
        }
    }

    /// Makes room for a chart beside those that agents of this type already have.
    pub fn fit(&mut self, layout: &Layout) {
        let (rows, needs) = (self.statuses.len().next_multiple_of(ROWS_AT_A_TIME), layout.needs);
        self.rows.widen(Row::width(Row::shape(layout)), rows);
        self.subscriptions.widen(needs.subscriptions.into(), rows);
        self.memos.widen(needs.memos.into(), rows);
        self.further_leaves.widen(usize::from(needs.lanes) - 1, rows);
        self.history.widen(needs.history.into(), rows);
    }

    /// Fetches what it takes to look at an agent, or to despawn it.
    #[inlined]
    pub fn prefetch(&self, index: u32) {
        let statuses = Addresses::of(&self.statuses, 1);
        for column in [
            statuses,
            self.turnover.addresses(),
            self.memos.addresses(),
            self.footprint.get().agents,
        ] {
            column.fetch([index]);
        }
    }

    #[inlined]
    pub fn note_departure(&self) {
        self.departures.update(|count| count + 1);
    }

    #[inlined]
    pub fn generation(&self, index: u32) -> Generation {
        self.turnover.generations().of(index)
    }

    /// The index of a uniformly random live agent, other than the live one at `except`.
    #[inlined]
    pub fn pick(&self, except: Option<u32>, dice: Dice<'_>) -> Option<u32> {
        let draw = |count: usize| {
            let choices = (count as u32).saturating_sub(except.is_some().into());
            (choices > 0).then(|| [dice.below(choices), choices])
        };
        // The last of them stands in for the one that is left out.
        if self.turnover.is_kept() {
            let live = self.turnover.live();
            let [drawn, last] = draw(live.len())?.map(|place| place as usize);
            let index = live[drawn].get();
            return Some(if Some(index) == except { live[last].get() } else { index });
        }
        let [index, last] = draw(self.statuses.len())?;
        Some(if Some(index) == except { last } else { index })
    }

    /// Fills an index that is either the next new one or was vacated.
    #[inlined]
    pub fn occupy(&mut self, index: u32, chart: ChartIndex, flags: Flags, key: StreamKey) {
        if let Some(status) = self.statuses.get(index as usize) {
            self.turnover.arrive();
            return self.reoccupy(status, self.head(index), chart, flags, key);
        }
        debug_assert!(index as usize == self.statuses.len());
        self.add_slot(chart, self.first_flags(flags)).set_key(key);
        if self.turnover.is_kept() {
            self.turnover.add_in_use();
        }
    }

    /// Adds the next slot as a vacant one. The turnover has to be kept.
    pub fn add_vacancy(&mut self) {
        self.add_slot(ChartIndex::NONE, Flags::NONE);
        self.turnover.add_vacant();
    }

    #[inlined]
    fn add_slot(&mut self, chart: ChartIndex, flags: Flags) -> Row<'_> {
        let index = self.statuses.len();
        if index.is_multiple_of(ROWS_AT_A_TIME) {
            self.add_rows();
        }
        let (leaf, flags) = (Cell::new(StateId::ROOT), Cell::new(flags));
        self.statuses.push(Status { leaf, flags, chart: Cell::new(chart) });
        let head = Row::new(self.rows.rows().start_of(index as u32, Row::width((0, 0))), (0, 0));
        head.forget_entry();
        head
    }

    /// Fills a slot that was vacated, of which the chart uses no more than `row`.
    #[inlined]
    pub fn reoccupy(
        &self,
        status: &Status,
        row: Row<'_>,
        chart: ChartIndex,
        flags: Flags,
        key: StreamKey,
    ) {
        status.flags.set(self.first_flags(flags));
        status.chart.set(chart);
        row.clear();
        row.set_key(key);
    }

    #[inlined]
    fn first_flags(&self, own: Flags) -> Flags {
        own | flags::ALIVE | self.common_flags.get()
    }

    /// A row as it is without a chart.
    #[inlined]
    fn head(&self, index: u32) -> Row<'_> {
        Row::new(self.rows.row(index), (0, 0))
    }

    fn add_rows(&mut self) {
        self.rows.add_rows(ROWS_AT_A_TIME);
        self.subscriptions.add_rows(ROWS_AT_A_TIME);
        self.memos.add_rows(ROWS_AT_A_TIME);
        self.further_leaves.add_rows(ROWS_AT_A_TIME);
        self.history.add_rows(ROWS_AT_A_TIME);
    }
}
