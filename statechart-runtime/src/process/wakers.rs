//! Wakers, for futures from outside the model, such as a channel or a join.
//!
//! All processes are polled with one spare waker. Once such a future keeps or uses it, it becomes
//! that process's own, and a new spare is made.

use crate::model::TaskId;
use crate::storage::Map;
use alloc::sync::Arc;
use alloc::task::Wake;
use core::task::{Context, Poll, Waker};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, ThreadId};

/// One call of `wake`. It keeps the handle alive, so the handle's address stays unique.
pub(super) struct Wakeup {
    handle: Arc<WakeHandle>,
    /// Its place in simulated time would then be a matter of chance.
    pub is_from_another_thread: bool,
}

#[derive(Clone)]
struct WakeHandle {
    model_thread: ThreadId,
    wakeups: Sender<Wakeup>,
}

impl Wake for WakeHandle {
    fn wake(self: Arc<Self>) {
        let is_from_another_thread = thread::current().id() != self.model_thread;
        // This fails only once the model has been dropped.
        let _ = self.wakeups.send(Wakeup { handle: self.clone(), is_from_another_thread });
    }
}

pub(super) struct TaskWaker {
    pub waker: Waker,
    handle: Arc<WakeHandle>,
}

impl TaskWaker {
    fn new(handle: WakeHandle) -> Self {
        let handle = Arc::new(handle);
        Self { waker: handle.clone().into(), handle }
    }

    /// A new spare for the same model.
    pub fn next(&self) -> Self {
        Self::new(WakeHandle::clone(&self.handle))
    }

    pub fn address(&self) -> usize {
        self.waker.data().addr()
    }

    /// Whether anything but this struct's two fields has a copy, and so has woken the process or could.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.handle) > 2
    }
}

/// The wakers of the processes that have their own.
pub(super) struct OwnWakers {
    by_task: Map<TaskId, TaskWaker>,
    tasks: Map<*const WakeHandle, TaskId>,
    wakeups: Receiver<Wakeup>,
}

impl OwnWakers {
    pub fn with_first_spare() -> (Self, TaskWaker) {
        let (sender, wakeups) = channel();
        let spare = WakeHandle { model_thread: thread::current().id(), wakeups: sender };
        (Self { by_task: Map::default(), tasks: Map::default(), wakeups }, TaskWaker::new(spare))
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    pub fn give(&mut self, task: TaskId, waker: TaskWaker) {
        self.tasks.insert(Arc::as_ptr(&waker.handle), task);
        self.by_task.insert(task, waker);
    }

    pub fn take(&mut self, task: TaskId) -> Option<TaskWaker> {
        self.by_task.remove(&task).inspect(|own| _ = self.tasks.remove(&Arc::as_ptr(&own.handle)))
    }

    pub fn tasks(&self) -> impl Iterator<Item = TaskId> {
        self.by_task.keys().copied()
    }

    /// `None` if the process has ended.
    pub fn task_of(&self, wakeup: &Wakeup) -> Option<TaskId> {
        self.tasks.get(&Arc::as_ptr(&wakeup.handle)).copied()
    }

    pub fn next_wakeup(&self) -> Option<Wakeup> {
        self.wakeups.try_recv().ok()
    }
}

/// Runs a model outside the cooperative budget of the tokio task that it may be called from. Once
/// that is spent, tokio's channels stall until the task yields, which it cannot do during a run.
pub(crate) fn without_tokio_budget<T>(run: impl FnOnce() -> T) -> T {
    let run = core::pin::pin!(tokio::task::coop::unconstrained(async { run() }));
    match run.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("it awaits nothing"),
    }
}
