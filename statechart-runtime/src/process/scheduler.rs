//! Keeps a model's processes, and polls them.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell, RefMut};
use core::panic::Location;
use core::pin::Pin;
use core::task::Context;

use slab::Slab;

use super::Registration;
use super::wait::Waiter;
use super::wake::{Inbox, TaskWaker};
use crate::chart::Flow;
use crate::resource::Resources;
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::{Core, Sim};

pub(super) const STALLED: &str = "it awaits a future that is not the model's and that nothing in the \
    model can wake; wait with `p.delay`, `p.seize`, `p.receive`, `p.signal` or `p.until`";

pub(super) type Origin = &'static Location<'static>;

pub(super) struct Task {
    /// `None` while it is being polled.
    future: Option<Pin<Box<dyn Future<Output = ()>>>>,
    pub origin: Origin,
    /// How many of the model's own waits it has under way.
    pub waits: u32,
}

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

/// The one [`Layer`](crate::sim::model::Layer) of a model that has processes or resources.
pub(crate) struct Scheduler {
    /// The model's own while a process runs, and otherwise an empty stand-in.
    sim: RefCell<Box<Sim>>,
    is_lent: Cell<bool>,
    now: Cell<f64>,
    pub(super) tasks: RefCell<Slab<Task>>,
    wakers: RefCell<Vec<TaskWaker>>,
    pub(super) inbox: Arc<Inbox>,
    /// The process that is being polled, or that an error is about.
    pub(super) current: Cell<Option<(u32, Origin)>>,
    /// The address of that process's own waker.
    pub(super) current_waker: Cell<usize>,
    /// Changes whenever a process begins a wait or stops running.
    pub epoch: Cell<u64>,
    pub(super) waiters: RefCell<Slab<Waiter>>,
    /// Deadlines that have fallen due, and expire once their instant's grants are done.
    pub(super) expiring: RefCell<VecDeque<(u32, u64)>>,
    /// The waiters on each mailbox, by when they began.
    pub(super) receivers: RefCell<BTreeMap<(Who, u64), u32>>,
    /// Each with its key among the model's watches.
    pub tests: RefCell<Slab<(Test, u32)>>,
    /// What was dropped while the model was out of reach.
    dropped: RefCell<Vec<Registration>>,
    fault: RefCell<Option<ErrorKind>>,
    pub resources: RefCell<Resources>,
}

/// While this lives, processes reach the model through the scheduler. It survives a panic.
struct Loan<'a> {
    scheduler: &'a Scheduler,
    owner: &'a mut Box<Sim>,
}

impl Drop for Loan<'_> {
    #[inline]
    fn drop(&mut self) {
        let scheduler = self.scheduler;
        core::mem::swap(self.owner, &mut scheduler.sim.borrow_mut());
        scheduler.is_lent.set(false);
        scheduler.epoch.update(|epoch| epoch + 1);
        scheduler.clean_up(&self.owner.core);
        scheduler.current.set(None);
    }
}

