//! Running totals of what agents do, kept only for those that a higher layer asks about.

#![cfg_attr(not(feature = "stats"), allow(dead_code))]

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};

use super::roster::Roster;
use crate::chart::{Occurrence, StateId};

/// A level, and its integral over time.
#[derive(Clone, Default)]
pub(crate) struct Gauge {
    level: Cell<f64>,
    since: Cell<f64>,
    area: Cell<f64>,
}

impl Gauge {
    #[inline]
    pub fn level(&self) -> f64 {
        self.level.get()
    }

    #[inline]
    pub fn area(&self, now: f64) -> f64 {
        self.area.get() + self.level() * (now - self.since.get())
    }

    #[inline]
    pub fn set(&self, now: f64, level: f64) {
        self.area.set(self.area(now));
        self.since.set(now);
        self.level.set(level);
    }

    #[inline]
    pub fn add(&self, now: f64, change: f64) {
        self.set(now, self.level() + change);
    }

    /// Clears the integral and keeps the level.
    pub fn clear(&self, now: f64) {
        self.area.set(0.0);
        self.since.set(now);
    }
}

#[derive(Clone, Default)]
pub(crate) struct StateMeter {
    pub living: Gauge,
    pub entries: Cell<u64>,
    /// Those that were despawned on completing their chart here.
    pub retired: Gauge,
}

/// Empty for a chart of another type of agent.
#[derive(Default)]
pub(crate) struct ChartMeter {
    pub states: Box<[StateMeter]>,
    pub edges: Box<[Cell<u64>]>,
}

/// The totals of one agent, or of all agents of one kind.
#[derive(Default)]
pub(crate) struct Meter {
    /// When the totals began.
    pub since: Cell<f64>,
    pub agents: Gauge,
    pub mailbox: Gauge,
    pub received: Cell<u64>,
    pub consumed: Cell<u64>,
    pub ignored: Cell<u64>,
    /// Messages that were waiting when their agent was despawned.
    pub discarded: Cell<u64>,
    /// What a single agent was called when it was despawned, if it had a name.
    pub last_name: OnceCell<Option<String>>,
    /// By position among the model's charts.
    pub charts: Vec<ChartMeter>,
}

#[inline(always)]
fn increment(count: &Cell<u64>) {
    count.update(|count| count + 1);
}

impl ChartMeter {
    /// `whole` is the meter that it is part of.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn note(&self, whole: &Meter, now: f64, occurrence: Occurrence) {
        match occurrence {
            Occurrence::Started => self.enter(now, StateId::ROOT),
            Occurrence::Entered(state) => self.enter(now, state),
            Occurrence::Exited(state) => self.exit(now, state),
            Occurrence::Transition(edge) => increment(&self.edges[edge.index()]),
            _ => whole.note_message(now, occurrence),
        }
    }

    #[inline(never)]
    fn exit(&self, now: f64, state: StateId) {
        self.states[state.index()].living.add(now, -1.0);
    }

    #[inline(never)]
    fn enter(&self, now: f64, state: StateId) {
        let state = &self.states[state.index()];
        increment(&state.entries);
        state.living.add(now, 1.0);
    }
}

impl Roster {
    /// The meter of these agents and its part for one chart, if nobody else hears of them all.
    #[inline(always)]
    pub(super) fn sole_meter(&self, chart: u16) -> Option<(&Meter, &ChartMeter)> {
        let meter = self.meter.as_deref().filter(|_| !self.is_told)?;
        Some((meter, meter.charts.get(usize::from(chart))?))
    }
}

impl Meter {
    pub(super) fn note(&self, now: f64, chart: u16, occurrence: Occurrence) {
        match self.charts.get(usize::from(chart)) {
            Some(chart) => chart.note(self, now, occurrence),
            None => self.note_message(now, occurrence),
        }
    }

    #[inline(never)]
    fn note_message(&self, now: f64, occurrence: Occurrence) {
        let (count, change) = match occurrence {
            Occurrence::Delivered => (&self.received, 1.0),
            Occurrence::Consumed => (&self.consumed, -1.0),
            Occurrence::Ignored => (&self.ignored, -1.0),
            _ => return,
        };
        increment(count);
        self.mailbox.add(now, change);
    }

    /// Clears the totals and keeps the levels.
    pub fn clear(&self, now: f64) {
        self.since.set(now);
        self.agents.clear(now);
        self.mailbox.clear(now);
        for state in self.charts.iter().flat_map(|chart| &chart.states) {
            state.living.clear(now);
            state.retired.clear(now);
            state.entries.set(0);
        }
        let edges = self.charts.iter().flat_map(|chart| &chart.edges);
        let messages = [&self.received, &self.consumed, &self.ignored];
        for count in edges.chain(messages).chain([&self.discarded]) {
            count.set(0);
        }
    }
}
