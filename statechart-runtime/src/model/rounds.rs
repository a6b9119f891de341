//! `#[shuffle] every`: the agents of a chart that share a period take turns in a random order.
//!
//! A round is a list with one calendar entry. Nobody is taken off the list when a trigger is
//! disarmed. A member has a ticket instead, which is good while the trigger's memo still holds it.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::mem::{replace, take};

use slab::Slab;
use statechart_macros::inlined;

use super::agents::{Agents, ChartIndex, ChartRecord};
use super::event::Event;
use super::prefetch::FEW_AGENTS;
use super::state::{ModelState, Simulation};
use super::time;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::random::StreamKey;
use crate::agent::{Dice, ErrorKind};
use crate::chart::{Layout, TriggerId, hash_name};
use crate::engine::StepResult;
use crate::storage::Map;
use crate::storage::cache::Addresses;

/// Beyond this many periods, the clock cannot tell one multiple from the next.
const MOST_PERIODS: f64 = (1u64 << 48) as f64;

/// Agents are prefetched this many at a time.
const BATCH: usize = 16;

/// One armed trigger of one agent.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Never 0. It is also the key of the turns' random streams, so that a turn needs no count of
    /// its own.
    pub ticket: u64,
    /// The trigger, the agent's type and its index. As two words, a member is quicker to move.
    packed: u64,
}

#[inlined]
impl Member {
    pub fn new(ticket: u64, slot: AgentSlot, trigger: TriggerId) -> Self {
        Self {
            ticket,
            packed: u64::from(trigger.0) << 48
                | u64::from(slot.of_type.0) << 32
                | u64::from(slot.index),
        }
    }

    pub fn slot(self) -> AgentSlot {
        AgentSlot { of_type: TypeIndex((self.packed >> 32) as u16), index: self.packed as u32 }
    }

    pub fn trigger(self) -> TriggerId {
        TriggerId((self.packed >> 48) as u16)
    }

    /// Whether both have the same trigger and type.
    fn is_like(self, other: Self) -> bool {
        (self.packed ^ other.packed) >> 32 == 0
    }

    /// Where the ticket of a trigger is kept.
    pub fn memo(layout: &Layout, trigger: TriggerId) -> usize {
        layout.trigger(trigger).memo.unwrap_or_default().into()
    }

    fn is_armed(self, agents: &Agents, layout: &Layout) -> bool {
        let memos = &agents.columns(self.slot().of_type).memos;
        memos.cell(self.slot().index, Self::memo(layout, self.trigger())).get() == self.ticket
    }
}

/// Rounds that fall due together run in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RoundKey {
    /// For a generic chart, the first of its indices.
    chart: ChartIndex,
    period_bits: u64,
}

struct Round {
    layout: &'static Layout,
    /// That of all its members, unless the chart is generic and they have been of several types.
    only_type: Option<TypeIndex>,
    /// Which multiple of the period comes next, and when that is.
    number: u64,
    due: f64,
    members: Vec<Member>,
    /// Those that were armed at the very time that the round is due, and so wait for the next.
    latecomers: Vec<Member>,
    /// The model's [departures](Rounds::departures) when the list was last cleaned.
    cleaned_at: u64,
}

#[derive(Default)]
pub(crate) struct Rounds {
    lists: RefCell<Lists>,
    /// How often a ticket has been given up. While that stays the same, none has to be looked at.
    departures: Cell<u64>,
}

#[derive(Default)]
struct Lists {
    all: Slab<Round>,
    places: Map<RoundKey, usize>,
    /// The chart of the last agent to join a round, its period, and where that round is.
    last_joined: Option<(ChartIndex, f64, usize)>,
    /// With the bits of the times at which they are due.
    coming: BTreeSet<(u64, RoundKey)>,
}

