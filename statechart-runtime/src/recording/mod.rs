//! What a replay shows, as plain data that a machine, a model or the checker fills.
//!
//! A recording is a series of steps, each with a time. Every row of its tables belongs to one step,
//! and holds from there on.

mod agents;
mod name_filter;
mod settings;
mod table;
mod texts;

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

pub(crate) use self::agents::{AgentNumber, Agents, Inspection, Sender, shown};
pub use self::name_filter::NameFilter;
pub(crate) use self::settings::MEGABYTE;
pub use self::settings::{Marker, Replay};
pub(crate) use self::table::{NONE, Row, Steps, Table};
pub(crate) use self::texts::Texts;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// The window of time has not begun.
    Waiting,
    Running,
    Closed,
    /// It was closed because it had reached its size.
    Full,
}

/// What a time of 1 is.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Unknown,
    Lasts(Duration),
    #[cfg(feature = "check")]
    Move,
}

/// What ended the run.
pub(crate) struct Failure {
    pub text: String,
    pub time: f64,
    pub agents: Vec<AgentNumber>,
}

pub(crate) struct Recording {
    pub settings: Replay,
    pub phase: Phase,
    pub unit: Unit,
    /// The span of time that can be watched.
    pub start: f64,
    pub end: f64,
    pub steps: Steps,
    pub texts: Texts,
    pub agents: Agents,
    pub failure: Option<Failure>,
    /// The names that the settings choose.
    pub filter: NameFilter,
}

impl Recording {
    pub fn new(settings: Replay, unit: Unit, now: f64) -> Self {
        let start = settings.from.max(now);
        Self {
            filter: NameFilter::new(&settings.only),
            settings,
            phase: Phase::Waiting,
            unit,
            start,
            end: start,
            steps: Steps::default(),
            texts: Texts::default(),
            agents: Agents::default(),
            failure: None,
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Closed | Phase::Full)
    }

    pub fn has_room(&self) -> bool {
        self.steps.bytes + self.texts.size() < self.settings.limit
    }

    /// The rows that follow belong to a step at this time.
    pub fn begin_step(&mut self, time: f64) {
        self.steps.begin(time);
        self.end = self.end.max(time);
    }

    pub fn end_step(&mut self) {
        self.agents.arriving = None;
        self.steps.end();
        if !self.has_room() {
            self.phase = Phase::Full;
        }
    }

    /// Nothing more has happened up to this time, and nothing later is recorded.
    pub fn close(&mut self, time: f64) {
        if !self.is_over() {
            self.phase = Phase::Closed;
            self.end = self.end.max(time.min(self.settings.until));
            self.start = self.start.min(time);
            self.end = self.end.min(time);
        }
    }
}
