//! Chooses the next request to grant when an instant is quiet, and calls the resources' hooks.

use alloc::rc::Rc;
use core::cell::RefCell;

use super::order::Rank;
use super::queue::{DirtyQueues, Member, WaitQueue};
use super::request::RequestId;
use super::server::{Hook, Hooks};
use super::table::{Answers, Candidate, Holder, Record, Records, ResourceTable};
use crate::agent::ErrorKind;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::chart::{StateId, TriggerId, TriggerKind};
use crate::engine::{Halt, StepResult};
use crate::model::{ModelState, Simulation, WaitId};
use crate::storage::cache::prefetch_range;

const ANSWER_MISSED: &str = "its `should_grant` changed its answer unnoticed; it reads data behind \
    a `Cell`, `Mutex`, atomic or static, so move that data into the resource or the world as a plain field";

/// A model's resources. The table is never borrowed while user code runs.
#[derive(Default)]
pub(crate) struct Resources {
    pub table: RefCell<ResourceTable>,
}

/// A grant that is in the table, and that its holder has yet to learn of.
struct Granted {
    candidate: Candidate,
    holder: Holder,
    sequence: u64,
    has_hook: bool,
}

impl Resources {
    /// Those of a model, which are created on first use.
    pub fn of(state: &ModelState) -> &Rc<Self> {
        state.extensions.resources.get_or_init(Rc::default)
    }

    #[inline]
    pub fn existing(state: &ModelState) -> Option<&Self> {
        state.extensions.resources.get().map(|resources| &**resources)
    }

    /// How many requests wait, in all queues.
    pub fn waiting(&self) -> usize {
        self.table.borrow().queues.iter().map(|queue| queue.waiting.len()).sum()
    }

    /// The resource that has granted a request, if one has.
    pub fn granted_by(&self, request: RequestId) -> Option<RawAgentId> {
        let Record { server, is_granted, .. } = self.table.borrow().records[request];
        is_granted.then(|| self.agent_of(Candidate { request, member: server.member }))
    }

    fn agent_of(&self, candidate: Candidate) -> RawAgentId {
        self.table.borrow_mut().server(candidate).agent
    }

    /// Serves the first dirty queue by the general rule, asking `should_grant` where need be.
    #[inline(never)]
    fn serve_by_search(&self, sim: &mut Simulation) -> StepResult<Option<WaitId>> {
        let mut search = Search::default();
        loop {
            let mut table = self.table.borrow_mut();
            let ResourceTable { queues, records, answers, dirty, .. } = &mut *table;
            let queue = &mut queues[dirty.first.0 as usize];
            let Err(unasked) = search.resume(queue, records, answers) else {
                let chosen = search.best.map(|(rank, candidate)| {
                    queue.waiting.remove(rank);
                    answers.forget_all(&sim.state, candidate.request);
                    candidate
                });
                let granted = grant(&sim.state, queue, records, dirty, chosen);
                drop(table);
                return self.notify_holder(sim, granted);
            };
            drop(table);
            let grants = self.should_grant(sim, unasked)?;
            let table = &mut *self.table.borrow_mut();
            if table.server(unasked).hooks.should_grant.is_some() {
                table.answers.insert(&sim.state, unasked, grants);
            }
        }
    }

    /// Runs `on_seize`. Then makes a state's trigger due, or gives the wait of a process to end.
    #[inline(always)]
    fn notify_holder(
        &self,
        sim: &mut Simulation,
        granted: Option<Granted>,
    ) -> StepResult<Option<WaitId>> {
        let Some(granted) = granted else { return Ok(None) };
        if granted.has_hook {
            self.run_hook_step(sim, granted.candidate, |hooks| &mut hooks.on_seize)?;
        }
        match granted.holder {
            Holder::Process(task) => Ok(Some(WaitId { task, sequence: granted.sequence })),
            Holder::State(slot, trigger) => {
                sim.state.set_timer(slot, trigger, sim.state.now());
                Ok(None)
            }
        }
    }

    /// Calls a hook, unless it is known to be the default.
    fn call_hook<T>(
        &self,
        sim: &mut Simulation,
        candidate: Candidate,
        which: impl Fn(&mut Hooks) -> &mut Hook<T>,
    ) -> Option<T> {
        let mut table = self.table.borrow_mut();
        let server = table.server(candidate);
        let (hook, slot) = ((*which(&mut server.hooks))?, server.agent.slot());
        let request = table.records[candidate.request].request.clone();
        drop(table);
        let result = hook(sim, slot, &request);
        if request.met_default_hook.get() {
            *which(&mut self.table.borrow_mut().server(candidate).hooks) = None;
        }
        Some(result)
    }

