//! What all of a process's waits have in common.

use alloc::boxed::Box;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use super::{Scheduler, Test};
use crate::chart::Flow;
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::{AWAITED, Core, Sim};

/// Something that has to be undone in the model when a wait or an allocation ends.
#[derive(Clone, Copy)]
pub(crate) enum Registration {
    Nothing,
    /// A calendar entry, which is left to stand for nothing.
    Entry,
    Listener(u32),
    Test(u32),
    Receiver(Who, u64),
    Request(u32),
    /// The scheduler holds a fault that the model has to hear of.
    Fault,
}

/// What a [`Wait`] waits for.
pub(crate) trait Cause: Unpin {
    type Output;
    /// Whether the registration is spent or taken over once there is an outcome.
    const USES_UP_REGISTRATION: bool = false;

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
    ) -> Result<Registration, ErrorKind>;
}

/// Something that a process can `.await`. It begins when first awaited, and dropping it cancels it.
#[must_use = "a process only waits for this when it is awaited"]
pub struct Wait<'p, C> {
    pub(super) scheduler: &'p Scheduler,
    pub(crate) cause: C,
    waiter: Option<u32>,
    registration: Registration,
}

impl<'p, C> Wait<'p, C> {
    #[inline(always)]
    pub(crate) fn new(scheduler: &'p Scheduler, cause: C) -> Self {
        Self {
            scheduler,
            cause,
            waiter: None,
            registration: Registration::Nothing,
        }
    }
}

/// Polls a wait. The implementations of `Future` are apart, so that [`Cause`] stays private.
#[inline(always)]
pub(crate) fn poll<C: Cause>(
    wait: Pin<&mut Wait<'_, C>>,
    context: &Context<'_>,
) -> Poll<C::Output> {
    let Wait {
        scheduler,
        cause,
        waiter,
        registration,
    } = wait.get_mut();
    let Some(mut sim) = scheduler.sim().filter(|sim| sim.check().is_ok()) else {
        return Poll::Pending;
    };
    let key = if let Some(key) = *waiter {
        let is_woken =
            core::mem::take(&mut scheduler.tasks.borrow_mut().waiters[key as usize].is_ready);
        if let Some(outcome) = cause.outcome(scheduler, &mut sim, is_woken) {
            *waiter = None;
            scheduler.remove_waiter(key);
            if !C::USES_UP_REGISTRATION {
                scheduler.undo(&sim.core, *registration);
            }
            return Poll::Ready(outcome);
        }
        key
    } else {
        scheduler.epoch.update(|epoch| epoch + 1);
        if let Some(outcome) = cause.outcome(scheduler, &mut sim, false) {
            return Poll::Ready(outcome);
        }
        let key = scheduler
            .tasks
            .borrow_mut()
            .add_waiter(scheduler.current.task.get());
        scheduler.current.waits.update(|waits| waits + 1);
        *waiter = Some(key);
        match cause.begin(scheduler, &sim.core, key) {
            Ok(registered) => *registration = registered,
            Err(kind) => sim.core.fail(Who::NOBODY, kind),
        }
        key
    };
    if context.waker().data().addr() != scheduler.current.waker.get() {
        scheduler.keep_waker(key, context.waker());
    }
    Poll::Pending
}

impl<C> Drop for Wait<'_, C> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(key) = self.waiter {
            self.scheduler.cancel(key, self.registration);
        }
    }
}

impl Scheduler {
    #[inline(always)]
    fn remove_waiter(&self, key: u32) {
        self.current.waits.update(|waits| waits.wrapping_sub(1));
        if self.tasks.borrow_mut().remove_waiter(key).has_own_waker {
            self.take_waker(key);
        }
    }

    #[inline(never)]
    fn cancel(&self, key: u32, registration: Registration) {
        self.remove_waiter(key);
        self.dismiss(registration);
    }

    #[cold]
    fn keep_waker(&self, key: u32, waker: &Waker) {
        self.tasks.borrow_mut().waiters[key as usize].has_own_waker = true;
        self.wakers.borrow_mut().insert(key, waker.clone());
    }

    #[cold]
    fn take_waker(&self, key: u32) -> Option<Waker> {
        self.wakers.borrow_mut().remove(&key)
    }

    /// Tells a waiter that what it waits for has happened, and runs its process.
    #[inline(always)]
    pub fn wake(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let waiter = {
            let waiter = &mut self.tasks.borrow_mut().waiters[key as usize];
            waiter.is_ready = true;
            *waiter
        };
        if waiter.has_own_waker {
            self.take_waker(key).into_iter().for_each(Waker::wake);
        }
        self.resume(sim, waiter.task)
    }

    /// Arms a condition, and gives its key here.
    pub fn add_test(&self, core: &Core, test: Test, is_polled: bool) -> u32 {
        let mut tests = self.tests.borrow_mut();
        let watch = core.watch_for_layer(tests.vacant_key() as u32, is_polled);
        tests.insert((test, Some(watch))) as u32
    }

    /// Disarms a condition, which keeps its key until it is undone.
    pub(super) fn disarm_test(&self, core: &Core, key: u32) {
        if let Some(watch) = self.tests.borrow_mut()[key as usize].1.take() {
            core.watches.borrow_mut().remove(watch);
        }
    }

    #[inline(always)]
    pub fn undo(&self, core: &Core, registration: Registration) {
        match registration {
            Registration::Nothing => {}
            Registration::Entry => core.stranded.update(|stranded| stranded + 1),
            Registration::Listener(key) => core.audience.borrow_mut().leave(key),
            Registration::Test(key) => self.remove_test(core, key),
            Registration::Receiver(who, ticket) => self.remove_receiver(core, who, ticket),
            Registration::Request(key) => self.withdraw(core, key),
            Registration::Fault => self.report_fault(core),
        }
    }

    fn remove_test(&self, core: &Core, key: u32) {
        self.disarm_test(core, key);
        // What the condition has captured is dropped only after the borrow has ended.
        let _test = self.tests.borrow_mut().remove(key as usize);
    }

    fn remove_receiver(&self, core: &Core, who: Who, ticket: u64) {
        let mut receivers = self.receivers.borrow_mut();
        receivers.remove(&(who, ticket));
        if receivers.range((who, 0)..(who, u64::MAX)).next().is_none() {
            core.status(who).lower(AWAITED);
        }
    }
}