/// A round that is under way.
pub(super) struct Turns {
    pub members: Vec<Member>,
    /// Whose turn is next.
    pub next: Cell<usize>,
    has_one_type: bool,
    pub period: f64,
    pub number: u64,
    /// None of this many [departures](Rounds::departures) was of a member whose turn is to come.
    excused: Cell<u64>,
    /// Of the columns that a turn touches, if there are too many members for the cache.
    addresses: Vec<Addresses>,
}

impl Rounds {
    #[inlined]
    pub(super) fn note_departure(&self) {
        self.departures.update(|count| count + 1);
    }
}

impl Turns {
    /// A departure is of nobody whose turn is to come.
    #[inlined]
    pub fn excuse_departure(&self) {
        self.excused.update(|count| count + 1);
    }

    #[inlined]
    pub fn may_have_lost_any(&self, state: &ModelState) -> bool {
        state.rounds.departures.get() != self.excused.get()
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
            *index = member.slot().index;
        }
        self.addresses.iter().for_each(|column| column.fetch(indices[1]));
        state.extensions.prefetch_surroundings(of_type, indices[0]);
        // The next agents to be spawned will have these.
        if let Some(vacancies) =
            state.agents.types.borrow_mut().get_mut(of_type).vacancies.last_chunk::<{ BATCH / 2 }>()
        {
            self.addresses
                .iter()
                .for_each(|column| column.fetch(vacancies.iter().map(|&(index, _)| index)));
        }
    }
}

fn multiple(number: u64, period: f64) -> f64 {
    time::snap(number as f64 * period, 0.0)
}

/// Drops the members that have left. It does not branch on them, since they are at random places.
fn clean(members: &mut Vec<Member>, agents: &Agents, layout: &Layout) {
    let all = Cell::from_mut(&mut members[..]).as_slice_of_cells();
    let prefetched = if all.len() > FEW_AGENTS { &all[2 * BATCH..] } else { &[] };
    let (mut kept, mut place) = (0, 0);
    while let Some(first) = all.get(place).map(Cell::get) {
        let table = &agents.columns(first.slot().of_type).memos;
        let (memos, addresses) =
            (table.column(Member::memo(layout, first.trigger())), table.addresses());
        while let Some(member) = all.get(place).map(Cell::get).filter(|next| next.is_like(first)) {
            if let Some(later) = prefetched.get(place) {
                addresses.fetch([later.get().slot().index]);
            }
            all[kept].set(member);
            kept += usize::from(memos(member.slot().index) == member.ticket);
            place += 1;
        }
    }
    members.truncate(kept);
}

/// Fisher and Yates's shuffle, two places at a time.
fn shuffle(members: &mut [Member], dice: Dice<'_>) {
    let mut rest = Cell::from_mut(members).as_slice_of_cells();
    let draw = |len: usize| dice.two_below(len as u32, len as u32 - 1);
    // In a long list, a batch of places is drawn and fetched before any is needed.
    while rest.len() > FEW_AGENTS {
        let pairs: [_; BATCH] = core::array::from_fn(|pair| draw(rest.len() - 2 * pair));
        Addresses::of(rest, 1).fetch(pairs.into_iter().flat_map(<[u32; 2]>::from));
        rest = pairs.into_iter().fold(rest, fill_last_two);
    }
    while rest.len() >= 2 {
        rest = fill_last_two(rest, draw(rest.len()));
    }
}

/// Swaps the last two members with those at these places, and gives the others.
#[inlined]
fn fill_last_two(members: &[Cell<Member>], (first, second): (u32, u32)) -> &[Cell<Member>] {
    let [earlier @ .., last_but_one, last] = members else { return &[] };
    last.set(members[first as usize].replace(last.get()));
    last_but_one.set(members[second as usize].replace(last_but_one.get()));
    earlier
}