    fn should_grant(&self, sim: &mut Simulation, candidate: Candidate) -> StepResult<bool> {
        let grants = self.call_hook(sim, candidate, |hooks| &mut hooks.should_grant);
        sim.state.failure.check().map(|()| grants.unwrap_or(true))
    }

    /// Runs `on_seize` or `on_release`, as a step of the resource's agent.
    #[inline(never)]
    fn run_hook_step(
        &self,
        sim: &mut Simulation,
        candidate: Candidate,
        which: impl Fn(&mut Hooks) -> &mut Hook<()>,
    ) -> StepResult {
        let agent = self.agent_of(candidate);
        sim.state.count_step(Some(agent.slot()))?;
        self.call_hook(sim, candidate, which);
        sim.state.failure.check()?;
        sim.state.note_step(agent.slot());
        sim.settle(agent.slot())?;
        // A process that is granted its units runs next, ahead of the agenda.
        sim.insert_spawned();
        Ok(())
    }
}

impl Resources {
    /// Makes the next grant, or passes over a queue that allows none. If the grant is to a process,
    /// gives the wait that it ends.
    #[inline(always)]
    pub fn serve(&self, sim: &mut Simulation) -> StepResult<Option<WaitId>> {
        let mut table = self.table.borrow_mut();
        let ResourceTable { queues, records, dirty, .. } = &mut *table;
        let queue = &mut queues[dirty.first.0 as usize];
        // A sole server that refuses nobody needs no search.
        let free = match &queue.servers[..] {
            [sole] if sole.hooks.should_grant.is_none() && queue.waiting.is_in_order() => sole.free,
            _ => {
                drop(table);
                return self.serve_by_search(sim);
            }
        };
        let fits = |request| records[request].request.units <= free;
        let first = if free > 0 { queue.waiting.pop_if(fits) } else { None };
        let chosen = first.map(|request| Candidate { request, member: Member(0) });
        let granted = grant(&sim.state, queue, records, dirty, chosen);
        drop(table);
        self.notify_holder(sim, granted)
    }

    /// Says which trigger is to fall due when a state's request is granted.
    pub fn hold(&self, request: RequestId, slot: AgentSlot, trigger: TriggerId) {
        self.table.borrow_mut().records[request].holder = Holder::State(slot, trigger);
    }

    /// Cancels a request that waits, or releases one that has been granted.
    #[inline(always)]
    pub fn withdraw(&self, state: &ModelState, request: RequestId) {
        let _tag = self.table.borrow_mut().withdraw(state, request);
    }

    pub fn run_on_release(&self, sim: &mut Simulation, request: RequestId) -> StepResult {
        let member = self.table.borrow().records[request].server.member;
        self.run_hook_step(sim, Candidate { request, member }, |hooks| &mut hooks.on_release)?;
        let _tag = self.table.borrow_mut().records.free(request);
        Ok(())
    }
}

/// Each stored answer of `should_grant` has a condition: that the hook now says otherwise.
impl Resources {
    pub fn has_changed(&self, sim: &mut Simulation, key: u32) -> StepResult<bool> {
        let answer = self.table.borrow().answers.by_key[key as usize];
        Ok(self.should_grant(sim, answer.candidate)? != answer.grants)
    }

    pub fn ask_again(&self, state: &ModelState, key: u32) {
        let table = &mut *self.table.borrow_mut();
        let candidate = table.answers.by_key[key as usize].candidate;
        table.answers.forget(state, candidate..=candidate);
        let record = &table.records[candidate.request];
        let (rank, queue) = (record.rank(), record.server.queue);
        let server = table.server(candidate);
        server.search_from = rank.min(server.search_from);
        table.dirty.push(state, &mut table.queues, queue);
    }

    pub fn report_missed(&self, state: &ModelState, key: u32) -> Halt {
        let candidate = self.table.borrow().answers.by_key[key as usize].candidate;
        state.fail(Some(self.agent_of(candidate).slot()), ErrorKind::Misuse(ANSWER_MISSED))
    }
}

