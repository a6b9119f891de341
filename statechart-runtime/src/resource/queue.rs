//! One queue with the resources that serve it, and the running totals that statistics read.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use super::activity::{Activity, Subject, report};
use super::members::{FreeUnits, Lane, Lanes, Member};
use super::order::{Rank, ServiceOrder};
use super::records::{Record, Records, Stage};
use super::request::{QueueId, RequestId};
use super::server::{Server, ShouldGrant};
use crate::conditions::Source;
use crate::model::{EndOfInstant, ModelState};

/// The waiting requests of those who hold units, which a joint request does not block.
#[derive(Default)]
pub(super) struct Exempt {
    pub single: Lanes,
    pub joint: BTreeMap<Rank, RequestId>,
}

#[derive(Default)]
pub(crate) struct WaitQueue {
    id: QueueId,
    /// Only a shared queue has one.
    pub name: Option<String>,
    pub servers: Vec<Server>,
    /// It is one resource's own, that refuses nobody, and the table keeps no holdings. Its first
    /// request is then granted if it fits, and only `waiting` has to know of a request.
    pub(super) is_plain: bool,
    /// It is plain, and has no hooks, readers or distributions. Functions that are told so by their
    /// parameter `BARE` leave out the tests for those.
    is_bare: Cell<bool>,
    /// It is shared, or has `exempt`, so something has to follow the free units of its servers.
    is_indexed: bool,
    pub(super) should_grant: ShouldGrant,
    free: FreeUnits,
    /// Bounds on the largest capacities of its servers.
    largest_capacity: u32,
    pub(super) smallest_capacity: u32,
    pub waiting: ServiceOrder<RequestId>,
    /// Kept from the first request to a shared queue that some member might not be able to serve.
    pub(super) lanes: Option<Box<Lanes>>,
    /// Kept while the table keeps holdings.
    pub(super) exempt: Option<Box<Exempt>>,
    /// How many of its waiting requests may pre-empt.
    pub(super) preempting: usize,
    /// The servers whose capacity has fallen, and that have yet to pre-empt their holders for it.
    pub(super) overfull: Vec<Member>,
    /// The requests up to this sequence number have been passed over, and count as `queued`.
    passed_over: u64,
    queued: usize,
    /// Those of paused processes. They count towards its length, but are not in `waiting`.
    pub aside: BTreeSet<RequestId>,
    /// The servers whose `search_from` has moved past some request.
    selective: Vec<Member>,
    /// Its links in [`DirtyQueues`].
    is_dirty: bool,
    next_dirty: QueueId,
    /// A condition has read its length, or it is traced.
    is_read: Cell<bool>,
    is_traced: bool,
    pub(super) usage: QueueUsage,
    /// The time up to which `usage.length` has been summed.
    counted_until: f64,
    /// Only then are its totals, and those of its servers, kept up. They are cleared as that begins.
    pub(super) is_recorded: bool,
    /// Where the distributions of its waits and its length are kept, if they have been asked for.
    #[cfg(feature = "stats")]
    pub waiting_times: Option<crate::model::QueueMeasure>,
    #[cfg(feature = "stats")]
    pub lengths: Option<crate::model::QueueMeasure>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct QueueUsage {
    /// When these totals began.
    pub since: f64,
    /// The integral of its length over time.
    pub length: f64,
    pub granted: u64,
    /// The sum of the waits of the granted requests.
    pub waited: f64,
    /// Requests that were withdrawn while they waited.
    pub given_up: u64,
    /// The work on shift and the staffed time that were cleared from members as they were recorded.
    pub earlier: (f64, f64),
}

impl WaitQueue {
    pub(super) fn new(
        id: QueueId,
        name: Option<String>,
        should_grant: ShouldGrant,
        now: f64,
    ) -> Self {
        let (is_indexed, smallest_capacity) = (name.is_some(), u32::MAX);
        let mut queue =
            Self { id, name, is_indexed, should_grant, smallest_capacity, ..Self::default() };
        queue.clear_usage(now);
        queue
    }

    pub(super) fn add_server(&mut self, server: Server) -> Member {
        let member = Member(self.servers.len() as u32);
        self.largest_capacity = self.largest_capacity.max(server.largest);
        self.smallest_capacity = self.smallest_capacity.min(server.largest);
        // Most queues have one server.
        self.servers.reserve_exact(usize::from(self.servers.is_empty()));
        self.servers.push(server);
        self.reindex(member);
        member
    }

    /// `should_grant` has turned out to be the default.
    pub(super) fn refuse_nobody(&mut self) {
        (self.should_grant, self.is_plain) = (None, !self.is_indexed);
    }

