//! Polls a model's processes, and lends them the model while it does.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell, RefMut};
use core::task::{Context, Waker};

use slab::Slab;

use super::Registration;
use super::tasks::{Body, Origin, Tasks};
use super::wake::Inbox;
use crate::chart::Flow;
use crate::resource::Resources;
use crate::sim::agent::Who;
use crate::sim::model::{Call, Core, Sim};
use crate::sim::{ErrorKind, Map};

pub(super) const STALLED: &str = "it awaits a future that is not the model's and that nothing in the \
    model can wake; wait with `p.delay`, `p.seize`, `p.receive`, `p.signal` or `p.until`";

/// A condition that the model's watches keep track of for this layer.
#[derive(Clone)]
pub(crate) enum Test {
    Until {
        waiter: u32,
        condition: Rc<dyn Fn(&mut Sim) -> bool>,
    },
    /// Holds when `should_grant` no longer says what it `said`.
    Verdict {
        request: u32,
        resource: u32,
        said: bool,
    },
}

/// The process that is being polled.
#[derive(Default)]
pub(super) struct Current {
    pub task: Cell<u32>,
    /// Also set for a process that an error is about.
    pub origin: Cell<Option<Origin>>,
    pub waits: Cell<u32>,
    /// The address of its own waker.
    pub waker: Cell<usize>,
}

/// The one [`Layer`](crate::sim::model::Layer) of a model that has processes or resources.
pub(crate) struct Scheduler {
    /// The model's own while a process runs, and otherwise an empty stand-in.
    sim: RefCell<Box<Sim>>,
    is_lent: Cell<bool>,
    now: Cell<f64>,
    wants_quiet: Rc<Cell<bool>>,
    pub(super) tasks: RefCell<Tasks>,
    pub(super) current: Current,
    /// Changes whenever a process begins a wait or stops running.
    pub epoch: Cell<u64>,
    pub(super) inbox: Arc<Inbox>,
    /// A foreign future has got hold of a waker, so the inbox has to be looked at from now on.
    pub(super) has_strangers: Cell<bool>,
    /// Of the waiters that have one of their own.
    pub(super) wakers: RefCell<Map<u32, Waker>>,
    /// Deadlines that have fallen due, and expire once their instant's grants are done.
    pub(super) expiring: RefCell<VecDeque<(u32, u64)>>,
    /// The waiters on each mailbox, by when they began.
    pub(super) receivers: RefCell<BTreeMap<(Who, u64), u32>>,
    /// Each with its key among the model's watches, until it has fired.
    pub(super) tests: RefCell<Slab<(Test, Option<u32>)>>,
    /// What was dropped while the model was out of reach.
    dropped: RefCell<Vec<Registration>>,
    has_dropped: Cell<bool>,
    fault: RefCell<Option<ErrorKind>>,
    pub resources: RefCell<Resources>,
}

/// While this lives, processes reach the model through the scheduler. It survives a panic.
struct Loan<'a> {
    scheduler: &'a Scheduler,
    owner: &'a mut Box<Sim>,
}

impl Drop for Loan<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let scheduler = self.scheduler;
        core::mem::swap(self.owner, &mut scheduler.sim.borrow_mut());
        scheduler.is_lent.set(false);
        scheduler.epoch.update(|epoch| epoch + 1);
        scheduler.clean_up(&self.owner.core);
        scheduler.current.origin.set(None);
    }
}

