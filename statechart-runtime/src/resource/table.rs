//! Who holds and who waits for what. Nothing here runs user code.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut, RangeInclusive};

use slab::Slab;

use super::order::Rank;
use super::queue::{DirtyQueues, Member, ServerId, WaitQueue};
use super::request::{QueueId, Request, RequestId, Seize, Tag, Target};
use super::server::Server;
use crate::agent::ErrorKind;
use crate::agent::id::AgentSlot;
use crate::chart::TriggerId;
use crate::conditions::{Owner, Watch, WatchKey};
use crate::model::{Event, ModelState, ProcessEvent, TaskId};

pub(super) const NOT_A_RESOURCE: ErrorKind = ErrorKind::Misuse(
    "an agent is used as a resource that was not added as one; add it with `model.add_resource`",
);

/// Who made a request.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Process(TaskId),
    State(AgentSlot, TriggerId),
}

/// An open request.
pub(super) struct Record {
    pub request: Request,
    /// Orders requests by when they were made. The wait of a process has the same one.
    pub sequence: u64,
    /// The resource that it asks, and then the one that has granted it.
    pub server: ServerId,
    pub is_granted: bool,
    pub holder: Holder,
}

impl Record {
    #[inline]
    pub fn rank(&self) -> Rank {
        Rank::new(self.request.priority, self.sequence)
    }
}

/// A request, and a server of its queue that may grant it or has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub request: RequestId,
    pub member: Member,
}

#[derive(Default)]
pub(crate) struct ResourceTable {
    pub queues: Vec<WaitQueue>,
    /// By the type and index of each resource's agent.
    server_ids: Vec<Vec<Option<ServerId>>>,
    pub(super) records: Records,
    pub(super) answers: Answers,
    pub(super) dirty: DirtyQueues,
    /// What the end of the run has released, which does not count as served.
    pub released_at_finish: Vec<RequestId>,
}

impl ResourceTable {
    pub(super) fn add_queue(&mut self, name: Option<String>, now: f64) -> QueueId {
        let id = QueueId(self.queues.len() as u32);
        self.queues.push(WaitQueue::new(id, name, now));
        id
    }

    pub(super) fn add_server(&mut self, queue: QueueId, server: Server) {
        let (of_type, index) = (usize::from(server.agent.of_type.0), server.agent.index as usize);
        let member = self.queues[queue.0 as usize].add_server(server);
        self.server_ids.resize(self.server_ids.len().max(of_type + 1), Vec::new());
        self.server_ids[of_type].resize(index, None);
        self.server_ids[of_type].push(Some(ServerId { queue, member }));
    }

    #[inline(always)]
    pub(super) fn find(&self, state: &ModelState, target: Target) -> Result<ServerId, ErrorKind> {
        if target.model != state.agents.tag {
            return Err(ErrorKind::ForeignId);
        }
        let server = match self.server_ids.get(usize::from(target.of_type.0)) {
            Some(ids) => ids.get(target.index as usize).copied().flatten(),
            None => (target.of_type == Target::QUEUE)
                .then_some(ServerId { queue: QueueId(target.index), member: Member::ANY }),
        };
        // `ok_or` would build and drop the error on every call.
        let Some(server) = server else { return Err(NOT_A_RESOURCE) };
        Ok(server)
    }

    pub(super) fn queue(&self, id: QueueId) -> &WaitQueue {
        &self.queues[id.0 as usize]
    }

    pub(super) fn server(&mut self, Candidate { request, member }: Candidate) -> &mut Server {
        &mut self.queues[self.records[request].server.queue.0 as usize].servers[member.index()]
    }

    /// Each granted request of a process, with that process and the request's sequence number.
    pub fn granted_to_processes(&self) -> impl Iterator<Item = (RequestId, TaskId, u64)> {
        self.records.iter().filter_map(|(id, record)| match record.holder {
            Holder::Process(task) if record.is_granted => Some((id, task, record.sequence)),
            _ => None,
        })
    }

