//! Where a model calls the folders above it: spaces, processes, resources and statistics.
//!
//! This is the only file here that names them. Each is a feature, and is made on first use.
//! Without its feature, a call here does nothing.

#![cfg_attr(
    not(all(feature = "replay", feature = "space", feature = "stats")),
    allow(unused, clippy::ptr_arg, clippy::borrowed_box)
)]

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use core::any::Any;
use core::cell::OnceCell;

use statechart_macros::inlined;

use super::agenda::EndOfInstant;
use super::agents::{ChartIndex, flags};
use super::event::Event;
#[cfg(feature = "process")]
use super::event::{Notice, ProcessEvent};
use super::state::{ModelState, Simulation};
use crate::agent::event::TraceEvent;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::random::{Stream, StreamKey};
use crate::calendar::Entry;
use crate::chart::{Layout, TriggerId};
use crate::conditions::Owner;
use crate::engine::{Halt, StepResult};
#[cfg(feature = "process")]
use crate::process::{self, Executor};
#[cfg(feature = "replay")]
use crate::replay::model::Follower;
#[cfg(feature = "process")]
use crate::resource::{self, RequestId, Resources, Stocks};
#[cfg(feature = "stats")]
pub(super) use crate::stats::TypeTotals;
#[cfg(feature = "stats")]
use crate::stats::{AgentTotals, Recorder};
use crate::storage::cache::Addresses;

#[derive(Default)]
pub(crate) struct Extensions {
    #[cfg(feature = "space")]
    pub spaces: crate::space::Spaces,
    #[cfg(feature = "process")]
    pub executor: OnceCell<Rc<Executor>>,
    #[cfg(feature = "process")]
    pub resources: OnceCell<Rc<Resources>>,
    /// What is cancelled or released now is cut short by the end of the run.
    #[cfg(feature = "process")]
    pub is_finishing: bool,
    #[cfg(feature = "stats")]
    pub totals: AgentTotals,
    #[cfg(feature = "stats")]
    pub recorder: Recorder,
    #[cfg(feature = "replay")]
    pub replay: Option<Rc<core::cell::RefCell<Follower>>>,
}

/// `$with` if the feature is on, and else `$without`.
macro_rules! if_feature {
    ($feature:literal, $with:expr, $without:expr) => {{
        #[cfg(feature = $feature)]
        let result = $with;
        #[cfg(not(feature = $feature))]
        let result = $without;
        result
    }};
}

// Spaces.

#[inlined]
impl Extensions {
    pub(super) fn has_spaces(&self) -> bool {
        if_feature!("space", !self.spaces.is_empty(), false)
    }

    pub(super) fn prefetch_surroundings<const N: usize>(
        &self,
        of_type: TypeIndex,
        indices: [u32; N],
        streams: impl Fn(usize) -> Stream,
        meet: impl Fn(AgentSlot),
    ) {
        #[cfg(feature = "space")]
        self.spaces.prefetch_surroundings(of_type, indices, streams, meet);
    }

    /// Of the positions of a type's agents, for prefetching.
    pub(super) fn position_addresses(&self, of_type: TypeIndex) -> [Addresses; 2] {
        if_feature!("space", self.spaces.addresses(of_type), Default::default())
    }
}

#[inlined]
pub(super) fn leave_spaces(state: &ModelState, slot: AgentSlot) {
    #[cfg(feature = "space")]
    state.extensions.spaces.remove_everywhere(state, slot);
}

// Processes and resources.

impl Extensions {
    pub(super) fn running_process(&self) -> Option<u32> {
        if_feature!(
            "process",
            self.executor.get().and_then(|executor| Some(executor.running()?.0)),
            None
        )
    }

    pub(super) fn name_of_running_process(&self) -> Option<String> {
        if_feature!(
            "process",
            self.executor.get().and_then(|executor| Some(executor.name(executor.running()?))),
            None
        )
    }

    /// The most that have been alive at once.
    pub(super) fn processes(&self) -> usize {
        if_feature!("process", self.executor.get().map_or(0, |executor| executor.tasks.len()), 0)
    }

    /// The requests that wait for a resource, and the processes that wait for the end of the instant
    /// or for a message.
    pub(super) fn backlog(&self) -> [usize; 2] {
        if_feature!(
            "process",
            [
                self.resources.get().map_or(0, |all| all.waiting() + all.stocks.waiters()),
                self.executor.get().map_or(0, |executor| executor.backlog())
            ],
            [0; 2]
        )
    }

