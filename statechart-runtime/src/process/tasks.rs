//! All the tasks of a model. A new process takes over the task of an ended one of its type, with its
//! future, so in a steady state nothing is allocated and only the closure is moved.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, RefCell};
use core::ops::Range;
use core::ptr::from_ref;

use elsa::FrozenVec;

use super::task::{NO_TASK, Task};
use crate::agent::random::StreamKey;
use crate::model::TaskId;
use crate::storage::cache::prefetch_range;

/// In bytes. One step is unlikely to touch more of a larger future.
const MOST_PREFETCHED: usize = 512;

#[derive(Default)]
pub(crate) struct Tasks {
    slots: FrozenVec<Rc<Task>>,
    /// The first ended task for each type of closure.
    free_lists: RefCell<Vec<(TypeId, Rc<Cell<TaskId>>)>>,
    /// The addresses of each task's future, to prefetch without reading the task.
    futures: RefCell<Vec<Range<usize>>>,
}

impl Tasks {
    #[inline]
    pub(super) fn get(&self, id: TaskId) -> &Task {
        let task = self.slots.get(id.0 as usize);
        task.unwrap_or_else(|| unreachable!("slots are never removed"))
    }

    /// Gives a closure to a task that has no process. A new task gets its future from `make_body`.
    #[inline(always)]
    pub(super) fn occupy<B: 'static, F: Future + 'static>(
        &self,
        closure: B,
        make_body: impl FnOnce(Rc<Task>) -> F,
    ) -> &Task {
        // The type that is started most often tends to be met last.
        let likely = self.free_lists.borrow().last().map_or(NO_TASK, |list| list.1.get());
        let vacant = self.slots.get(likely.0 as usize);
        let (task, unstarted) = vacant
            .and_then(|task| Some((task, task.unstarted()?)))
            .unwrap_or_else(|| self.find_or_add(make_body));
        task.first_vacant.set(task.next_vacant.get());
        unstarted.set(Some(closure));
        task
    }

    /// The first of the free list for `B`, or a new task if that is empty.
    #[inline(never)]
    fn find_or_add<B: 'static, F: Future + 'static>(
        &self,
        make_body: impl FnOnce(Rc<Task>) -> F,
    ) -> (&Task, &Cell<Option<B>>) {
        let first = self.free_list(TypeId::of::<B>());
        let task = self.slots.get(first.get().0 as usize).unwrap_or_else(|| {
            let task = Task::new::<B>(TaskId(self.slots.len() as u32), first);
            let body = Box::pin(make_body(task.clone()));
            let start = from_ref(&*body).addr();
            self.futures.borrow_mut().push(start..start + size_of::<F>().min(MOST_PREFETCHED));
            *task.body.borrow_mut() = body;
            self.slots.push_get(task)
        });
        (task, task.unstarted().unwrap_or_else(|| unreachable!("a list has one type")))
    }

    fn free_list(&self, id: TypeId) -> Rc<Cell<TaskId>> {
        let mut lists = self.free_lists.borrow_mut();
        let place = lists.iter().rposition(|list| list.0 == id).unwrap_or_else(|| {
            lists.push((id, Rc::new(Cell::new(NO_TASK))));
            lists.len() - 1
        });
        lists[place].1.clone()
    }

    /// The tasks that have ended are not used again, since their futures are about to be dropped.
    pub(super) fn forget_vacant(&self) {
        self.free_lists.take();
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn prefetch(&self, id: TaskId) {
        if let Some(future) = self.futures.borrow().get(id.0 as usize) {
            let task = from_ref(self.get(id)).addr();
            prefetch_range(task..task + size_of::<Task>());
            prefetch_range(future.clone());
        }
    }

    pub fn reseed(&self, salt: StreamKey) {
        self.iter().for_each(|task| task.stream.reseed(salt));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Task> {
        self.slots.iter()
    }
}
