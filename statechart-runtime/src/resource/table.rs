//! Who holds and who waits for what. Nothing here runs user code.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::activity::{Activity, Holder, Subject, report};
use super::answers::{Answers, Candidate};
use super::holdings::Holdings;
use super::members::Member;
use super::order::Rank;
use super::queue::{DirtyQueues, WaitQueue};
use super::records::{Party, Record, Records, Requester, ServerId, Stage};
use super::request::{Demand, MOST_PARTS, QueueId, Request, RequestId, SharedOptions, Target};
use super::server::{CapacityRule, Server, ShouldGrant};
use crate::agent::ErrorKind;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::engine::Tenure;
use crate::model::{Event, ModelState, Notice, ProcessEvent, TaskId};

pub(super) const NOT_A_RESOURCE: ErrorKind = ErrorKind::Misuse(
    "an agent is used as a resource that was not added as one; add it with `model.add_resource`",
);

#[derive(Default)]
pub(crate) struct ResourceTable {
    pub queues: Vec<WaitQueue>,
    /// By the type and index of each resource's agent.
    server_ids: Vec<Vec<Option<ServerId>>>,
    pub(super) records: Records,
    pub(super) answers: Answers,
    pub(super) dirty: DirtyQueues,
    pub(super) holdings: Option<Box<Holdings>>,
    pub is_traced: bool,
    /// What the end of the run has released, which does not count as served.
    pub released_at_finish: Vec<RequestId>,
    /// The options of closed requests, to be dropped once the table is not borrowed.
    pub(super) closed: Vec<SharedOptions>,
}

/// Resources and queues.
impl ResourceTable {
    pub(super) fn add_queue(
        &mut self,
        state: &ModelState,
        name: Option<String>,
        should_grant: ShouldGrant,
    ) -> QueueId {
        let id = QueueId(self.queues.len() as u32);
        let mut queue = WaitQueue::new(id, name, should_grant, state.now());
        if self.holdings.is_some() {
            queue.track();
        }
        self.queues.push(queue);
        id
    }

    pub(super) fn add_server(&mut self, state: &ModelState, id: QueueId, server: Server) {
        let (of_type, index) = (usize::from(server.agent.of_type.0), server.agent.index as usize);
        let queue = &mut self.queues[id.0 as usize];
        queue.is_recorded |= state.extensions.has_totals(server.agent.slot());
        let member = queue.add_server(server);
        if self.is_traced {
            queue.trace(state, member);
        }
        self.server_ids.resize(self.server_ids.len().max(of_type + 1), Vec::new());
        let ids = &mut self.server_ids[of_type];
        ids.resize(ids.len().max(index + 1), None);
        ids[index] = Some(ServerId { queue: id, member });
        self.dirty.reconsider(state, &mut self.queues, id);
    }

    #[inline(always)]
    pub(super) fn find(&self, state: &ModelState, target: Target) -> Result<ServerId, ErrorKind> {
        if target.model() != state.agents.tag {
            return Err(ErrorKind::ForeignId);
        }
        let target = target.slot();
        let server = match self.server_ids.get(usize::from(target.of_type.0)) {
            Some(ids) => ids.get(target.index as usize).copied().flatten(),
            None => (target.of_type == Target::QUEUE)
                .then_some(ServerId { queue: QueueId(target.index), member: Member::ANY }),
        };
        // `ok_or` would build and drop the error on every call.
        let Some(server) = server else { return Err(NOT_A_RESOURCE) };
        Ok(server)
    }

    pub(super) fn server_id(&self, resource: AgentSlot) -> ServerId {
        let id = self.server_ids[usize::from(resource.of_type.0)][resource.index as usize];
        id.unwrap_or_else(|| unreachable!("it is a resource"))
    }

    pub(super) fn queue(&self, id: QueueId) -> &WaitQueue {
        &self.queues[id.0 as usize]
    }

    pub(super) fn server(&mut self, Candidate { request, member }: Candidate) -> &mut Server {
        &mut self.queues[self.records[request].server.queue.0 as usize].servers[member.index()]
    }

    /// Changes a resource's capacity, shift, rule or breaks.
    pub(super) fn restaff(
        &mut self,
        state: &ModelState,
        id: ServerId,
        change: impl FnOnce(&mut Server),
    ) {
        let queue = &mut self.queues[id.queue.0 as usize];
        let has_risen = queue.restaff(state, id.member, change);
        let server = &queue.servers[id.member.index()];
        if server.rule == CapacityRule::Preempt && server.excess() > 0 {
            queue.overfull.push(id.member);
            self.track();
            self.dirty.push(state, &mut self.queues, id.queue);
        } else if has_risen {
            self.dirty.reconsider(state, &mut self.queues, id.queue);
        }
    }