/// Grants the request that has been taken out of the first dirty queue, or notes that none could be.
#[inline(always)]
fn grant(
    state: &ModelState,
    queue: &mut WaitQueue,
    records: &mut Records,
    dirty: &mut DirtyQueues,
    chosen: Option<Candidate>,
) -> Option<Granted> {
    let Some(candidate @ Candidate { request, member }) = chosen else {
        dirty.pop(state, queue);
        queue.pass_over(state);
        return None;
    };
    if state.prefetcher.is_on.get() {
        prefetch_upcoming(state, queue, records);
    }
    let record = &mut records[request];
    debug_assert!(!record.is_granted);
    (record.server.member, record.is_granted) = (member, true);
    queue.usage.granted += 1;
    queue.usage.waited += state.now() - record.request.made_at;
    #[cfg(feature = "stats")]
    if let Some(waiting_times) = queue.waiting_times {
        waiting_times.feed(state, state.now() - record.request.made_at);
    }
    let has_hook = queue.change_server(
        state,
        member,
        #[inline(always)]
        |server| {
            server.allocate(state.now(), record.request.units);
            server.hooks.on_seize.is_some()
        },
    );
    queue.note_departure(state, record.sequence);
    if queue.is_settled() {
        dirty.pop(state, queue);
    }
    Some(Granted { candidate, holder: record.holder, sequence: record.sequence, has_hook })
}

/// Prefetches the record of a coming request, and the process of a nearer one, whose record is in cache.
#[inline(never)]
fn prefetch_upcoming(state: &ModelState, queue: &WaitQueue, records: &Records) {
    if let Some(request) = queue.waiting.upcoming(8) {
        let record = core::ptr::from_ref(&records[request]).addr();
        prefetch_range(record..record + size_of::<Record>());
    }
    if let Some(request) = queue.waiting.upcoming(4)
        && let Holder::Process(task) = records[request].holder
    {
        state.extensions.prefetch_process(task);
    }
}

/// The search for the first request that some server can grant, and the first such server.
#[derive(Default)]
struct Search {
    next: Member,
    best: Option<(Rank, Candidate)>,
}

impl Search {
    /// Searches on. Stops short with a candidate that `should_grant` has to be asked about.
    #[inline]
    fn resume(
        &mut self,
        queue: &mut WaitQueue,
        records: &Records,
        answers: &Answers,
    ) -> Result<(), Candidate> {
        let Some((front, _)) = queue.waiting.first_from(Rank::FRONT) else { return Ok(()) };
        while self.best.is_none_or(|(rank, _)| rank != front)
            && let Some(member) = queue.available_from(self.next)
        {
            self.next = member;
            let server = &mut queue.servers[member.index()];
            while server.free > 0 {
                let found = queue.waiting.first_from(server.search_from);
                if server.search_from != Rank::FRONT {
                    // The gaps that withdrawn requests have left are then not gone through again.
                    server.search_from = found.map_or(Rank::BACK, |(rank, _)| rank);
                }
                let Some((rank, request)) = found else { break };
                let (candidate, record) = (Candidate { request, member }, &records[request]);
                let is_willing = record.request.units <= server.capacity
                    && [member, Member::ANY].contains(&record.server.member)
                    && (server.hooks.should_grant.is_none()
                        || answers.grants(candidate).ok_or(candidate)?);
                if is_willing {
                    // If it does not fit, it blocks the requests behind it at this server.
                    if record.request.units <= server.free
                        && self.best.is_none_or(|best| rank < best.0)
                    {
                        self.best = Some((rank, candidate));
                    }
                    break;
                }
                if core::mem::replace(&mut server.search_from, rank.next()) == Rank::FRONT {
                    queue.selective.push(member);
                }
            }
            self.next.0 += 1;
        }
        Ok(())
    }
}

/// The triggers and message handlers of an agent's active states, each `seize` with its request.
pub(super) fn active_triggers(
    state: &ModelState,
    slot: AgentSlot,
) -> impl Iterator<Item = (TriggerId, Option<RequestId>)> {
    let agents = &state.agents;
    agents.layout(slot).into_iter().flat_map(move |layout| {
        let states = [StateId::ROOT].into_iter().chain(agents.active_states(slot));
        let rows = states.flat_map(|id| layout.state(id).armed.0..layout.state(id).messages.1);
        rows.map(TriggerId).map(move |id| {
            let seize = Some(layout.trigger(id)).filter(|row| row.kind == TriggerKind::Seize);
            let subscriptions = &agents.columns(slot.of_type).subscriptions;
            let request = seize.and_then(|row| {
                subscriptions.cell(slot.index, row.subscription.into()).get().key()
            });
            (id, request.map(RequestId))
        })
    })
}
