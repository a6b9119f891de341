//! The executor's record of each process and its open waits.

use alloc::boxed::Box;
use alloc::rc::{Rc, Weak};
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell};
use core::panic::Location;
use core::pin::Pin;
use core::task::{Context, Waker};

use crate::agent::id::AgentSlot;
use crate::agent::random::Stream;
use crate::model::{ModelState, TaskId};
use crate::resource::Requester;
use crate::storage::Map;

pub(super) const NO_TASK: TaskId = TaskId(u32::MAX);

/// Where a process was started, which is how errors name it.
pub(super) type Origin = &'static Location<'static>;

/// The future that runs a task's processes, one after another. It never ends.
pub(super) trait Body {
    /// Runs a process up to its next wait, or its end.
    fn resume(self: Pin<&mut Self>, waker: &Waker);
}

impl<F: Future> Body for F {
    fn resume(self: Pin<&mut Self>, waker: &Waker) {
        _ = self.poll(&mut Context::from_waker(waker));
    }
}

fn no_body() -> Pin<Box<dyn Body>> {
    Box::pin(core::future::pending::<()>())
}

/// A `Cell<Option<_>>` with the closure of a process that has yet to take its first step.
pub(super) trait Unstarted: Any {
    fn clear(&self);
}

impl<B: 'static> Unstarted for Cell<Option<B>> {
    fn clear(&self) {
        self.take();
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
    pub body: RefCell<Pin<Box<dyn Body>>>,
    unstarted: Box<dyn Unstarted>,
    pub origin: Cell<Origin>,
    pub state: Cell<TaskState>,
    /// Its open waits, as long as it has no more than one and a deadline.
    waits: [Cell<u64>; 2],
    /// The wait that the model has ended last, which is mostly the next to be polled.
    last_ended: Cell<u64>,
    /// Its other open waits, and all that a combinator such as `join_all` polls with its own waker.
    more_waits: RefCell<Option<Box<Waits>>>,
    has_more_waits: Cell<bool>,
    /// The free list that it joins when its process ends.
    pub free_list: u32,
    pub next_vacant: Cell<TaskId>,
    /// Allocations that were requested before this sequence number may have been given away.
    pub last_handover: Cell<u64>,
    /// A sequence number before all those of this process, and after those of earlier ones in its slot.
    pub born: Cell<u64>,
    /// The agent whose chart awaits it. The processes of one task are all awaited, or none is.
    pub awaited_by: Cell<Option<AgentSlot>>,
    /// It may lack units that it held, or a wait may have missed a pause, so its waits have to ask.
    pub is_paused: Cell<bool>,
}

impl Task {
    /// For processes whose closures are of type `B`.
    pub fn new<B: 'static>(id: TaskId, free_list: usize) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            id,
            this: this.clone(),
            stream: Stream::unused(),
            body: RefCell::new(no_body()),
            unstarted: Box::new(Cell::new(None::<B>)),
            origin: Cell::new(Location::caller()),
            state: Cell::new(TaskState::Live),
            waits: Default::default(),
            last_ended: Cell::default(),
            more_waits: RefCell::default(),
            has_more_waits: Cell::default(),
            free_list: free_list as u32,
            next_vacant: Cell::new(NO_TASK),
            last_handover: Cell::default(),
            born: Cell::default(),
            awaited_by: Cell::default(),
            is_paused: Cell::default(),
        })
    }

    pub fn shared(&self) -> Rc<Self> {
        self.this.upgrade().unwrap_or_else(|| unreachable!("it is borrowed"))
    }

    #[inline]
    pub fn requester(&self) -> Requester {
        Requester { process: self.born.get(), agent: self.awaited_by.get() }
    }

    /// Where the closure of its next process goes, if that is of its type.
    #[inline(always)]
    pub fn unstarted<B: 'static>(&self) -> Option<&Cell<Option<B>>> {
        (&*self.unstarted as &dyn Any).downcast_ref()
    }

    /// Says whether it had a process.
    pub fn drop_body(&self) -> bool {
        let was_live = self.state.replace(TaskState::Ended) != TaskState::Ended;
        self.unstarted.clear();
        drop(self.body.replace(no_body()));
        was_live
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

    /// Whether it has a process that has none of the model's waits open.
    #[inline(always)]
    pub fn is_stalled(&self) -> bool {
        let [first, second] = &self.waits;
        first.get() == NO_WAIT
            && self.state.get() != TaskState::Ended
            && second.get() == NO_WAIT
            && !self.has_more_waits.get()
    }

    #[inline(always)]
    pub fn is_waiting(&self, sequence: u64) -> bool {
        let [first, second] = &self.waits;
        first.get() == sequence
            || second.get() == sequence
            || self.has_more_waits.get()
                && self.with_more_waits(move |waits| waits.contains_key(&sequence))
    }

    /// Whether a wait that has begun has been ended.
    #[inline(always)]
    pub fn is_over(&self, sequence: u64) -> bool {
        self.last_ended.get() == sequence || {
            core::hint::cold_path();
            !self.is_waiting(sequence)
        }
    }

    /// Puts `new` in the first of its own two places that has `old`, and says whether one had.
    #[inline(always)]
    fn exchange(&self, old: u64, new: u64) -> bool {
        let [first, second] = &self.waits;
        if first.get() == old {
            first.set(new);
            return true;
        }
        core::hint::cold_path();
        let is_second = second.get() == old;
        second.update(|wait| if is_second { new } else { wait });
        is_second
    }

    #[inline(always)]
    pub fn add_wait(&self, sequence: u64) {
        debug_assert!(sequence != NO_WAIT && !self.is_waiting(sequence));
        if !self.exchange(NO_WAIT, sequence) {
            self.with_more_waits(move |waits| waits.insert(sequence, None));
        }
    }

    /// Removes a wait, and says whether it was open. If it has a waker, `with_waker` gets that.
    #[inline(always)]
    fn remove_wait(&self, sequence: u64, with_waker: fn(Waker)) -> bool {
        self.exchange(sequence, NO_WAIT)
            || self.has_more_waits.get() && self.remove_from_more_waits(sequence, with_waker)
    }

    #[cold]
    fn remove_from_more_waits(&self, sequence: u64, with_waker: fn(Waker)) -> bool {
        let wait = self.with_more_waits(|waits| waits.remove(&sequence));
        wait.map(|waker| waker.map(with_waker)).is_some()
    }

    /// Closes a wait whose event has happened. Says false if it had been cancelled.
    #[inline(always)]
    pub fn end_wait(&self, sequence: u64) -> bool {
        self.last_ended.set(sequence);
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