    /// Begins to keep `holdings`, if it does not yet.
    #[inline]
    pub(super) fn track(&mut self) -> &mut Holdings {
        if self.holdings.is_none() {
            self.holdings = Some(self.gather_holdings());
        }
        self.holdings.get_or_insert_default()
    }

    #[cold]
    fn gather_holdings(&mut self) -> Box<Holdings> {
        let mut holdings = Box::<Holdings>::default();
        let mut open: Vec<_> = self.records.iter().map(|(id, _)| id).collect();
        open.sort_by_key(|&id| {
            let Record { server, stage, since, sequence, .. } = self.records[id];
            // A plain queue has served those of one priority in the order in which they asked.
            let is_timed = stage == Stage::Held && !self.queue(server.queue).is_plain;
            (stage != Stage::Held, if is_timed { since.to_bits() } else { 0 }, sequence)
        });
        self.queues.iter_mut().for_each(WaitQueue::track);
        for id in open {
            let record = &mut self.records[id];
            let queue = &mut self.queues[record.server.queue.0 as usize];
            holdings.open(id);
            if record.stage == Stage::Held {
                record.stage = Stage::Tracked;
                holdings.add_victim(id, record, queue.name.is_some());
                holdings.count(record.requester.party(), true);
            } else if record.stage == Stage::Waiting && holdings.join(id, record) {
                queue.exempt(id, record, false, true);
            }
        }
        holdings
    }

    /// Reports all that happens from now on, and how things stand.
    #[cfg(any(feature = "replay", feature = "timeline"))]
    pub fn trace(&mut self, state: &ModelState) {
        self.is_traced = true;
        self.track();
        for queue in &mut self.queues {
            (0..queue.servers.len() as u32).for_each(|member| queue.trace(state, Member(member)));
        }
        self.records.iter().for_each(|(id, _)| self.report_request(state, id));
    }

    pub(super) fn report_request(&self, state: &ModelState, id: RequestId) {
        if self.is_traced {
            let Record { server, stage, holder, .. } = self.records[id];
            let verb = match stage {
                Stage::Waiting | Stage::Aside => "waits for",
                Stage::Preempted => "pre-empted from",
                Stage::Held | Stage::Tracked => "holds",
                Stage::Released => return report(state, Activity::RequestEnded(id)),
            };
            let queue = self.queue(server.queue);
            let named = queue.servers.get(server.member.index());
            let subject = named.map_or(queue.subject(), |server| Subject::Agent(server.agent));
            report(state, Activity::Request(id, holder, verb, subject));
        }
    }
}

/// The life of a request.
impl ResourceTable {
    /// Puts a request in its queue.
    #[inline(always)]
    pub fn enqueue(
        &mut self,
        state: &ModelState,
        demand: &mut Demand,
        holder: (Holder, Requester),
        sequence: u64,
    ) -> Result<RequestId, ErrorKind> {
        let server = self.find(state, demand.target)?;
        let queues = &mut self.queues[..];
        let queue = &mut queues[server.queue.0 as usize];
        if queue.is_plain && demand.options.is_none() {
            let rank = Rank::new(demand.priority, sequence);
            check_units(demand, queue.largest(Member::ANY))?;
            let id = self.records.open((demand, server), holder, sequence, state.now());
            queue.waiting.insert(rank, id);
            self.dirty.push(state, queues, server.queue);
            return Ok(id);
        }
        core::hint::cold_path();
        check_units(demand, queue.largest(server.member))?;
        let id = self.records.open((demand, server), holder, sequence, state.now());
        self.admit(state, id, demand, None);
        Ok(id)
    }

