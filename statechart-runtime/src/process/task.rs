//! The executor's record of each process and its open waits. A new process reuses the record and the
//! memory of an ended one of its type, so in a steady state nothing is allocated.

use alloc::boxed::Box;
use alloc::rc::{Rc, Weak};
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::{Cell, RefCell};
use core::ops::Range;
use core::panic::Location;
use core::pin::Pin;
use core::ptr::from_ref;
use core::task::{Context, Waker};

use elsa::FrozenVec;

use crate::agent::random::{Stream, StreamKey};
use crate::model::{ModelState, TaskId};
use crate::storage::Map;
use crate::storage::cache::prefetch;
use crate::storage::cache::prefetch_range;

pub(super) const NO_TASK: TaskId = TaskId(u32::MAX);

/// Where a process was started, which is how errors name it.
pub(super) type Origin = &'static Location<'static>;

/// A `Pin<Box<F>>`. Boxing that again is what lets safe code get back to `F`, to use its memory anew.
pub(super) trait Body: Any {
    /// Runs a process up to its next wait, and says whether it has ended.
    fn resume(&mut self, waker: &Waker) -> bool;
}

impl<F: Future<Output = ()> + 'static> Body for Pin<Box<F>> {
    fn resume(&mut self, waker: &Waker) -> bool {
        self.as_mut().poll(&mut Context::from_waker(waker)).is_ready()
    }
}