    /// Puts a request in its queue.
    #[inline(always)]
    pub fn enqueue<R>(
        &mut self,
        state: &ModelState,
        Seize { target, request, .. }: &mut Seize<R>,
        holder: Holder,
        sequence: u64,
    ) -> Result<RequestId, ErrorKind> {
        let server = self.find(state, *target)?;
        let queue = &mut self.queues[server.queue.0 as usize];
        let named = queue.servers.get(server.member.index());
        let most = named.map_or(queue.largest_capacity, |server| server.capacity);
        if request.units.wrapping_sub(1) >= most {
            return Err(bad_units(request.units, most));
        }
        let (id, record) = self.records.allocate();
        (record.server, record.is_granted) = (server, false);
        (record.sequence, record.holder) = (sequence, holder);
        record.request.take_from(request, state.now());
        queue.join(record.rank(), id);
        self.dirty.push(state, &mut self.queues, server.queue);
        Ok(id)
    }

    /// Cancels a request that waits, or releases one that has been granted.
    #[inline(always)]
    pub(super) fn withdraw(&mut self, state: &ModelState, id: RequestId) -> Option<Tag> {
        let Record { server, ref request, is_granted, .. } = self.records[id];
        if !is_granted {
            self.cancel(state, id);
            return self.records.free(id);
        }
        let queue = &mut self.queues[server.queue.0 as usize];
        let has_hook = queue.change_server(
            state,
            server.member,
            #[inline(always)]
            |server| {
                server.release(state.now(), request.units);
                if state.extensions.is_finishing {
                    core::hint::cold_path();
                    self.released_at_finish.push(id);
                } else {
                    server.usage.served += 1;
                }
                server.hooks.on_release.is_some()
            },
        );
        if queue.waiting.len() > 0 {
            self.dirty.push(state, &mut self.queues, server.queue);
        }
        if has_hook {
            state.agenda.enqueue(Event::Process(ProcessEvent::Release(id.0)));
            return None;
        }
        self.records.free(id)
    }

    #[inline(never)]
    fn cancel(&mut self, state: &ModelState, id: RequestId) {
        let record = &self.records[id];
        let queue = &mut self.queues[record.server.queue.0 as usize];
        queue.waiting.remove(record.rank());
        queue.note_departure(state, record.sequence);
        queue.usage.given_up += u64::from(!state.extensions.is_finishing);
        self.answers.forget_all(state, id);
        self.dirty.push(state, &mut self.queues, record.server.queue);
    }

    pub(super) fn set_shift(&mut self, state: &ModelState, id: ServerId, is_off_shift: bool) {
        let queue = &mut self.queues[id.queue.0 as usize];
        queue.change_server(state, id.member, |server| server.set_shift(state.now(), is_off_shift));
        if queue.waiting.len() > 0 && !is_off_shift {
            self.dirty.push(state, &mut self.queues, id.queue);
        }
    }
}

#[cfg(feature = "stats")]
impl ResourceTable {
    /// How long the oldest request in a queue has waited.
    pub fn oldest_wait(&self, queue: &WaitQueue, now: f64) -> f64 {
        queue.waiting.iter().map(|id| now - self.records[id].request.made_at).fold(0.0, f64::max)
    }

    /// Clears the totals of a resource, and those of its queue unless they are being recorded.
    pub fn start_recording(&mut self, state: &ModelState, slot: AgentSlot) {
        if let Ok(id) = self.find(state, Target::agent(state.agents.id(slot))) {
            let queue = &mut self.queues[id.queue.0 as usize];
            queue.servers[id.member.index()].set_usage(state.now(), Default::default());
            if !core::mem::replace(&mut queue.is_recorded, true) {
                queue.clear_usage(state.now());
            }
        }
    }

    pub fn clear_usage(&mut self, now: f64) {
        for queue in &mut self.queues {
            queue.clear_usage(now);
            queue.servers.iter_mut().for_each(|server| server.set_usage(now, Default::default()));
        }
    }
}