impl Scheduler {
    /// The scheduler of a model, which is given one if it has none.
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core
            .layer
            .get_or_init(|| Rc::new(Self::new(core.wants_quiet.clone())));
        let scheduler = (layer.clone() as Rc<dyn Any>).downcast();
        scheduler.unwrap_or_else(|_| unreachable!("there is no other layer"))
    }

    /// The scheduler of a model, if it has one.
    #[inline]
    pub fn existing(core: &Core) -> Option<&Self> {
        (core.layer.get()?.as_ref() as &dyn Any).downcast_ref()
    }

    #[cold]
    fn new(wants_quiet: Rc<Cell<bool>>) -> Self {
        Self {
            sim: RefCell::new(Box::new(Sim::new(Box::new(()), 0))),
            is_lent: Cell::default(),
            now: Cell::default(),
            wants_quiet,
            tasks: RefCell::default(),
            current: Current::default(),
            epoch: Cell::default(),
            inbox: Inbox::new(),
            has_strangers: Cell::default(),
            wakers: RefCell::default(),
            expiring: RefCell::default(),
            receivers: RefCell::default(),
            tests: RefCell::default(),
            dropped: RefCell::default(),
            has_dropped: Cell::default(),
            fault: RefCell::default(),
            resources: RefCell::default(),
        }
    }

    #[inline]
    pub(super) fn now(&self) -> f64 {
        self.now.get()
    }

    /// The model, while a process runs and is not inside `with`.
    #[inline(always)]
    pub(super) fn sim(&self) -> Option<RefMut<'_, Box<Sim>>> {
        self.is_lent.get().then(|| self.sim.try_borrow_mut().ok())?
    }

    #[inline(always)]
    fn lend<'a>(&'a self, owner: &'a mut Box<Sim>) -> Loan<'a> {
        self.now.set(owner.core.now());
        core::mem::swap(owner, &mut self.sim.borrow_mut());
        self.is_lent.set(true);
        Loan {
            scheduler: self,
            owner,
        }
    }

    /// Ends the run, as soon as the model is within reach.
    #[cold]
    pub fn fail(&self, kind: ErrorKind) {
        self.fault.borrow_mut().get_or_insert(kind);
        self.dismiss(Registration::Fault);
    }

    pub(super) fn report_fault(&self, core: &Core) {
        if let Some(kind) = self.fault.take() {
            core.fail(Who::NOBODY, kind);
        }
    }

    /// Ends the run because of a process that is not running.
    #[cold]
    pub(super) fn accuse(&self, core: &Core, task: u32, kind: ErrorKind) {
        let origin = self.tasks.borrow().tasks[task as usize]
            .as_ref()
            .map(|task| task.origin);
        self.current.origin.set(origin);
        core.fail(Who::NOBODY, kind);
    }

    pub(super) fn current_name(&self) -> Option<String> {
        let origin = self.current.origin.get()?;
        Some(format!(
            "the process started at {}:{}",
            origin.file(),
            origin.line()
        ))
    }

    /// Undoes a registration, as soon as the model is within reach.
    #[inline(always)]
    pub fn dismiss(&self, registration: Registration) {
        match self.sim() {
            Some(sim) => self.undo(&sim.core, registration),
            None => self.put_off(registration),
        }
    }

    #[cold]
    fn put_off(&self, registration: Registration) {
        self.dropped.borrow_mut().push(registration);
        self.has_dropped.set(true);
        self.wants_quiet.set(true);
    }

    /// Catches up on what was dropped while the model was out of reach, and says whether anything was.
    #[inline(always)]
    pub(super) fn clean_up(&self, core: &Core) -> bool {
        self.has_dropped.get() && self.undo_dropped(core)
    }

    #[cold]
    fn undo_dropped(&self, core: &Core) -> bool {
        self.has_dropped.set(false);
        self.dropped
            .take()
            .into_iter()
            .for_each(|registration| self.undo(core, registration));
        true
    }

    #[inline]
    pub(super) fn launch(&self, core: &Core, body: Body, origin: Origin) {
        let task = self.tasks.borrow_mut().add(body, origin, &self.inbox);
        core.enqueue(Call::Launch(task));
    }

    /// Runs a process up to its next wait, as one step.
    pub(super) fn resume(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let taken = self.tasks.borrow_mut().tasks[key as usize].take_if(|task| task.body.is_some());
        // Declared first and so dropped last: a panicking process can still reach the model.
        let loan;
        let Some(mut task) = taken else { return Ok(()) };
        let current = &self.current;
        current.task.set(key);
        current.origin.set(Some(task.origin));
        current.waits.set(task.waits);
        current.waker.set(task.waker.waker.data().addr());
        let is_allowed = sim.core.count_step(Who::NOBODY).is_ok();

        loan = self.lend(sim);
        let context = &mut Context::from_waker(&task.waker.waker);
        let body = task.body.as_mut().filter(|_| is_allowed);
        let is_done = body.is_some_and(|body| body.as_mut().poll(context).is_ready());
        if is_done {
            task.body = None;
        }
        task.waits = current.waits.get();
        if task.waker.is_kept() || self.inbox.has_any() {
            self.has_strangers.set(true);
            self.wants_quiet.set(true);
        } else if task.waits == 0 && !is_done {
            self.fail(ErrorKind::Misuse(STALLED));
        }
        drop(loan);

        let tasks = &mut *self.tasks.borrow_mut();
        tasks.tasks[key as usize].get_or_insert(task);
        if is_done {
            tasks.vacant_tasks.push(key);
        }
        sim.check()
    }

    /// Drops every process, with the model within reach of whatever their destructors do.
    pub(super) fn drop_all(&self, sim: &mut Box<Sim>) {
        let _loan = self.lend(sim);
        loop {
            let bodies: Vec<_> = self
                .tasks
                .borrow_mut()
                .live()
                .map(|(_, task)| task.body.take())
                .collect();
            if bodies.is_empty() {
                break;
            }
        }
    }
}
