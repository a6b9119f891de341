//! What a model keeps for each agent of one type, apart from the agent's own data.
//!
//! It is held column by column, so that a message which is ignored touches eight bytes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::Cell;

use rand::RngExt;

use super::lookahead::Footprint;
use super::meters::Meter;
use super::row::{OFF, Row};
use super::table::Table;
use crate::chart::{Flags, Needs, StateId};
use crate::sim::stream::{Dice, Stream};

pub(crate) const ALIVE: Flags = Flags::for_host(0);
/// It is despawned when its chart completes.
pub(crate) const SPAWNED: Flags = Flags::for_host(1);
/// It has observers or statistics of its own.
pub(crate) const OBSERVED: Flags = Flags::for_host(2);
/// Another agent's condition has read it.
pub(crate) const WATCHED: Flags = Flags::for_host(3);
/// It is already among the receivers of the signal being fired.
pub(crate) const ADDRESSED: Flags = Flags::for_host(4);
/// A process waits for a message in its mailbox.
pub(crate) const AWAITED: Flags = Flags::for_host(5);
/// It is a resource, and so cannot be despawned.
pub(crate) const PERMANENT: Flags = Flags::for_host(6);
/// It has a backlog, which it gives back once that is empty.
pub(crate) const BACKLOGGED: Flags = Flags::for_host(7);

pub(crate) const NO_CHART: u16 = u16::MAX;

pub(crate) struct Status {
    /// Of the first lane.
    pub tip: Cell<StateId>,
    pub first_word: Cell<u16>,
    pub flags: Cell<Flags>,
    /// A position among the model's charts.
    pub chart: u16,
}

impl Status {
    #[inline]
    pub fn has(&self, any_of: Flags) -> bool {
        self.flags.get().any(any_of)
    }

    #[inline]
    pub fn raise(&self, flags: Flags) {
        self.flags.update(|old| old | flags);
    }

    #[inline]
    pub fn lower(&self, flags: Flags) {
        self.flags.update(|old| old.without(flags));
    }
}

/// Only needed once an agent of the type has been despawned.
pub(crate) struct Turnover {
    generations: Vec<u32>,
    /// The live indices in no order, so that a random pick takes constant time.
    live: Vec<u32>,
    /// Where each live index is in `live`.
    places: Vec<u32>,
}

pub(crate) struct Roster {
    pub id: TypeId,
    pub name: &'static str,
    pub statuses: Vec<Status>,
    pub(super) rows: Table<u64>,
    pub handles: Table<u32>,
    pub notes: Table<u64>,
    /// The tips of the further lanes.
    pub tips: Table<u16>,
    /// The engine's further words.
    pub words: Table<u16>,
    turnover: Option<Turnover>,
    pub footprint: Cell<Footprint>,
    /// Some observer, statistic or log hears of every agent here.
    pub is_heard: bool,
    /// Some observer or log does.
    pub is_told: bool,
    pub meter: Option<Box<Meter>>,
    /// A condition has read all the agents here.
    pub is_watched: Cell<bool>,
}

impl Roster {
    pub fn new(id: TypeId, name: &'static str) -> Self {
        Self {
            id,
            name,
            statuses: Vec::new(),
            rows: Table::new(Row::width(0), OFF),
            handles: Table::new(0, 0),
            notes: Table::new(0, 0),
            tips: Table::new(0, 0),
            words: Table::new(0, 0),
            turnover: None,
            footprint: Cell::default(),
            is_heard: false,
            is_told: false,
            meter: None,
            // A condition may have looked for agents of this type before there were any.
            is_watched: Cell::new(true),
        }
    }

    /// Makes room for a chart beside those that agents of this type already have.
    pub fn fit(&mut self, needs: Needs) {
        let (rows, further_lanes) = (self.statuses.len(), usize::from(needs.lanes) - 1);
        self.rows.widen(Row::width(needs.timers), rows);
        self.handles.widen(needs.handles.into(), rows);
        self.notes.widen(needs.notes.into(), rows);
        self.tips.widen(further_lanes, rows);
        self.words.widen(further_lanes + usize::from(needs.memory), rows);
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> Row<'_> {
        Row::new(self.rows.row(index))
    }

    /// One of the engine's words for the agent that has this status and index.
    #[inline]
    pub fn word<'a>(&'a self, status: &'a Status, index: u32, word: usize) -> &'a Cell<u16> {
        word.checked_sub(1).map_or(&status.first_word, |further| self.words.cell(index, further))
    }

    #[inline]
    pub fn generation(&self, index: u32) -> u32 {
        let generation = |turnover: &Turnover| turnover.generations.get(index as usize).copied();
        self.turnover.as_ref().and_then(generation).unwrap_or(0)
    }

    #[inline]
    pub fn live(&self) -> usize {
        self.turnover.as_ref().map_or(self.statuses.len(), |turnover| turnover.live.len())
    }

    /// The index of one of the [`live`](Self::live) agents.
    #[inline]
    fn nth_live(&self, place: u32) -> u32 {
        self.turnover.as_ref().map_or(place, |turnover| turnover.live[place as usize])
    }

    /// The index of a uniformly random live agent, other than the live one at `except`.
    #[inline(always)]
    pub fn pick(&self, except: Option<u32>, mut dice: Dice<'_>) -> Option<u32> {
        let choices = (self.live() as u32).saturating_sub(except.is_some().into());
        let index = self.nth_live((choices > 0).then(|| dice.random_range(0..choices))?);
        Some(if Some(index) == except { self.nth_live(choices) } else { index })
    }

    /// Fills an index that is either the next new one or was vacated.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn occupy(&mut self, index: u32, chart: u16, flags: Flags, stream: Stream) {
        let status = Status {
            tip: Cell::new(StateId::ROOT),
            first_word: Cell::new(0),
            flags: Cell::new(flags | ALIVE),
            chart,
        };
        if let Some(vacated) = self.statuses.get_mut(index as usize) {
            *vacated = status;
        } else {
            self.statuses.push(status);
            self.rows.add_row();
            self.row(index).forget_entry();
            if self.handles.width() + self.notes.width() + self.words.width() > 0 {
                self.add_further_rows();
            }
        }
        stream.move_to(self.row(index).stream());
        if let Some(turnover) = &mut self.turnover {
            turnover.generations.resize(self.statuses.len(), 0);
            turnover.places.resize(self.statuses.len(), 0);
            turnover.places[index as usize] = turnover.live.len() as u32;
            turnover.live.push(index);
        }
    }

    fn add_further_rows(&mut self) {
        self.handles.add_row();
        self.notes.add_row();
        self.tips.add_row();
        self.words.add_row();
    }

    /// Empties an index, and gives the generation of its next agent.
    pub fn vacate(&mut self, index: u32) -> u32 {
        let len = self.statuses.len();
        let status = &mut self.statuses[index as usize];
        (status.chart, status.flags) = (NO_CHART, Cell::default());
        let turnover = self.turnover.get_or_insert_with(|| Turnover {
            generations: alloc::vec![0; len],
            live: (0..len as u32).collect(),
            places: (0..len as u32).collect(),
        });
        let place = turnover.places[index as usize];
        turnover.live.swap_remove(place as usize);
        if let Some(&moved) = turnover.live.get(place as usize) {
            turnover.places[moved as usize] = place;
        }
        turnover.generations[index as usize] += 1;
        turnover.generations[index as usize]
    }
}