/// That of a task that has had no process yet, or has been dropped.
impl Body for () {
    fn resume(&mut self, _: &Waker) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TaskState {
    Live,
    /// It is live, and a future from outside the model, such as a channel's, keeps its waker.
    HasOwnWaker,
    Ended,
}

/// A wait is known by its sequence number, which is never this.
pub(super) const NO_WAIT: u64 = 0;

/// By sequence number, each with any waker that a combinator has polled it with.
type Waits = Map<u64, Option<Waker>>;

pub(super) struct Task {
    pub id: TaskId,
    this: Weak<Self>,
    pub stream: Stream,
    pub body: RefCell<Box<dyn Body>>,
    pub origin: Cell<Origin>,
    pub state: Cell<TaskState>,
    /// Its open waits, as long as it has no more than one and a deadline.
    waits: [Cell<u64>; 2],
    /// Its other open waits, and all that a combinator such as `join_all` polls with its own waker.
    more_waits: RefCell<Option<Box<Waits>>>,
    has_more_waits: Cell<bool>,
    /// The free list that it joins when it ends.
    type_index: u32,
    next_vacant: Cell<TaskId>,
    /// Allocations that were requested before this sequence number may have been given away.
    pub last_handover: Cell<u64>,
    /// A sequence number before all those of this process, and after those of earlier ones in its slot.
    pub born: Cell<u64>,
    /// It may lack units that it held, so its waits have to ask whether they are held back.
    pub is_paused: Cell<bool>,
}

impl Task {
    fn new(id: TaskId, type_index: u32, origin: Origin) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            id,
            this: this.clone(),
            stream: Stream::unused(),
            body: RefCell::new(Box::new(())),
            origin: Cell::new(origin),
            state: Cell::new(TaskState::Live),
            waits: Default::default(),
            more_waits: RefCell::default(),
            has_more_waits: Cell::default(),
            type_index,
            next_vacant: Cell::new(NO_TASK),
            last_handover: Cell::default(),
            born: Cell::default(),
            is_paused: Cell::default(),
        })
    }

    #[inline(always)]
    fn shared(&self) -> Rc<Self> {
        self.this.upgrade().unwrap_or_else(|| unreachable!("it is borrowed"))
    }

    pub fn drop_body(&self) {
        self.state.set(TaskState::Ended);
        drop(self.body.replace(Box::new(())));
    }

    /// A closure or item that owns something may take an `Allocation` out of this process, which
    /// the search for deadlocks must then not count as this process's.
    #[inline(always)]
    pub fn note_handover<F>(&self, state: &ModelState, _: &F) {
        if core::mem::needs_drop::<F>() {
            self.last_handover.set(state.agenda.next_sequence().0);
        }
    }

    pub fn open_waits(&self) -> impl Iterator<Item = u64> {
        let more = self.more_waits.borrow();
        let more: Vec<_> = more.iter().flat_map(|all| all.keys().copied()).collect();
        self.waits.iter().map(Cell::get).filter(|&wait| wait != NO_WAIT).chain(more)
    }

    #[inline]
    pub fn has_waits(&self) -> bool {
        self.waits.iter().any(|wait| wait.get() != NO_WAIT) || self.has_more_waits.get()
    }

    #[inline(always)]
    pub fn is_waiting(&self, sequence: u64) -> bool {
        self.inline_slot(sequence).is_some()
            || self.has_more_waits.get()
                && self.with_more_waits(|waits| waits.contains_key(&sequence))
    }

    #[inline]
    fn inline_slot(&self, sequence: u64) -> Option<&Cell<u64>> {
        self.waits.iter().find(|wait| wait.get() == sequence)
    }

    #[inline(always)]
    pub fn add_wait(&self, sequence: u64) {
        debug_assert!(sequence != NO_WAIT && !self.is_waiting(sequence));
        match self.inline_slot(NO_WAIT) {
            Some(slot) => slot.set(sequence),
            None => _ = self.with_more_waits(|waits| waits.insert(sequence, None)),
        }
    }

    /// Removes a wait, and says whether it was open. If it has a waker, `with_waker` gets that.
    #[inline(always)]
    fn remove_wait(&self, sequence: u64, with_waker: fn(Waker)) -> bool {
        if let Some(slot) = self.inline_slot(sequence) {
            slot.set(NO_WAIT);
            return true;
        }
        self.has_more_waits.get() && self.remove_from_more_waits(sequence, with_waker)
    }

    #[cold]
    fn remove_from_more_waits(&self, sequence: u64, with_waker: fn(Waker)) -> bool {
        let wait = self.with_more_waits(|waits| waits.remove(&sequence));
        wait.map(|waker| waker.map(with_waker)).is_some()
    }

    /// Closes a wait whose event has happened. Says false if it had been cancelled.
    #[inline(always)]
    pub fn end_wait(&self, sequence: u64) -> bool {
        self.remove_wait(sequence, Waker::wake)
    }

    /// Says false if the wait was already over.
    #[inline]
    pub fn cancel_wait(&self, sequence: u64) -> bool {
        self.remove_wait(sequence, drop)
    }

    /// Has a wait polled again, if a combinator has given it a waker of its own.
    pub fn wake_combinator(&self, sequence: u64) {
        if self.has_more_waits.get() {
            let waker = self.with_more_waits(|waits| waits.get_mut(&sequence)?.take());
            waker.into_iter().for_each(Waker::wake);
        }
    }

    #[cold]
    pub fn keep_waker(&self, sequence: u64, waker: &Waker) {
        if self.cancel_wait(sequence) {
            let waker = Some(waker.clone());
            self.with_more_waits(|waits| waits.insert(sequence, waker));
        }
    }

    #[cold]
    #[inline(never)]
    fn with_more_waits<T>(&self, action: impl FnOnce(&mut Waits) -> T) -> T {
        let mut waits = self.more_waits.borrow_mut();
        let waits = waits.get_or_insert_default();
        let result = action(waits);
        self.has_more_waits.set(!waits.is_empty());
        result
    }
}

/// The ended tasks of one type of future, linked through `next_vacant`.
struct FreeList {
    id: TypeId,
    first: TaskId,
}

/// The addresses that a step of one process will touch, to prefetch without reading the task.
struct Footprint {
    body: usize,
    future: Range<usize>,
}

/// In bytes. One step is unlikely to touch more of a larger future.
const MOST_PREFETCHED: usize = 512;