    /// Puts the parts of a joint request in their queues, with the highest priority of any.
    /// The first part has this sequence number, and stands for them all.
    pub fn enqueue_all(
        &mut self,
        state: &ModelState,
        parts: &mut [Demand],
        holder: (Holder, Requester),
        sequence: u64,
    ) -> Result<RequestId, ErrorKind> {
        let servers = &mut [ServerId::default(); MOST_PARTS][..parts.len()];
        for (server, part) in servers.iter_mut().zip(&*parts) {
            *server = self.find(state, part.target)?;
            check_units(part, self.queue(server.queue).largest(server.member))?;
        }
        for &server in &*servers {
            self.check_together(server, parts, servers)?;
        }
        self.track();
        let priority = parts.iter().map(|part| part.priority).max().unwrap_or(0);
        let later = core::iter::repeat_with(|| state.agenda.next_sequence().0);
        let each = parts.iter_mut().zip(servers).zip([sequence].into_iter().chain(later));
        let ids = each.map(|((part, &mut server), sequence)| {
            part.priority = priority;
            self.records.open((part, server), holder, sequence, state.now())
        });
        let ids: Rc<[_]> = ids.collect();
        for (&id, part) in ids.iter().zip(parts) {
            self.admit(state, id, part, Some(ids.clone()));
        }
        Ok(ids[0])
    }

    /// Refuses parts that ask one resource, or one shared queue, for more than it could ever give.
    fn check_together(
        &self,
        server: ServerId,
        parts: &[Demand],
        servers: &[ServerId],
    ) -> Result<(), ErrorKind> {
        let is_within = |other: ServerId| {
            other == server || other.queue == server.queue && server.member == Member::ANY
        };
        let within = parts.iter().zip(servers).filter(|(_, other)| is_within(**other));
        let units: u64 = within.map(|(part, _)| u64::from(part.units)).sum();
        let queue = self.queue(server.queue);
        let named = queue.servers.get(server.member.index());
        let members = named.map_or(&queue.servers[..], core::slice::from_ref);
        let mut most = 0;
        for member in members {
            most += u64::from(member.largest);
            if most >= units {
                return Ok(());
            }
        }
        Err(bad_units(units, most))
    }

    /// Puts a new request in a queue that is not plain, or one with options in any queue.
    #[inline(never)]
    fn admit(
        &mut self,
        state: &ModelState,
        id: RequestId,
        demand: &mut Demand,
        joint: Option<Rc<[RequestId]>>,
    ) {
        let record = &mut self.records[id];
        record.request.options = demand.options.take();
        if record.server.member != Member::ANY
            && self.queues[record.server.queue.0 as usize].name.is_some()
        {
            record.request.options_mut().names_member = true;
        }
        if record.request.has(|options| options.preempts) && self.holdings.is_none() {
            // It is in no queue yet, so it is kept out of what is gathered from them.
            record.stage = Stage::Released;
            self.track();
            self.records[id].stage = Stage::Waiting;
        }
        if let Some(holdings) = &mut self.holdings {
            holdings.open(id);
            holdings.details_mut(id).joint = joint;
        }
        self.join(state, id);
    }

    pub(super) fn join(&mut self, state: &ModelState, id: RequestId) {
        let (record, is_joint) = (&self.records[id], self.waiting_joint(id).is_some());
        let queue = &mut self.queues[record.server.queue.0 as usize];
        queue.join(state, id, &self.records);
        if self.holdings.as_mut().is_some_and(|holdings| holdings.join(id, record)) {
            queue.exempt(id, record, is_joint, true);
        }
        self.dirty.push(state, &mut self.queues, record.server.queue);
        self.report_request(state, id);
    }

    /// Takes a request out of its queue, to be granted or cancelled.
    pub(super) fn leave(&mut self, state: &ModelState, id: RequestId) {
        let record = &self.records[id];
        let queue = &mut self.queues[record.server.queue.0 as usize];
        queue.leave(state, record);
        self.answers.forget_all(state, id);
        if let Some(holdings) = &mut self.holdings {
            holdings.leave(id, record);
            queue.exempt(id, record, false, false);
            if let (Stage::Preempted, Holder::Process(task)) = (record.stage, record.holder) {
                state.agenda.enqueue(Event::Process(ProcessEvent::Notice(Notice::Regain(task))));
            }
        }
    }

    /// Grants a request that has left its queue.
    pub(super) fn allocate(
        &mut self,
        state: &ModelState,
        Candidate { request, member }: Candidate,
    ) {
        let record = &mut self.records[request];
        let queue = &mut self.queues[record.server.queue.0 as usize];
        queue.allocate::<false>(state, record, member);
        if let Some(holdings) = &mut self.holdings {
            record.stage = Stage::Tracked;
            holdings.add_victim(request, record, queue.name.is_some());
            let who = record.requester.party();
            self.count_holding(state, who, true);
            self.report_request(state, request);
        }
    }