    #[inlined]
    pub(super) fn prefetch(&self, entry: &Entry) {
        #[cfg(feature = "process")]
        if let Event::Process(ProcessEvent::Wake(task) | ProcessEvent::Deadline(task)) =
            Event::of(entry)
        {
            self.prefetch_process(task);
        }
    }
}

#[cfg(feature = "process")]
impl Extensions {
    #[inline(never)]
    pub fn prefetch_process(&self, task: super::TaskId) {
        self.executor.get().inspect(|executor| executor.tasks.prefetch(task));
    }

    /// Whether an entry of processes or resources still stands for something.
    pub(super) fn is_awaited(&self, entry: &Entry) -> bool {
        match Event::of(entry) {
            Event::Process(ProcessEvent::Notice(Notice::Alarm(stock))) => {
                in_place(&self.resources).stocks.at(stock).is_alarm(entry)
            }
            Event::Process(ProcessEvent::Notice(Notice::Restaff(slot))) => {
                in_place(&self.resources).is_roster_alarm(slot, entry)
            }
            Event::Process(ProcessEvent::Notice(_)) => true,
            _ => in_place(&self.executor).is_awaited(entry),
        }
    }

    pub(super) fn tenure(&self, request: Option<u32>) -> crate::engine::Tenure {
        let table = in_place(&self.resources).table.borrow();
        request.map_or(crate::engine::Tenure::Fresh, |request| table.tenure(RequestId(request)))
    }

    pub(super) fn hold(&self, request: u32, agent: AgentSlot, trigger: TriggerId) {
        in_place(&self.resources).hold(RequestId(request), agent, trigger);
    }
}

#[cfg(feature = "process")]
#[inline]
fn in_place<T>(extension: &OnceCell<Rc<T>>) -> &Rc<T> {
    extension.get().unwrap_or_else(|| unreachable!("it is made before it asks for anything"))
}

#[cfg(feature = "process")]
#[inline]
fn executor(simulation: &Simulation) -> Rc<Executor> {
    in_place(&simulation.state.extensions.executor).clone()
}

#[cfg(feature = "process")]
#[inline]
fn resources(simulation: &Simulation) -> Rc<Resources> {
    in_place(&simulation.state.extensions.resources).clone()
}

/// Gives any event that processes have taken off the agenda and could not run.
#[cfg(feature = "process")]
pub(super) fn run_event(
    simulation: &mut Box<Simulation>,
    entry: Entry,
) -> StepResult<Option<Entry>> {
    match Event::of(&entry) {
        Event::Process(ProcessEvent::Release(request)) => {
            resources(simulation).run_on_release(simulation, RequestId(request)).map(|()| None)
        }
        Event::Process(ProcessEvent::Notice(notice)) => run_notice(simulation, notice, entry),
        _ => executor(simulation).run_while_processes(simulation, entry),
    }
}

#[cfg(feature = "process")]
fn run_notice(
    simulation: &mut Box<Simulation>,
    notice: Notice,
    entry: Entry,
) -> StepResult<Option<Entry>> {
    let state = &simulation.state;
    match notice {
        Notice::Loss(request) => executor(simulation).note_loss(simulation, RequestId(request))?,
        Notice::Regain(task) => executor(simulation).note_regain(simulation, task)?,
        Notice::Offer(_) => return executor(simulation).run_while_processes(simulation, entry),
        Notice::Alarm(stock) => Stocks::sound_alarm(state, stock, &entry),
        Notice::Step => resource::take_step(state, entry.time),
        Notice::Joined(slot) => resource::make_permanent(state, slot),
        Notice::Restaff(slot) => Resources::of(state).sound_roster_alarm(state, slot, &entry),
    }
    Ok(None)
}

pub(super) fn end_instant(
    simulation: &mut Box<Simulation>,
    work: EndOfInstant,
) -> StepResult<Option<Entry>> {
    if_feature!(
        "process",
        match work {
            EndOfInstant::Wakeups => executor(simulation).resume_woken(simulation).map(|()| None),
            EndOfInstant::Deadlines =>
                executor(simulation).expire_deadline(simulation).map(|()| None),
            _ => match resources(simulation).serve(simulation)? {
                Some(wait) => executor(simulation).wake(simulation, wait).map(|()| None),
                None => Ok(None),
            },
        },
        Ok(None)
    )
}