#[derive(Default)]
pub(crate) struct Tasks {
    slots: FrozenVec<Rc<Task>>,
    free_lists: RefCell<Vec<FreeList>>,
    footprints: RefCell<Vec<Footprint>>,
}

impl Tasks {
    #[inline]
    pub(super) fn get(&self, id: TaskId) -> &Task {
        let task = self.slots.get(id.0 as usize);
        task.unwrap_or_else(|| unreachable!("slots are never removed"))
    }

    /// Adds a process, whose future is made from its task.
    #[inline(always)]
    pub(super) fn add<F: Future<Output = ()> + 'static>(
        &self,
        origin: Origin,
        make: impl FnOnce(Rc<Task>) -> F,
    ) -> &Task {
        let task = self.vacant_slot(TypeId::of::<F>(), origin);
        let mut body = task.body.borrow_mut();
        match (&mut **body as &mut dyn Any).downcast_mut::<Pin<Box<F>>>() {
            Some(ended) => ended.set(make(task.shared())),
            None => {
                core::hint::cold_path();
                *body = self.box_body(Box::pin(make(task.shared())));
            }
        }
        task
    }

    /// Boxes the future of a new task, and notes its addresses for prefetching.
    fn box_body<F: Future<Output = ()> + 'static>(&self, future: Pin<Box<F>>) -> Box<dyn Body> {
        let (start, body) = (from_ref(&*future).addr(), Box::new(future));
        self.footprints.borrow_mut().push(Footprint {
            body: from_ref(&*body).addr(),
            future: start..start + size_of::<F>().min(MOST_PREFETCHED),
        });
        body
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn prefetch(&self, id: TaskId) {
        if let Some(footprint) = self.footprints.borrow().get(id.0 as usize) {
            let task = from_ref(self.get(id)).addr();
            prefetch_range(task..task + size_of::<Task>());
            prefetch(footprint.body);
            prefetch_range(footprint.future.clone());
        }
    }

    #[inline(always)]
    fn vacant_slot(&self, id: TypeId, origin: Origin) -> &Task {
        let mut free_lists = self.free_lists.borrow_mut();
        // The type that is started most often tends to be met last.
        let last = free_lists.last_mut().filter(|list| list.id == id);
        last.and_then(|list| self.reuse(list, origin))
            .unwrap_or_else(|| self.find_or_add_slot(&mut free_lists, id, origin))
    }

    #[inline(always)]
    fn reuse(&self, list: &mut FreeList, origin: Origin) -> Option<&Task> {
        let task = self.slots.get(list.first.0 as usize)?;
        list.first = task.next_vacant.get();
        task.origin.set(origin);
        task.state.set(TaskState::Live);
        Some(task)
    }

    #[inline(never)]
    fn find_or_add_slot(
        &self,
        free_lists: &mut Vec<FreeList>,
        id: TypeId,
        origin: Origin,
    ) -> &Task {
        let type_index = free_lists.iter().rposition(|list| list.id == id).unwrap_or_else(|| {
            free_lists.push(FreeList { id, first: NO_TASK });
            free_lists.len() - 1
        });
        if let Some(task) = self.reuse(&mut free_lists[type_index], origin) {
            return task;
        }
        let task = Task::new(TaskId(self.slots.len() as u32), type_index as u32, origin);
        self.slots.push_get(task)
    }

    #[inline(always)]
    pub(super) fn end(&self, task: &Task) {
        debug_assert!(task.state.get() != TaskState::Ended, "a task joins its free list once");
        let first = &mut self.free_lists.borrow_mut()[task.type_index as usize].first;
        task.next_vacant.set(core::mem::replace(first, task.id));
        task.state.set(TaskState::Ended);
    }

    pub fn reseed(&self, salt: StreamKey) {
        self.iter().for_each(|task| task.stream.reseed(salt));
    }

    /// Drops every process, and any that their destructors start.
    pub fn drop_all(&self) {
        self.free_lists.take();
        self.iter().for_each(Task::drop_body);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Task> {
        self.slots.iter()
    }
}
