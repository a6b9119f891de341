//! Turns rates into firings.
//!
//! A rate sets its agent's timer, anew whenever it changes. Once the rate of a group has changed,
//! its agents share one cumulative hazard instead: each draws the level at which it fires, so that
//! further changes cost the same for a million agents as for one.

use core::any::TypeId;

use slab::Slab;
use statechart_macros::inlined;

use super::group::Group;
use super::{Armed, Conditions, GroupKey, Owner, Reads, Test, Tests, Turn, WatchKey, WatchRef};
use crate::agent::Dice;
use crate::agent::id::AgentSlot;
use crate::agent::random::Stream;
use crate::calendar::{Calendar, Entry};
use crate::chart::{StateId, TriggerId};
use crate::engine::Sequence;

/// What rates need of their model.
pub(crate) trait RateTimers {
    fn now(&self) -> f64;
    /// The stream for a rate's next draw.
    fn stream(&self, agent: AgentSlot, trigger: TriggerId) -> Stream;
    fn set_timer(&self, agent: AgentSlot, trigger: TriggerId, deadline: f64);
    /// Schedules a call of [`Conditions::sound_alarm`], in place of an earlier one if there `is_set`.
    fn set_alarm(&self, group: GroupKey, time: f64, is_set: bool) -> Entry;
    /// Whether it has any use for [`expect`](Self::expect).
    fn prefetches(&self) -> bool;
    /// This agent's rate fires soon.
    fn expect(&self, agent: AgentSlot);
}

/// How the members of a group are timed.
#[derive(Clone, Copy, Default)]
pub(super) enum Pace {
    #[default]
    Unknown,
    /// The rate has only ever been this, and each has set its own timer.
    Steady(f64),
    /// By the group's [`Hazard`].
    Shared,
}

#[derive(Default)]
pub(super) struct Hazard {
    /// The integral of the rate up to `since`.
    level: f64,
    since: f64,
    /// Entries whose `time` is a level, and whose `order` and `index` are a [`WatchRef`].
    thresholds: Calendar,
    /// The lowest threshold, which is not among the others.
    lowest: Option<Entry>,
    /// The entry in the model's calendar that is no later than the next firing.
    alarm: Option<Entry>,
}

fn member(threshold: &Entry) -> WatchRef {
    WatchRef { since: Sequence(threshold.order), key: WatchKey(threshold.index()) }
}

#[inline]
fn trigger_of(armed: &Armed) -> (AgentSlot, TriggerId) {
    let Owner::Trigger(agent, trigger) = armed.watch.owner else {
        unreachable!("only charts have rates")
    };
    (agent, trigger)
}

impl Hazard {
    fn catch_up(&mut self, now: f64, rate: f64) {
        self.level += rate * (now - self.since);
        self.since = now;
    }

    /// Makes the first of the other thresholds the lowest, if there is one.
    #[cold]
    fn search(&mut self, timers: &impl RateTimers, watches: &Slab<Armed>) -> Option<Entry> {
        self.lowest = self.thresholds.pop(f64::INFINITY);
        if self.thresholds.has_moved_on() && timers.prefetches() {
            self.thresholds.preview().show(&self.thresholds, usize::MAX, |threshold| {
                member(threshold).get(watches).inspect(|armed| timers.expect(trigger_of(armed).0));
            });
        }
        self.lowest
    }

    #[inlined]
    fn add(&mut self, threshold: Entry) {
        match &mut self.lowest {
            Some(lowest) if threshold < *lowest => {
                self.thresholds.push(core::mem::replace(lowest, threshold))
            }
            _ => self.thresholds.push(threshold),
        }
    }
}

impl Tests {
    /// The last value of a watch that is a rate.
    #[inline]
    fn rate_of(&self, armed: &Armed) -> Option<f64> {
        armed.group.map_or(&armed.last, |group| &self.groups[group.index()].last).rate
    }

    /// When a group next fires at its present rate, and for whom.
    #[inline(always)]
    fn next_firing(&mut self, timers: &impl RateTimers, group: GroupKey) -> Option<(f64, Entry)> {
        let (group, watches) = (&mut self.groups[group.index()], &self.watches);
        let (rate, members, hazard) = (group.last.rate?, group.len(), &mut group.hazard);
        if hazard.thresholds.len() > 2 * members + 64 {
            core::hint::cold_path();
            hazard.thresholds.retain(|threshold| member(threshold).get(watches).is_some());
        }
        while hazard.lowest.is_none_or(|lowest| member(&lowest).get(watches).is_none()) {
            hazard.lowest = hazard.thresholds.pop_at_hand(|| f64::INFINITY);
            if hazard.lowest.is_none() {
                hazard.search(timers, watches)?;
            }
        }
        let lowest = hazard.lowest?;
        let time = hazard.since + (lowest.time - hazard.level).max(0.0) / rate;
        time.is_finite().then_some((time, lowest))
    }

    /// Makes sure that the model's calendar has an entry no later than a group's next firing.
    fn set_alarm(&mut self, timers: &impl RateTimers, group: GroupKey) {
        let Some((time, _)) = self.next_firing(timers, group) else { return };
        let alarm = &mut self.groups[group.index()].hazard.alarm;
        if alarm.is_none_or(|alarm| time < alarm.time) {
            *alarm = Some(timers.set_alarm(group, time.max(timers.now()), alarm.is_some()));
        }
    }

