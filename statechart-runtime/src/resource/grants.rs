//! Chooses the next request to grant when an instant is quiet, and calls the resources' hooks.

use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::activity::{Holder, Tracer};
use super::answers::Candidate;
use super::members::Member;
use super::queue::WaitQueue;
use super::records::{Record, Records, ServerId, Stage};
use super::request::{QueueId, RequestId};
use super::search::{Plan, Search, spare_needless};
use super::server::{CapacityRule, Hook, Hooks};
use super::stock::Stocks;
use super::table::ResourceTable;
use crate::agent::ErrorKind;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::chart::{StateId, TriggerId, TriggerKind};
use crate::engine::{Halt, Sequence, StepResult, Tenure};
use crate::model::{Event, ModelState, ProcessEvent, Simulation, Subscription, WaitId};
use crate::storage::cache::prefetch_range;

const ANSWER_MISSED: &str = "its `should_grant` changed its answer unnoticed; it reads data behind \
    a `Cell`, `Mutex`, atomic or static, so move that data into the resource or the world as a plain field";

const STATE_PREEMPTED: &str = "the units of its `seize` are pre-empted; say what its state then does \
    with `onPreempted => Waiting;`, or make it immune with `Seize::new(..).protected()`";

/// A model's resources, stores and tanks. The table is never borrowed while user code runs.
#[derive(Default)]
pub(crate) struct Resources {
    pub table: RefCell<ResourceTable>,
    pub stocks: Stocks,
    /// Kept between searches for its memory.
    plan: Cell<Plan>,
    /// The times, as bits, at which the calendar has the step of a schedule that has been read.
    pub(super) awaited_steps: RefCell<BTreeSet<u64>>,
    pub tracers: RefCell<Vec<Tracer>>,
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

    fn agent_of(&self, candidate: Candidate) -> RawAgentId {
        self.table.borrow_mut().server(candidate).agent
    }

    /// Serves the first dirty queue by the general rule.
    #[inline(never)]
    fn serve_by_search(&self, sim: &mut Simulation) -> StepResult<Option<WaitId>> {
        let (id, mut plan) = (self.table.borrow().dirty.first, self.plan.take());
        let has_plan = self.plan_for_capacity(id, &mut plan)
            || Search { resources: self, sim, plan: &mut plan }.run(id)?;
        let ended = if has_plan {
            self.carry_out(sim, id, &plan)
        } else {
            let ResourceTable { queues, dirty, .. } = &mut *self.table.borrow_mut();
            dirty.pop(&sim.state, &mut queues[id.0 as usize]);
            queues[id.0 as usize].pass_over::<false>(&sim.state);
            Ok(None)
        };
        self.plan.set(plan);
        ended
    }

    /// Plans to pre-empt for a capacity that has fallen, and says whether that is needed. It is left
    /// to the end of the instant, so that work which ends at that very time is not cut short.
    fn plan_for_capacity(&self, id: QueueId, plan: &mut Plan) -> bool {
        let ResourceTable { queues, records, holdings, .. } = &mut *self.table.borrow_mut();
        let queue = &mut queues[id.0 as usize];
        plan.grants.clear();
        plan.victims.clear();
        while plan.victims.is_empty()
            && let (Some(member), Some(holdings)) = (queue.overfull.pop(), &holdings)
        {
            let server = &queue.servers[member.index()];
            let excess = if server.rule == CapacityRule::Preempt { server.excess() } else { 0 };
            let units = |victim: &Candidate| u64::from(records[victim.request].request.units);
            let (mut victims, mut found) = (holdings.victims(ServerId { queue: id, member }), 0);
            while found < excess.into()
                && let Some((_, request)) = victims.next()
            {
                plan.victims.push(Candidate { request, member });
                found += u64::from(records[request].request.units);
            }
            spare_needless(&mut plan.victims, excess.into(), units);
        }
        !plan.victims.is_empty()
    }

