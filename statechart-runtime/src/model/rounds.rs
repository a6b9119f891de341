//! `#[shuffle] every`: the agents of a chart that share a period take turns in a random order.
//!
//! A round is a list with one calendar entry. Nobody is taken off the list when a trigger is
//! disarmed. A member has a ticket instead, which is good while the trigger's memo still holds it.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;
use core::mem::take;

use statechart_macros::inlined;

use super::agents::{Agents, ChartIndex};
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

/// One armed trigger of one agent.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Never 0. It is also the key of the turns' random streams, so that a turn needs no count of
    /// its own.
    pub ticket: u64,
    pub index: u32,
    pub of_type: TypeIndex,
    pub trigger: TriggerId,
}

#[inlined]
impl Member {
    pub fn slot(self) -> AgentSlot {
        AgentSlot { of_type: self.of_type, index: self.index }
    }

    /// Where the ticket of a trigger is kept.
    pub fn memo(layout: &Layout, trigger: TriggerId) -> usize {
        layout.trigger(trigger).memo.unwrap_or_default().into()
    }

    fn is_armed(self, agents: &Agents, layout: &Layout) -> bool {
        let memos = &agents.columns(self.of_type).memos;
        memos.cell(self.index, Self::memo(layout, self.trigger)).get() == self.ticket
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
    /// Which multiple of the period comes next, and when that is.
    number: u64,
    due: f64,
    members: Vec<Member>,
    /// Those that were armed at the very time that the round is due, and so wait for the next.
    latecomers: Vec<Member>,
    /// Members may have left since the list was last cleaned.
    has_turnover: bool,
}

#[derive(Default)]
pub(crate) struct Rounds {
    all: Map<RoundKey, Round>,
    /// With the bits of the times at which they are due.
    coming: BTreeSet<(u64, RoundKey)>,
}

/// A round that is under way.
pub(super) struct Turns {
    pub members: Vec<Member>,
    /// Whose turn is next.
    pub next: usize,
    pub period: f64,
    pub number: u64,
    /// How many had left by their turn.
    pub absent: usize,
    /// Of the columns that a turn touches, if there are too many members for the cache.
    pub addresses: Option<[Addresses; 4]>,
}

fn multiple(number: u64, period: f64) -> f64 {
    time::snap(number as f64 * period, 0.0)
}

/// Drops the members that have left. It does not branch on them, since they are at random places.
fn clean(members: &mut Vec<Member>, agents: &Agents, layout: &Layout) {
    let mut kept = 0;
    for place in 0..members.len() {
        let member = members[place];
        members[kept] = member;
        kept += usize::from(member.is_armed(agents, layout));
    }
    members.truncate(kept);
}

impl ModelState {
    /// Lists a trigger, whose memo holds its ticket, for the multiples of `period` after now.
    #[inline(never)]
    pub(super) fn join_round(&self, member: Member, period: f64) -> Result<(), ErrorKind> {
        let charts = &self.agents.charts;
        let handle = charts[self.agents.status(member.slot()).chart.index()].handle;
        let first = charts.iter().position(|record| record.handle.id == handle.id);
        let key = RoundKey {
            chart: ChartIndex::at(first.unwrap_or_default()),
            period_bits: period.to_bits(),
        };
        let rounds = &mut *self.rounds.borrow_mut();
        let Some(round) = rounds.all.get_mut(&key) else {
            return self.open_round(rounds, key, handle.layout, member);
        };
        let list = if self.now() < round.due { &mut round.members } else { &mut round.latecomers };
        if list.len() == list.capacity() {
            clean(list, &self.agents, round.layout);
            list.reserve(list.len());
        }
        list.push(member);
        round.has_turnover = true;
        Ok(())
    }

    #[cold]
    fn open_round(
        &self,
        rounds: &mut Rounds,
        key: RoundKey,
        layout: &'static Layout,
        member: Member,
    ) -> Result<(), ErrorKind> {
        let (now, period) = (self.now(), f64::from_bits(key.period_bits));
        if now / period > MOST_PERIODS {
            return Err(ErrorKind::BadArgument(format!(
                "the period of `#[shuffle] every` is {period:e}, which is too short for the clock to count by now"
            )));
        }
        let mut number = (now / period) as u64;
        while multiple(number, period) <= now {
            number += 1;
        }
        let (due, members) = (multiple(number, period), alloc::vec![member]);
        let round =
            Round { layout, number, due, members, latecomers: Vec::new(), has_turnover: false };
        rounds.all.insert(key, round);
        self.schedule_round(rounds, key, due);
        Ok(())
    }

