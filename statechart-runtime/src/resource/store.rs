//! Stores: buffers of items.

use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::string::String;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

use super::order::{Rank, ServiceOrder};
use super::stock::{Access, Contents, StockId, Stocks, Trend};
use super::waiters::{Place, Side, Waiter, Waiters};
use crate::agent::{Cx, Scope, View};
use crate::model::{Model, TaskId, WaitId};

/// A buffer of items, from [`Model::add_store`]. They leave by priority, and then first in, first out.
///
/// The default value is a placeholder for a field that is set later, and using it is an error.
pub struct Store<T> {
    pub(crate) id: StockId,
    item: PhantomData<fn(T) -> T>,
}

impl<T> Clone for Store<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Store<T> {}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { id: StockId::default(), item: PhantomData }
    }
}

impl<T> PartialEq for Store<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T> Eq for Store<T> {}

impl<T> fmt::Debug for Store<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Store#{}", self.id.index)
    }
}

pub(crate) type Filter<T> = Rc<dyn Fn(&T) -> bool>;

pub(crate) enum Need<T> {
    Room,
    /// Until there are this many, it blocks those behind it.
    Items(usize),
    /// It blocks nobody. It has refused the items up to this sequence number.
    Match(Filter<T>, Cell<u64>),
}

pub(crate) struct Items<T> {
    /// With capacity 0, the items are those that waiting puts hold out, each with its put's rank.
    pub capacity: usize,
    pub reserved: usize,
    items: ServiceOrder<T>,
    newest: u64,
    /// The waiting puts whose item has been handed over.
    handed_over: VecDeque<Rank>,
}

impl<T> Items<T> {
    /// How many could be taken.
    #[inline]
    pub fn available(&self) -> usize {
        self.items.len()
    }

    fn len(&self) -> usize {
        self.items.len().min(self.capacity)
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.items.len() + self.reserved < self.capacity
    }

    #[inline(always)]
    pub fn insert(&mut self, rank: Rank, item: T) {
        self.items.insert(rank, item);
        self.newest = rank.sequence();
    }

    /// Holds an item out for a direct hand-over. After a pause it comes back with its old rank, and
    /// so is older than items that have been refused since.
    pub fn hold_out(&mut self, rank: Rank, item: T, waiters: &Waiters<Need<T>>) {
        self.items.insert_any(rank, item);
        if rank.sequence() > self.newest {
            self.newest = rank.sequence();
            return;
        }
        for getter in waiters.lines.iter().flat_map(ServiceOrder::iter) {
            if let Need::Match(_, refused) = &getter.need {
                refused.set(refused.get().min(rank.sequence() - 1));
            }
        }
    }

    pub fn has(&self, rank: Rank) -> bool {
        self.items.contains(rank)
    }

    /// Takes an item out without handing it over.
    pub fn withdraw(&mut self, rank: Rank) -> Option<T> {
        self.items.remove(rank)
    }

    #[inline(always)]
    fn hand_over(&mut self, rank: Rank, item: T) -> T {
        if self.capacity == 0 {
            core::hint::cold_path();
            self.handed_over.push_back(rank);
        }
        item
    }

    #[inline(always)]
    pub fn take_first(&mut self) -> Option<T> {
        let (rank, item) = self.items.pop_first()?;
        Some(self.hand_over(rank, item))
    }

    pub fn take_match(
        &mut self,
        filter: &dyn Fn(&T) -> bool,
        getter: TaskId,
        waiters: &Waiters<Need<T>>,
    ) -> Option<T> {
        let rank = self.find(filter, 0, getter, waiters)?;
        self.items.remove(rank).map(|item| self.hand_over(rank, item))
    }

    /// The first waiting get that the items are kept for, if there are any items.
    #[inline]
    fn first_claimant<'a>(
        &self,
        waiters: &'a Waiters<Need<T>>,
    ) -> Option<(Rank, &'a Waiter<Need<T>>)> {
        let ([_, getters], mut from) = (&waiters.lines, Rank::FRONT);
        while self.available() > 0 {
            let (rank, getter) = getters.first_from(from)?;
            match &getter.need {
                Need::Match(filter, refused)
                    if refused.get() == self.newest
                        || self
                            .find(&**filter, refused.get(), getter.wait.task, waiters)
                            .is_none() =>
                {
                    refused.set(self.newest)
                }
                _ => return Some((rank, getter)),
            }
            from = rank.next();
        }
        None
    }

    /// The first match among the items that came after the sequence number `refused`. A process
    /// is not handed what it holds out itself.
    fn find(
        &self,
        filter: &dyn Fn(&T) -> bool,
        refused: u64,
        getter: TaskId,
        waiters: &Waiters<Need<T>>,
    ) -> Option<Rank> {
        let putter = |rank| waiters.lines[0].first_from(rank).map(|(_, one)| one.wait.task);
        let is_own = |rank| self.capacity == 0 && putter(rank) == Some(getter);
        let mut from = Rank::FRONT;
        loop {
            let (rank, item) = self.items.first_from(from)?;
            if rank.sequence() > refused && !is_own(rank) && filter(item) {
                return Some(rank);
            }
            from = rank.with_sequence(refused.max(rank.sequence()) + 1);
        }
    }
}