    /// Changes the table in one go, and only then runs the hooks and tells the holders.
    fn carry_out(
        &self,
        sim: &mut Simulation,
        id: QueueId,
        Plan { grants, victims }: &Plan,
    ) -> StepResult<Option<WaitId>> {
        let (mut table, state) = (self.table.borrow_mut(), &sim.state);
        for victim in victims {
            let had_all = table.preempt(state, victim.request);
            if let (Holder::State(slot, seize), true) =
                (table.records[victim.request].holder, had_all)
            {
                if state.agents.layout(slot).and_then(|chart| chart.on_preempted(seize)).is_none() {
                    return Err(state.fail(Some(slot), ErrorKind::Misuse(STATE_PREEMPTED)));
                }
                state.fire_next(slot, seize);
            }
        }
        let first = grants.iter().map(|part| &table.records[part.request]);
        let first = first.min_by_key(|record| record.sequence);
        let granted = first.map(|record| (record.holder, record.sequence, record.stage));
        grants.iter().for_each(|part| table.leave(state, part.request));
        for &part in grants {
            table.allocate(state, part);
            let ResourceTable { queues, records, dirty, .. } = &mut *table;
            dirty.push(state, queues, records[part.request].server.queue);
        }
        victims.iter().for_each(|&victim| table.hand_over(state, victim, grants));
        let has_all = grants.iter().all(|part| table.tenure(part.request) != Tenure::Preempted);
        let ResourceTable { queues, records, dirty, .. } = &mut *table;
        let queue = &mut queues[id.0 as usize];
        if state.prefetcher.is_on.get() {
            prefetch_upcoming(state, queue, records);
        }
        if queue.is_settled(queue.is_full()) && queue.overfull.is_empty() {
            dirty.pop(state, queue);
        }
        drop(table);
        for &victim in victims {
            self.run_any_hook(sim, victim, |hooks| &mut hooks.on_release)?;
        }
        for &part in grants {
            self.run_any_hook(sim, part, |hooks| &mut hooks.on_seize)?;
        }
        Ok(match granted.filter(|_| has_all) {
            // A process that gets its units back has been told by the table.
            None | Some((Holder::Process(_), _, Stage::Preempted)) => None,
            // Its victims hear first, so that they have stopped what it may want to take over.
            Some((Holder::Process(task), sequence, _)) if !victims.is_empty() => {
                let wake = Event::Process(ProcessEvent::Wake(task));
                sim.state.agenda.enqueue_numbered(wake, Sequence(sequence));
                None
            }
            Some((holder, sequence, _)) => notify_holder(&sim.state, &holder, sequence),
        })
    }

    fn run_any_hook(
        &self,
        sim: &mut Simulation,
        candidate: Candidate,
        which: impl Fn(&mut Hooks) -> &mut Hook<()>,
    ) -> StepResult {
        let has_hook = which(&mut self.table.borrow_mut().server(candidate).hooks).is_some();
        if has_hook { self.run_hook_step(sim, candidate, which) } else { Ok(()) }
    }

    /// Calls a hook. Gives its result, and whether it has turned out to be the default.
    fn call_hook<T>(
        &self,
        sim: &mut Simulation,
        candidate: Candidate,
        hook: Hook<T>,
    ) -> Option<(T, bool)> {
        let request = self.table.borrow().records[candidate.request].request.clone();
        let result = hook?(sim, self.agent_of(candidate).slot(), &request);
        Some((result, request.met_default_hook.get()))
    }

    pub(super) fn should_grant(
        &self,
        sim: &mut Simulation,
        candidate: Candidate,
    ) -> StepResult<bool> {
        let queue = self.table.borrow().records[candidate.request].server.queue;
        let hook = self.table.borrow().queue(queue).should_grant;
        let (grants, is_default) = self.call_hook(sim, candidate, hook).unwrap_or((true, false));
        if is_default {
            self.table.borrow_mut().queues[queue.0 as usize].refuse_nobody();
        }
        sim.state.failure.check().map(|()| grants)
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
        let hook = *which(&mut self.table.borrow_mut().server(candidate).hooks);
        if let Some(((), true)) = self.call_hook(sim, candidate, hook) {
            *which(&mut self.table.borrow_mut().server(candidate).hooks) = None;
        }
        sim.state.failure.check()?;
        sim.state.note_step(agent.slot());
        sim.settle(agent.slot())?;
        // A process that is granted its units runs next, ahead of the agenda.
        sim.insert_spawned_within_event();
        Ok(())
    }
}

impl Resources {
    /// Makes the next grant, or passes over a queue that allows none. If the grant is to a process,
    /// gives the wait that it ends.
    #[inline(always)]
    pub fn serve(&self, sim: &mut Simulation) -> StepResult<Option<WaitId>> {
        let mut table = self.table.borrow_mut();
        let queue = table.queue(table.dirty.first);
        if queue.is_bare() {
            let granted = grant_first::<true>(&sim.state, &mut table);
            return Ok(granted.and_then(|granted| granted.notify(&sim.state)));
        }
        core::hint::cold_path();
        drop(table);
        self.serve_with_followers(sim)
    }

    #[inline(never)]
    fn serve_with_followers(&self, sim: &mut Simulation) -> StepResult<Option<WaitId>> {
        let mut table = self.table.borrow_mut();
        let queue = table.queue(table.dirty.first);
        if !queue.is_plain {
            drop(table);
            return self.serve_by_search(sim);
        }
        queue.review_followers();
        let Some(granted) = grant_first::<false>(&sim.state, &mut table) else { return Ok(None) };
        drop(table);
        if let Some(request) = granted.has_hook {
            let candidate = Candidate { request, member: Member(0) };
            self.run_hook_step(sim, candidate, |hooks| &mut hooks.on_seize)?;
        }
        Ok(granted.notify(&sim.state))
    }

