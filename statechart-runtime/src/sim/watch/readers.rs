//! What each probe has read, and noticing when that changes.

use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, RefCell};

use super::{Probe, Probes, Watches};
use crate::chart::StateId;
use crate::sim::Map;
use crate::sim::agent::Who;
use crate::sim::model::{Core, WATCHED};

/// Something besides the world that a condition can read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// One agent's data and states.
    Agent(Who),
    /// The data of all agents of a type.
    Kind(TypeId),
    Count(TypeId, StateId),
    /// The layer above reports changes to these two.
    Resource(Who),
    Queue(u32),
}

/// What the evaluation under way has read.
#[derive(Default)]
pub(crate) struct Reads {
    is_polled: Cell<bool>,
    world: Cell<bool>,
    identity: Cell<bool>,
    sources: RefCell<Vec<Source>>,
}

impl Reads {
    #[inline]
    pub fn clear(&mut self, is_polled: bool) {
        (self.is_polled, self.world, self.identity) =
            (is_polled.into(), false.into(), false.into());
        self.sources.get_mut().clear();
    }

    #[inline]
    pub fn note_world(&self) {
        self.world.set(true);
    }

    /// It has asked which agent it is evaluated for.
    #[inline]
    pub fn note_identity(&self) {
        self.identity.set(true);
    }

    #[inline]
    pub fn note(&self, source: Source) {
        let mut sources = self.sources.borrow_mut();
        if sources.last() != Some(&source) {
            sources.push(source);
        }
    }

    #[inline]
    pub(super) fn has_identity(&self) -> bool {
        self.identity.get()
    }
}

/// The probes to outdate at the next change, each with the stamp of the evaluation that read.
#[derive(Default)]
struct Subscribers(Vec<(Probe, u64)>);

fn is_current(probes: &mut Probes, (probe, stamp): (Probe, u64)) -> bool {
    probes.reading(probe).is_some_and(|reading| reading.stamp == stamp)
}

impl Subscribers {
    #[inline]
    fn add(&mut self, subscriber: (Probe, u64), probes: &mut Probes) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|&old| is_current(probes, old));
            self.0.reserve(self.0.len());
        }
        self.0.push(subscriber);
    }

    #[inline]
    fn notify(&mut self, probes: &mut Probes) {
        while let Some(subscriber) = self.0.pop() {
            if is_current(probes, subscriber) {
                probes.outdate(subscriber.0);
            }
        }
    }
}

/// A count is compared with what was read, so that entries and exits have nothing to do for it.
struct Gauge {
    source: (TypeId, StateId),
    seen: usize,
    subscribers: Subscribers,
}

#[derive(Default)]
pub(super) struct Readers {
    polled: Subscribers,
    world: Subscribers,
    gauges: Vec<Gauge>,
    others: Map<Source, Subscribers>,
}

impl Core {
    /// Records the evaluation that has just been made as the probe's reading.
    #[inline]
    pub(super) fn subscribe(&self, probe: Probe, value: f64) {
        let Watches { probes, readers, .. } = &mut *self.watches.borrow_mut();
        let Some(reading) = probes.reading(probe) else {
            return;
        };
        (reading.stamp, reading.value) = (self.ticket(), value);
        let subscriber = (probe, reading.stamp);
        if self.reads.is_polled.get() {
            return readers.polled.add(subscriber, probes);
        }
        if self.reads.world.get() {
            readers.world.add(subscriber, probes);
        }
        for &source in self.reads.sources.borrow().iter() {
            self.subscribers_of(source, readers).add(subscriber, probes);
        }
    }

    fn subscribers_of<'a>(&self, source: Source, readers: &'a mut Readers) -> &'a mut Subscribers {
        match source {
            Source::Count(chart, state) => {
                let gauges = &mut readers.gauges;
                let known = gauges.iter().position(|gauge| gauge.source == (chart, state));
                let place = known.unwrap_or_else(|| {
                    gauges.push(Gauge {
                        source: (chart, state),
                        seen: self.count(chart, state),
                        subscribers: Subscribers::default(),
                    });
                    gauges.len() - 1
                });
                return &mut gauges[place].subscribers;
            }
            Source::Resource(_) | Source::Queue(_) => {}
            Source::Agent(who) => self.status(who).raise(WATCHED),
            Source::Kind(id) => {
                let roster = self.rosters.iter().find(|roster| roster.id == id);
                roster.inspect(|roster| roster.is_watched.set(true));
            }
        }
        readers.others.entry(source).or_default()
    }

    /// An agent has taken a step, or has come or gone.
    #[inline]
    pub fn note_step(&self, who: Who) {
        let (roster, status) = (self.roster(who), self.status(who));
        if status.has(WATCHED) {
            status.lower(WATCHED);
            self.note_change(Source::Agent(who));
        }
        if roster.is_watched.replace(false) {
            self.note_change(Source::Kind(roster.id));
        }
    }

    pub fn note_change(&self, source: Source) {
        let Watches { probes, readers, .. } = &mut *self.watches.borrow_mut();
        if let Some(subscribers) = readers.others.get_mut(&source) {
            subscribers.notify(probes);
        }
    }

    /// Outdates the probes that read the world or a count which has changed, and those polled.
    #[inline]
    pub(super) fn notice_changes(&self) {
        let Watches { probes, readers, .. } = &mut *self.watches.borrow_mut();
        readers.polled.notify(probes);
        if self.is_world_written.replace(false) {
            readers.world.notify(probes);
        }
        for gauge in &mut readers.gauges {
            let count = self.count(gauge.source.0, gauge.source.1);
            if core::mem::replace(&mut gauge.seen, count) != count {
                gauge.subscribers.notify(probes);
            }
        }
    }
}
