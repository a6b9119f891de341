//! Everything in a model but the user's data. Blocks reach it through shared references.

use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, RefCell};
use core::sync::atomic::{AtomicU16, Ordering};
use core::time::Duration;

use super::audience::Audience;
use super::clock::Clock;
use super::layers::Layers;
use super::lookahead::Lookahead;
use super::metering::OwnMeters;
use super::observers::Observers;
use super::office::Office;
use super::roster::Roster;
use super::{Call, Chores, Event, Program};
use crate::chart::{Delay, StateId, TriggerKind};
use crate::sim::agent::{Address, Who};
use crate::sim::calendar::{Calendar, Entry};
use crate::sim::stage::check_delay;
use crate::sim::watch::{Reads, Watches};
use crate::sim::{Error, ErrorKind, Map, NoWorld};

/// A chart that some agent of the model has been given.
pub(crate) struct ChartRecord {
    pub program: &'static Program,
    pub kind: u16,
    /// The agents in each state.
    pub counts: Vec<Cell<usize>>,
}

#[derive(Default)]
pub(crate) struct Core {
    pub clock: Clock,
    /// The time that the call under way runs to.
    pub horizon: f64,
    pub live_agents: usize,
    /// The indices in use or vacant, over all kinds.
    pub places: usize,
    pub tag: u16,
    pub time_unit: Option<Duration>,
    pub rosters: Vec<Roster>,
    pub charts: Vec<ChartRecord>,
    /// More steps are to come before the next calendar event, although none is queued.
    pub is_in_batch: bool,
    /// What is cancelled or released now is cut short by the end of the run.
    pub is_finishing: bool,
    /// A subscriber wants this run's entries, exits and transitions.
    pub is_logged: bool,

    tickets: Cell<u64>,
    pub calendar: RefCell<Calendar>,
    pub lookahead: Lookahead,
    /// About how many calendar entries stand for nothing any more.
    pub stranded: Cell<usize>,
    pub queue: RefCell<VecDeque<Call>>,
    pub office: RefCell<Office>,
    pub audience: RefCell<Audience>,
    pub watches: RefCell<Watches>,
    pub reads: Reads,
    pub is_world_written: Cell<bool>,
    /// Processes share it, to raise one even when the model is out of their reach.
    pub chores: Rc<Chores>,
    pub layers: Layers,
    pub observers: RefCell<Observers>,
    pub meters: OwnMeters,
    pub names: RefCell<Map<(Who, u32), String>>,
    pub dead_letters: Cell<u64>,
    pub has_failed: Cell<bool>,
    error: RefCell<Option<Error>>,
}

impl Core {
    pub fn new() -> Self {
        static MODELS: AtomicU16 = AtomicU16::new(0);
        Self { tag: MODELS.fetch_add(1, Ordering::Relaxed) % u16::MAX + 1, ..Self::default() }
    }

    /// A number that is greater than every one before, and never 0.
    #[inline(always)]
    pub fn ticket(&self) -> u64 {
        self.tickets.update(|last| last + 1);
        self.tickets.get()
    }

    #[inline(always)]
    pub fn push(&self, entry: Entry) {
        self.calendar.borrow_mut().push(entry);
    }

    #[inline(never)]
    pub fn schedule(&self, time: f64, event: Event) {
        self.push(event.at(time, self.ticket()));
    }

    /// A checked delay in the model's unit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn units(&self, delay: Delay, kind: TriggerKind) -> Result<f64, ErrorKind> {
        let units = match delay {
            Delay::Units(units) => units,
            Delay::Exact(exact) => {
                exact.div_duration_f64(self.time_unit.ok_or(ErrorKind::NoTimeUnit)?)
            }
        };
        check_delay(units, kind)
    }

    /// Ends the run, unless it has already ended.
    #[cold]
    pub fn fail(&self, who: Who, kind: ErrorKind) {
        let mut error = Error::new(kind, self.now());
        if who != Who::NOBODY {
            error = error.by(self.label(self.address(who)));
            if let Some(layout) = self.layout(who) {
                error = error.in_chart(layout, self.status(who).tip.get());
            }
        } else if let Some(process) = self.layers.processes.get().and_then(|layer| layer.acting()) {
            error = error.by(process);
        }
        self.has_failed.set(true);
        self.error.borrow_mut().get_or_insert(error);
    }

    #[cold]
    pub fn blame(&self, state: StateId) {
        if let Some(error) = &mut *self.error.borrow_mut() {
            error.blame(state);
        }
    }

    pub fn error(&self) -> Option<Error> {
        self.error.borrow().clone()
    }

    /// Whether an id comes from this model. If not, the run ends with an error.
    pub fn accepts(&self, address: Address) -> bool {
        if address.model != self.tag {
            self.fail(Who::NOBODY, ErrorKind::ForeignId);
        }
        address.model == self.tag
    }

    #[inline]
    pub fn note_world_written<W: 'static>(&self) {
        if TypeId::of::<W>() != TypeId::of::<NoWorld>() {
            self.is_world_written.set(true);
        }
    }
}