/// A message has been put into a mailbox. Processes that wait on it look before anything else happens.
pub(super) fn note_mail(state: &ModelState, slot: AgentSlot) {
    #[cfg(feature = "process")]
    if state.agents.status(slot).has(flags::AWAITED) {
        state.agenda.enqueue_first(Event::Process(ProcessEvent::Mail(slot)));
    }
}

/// Cancels the request of a state's `seize`, or releases what it has been granted.
#[cfg(feature = "process")]
pub(super) fn withdraw(state: &ModelState, request: u32) {
    in_place(&state.extensions.resources).withdraw(state, RequestId(request));
}

/// Says whose `onAwait` has started a process.
pub(super) fn assign_awaited(state: &ModelState, key: u32, agent: AgentSlot, trigger: TriggerId) {
    #[cfg(feature = "process")]
    in_place(&state.extensions.executor).awaited.assign(key, agent, trigger);
}

pub(super) fn take_result(state: &ModelState, key: u32) -> Option<Box<dyn Any>> {
    if_feature!("process", in_place(&state.extensions.executor).awaited.take_result(key), None)
}

pub(super) fn cancel_awaited(state: &ModelState, key: u32) {
    #[cfg(feature = "process")]
    in_place(&state.extensions.executor).awaited.cancel(state, key);
}

#[cfg(feature = "process")]
pub(super) fn holds(simulation: &mut Simulation, owner: Owner) -> StepResult<bool> {
    match owner {
        Owner::Until(wait) => executor(simulation).holds(simulation, wait),
        Owner::Answer(answer) => resources(simulation).has_changed(simulation, answer),
        _ => unreachable!("the others belong to charts"),
    }
}

#[cfg(feature = "process")]
pub(super) fn fire(simulation: &mut Box<Simulation>, owner: Owner) -> StepResult {
    match owner {
        Owner::Until(wait) => executor(simulation).end_until(simulation, wait),
        Owner::Answer(answer) => {
            resources(simulation).ask_again(&simulation.state, answer);
            Ok(())
        }
        _ => unreachable!("the others belong to charts"),
    }
}

/// Ends the run, because a condition has changed unnoticed.
#[cfg(feature = "process")]
pub(super) fn report_missed(state: &ModelState, owner: Owner) -> Halt {
    match owner {
        Owner::Until(wait) => in_place(&state.extensions.executor).report_missed(state, wait),
        Owner::Answer(answer) => in_place(&state.extensions.resources).report_missed(state, answer),
        _ => unreachable!("the others belong to charts"),
    }
}

pub(super) fn reseed(state: &ModelState, salt: StreamKey) {
    #[cfg(feature = "process")]
    if let Some(executor) = state.extensions.executor.get() {
        executor.reseed(state, salt);
    }
}

pub(super) fn around_run<T>(run: impl FnOnce() -> T) -> T {
    if_feature!("process", process::without_tokio_budget(run), run())
}

/// The calendar is empty, so whatever still waits may be stuck.
pub(super) fn check_idle(state: &ModelState) -> StepResult {
    #[cfg(feature = "process")]
    process::check_idle(state);
    state.failure.check()
}

/// Ends the run, with `stop_charts` at the point where no wait is needed any more.
pub(super) fn finish(
    simulation: &mut Box<Simulation>,
    stop_charts: impl FnOnce(&mut Simulation) -> StepResult,
) -> StepResult {
    #[cfg(feature = "process")]
    let waits = process::wait_graph(&simulation.state);
    #[cfg(feature = "process")]
    {
        simulation.state.extensions.is_finishing = true;
    }
    stop_charts(simulation)?;
    #[cfg(feature = "process")]
    {
        process::check_finished(simulation, waits);
        drop_processes(simulation);
        simulation.state.extensions.is_finishing = false;
    }
    simulation.state.failure.check()
}

/// Drops what may keep the executor alive, and so be kept alive by it: processes, and items in stores.
pub(super) fn break_cycles(simulation: &mut Box<Simulation>) {
    drop_processes(simulation);
    #[cfg(feature = "process")]
    Stocks::all(&simulation.state).for_each(|stock| stock.drop_contents());
}