    /// The table keeps holdings from now on.
    pub(super) fn track(&mut self) {
        (self.exempt, self.is_indexed, self.is_plain) = (Some(Box::default()), true, false);
        self.expect_followers();
    }

    #[inline(always)]
    pub(super) fn is_bare(&self) -> bool {
        debug_assert!(!self.is_bare.get() || self.has_no_followers());
        self.is_bare.get()
    }

    /// Something may come to follow its changes, or those of a server.
    pub(super) fn expect_followers(&self) {
        self.is_bare.set(false);
    }

    #[inline]
    pub(super) fn review_followers(&self) {
        self.is_bare.set(self.has_no_followers());
    }

    #[inline]
    fn has_no_followers(&self) -> bool {
        let is_alone = self.is_plain && self.servers[0].has_no_followers() && !self.is_read.get();
        #[cfg(feature = "stats")]
        let is_alone = is_alone && self.waiting_times.is_none() && self.lengths.is_none();
        is_alone
    }

    /// Reports its length and a member's units, now and whenever they change.
    pub(super) fn trace(&mut self, state: &ModelState, member: Member) {
        self.servers[member.index()].trace(state);
        self.is_traced = true;
        self.expect_followers();
        self.tell_readers(state);
    }

    pub(super) fn subject(&self) -> Subject<'_> {
        self.name.as_deref().map_or_else(|| Subject::Agent(self.servers[0].agent), Subject::Named)
    }

    /// The most that a member, or any member, could ever grant.
    #[inline(always)]
    pub(super) fn largest(&self, member: Member) -> u32 {
        match member {
            Member::ANY => self.largest_capacity,
            _ => self.servers[member.index()].largest,
        }
    }

    /// The one way to change a server's free units, since the indexes have to follow.
    #[inline(always)]
    pub(super) fn change_server<const BARE: bool, T>(
        &mut self,
        state: &ModelState,
        member: Member,
        change: impl FnOnce(&mut Server) -> T,
    ) -> T {
        let server = &mut self.servers[member.index()];
        if self.is_recorded {
            server.count_work(state.now());
        }
        let result = change(server);
        if !BARE {
            server.notify_readers(state);
            if self.is_indexed {
                self.reindex(member);
            }
        }
        result
    }

    #[inline(never)]
    fn reindex(&mut self, member: Member) {
        let Some(&Server { free, .. }) = self.servers.get(member.index()) else { return };
        if self.name.is_some() {
            self.free.set(member, free);
        }
        self.lanes.iter_mut().for_each(|lanes| lanes.refit(member, free));
        self.exempt.iter_mut().for_each(|exempt| exempt.single.refit(member, free));
    }

    /// Changes a server's capacity, shift or rule. Says whether that may allow a grant.
    pub(super) fn restaff(
        &mut self,
        state: &ModelState,
        member: Member,
        change: impl FnOnce(&mut Server),
    ) -> bool {
        let Server { staffed, largest, .. } = self.servers[member.index()];
        self.change_server::<false, _>(state, member, |server| server.restaff(state, change));
        self.expect_followers();
        let server = &mut self.servers[member.index()];
        if server.largest > largest {
            self.largest_capacity = self.largest_capacity.max(server.largest);
            server.search_from = server.search_from.min(Rank::FRONT.next());
        }
        server.staffed > staffed
    }

    /// Grants a request that has been taken out of this queue. Says whether `on_seize` has to run.
    #[inline(always)]
    pub(super) fn allocate<const BARE: bool>(
        &mut self,
        state: &ModelState,
        record: &mut Record,
        member: Member,
    ) -> bool {
        debug_assert!(!record.is_granted());
        if BARE || record.stage == Stage::Waiting {
            self.count_grant::<BARE>(state, record.request.made_at);
        }
        (record.server.member, record.stage) = (member, Stage::Held);
        self.change_server::<BARE, _>(
            state,
            member,
            #[inline(always)]
            |server| {
                server.allocate(record.request.units);
                if !BARE {
                    record.since = state.now();
                }
                !BARE && server.hooks.on_seize.is_some()
            },
        )
    }

    #[inline(always)]
    fn count_grant<const BARE: bool>(&mut self, state: &ModelState, made_at: f64) {
        if self.is_recorded {
            self.usage.granted += 1;
            self.usage.waited += state.now() - made_at;
        }
        #[cfg(feature = "stats")]
        if let Some(waiting_times) = self.waiting_times.filter(|_| !BARE) {
            waiting_times.feed(state, crate::model::time::between(made_at, state.now()));
        }
    }

    /// The first server from `first` on with at least this many free units.
    pub(super) fn first_with(&self, units: u32, first: Member) -> Option<Member> {
        match self.servers.get(first.index())? {
            server if server.free >= units => Some(first),
            _ => self.free.first_with(units, first),
        }
    }

