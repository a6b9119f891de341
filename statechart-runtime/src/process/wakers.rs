//! Wakers, for the sake of futures that are not the model's own, such as a channel or a join.
//!
//! All processes are polled with one spare waker. Once a foreign future keeps or uses it, it becomes
//! that process's own, and a new spare is made.

use alloc::sync::{Arc, Weak};
use alloc::task::Wake;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use core::task::Waker;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use crate::sim::Map;

/// One use of a waker, which counts as a copy of it.
pub(super) struct Ring {
    doorbell: Arc<Doorbell>,
    /// Then its place in simulated time would be a matter of chance.
    pub is_from_another_thread: bool,
}

struct Inbox {
    home: ThreadId,
    has_any: AtomicBool,
    rings: Mutex<Vec<Ring>>,
}

struct Doorbell {
    number: u64,
    inbox: Weak<Inbox>,
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        if let Some(inbox) = self.inbox.upgrade() {
            let ring = Ring {
                doorbell: self,
                is_from_another_thread: thread::current().id() != inbox.home,
            };
            inbox.rings.lock().unwrap_or_else(PoisonError::into_inner).push(ring);
            inbox.has_any.store(true, SeqCst);
        }
    }
}

pub(super) struct TaskWaker {
    pub waker: Waker,
    doorbell: Arc<Doorbell>,
}

impl TaskWaker {
    fn new(number: u64, inbox: Weak<Inbox>) -> Self {
        let doorbell = Arc::new(Doorbell { number, inbox });
        let waker = doorbell.clone().into();
        Self { waker, doorbell }
    }

    /// The spare that follows this one.
    pub fn next(&self) -> Self {
        Self::new(self.doorbell.number + 1, self.doorbell.inbox.clone())
    }

    pub fn address(&self) -> usize {
        self.waker.data().addr()
    }

    /// Whether anything else has a copy, and so has woken the process or could.
    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.doorbell) > 2
    }
}

/// The wakers of the processes that have their own.
pub(super) struct OwnWakers {
    by_task: Map<u32, TaskWaker>,
    /// By the numbers of their wakers.
    tasks: Map<u64, u32>,
    inbox: Arc<Inbox>,
}

impl OwnWakers {
    pub fn with_first_spare() -> (Self, TaskWaker) {
        let inbox = Arc::new(Inbox {
            home: thread::current().id(),
            has_any: AtomicBool::new(false),
            rings: Mutex::default(),
        });
        let spare = TaskWaker::new(0, Arc::downgrade(&inbox));
        let (by_task, tasks) = Default::default();
        (Self { by_task, tasks, inbox }, spare)
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    pub fn give(&mut self, task: u32, waker: TaskWaker) {
        self.tasks.insert(waker.doorbell.number, task);
        self.by_task.insert(task, waker);
    }

    pub fn take(&mut self, task: u32) -> Option<TaskWaker> {
        let waker = self.by_task.remove(&task)?;
        self.tasks.remove(&waker.doorbell.number);
        Some(waker)
    }

    pub fn tasks(&self) -> impl Iterator<Item = u32> {
        self.by_task.keys().copied()
    }

    /// `None` if the process has ended.
    pub fn task_of(&self, ring: Ring) -> Option<u32> {
        self.tasks.get(&ring.doorbell.number).copied()
    }

    pub fn take_rings(&self) -> Vec<Ring> {
        if !self.inbox.has_any.load(SeqCst) {
            return Vec::new();
        }
        self.inbox.has_any.store(false, SeqCst);
        core::mem::take(&mut self.inbox.rings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