impl<T: 'static> Contents for Items<T> {
    type Need = Need<T>;

    fn first_ready(&mut self, waiters: &Waiters<Need<T>>, _: f64) -> Option<(Place, WaitId)> {
        let [putters, _] = &waiters.lines;
        while let Some(rank) = self.handed_over.pop_front() {
            if let Some((_, putter)) = putters.first_from(rank).filter(|found| found.0 == rank) {
                return Some(((Side::Put, rank), putter.wait));
            }
        }
        if let Some((rank, Waiter { wait, need })) = self.first_claimant(waiters)
            && !matches!(need, Need::Items(count) if *count > self.available())
        {
            return Some(((Side::Get, rank), *wait));
        }
        let (place, putter) = waiters.first(Side::Put).filter(|_| self.has_room())?;
        Some((place, putter.wait))
    }

    #[inline(always)]
    fn may_allow(&self, waiters: &Waiters<Need<T>>) -> bool {
        !waiters.is_clear(Side::Get) && self.available() > 0
            || !waiters.is_clear(Side::Put) && self.has_room()
    }

    #[inline(always)]
    fn has_served_waiter(&self) -> bool {
        !self.handed_over.is_empty()
    }

    #[inline(always)]
    fn is_direct(&self) -> bool {
        self.capacity == 0
    }

    fn take_all(&mut self) -> impl Sized + use<T> {
        core::mem::take(&mut self.items)
    }

    fn trend(&self, _: f64) -> Trend {
        let bound = if self.capacity == usize::MAX { f64::INFINITY } else { self.capacity as f64 };
        Trend { level: self.len() as f64, slope: 0.0, bound }
    }
}

/// What a store holds now.
pub struct StoreView<'a, T: 'static>(Access<'a, Items<T>>);

impl<T> StoreView<'_, T> {
    /// How many items it holds.
    pub fn len(&self) -> usize {
        self.0.read(|stock, _| stock.contents.len())
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it has no room that is not reserved.
    pub fn is_full(&self) -> bool {
        self.0.read(|stock, _| !stock.contents.has_room())
    }

    /// The most that it can hold, if there is a limit.
    pub fn capacity(&self) -> Option<usize> {
        self.0.read(|stock, _| Some(stock.contents.capacity).filter(|&most| most < usize::MAX))
    }

    /// How many of its items pass a test.
    pub fn count(&self, mut test: impl FnMut(&T) -> bool) -> usize {
        self.0.read(|stock, _| {
            let held = stock.contents.items.iter().take(stock.contents.len());
            held.filter(|item| test(item)).count()
        })
    }
}

/// A [`StoreView`] that can also put and get without waiting.
pub struct StoreControl<'a, T: 'static>(StoreView<'a, T>);

impl<'a, T> Deref for StoreControl<'a, T> {
    type Target = StoreView<'a, T>;

    fn deref(&self) -> &StoreView<'a, T> {
        &self.0
    }
}

impl<T> StoreControl<'_, T> {
    /// How many items could be taken, those held out for a hand-over included.
    pub(crate) fn available(&self) -> usize {
        self.0.0.read(|stock, _| stock.contents.available())
    }

    /// Puts an item in.
    ///
    /// # Errors
    /// Gives the item back if there is no room, or others wait to put.
    pub fn try_put(&self, item: T) -> Result<(), T> {
        let mut item = Some(item);
        self.0.0.change(|stock, _| {
            let may_put = stock.waiters.is_clear(Side::Put) && stock.contents.has_room();
            if let Some(item) = item.take_if(|_| may_put) {
                let rank = stock.next_rank(0);
                stock.contents.insert(rank, item);
                stock.count(Side::Put, 0.0);
            }
        });
        item.map_or(Ok(()), Err)
    }

    /// Takes the first item, unless there is none or others wait to get. A `get_if` that has no
    /// match does not count.
    pub fn try_get(&self) -> Option<T> {
        self.0.0.change(|stock, _| {
            let is_free = stock.contents.first_claimant(&stock.waiters).is_none();
            let item = is_free.then(|| stock.contents.take_first())??;
            stock.count(Side::Get, 0.0);
            Some(item)
        })?
    }
}

impl<W: 'static> Model<W> {
    /// Adds an empty store for this many items, or with `None` for any number. With capacity 0, a
    /// put waits until a get takes its item directly.
    pub fn add_store<T: 'static>(
        &mut self,
        name: impl Into<String>,
        capacity: impl Into<Option<usize>>,
    ) -> Store<T> {
        let items = Items::<T> {
            capacity: capacity.into().unwrap_or(usize::MAX),
            reserved: 0,
            items: ServiceOrder::default(),
            newest: 0,
            handed_over: VecDeque::new(),
        };
        Store { id: Stocks::add(&self.sim.state, name.into(), items), item: PhantomData }
    }

    /// A store, to read or to stock.
    pub fn store<T>(&self, store: Store<T>) -> StoreControl<'_, T> {
        StoreControl(StoreView(Access::in_model(&self.sim.state, store.id)))
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A store, to read, or to put and get without waiting.
    pub fn store<T>(&self, store: Store<T>) -> StoreControl<'a, T> {
        StoreControl(StoreView(Access::in_context(&self.backend, store.id)))
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A store, to read.
    pub fn store<T>(&self, store: Store<T>) -> StoreView<'a, T> {
        StoreView(Access::in_context(&self.backend, store.id).noted())
    }
}