    /// Whether it can grant nothing, whatever the request.
    pub(super) fn is_full(&self) -> bool {
        match &self.servers[..] {
            [sole] => sole.free == 0 && self.preempting == 0,
            _ => self.free.most() == 0 && self.preempting == 0,
        }
    }

    /// Whether it has neither a request to serve nor one to pass over, as far as is quick to tell.
    #[inline(always)]
    pub(super) fn is_settled(&self, is_full: bool) -> bool {
        (self.waiting.len() == self.queued) & (is_full | (self.queued == 0))
    }

    /// Has the condition that is being evaluated tested again when this queue's length changes.
    pub(super) fn note_read(&self, state: &ModelState) {
        self.is_read.set(true);
        self.expect_followers();
        state.reads.note(Source::Queue(self.id.0));
    }

    pub(super) fn join(&mut self, state: &ModelState, id: RequestId, records: &Records) {
        let record = &records[id];
        let (rank, member) = (record.rank(), record.server.member);
        if self.name.is_some() && self.lanes.is_none() && record.lane() != Lane::Any(1) {
            let lanes = self.lanes.insert(Box::default());
            self.waiting.iter().for_each(|&other| index(lanes, other, &records[other]));
        }
        self.waiting.insert_any(rank, id);
        if let Some(lanes) = &mut self.lanes {
            index(lanes, id, record);
            self.reindex(member);
        }
        self.preempting += usize::from(record.request.has(|options| options.preempts));
        let askers = if member == Member::ANY { &self.selective[..] } else { &[member] };
        for member in askers {
            let server = &mut self.servers[member.index()];
            server.search_from = rank.min(server.search_from);
        }
        if record.sequence <= self.passed_over {
            self.set_queued::<false>(state, self.queued + 1);
        }
    }

    pub(super) fn leave(&mut self, state: &ModelState, record: &Record) {
        self.waiting.remove(record.rank());
        if let Some(lanes) = &mut self.lanes {
            lanes.remove(record.lane(), record.rank());
            self.reindex(record.server.member);
        }
        self.preempting -= usize::from(record.request.has(|options| options.preempts));
        self.note_departure::<false>(state, record.sequence);
    }

    /// Says whether a waiting request is exempt from being blocked by joint ones.
    pub(super) fn exempt(
        &mut self,
        id: RequestId,
        record: &Record,
        is_joint: bool,
        is_exempt: bool,
    ) {
        let Some(exempt) = &mut self.exempt else { return };
        if !is_exempt && exempt.joint.is_empty() && exempt.single.is_empty() {
            return;
        }
        exempt.joint.remove(&record.rank());
        exempt.single.remove(record.lane(), record.rank());
        match (is_exempt, is_joint) {
            (true, true) => _ = exempt.joint.insert(record.rank(), id),
            (true, false) => index(&mut exempt.single, id, record),
            (false, _) => {}
        }
        self.reindex(record.server.member);
    }

    /// The first request that a member could ever serve, and is not known to refuse.
    pub(super) fn first_for(&mut self, member: Member) -> Option<(Rank, RequestId)> {
        let server = &mut self.servers[member.index()];
        let found = match &self.lanes {
            Some(lanes) => lanes.first_for(member, server.largest, server.search_from),
            None => self.waiting.first_from(server.search_from).map(|(rank, &id)| (rank, id)),
        };
        if server.search_from != Rank::FRONT {
            // The gaps that withdrawn requests have left are then not gone through again.
            server.search_from = found.map_or(Rank::BACK, |(rank, _)| rank);
        }
        found
    }

    /// A member refuses its first request, which has this rank.
    pub(super) fn skip(&mut self, member: Member, rank: Rank) {
        let search_from = &mut self.servers[member.index()].search_from;
        if core::mem::replace(search_from, rank.next()) == Rank::FRONT {
            self.selective.push(member);
        }
    }

    /// Counts out the request with this sequence number, which has been removed from `waiting`.
    #[inline(always)]
    pub(super) fn note_departure<const BARE: bool>(&mut self, state: &ModelState, sequence: u64) {
        if sequence <= self.passed_over {
            self.set_queued::<BARE>(state, self.queued - 1);
        }
    }

    /// None of its requests can be served now, so all count as queued.
    #[inline(always)]
    pub(super) fn pass_over<const BARE: bool>(&mut self, state: &ModelState) {
        if self.waiting.len() != self.queued {
            self.passed_over = state.agenda.next_sequence().0;
            self.set_queued::<BARE>(state, self.waiting.len());
        }
    }

    /// The length that users see.
    #[inline]
    pub fn len(&self) -> usize {
        self.queued + self.aside.len()
    }

