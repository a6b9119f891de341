//! All of a model's processes. Each takes the place and the memory of one of its type that has
//! ended, so in a steady state nothing is allocated.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::RefCell;
use core::ops::Range;
use core::pin::Pin;
use core::ptr::from_ref;

use elsa::FrozenVec;

use super::task::{Body, Origin, Stage, Task};
use crate::sim::model::Core;
use crate::sim::prefetch::{prefetch, prefetch_range};

const NONE: u32 = u32::MAX;

/// The places in which processes of one type have ended.
struct Vacancies {
    id: TypeId,
    first: u32,
}

/// The addresses that a step of one process will touch, kept apart so that they can be read first.
struct Footprint {
    body: usize,
    future: Range<usize>,
}

/// Of a larger future, one step is unlikely to touch more.
const MOST_PREFETCHED: usize = 512;

#[derive(Default)]
pub(super) struct Tasks {
    places: FrozenVec<Box<Task>>,
    sorts: RefCell<Vec<Vacancies>>,
    footprints: RefCell<Vec<Footprint>>,
}

impl Tasks {
    #[inline(always)]
    pub fn get(&self, key: u32) -> &Task {
        let task = self.places.get(key as usize);
        task.unwrap_or_else(|| unreachable!("places are never removed"))
    }

    /// Adds a process, which is made from its key, and gives that key.
    #[inline(always)]
    pub fn add<F: Future<Output = ()> + 'static>(
        &self,
        core: &Core,
        origin: Origin,
        make: impl FnOnce(u32) -> F,
    ) -> u32 {
        let task = self.vacancy(TypeId::of::<F>(), origin);
        let mut body = task.body.borrow_mut();
        match (&mut **body as &mut dyn Any).downcast_mut::<Pin<Box<F>>>() {
            Some(ended) => ended.set(make(task.key)),
            None => *body = self.house(core, Box::pin(make(task.key))),
        }
        task.key
    }

    /// Boxes the body of a new place, and notes where its parts are.
    fn house<F: Future<Output = ()> + 'static>(
        &self,
        core: &Core,
        future: Pin<Box<F>>,
    ) -> Box<dyn Body> {
        let (start, body) = (from_ref(&*future).addr(), Box::new(future));
        self.footprints.borrow_mut().push(Footprint {
            body: from_ref(&*body).addr(),
            future: start..start + size_of::<F>().min(MOST_PREFETCHED),
        });
        core.lookahead.processes.set(self.places.len());
        body
    }

    pub fn prefetch(&self, key: u32) {
        if let Some(footprint) = self.footprints.borrow().get(key as usize) {
            let task = from_ref(self.get(key)).addr();
            prefetch_range(task..task + size_of::<Task>());
            prefetch(footprint.body);
            prefetch_range(footprint.future.clone());
        }
    }

    #[inline(always)]
    fn vacancy(&self, id: TypeId, origin: Origin) -> &Task {
        let mut sorts = self.sorts.borrow_mut();
        // The types of customers tend to come after those of the processes that start them.
        if let Some(sort) = sorts.iter_mut().rfind(|sort| sort.id == id)
            && let Some(task) = self.places.get(sort.first as usize)
        {
            sort.first = task.next_vacant.get();
            task.origin.set(origin);
            task.stage.set(Stage::Live);
            return task;
        }
        self.add_place(&mut sorts, id, origin)
    }

    #[inline(never)]
    fn add_place(&self, sorts: &mut Vec<Vacancies>, id: TypeId, origin: Origin) -> &Task {
        let sort = sorts.iter().rposition(|sort| sort.id == id).unwrap_or_else(|| {
            sorts.push(Vacancies { id, first: NONE });
            sorts.len() - 1
        });
        let task = Task::new(self.places.len() as u32, sort as u32, origin);
        self.places.push_get(Box::new(task))
    }

    #[inline(always)]
    pub fn end(&self, task: &Task) {
        let first = &mut self.sorts.borrow_mut()[task.sort as usize].first;
        task.next_vacant.set(core::mem::replace(first, task.key));
        task.stage.set(Stage::Ended);
    }

    /// Drops every process, and any that their destructors start.
    pub fn drop_all(&self) {
        self.sorts.take();
        self.iter().for_each(Task::drop_body);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Task> {
        self.places.iter()
    }
}
