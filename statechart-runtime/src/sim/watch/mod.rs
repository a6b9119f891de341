//! A model's armed conditions and rates, which are evaluated only when something they read changes.
//!
//! A *watch* is one armed trigger of one agent. The watches of a trigger that does not depend on
//! its own agent form a *group*, and are evaluated once for all. A *probe* is what is evaluated: a
//! watch on its own, or a group.

mod audit;
mod group;
mod rates;
mod readers;
mod sweep;

use alloc::vec::Vec;

use slab::Slab;

use self::group::Group;
use self::readers::Readers;
pub(crate) use self::readers::{Reads, Source};
use super::Map;
use super::agent::Who;
use super::calendar::Ordered;
use super::model::{Chore, Core, Sim};
use crate::chart::{Flow, TriggerId, TriggerKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Probe {
    Own(u32),
    Shared(u32),
}

/// The last evaluation of a probe.
struct Reading {
    /// Tells the subscriptions made in this evaluation from older ones. 0 if it is out of date.
    stamp: u64,
    /// A rate, or 0 for a condition, which can only be up to date while it does not hold.
    value: f64,
    is_rate: bool,
}

impl Reading {
    fn out_of_date(is_rate: bool) -> Self {
        Self { stamp: 0, value: 0.0, is_rate }
    }
}

struct Watch {
    who: Who,
    trigger: TriggerId,
    is_personal: bool,
    is_polled: bool,
    group: Option<u32>,
    /// When it was armed.
    ticket: u64,
    /// Unused while it is in a group.
    reading: Reading,
}

/// A watch as it was when this was made: the key alone may have been given to another since.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    ticket: u64,
    key: u32,
}

impl Member {
    /// Its watch, unless that has been removed.
    #[inline]
    fn watch(self, watches: &Slab<Watch>) -> Option<&Watch> {
        watches.get(self.key as usize).filter(|watch| watch.ticket == self.ticket)
    }
}

/// Every probe, and which are out of date.
#[derive(Default)]
struct Probes {
    watches: Slab<Watch>,
    groups: Vec<Group>,
    stale_conditions: Vec<Probe>,
    stale_rates: Vec<Probe>,
}

#[derive(Default)]
pub(crate) struct Watches {
    probes: Probes,
    readers: Readers,
    /// By chart and trigger. `None` where the trigger has turned out to depend on its agent.
    group_numbers: Map<(u16, TriggerId), Option<u32>>,
    /// The conditions that the sweep under way has still to visit, by the ticket of their turn.
    turns: Ordered<(u64, Probe)>,
    next_sweep: Vec<Probe>,
    /// Rates that have to draw their next firing.
    undrawn: Vec<Member>,
    audit: audit::Audit,
}

impl Probes {
    #[inline]
    fn get(&self, member: Member) -> Option<&Watch> {
        member.watch(&self.watches)
    }

    #[inline]
    fn reading(&mut self, probe: Probe) -> Option<&mut Reading> {
        match probe {
            Probe::Own(key) => {
                let watch = self.watches.get_mut(key as usize)?;
                watch.group.is_none().then_some(&mut watch.reading)
            }
            Probe::Shared(group) => Some(&mut self.groups[group as usize].reading),
        }
    }

    #[inline]
    fn list_as_stale(&mut self, probe: Probe, is_rate: bool) {
        if is_rate { &mut self.stale_rates } else { &mut self.stale_conditions }.push(probe);
    }

    #[inline]
    fn outdate(&mut self, probe: Probe) {
        if let Some(reading) = self.reading(probe).filter(|reading| reading.stamp != 0) {
            reading.stamp = 0;
            let is_rate = reading.is_rate;
            self.list_as_stale(probe, is_rate);
        }
    }

    /// The first watch of an out-of-date probe that was armed after `ticket`.
    #[inline]
    fn next_to_evaluate(&mut self, probe: Probe, ticket: u64, is_rate: bool) -> Turn {
        if !self
            .reading(probe)
            .is_some_and(|reading| reading.stamp == 0 && reading.is_rate == is_rate)
        {
            return Turn::Never;
        }
        let member = match probe {
            Probe::Own(key) => Some(Member { ticket: self.watches[key as usize].ticket, key }),
            Probe::Shared(group) if self.groups[group as usize].is_empty() => {
                self.groups[group as usize].reading.stamp = group::UNUSED;
                return Turn::Never;
            }
            Probe::Shared(group) => self.groups[group as usize].member_after(ticket, self),
        };
        member.filter(|member| member.ticket > ticket).map_or(Turn::Passed, Turn::Of)
    }
}