#[cold]
fn bad_units(units: u32, most: u32) -> ErrorKind {
    ErrorKind::BadArgument(format!(
        "`seize` asks for {units} units, but must ask for at least 1 and at most {most}, which is \
         the largest capacity that could serve it"
    ))
}

/// Unlike a `Slab`, it leaves a freed record in place, so nothing is moved and a look-up tests no tag.
#[derive(Default)]
pub(super) struct Records {
    /// A vacant slot also holds the id of the next vacant one.
    slots: Vec<(RequestId, Record)>,
    first_vacant: RequestId,
}

impl Records {
    /// Gives an id, and a record that has to be filled in.
    #[inline(always)]
    fn allocate(&mut self) -> (RequestId, &mut Record) {
        let id = self.first_vacant;
        if id.0 as usize >= self.slots.len() {
            self.grow();
        }
        let (next_vacant, record) = &mut self.slots[id.0 as usize];
        self.first_vacant = *next_vacant;
        (id, record)
    }

    #[cold]
    fn grow(&mut self) {
        let (request, holder) = (Request::for_one_unit(), Holder::Process(TaskId(0)));
        let server = ServerId::default();
        let blank = Record { request, sequence: 0, server, is_granted: false, holder };
        self.slots.push((RequestId(self.first_vacant.0 + 1), blank));
    }

    /// Gives the request's tag. Its destructor is user code, so drop it once the table is not borrowed.
    #[inline(always)]
    #[must_use]
    pub fn free(&mut self, id: RequestId) -> Option<Tag> {
        debug_assert!(id != self.first_vacant, "a request is freed once");
        let (next_vacant, record) = &mut self.slots[id.0 as usize];
        *next_vacant = core::mem::replace(&mut self.first_vacant, id);
        record.request.tag.take()
    }

    fn iter(&self) -> impl Iterator<Item = (RequestId, &Record)> {
        let (mut is_vacant, mut id) = (alloc::vec![false; self.slots.len()], self.first_vacant);
        while let Some((next, _)) = self.slots.get(id.0 as usize) {
            (is_vacant[id.0 as usize], id) = (true, *next);
        }
        let all = (0..).map(RequestId).zip(self.slots.iter().map(|slot| &slot.1));
        all.filter(move |(id, _)| !is_vacant[id.0 as usize])
    }
}

impl Index<RequestId> for Records {
    type Output = Record;

    #[inline]
    fn index(&self, id: RequestId) -> &Record {
        &self.slots[id.0 as usize].1
    }
}

impl IndexMut<RequestId> for Records {
    #[inline]
    fn index_mut(&mut self, id: RequestId) -> &mut Record {
        &mut self.slots[id.0 as usize].1
    }
}

/// What `should_grant` has said of a request. The model watches for it to change, as for a condition.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub candidate: Candidate,
    pub grants: bool,
    watch: WatchKey,
}

#[derive(Default)]
pub(super) struct Answers {
    /// By the keys that the model calls back with.
    pub by_key: Slab<Answer>,
    keys: BTreeMap<Candidate, usize>,
}

impl Answers {
    pub fn grants(&self, candidate: Candidate) -> Option<bool> {
        self.keys.get(&candidate).map(|&key| self.by_key[key].grants)
    }

    pub fn insert(&mut self, state: &ModelState, candidate: Candidate, grants: bool) {
        let watch = state.arm(Watch::of(Owner::Answer(self.by_key.vacant_key() as u32)), None);
        self.keys.insert(candidate, self.by_key.insert(Answer { candidate, grants, watch }));
    }

    #[inline]
    pub fn forget_all(&mut self, state: &ModelState, request: RequestId) {
        if !self.by_key.is_empty() {
            let of = |member| Candidate { request, member };
            self.forget(state, of(Member(0))..=of(Member::ANY));
        }
    }

    #[inline(never)]
    pub fn forget(&mut self, state: &ModelState, candidates: RangeInclusive<Candidate>) {
        for (_, key) in self.keys.extract_if(candidates, |_, _| true) {
            state.conditions.borrow_mut().disarm(self.by_key.remove(key).watch);
        }
    }
}
