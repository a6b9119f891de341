//! `#[shuffle] every`: the agents of a chart that share a period take turns in a random order.
//!
//! A round is a list with one calendar entry. Nobody is taken off the list when a trigger is
//! disarmed. A member has a ticket instead, which is good while the trigger's memo still holds it.

mod members;
mod turns;

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::mem::{replace, swap, take};

use slab::Slab;
use statechart_macros::inlined;

pub(super) use self::members::Member;
use self::members::{clean, departures, remove, shuffle};
pub(super) use self::turns::{Turn, Turns};
use super::agents::{Agents, ChartIndex, ChartRecord};
use super::event::Event;
use super::state::{ModelState, Simulation};
use super::time;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::random::StreamKey;
use crate::agent::{Dice, ErrorKind};
use crate::chart::{Layout, hash_name};
use crate::engine::{Sequence, StepResult};
use crate::storage::Map;

/// Beyond this many periods, the clock cannot tell one multiple from the next.
const MOST_PERIODS: f64 = (1u64 << 48) as f64;

/// Rounds that fall due together run in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RoundKey {
    /// For a generic chart, the first of its indices.
    chart: ChartIndex,
    period_bits: u64,
}

struct Round {
    layout: &'static Layout,
    /// A hash of the chart's.
    name: u64,
    /// That of all its members, unless the chart is generic and they have been of several types.
    only_type: Option<TypeIndex>,
    /// Which multiple of the period comes next, and when that is.
    number: u64,
    due: f64,
    members: Vec<Member>,
    /// Those that were armed at the very time that the round is due, and so wait for the next.
    latecomers: Vec<Member>,
    /// The [`departures`] up to which all members that have left are gone, or struck off.
    cleaned_at: u64,
    /// The places of members that have left during their own turns.
    struck_off: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Rounds {
    lists: RefCell<Lists>,
    /// That of every round's calendar entry. It is taken as the run begins, so that a round's place
    /// in its instant does not depend on which other rounds fall with it.
    pub sequence: Sequence,
}

#[derive(Default)]
struct Lists {
    all: Slab<Round>,
    places: Map<RoundKey, usize>,
    open: OpenList,
    /// With the bits of the times at which they are due, and their places.
    coming: BTreeSet<(u64, RoundKey, usize)>,
}

/// The list that was joined last, taken out of its round, since mostly the next agent joins it too.
#[derive(Default)]
struct OpenList {
    /// The chart and the bits of the period that it is for, which are 0 while none is open.
    chart: u16,
    period_bits: u64,
    /// It is the right one before this time, which is infinite for a round's latecomers.
    until: f64,
    place: usize,
    members: Vec<Member>,
}

impl Lists {
    /// Puts the open list back into its round.
    fn close(&mut self) {
        let OpenList { period_bits, until, place, members, .. } = &mut self.open;
        if take(period_bits) != 0 {
            swap(self.all[*place].list(*until), members);
        }
    }
}

impl Round {
    /// Drops the members that have left.
    fn clean(&mut self, agents: &Agents) {
        let departures = departures(agents, self.only_type);
        if replace(&mut self.cleaned_at, departures) == departures {
            remove(&mut self.members, self.struck_off.iter().copied());
        } else {
            clean(&mut self.members, agents, self.layout, self.only_type);
            clean(&mut self.latecomers, agents, self.layout, self.only_type);
        }
        self.struck_off.clear();
    }

    fn list(&mut self, until: f64) -> &mut Vec<Member> {
        if until == self.due { &mut self.members } else { &mut self.latecomers }
    }
}

fn multiple(number: u64, period: f64) -> f64 {
    time::snap(number as f64 * period, 0.0)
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
        let OpenList { until, members, .. } = &rounds.open;
        if (rounds.open.chart, rounds.open.period_bits) != (chart.0, period.to_bits())
            || self.now() >= *until
            || members.len() == members.capacity()
        {
            core::hint::cold_path();
            self.open_list(rounds, chart, period)?;
        }
        rounds.open.members.push(member);
        Ok(())
    }

    /// Opens the list that a trigger has to join now.
    #[inline(never)]
    fn open_list(
        &self,
        rounds: &mut Lists,
        chart: ChartIndex,
        period: f64,
    ) -> Result<(), ErrorKind> {
        rounds.close();
        let place = self.find_round(rounds, chart, period)?;
        let round = &mut rounds.all[place];
        let until = if self.now() < round.due { round.due } else { f64::INFINITY };
        // Latecomers only gather for one instant.
        if until == round.due && round.members.len() == round.members.capacity() {
            round.clean(&self.agents);
            round.members.reserve(round.members.len());
        }
        let members = take(round.list(until));
        rounds.open =
            OpenList { chart: chart.0, period_bits: period.to_bits(), until, place, members };
        Ok(())
    }

