//! The executor: polls one process at a time, and keeps what their open waits have registered.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use slab::Slab;

use super::awaited::AwaitedProcesses;
use super::model_cell::{Borrowed, ModelCell};
use super::pauses::{MissedPause, Pause};
use super::receivers::Receivers;
use super::task::{NO_TASK, Task, TaskState};
use super::tasks::Tasks;
use super::wakers::{OwnWakers, TaskWaker};
use crate::agent::ErrorKind;
use crate::agent::id::AgentSlot;
use crate::agent::random::StreamKey;
use crate::conditions::WatchKey;
use crate::engine::Halt;
use crate::model::{
    EndOfInstant, Event, ListenerKey, ModelState, Pending, ProcessEvent, Simulation, TaskId,
    WaitId, flags,
};
use crate::resource::{Activity, RequestId, Resources, report};
use crate::storage::Map;

pub(super) const STALLED: &str = "it awaits a future that is not the model's and that nothing in the \
    model can wake; wait with `p.delay`, `p.seize`, `p.receive`, `p.signal` or `p.until`";

const DROPPED_AT_ONCE: &str = "an allocation was dropped before its process waited again, so it was \
    never held; keep it, as in `let held = p.seize(..).await;`, or call `release()` if that is meant";

pub(super) const INSIDE_WITH: &str =
    "inside `p.with`, use its `cx`; only `p.now()` and draws also work there";

pub(crate) struct Executor {
    pub(super) model: ModelCell,
    /// A copy of the clock, which can be read while the model is borrowed.
    pub(super) now: Cell<f64>,
    pub(super) pending: Rc<Pending>,
    pub(super) resources: Rc<Resources>,
    pub tasks: Tasks,
    pub awaited: AwaitedProcesses,
    /// The process that is running, or that an error is about.
    pub(super) current: Cell<TaskId>,
    /// The address of the waker that the running process is polled with.
    pub(super) waker: Cell<usize>,
    /// Changes whenever a process begins a wait or stops running.
    pub(super) epoch: Cell<u64>,
    pub(super) spare_waker: RefCell<TaskWaker>,
    pub(super) own_wakers: RefCell<OwnWakers>,
    /// Deadlines that have fallen due, and expire once their instant's grants are done.
    pub(super) due_deadlines: RefCell<VecDeque<WaitId>>,
    pub(super) receivers: RefCell<Receivers>,
    pub(super) signal_waits: RefCell<Slab<SignalWait>>,
    pub(super) condition_waits: RefCell<Slab<ConditionWait>>,
    /// The open waits that time alone never ends, and that so cannot end a deadlock. With `true`, one
    /// waits to be pre-empted, and the others are delays and deadlines of infinite length.
    pub(super) endless_waits: RefCell<Map<u64, bool>>,
    /// The epoch in which a process last had its turn at a store or tank.
    pub(super) moved_goods_in: Cell<u64>,
    pub(super) pauses: RefCell<Map<TaskId, Pause>>,
    /// By process and wait.
    pub(super) missed_pauses: RefCell<BTreeMap<(TaskId, u64), Vec<MissedPause>>>,
    /// The processes that draw again when the model is reseeded, and how often it has been.
    pub(super) memoryless: RefCell<Vec<TaskId>>,
    pub(super) reseedings: Cell<u64>,
    /// A timeline shows when processes start and end.
    pub is_traced: Cell<bool>,
    /// The running process has dropped an allocation that it never held across a wait.
    pub(super) has_dropped_at_once: Cell<bool>,
    deferred: RefCell<Vec<DeferredOp>>,
    /// Also set with `has_dropped_at_once`, so that the end of a step tests one flag for both.
    pub(super) has_deferred: Cell<bool>,
}

/// What an open wait has registered with the model, which cancelling it has to remove.
#[derive(Clone, Copy)]
pub(super) enum Registration {
    Nothing,
    /// A calendar entry, which is left in place as a stale one.
    Delay,
    /// A delay of infinite length.
    Endless,
    Request(RequestId),
    Signal(WaitKey),
    Condition(WaitKey),
    Mailbox(AgentSlot),
    /// A store or tank that has been changed, and has yet to tell the model.
    Stock(u32),
    /// An agent that is on its way through a space.
    #[cfg(feature = "space")]
    Trip,
}

/// A key of `signal_waits` or `condition_waits`, which the model calls back with.
#[derive(Clone, Copy)]
pub(super) struct WaitKey(pub u32);

#[derive(Clone, Copy)]
pub(super) struct SignalWait {
    pub wait: WaitId,
    pub listener: ListenerKey,
}

pub(super) type Condition = Rc<dyn Fn(&mut Simulation) -> bool>;

pub(super) struct ConditionWait {
    pub condition: Condition,
    pub wait: WaitId,
    pub watch: WatchKey,
}

