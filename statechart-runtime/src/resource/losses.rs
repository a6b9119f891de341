//! What the table tells a process of the units that it has lost, and does while that is paused.

use alloc::vec::Vec;

use super::activity::Holder;
use super::records::{Requester, Stage};
use super::request::RequestId;
use super::table::ResourceTable;
use crate::model::{ModelState, TaskId};

impl ResourceTable {
    pub fn is_owned_by(&self, id: RequestId, owner: Requester) -> bool {
        self.records[id].requester.process == owner.process
    }

    /// The task that a request has been made from, if it is pre-empted.
    pub fn loser(&self, id: RequestId) -> Option<TaskId> {
        match self.records[id].holder {
            Holder::Process(task) if self.is_preempted(id) => Some(task),
            _ => None,
        }
    }

    #[cfg(feature = "space")]
    pub fn losses(&self, owner: Requester) -> impl Iterator<Item = RequestId> {
        self.holdings.iter().flat_map(move |all| all.losses(owner.process).0)
    }

    /// If a process lacks units that it held, says whether its delays are to start again.
    pub fn pause_of(&self, owner: Requester) -> Option<bool> {
        let (mut lost, restarts) = self.holdings.as_ref()?.losses(owner.process);
        lost.next().map(|_| restarts)
    }

    /// Takes the requests that a process waits for out of their queues, so that it is granted
    /// nothing that it could not use. Gives each with its sequence number.
    pub fn set_aside(&mut self, state: &ModelState, owner: Requester) -> Vec<(RequestId, u64)> {
        let waiting = self.holdings.iter().flat_map(|all| all.waiting(owner.party()));
        let own = waiting.filter(|&id| !self.is_preempted(id) && self.is_owned_by(id, owner));
        let own: Vec<_> = own.map(|id| (id, self.records[id].sequence)).collect();
        for &(id, _) in own.iter().rev() {
            self.leave(state, id);
            self.records[id].stage = Stage::Aside;
            let queue = self.records[id].server.queue;
            self.queues[queue.0 as usize].set_aside(state, id, true);
            self.dirty.push(state, &mut self.queues, queue);
        }
        own
    }

    /// Gives a request that has been set aside its old place, unless it has been cancelled.
    pub fn bring_back(&mut self, state: &ModelState, (id, sequence): (RequestId, u64)) {
        let record = &mut self.records[id];
        if record.stage == Stage::Aside && record.sequence == sequence {
            record.stage = Stage::Waiting;
            self.queues[record.server.queue.0 as usize].set_aside(state, id, false);
            self.join(state, id);
        }
    }

    /// Makes a process the holder of a request that has had its grant.
    pub fn adopt(&mut self, state: &ModelState, id: RequestId, task: TaskId, owner: Requester) {
        if self.is_owned_by(id, owner) {
            return;
        }
        self.track();
        let (is_preempted, before) = (self.is_preempted(id), self.records[id].requester);
        if is_preempted {
            self.leave(state, id);
        }
        let record = &mut self.records[id];
        (record.holder, record.requester) = (Holder::Process(task), owner);
        if is_preempted {
            return self.rejoin(state, id);
        }
        self.count_holding(state, before.party(), false);
        self.count_holding(state, owner.party(), true);
        self.report_request(state, id);
    }
}