    /// The place of a round, which is made if it is new.
    fn find_round(
        &self,
        rounds: &mut Lists,
        chart: ChartIndex,
        period: f64,
    ) -> Result<usize, ErrorKind> {
        // Periods that tie, as 0.1 + 0.2 and 0.3 do, share a round.
        let (charts, now, period) = (&self.agents.charts, self.now(), time::snap(period, 0.0));
        let ChartRecord { handle, of_type, .. } = charts[chart.index()];
        let first = charts.iter().position(|record| record.handle.id == handle.id);
        let key =
            RoundKey { chart: first.map_or(chart, ChartIndex::at), period_bits: period.to_bits() };
        let place = if let Some(&place) = rounds.places.get(&key) {
            place
        } else {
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
                name: hash_name(layout.name()),
                only_type: Some(of_type),
                number,
                due,
                members,
                latecomers,
                cleaned_at: departures(&self.agents, Some(of_type)),
                struck_off: Vec::new(),
            };
            let place = rounds.all.insert(round);
            rounds.places.insert(key, place);
            self.schedule_round(rounds, key, place);
            place
        };
        let round = &mut rounds.all[place];
        if round.only_type.take_if(|only| *only != of_type).is_some() {
            round.cleaned_at = 0;
        }
        Ok(place)
    }

    /// Gives every member another ticket, and so its turns other draws.
    pub(super) fn reseed_rounds(&mut self, salt: StreamKey) {
        self.rounds.lists.get_mut().close();
        for (_, round) in &mut self.rounds.lists.get_mut().all {
            round.clean(&self.agents);
            for member in round.members.iter_mut().chain(&mut round.latecomers) {
                member.reseed(&self.agents, round.layout, salt);
            }
        }
    }

    fn schedule_round(&self, rounds: &mut Lists, key: RoundKey, place: usize) {
        let due = rounds.all[place].due;
        if due < f64::INFINITY {
            // One entry runs all the rounds that are due together.
            if rounds.coming.last().is_none_or(|&(last, ..)| last != due.to_bits()) {
                self.agenda.push(Event::Rounds.at(due, self.rounds.sequence));
            }
            rounds.coming.insert((due.to_bits(), key, place));
        }
    }
}

type Call<'a> = &'a mut dyn FnMut(&mut Simulation) -> StepResult;

impl Simulation {
    /// Runs every round that is due at `time`, so any further entries for it find none.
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
        while let Some(&(due, key, place)) = self.state.rounds.lists.get_mut().coming.first()
            && due == time.to_bits()
        {
            self.state.rounds.lists.get_mut().coming.pop_first();
            self.run_round(key, place, time, &turn)?;
        }
        self.state.agenda.pause(false);
        Ok(())
    }

    fn run_round(
        self: &mut Box<Self>,
        key: RoundKey,
        place: usize,
        time: f64,
        turn: &impl Fn(&mut Box<Self>, AgentSlot, Call<'_>) -> StepResult,
    ) -> StepResult {
        let (turns, layout) = self.shuffle(key, place);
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
            turn(self, slot, &mut |it| (chart.vtable.take_turns)(it, &turns))?;
        }
        self.close_round(key, place, turns);
        Ok(())
    }

    /// Takes a round's members out of it, in this round's order.
    fn shuffle(&mut self, key: RoundKey, place: usize) -> (Turns, &'static Layout) {
        let state = &mut self.state;
        let rounds = state.rounds.lists.get_mut();
        rounds.close();
        let round = &mut rounds.all[place];
        round.clean(&state.agents);
        let (mut members, struck_off) = (take(&mut round.members), take(&mut round.struck_off));
        let Round { layout, only_type, number, .. } = *round;
        let of_chart = self.seeds.seed().derive(const { hash_name("round") }).derive(round.name);
        let stream = of_chart.derive(key.period_bits).stream(0, number);
        shuffle(&mut members, Dice(&stream));
        (
            Turns::new(
                self,
                (members, struck_off),
                only_type,
                f64::from_bits(key.period_bits),
                number,
            ),
            layout,
        )
    }

    /// Schedules a round for its next multiple, or forgets it if everybody has left.
    fn close_round(&self, key: RoundKey, place: usize, turns: Turns) {
        let rounds = &mut *self.state.rounds.lists.borrow_mut();
        rounds.close();
        let round = &mut rounds.all[place];
        let period = turns.period;
        (round.members, round.struck_off) = turns.into_lists();
        round.cleaned_at += round.struck_off.len() as u64;
        round.members.append(&mut round.latecomers);
        if round.members.is_empty() {
            rounds.places.remove(&key);
            rounds.all.remove(place);
            return;
        }
        round.number += 1;
        round.due = multiple(round.number, period);
        self.state.schedule_round(rounds, key, place);
    }
}
