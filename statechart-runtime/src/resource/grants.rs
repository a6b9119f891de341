//! Chooses the next request to grant when an instant is quiet, and calls the resources' hooks.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::Any;
use core::cell::RefCell;

use super::order::Rank;
use super::queue::{DirtyQueues, Member, WaitQueue};
use super::request::RequestId;
use super::server::{Hook, Hooks};
use super::table::{Answers, Candidate, Holder, Record, Records, ResourceTable};
use crate::chart::{Flow, StateId, TriggerId, TriggerKind};
use crate::sim::ErrorKind;
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Core, ResourceLayer, Sim, WaitId, Watcher, handle_key};
use crate::sim::prefetch::prefetch_range;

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
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core.layers.resources.get_or_init(|| Rc::new(Self::default()));
        let resources = (layer.clone() as Rc<dyn Any>).downcast();
        resources.unwrap_or_else(|_| unreachable!("there is no other layer of resources"))
    }

    #[inline]
    pub fn existing(core: &Core) -> Option<&Self> {
        (core.layers.resources.get()?.as_ref() as &dyn Any).downcast_ref()
    }

    /// The resource that has granted a request, if one has.
    pub fn granted_by(&self, request: RequestId) -> Option<Address> {
        let Record { server, is_granted, .. } = self.table.borrow().records[request];
        is_granted.then(|| self.address_of(Candidate { request, member: server.member }))
    }

    fn address_of(&self, candidate: Candidate) -> Address {
        self.table.borrow_mut().server(candidate).address
    }

    /// Serves the first dirty queue by the general rule, asking `should_grant` where need be.
    #[inline(never)]
    fn serve_by_search(&self, sim: &mut Box<Sim>) -> Flow<Option<WaitId>> {
        let mut search = Search::default();
        loop {
            let mut table = self.table.borrow_mut();
            let ResourceTable { queues, records, answers, dirty, .. } = &mut *table;
            let queue = &mut queues[dirty.first.0 as usize];
            let Err(unasked) = search.resume(queue, records, answers) else {
                let chosen = search.best.map(|(rank, candidate)| {
                    queue.waiting.remove(rank);
                    answers.forget_all(&sim.core, candidate.request);
                    candidate
                });
                let granted = grant(&sim.core, queue, records, dirty, chosen);
                drop(table);
                return self.notify_holder(sim, granted);
            };
            drop(table);
            let grants = self.should_grant(sim, unasked)?;
            let table = &mut *self.table.borrow_mut();
            if table.server(unasked).hooks.should_grant.is_some() {
                table.answers.insert(&sim.core, unasked, grants);
            }
        }
    }

    /// Runs `on_seize`. Then makes a state's trigger due, or gives the wait of a process to end.
    #[inline(always)]
    fn notify_holder(&self, sim: &mut Box<Sim>, granted: Option<Granted>) -> Flow<Option<WaitId>> {
        let Some(granted) = granted else { return Ok(None) };
        if granted.has_hook {
            self.run_hook_step(sim, granted.candidate, |hooks| &mut hooks.on_seize)?;
        }
        match granted.holder {
            Holder::Process(task) => Ok(Some(WaitId { task, sequence: granted.sequence })),
            Holder::State(who, trigger) => {
                sim.core.set_timer(who, trigger, sim.core.now());
                Ok(None)
            }
        }
    }

    /// Calls a hook, unless it is known to be the default.
    fn call_hook<T>(
        &self,
        sim: &mut Sim,
        candidate: Candidate,
        which: impl Fn(&mut Hooks) -> &mut Hook<T>,
    ) -> Option<T> {
        let mut table = self.table.borrow_mut();
        let server = table.server(candidate);
        let (hook, who) = ((*which(&mut server.hooks))?, server.address.who());
        let request = table.records[candidate.request].request.clone();
        drop(table);
        let result = hook(sim, who, &request);
        if request.met_default_hook.get() {
            *which(&mut self.table.borrow_mut().server(candidate).hooks) = None;
        }
        Some(result)
    }

    fn should_grant(&self, sim: &mut Sim, candidate: Candidate) -> Flow<bool> {
        let grants = self.call_hook(sim, candidate, |hooks| &mut hooks.should_grant);
        sim.check().map(|()| grants.unwrap_or(true))
    }

    /// Runs `on_seize` or `on_release`, as a step of the resource's agent.
    #[inline(never)]
    fn run_hook_step(
        &self,
        sim: &mut Box<Sim>,
        candidate: Candidate,
        which: impl Fn(&mut Hooks) -> &mut Hook<()>,
    ) -> Flow {
        let address = self.address_of(candidate);
        sim.core.count_step(address.who())?;
        self.call_hook(sim, candidate, which);
        sim.check()?;
        sim.admit_expected();
        sim.core.note_step(address.who());
        sim.in_batch(|sim| sim.settle(address))
    }
}

