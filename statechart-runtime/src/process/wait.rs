//! What all of a process's waits have in common.

use alloc::boxed::Box;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use super::{Scheduler, Test};
use crate::chart::Flow;
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::{AWAITED, Core, Event, Sim};

/// The scheduler's side of a wait that is under way.
pub(super) struct Waiter {
    pub task: u32,
    pub role: Role,
    is_ready: bool,
    /// The `order` of its calendar entry while it has one, and otherwise 0.
    pub order: u64,
    registration: Option<Registration>,
    /// Only if it is polled with another waker than its process's own, as in a join of many.
    waker: Option<Waker>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    /// Starts a process, and belongs to no [`Wait`].
    Start,
    /// Is only over when nothing else is left to happen in its instant.
    Deadline,
}

impl Waiter {
    #[inline]
    fn new(task: u32, role: Role) -> Self {
        Self {
            task,
            role,
            is_ready: false,
            order: 0,
            registration: None,
            waker: None,
        }
    }

    pub fn listened_at(&self, ticket: u64) -> bool {
        matches!(self.registration, Some(Registration::Listener(_, since)) if since < ticket)
    }

    #[inline]
    pub fn start_of(task: u32) -> Self {
        Self::new(task, Role::Start)
    }
}

/// Something that has to be undone in the model when a wait or an allocation ends.
#[derive(Clone, Copy)]
pub(crate) enum Registration {
    /// A calendar entry, which is left to stand for nothing.
    Entry,
    /// With the ticket of when it began.
    Listener(u32, u64),
    Test(u32),
    Receiver(Who, u64),
    Request(u32),
    /// The scheduler holds a fault that the model has to hear of.
    Fault,
}

/// What a [`Wait`] waits for.
pub(crate) trait Cause: Unpin {
    type Output;

    /// What there is to be had without waiting, or now that the waiter has been woken.
    fn outcome(
        &mut self,
        scheduler: &Scheduler,
        sim: &mut Sim,
        is_woken: bool,
    ) -> Option<Self::Output>;

    /// Arranges for `waiter` to be woken.
    fn begin(
        &mut self,
        scheduler: &Scheduler,
        core: &Core,
        waiter: u32,
    ) -> Result<Option<Registration>, ErrorKind>;

    /// Whether the outcome takes over what was registered.
    const HANDS_OVER: bool = false;
}

/// Something that a process can `.await`. It begins when first awaited, and dropping it cancels it.
#[must_use = "a process only waits for this when it is awaited"]
pub struct Wait<'p, C> {
    pub(super) scheduler: &'p Scheduler,
    pub(crate) cause: C,
    waiter: Option<u32>,
}

impl<'p, C> Wait<'p, C> {
    #[inline]
    pub(crate) fn new(scheduler: &'p Scheduler, cause: C) -> Self {
        Self {
            scheduler,
            cause,
            waiter: None,
        }
    }
}

/// Polls a wait. The implementations of `Future` are apart, so that [`Cause`] stays private.
#[inline]
pub(crate) fn poll<C: Cause>(
    wait: Pin<&mut Wait<'_, C>>,
    context: &Context<'_>,
) -> Poll<C::Output> {
    let Wait {
        scheduler,
        cause,
        waiter,
    } = wait.get_mut();
    let Some(mut sim) = scheduler.sim().filter(|sim| sim.check().is_ok()) else {
        return Poll::Pending;
    };
    let is_woken = match *waiter {
        Some(key) => core::mem::take(&mut scheduler.waiters.borrow_mut()[key as usize].is_ready),
        None => {
            scheduler.epoch.update(|epoch| epoch + 1);
            false
        }
    };
    if let Some(outcome) = cause.outcome(scheduler, &mut sim, is_woken) {
        let ended = waiter.take().and_then(|key| scheduler.remove_waiter(key));
        if let Some(registration) = ended.filter(|_| !C::HANDS_OVER) {
            scheduler.undo(&sim.core, registration);
        }
        return Poll::Ready(outcome);
    }
    let key = *waiter.get_or_insert_with(|| {
        let key = scheduler.add_waiter();
        match cause.begin(scheduler, &sim.core, key) {
            Ok(registration) => {
                scheduler.waiters.borrow_mut()[key as usize].registration = registration
            }
            Err(kind) => sim.core.fail(Who::NOBODY, kind),
        }
        key
    });
    if context.waker().data().addr() != scheduler.current_waker.get() {
        scheduler.waiters.borrow_mut()[key as usize].waker = Some(context.waker().clone());
    }
    Poll::Pending
}

