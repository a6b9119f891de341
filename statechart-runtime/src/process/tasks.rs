//! The records of a model's processes. A process takes the place and the memory of one of its type
//! that has ended, so in a steady state nothing is allocated.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::panic::Location;
use core::pin::Pin;

pub(super) type Origin = &'static Location<'static>;

/// A `Pin<Box<F>>`. Boxing that again is what lets safe code get back to `F`, to use its memory anew.
pub(super) trait Body: Future<Output = ()> + Unpin + Any {}

impl<F: Future<Output = ()> + 'static> Body for Pin<Box<F>> {}

pub(super) struct Task {
    /// Taken out while it is polled.
    pub body: Option<Box<dyn Body>>,
    pub origin: Origin,
    /// How many of the model's own waits it has under way.
    pub waits: u32,
    pub stage: Stage,
    /// The position of its type among the `Vacancies`.
    sort: u32,
    next_vacant: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Live,
    /// It is live, and a foreign future has got hold of its waker.
    Entangled,
    Ended,
}

/// The places in which processes of one type have ended.
struct Vacancies {
    id: TypeId,
    first: u32,
}

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Tasks {
    pub places: Vec<Task>,
    sorts: Vec<Vacancies>,
}

impl Tasks {
    /// Adds a process, and gives its key. It is made last, so that it can be built in its place.
    #[inline(always)]
    pub fn add<F: Future<Output = ()> + 'static>(
        &mut self,
        origin: Origin,
        make: impl FnOnce() -> F,
    ) -> u32 {
        let sort = self
            .sorts
            .iter_mut()
            .find(|sort| sort.id == TypeId::of::<F>());
        if let Some(Vacancies { first, .. }) = sort
            && let Some(task) = self.places.get_mut(*first as usize)
            && let Some(body) = task.body.as_deref_mut()
            && let Some(future) = (body as &mut dyn Any).downcast_mut::<Pin<Box<F>>>()
        {
            future.set(make());
            (task.origin, task.waits, task.stage) = (origin, 0, Stage::Live);
            return core::mem::replace(first, task.next_vacant);
        }
        self.add_place(TypeId::of::<F>(), origin, Box::new(Box::pin(make())))
    }

    #[inline(never)]
    fn add_place(&mut self, id: TypeId, origin: Origin, body: Box<dyn Body>) -> u32 {
        let sort = self.sorts.iter().position(|sort| sort.id == id);
        let sort = sort.unwrap_or_else(|| {
            self.sorts.push(Vacancies { id, first: NONE });
            self.sorts.len() - 1
        });
        self.places.push(Task {
            body: Some(body),
            origin,
            waits: 0,
            stage: Stage::Live,
            sort: sort as u32,
            next_vacant: NONE,
        });
        self.places.len() as u32 - 1
    }

    #[inline(always)]
    pub fn end(&mut self, key: u32) {
        let task = &mut self.places[key as usize];
        task.stage = Stage::Ended;
        task.next_vacant = core::mem::replace(&mut self.sorts[task.sort as usize].first, key);
    }

    /// Ends every process, and gives their bodies to be dropped.
    pub fn end_all(&mut self) -> Vec<Box<dyn Body>> {
        self.sorts.clear();
        let bodies = self.places.iter_mut().filter_map(|task| {
            task.stage = Stage::Ended;
            task.body.take()
        });
        bodies.collect()
    }
}