/// A change to the model that may have to wait, because the model is borrowed or no process runs.
pub(super) enum DeferredOp {
    Deregister(Registration, u64),
    Fail(ErrorKind),
}

impl Executor {
    /// The executor of a model, which is created on first use.
    pub fn of(state: &ModelState) -> &Rc<Self> {
        state.extensions.executor.get_or_init(|| Rc::new(Self::new(state)))
    }

    /// The process that is running, or that an error is about.
    pub fn running(&self) -> Option<TaskId> {
        Some(self.current.get()).filter(|&task| task != NO_TASK)
    }

    /// How many processes wait for the end of the instant, or for a message.
    pub fn backlog(&self) -> usize {
        self.due_deadlines.borrow().len() + self.receivers.borrow().len()
    }

    /// The processes that have not ended.
    #[cfg(any(feature = "replay", feature = "timeline"))]
    pub fn live(&self) -> impl Iterator<Item = TaskId> {
        self.tasks.iter().filter(|task| task.state.get() != TaskState::Ended).map(|task| task.id)
    }

    /// The agent whose chart awaits a process, if any does.
    #[cfg(feature = "replay")]
    pub fn waiter_for(&self, task: TaskId) -> Option<AgentSlot> {
        self.tasks.get(task).awaited_by.get()
    }

    pub fn reseed(&self, state: &ModelState, salt: StreamKey) {
        self.tasks.iter().for_each(|task| task.stream.reseed(salt));
        self.reseedings.update(|count| count + 1);
        for &task in self.memoryless.borrow().iter() {
            state.agenda.enqueue(Event::Process(ProcessEvent::Start(task)));
        }
    }

    /// Where a process was started.
    pub fn origin(&self, task: TaskId) -> String {
        let origin = self.tasks.get(task).origin.get();
        format!("{}:{}", origin.file(), origin.line())
    }

    /// How errors name a process.
    pub fn name(&self, task: TaskId) -> String {
        format!("the process started at {}", self.origin(task))
    }

    #[cold]
    fn new(state: &ModelState) -> Self {
        let (own_wakers, spare_waker) = OwnWakers::with_first_spare();
        Self {
            model: ModelCell::new(),
            now: Cell::default(),
            pending: state.agenda.pending.clone(),
            resources: Resources::of(state).clone(),
            tasks: Tasks::default(),
            awaited: AwaitedProcesses::default(),
            current: Cell::new(NO_TASK),
            waker: Cell::new(spare_waker.address()),
            epoch: Cell::default(),
            spare_waker: RefCell::new(spare_waker),
            own_wakers: RefCell::new(own_wakers),
            due_deadlines: RefCell::default(),
            receivers: RefCell::default(),
            signal_waits: RefCell::default(),
            condition_waits: RefCell::default(),
            endless_waits: RefCell::default(),
            moved_goods_in: Cell::new(u64::MAX),
            pauses: RefCell::default(),
            missed_pauses: RefCell::default(),
            memoryless: RefCell::default(),
            reseedings: Cell::default(),
            is_traced: Cell::default(),
            has_dropped_at_once: Cell::default(),
            deferred: RefCell::default(),
            has_deferred: Cell::default(),
        }
    }

    /// Ends the run, as soon as the model can be borrowed.
    #[cold]
    pub fn fail(&self, kind: ErrorKind) {
        self.submit(DeferredOp::Fail(kind));
    }

    /// Ends the run with an error that names this process.
    #[cold]
    pub fn fail_task(&self, state: &ModelState, task: TaskId, text: &'static str) -> Halt {
        self.current.set(task);
        state.fail(None, ErrorKind::Misuse(text))
    }

    /// Applies an operation as soon as the model can be borrowed.
    #[inline(always)]
    pub(super) fn submit(&self, op: DeferredOp) {
        match self.model.borrow() {
            Some(sim) => self.apply(&sim.state, op),
            None => self.defer(op),
        }
    }

    #[inline(always)]
    fn apply(&self, state: &ModelState, op: DeferredOp) {
        match op {
            DeferredOp::Deregister(what, sequence) => self.deregister(state, what, sequence),
            DeferredOp::Fail(kind) => _ = state.fail(None, kind),
        }
    }

    #[cold]
    pub(super) fn defer(&self, op: DeferredOp) {
        self.deferred.borrow_mut().push(op);
        self.has_deferred.set(true);
        self.pending.raise(EndOfInstant::Wakeups);
    }

    /// Applies the deferred operations, and says whether there were any.
    #[inline(always)]
    pub fn run_deferred(&self, state: &ModelState) -> bool {
        self.has_deferred.get() && self.drain_deferred(state)
    }

