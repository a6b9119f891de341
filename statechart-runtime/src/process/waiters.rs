//! The scheduler's side of the waits that are under way.

use core::task::Waker;

use super::scheduler::{Errand, Scheduler};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::model::{AWAITED, Core, Event};

#[derive(Clone, Copy, Default)]
pub(super) struct Waiter {
    /// 0 once the wait is over.
    pub ticket: u64,
    pub task: u32,
    pub registration: Registration,
}

/// The key alone may have been given to another wait since.
#[derive(Clone, Copy)]
pub(super) struct WaiterId {
    pub key: u32,
    pub ticket: u64,
}

/// What has to be undone in the model when a wait ends.
#[derive(Clone, Copy, Default)]
pub(super) enum Registration {
    #[default]
    Nothing,
    /// A calendar entry, which is left to stand for nothing.
    Entry,
    Listener(u32),
    Test(u32),
    Receiver(Who),
}

/// A process that is to take its next step.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub task: u32,
    pub has_ended_wait: bool,
}

impl Turn {
    #[inline(always)]
    pub fn of(task: u32) -> Self {
        Self {
            task,
            has_ended_wait: false,
        }
    }
}

impl Scheduler {
    #[inline(always)]
    pub fn is_waiting(&self, id: WaiterId) -> bool {
        self.waiters.borrow()[id.key].ticket == id.ticket
    }

    pub fn waiter(&self, key: u32) -> Waiter {
        self.waiters.borrow()[key]
    }

    #[inline(always)]
    fn remove_waiter(&self, key: u32) -> Waiter {
        let waiters = &mut *self.waiters.borrow_mut();
        let place = waiters.free(key);
        let waiter = *place;
        place.ticket = 0;
        waiter
    }

    /// Ends a wait whose registration is spent, because what it waits for has happened.
    #[inline(always)]
    pub fn end_wait(&self, key: u32) -> Turn {
        let task = self.remove_waiter(key).task;
        self.ring(key);
        Turn {
            task,
            has_ended_wait: true,
        }
    }

    /// Ends a wait of the process that is running.
    #[inline(never)]
    pub fn cancel(&self, id: WaiterId) {
        if self.is_waiting(id) {
            let waiter = self.remove_waiter(id.key);
            self.current.waits.update(|waits| waits.wrapping_sub(1));
            if !self.wait_wakers.borrow().is_empty() {
                self.take_waker(id.key);
            }
            self.send_on(Errand::Undo(waiter));
        }
    }

    /// Tells a combinator that has polled a wait with a waker of its own to poll it again.
    #[inline(always)]
    pub fn ring(&self, key: u32) {
        if !self.wait_wakers.borrow().is_empty() {
            self.take_waker(key).into_iter().for_each(Waker::wake);
        }
    }

    #[cold]
    pub fn keep_waker(&self, key: u32, waker: &Waker) {
        let _old = self.wait_wakers.borrow_mut().insert(key, waker.clone());
    }

    #[cold]
    fn take_waker(&self, key: u32) -> Option<Waker> {
        self.wait_wakers.borrow_mut().remove(&key)
    }

    pub fn undo(&self, core: &Core, waiter: Waiter) {
        match waiter.registration {
            Registration::Nothing => {}
            Registration::Entry => core.stranded.update(|stranded| stranded + 1),
            Registration::Listener(key) => core.audience.borrow_mut().leave(key),
            Registration::Test(key) => {
                // What the condition has captured is dropped only after the borrows have ended.
                let test = self.tests.borrow_mut().remove(key as usize);
                core.watches.borrow_mut().remove(test.watch);
            }
            Registration::Receiver(who) => {
                let mut receivers = self.receivers.borrow_mut();
                receivers.remove(&(who, waiter.ticket));
                if receivers.range((who, 0)..(who, u64::MAX)).next().is_none() {
                    core.status(who).lower(AWAITED);
                }
            }
        }
    }
}

impl WaiterId {
    /// The wait that a calendar entry ends.
    #[inline(always)]
    pub fn of(entry: &Entry) -> Self {
        Self {
            key: entry.index,
            ticket: Event::ticket_of(entry),
        }
    }
}