impl ModelState {
    /// Lists a trigger, whose memo holds its ticket, for the multiples of `period` after now.
    #[inlined]
    pub(super) fn join_round(
        &self,
        member: Member,
        chart: ChartIndex,
        period: f64,
    ) -> Result<(), ErrorKind> {
        let rounds = &mut *self.rounds.lists.borrow_mut();
        let place = match rounds.last_joined {
            Some((last_chart, last_period, place))
                if (last_chart, last_period) == (chart, period) =>
            {
                place
            }
            _ => self.find_round(rounds, chart, period)?,
        };
        let round = &mut rounds.all[place];
        let list = if self.now() < round.due { &mut round.members } else { &mut round.latecomers };
        if list.len() == list.capacity() {
            core::hint::cold_path();
            clean(list, &self.agents, round.layout);
            list.reserve(list.len());
        }
        list.push(member);
        Ok(())
    }

    /// The place of a round, which is opened if it is new.
    #[inline(never)]
    fn find_round(
        &self,
        rounds: &mut Lists,
        chart: ChartIndex,
        period: f64,
    ) -> Result<usize, ErrorKind> {
        let (charts, now) = (&self.agents.charts, self.now());
        let ChartRecord { handle, of_type, .. } = charts[chart.index()];
        let first = charts.iter().position(|record| record.handle.id == handle.id);
        let key =
            RoundKey { chart: first.map_or(chart, ChartIndex::at), period_bits: period.to_bits() };
        if !rounds.places.contains_key(&key) {
            if now / period > MOST_PERIODS {
                return Err(ErrorKind::BadArgument(format!(
                    "the period of `#[shuffle] every` is {period:e}, which is too short for the \
                     clock to count by now"
                )));
            }
            let mut number = (now / period) as u64;
            while multiple(number, period) <= now {
                number += 1;
            }
            let (layout, due, [members, latecomers]) =
                (handle.layout, multiple(number, period), Default::default());
            let round = Round {
                layout,
                only_type: Some(of_type),
                number,
                due,
                members,
                latecomers,
                cleaned_at: self.rounds.departures.get(),
            };
            rounds.places.insert(key, rounds.all.insert(round));
            self.schedule_round(rounds, key, due);
        }
        let place = rounds.places[&key];
        rounds.all[place].only_type.take_if(|only| *only != of_type);
        rounds.last_joined = Some((chart, period, place));
        Ok(place)
    }

    fn schedule_round(&self, rounds: &mut Lists, key: RoundKey, due: f64) {
        if due < f64::INFINITY {
            rounds.coming.insert((due.to_bits(), key));
            self.agenda.schedule(due, Event::Rounds);
        }
    }
}

type Call<'a> = &'a mut dyn FnMut(&mut Simulation) -> StepResult;

impl Simulation {
    /// Runs every round that is due at `time`, so the entries of all but the first find none.
    #[inline(never)]
    pub(super) fn run_rounds(self: &mut Box<Self>, time: f64) -> StepResult {
        self.run_rounds_by(time, |simulation, _, take_turns| {
            take_turns(simulation)?;
            if simulation.state.agenda.has_queued() {
                simulation.insert_spawned();
                simulation.run()?;
            }
            Ok(())
        })
    }

