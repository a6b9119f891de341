//! Visits the conditions that may have come to hold, in the order they were armed.

use core::any::TypeId;

use super::{Conditions, Reads, Test, Turn, WatchRef};
use crate::chart::StateId;
use crate::engine::{Sequence, Sweep};

impl Conditions {
    /// The next condition to evaluate, or `None` once a whole sweep has found none that holds.
    /// `now` gives a sequence number that is greater than that of every watch.
    #[inline]
    pub fn next_condition(&mut self, now: impl Fn() -> Sequence) -> Option<Turn> {
        loop {
            if self.sweep.is_none() && self.tests.stale_conditions.is_empty() {
                return None;
            }
            let sweep = *self.sweep.get_or_insert_with(|| Sweep::begin(now()));
            if let Some((test, member)) = self.next_in(sweep) {
                return Some(self.tests.turn(test, member));
            }
            core::mem::swap(&mut self.tests.stale_conditions, &mut self.next_sweep);
            self.sweep = None;
            if !sweep.repeats() {
                return None;
            }
        }
    }

    /// Takes the value of a turn's condition, and says whether that is now to fire.
    #[inline]
    pub fn conclude(
        &mut self,
        turn: Turn,
        holds: bool,
        reads: &Reads,
        count: impl Fn(TypeId, StateId) -> usize,
    ) -> bool {
        if !self.stands(turn, reads) {
            return false;
        }
        if let Some(sweep) = &mut self.sweep {
            sweep.visit(turn.member.since, holds);
        }
        if holds {
            // It may stay armed, if an inner condition runs in its place.
            self.tests.stale_conditions.push(turn.test);
        } else {
            self.subscribe(turn, reads, count);
        }
        holds
    }

    #[inline]
    fn next_in(&mut self, sweep: Sweep) -> Option<(Test, WatchRef)> {
        match (&self.tests.stale_conditions[..], self.turns.is_empty()) {
            ([], true) => None,
            // One stale test needs no putting in order.
            (&[test], true) => {
                self.tests.stale_conditions.clear();
                self.member_to_visit(test, sweep).map(|member| (test, member))
            }
            _ => self.next_of_several(sweep),
        }
    }

    #[inline(never)]
    fn next_of_several(&mut self, sweep: Sweep) -> Option<(Test, WatchRef)> {
        loop {
            for listed in 0..self.tests.stale_conditions.len() {
                let test = self.tests.stale_conditions[listed];
                if let Some(member) = self.member_to_visit(test, sweep) {
                    self.turns.push((member.since, test));
                }
            }
            self.tests.stale_conditions.clear();
            let (since, test) = self.turns.pop()?;
            // Steps since it was listed may have changed whose turn it is.
            match self.member_to_visit(test, sweep) {
                Some(member) if member.since == since => return Some((test, member)),
                Some(member) => _ = self.turns.push((member.since, test)),
                None => {}
            }
        }
    }

    /// A stale test whose turn has passed is left for the next sweep.
    #[inline(always)]
    fn member_to_visit(&mut self, test: Test, sweep: Sweep) -> Option<WatchRef> {
        if !self.tests.is_stale(test, false) {
            return None;
        }
        let member = self.tests.member_after(test, sweep.visited());
        let member = member.filter(|member| sweep.will_visit(member.since));
        if member.is_none() {
            self.next_sweep.push(test);
        }
        member
    }
}

#[cfg(feature = "replay")]
impl Conditions {
    /// Just after a condition has fired, when it was armed. `None` once a sweep has found nothing.
    pub fn last_to_hold(&self) -> Option<Sequence> {
        self.sweep.map(Sweep::visited)
    }

    /// When each watch of a chart was armed, and by whom.
    #[cfg_attr(not(feature = "process"), expect(clippy::unnecessary_filter_map))]
    pub fn armed_by_agents(&self) -> impl Iterator<Item = (Sequence, crate::agent::id::AgentSlot)> {
        self.tests.watches.iter().filter_map(|(_, armed)| match armed.watch.owner {
            super::Owner::Trigger(slot, _) | super::Owner::Guards(slot) => {
                Some((armed.since, slot))
            }
            #[cfg(feature = "process")]
            _ => None,
        })
    }
}