    /// Whether a requester holds units decides whether joint requests block it.
    pub(super) fn count_holding(&mut self, state: &ModelState, who: Party, is_held: bool) {
        let is_decisive = self.track().count(who, is_held);
        let Some(holdings) = self.holdings.as_ref().filter(|_| is_decisive) else { return };
        for id in holdings.waiting(who) {
            let (record, is_joint) = (&self.records[id], self.waiting_joint(id).is_some());
            let queue = record.server.queue;
            self.queues[queue.0 as usize].exempt(id, record, is_joint, is_held);
            self.dirty.push(state, &mut self.queues, queue);
        }
    }

    fn untrack(&mut self, state: &ModelState, id: RequestId) {
        let record = &self.records[id];
        if let Some(holdings) = &mut self.holdings {
            let is_shared = self.queues[record.server.queue.0 as usize].name.is_some();
            holdings.remove_victim(id, record, is_shared);
            self.count_holding(state, record.requester.party(), false);
        }
    }

    /// Takes a request's units from it, and puts it back at the head of its priority. Says whether
    /// its state had all its units until now.
    pub(super) fn preempt(&mut self, state: &ModelState, id: RequestId) -> bool {
        let had_all = self.tenure(id) != Tenure::Preempted;
        for part in self.parts(id).filter(|_| had_all) {
            self.track().details_mut(part).restarts = false;
        }
        self.untrack(state, id);
        let record = &mut self.records[id];
        let queue = &mut self.queues[record.server.queue.0 as usize];
        queue.change_server::<false, _>(state, record.server.member, |server| {
            server.release(record.request.units);
            server.usage.preempted += 1;
            if server.owes_breaks() {
                server.breaks().interrupt(record);
            }
        });
        let restarts = record.request.has(|options| options.restarts);
        self.mark_lost(state, id, restarts);
        self.rejoin(state, id);
        self.reclaim_released(state, id);
        had_all
    }

    /// Makes a request that has been granted, and has no units, ready to wait again.
    pub(super) fn mark_lost(&mut self, state: &ModelState, id: RequestId, restarts: bool) {
        let record = &mut self.records[id];
        let is_shared = self.queues[record.server.queue.0 as usize].name.is_some();
        if is_shared && !record.request.has(|options| options.names_member) {
            record.server.member = Member::ANY;
        }
        (record.stage, record.since) = (Stage::Preempted, state.now());
        let details = self.track().details_mut(id);
        (details.was_preempted, details.restarts, details.lost_together) = (true, restarts, None);
    }

    /// Passes the breaks that a victim's units owe to the requests that have been granted them.
    pub(super) fn hand_over(
        &mut self,
        state: &ModelState,
        victim: Candidate,
        grants: &[Candidate],
    ) {
        if self.server(victim).owes_breaks() {
            let server = ServerId { member: victim.member, ..self.records[victim.request].server };
            let granted = grants.iter().map(|part| &self.records[part.request]);
            let here = granted.filter(|record| record.server == server);
            let heirs: Vec<_> = here.map(|heir| (heir.sequence, heir.request.units)).collect();
            self.restaff(state, server, |it| it.breaks().hand_over(heirs, state.now()));
        }
    }

    /// Puts a pre-empted request in its queue, and tells its process.
    pub(super) fn rejoin(&mut self, state: &ModelState, id: RequestId) {
        self.join(state, id);
        self.regroup(state, id);
        if let Holder::Process(_) = self.records[id].holder {
            state.agenda.enqueue(Event::Process(ProcessEvent::Notice(Notice::Loss(id.0))));
        }
    }

    /// Releases a request that has been granted, and is not in `holdings`. If its queue is `BARE`,
    /// it has no options.
    #[inline(always)]
    pub(super) fn release<const BARE: bool>(&mut self, state: &ModelState, id: RequestId) {
        let record @ &Record { server, request: Request { units, .. }, .. } = &self.records[id];
        let (queues, is_served) = (&mut self.queues[..], BARE || !state.extensions.is_finishing);
        let has_hook = queues[server.queue.0 as usize].change_server::<BARE, _>(
            state,
            server.member,
            #[inline(always)]
            |server| {
                server.release(units);
                server.usage.served += u64::from(is_served);
                !BARE && server.hooks.on_release.is_some()
            },
        );
        let queue = &mut queues[server.queue.0 as usize];
        if !BARE && queue.servers[server.member.index()].owes_breaks() {
            queue.restaff(state, server.member, |it| it.breaks().end_job(record, state.now()));
        }
        self.dirty.reconsider(state, queues, server.queue);
        if !is_served {
            self.released_at_finish.push(id);
        }
        if has_hook {
            self.records[id].stage = Stage::Released;
            state.agenda.enqueue(Event::Process(ProcessEvent::Release(id.0)));
        } else if BARE {
            self.records.free(id);
        } else {
            self.closed.extend(self.records.free_with_options(id));
        }
    }