impl ResourceLayer for Resources {
    #[inline(always)]
    fn serve(&self, sim: &mut Box<Sim>) -> Flow<Option<WaitId>> {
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
        let granted = grant(&sim.core, queue, records, dirty, chosen);
        drop(table);
        self.notify_holder(sim, granted)
    }

    fn hold(&self, request: u32, who: Who, trigger: TriggerId) {
        self.table.borrow_mut().records[RequestId(request)].holder = Holder::State(who, trigger);
    }

    #[inline(always)]
    fn withdraw(&self, core: &Core, request: u32) {
        let _tag = self.table.borrow_mut().withdraw(core, RequestId(request));
    }

    fn note_release(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        let request = RequestId(request);
        let member = self.table.borrow().records[request].server.member;
        self.run_hook_step(sim, Candidate { request, member }, |hooks| &mut hooks.on_release)?;
        let _tag = self.table.borrow_mut().records.free(request);
        Ok(())
    }
}

/// Each stored answer of `should_grant` has a condition: that the hook now says otherwise.
impl Watcher for Resources {
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool> {
        let answer = self.table.borrow().answers.by_key[key as usize];
        Ok(self.should_grant(sim, answer.candidate)? != answer.grants)
    }

    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let table = &mut *self.table.borrow_mut();
        let candidate = table.answers.by_key[key as usize].candidate;
        table.answers.forget(&sim.core, candidate..=candidate);
        let record = &table.records[candidate.request];
        let (rank, queue) = (record.rank(), record.server.queue);
        let server = table.server(candidate);
        server.search_from = rank.min(server.search_from);
        table.dirty.push(&sim.core, &mut table.queues, queue);
        Ok(())
    }

    fn report_missed(&self, core: &Core, key: u32) {
        let candidate = self.table.borrow().answers.by_key[key as usize].candidate;
        core.fail(self.address_of(candidate).who(), ErrorKind::Misuse(ANSWER_MISSED));
    }
}

/// Grants the request that has been taken out of the first dirty queue, or notes that none could be.
#[inline(always)]
fn grant(
    core: &Core,
    queue: &mut WaitQueue,
    records: &mut Records,
    dirty: &mut DirtyQueues,
    chosen: Option<Candidate>,
) -> Option<Granted> {
    let Some(candidate @ Candidate { request, member }) = chosen else {
        dirty.pop(core, queue);
        queue.pass_over(core);
        return None;
    };
    if core.lookahead.is_on.get() {
        prefetch_upcoming(core, queue, records);
    }
    let record = &mut records[request];
    debug_assert!(!record.is_granted);
    (record.server.member, record.is_granted) = (member, true);
    queue.usage.granted += 1;
    queue.usage.waited += core.now() - record.request.made_at;
    let has_hook = queue.change_server(
        core,
        member,
        #[inline(always)]
        |server| {
            server.allocate(core.now(), record.request.units);
            server.hooks.on_seize.is_some()
        },
    );
    queue.note_departure(core, record.sequence);
    if queue.is_settled() {
        dirty.pop(core, queue);
    }
    Some(Granted { candidate, holder: record.holder, sequence: record.sequence, has_hook })
}

/// Prefetches the record of a coming request, and the process of a nearer one, whose record is in cache.
#[inline(never)]
fn prefetch_upcoming(core: &Core, queue: &WaitQueue, records: &Records) {
    if let Some(request) = queue.waiting.upcoming(8) {
        let record = core::ptr::from_ref(&records[request]).addr();
        prefetch_range(record..record + size_of::<Record>());
    }
    if let Some(request) = queue.waiting.upcoming(4)
        && let Holder::Process(task) = records[request].holder
    {
        core.prefetch_process(task.0);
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
    core: &Core,
    who: Who,
) -> impl Iterator<Item = (TriggerId, Option<RequestId>)> {
    core.layout(who).into_iter().flat_map(move |layout| {
        let states = [StateId::ROOT].into_iter().chain(layout.active_states(core.tips(who)));
        let rows = states.flat_map(|id| layout.state(id).armed.0..layout.state(id).messages.1);
        rows.map(TriggerId).map(move |id| {
            let seize = Some(layout.trigger(id)).filter(|row| row.kind == TriggerKind::Seize);
            let handles = &core.roster(who).handles;
            (
                id,
                seize
                    .and_then(|row| handle_key(handles.cell(who.index, row.handle.into())))
                    .map(RequestId),
            )
        })
    })
}