    /// Draws when a rate fires next. Gives its group, if that may now need an earlier alarm.
    #[inlined]
    fn draw(&mut self, timers: &impl RateTimers, member: WatchRef) -> Option<GroupKey> {
        let armed = member.get(&self.watches)?;
        let (agent, trigger) = trigger_of(armed);
        let stream = timers.stream(agent, trigger);
        let rate = self.rate_of(armed).unwrap_or_default();
        match armed.group {
            Some(group) if matches!(self.groups[group.index()].pace, Pace::Shared) => {
                let hazard = &mut self.groups[group.index()].hazard;
                hazard.catch_up(timers.now(), rate);
                let time = hazard.level + Dice(&stream).unit_exponential();
                hazard.add(Entry::new(time, member.since.0, member.key.0, 0));
                Some(group)
            }
            _ => {
                timers.set_timer(agent, trigger, timers.now() + Dice(&stream).wait_at(rate));
                None
            }
        }
    }
}

impl Conditions {
    /// A rate has fired, and has to draw its next firing.
    #[inline]
    pub fn redraw(&mut self, key: WatchKey) {
        self.undrawn.push(WatchRef { since: self.tests.watches[key.index()].since, key });
    }

    pub fn redraw_all(&mut self) {
        for Group { hazard, .. } in &mut self.tests.groups {
            (hazard.thresholds, hazard.lowest) = Default::default();
        }
        let rates = self.tests.watches.iter().filter(|(_, armed)| armed.watch.is_rate);
        self.undrawn.extend(
            rates.map(|(key, armed)| WatchRef { since: armed.since, key: WatchKey::at(key) }),
        );
    }

    /// The trigger of a watch that is a rate, and its last value.
    #[inline]
    pub fn rate_of(&self, key: WatchKey) -> Option<(TriggerId, f64)> {
        let armed = &self.tests.watches[key.index()];
        self.tests.rate_of(armed).map(|rate| (trigger_of(armed).1, rate))
    }

    /// Takes the new value of a rate that reads only its own agent. The caller draws its next firing.
    #[inline]
    pub fn set_own_rate(&mut self, key: WatchKey, rate: f64) {
        self.tests.watches[key.index()].last.rate = Some(rate);
    }

    /// The next rate to evaluate, now that the instant is over.
    #[inline]
    pub fn next_rate(&mut self) -> Option<Turn> {
        loop {
            let test = self.tests.stale_rates.pop()?;
            if self.tests.is_stale(test, true)
                && let Some(member) = self.tests.member_after(test, Sequence(0))
            {
                return Some(self.tests.turn(test, member));
            }
        }
    }

    /// Takes the value of a turn's rate.
    #[inlined]
    pub fn update_rate(
        &mut self,
        turn: Turn,
        rate: f64,
        reads: &Reads,
        count: impl Fn(TypeId, StateId) -> usize,
        timers: &impl RateTimers,
    ) {
        if !self.stands(turn, reads) {
            return;
        }
        self.subscribe(turn, reads, count);
        let old = self
            .tests
            .evaluation(turn.test)
            .and_then(|last| last.rate.replace(rate))
            .unwrap_or(rate);
        let Test::Shared(key) = turn.test else {
            return self.undrawn.extend((rate != old).then_some(turn.member));
        };
        let group = &mut self.tests.groups[key.index()];
        match group.pace {
            Pace::Unknown => group.pace = Pace::Steady(rate),
            Pace::Steady(steady) if rate != steady => {
                group.pace = Pace::Shared;
                group.hazard.catch_up(timers.now(), 0.0);
                for member in group.members(&self.tests.watches) {
                    let (agent, trigger) = trigger_of(&self.tests.watches[member.key.index()]);
                    timers.set_timer(agent, trigger, f64::INFINITY);
                    self.undrawn.push(member);
                }
            }
            Pace::Shared if rate != old => {
                group.hazard.catch_up(timers.now(), old);
                self.unalarmed.extend((self.unalarmed.last() != Some(&key)).then_some(key));
            }
            _ => {}
        }
    }

    /// Draws the next firing of each rate that is new, has changed or has fired.
    #[inline]
    pub fn draw_firings(&mut self, timers: &impl RateTimers) {
        if self.undrawn.len() > 1 {
            self.undrawn.sort_unstable();
            self.undrawn.dedup();
        }
        for &member in &self.undrawn {
            let group = self.tests.draw(timers, member);
            self.unalarmed.extend(group.filter(|group| self.unalarmed.last() != Some(group)));
        }
        self.undrawn.clear();
        while let Some(group) = self.unalarmed.pop() {
            self.tests.set_alarm(timers, group);
        }
    }

    /// Whether an entry is the group's alarm, and not one that has been replaced.
    pub fn is_alarm(&self, group: GroupKey, entry: &Entry) -> bool {
        self.tests.groups[group.index()].hazard.alarm == Some(*entry)
    }

    /// A group's alarm has fallen due. Gives the member whose rate fires, if one does.
    #[inline]
    pub fn sound_alarm(
        &mut self,
        timers: &impl RateTimers,
        group: GroupKey,
        time: f64,
    ) -> Option<(AgentSlot, TriggerId)> {
        let tests = &mut self.tests;
        tests.groups[group.index()].hazard.alarm = None;
        let firing = tests.next_firing(timers, group).filter(|&(next, _)| next <= time);
        let Some((_, threshold)) = firing else {
            tests.set_alarm(timers, group);
            return None;
        };
        let hazard = &mut tests.groups[group.index()].hazard;
        (hazard.level, hazard.since, hazard.lowest) = (threshold.time, time, None);
        // The rate may change in this instant, so the next alarm is set when that ends.
        self.unalarmed.push(group);
        Some(trigger_of(&tests.watches[threshold.index() as usize]))
    }
}
