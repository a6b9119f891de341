//! Which parts of a joint request are released together, and which wait together.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::mem::take;

use super::holdings::{Details, Released};
use super::records::{Record, Stage};
use super::request::{Demand, Request, RequestId, Target};
use super::table::ResourceTable;
use crate::agent::id::RawAgentId;
use crate::model::ModelState;

impl ResourceTable {
    /// The parts of the joint request that a request belongs to, unless that has been split.
    pub(super) fn joint(&self, id: RequestId) -> Option<&Rc<[RequestId]>> {
        let details = self.holdings.as_ref()?.details(id);
        details.joint.as_ref().filter(|_| !details.is_split)
    }

    /// The parts that have to be granted together with a waiting one: all at first, and then those
    /// that are pre-empted.
    pub(super) fn waiting_joint(&self, id: RequestId) -> Option<&Rc<[RequestId]>> {
        let details = self.holdings.as_ref()?.details(id);
        match self.records[id].stage {
            Stage::Waiting => details.joint.as_ref(),
            Stage::Preempted => details.lost_together.as_ref(),
            _ => None,
        }
    }

    /// A request, or all the parts of its [`joint`](Self::joint).
    pub(super) fn parts(&self, id: RequestId) -> impl Iterator<Item = RequestId> + use<> {
        let joint = self.joint(id).cloned();
        (0..joint.as_ref().map_or(1, |parts| parts.len()))
            .map(move |index| joint.as_ref().map_or(id, |parts| parts[index]))
    }

    /// Lets the parts of a joint request be released one by one, and gives them.
    pub fn split(&mut self, id: RequestId) -> Rc<[RequestId]> {
        let parts = self.joint(id).cloned().unwrap_or_else(|| [id].into());
        parts.iter().for_each(|&part| self.track().details_mut(part).is_split = true);
        parts
    }

    /// Takes a part out of its joint request.
    pub(super) fn detach(&mut self, state: &ModelState, id: RequestId) {
        let Some(parts) = self.track().details_mut(id).joint.take() else { return };
        let others = || parts.iter().copied().filter(|&other| other != id);
        let rest: Option<Rc<[_]>> = (parts.len() > 2).then(|| others().collect());
        others().for_each(|other| self.track().details_mut(other).joint.clone_from(&rest));
        if self.is_preempted(id) {
            others().for_each(|other| self.group_losses(state, other));
        }
    }

    /// Takes a part that a state is about to release out of its joint request. The others remember it.
    pub(super) fn give_up_part(&mut self, state: &ModelState, id: RequestId, resource: RawAgentId) {
        let others = self.parts(id).filter(|&other| other != id);
        self.detach(state, id);
        let Record { ref request, server, sequence, .. } = self.records[id];
        let Request { units, priority, ref options, .. } = *request;
        let demand =
            Demand { target: Target::agent(resource), units, priority, options: options.clone() };
        let &Details { was_preempted, restarts, .. } = self.track().details(id);
        for other in others {
            let details = self.track().details_mut(other);
            details.released.push(Released { resource, demand: demand.clone(), server, sequence });
            details.was_preempted |= was_preempted;
            details.restarts |= restarts;
        }
    }

    /// If a state's work is to start again, it needs the parts that it has released. They wait as if
    /// they had been pre-empted too.
    pub(super) fn reclaim_released(&mut self, state: &ModelState, id: RequestId) {
        let Some(holdings) = &self.holdings else { return };
        let restarts = |part| self.is_preempted(part) && holdings.details(part).restarts;
        if holdings.details(id).released.is_empty() || !self.parts(id).any(restarts) {
            return;
        }
        let released = take(&mut self.track().details_mut(id).released);
        let Record { holder, requester, .. } = self.records[id];
        let mut parts: Vec<_> = self.parts(id).collect();
        for Released { demand, server, sequence, .. } in released {
            let part =
                self.records.open((&demand, server), (holder, requester), sequence, state.now());
            self.records[part].request.options = demand.options;
            self.track().open(part);
            self.track().details_mut(part).granted_by = server.member;
            self.mark_lost(state, part, true);
            self.join(state, part);
            parts.push(part);
        }
        let joint: Rc<[_]> = parts.into();
        for &part in &*joint {
            let details = self.track().details_mut(part);
            details.joint = Some(joint.clone());
            details.released.clear();
        }
        self.regroup(state, id);
    }

    /// A part has been pre-empted, or has been adopted while it is.
    pub(super) fn regroup(&mut self, state: &ModelState, id: RequestId) {
        if let Some(parts) = self.track().details(id).joint.clone() {
            parts.iter().for_each(|&part| self.group_losses(state, part));
        }
    }

    /// Has a pre-empted part wait together with the others that its holder has lost. One that came
    /// back alone could keep whoever has the others from going on.
    fn group_losses(&mut self, state: &ModelState, id: RequestId) {
        let Self { records, holdings: Some(holdings), queues, dirty, .. } = self else { return };
        let record = &records[id];
        if record.stage != Stage::Preempted {
            return;
        }
        let parts = holdings.details(id).joint.as_deref().unwrap_or_default();
        let lost = parts.iter().copied().filter(|&part| {
            records[part].stage == Stage::Preempted
                && records[part].requester.process == record.requester.process
        });
        let together: Option<Rc<[_]>> = (lost.clone().count() > 1).then(|| lost.collect());
        let is_exempt = holdings.holds_units(record.requester.party());
        queues[record.server.queue.0 as usize].exempt(id, record, together.is_some(), is_exempt);
        holdings.details_mut(id).lost_together = together;
        dirty.push(state, queues, record.server.queue);
    }
}