fn drop_processes(simulation: &mut Box<Simulation>) {
    #[cfg(feature = "process")]
    if let Some(executor) = simulation.state.extensions.executor.get().cloned() {
        executor.drop_all(simulation);
    }
}

// The replay.

/// Says whether a recording has run the model as far as it was to go.
pub(super) fn run_recorded(simulation: &mut Box<Simulation>) -> StepResult<bool> {
    #[cfg(feature = "replay")]
    if let Some(follower) = simulation.state.extensions.replay.clone() {
        return Follower::run(&follower, simulation);
    }
    Ok(false)
}

#[cold]
pub(super) fn interrupt_if_recorded(state: &ModelState) {
    #[cfg(feature = "replay")]
    if state.extensions.replay.is_some() {
        state.agenda.interrupt();
    }
}

/// The charts are about to be stopped, which is no part of the run.
pub(super) fn conclude_replay(simulation: &Simulation) {
    #[cfg(feature = "replay")]
    if let Some(follower) = &simulation.state.extensions.replay {
        follower.borrow_mut().conclude(simulation);
    }
}

// Statistics.

#[cfg(not(feature = "stats"))]
#[derive(Clone, Copy)]
pub(super) struct TypeTotals<'a>(core::convert::Infallible, core::marker::PhantomData<&'a ()>);

#[cfg(not(feature = "stats"))]
impl TypeTotals<'_> {
    pub fn record(self, _: f64, _: TraceEvent) {}
}

impl Extensions {
    /// The totals of all agents of a type, for one of their charts.
    #[inlined]
    pub(super) fn type_totals(
        &self,
        of_type: TypeIndex,
        chart: ChartIndex,
    ) -> Option<TypeTotals<'_>> {
        if_feature!(
            "stats",
            self.totals.of_type(of_type).map(|totals| totals.for_chart(chart)),
            None
        )
    }

    #[cfg(feature = "process")]
    pub fn has_totals(&self, slot: AgentSlot) -> bool {
        if_feature!("stats", self.totals.of(slot).next().is_some(), false)
    }

    pub fn has_own_totals(&self, slot: AgentSlot) -> bool {
        if_feature!("stats", self.totals.of_agent(slot).is_some(), false)
    }

    /// The model has a new chart.
    pub(super) fn record_chart(&mut self, of_type: TypeIndex, layout: &Layout) {
        #[cfg(feature = "stats")]
        self.totals.add_chart(of_type, layout);
    }
}

#[inline]
pub(super) fn record(state: &ModelState, slot: AgentSlot, event: TraceEvent) {
    #[cfg(feature = "stats")]
    for totals in state.extensions.totals.of(slot) {
        totals.for_chart(state.agents.status(slot).chart.get()).record(state.now(), event);
    }
}

pub(super) fn record_arrival(state: &ModelState, slot: AgentSlot) {
    #[cfg(feature = "stats")]
    state.extensions.totals.of(slot).for_each(|totals| totals.agents.add(state.now(), 1.0));
}

/// An agent leaves its states without exiting them.
#[inline]
pub(super) fn record_clearing(state: &ModelState, slot: AgentSlot, stays_counted: bool) {
    #[cfg(feature = "stats")]
    if state.agents.status(slot).has(flags::RECORDED | flags::OBSERVED) {
        state
            .extensions
            .totals
            .of(slot)
            .for_each(|totals| totals.record_clearing(state, slot, stays_counted));
    }
}

/// An agent is despawned, with this many messages unread.
#[inline]
pub(super) fn record_departure(state: &mut ModelState, slot: AgentSlot, unread: usize) {
    #[cfg(feature = "stats")]
    if state.agents.status(slot).has(flags::RECORDED | flags::OBSERVED) {
        let name = state.agents.name(state.agents.id(slot));
        state.extensions.totals.record_departure(state.agenda.now(), slot, unread, name);
    }
}

/// The position of an accumulator that a resource's queue feeds.
#[cfg(all(feature = "process", feature = "stats"))]
#[derive(Clone, Copy)]
pub(crate) struct QueueMeasure(pub u32);

#[cfg(all(feature = "process", feature = "stats"))]
impl QueueMeasure {
    #[inline(never)]
    pub fn feed(self, state: &ModelState, value: f64) {
        state.extensions.recorder.feed(self, state.now(), value);
    }
}