impl<C> Drop for Wait<'_, C> {
    #[inline]
    fn drop(&mut self) {
        if let Some(registration) = self
            .waiter
            .and_then(|key| self.scheduler.remove_waiter(key))
        {
            self.scheduler.dismiss(registration);
        }
    }
}

impl Scheduler {
    #[inline]
    fn add_waiter(&self) -> u32 {
        let task = self.current.get().map_or(u32::MAX, |(task, _)| task);
        if let Some(task) = self.tasks.borrow_mut().get_mut(task as usize) {
            task.waits += 1;
        }
        self.waiters
            .borrow_mut()
            .insert(Waiter::new(task, Role::Plain)) as u32
    }

    #[inline]
    fn remove_waiter(&self, key: u32) -> Option<Registration> {
        let waiter = self.waiters.borrow_mut().remove(key as usize);
        if let Some(task) = self.tasks.borrow_mut().get_mut(waiter.task as usize) {
            task.waits = task.waits.saturating_sub(1);
        }
        waiter
            .registration
            .or((waiter.order != 0).then_some(Registration::Entry))
    }

    #[inline]
    pub(super) fn schedule(&self, core: &Core, waiter: u32, time: f64) {
        let entry = Event::Layer(waiter).at(time, core.ticket());
        self.waiters.borrow_mut()[waiter as usize].order = entry.order;
        core.push(entry);
    }

    /// Tells a waiter that what it waits for has happened, and runs its process.
    #[inline]
    pub fn wake(&self, sim: &mut Box<Sim>, waiter: u32) -> Flow {
        let mut waiters = self.waiters.borrow_mut();
        let Some(waiter) = waiters.get_mut(waiter as usize) else {
            return Ok(());
        };
        waiter.is_ready = true;
        let (task, waker) = (waiter.task, waiter.waker.take());
        let once = |registration: &mut Registration| matches!(registration, Registration::Test(_));
        let spent = waiter.registration.take_if(once);
        drop(waiters);
        spent
            .into_iter()
            .for_each(|registration| self.undo(&sim.core, registration));
        waker.into_iter().for_each(Waker::wake);
        self.resume(sim, task)
    }

    /// Arms a condition, and gives its key here.
    pub fn add_test(&self, core: &Core, test: Test, is_polled: bool) -> u32 {
        let mut tests = self.tests.borrow_mut();
        let watch = core.watch_for_layer(tests.vacant_key() as u32, is_polled);
        tests.insert((test, watch)) as u32
    }

    #[inline]
    pub fn undo(&self, core: &Core, registration: Registration) {
        match registration {
            Registration::Entry => core.stranded.update(|stranded| stranded + 1),
            Registration::Listener(key, _) => core.audience.borrow_mut().leave(key),
            Registration::Test(key) => {
                let (_test, watch) = self.tests.borrow_mut().remove(key as usize);
                core.watches.borrow_mut().remove(watch);
            }
            Registration::Receiver(who, ticket) => {
                let mut receivers = self.receivers.borrow_mut();
                receivers.remove(&(who, ticket));
                if receivers.range((who, 0)..(who, u64::MAX)).next().is_none() {
                    core.status(who).lower(AWAITED);
                }
            }
            Registration::Request(key) => self.withdraw(core, key),
            Registration::Fault => self.report_fault(core),
        }
    }
}