    fn schedule_round(&self, rounds: &mut Rounds, key: RoundKey, due: f64) {
        if due < f64::INFINITY {
            rounds.coming.insert((due.to_bits(), key));
            self.agenda.schedule(due, Event::Rounds);
        }
    }
}

impl Simulation {
    /// Runs every round that is due at `time`, so the entries of all but the first find none.
    #[inline(never)]
    pub(super) fn run_rounds(self: &mut Box<Self>, time: f64) -> StepResult {
        // After a turn, the main loop is to work off the queue and nothing else.
        self.state.agenda.pause(true);
        while let Some(&(due, key)) = self.state.rounds.get_mut().coming.first()
            && due == time.to_bits()
        {
            self.state.rounds.get_mut().coming.pop_first();
            self.run_round(key, time)?;
        }
        self.state.agenda.pause(false);
        Ok(())
    }

    fn run_round(self: &mut Box<Self>, key: RoundKey, time: f64) -> StepResult {
        let (mut turns, layout) = self.shuffle(key);
        while let Some(&member) = turns.members.get(turns.next) {
            let agents = &self.state.agents;
            let Some(chart) =
                agents.chart(member.slot()).filter(|_| member.is_armed(agents, layout))
            else {
                (turns.next, turns.absent) = (turns.next + 1, turns.absent + 1);
                continue;
            };
            self.state.agenda.advance_to(time);
            (chart.vtable.take_turns)(self, member.slot(), &mut turns)?;
            if self.state.agenda.has_queued() {
                self.run()?;
            }
        }
        self.close_round(key, turns);
        Ok(())
    }

    /// Takes a round's members out of it, in this round's order.
    fn shuffle(&mut self, key: RoundKey) -> (Turns, &'static Layout) {
        let state = &mut self.state;
        let Some(round) = state.rounds.get_mut().all.get_mut(&key) else {
            unreachable!("a round lasts until it has run")
        };
        let (mut members, layout, number) = (take(&mut round.members), round.layout, round.number);
        if take(&mut round.has_turnover) {
            clean(&mut members, &state.agents, layout);
        }
        let of_chart =
            self.seeds.seed().derive(hash_name("round")).derive(hash_name(layout.name()));
        let stream = of_chart.derive(key.period_bits).stream(0, number);
        for last in (1..members.len()).rev() {
            members.swap(last, Dice(&stream).below(last as u32 + 1) as usize);
        }
        let period = f64::from_bits(key.period_bits);
        let addresses = (members.len() > FEW_AGENTS).then(|| self.addresses(members[0].of_type));
        (Turns { members, next: 0, period, number, absent: 0, addresses }, layout)
    }

    fn addresses(&self, of_type: TypeIndex) -> [Addresses; 4] {
        let columns = self.state.agents.columns(of_type);
        let (agents, _) = self.populations[usize::from(of_type.0)].addresses();
        let positions = self.state.extensions.position_addresses(of_type);
        [Addresses::of(&columns.statuses, 1), columns.memos.addresses(), agents, positions]
    }

    /// Schedules a round for its next multiple, or forgets it if everybody has left.
    fn close_round(&self, key: RoundKey, Turns { members, period, absent, .. }: Turns) {
        let rounds = &mut *self.state.rounds.borrow_mut();
        let Some(round) = rounds.all.get_mut(&key) else { return };
        if absent == members.len() && round.latecomers.is_empty() {
            rounds.all.remove(&key);
            return;
        }
        round.members = members;
        round.members.append(&mut round.latecomers);
        round.has_turnover |= absent > 0;
        round.number += 1;
        round.due = multiple(round.number, period);
        let due = round.due;
        self.state.schedule_round(rounds, key, due);
    }
}

/// What a host knows of the turn that it is taking.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub period: f64,
    /// The key and the run of the block's stream, until the block has taken them.
    pub stream: Option<(StreamKey, u64)>,
}

impl Turn {
    pub const NONE: Self = Self { period: f64::NAN, stream: None };
}
