//! Wakers, for the sake of futures that are not the model's own, such as a channel or a join.
//!
//! All processes are polled with one spare waker. Once a foreign future keeps or uses it, it becomes
//! that process's own, and a new spare is made.

use alloc::sync::Arc;
use alloc::task::Wake;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use core::task::Waker;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use crate::sim::Map;

/// One use of a waker.
pub(super) struct Ring {
    number: u64,
    /// Then its place in simulated time would be a matter of chance.
    pub is_from_another_thread: bool,
}

struct Inbox {
    home: ThreadId,
    has_any: AtomicBool,
    wakes: Mutex<Vec<Ring>>,
}

struct Doorbell {
    number: u64,
    has_rung: AtomicBool,
    inbox: Arc<Inbox>,
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        let inbox = &self.inbox;
        let wake = Ring {
            number: self.number,
            is_from_another_thread: thread::current().id() != inbox.home,
        };
        inbox
            .wakes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(wake);
        inbox.has_any.store(true, SeqCst);
        self.has_rung.store(true, SeqCst);
    }
}

pub(super) struct TaskWaker {
    pub waker: Waker,
    doorbell: Arc<Doorbell>,
}

impl TaskWaker {
    fn new(number: u64, inbox: Arc<Inbox>) -> Self {
        let has_rung = AtomicBool::new(false);
        let doorbell = Arc::new(Doorbell {
            number,
            has_rung,
            inbox,
        });
        let waker = doorbell.clone().into();
        Self { waker, doorbell }
    }

    /// A spare for a new model.
    pub fn first() -> Self {
        let inbox = Inbox {
            home: thread::current().id(),
            has_any: AtomicBool::new(false),
            wakes: Mutex::default(),
        };
        Self::new(0, Arc::new(inbox))
    }

    /// The spare that follows this one.
    pub fn next(&self) -> Self {
        Self::new(self.doorbell.number + 1, self.doorbell.inbox.clone())
    }

    /// Whether anything has kept a copy, or has used it since its process last began a step.
    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.doorbell) > 2 || self.doorbell.has_rung.load(SeqCst)
    }
}

/// The wakers of the processes that have their own.
#[derive(Default)]
pub(super) struct OwnWakers {
    by_task: Map<u32, TaskWaker>,
    tasks: Map<u64, u32>,
    inbox: Option<Arc<Inbox>>,
}

impl OwnWakers {
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    pub fn give(&mut self, task: u32, waker: TaskWaker) {
        self.inbox
            .get_or_insert_with(|| waker.doorbell.inbox.clone());
        self.tasks.insert(waker.doorbell.number, task);
        self.by_task.insert(task, waker);
    }

    /// Takes a process's waker away, until it is given again.
    pub fn take(&mut self, task: u32) -> Option<TaskWaker> {
        let waker = self.by_task.remove(&task)?;
        self.tasks.remove(&waker.doorbell.number);
        waker.doorbell.has_rung.store(false, SeqCst);
        Some(waker)
    }

    pub fn tasks(&self) -> impl Iterator<Item = u32> {
        self.by_task.keys().copied()
    }

    /// `None` if the process has ended, or nothing that it awaits has the waker any more.
    pub fn task_of(&self, ring: &Ring) -> Option<u32> {
        self.tasks.get(&ring.number).copied()
    }

    pub fn take_wakes(&self) -> Vec<Ring> {
        let inbox = self
            .inbox
            .as_ref()
            .filter(|inbox| inbox.has_any.load(SeqCst));
        inbox.map_or_else(Vec::new, |inbox| {
            inbox.has_any.store(false, SeqCst);
            core::mem::take(&mut inbox.wakes.lock().unwrap_or_else(PoisonError::into_inner))
        })
    }
}