enum Turn {
    Of(Member),
    Passed,
    /// The probe is gone or up to date.
    Never,
}

impl Watches {
    #[inline]
    pub fn is_active(&self) -> bool {
        !self.probes.watches.is_empty()
            || !self.probes.stale_conditions.is_empty()
            || !self.probes.stale_rates.is_empty()
            || !self.undrawn.is_empty()
    }

    fn group_number(&mut self, chart: u16, trigger: TriggerId, is_rate: bool) -> Option<u32> {
        let groups = &mut self.probes.groups;
        let add_group = || {
            groups.push(Group::new(chart, trigger, is_rate));
            Some(groups.len() as u32 - 1)
        };
        *self.group_numbers.entry((chart, trigger)).or_insert_with(add_group)
    }

    #[inline]
    fn add(&mut self, watch: Watch) -> u32 {
        let (group, ticket, is_rate) = (watch.group, watch.ticket, watch.reading.is_rate);
        let probes = &mut self.probes;
        let key = probes.watches.insert(watch) as u32;
        match group {
            Some(group) if probes.groups[group as usize].join(Member { ticket, key }) => {
                probes.outdate(Probe::Shared(group));
            }
            Some(_) => {}
            None => probes.list_as_stale(Probe::Own(key), is_rate),
        }
        if is_rate {
            self.undrawn.push(Member { ticket, key });
        }
        key
    }

    /// The agent that a watch belongs to has taken a step.
    #[inline]
    pub fn note_own_step(&mut self, key: u32) {
        if self.probes.watches[key as usize].is_personal {
            self.probes.outdate(Probe::Own(key));
        }
    }

    /// A rate has fired, and has to draw its next firing.
    pub fn renew(&mut self, key: u32) {
        let ticket = self.probes.watches[key as usize].ticket;
        self.undrawn.push(Member { ticket, key });
    }

    pub fn remove(&mut self, key: u32) {
        if let Some(group) = self.probes.watches.remove(key as usize).group {
            self.probes.groups[group as usize].note_departure(&self.probes.watches);
        }
    }
}

impl Core {
    /// Arms one of an agent's conditions or rates, and gives its key.
    pub fn watch(&self, who: Who, trigger: TriggerId) -> u32 {
        let chart = self.status(who).chart;
        let program = self.charts[usize::from(chart)].program;
        let row = program.layout.trigger(trigger);
        let is_rate = row.kind == TriggerKind::Rate;
        let watches = &mut *self.watches.borrow_mut();
        let group = (!row.personal).then(|| watches.group_number(chart, trigger, is_rate));
        self.chores.raise(Chore::Watches);
        watches.add(Watch {
            who,
            trigger,
            is_personal: row.personal,
            is_polled: row.polled,
            group: group.flatten(),
            ticket: self.ticket(),
            reading: Reading::out_of_date(is_rate),
        })
    }

    /// Arms a condition that a layer above tests, and gives its key here.
    pub fn watch_for_layer(&self, who: Who, is_polled: bool) -> u32 {
        self.chores.raise(Chore::Watches);
        self.watches.borrow_mut().add(Watch {
            who,
            trigger: TriggerId(0),
            is_personal: false,
            is_polled,
            group: None,
            ticket: self.ticket(),
            reading: Reading::out_of_date(false),
        })
    }
}

impl Sim {
    /// Evaluates a probe for one of its watches. `None` if that shows that the watches of a group
    /// cannot be evaluated together, which leaves each out of date on its own.
    #[inline]
    fn evaluate(&mut self, probe: Probe, member: Member) -> Flow<Option<f64>> {
        let watch = &self.core.watches.get_mut().probes.watches[member.key as usize];
        let (who, trigger) = (watch.who, watch.trigger);
        self.core.reads.clear(watch.is_polled);
        if let Some(layer) = self.watcher(who) {
            return Ok(Some(layer.holds(self, who.index)?.into()));
        }
        let Some(program) = self.core.program(who) else {
            return Ok(None);
        };
        let value = (program.evaluate)(self, who, trigger)?;
        if let (Probe::Shared(group), true) = (probe, self.core.reads.has_identity()) {
            self.core.watches.get_mut().dissolve(group);
            return Ok(None);
        }
        Ok(Some(value))
    }
}