    /// Says which trigger is to fall due when a state's request is granted.
    pub fn hold(&self, request: RequestId, slot: AgentSlot, trigger: TriggerId) {
        let mut table = self.table.borrow_mut();
        for part in table.parts(request) {
            table.records[part].holder = Holder::State(slot, trigger);
        }
    }

    /// Cancels a request that waits, or releases one that has been granted, with all its parts.
    #[inline(always)]
    pub fn withdraw(&self, state: &ModelState, request: RequestId) {
        let mut table = self.table.borrow_mut();
        let record = &table.records[request];
        let is_simple = record.stage == Stage::Held && record.request.options.is_none();
        if is_simple && table.queue(record.server.queue).is_bare() && !state.extensions.is_finishing
        {
            table.release::<true>(state, request);
        } else {
            core::hint::cold_path();
            drop(table);
            self.close_all(state, request);
        }
    }

    #[inline(never)]
    fn close_all(&self, state: &ModelState, request: RequestId) {
        let mut table = self.table.borrow_mut();
        if table.records[request].stage == Stage::Held {
            table.release::<false>(state, request);
        } else {
            table.parts(request).for_each(|part| table.close(state, part));
        }
        drop(table);
        while let Some(_options) = { self.table.borrow_mut().closed.pop() } {}
    }

    pub fn run_on_release(&self, sim: &mut Simulation, request: RequestId) -> StepResult {
        let member = self.table.borrow().records[request].server.member;
        self.run_hook_step(sim, Candidate { request, member }, |hooks| &mut hooks.on_release)?;
        let _options = self.table.borrow_mut().records.free_with_options(request);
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

/// A request that a plain queue has granted.
struct Granted {
    holder: Holder,
    sequence: u64,
    /// The request, if `on_seize` has to run.
    has_hook: Option<RequestId>,
}

impl Granted {
    #[inline(always)]
    fn notify(&self, state: &ModelState) -> Option<WaitId> {
        notify_holder(state, &self.holder, self.sequence)
    }
}

/// Grants the first request of the first dirty queue, which is plain, or else passes over it.
#[inline(always)]
fn grant_first<const BARE: bool>(state: &ModelState, table: &mut ResourceTable) -> Option<Granted> {
    let ResourceTable { queues, records, dirty, .. } = table;
    let queue = &mut queues[dirty.first.0 as usize];
    let free = queue.servers[0].free;
    let fits = |_, &request: &RequestId| records[request].request.units <= free;
    let Some((_, request)) = (if free > 0 { queue.waiting.pop_if(fits) } else { None }) else {
        dirty.pop(state, queue);
        queue.pass_over::<BARE>(state);
        return None;
    };
    let record = &mut records[request];
    let (holder, sequence, is_full) =
        (record.holder, record.sequence, record.request.units == free);
    let has_hook = queue.allocate::<BARE>(state, record, Member(0)).then_some(request);
    queue.note_departure::<BARE>(state, sequence);
    if queue.is_settled(is_full) {
        dirty.pop(state, queue);
    }
    if state.prefetcher.is_on.get() {
        prefetch_upcoming(state, queue, records);
    }
    Some(Granted { holder, sequence, has_hook })
}

/// Makes a state's trigger due, or gives the wait of a process to end.
#[inline(always)]
fn notify_holder(state: &ModelState, holder: &Holder, sequence: u64) -> Option<WaitId> {
    match *holder {
        Holder::Process(task) => Some(WaitId { task, sequence }),
        Holder::State(slot, trigger) => {
            state.set_timer(slot, trigger, state.now());
            None
        }
    }
}

/// Prefetches the record of a coming request, and the process of a nearer one, whose record is in cache.
#[inline(never)]
fn prefetch_upcoming(state: &ModelState, queue: &WaitQueue, records: &Records) {
    if let Some(&request) = queue.waiting.upcoming(8) {
        let record = core::ptr::from_ref(&records[request]).addr();
        prefetch_range(record..record + size_of::<Record>());
    }
    if let Some(&request) = queue.waiting.upcoming(4)
        && let Holder::Process(task) = records[request].holder
    {
        state.extensions.prefetch_process(task);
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
            let key = subscription(state, slot, id).and_then(|cell| cell.get().key());
            (id, key.map(RequestId))
        })
    })
}

/// Where an agent keeps the request of a trigger, if that is a `seize`.
pub(super) fn subscription(
    state: &ModelState,
    slot: AgentSlot,
    trigger: TriggerId,
) -> Option<&Cell<Subscription>> {
    let row = state.agents.layout(slot)?.trigger(trigger);
    let subscriptions = &state.agents.columns(slot.of_type).subscriptions;
    (row.kind == TriggerKind::Seize)
        .then(|| subscriptions.cell(slot.index, row.subscription.into()))
}