impl Scheduler {
    /// The scheduler of a model, which is given one if it has none.
    #[inline]
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core.layer.get_or_init(|| {
            core.wants_quiet.set(true);
            Rc::new(Self::new())
        });
        let scheduler = (layer.clone() as Rc<dyn Any>).downcast();
        scheduler.unwrap_or_else(|_| unreachable!("there is no other layer"))
    }

    /// The scheduler of a model, if it has one.
    #[inline]
    pub fn existing(core: &Core) -> Option<&Self> {
        (core.layer.get()?.as_ref() as &dyn Any).downcast_ref()
    }

    #[cold]
    fn new() -> Self {
        Self {
            sim: RefCell::new(Box::new(Sim::new(Box::new(()), 0))),
            is_lent: Cell::default(),
            now: Cell::default(),
            tasks: RefCell::default(),
            wakers: RefCell::default(),
            inbox: Inbox::new(),
            current: Cell::default(),
            current_waker: Cell::default(),
            epoch: Cell::default(),
            waiters: RefCell::default(),
            expiring: RefCell::default(),
            receivers: RefCell::default(),
            tests: RefCell::default(),
            dropped: RefCell::default(),
            fault: RefCell::default(),
            resources: RefCell::default(),
        }
    }

    #[inline]
    pub(super) fn now(&self) -> f64 {
        self.now.get()
    }

    /// The model, while a process runs and is not inside `with`.
    #[inline]
    pub(super) fn sim(&self) -> Option<RefMut<'_, Box<Sim>>> {
        self.sim
            .try_borrow_mut()
            .ok()
            .filter(|_| self.is_lent.get())
    }

    #[inline]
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
        self.current
            .set(self.origin_of(task).map(|origin| (task, origin)));
        core.fail(Who::NOBODY, kind);
    }

    #[inline]
    fn origin_of(&self, task: u32) -> Option<Origin> {
        Some(self.tasks.borrow().get(task as usize)?.origin)
    }

    pub(super) fn current_name(&self) -> Option<String> {
        let (_, origin) = self.current.get()?;
        Some(format!(
            "the process started at {}:{}",
            origin.file(),
            origin.line()
        ))
    }

    /// Undoes a registration, as soon as the model is within reach.
    #[inline]
    pub fn dismiss(&self, registration: Registration) {
        match self.sim() {
            Some(sim) => self.undo(&sim.core, registration),
            None => self.dropped.borrow_mut().push(registration),
        }
    }

    /// Catches up on what was dropped while the model was out of reach, and says whether anything was.
    #[inline]
    pub(super) fn clean_up(&self, core: &Core) -> bool {
        let has_any = !self.dropped.borrow().is_empty();
        if has_any {
            self.dropped
                .take()
                .into_iter()
                .for_each(|registration| self.undo(core, registration));
        }
        has_any
    }

    pub(super) fn launch(
        &self,
        core: &Core,
        future: Pin<Box<dyn Future<Output = ()>>>,
        origin: Origin,
    ) {
        let task = self.tasks.borrow_mut().insert(Task {
            future: Some(future),
            origin,
            waits: 0,
        });
        let start = self
            .waiters
            .borrow_mut()
            .insert(Waiter::start_of(task as u32));
        self.schedule(core, start as u32, core.now());
    }

    /// Runs a process up to its next wait, as one step.
    pub(super) fn resume(&self, sim: &mut Box<Sim>, task: u32) -> Flow {
        let Some(origin) = self.origin_of(task) else {
            return Ok(());
        };
        let mut wakers = self.wakers.borrow_mut();
        for new in wakers.len() as u32..=task {
            wakers.push(TaskWaker::new(new, &self.inbox));
        }
        let waker = &wakers[task as usize];
        self.current_waker.set(waker.waker.data().addr());
        self.current.set(Some((task, origin)));
        sim.core.count_step(Who::NOBODY)?;

        let loan = self.lend(sim);
        let mut future = self.tasks.borrow_mut()[task as usize].future.take();
        let context = &mut Context::from_waker(&waker.waker);
        if future
            .as_mut()
            .is_none_or(|future| future.as_mut().poll(context).is_ready())
        {
            drop(future);
            self.tasks.borrow_mut().remove(task as usize);
        } else {
            let task = &mut self.tasks.borrow_mut()[task as usize];
            task.future = future;
            if task.waits == 0 && !waker.is_kept() && !self.inbox.has_any() {
                self.fail(ErrorKind::Misuse(STALLED));
            }
        }
        drop(loan);
        sim.admit_expected();
        sim.check()
    }

    /// Drops every process, with the model within reach of whatever their destructors do.
    pub(super) fn drop_all(&self, sim: &mut Box<Sim>) {
        let _loan = self.lend(sim);
        loop {
            let tasks = self.tasks.take();
            if tasks.is_empty() {
                break;
            }
        }
    }
}
