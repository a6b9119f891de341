//! Turns rates into firings.
//!
//! A rate sets its agent's timer, anew whenever it changes. Once the rate of a group has changed,
//! its agents share one cumulative hazard instead: each draws the level at which it fires, so that
//! further changes cost the same for a million agents as for one.

use super::{Member, Probe, Probes, Turn, Watch, Watches};
use crate::chart::Flow;
use crate::sim::calendar::{Calendar, Entry};
use crate::sim::model::{Core, Event, Sim};
use crate::sim::stream::Dice;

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
    /// Entries whose `time` is a level, and whose `order` and `index` are a [`Member`].
    thresholds: Calendar,
    /// The lowest threshold, which is not among the others.
    lowest: Option<Entry>,
    /// The entry in the model's calendar that is no later than the next firing.
    alarm: Option<Entry>,
}

fn member(threshold: &Entry) -> Member {
    Member { ticket: threshold.order, key: threshold.index }
}

impl Hazard {
    fn catch_up(&mut self, now: f64, rate: f64) {
        self.level += rate * (now - self.since);
        self.since = now;
    }

    fn add(&mut self, threshold: Entry) {
        match &mut self.lowest {
            Some(lowest) if threshold < *lowest => {
                self.thresholds.push(core::mem::replace(lowest, threshold))
            }
            _ => self.thresholds.push(threshold),
        }
    }
}

impl Probes {
    /// When a group next fires at its present rate, and for whom.
    fn next_firing(&mut self, core: &Core, group: u32) -> Option<(f64, Entry)> {
        let Self { groups, watches, .. } = self;
        let is_live = |threshold: &Entry| member(threshold).watch(watches).is_some();
        let group = &mut groups[group as usize];
        let (rate, members, hazard) = (group.reading.value, group.len(), &mut group.hazard);
        if hazard.thresholds.len() > 2 * members + 64 {
            hazard.thresholds.retain(is_live);
        }
        while !hazard.lowest.as_ref().is_some_and(is_live) {
            hazard.lowest = hazard.thresholds.pop(f64::INFINITY, |coming| {
                for watch in
                    coming.iter().filter_map(|threshold| watches.get(threshold.index as usize))
                {
                    core.prefetch_agent(watch.who);
                }
            });
            hazard.lowest?;
        }
        let lowest = hazard.lowest?;
        let time = hazard.since + (lowest.time - hazard.level).max(0.0) / rate;
        time.is_finite().then_some((time, lowest))
    }
}

impl Watches {
    pub fn is_alarm(&self, group: u32, entry: &Entry) -> bool {
        self.probes.groups[group as usize].hazard.alarm == Some(*entry)
    }
}

impl Core {
    /// Makes sure that the calendar has an entry no later than a group's next firing.
    fn set_alarm(&self, probes: &mut Probes, group: u32) {
        let Some((time, _)) = probes.next_firing(self, group) else {
            return;
        };
        let alarm = &mut probes.groups[group as usize].hazard.alarm;
        if alarm.is_none_or(|alarm| time < alarm.time) {
            let entry = Event::Hazard(group).at(time.max(self.now()), self.ticket());
            self.stranded.update(|stranded| stranded + usize::from(alarm.is_some()));
            *alarm = Some(entry);
            self.push(entry);
        }
    }

    /// A group's entry has surfaced. If a member's rate fires, its timer is then due.
    pub fn sound_alarm(&self, group: u32, entry: &Entry) {
        let watches = &mut *self.watches.borrow_mut();
        if !watches.is_alarm(group, entry) {
            self.note_stranded_gone();
            return;
        }
        let probes = &mut watches.probes;
        probes.groups[group as usize].hazard.alarm = None;
        let firing = probes.next_firing(self, group).filter(|&(time, _)| time <= entry.time);
        if let Some((_, threshold)) = firing {
            self.reach(entry.time);
            let hazard = &mut probes.groups[group as usize].hazard;
            (hazard.level, hazard.since, hazard.lowest) = (threshold.time, self.now(), None);
            let Watch { who, trigger, .. } = probes.watches[threshold.index as usize];
            self.set_timer(who, trigger, self.now());
        }
        self.set_alarm(probes, group);
    }

    /// Draws when a rate fires next.
    fn draw(&self, probes: &mut Probes, member: Member) {
        let Some(watch) = probes.get(member) else {
            return;
        };
        let dice = Dice(self.roster(watch.who).row(watch.who.index).stream());
        let pace = watch.group.map(|number| (number, probes.groups[number as usize].pace));
        let rate = match pace {
            Some((number, Pace::Shared)) => {
                return self.draw_threshold(probes, number, member, dice);
            }
            Some((number, _)) => probes.groups[number as usize].reading.value,
            None => watch.reading.value,
        };
        self.set_timer(watch.who, watch.trigger, self.now() + dice.wait_at(rate));
    }

    fn draw_threshold(&self, probes: &mut Probes, number: u32, member: Member, dice: Dice<'_>) {
        let group = &mut probes.groups[number as usize];
        group.hazard.catch_up(self.now(), group.reading.value);
        group.hazard.add(Entry {
            time: group.hazard.level + dice.unit_exponential(),
            order: member.ticket,
            index: member.key,
            extra: 0,
        });
        self.set_alarm(probes, number);
    }
}

impl Sim {
    /// Evaluates the rates that may have changed, now that the instant is over.
    pub fn update_rates(&mut self) -> Flow {
        while let Some(probe) = self.core.watches.get_mut().probes.stale_rates.pop() {
            self.update_rate(probe)?;
        }
        let Watches { probes, undrawn, .. } = &mut *self.core.watches.borrow_mut();
        if undrawn.len() > 1 {
            undrawn.sort_unstable();
            undrawn.dedup();
        }
        for member in undrawn.drain(..) {
            self.core.draw(probes, member);
        }
        Ok(())
    }

    fn update_rate(&mut self, probe: Probe) -> Flow {
        let Turn::Of(member) = self.core.watches.get_mut().probes.next_to_evaluate(probe, 0, true)
        else {
            return Ok(());
        };
        let Some(rate) = self.evaluate(probe, member)? else {
            return Ok(());
        };
        let core = &self.core;
        let old =
            core.watches.borrow_mut().probes.reading(probe).map_or(rate, |reading| reading.value);
        core.subscribe(probe, rate);
        let Watches { probes, undrawn, .. } = &mut *core.watches.borrow_mut();
        let Probe::Shared(number) = probe else {
            undrawn.extend((rate != old).then_some(member));
            return Ok(());
        };
        let group = &mut probes.groups[number as usize];
        match group.pace {
            Pace::Unknown => group.pace = Pace::Steady(rate),
            Pace::Steady(steady) if rate != steady => {
                group.pace = Pace::Shared;
                group.hazard.catch_up(core.now(), 0.0);
                for member in probes.groups[number as usize].members(probes) {
                    let Watch { who, trigger, .. } = probes.watches[member.key as usize];
                    core.set_timer(who, trigger, f64::INFINITY);
                    undrawn.push(member);
                }
            }
            Pace::Shared if rate != old => {
                group.hazard.catch_up(core.now(), old);
                core.set_alarm(probes, number);
            }
            _ => {}
        }
        Ok(())
    }
}
