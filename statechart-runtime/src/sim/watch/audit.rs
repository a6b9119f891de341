//! Catches conditions and rates that read data which the model cannot keep track of.

use super::{Member, Probe};
use crate::chart::Flow;
use crate::sim::ErrorKind;
use crate::sim::model::Sim;

/// A run audits one watch in each of this many first instants, so a small model is caught at once.
const EAGER_INSTANTS: u64 = 4096;
/// After that, it audits one in this many.
const INSTANTS_PER_AUDIT: u64 = 32;

#[derive(Default)]
pub(super) struct Audit {
    instants: u64,
    next_key: usize,
}

impl Sim {
    /// Audits the watches in turn, in proportion to the instants that have passed.
    #[inline]
    pub fn audit_some(&mut self) -> Flow {
        let watches = self.core.watches.get_mut();
        let (audit, all) = (&mut watches.audit, &watches.probes.watches);
        audit.instants += 1;
        if audit.instants > EAGER_INSTANTS && !audit.instants.is_multiple_of(INSTANTS_PER_AUDIT) {
            return Ok(());
        }
        let keys = (audit.next_key..all.capacity()).chain(0..audit.next_key);
        let (mut next_few, mut found) = (keys.take(8), None);
        while let (None, Some(key)) = (found, next_few.next()) {
            audit.next_key = key + 1;
            found = all.contains(key).then_some(key);
        }
        found.map_or(Ok(()), |key| self.audit(key))
    }

    pub fn audit_all(&mut self) -> Flow {
        self.core.notice_changes();
        (0..self.core.watches.get_mut().probes.watches.capacity())
            .try_for_each(|key| self.audit(key))
    }

    /// Evaluates a watch that is held to be up to date, and ends the run if it is not.
    fn audit(&mut self, key: usize) -> Flow {
        let probes = &mut self.core.watches.get_mut().probes;
        let Some(watch) = probes.watches.get(key).filter(|watch| !watch.is_polled) else {
            return Ok(());
        };
        let (who, trigger, ticket, key) = (watch.who, watch.trigger, watch.ticket, key as u32);
        let reading = probes.reading(watch.group.map_or(Probe::Own(key), Probe::Shared));
        let expected = reading.and_then(|reading| (reading.stamp != 0).then_some(reading.value));
        if expected.is_none() || self.evaluate(Probe::Own(key), Member { ticket, key })? == expected
        {
            return Ok(());
        }
        if let Some(layer) = self.watcher(who) {
            layer.report_missed(&self.core, who.index);
        } else if let Some(row) = self.core.layout(who).map(|layout| layout.trigger(trigger)) {
            self.core.fail(who, ErrorKind::MissedChange(row.text));
            self.core.blame(row.state);
        }
        self.check()
    }
}
