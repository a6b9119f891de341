//! The watches of one trigger that does not depend on its own agent.

use alloc::collections::VecDeque;

use slab::Slab;

use super::rates::{Hazard, Pace};
use super::{Member, Probe, Probes, Reading, Watch, Watches};
use crate::chart::TriggerId;

/// The stamp of a group without members, which is neither out of date nor subscribed to anything.
pub(super) const UNUSED: u64 = u64::MAX;

pub(super) struct Group {
    chart: u16,
    trigger: TriggerId,
    pub reading: Reading,
    /// In the order armed. Some have left, but never the first.
    members: VecDeque<Member>,
    live: usize,
    pub pace: Pace,
    pub hazard: Hazard,
}

impl Group {
    pub fn new(chart: u16, trigger: TriggerId, is_rate: bool) -> Self {
        Self {
            chart,
            trigger,
            reading: Reading { stamp: UNUSED, ..Reading::out_of_date(is_rate) },
            members: VecDeque::new(),
            live: 0,
            pace: Pace::default(),
            hazard: Hazard::default(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.live
    }

    /// Says whether it is the only member.
    #[inline]
    pub fn join(&mut self, member: Member) -> bool {
        if self.is_empty() {
            // The time without members adds no hazard, which could grow until it swamps the draws.
            self.reading.value = 0.0;
        }
        self.members.push_back(member);
        self.live += 1;
        self.live == 1
    }

    pub fn note_departure(&mut self, watches: &Slab<Watch>) {
        let is_live = |member: &Member| member.watch(watches).is_some();
        self.live -= 1;
        while self.members.pop_front_if(|first| !is_live(first)).is_some() {}
        if self.members.len() > 2 * self.live {
            self.members.retain(is_live);
        }
    }

    pub fn members(&self, probes: &Probes) -> impl Iterator<Item = Member> {
        let members = self.members.iter().copied();
        members.filter(|&member| probes.get(member).is_some())
    }

    #[inline]
    pub fn member_after(&self, ticket: u64, probes: &Probes) -> Option<Member> {
        let first = *self.members.front()?;
        if first.ticket > ticket {
            return Some(first);
        }
        let passed = self.members.partition_point(|member| member.ticket <= ticket);
        self.members.range(passed..).copied().find(|&member| probes.get(member).is_some())
    }
}

impl Watches {
    /// Gives each watch of a group, and each later one of its trigger, a probe of its own.
    #[cold]
    pub(super) fn dissolve(&mut self, number: u32) {
        let group = &mut self.probes.groups[number as usize];
        let (chart, trigger, is_rate) = (group.chart, group.trigger, group.reading.is_rate);
        let group = core::mem::replace(group, Group::new(chart, trigger, is_rate));
        self.group_numbers.insert((chart, trigger), None);
        for member in group.members {
            if self.probes.get(member).is_some() {
                let watch = &mut self.probes.watches[member.key as usize];
                watch.group = None;
                if let Pace::Steady(rate) = group.pace {
                    watch.reading.value = rate;
                }
                self.probes.list_as_stale(Probe::Own(member.key), is_rate);
            }
        }
    }
}
