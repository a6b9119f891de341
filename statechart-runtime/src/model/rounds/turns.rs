//! A round that is under way: whose turn comes next, and prefetching for those that follow.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use statechart_macros::inlined;

use super::Member;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::random::StreamKey;
use crate::chart::TriggerId;
use crate::model::agents::AgentColumns;
use crate::model::prefetch::FEW_AGENTS;
use crate::model::state::{ModelState, Simulation};
use crate::storage::cache::Addresses;

/// Agents are prefetched this many at a time.
const BATCH: usize = 16;

pub(in crate::model) struct Turns {
    pub(super) members: Vec<Member>,
    /// Whose turn is next.
    pub next: Cell<usize>,
    has_one_type: bool,
    pub period: f64,
    pub number: u64,
    struck_off: RefCell<Vec<usize>>,
    /// The departures of its one type when it began, plus those that it has struck off.
    accounted_for: Cell<u64>,
    /// It is empty unless there are too many members for the cache.
    footprint: Footprint,
}

impl Turns {
    /// The members are all armed, and in the order of their turns.
    pub(super) fn new(
        simulation: &Simulation,
        (members, struck_off): (Vec<Member>, Vec<usize>),
        only_type: Option<TypeIndex>,
        period: f64,
        number: u64,
    ) -> Self {
        let state = &simulation.state;
        let is_large = members.len() > FEW_AGENTS && !state.agenda.avoids_short_cuts;
        let footprint = if is_large {
            Footprint::of(simulation, members[0].slot())
        } else {
            Footprint::default()
        };
        let departures = |of_type| state.agents.columns(of_type).departures.get();
        // With several types no count is right, so every ticket is looked at.
        let cleaned_at = only_type.map_or(u64::MAX, departures);
        let (next, accounted_for, has_one_type) =
            (Cell::new(0), Cell::new(cleaned_at), only_type.is_some());
        Self {
            members,
            next,
            has_one_type,
            period,
            number,
            struck_off: RefCell::new(struck_off),
            accounted_for,
            footprint,
        }
    }

    /// Accounts for a departure, by which the member at this place has left, and no other.
    #[inlined]
    pub fn strike_off(&self, place: usize) {
        if self.has_one_type {
            self.struck_off.borrow_mut().push(place);
            self.accounted_for.update(|count| count + 1);
        }
    }

    /// Its members, and the places of those that it has struck off.
    pub(super) fn into_lists(self) -> (Vec<Member>, Vec<usize>) {
        (self.members, self.struck_off.into_inner())
    }

    #[inlined]
    pub fn may_have_lost_any(&self, columns: &AgentColumns) -> bool {
        columns.departures.get() != self.accounted_for.get()
    }

    /// The member that is before the next.
    #[inlined]
    pub fn current(&self) -> Member {
        self.members[self.next.get() - 1]
    }

    /// The next members, as far as they are of this type and need no more prefetching.
    #[inline(never)]
    pub fn next_batch(&self, state: &ModelState, of_type: TypeIndex) -> &[Member] {
        let first = self.next.get();
        let mut end = if state.agenda.avoids_short_cuts { first } else { self.members.len() };
        if !self.has_one_type {
            let coming = self.members[first..end].iter().take(BATCH);
            end = first + coming.take_while(|member| member.slot().of_type == of_type).count();
        }
        if !self.footprint.of_turn.is_empty() {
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
            *index = member.slot().index;
        }
        let Footprint { of_turn, of_birth } = &self.footprint;
        of_turn.iter().for_each(|column| column.fetch(indices[1]));
        let columns = state.agents.columns(of_type);
        if self.may_have_lost_any(columns) {
            columns.memos.addresses().fetch(indices[1]);
        }
        let stream = |place: usize| StreamKey(coming[place].ticket).stream(0, self.number);
        let meet = |slot: AgentSlot| state.agents.columns(slot.of_type).prefetch(slot.index);
        state.extensions.prefetch_surroundings(of_type, indices[0], stream, meet);
        // The next agents to be spawned will have these.
        if let Some(vacancies) = columns.turnover.vacancies().first_chunk::<{ BATCH / 2 }>() {
            let indices = vacancies.each_ref().map(Cell::get);
            of_turn.iter().chain(of_birth).for_each(|column| column.fetch(indices));
        }
    }
}

/// The columns that are worth prefetching.
#[derive(Default)]
struct Footprint {
    of_turn: Vec<Addresses>,
    /// A birth touches these too.
    of_birth: [Addresses; 3],
}

impl Footprint {
    /// For a round of which this agent is a member.
    fn of(simulation: &Simulation, slot: AgentSlot) -> Self {
        let (state, columns) = (&simulation.state, simulation.state.agents.columns(slot.of_type));
        let (agents, _) = simulation.populations[usize::from(slot.of_type.0)].addresses();
        let mut of_turn = alloc::vec![agents];
        of_turn.extend(state.extensions.position_addresses(slot.of_type));
        let has_edges = state.agents.layout(slot).is_some_and(|layout| !layout.edges.is_empty());
        if has_edges || columns.turnover.is_kept() {
            of_turn.push(Addresses::of(&columns.statuses, 1));
        }
        of_turn.extend(columns.turnover.is_kept().then(|| columns.turnover.addresses()));
        Self {
            of_turn,
            of_birth: [
                columns.rows.addresses(),
                columns.rows.addresses().last_bytes(),
                columns.memos.addresses(),
            ],
        }
    }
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