    /// `turn` is given whose turn it is and a call that takes it, and has to work off the queue.
    #[inline]
    pub fn run_rounds_by(
        self: &mut Box<Self>,
        time: f64,
        turn: impl Fn(&mut Box<Self>, AgentSlot, Call<'_>) -> StepResult,
    ) -> StepResult {
        // After a turn, the main loop is to work off the queue and nothing else.
        self.state.agenda.pause(true);
        while let Some(&(due, key)) = self.state.rounds.lists.get_mut().coming.first()
            && due == time.to_bits()
        {
            self.state.rounds.lists.get_mut().coming.pop_first();
            self.run_round(key, time, &turn)?;
        }
        self.state.agenda.pause(false);
        Ok(())
    }

    fn run_round(
        self: &mut Box<Self>,
        key: RoundKey,
        time: f64,
        turn: &impl Fn(&mut Box<Self>, AgentSlot, Call<'_>) -> StepResult,
    ) -> StepResult {
        let (turns, layout) = self.shuffle(key);
        while let Some(&member) = turns.members.get(turns.next.get()) {
            turns.next.update(|next| next + 1);
            let agents = &self.state.agents;
            let Some(chart) =
                agents.chart(member.slot()).filter(|_| member.is_armed(agents, layout))
            else {
                continue;
            };
            self.state.agenda.advance_to(time);
            let slot = member.slot();
            turn(self, slot, &mut |it| (chart.vtable.take_turns)(it, member, &turns))?;
        }
        self.close_round(key, turns);
        Ok(())
    }

    /// Takes a round's members out of it, in this round's order.
    fn shuffle(&mut self, key: RoundKey) -> (Turns, &'static Layout) {
        let state = &mut self.state;
        let rounds = state.rounds.lists.get_mut();
        let round = &mut rounds.all[rounds.places[&key]];
        let (mut members, layout, number) = (take(&mut round.members), round.layout, round.number);
        let (cleaned_at, has_one_type) = (state.rounds.departures.get(), round.only_type.is_some());
        if replace(&mut round.cleaned_at, cleaned_at) != cleaned_at {
            clean(&mut members, &state.agents, layout);
            clean(&mut round.latecomers, &state.agents, layout);
        }
        let of_chart =
            self.seeds.seed().derive(hash_name("round")).derive(hash_name(layout.name()));
        let stream = of_chart.derive(key.period_bits).stream(0, number);
        shuffle(&mut members, Dice(&stream));
        let period = f64::from_bits(key.period_bits);
        let is_large = members.len() > FEW_AGENTS;
        let addresses =
            if is_large { self.addresses(members[0].slot().of_type) } else { Vec::new() };
        (
            Turns {
                members,
                next: Cell::new(0),
                has_one_type,
                period,
                number,
                excused: Cell::new(cleaned_at),
                addresses,
            },
            layout,
        )
    }

    fn addresses(&self, of_type: TypeIndex) -> Vec<Addresses> {
        let columns = self.state.agents.columns(of_type);
        let (agents, _) = self.populations[usize::from(of_type.0)].addresses();
        let statuses = Addresses::of(&columns.statuses, 1);
        let mut all = alloc::vec![statuses, statuses.last_bytes(), agents];
        all.extend(self.state.extensions.position_addresses(of_type));
        // Until an agent has left, no ticket is looked at.
        if self.state.rounds.departures.get() > 0 {
            all.push(columns.memos.addresses());
        }
        // The slot of one that is despawned goes to the next that is spawned, which needs its row.
        if columns.turnover.is_kept() {
            let rows = columns.rows.addresses();
            all.extend([columns.turnover.addresses(), rows, rows.last_bytes()]);
        }
        all
    }

    /// Schedules a round for its next multiple, or forgets it if everybody has left.
    fn close_round(&self, key: RoundKey, Turns { members, period, .. }: Turns) {
        let rounds = &mut *self.state.rounds.lists.borrow_mut();
        let round = &mut rounds.all[rounds.places[&key]];
        if members.is_empty() && round.latecomers.is_empty() {
            rounds.places.remove(&key).map(|place| rounds.all.remove(place));
            rounds.last_joined = None;
            return;
        }
        round.members = members;
        round.members.append(&mut round.latecomers);
        round.number += 1;
        round.due = multiple(round.number, period);
        let due = round.due;
        self.state.schedule_round(rounds, key, due);
    }
}

/// What a host knows of the turn that it is taking.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// Its trigger and the bits of its round's period, unless the trigger has been disarmed since.
    pub listed: Option<(TriggerId, u64)>,
    /// The key and the run of the block's stream, until the block has taken them.
    pub stream: Option<(StreamKey, u64)>,
}

impl Turn {
    pub const NONE: Self = Self { listed: None, stream: None };
}
