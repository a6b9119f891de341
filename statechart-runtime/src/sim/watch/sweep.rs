//! Visits the conditions that may have come to hold, in the order they were armed.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Member, Probe, Turn, Watches};
use crate::chart::Flow;
use crate::sim::model::Sim;

/// Tests count towards the step limit, so that a loop which makes many is stopped as soon as any
/// other. They count for less than a step, so that a long cascade of conditions is not.
const TESTS_PER_STEP: u64 = 16;

/// The tickets of the conditions that a sweep has still to visit lie between these.
#[derive(Clone, Copy)]
struct Unvisited {
    after: u64,
    before: u64,
}

impl Watches {
    /// The next condition to test. Those whose turn has passed are left for the next sweep.
    #[inline]
    fn next_turn(&mut self, unvisited: Unvisited) -> Option<(Probe, Member)> {
        loop {
            for probe in 0..self.probes.stale_conditions.len() {
                let probe = self.probes.stale_conditions[probe];
                if let Some(member) = self.turn_of(probe, unvisited) {
                    self.turns.push((member.ticket, probe));
                }
            }
            self.probes.stale_conditions.clear();
            let (ticket, probe) = self.turns.pop()?;
            // Steps since it was listed may have changed whose turn it is.
            match self.turn_of(probe, unvisited) {
                Some(member) if member.ticket == ticket => return Some((probe, member)),
                Some(member) => _ = self.turns.push((member.ticket, probe)),
                None => {}
            }
        }
    }

    #[inline]
    fn turn_of(&mut self, probe: Probe, unvisited: Unvisited) -> Option<Member> {
        match self.probes.next_to_evaluate(probe, unvisited.after, false) {
            Turn::Of(member) if member.ticket < unvisited.before => return Some(member),
            Turn::Never => {}
            _ => self.next_sweep.push(probe),
        }
        None
    }
}

impl Sim {
    /// Sweeps until a sweep runs nothing, and says whether any condition ran.
    pub fn sweep_conditions(self: &mut Box<Self>) -> Flow<bool> {
        self.core.notice_changes();
        let mut ran = false;
        while !self.stale_conditions().is_empty() && self.in_batch(Self::sweep)? {
            ran = true;
        }
        Ok(ran)
    }

    #[inline]
    fn stale_conditions(&mut self) -> &mut Vec<Probe> {
        &mut self.core.watches.get_mut().probes.stale_conditions
    }

    fn sweep(self: &mut Box<Self>) -> Flow<bool> {
        let mut unvisited = Unvisited { after: 0, before: self.core.ticket() };
        let (mut ran, mut tests) = (false, 0_u64);
        while let Some((probe, member)) = self.core.watches.get_mut().next_turn(unvisited) {
            let watch = &self.core.watches.get_mut().probes.watches[member.key as usize];
            let (who, trigger) = (watch.who, watch.trigger);
            tests += 1;
            if tests % TESTS_PER_STEP == 0 {
                self.core.count_step(who)?;
            }
            let Some(value) = self.evaluate(probe, member)? else {
                continue;
            };
            unvisited.after = member.ticket;
            if value == 0.0 {
                self.core.subscribe(probe, value);
                continue;
            }
            self.core.count_step(who)?;
            // It may stay armed, if an inner condition runs in its place.
            self.stale_conditions().push(probe);
            if let Some(layer) = self.watcher(who) {
                layer.fire_condition(self, who.index)?;
            } else if let Some(program) = self.core.program(who) {
                (program.fire_condition)(self, who, trigger)?;
            }
            self.run_instant()?;
            self.core.notice_changes();
            ran = true;
        }
        let watches = self.core.watches.get_mut();
        core::mem::swap(&mut watches.probes.stale_conditions, &mut watches.next_sweep);
        Ok(ran)
    }
}