    #[cold]
    fn drain_deferred(&self, state: &ModelState) -> bool {
        while self.has_deferred.replace(false) {
            for op in self.deferred.take() {
                self.apply(state, op);
            }
        }
        self.has_deferred.set(self.has_dropped_at_once.get());
        state.agenda.mark_nothing_done();
        true
    }

    #[cold]
    fn forget_endless(&self, sequence: u64) {
        self.endless_waits.borrow_mut().remove(&sequence);
    }

    #[inline(always)]
    pub(super) fn deregister(&self, state: &ModelState, registration: Registration, sequence: u64) {
        match registration {
            Registration::Nothing => {}
            #[cfg(feature = "space")]
            Registration::Trip => _ = crate::space::halt(state, sequence),
            Registration::Endless => self.forget_endless(sequence),
            Registration::Delay => state.agenda.count_stale(1),
            Registration::Request(key) => self.resources.withdraw(state, key),
            Registration::Stock(index) => self.resources.stocks.at(index).changed(state),
            Registration::Signal(key) => {
                let waiting = self.signal_waits.borrow_mut().remove(key.0 as usize);
                state.signals.borrow_mut().stop_listening(waiting.listener);
            }
            Registration::Condition(key) => {
                // What the condition has captured is dropped only after the borrows have ended.
                let waiting = self.condition_waits.borrow_mut().remove(key.0 as usize);
                state.conditions.borrow_mut().disarm(waiting.watch);
            }
            Registration::Mailbox(slot) => {
                if !self.receivers.borrow_mut().leave(slot, sequence) {
                    state.agents.status(slot).lower(flags::AWAITED);
                }
            }
        }
    }

    /// Only now is it known whether a process that dropped an allocation at once has ended.
    #[cold]
    pub(super) fn finish_step_with_deferred(&self, state: &ModelState, task: &Task) {
        if self.has_dropped_at_once.take() && task.state.get() != TaskState::Ended {
            self.fail_task(state, task.id, DROPPED_AT_ONCE);
        }
        self.run_deferred(state);
    }

    #[inline(always)]
    pub(super) fn borrow_model(&self) -> Borrowed<'_> {
        let sim = self.model.borrow();
        sim.unwrap_or_else(|| unreachable!("whoever borrows the model puts it back"))
    }

    #[inline(always)]
    pub(super) fn note_end(&self, task: &Task) {
        if self.is_traced.get() {
            self.report_end(task.id);
        }
    }

    #[cold]
    fn report_end(&self, task: TaskId) {
        self.model.borrow().inspect(|sim| report(&sim.state, Activity::Ended(task)));
    }

    /// Ends a process where it stands, for good.
    pub(super) fn drop_process(&self, task: &Task) {
        if task.drop_body() {
            self.note_end(task);
        }
    }

    /// Runs a process up to its next wait.
    #[inline(always)]
    pub(super) fn step(&self, task: &Task, spare: &mut TaskWaker) {
        debug_assert!(self.current.get() == task.id && self.model.borrow().is_some());
        if task.state.get() != TaskState::Live {
            return self.step_with_own_waker(task, spare);
        }
        task.body.borrow_mut().as_mut().resume(&spare.waker);
        if spare.is_in_use() {
            self.give_spare_waker(task, spare);
        } else {
            self.check_stalled(task);
        }
    }

    /// Ends a step after which no future from outside the model keeps the process's waker.
    #[inline(always)]
    fn check_stalled(&self, task: &Task) {
        if task.is_stalled() {
            self.fail_task(&self.borrow_model().state, task.id, STALLED);
        }
    }

    /// The step has left a copy of the spare waker somewhere, so it becomes this process's own.
    #[cold]
    fn give_spare_waker(&self, task: &Task, spare: &mut TaskWaker) {
        let used = core::mem::replace(spare, spare.next());
        self.waker.set(spare.address());
        self.finish_step_with_waker(task, used);
    }

    #[cold]
    fn step_with_own_waker(&self, task: &Task, spare: &TaskWaker) {
        let own = self.own_wakers.borrow_mut().take(task.id);
        if let Some(own) = own.filter(|_| task.state.get() == TaskState::HasOwnWaker) {
            self.waker.set(own.address());
            task.state.set(TaskState::Live);
            task.body.borrow_mut().as_mut().resume(&own.waker);
            self.waker.set(spare.address());
            self.finish_step_with_waker(task, own);
        }
    }

    fn finish_step_with_waker(&self, task: &Task, own: TaskWaker) {
        if own.is_in_use() && task.state.get() != TaskState::Ended {
            task.state.set(TaskState::HasOwnWaker);
            self.own_wakers.borrow_mut().give(task.id, own);
        } else {
            self.check_stalled(task);
        }
        self.pending.raise(EndOfInstant::Wakeups);
    }
}
