//! The breaks of units that were busy when they fell due, under `CapacityRule::Wait`.
//!
//! Units are numbered, and a capacity of n stands for those below n. So a unit's break is over when
//! the capacity is next above its number, and it comes back as much later as it went.

use alloc::vec::Vec;
use core::ops::Range;

use super::records::Record;
use crate::model::time;
use crate::storage::Map;

#[derive(Default)]
pub(super) struct LateBreaks {
    /// By when they fell due and then by unit.
    owed: Vec<Break>,
    taken: Vec<Break>,
    /// What a request has taken over from those that it pre-empted, by its sequence number.
    inherited: Map<u64, Vec<Spell>>,
    /// Those of the victims of the grant that is being made.
    changing_hands: Vec<Spell>,
}

#[derive(Clone)]
struct Break {
    units: Range<u32>,
    due: f64,
    /// When it began, and when it would have ended had it been on time. Infinite until then.
    began: f64,
    back: f64,
}

impl Break {
    fn count(&self) -> u32 {
        self.units.end - self.units.start
    }

    fn end(&self) -> f64 {
        time::snap(self.back + (self.began - self.due), self.began)
    }

    /// Parts with its units from this one on.
    fn split_off(&mut self, unit: u32) -> Self {
        let unit = unit.clamp(self.units.start, self.units.end);
        let units = unit..core::mem::replace(&mut self.units.end, unit);
        Self { units, ..*self }
    }
}

/// Units that have been busy without a gap.
#[derive(Clone, Copy)]
struct Spell {
    since: f64,
    units: u32,
}

impl LateBreaks {
    pub fn is_any_owed(&self) -> bool {
        !self.owed.is_empty()
    }

    /// The ends of the breaks under way, as far as they are known.
    pub fn ends(&self) -> impl Iterator<Item = f64> {
        self.taken.iter().map(Break::end).filter(|end| end.is_finite())
    }

    /// Follows the units on shift from one number to another. Of the `busy` ones, `staffed` have
    /// been on duty. Gives how many are now.
    pub fn follow(
        &mut self,
        (before, after): (u32, u32),
        staffed: u32,
        busy: u32,
        now: f64,
    ) -> u32 {
        if after > before {
            [&mut self.owed, &mut self.taken].into_iter().for_each(|all| recall(all, after, now));
        }
        self.taken.retain(|one| one.end() > now);
        self.limit_owed(busy);
        let absent =
            self.taken.iter().map(|one| one.units.end.min(after).saturating_sub(one.units.start));
        let present = absent.fold(after, u32::saturating_sub);
        let late = busy.min(staffed).saturating_sub(present);
        if after < before && late > 0 {
            let units = after..after.saturating_add(late);
            self.owed.push(Break { units, due: now, began: f64::INFINITY, back: f64::INFINITY });
        }
        present
    }

    /// Each busy unit takes one break, the latest that it can, so the others are never taken.
    fn limit_owed(&mut self, mut busy: u32) {
        for one in self.owed.iter_mut().rev() {
            one.split_off(one.units.start.saturating_add(busy));
            busy -= one.count();
        }
        self.owed.retain(|one| one.count() > 0);
        if self.owed.is_empty() {
            self.inherited.clear();
        }
    }

    /// Those of a request that is losing or releasing its units.
    fn spells(&mut self, record: &Record) -> Vec<Spell> {
        let mut spells = self.inherited.remove(&record.sequence).unwrap_or_default();
        let units = spells.iter().fold(record.request.units, |own, spell| own - spell.units);
        spells.push(Spell { since: record.since, units });
        spells
    }

    /// Gives each unit the latest break that has fallen due during its spell. The shortest spells
    /// have the least choice, and so go first.
    fn begin(&mut self, mut spells: Vec<Spell>, now: f64) {
        spells.sort_by(|one, other| other.since.total_cmp(&one.since));
        for Spell { since, mut units } in spells {
            while units > 0
                && let Some(place) = self.latest_owed(since, now)
            {
                let one = &mut self.owed[place];
                let going = one.split_off(one.units.end.saturating_sub(units));
                units -= going.count();
                self.taken.push(Break { began: now, ..going });
                self.owed.retain(|one| one.count() > 0);
            }
        }
    }

    /// One that falls due just as a job ends is not late, and so comes after any that is.
    fn latest_owed(&self, since: f64, now: f64) -> Option<usize> {
        let late = self.owed.iter().rposition(|one| (since..now).contains(&one.due));
        late.or_else(|| self.owed.iter().rposition(|one| one.due >= since))
    }

    pub fn end_job(&mut self, record: &Record, now: f64) {
        let spells = self.spells(record);
        self.begin(spells, now);
    }

    /// A request is pre-empted. [`hand_over`](Self::hand_over) has to follow.
    pub fn interrupt(&mut self, record: &Record) {
        let spells = self.spells(record);
        self.changing_hands.extend(spells);
    }

    /// The units of the victims go on without a break to those who are granted them, each a
    /// sequence number with its units. Any that are left over have ended their jobs.
    pub fn hand_over(&mut self, heirs: Vec<(u64, u32)>, now: f64) {
        let mut spells = core::mem::take(&mut self.changing_hands);
        for (sequence, mut wanted) in heirs {
            for spell in &mut spells {
                let units = wanted.min(spell.units);
                (wanted, spell.units) = (wanted - units, spell.units - units);
                if units > 0 {
                    self.inherited.entry(sequence).or_default().push(Spell { units, ..*spell });
                }
            }
        }
        self.begin(spells, now);
    }
}

/// The capacity has risen, and ends the breaks of the units below it. One of no length is none.
fn recall(breaks: &mut Vec<Break>, capacity: u32, now: f64) {
    for mut one in core::mem::take(breaks) {
        let others = one.split_off(capacity);
        one.back = one.back.min(now);
        breaks.extend([one, others].into_iter().filter(|it| it.count() > 0 && it.back > it.due));
    }
}
