//! What a model keeps for its processes.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell};

use slab::Slab;

use super::loan::Shelf;
use super::tasks::Tasks;
use super::wait::{Registration, Sleeper};
use super::waits::{Listener, Test};
use super::wakers::{OwnWakers, TaskWaker};
use crate::resource::Resources;
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::{AWAITED, Chore, Chores, Core, ResourceLayer};

/// No process has this key.
pub(super) const NOBODY: u32 = u32::MAX;

pub(super) struct Scheduler {
    pub shelf: Shelf,
    pub now: Cell<f64>,
    pub chores: Rc<Chores>,
    pub resources: Rc<Resources>,
    pub tasks: Tasks,
    /// The process that is running, or that an error is about.
    pub acting: Cell<u32>,
    /// The address of the waker that it is polled with.
    pub waker: Cell<usize>,
    /// Changes whenever a process begins a wait or stops running.
    pub epoch: Cell<u64>,
    pub spare_waker: RefCell<TaskWaker>,
    pub own_wakers: RefCell<OwnWakers>,
    /// Deadlines that have fallen due, and expire once their instant's grants are done.
    pub expiring: RefCell<VecDeque<Sleeper>>,
    /// The processes that wait on each mailbox, by the tickets of their waits.
    pub receivers: RefCell<BTreeMap<(Who, u64), u32>>,
    pub listeners: RefCell<Slab<Listener>>,
    pub tests: RefCell<Slab<Test>>,
    /// The open delays and deadlines of infinite length, which cannot end a deadlock.
    pub endless_delays: RefCell<BTreeSet<u64>>,
    /// The running process has dropped an allocation that it never held across a wait.
    pub has_dropped_at_once: Cell<bool>,
    put_off: RefCell<Vec<Errand>>,
    pub has_put_off: Cell<bool>,
}

/// Something for the model that may come up while it is out of reach, as inside `with`.
pub(super) enum Errand {
    Undo(Registration, u64),
    Fail(ErrorKind),
}

impl Scheduler {
    /// The scheduler of a model, which is given one if it has none.
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core.layers.processes.get_or_init(|| Rc::new(Self::new(core)));
        let scheduler = (layer.clone() as Rc<dyn Any>).downcast();
        scheduler.unwrap_or_else(|_| unreachable!("there is no other layer of processes"))
    }

    pub fn existing(core: &Core) -> Option<&Self> {
        (core.layers.processes.get()?.as_ref() as &dyn Any).downcast_ref()
    }

    /// How errors name a process.
    pub fn name(&self, task: u32) -> String {
        let origin = self.tasks.get(task).origin.get();
        format!("the process started at {}:{}", origin.file(), origin.line())
    }

    #[cold]
    fn new(core: &Core) -> Self {
        let (own_wakers, spare_waker) = OwnWakers::with_first_spare();
        Self {
            shelf: Shelf::new(),
            now: Cell::default(),
            chores: core.chores.clone(),
            resources: Resources::of(core),
            tasks: Tasks::default(),
            acting: Cell::new(NOBODY),
            waker: Cell::new(spare_waker.address()),
            epoch: Cell::default(),
            spare_waker: RefCell::new(spare_waker),
            own_wakers: RefCell::new(own_wakers),
            expiring: RefCell::default(),
            receivers: RefCell::default(),
            listeners: RefCell::default(),
            tests: RefCell::default(),
            endless_delays: RefCell::default(),
            has_dropped_at_once: Cell::default(),
            put_off: RefCell::default(),
            has_put_off: Cell::default(),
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
        self.acting.set(task);
        core.fail(Who::NOBODY, ErrorKind::Misuse(text));
    }

    /// Runs an errand as soon as the model is within reach.
    #[inline(always)]
    pub fn send_on(&self, errand: Errand) {
        match self.shelf.take() {
            Some(sim) => self.run_errand(&sim.core, errand),
            None => self.put_off(errand),
        }
    }

    #[inline(always)]
    fn run_errand(&self, core: &Core, errand: Errand) {
        match errand {
            Errand::Undo(registration, ticket) => self.undo(core, registration, ticket),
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
        self.has_put_off.set(self.has_dropped_at_once.get());
        true
    }

    #[cold]
    fn forget_endless(&self, ticket: u64) {
        self.endless_delays.borrow_mut().remove(&ticket);
    }

    #[inline(always)]
    pub fn undo(&self, core: &Core, registration: Registration, ticket: u64) {
        match registration {
            Registration::Nothing => {}
            Registration::Endless => self.forget_endless(ticket),
            Registration::Entry => core.stranded.update(|stranded| stranded + 1),
            Registration::Request(key) => self.resources.withdraw(core, key),
            Registration::Listener(key) => {
                let listener = self.listeners.borrow_mut().remove(key as usize);
                core.audience.borrow_mut().leave(listener.seat);
            }
            Registration::Test(key) => {
                // What the condition has captured is dropped only after the borrows have ended.
                let test = self.tests.borrow_mut().remove(key as usize);
                core.watches.borrow_mut().remove(test.watch);
            }
            Registration::Receiver(who) => {
                let mut receivers = self.receivers.borrow_mut();
                receivers.remove(&(who, ticket));
                if receivers.range((who, 0)..(who, u64::MAX)).next().is_none() {
                    core.status(who).lower(AWAITED);
                }
            }
        }
    }
}
