//! `#[shuffle] every`: the agents of a chart that share a period take turns in a random order.
//!
//! A round is a list with one calendar entry. Nobody is taken off the list when a trigger is
//! disarmed. A member has a ticket instead, which is good while the trigger's memo still holds it.

mod members;
mod turns;

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use core::cell::{Cell, RefCell};
use core::mem::{replace, take};

use slab::Slab;
use statechart_macros::inlined;

pub(super) use self::members::Member;
use self::members::{Members, clean, departures, drop_struck_off, shuffle};
pub(super) use self::turns::{Turn, Turns};
use super::agents::{ChartIndex, ChartRecord};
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
    members: Members,
    /// Those that were armed at the very time that the round is due, and so wait for the next.
    latecomers: Members,
    /// The [`departures`] up to which all members that have left are gone, or struck off.
    cleaned_at: u64,
    has_struck_off: bool,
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
    /// With the bits of the times at which they are due.
    coming: BTreeSet<(u64, RoundKey)>,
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
    members: Members,
}

impl Lists {
    /// Puts the open list back into its round.
    fn close(&mut self) {
        let OpenList { period_bits: 1.., until, place, members, .. } = take(&mut self.open) else {
            return;
        };
        *self.all[place].list(until) = members;
    }
}

impl Round {
    fn list(&mut self, until: f64) -> &mut Members {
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
        rounds.open.members.push(Cell::new(member));
        Ok(())
    }

    /// Opens the list that a trigger has to join now, with room in it.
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
        let mut members = take(round.list(until));
        if members.len() == members.capacity() {
            if round.cleaned_at != departures(&self.agents, round.only_type) {
                clean(&mut members, &self.agents, round.layout, round.only_type);
            }
            members.reserve(members.len());
        }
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
                name: hash_name(layout.name()),
                only_type: Some(of_type),
                number,
                due,
                members,
                latecomers,
                cleaned_at: departures(&self.agents, Some(of_type)),
                has_struck_off: false,
            };
            rounds.places.insert(key, rounds.all.insert(round));
            self.schedule_round(rounds, key, due);
        }
        let place = rounds.places[&key];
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
            for list in [&mut round.members, &mut round.latecomers] {
                clean(list, &self.agents, round.layout, round.only_type);
                list.iter_mut()
                    .for_each(|member| member.get_mut().reseed(&self.agents, round.layout, salt));
            }
        }
    }

    fn schedule_round(&self, rounds: &mut Lists, key: RoundKey, due: f64) {
        if due < f64::INFINITY {
            rounds.coming.insert((due.to_bits(), key));
            self.agenda.push(Event::Rounds.at(due, self.rounds.sequence));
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
        while let Some(member) = turns.members.get(turns.next.get()).map(Cell::get) {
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
        self.close_round(key, turns);
        Ok(())
    }

    /// Takes a round's members out of it, in this round's order.
    fn shuffle(&mut self, key: RoundKey) -> (Turns, &'static Layout) {
        let state = &mut self.state;
        let rounds = state.rounds.lists.get_mut();
        rounds.close();
        let round = &mut rounds.all[rounds.places[&key]];
        let (mut members, layout, number) = (take(&mut round.members), round.layout, round.number);
        let (cleaned_at, only_type) = (departures(&state.agents, round.only_type), round.only_type);
        if replace(&mut round.cleaned_at, cleaned_at) != cleaned_at {
            clean(&mut members, &state.agents, layout, round.only_type);
            clean(&mut round.latecomers, &state.agents, layout, round.only_type);
        } else if round.has_struck_off {
            drop_struck_off(&mut members);
        }
        let of_chart = self.seeds.seed().derive(const { hash_name("round") }).derive(round.name);
        let stream = of_chart.derive(key.period_bits).stream(0, number);
        shuffle(&members, Dice(&stream));
        (Turns::new(self, members, only_type, f64::from_bits(key.period_bits), number), layout)
    }

    /// Schedules a round for its next multiple, or forgets it if everybody has left.
    fn close_round(&self, key: RoundKey, turns: Turns) {
        let rounds = &mut *self.state.rounds.lists.borrow_mut();
        rounds.close();
        let round = &mut rounds.all[rounds.places[&key]];
        let (period, struck_off) = (turns.period, turns.struck_off());
        round.cleaned_at += struck_off;
        round.has_struck_off = struck_off > 0;
        round.members = turns.members;
        round.members.append(&mut round.latecomers);
        if round.members.is_empty() {
            rounds.places.remove(&key).map(|place| rounds.all.remove(place));
            return;
        }
        round.number += 1;
        round.due = multiple(round.number, period);
        let due = round.due;
        self.state.schedule_round(rounds, key, due);
    }
}
