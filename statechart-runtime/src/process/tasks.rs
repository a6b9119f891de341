//! The records of a model's processes and of their waits. Places are reused, and with them their
//! memory, so that a process costs one allocation and a wait none.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::panic::Location;
use core::pin::Pin;

use super::wake::{Inbox, TaskWaker};

pub(super) type Origin = &'static Location<'static>;
pub(super) type Body = Pin<Box<dyn Future<Output = ()>>>;

pub(super) struct Task {
    /// `None` while the place is vacant.
    pub body: Option<Body>,
    pub origin: Origin,
    /// How many of the model's own waits it has under way.
    pub waits: u32,
    pub waker: TaskWaker,
}

/// The scheduler's side of a wait that is under way.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    /// The `order` of its calendar entry, or a listener's ticket. 0 if it has neither.
    pub order: u64,
    pub task: u32,
    pub role: Role,
    pub is_ready: bool,
    /// It is polled with another waker than its process's own, as in a join of many.
    pub has_own_waker: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Vacant,
    Plain,
    Listener,
    /// Is only over when nothing else is left to happen in its instant.
    Deadline,
}

#[derive(Default)]
pub(super) struct Tasks {
    /// A process is taken out while it is polled.
    pub tasks: Vec<Option<Box<Task>>>,
    pub vacant_tasks: Vec<u32>,
    pub waiters: Vec<Waiter>,
    vacant_waiters: Vec<u32>,
}

impl Tasks {
    #[inline]
    pub fn add(&mut self, body: Body, origin: Origin, inbox: &Arc<Inbox>) -> u32 {
        let key = self
            .vacant_tasks
            .pop()
            .unwrap_or_else(|| self.add_place(origin, inbox));
        if let Some(task) = &mut self.tasks[key as usize] {
            (task.body, task.origin, task.waits) = (Some(body), origin, 0);
        }
        key
    }

    #[cold]
    fn add_place(&mut self, origin: Origin, inbox: &Arc<Inbox>) -> u32 {
        let key = self.tasks.len() as u32;
        self.tasks.push(Some(Box::new(Task {
            body: None,
            origin,
            waits: 0,
            waker: TaskWaker::new(key, inbox),
        })));
        key
    }

    /// The processes that are suspended, or have yet to start.
    pub fn live(&mut self) -> impl Iterator<Item = (u32, &mut Task)> {
        let tasks = (0..).zip(&mut self.tasks);
        tasks.filter_map(|(key, task)| {
            Some((key, task.as_deref_mut().filter(|task| task.body.is_some())?))
        })
    }

    #[inline(always)]
    pub fn add_waiter(&mut self, task: u32) -> u32 {
        let waiter = Waiter {
            order: 0,
            task,
            role: Role::Plain,
            is_ready: false,
            has_own_waker: false,
        };
        let Some(key) = self.vacant_waiters.pop() else {
            self.waiters.push(waiter);
            return self.waiters.len() as u32 - 1;
        };
        self.waiters[key as usize] = waiter;
        key
    }

    #[inline(always)]
    pub fn remove_waiter(&mut self, key: u32) -> Waiter {
        self.vacant_waiters.push(key);
        let place = &mut self.waiters[key as usize];
        let waiter = *place;
        (place.order, place.role) = (0, Role::Vacant);
        waiter
    }
}
