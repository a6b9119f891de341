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

use super::task::{NO_TASK, Task, TaskState};
use crate::model::TaskId;
use crate::storage::cache::prefetch_range;

/// In bytes. One step is unlikely to touch more of a larger future.
const MOST_PREFETCHED: usize = 512;

/// The ended tasks whose closures are of one type, linked through `next_vacant`.
struct FreeList {
    of_type: TypeId,
    first: Cell<TaskId>,
}

#[derive(Default)]
pub(crate) struct Tasks {
    slots: FrozenVec<Rc<Task>>,
    free_lists: FrozenVec<Box<FreeList>>,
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
        let likely = self.free_lists.last().and_then(|list| self.take_vacant(list));
        let (task, unstarted) = likely.unwrap_or_else(|| self.find_or_add(make_body));
        unstarted.set(Some(closure));
        task.state.set(TaskState::Live);
        task
    }

    /// The first of a free list, if that is for `B`, and the place for its closure.
    #[inline(always)]
    fn take_vacant<B: 'static>(&self, list: &FreeList) -> Option<(&Task, &Cell<Option<B>>)> {
        let task = self.slots.get(list.first.get().0 as usize)?;
        let unstarted = task.unstarted()?;
        list.first.set(task.next_vacant.get());
        Some((task, unstarted))
    }

    #[inline(never)]
    fn find_or_add<B: 'static, F: Future + 'static>(
        &self,
        make_body: impl FnOnce(Rc<Task>) -> F,
    ) -> (&Task, &Cell<Option<B>>) {
        let index = self.free_list_for(TypeId::of::<B>());
        let list = &self.free_lists[index];
        if list.first.get() == NO_TASK {
            let task = Task::new::<B>(TaskId(self.slots.len() as u32), index);
            let body = Box::pin(make_body(task.clone()));
            let start = from_ref(&*body).addr();
            self.futures.borrow_mut().push(start..start + size_of::<F>().min(MOST_PREFETCHED));
            *task.body.borrow_mut() = body;
            list.first.set(self.slots.push_get(task).id);
        }
        self.take_vacant(list).unwrap_or_else(|| unreachable!("a list has one type"))
    }

    fn free_list_for(&self, of_type: TypeId) -> usize {
        self.free_lists.iter().position(|list| list.of_type == of_type).unwrap_or_else(|| {
            self.free_lists.push(Box::new(FreeList { of_type, first: Cell::new(NO_TASK) }));
            self.free_lists.len() - 1
        })
    }

    /// A task's process has ended, so another of the same type can have it.
    #[inline(always)]
    pub(super) fn vacate(&self, task: &Task) {
        debug_assert!(task.state.get() != TaskState::Ended, "a task joins its free list once");
        task.next_vacant.set(self.free_lists[task.free_list as usize].first.replace(task.id));
        task.state.set(TaskState::Ended);
    }

    /// The tasks that have ended are not used again, since their futures are about to be dropped.
    pub(super) fn forget_vacant(&self) {
        self.free_lists.iter().for_each(|list| list.first.set(NO_TASK));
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

    pub(super) fn iter(&self) -> impl Iterator<Item = &Task> {
        self.slots.iter()
    }
}
