//! A round that is under way: whose turn comes next, and prefetching for those that follow.

use alloc::vec::Vec;
use core::cell::Cell;

use statechart_macros::inlined;

use super::members::{Member, Members};
use crate::agent::id::TypeIndex;
use crate::agent::random::StreamKey;
use crate::chart::TriggerId;
use crate::model::agents::AgentColumns;
use crate::model::prefetch::FEW_AGENTS;
use crate::model::state::{ModelState, Simulation};
use crate::storage::cache::Addresses;

/// Agents are prefetched this many at a time.
const BATCH: usize = 16;

pub(in crate::model) struct Turns {
    pub(super) members: Members,
    /// Whose turn is next.
    pub next: Cell<usize>,
    has_one_type: bool,
    pub period: f64,
    pub number: u64,
    /// The departures of its one type when it began, and that plus those that it has struck off.
    cleaned_at: u64,
    accounted_for: Cell<u64>,
    /// Of the columns that a turn touches, if there are too many members for the cache.
    addresses: Vec<Addresses>,
}

impl Turns {
    /// The members are all armed, and in the order of their turns.
    pub(super) fn new(
        simulation: &Simulation,
        members: Members,
        only_type: Option<TypeIndex>,
        period: f64,
        number: u64,
    ) -> Self {
        let state = &simulation.state;
        let is_large = members.len() > FEW_AGENTS && !state.agenda.avoids_short_cuts;
        let addresses = if is_large {
            addresses(simulation, members[0].get().slot().of_type)
        } else {
            Vec::new()
        };
        let departures = |of_type| state.agents.columns(of_type).departures.get();
        // With several types no count is right, so every ticket is looked at.
        let cleaned_at = only_type.map_or(u64::MAX, departures);
        let (next, accounted_for, has_one_type) =
            (Cell::new(0), Cell::new(cleaned_at), only_type.is_some());
        Self { members, next, has_one_type, period, number, cleaned_at, accounted_for, addresses }
    }

    /// Accounts for a departure, by which the member that has just had its turn has left, and no other.
    #[inlined]
    pub fn strike_off(&self, member: &Cell<Member>) {
        if self.has_one_type {
            member.update(Member::struck_off);
            self.accounted_for.update(|count| count + 1);
        }
    }

    pub(super) fn struck_off(&self) -> u64 {
        self.accounted_for.get() - self.cleaned_at
    }

    #[inlined]
    pub fn may_have_lost_any(&self, columns: &AgentColumns) -> bool {
        columns.departures.get() != self.accounted_for.get()
    }

    /// The member that is before the next.
    #[inlined]
    pub fn current(&self) -> &Cell<Member> {
        &self.members[self.next.get() - 1]
    }

    /// The next members, as far as they are of this type and need no more prefetching.
    #[inline(never)]
    pub fn next_batch(&self, state: &ModelState, of_type: TypeIndex) -> &[Cell<Member>] {
        let first = self.next.get();
        let mut end = if state.agenda.avoids_short_cuts { first } else { self.members.len() };
        if !self.has_one_type {
            let coming = self.members[first..end].iter().take(BATCH);
            end =
                first + coming.take_while(|member| member.get().slot().of_type == of_type).count();
        }
        if !self.addresses.is_empty() {
            end = end.min((first + 1).next_multiple_of(BATCH));
            if first.is_multiple_of(BATCH) {
                self.prefetch(state, of_type, first);
            }
        }
        self.next.set(end);
        &self.members[first..end]
    }

    /// Fetches the agents of the batch after next, and the surroundings of those of the next,
    /// whose positions have arrived by now.
    fn prefetch(&self, state: &ModelState, of_type: TypeIndex, first: usize) {
        let Some(coming) = self.members.get(first + BATCH..first + 3 * BATCH) else { return };
        let mut indices = [[0; BATCH]; 2];
        for (index, member) in indices.as_flattened_mut().iter_mut().zip(coming) {
            *index = member.get().slot().index;
        }
        self.addresses.iter().for_each(|column| column.fetch(indices[1]));
        state.extensions.prefetch_surroundings(of_type, indices[0]);
        // The next agents to be spawned will have these.
        if let Some(vacancies) =
            state.agents.columns(of_type).turnover.vacancies().first_chunk::<{ BATCH / 2 }>()
        {
            let indices = vacancies.each_ref().map(Cell::get);
            self.addresses.iter().for_each(|column| column.fetch(indices));
        }
    }
}

/// Of the columns that the turns of a type touch.
fn addresses(simulation: &Simulation, of_type: TypeIndex) -> Vec<Addresses> {
    let columns = simulation.state.agents.columns(of_type);
    let (agents, _) = simulation.populations[usize::from(of_type.0)].addresses();
    let statuses = Addresses::of(&columns.statuses, 1);
    let mut all = alloc::vec![statuses, statuses.last_bytes(), agents];
    all.extend(simulation.state.extensions.position_addresses(of_type));
    // Until an agent has left, no ticket is looked at.
    if columns.departures.get() > 0 {
        all.push(columns.memos.addresses());
    }
    // The slot of one that is despawned goes to the next that is spawned, which needs its row.
    if columns.turnover.is_kept() {
        let rows = columns.rows.addresses();
        all.extend([columns.turnover.addresses(), rows, rows.last_bytes()]);
    }
    all
}

/// What a host knows of the turn that it is taking.
#[derive(Clone, Copy)]
pub(in crate::model) struct Turn {
    /// Its trigger and the bits of its round's period, unless the trigger has been disarmed since.
    pub listed: Option<(TriggerId, u64)>,
    /// The key and the run of the block's stream, until the block has taken them.
    pub stream: Option<(StreamKey, u64)>,
}

impl Turn {
    pub const NONE: Self = Self { listed: None, stream: None };
}