    /// Cancels or releases one request, whatever its stage. Its options go to `closed`.
    pub(super) fn close(&mut self, state: &ModelState, id: RequestId) {
        if let Some(details) = self.holdings.as_mut().map(|all| all.details_mut(id)) {
            self.closed.extend(details.released.drain(..).filter_map(|part| part.demand.options));
            if details.is_split {
                self.detach(state, id);
            }
        }
        if self.records[id].is_granted() {
            self.untrack(state, id);
            self.release::<false>(state, id);
        } else {
            let queue = self.records[id].server.queue;
            if self.records[id].stage == Stage::Aside {
                self.queues[queue.0 as usize].set_aside(state, id, false);
            } else {
                self.leave(state, id);
            }
            self.queues[queue.0 as usize].usage.given_up +=
                u64::from(!state.extensions.is_finishing);
            self.dirty.push(state, &mut self.queues, queue);
            self.records[id].stage = Stage::Released;
            self.closed.extend(self.records.free_with_options(id));
        }
        if self.is_traced {
            report(state, Activity::RequestEnded(id));
        }
    }
}

/// What a holder is told of its requests.
impl ResourceTable {
    /// Of a state's request, with all its parts.
    pub fn tenure(&self, id: RequestId) -> Tenure {
        let Some(holdings) = &self.holdings else { return Tenure::Fresh };
        let parts = self.joint(id).map_or(core::slice::from_ref(&id), |parts| parts);
        if parts.iter().any(|&part| self.is_preempted(part)) {
            Tenure::Preempted
        } else if parts.iter().any(|&part| holdings.details(part).was_preempted)
            && !parts.iter().any(|&part| holdings.details(part).restarts)
        {
            Tenure::Regained
        } else {
            Tenure::Fresh
        }
    }

    /// Each granted request of a process, with that process and the request's sequence number.
    pub fn granted_to_processes(&self) -> impl Iterator<Item = (RequestId, TaskId, u64)> {
        self.records.iter().filter_map(|(id, record)| match record.holder {
            Holder::Process(task) if record.is_granted() => Some((id, task, record.sequence)),
            _ => None,
        })
    }

    /// The resource that has granted a request last, if one has.
    pub fn granted_by(&self, id: RequestId) -> Option<RawAgentId> {
        let Record { server, stage, .. } = self.records[id];
        let member = match stage {
            Stage::Waiting | Stage::Aside => return None,
            Stage::Preempted => self.holdings.as_ref()?.details(id).granted_by,
            _ => server.member,
        };
        Some(self.queue(server.queue).servers[member.index()].agent)
    }

    pub fn is_preempted(&self, id: RequestId) -> bool {
        self.records[id].stage == Stage::Preempted
    }
}

#[cfg(feature = "stats")]
impl ResourceTable {
    /// How long the oldest request in a queue has waited.
    pub fn oldest_wait(&self, queue: &WaitQueue, now: f64) -> f64 {
        let began = |record: &Record| match record.stage {
            Stage::Preempted => record.since,
            _ => record.request.made_at,
        };
        queue
            .waiting
            .iter()
            .chain(&queue.aside)
            .map(|&id| now - began(&self.records[id]))
            .fold(0.0, f64::max)
    }

    /// Clears the totals of a resource, and those of its queue unless they are being recorded.
    pub fn start_recording(&mut self, state: &ModelState, slot: AgentSlot) {
        if let Ok(id) = self.find(state, Target::agent(state.agents.id(slot))) {
            self.queues[id.queue.0 as usize].start_recording(state.now(), id.member);
        }
    }

    pub fn clear_usage(&mut self, now: f64) {
        self.queues.iter_mut().for_each(|queue| queue.clear_usage(now));
    }
}

#[inline(always)]
fn check_units(demand: &Demand, most: u32) -> Result<(), ErrorKind> {
    let units = demand.units;
    if units.wrapping_sub(1) < most { Ok(()) } else { Err(bad_units(units, most)) }
}

#[cold]
fn bad_units<T: core::fmt::Display>(units: T, most: T) -> ErrorKind {
    ErrorKind::BadArgument(format!(
        "`seize` asks for {units} units, but must ask for at least 1 and at most {most}, which is \
         the largest capacity that could serve it"
    ))
}
