//! Wakers, for the sake of futures that are not the model's own, such as a channel or a join.

use alloc::sync::Arc;
use alloc::task::Wake;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use core::task::Waker;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

/// The processes that have been woken through their wakers.
pub(super) struct Inbox {
    home: ThreadId,
    has_any: AtomicBool,
    wakes: Mutex<Vec<Woken>>,
}

#[derive(Clone, Copy)]
pub(super) struct Woken {
    pub task: u32,
    /// Then its place in simulated time would be a matter of chance.
    pub is_from_another_thread: bool,
}

impl Inbox {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            home: thread::current().id(),
            has_any: AtomicBool::new(false),
            wakes: Mutex::default(),
        })
    }

    #[inline]
    pub fn has_any(&self) -> bool {
        self.has_any.load(SeqCst)
    }

    pub fn take(&self) -> Vec<Woken> {
        self.has_any.store(false, SeqCst);
        core::mem::take(&mut self.wakes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Doorbell {
    task: u32,
    inbox: Arc<Inbox>,
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        let inbox = &self.inbox;
        let woken = Woken {
            task: self.task,
            is_from_another_thread: thread::current().id() != inbox.home,
        };
        inbox
            .wakes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(woken);
        inbox.has_any.store(true, SeqCst);
    }
}

/// The waker of one place among the processes, which each process there uses in turn.
pub(super) struct TaskWaker {
    pub waker: Waker,
    doorbell: Arc<Doorbell>,
}

impl TaskWaker {
    pub fn new(task: u32, inbox: &Arc<Inbox>) -> Self {
        let inbox = inbox.clone();
        let doorbell = Arc::new(Doorbell { task, inbox });
        Self {
            waker: doorbell.clone().into(),
            doorbell,
        }
    }

    /// Whether anything else has kept a copy, and so could wake the process.
    pub fn is_kept(&self) -> bool {
        Arc::strong_count(&self.doorbell) > 2
    }
}
