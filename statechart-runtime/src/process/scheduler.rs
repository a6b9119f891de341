//! What a model keeps for its processes, and how they reach the model while they run.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell, RefMut};
use core::task::Waker;

use slab::Slab;

use super::tasks::{Origin, Tasks};
use super::waiters::{Waiter, WaiterId};
use super::waits::Test;
use super::wakers::{OwnWakers, TaskWaker};
use crate::resource::Resources;
use crate::sim::agent::Who;
use crate::sim::model::{Chore, Chores, Core, ResourceLayer, Sim};
use crate::sim::pool::Pool;
use crate::sim::{ErrorKind, Map};

/// The process that is being polled.
#[derive(Default)]
pub(super) struct Current {
    pub task: Cell<u32>,
    /// Also set for a process that an error is about.
    pub origin: Cell<Option<Origin>>,
    pub waits: Cell<u32>,
    /// The address of the waker that it is polled with.
    pub waker: Cell<usize>,
}

pub(super) struct Scheduler {
    /// The model's own while processes run, and otherwise an empty stand-in.
    pub sim: RefCell<Box<Sim>>,
    is_lent: Cell<bool>,
    pub now: Cell<f64>,
    pub chores: Rc<Chores>,
    pub resources: Rc<Resources>,
    pub tasks: RefCell<Tasks>,
    pub waiters: RefCell<Pool<Waiter>>,
    pub current: Current,
    /// Changes whenever a process begins a wait or stops running.
    pub epoch: Cell<u64>,
    pub spare_waker: RefCell<TaskWaker>,
    pub own_wakers: RefCell<OwnWakers>,
    /// Of the waits that are polled with another waker than their process's, as in a join of many.
    pub wait_wakers: RefCell<Map<u32, Waker>>,
    /// Deadlines that have fallen due, and expire once their instant's grants are done.
    pub expiring: RefCell<VecDeque<WaiterId>>,
    /// The waiters on each mailbox, by when they began.
    pub receivers: RefCell<BTreeMap<(Who, u64), u32>>,
    pub tests: RefCell<Slab<Test>>,
    put_off: RefCell<Vec<Errand>>,
    has_put_off: Cell<bool>,
}

/// Something for the model that may come up while it is out of reach, as inside `with`.
pub(super) enum Errand {
    Undo(Waiter),
    Withdraw(u32),
    Fail(ErrorKind),
}

/// While this lives, processes reach the model through the scheduler. It survives a panic.
pub(super) struct Loan<'a> {
    scheduler: &'a Scheduler,
    owner: &'a mut Box<Sim>,
}

impl Drop for Loan<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let scheduler = self.scheduler;
        core::mem::swap(self.owner, &mut scheduler.sim.borrow_mut());
        scheduler.is_lent.set(false);
        scheduler.run_errands(&self.owner.core);
        scheduler.current.origin.set(None);
    }
}

impl Scheduler {
    /// The scheduler of a model, which is given one if it has none.
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core
            .layers
            .processes
            .get_or_init(|| Rc::new(Self::new(core)));
        let scheduler = (layer.clone() as Rc<dyn Any>).downcast();
        scheduler.unwrap_or_else(|_| unreachable!("there is no other layer of processes"))
    }

    #[cold]
    fn new(core: &Core) -> Self {
        let spare_waker = TaskWaker::first();
        let current = Current::default();
        current.waker.set(spare_waker.waker.data().addr());
        Self {
            sim: RefCell::new(Box::new(Sim::new(Box::new(()), 0))),
            is_lent: Cell::default(),
            now: Cell::default(),
            chores: core.chores.clone(),
            resources: Resources::of(core),
            tasks: RefCell::default(),
            waiters: RefCell::default(),
            current,
            epoch: Cell::default(),
            spare_waker: RefCell::new(spare_waker),
            own_wakers: RefCell::default(),
            wait_wakers: RefCell::default(),
            expiring: RefCell::default(),
            receivers: RefCell::default(),
            tests: RefCell::default(),
            put_off: RefCell::default(),
            has_put_off: Cell::default(),
        }
    }

    /// The model, while a process runs and is not inside `with`.
    #[inline(always)]
    pub fn sim(&self) -> Option<RefMut<'_, Box<Sim>>> {
        self.is_lent.get().then(|| self.sim.try_borrow_mut().ok())?
    }

    #[inline(always)]
    pub fn lend<'a>(&'a self, owner: &'a mut Box<Sim>) -> Loan<'a> {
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
        self.send_on(Errand::Fail(kind));
    }

    /// Ends the run because of a process that is not running.
    #[cold]
    pub fn accuse(&self, core: &Core, task: u32, text: &'static str) {
        let origin = self.tasks.borrow().places[task as usize].origin;
        self.current.origin.set(Some(origin));
        core.fail(Who::NOBODY, ErrorKind::Misuse(text));
    }

    /// Runs an errand as soon as the model is within reach.
    #[inline(always)]
    pub fn send_on(&self, errand: Errand) {
        match self.sim() {
            Some(sim) => self.run_errand(&sim.core, errand),
            None => self.put_off(errand),
        }
    }

    #[inline(always)]
    fn run_errand(&self, core: &Core, errand: Errand) {
        match errand {
            Errand::Undo(waiter) => self.undo(core, waiter),
            Errand::Withdraw(request) => self.resources.withdraw(core, request),
            Errand::Fail(kind) => core.fail(Who::NOBODY, kind),
        }
    }

    #[cold]
    fn put_off(&self, errand: Errand) {
        self.put_off.borrow_mut().push(errand);
        self.has_put_off.set(true);
        self.chores.raise(Chore::Processes);
    }

    /// Runs the errands that have been put off, and says whether there were any.
    #[inline(always)]
    pub fn run_errands(&self, core: &Core) -> bool {
        self.has_put_off.get() && self.run_put_off(core)
    }

    #[cold]
    fn run_put_off(&self, core: &Core) -> bool {
        while self.has_put_off.replace(false) {
            for errand in self.put_off.take() {
                self.run_errand(core, errand);
            }
        }
        true
    }
}