    pub(super) fn set_aside(&mut self, state: &ModelState, id: RequestId, is_aside: bool) {
        self.change_length::<false>(state, |queue| match is_aside {
            true => _ = queue.aside.insert(id),
            false => _ = queue.aside.remove(&id),
        });
    }

    #[inline(always)]
    fn set_queued<const BARE: bool>(&mut self, state: &ModelState, queued: usize) {
        self.change_length::<BARE>(state, |queue| queue.queued = queued);
    }

    #[inline(always)]
    fn change_length<const BARE: bool>(
        &mut self,
        state: &ModelState,
        change: impl FnOnce(&mut Self),
    ) {
        if self.is_recorded {
            (self.usage.length, self.counted_until) =
                (self.usage_at(state.now()).length, state.now());
        }
        change(self);
        #[cfg(feature = "stats")]
        if let Some(lengths) = self.lengths.filter(|_| !BARE) {
            lengths.feed(state, self.len() as f64);
        }
        if !BARE && self.is_read.get() {
            self.tell_readers(state);
        }
    }

    #[inline(never)]
    fn tell_readers(&self, state: &ModelState) {
        self.is_read.set(self.is_traced);
        state.note_change(Source::Queue(self.id.0));
        if self.is_traced {
            report(state, Activity::Quantity(self.subject(), "queue length", self.len() as f64));
        }
    }

    #[inline]
    pub fn usage_at(&self, now: f64) -> QueueUsage {
        let mut usage = self.usage;
        usage.length += f64::from(self.len() as u32) * (now - self.counted_until);
        usage
    }

    pub(super) fn clear_usage(&mut self, now: f64) {
        (self.usage, self.counted_until) =
            (QueueUsage { since: now, ..QueueUsage::default() }, now);
        self.servers.iter_mut().for_each(|server| server.set_usage(now, Default::default()));
    }
}

#[cfg(feature = "stats")]
impl WaitQueue {
    /// Clears a member's totals, and all others unless the queue is being recorded.
    pub(super) fn start_recording(&mut self, now: f64, member: Member) {
        if !core::mem::replace(&mut self.is_recorded, true) {
            self.clear_usage(now);
        }
        let (server, (worked, staffed)) = (&mut self.servers[member.index()], self.usage.earlier);
        let usage = server.usage_at(now);
        self.usage.earlier = (worked + usage.worked[0], staffed + usage.staffed);
        server.set_usage(now, Default::default());
    }

    /// Busy time on shift over staffed time, of all its members.
    pub fn utilisation(&self, now: f64) -> f64 {
        let all = self.servers.iter().map(|server| server.usage_at(now));
        let (worked, staffed) =
            all.fold(self.usage.earlier, |sum, one| (sum.0 + one.worked[0], sum.1 + one.staffed));
        worked / staffed
    }
}

fn index(lanes: &mut Lanes, id: RequestId, record: &Record) {
    let request = &record.request;
    let needed = if request.has(|options| options.preempts) { 0 } else { request.units };
    lanes.insert(record.lane(), record.rank(), id, needed);
}

const NO_QUEUE: QueueId = QueueId(u32::MAX);

/// A linked list of the queues in which a change may allow a grant, in the order of those changes.
/// [`EndOfInstant::Grants`] is raised exactly while it is not empty.
pub(super) struct DirtyQueues {
    pub first: QueueId,
    last: QueueId,
}

impl Default for DirtyQueues {
    fn default() -> Self {
        Self { first: NO_QUEUE, last: NO_QUEUE }
    }
}

impl DirtyQueues {
    /// Something has changed that may allow a grant.
    #[inline(always)]
    pub fn reconsider(&mut self, state: &ModelState, queues: &mut [WaitQueue], id: QueueId) {
        if queues[id.0 as usize].waiting.len() > 0 {
            self.push(state, queues, id);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, state: &ModelState, queues: &mut [WaitQueue], id: QueueId) {
        let queue = &mut queues[id.0 as usize];
        if queue.is_dirty {
            return;
        }
        (queue.is_dirty, queue.next_dirty) = (true, NO_QUEUE);
        if self.first == NO_QUEUE {
            self.first = id;
            state.agenda.pending.raise(EndOfInstant::Grants);
        } else {
            queues[self.last.0 as usize].next_dirty = id;
        }
        self.last = id;
    }

    #[inline(always)]
    pub fn pop(&mut self, state: &ModelState, first: &mut WaitQueue) {
        debug_assert!(first.id == self.first);
        (first.is_dirty, self.first) = (false, first.next_dirty);
        if self.first == NO_QUEUE {
            state.agenda.pending.lower(EndOfInstant::Grants);
        }
    }
}
