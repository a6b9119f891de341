//! One live agent with its columns and its chart at hand, for the calls that take it out of its
//! states or out of the model. A caller that knows the chart fills in constants.

use core::cell::Cell;

use statechart_macros::inlined;

use super::{AgentColumns, Agents, Status, flags};
use crate::agent::id::{AgentSlot, Generation};
use crate::chart::{Layout, StateId, StateKind};
use crate::engine::Flags;

#[derive(Clone, Copy)]
pub(crate) struct Resident<'a> {
    pub slot: AgentSlot,
    pub columns: &'a AgentColumns,
    pub status: &'a Status,
    pub layout: Option<&'static Layout>,
    /// The agents in each state of its chart.
    pub counts: &'a [Cell<usize>],
    /// Its chart has no regions, history, data or exit blocks, and arms nothing but shuffled triggers.
    pub only_takes_turns: bool,
}

#[inlined]
impl Agents {
    pub fn resident(&self, slot: AgentSlot) -> Resident<'_> {
        let (columns, status) = (self.columns(slot.of_type), self.status(slot));
        let record = self.charts.get(status.chart.get().index());
        Resident {
            slot,
            columns,
            status,
            layout: record.map(|record| record.handle.layout),
            counts: record.map_or(&[], |record| &record.counts),
            only_takes_turns: record.is_some_and(|record| record.handle.vtable.only_takes_turns),
        }
    }

    /// `None` if the agent of that generation is not alive.
    pub fn resident_of(&self, slot: AgentSlot, generation: Generation) -> Option<Resident<'_>> {
        self.is_alive(self.id_of(slot, generation)).then(|| self.resident(slot))
    }
}

#[inlined]
impl Resident<'_> {
    pub fn has_completed(self) -> bool {
        let is_final =
            |layout: &Layout| layout.state(self.status.leaf.get()).kind == StateKind::Final;
        !self.status.has(Flags::RUNNING) && self.layout.is_some_and(is_final)
    }

    /// Whether nothing has to run, be told or be prepared as it is despawned.
    pub fn can_vanish(self) -> bool {
        let noticed = flags::OBSERVED
            | flags::RECORDED
            | flags::WATCHED
            | flags::HAS_MAILBOX
            | flags::PERMANENT;
        !self.status.has(noticed.with_if(!self.only_takes_turns, Flags::RUNNING))
            && !self.columns.is_watched.get()
            && self.columns.turnover.is_kept()
    }

    /// Forgets its states, history and memos.
    pub fn clear_states(self, stays_counted: bool) {
        let (Self { columns, slot, .. }, Some(layout)) = (self, self.layout) else { return };
        let leaf = self.status.leaf.replace(StateId::ROOT);
        if layout.needs.lanes > 1 {
            self.clear_lanes(layout, leaf, stays_counted);
        } else if !stays_counted {
            let mut state = leaf;
            while state != StateId::ROOT {
                self.counts[state.index()].update(|count| count - 1);
                state = layout.state(state).parent().unwrap_or(StateId::ROOT);
            }
        }
        if layout.needs.history > 0 {
            columns.history.clear_row(slot.index);
        }
        for memo in 0..layout.needs.memos {
            columns.memos.cell(slot.index, memo.into()).set(0);
        }
    }

    fn clear_lanes(self, layout: &'static Layout, first: StateId, stays_counted: bool) {
        #[inline(never)]
        fn uncount(
            counts: &[Cell<usize>],
            layout: &'static Layout,
            first: StateId,
            further: &[Cell<StateId>],
        ) {
            let leaves = core::iter::once(first).chain(further.iter().map(Cell::get));
            for state in layout.active_states(leaves) {
                counts[state.index()].update(|count| count - 1);
            }
        }
        let further = &self.columns.further_leaves;
        if !stays_counted {
            uncount(self.counts, layout, first, further.row(self.slot.index));
        }
        further.clear_row(self.slot.index);
    }
}
