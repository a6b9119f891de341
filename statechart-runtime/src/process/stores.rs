//! What a process does with a store.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::cell::RefMut;
use core::marker::PhantomData;

use super::causes::{Unpaused, within};
use super::executor::Executor;
use super::turns::{Operation, Turn, Visit, awaitable, turn};
use super::{Process, Wait};
use crate::agent::ErrorKind;
use crate::chart::IntoDelay;
use crate::model::TaskId;
use crate::resource::{Filter, Items, Need, Rank, Side, Stock, StockId, Store};

impl<W: 'static> Process<W> {
    #[inline(always)]
    pub(super) fn turn<O: Operation>(&self, stock: StockId, operation: O) -> Wait<'_, Turn<'_, O>> {
        self.wait(turn(&self.handle.executor, stock, operation))
    }

    /// Waits for room in a store, and puts an item in. Cancelling the wait drops the item.
    #[inline(always)]
    pub fn put<T: 'static>(&self, store: Store<T>, item: T) -> Wait<'_, Turn<'_, Put<T>>> {
        self.put_out_of(store, Some(item))
    }

    /// As [`put`](Self::put), but if the wait is cancelled the item is still in `item`.
    /// That must not be `None`.
    pub fn put_from<'a, T: 'static>(
        &self,
        store: Store<T>,
        item: &'a mut Option<T>,
    ) -> Wait<'_, Turn<'_, Put<T, &'a mut Option<T>>>> {
        self.put_out_of(store, item)
    }

    #[inline(always)]
    fn put_out_of<T: 'static, S: BorrowMut<Option<T>>>(
        &self,
        store: Store<T>,
        item: S,
    ) -> Wait<'_, Turn<'_, Put<T, S>>> {
        if core::mem::needs_drop::<T>()
            && let Some(sim) = self.handle.executor.model.borrow()
        {
            self.handle.task.note_handover(&sim.state, item.borrow());
        }
        self.turn(store.id, Put { item, held_out: None, item_type: PhantomData })
    }

    /// Waits for the first item of a store, and takes it.
    #[inline(always)]
    pub fn get<T: 'static>(&self, store: Store<T>) -> Wait<'_, Turn<'_, Get<T>>> {
        self.turn(store.id, Get(PhantomData))
    }

    /// Waits for the first item that is `wanted`, and takes it. Until there is one it blocks nobody.
    /// An item that has been refused is not asked about again.
    pub fn get_if<T: 'static>(
        &self,
        store: Store<T>,
        wanted: impl Fn(&T) -> bool + 'static,
    ) -> Wait<'_, Turn<'_, GetIf<T>>> {
        self.turn(store.id, GetIf(Rc::new(wanted)))
    }

    /// Waits until a store has `most` items, or until `limit` has passed since it first had any for
    /// this wait, and takes up to `most`. Until then they stay in the store, and later gets wait.
    pub async fn get_batch<T: 'static>(
        &self,
        store: Store<T>,
        most: usize,
        limit: impl IntoDelay,
    ) -> Vec<T> {
        let limit = limit.into_delay();
        let is_endless = matches!(limit, crate::Delay::Never | crate::Delay::Units(f64::INFINITY));
        let mut visit = None;
        let batch = |visit: Option<Visit>, least, takes| {
            let operation = Batch::<T> { least, most, takes, is_endless, item: PhantomData };
            let mut wait = self.turn(store.id, operation);
            wait.cause.visit = visit.unwrap_or(wait.cause.visit);
            wait
        };
        loop {
            visit = Some(batch(visit, 1, false).await.1);
            let whole = batch(visit, most, true);
            if let Some((items, _)) = within(&self.handle, limit, whole).await {
                return items;
            }
            self.wait(Unpaused).await;
            // Another get may have taken the items that the limit was counted from.
            if self.with(|cx| cx.store(store).available() > 0) {
                return batch(visit, 1, true).await.0;
            }
        }
    }

    /// Waits for room for one item in a store, and keeps it for an item that is yet to come.
    pub fn reserve<T: 'static>(&self, store: Store<T>) -> Wait<'_, Turn<'_, Reserve<T>>> {
        self.turn(store.id, Reserve { executor: self.handle.executor.clone(), store })
    }
}

/// Of [`Process::put`].
pub struct Put<T: 'static, S: BorrowMut<Option<T>> = Option<T>> {
    item: S,
    /// The item's rank in the store, while it is held out for a direct hand-over.
    held_out: Option<Rank>,
    item_type: PhantomData<T>,
}

impl<T, S: BorrowMut<Option<T>>> Operation for Put<T, S> {
    type Contents = Items<T>;
    type Output = ();

    fn side(&self) -> Side {
        Side::Put
    }

    #[inline]
    fn check(&self, _: &Stock<Items<T>>) -> Result<(), ErrorKind> {
        if self.item.borrow().is_some() {
            return Ok(());
        }
        Err(ErrorKind::Misuse("`put_from` is given `None`, so it has no item to put"))
    }

    fn need(&self, _: &Items<T>) -> Need<T> {
        Need::Room
    }

    #[inline(always)]
    fn attempt(&mut self, stock: &mut Stock<Items<T>>, visit: Visit) -> Option<()> {
        if stock.contents.has_room() {
            let rank = stock.next_rank(visit.priority);
            stock.contents.insert(rank, self.item.borrow_mut().take()?);
        } else if !self.is_done(stock) {
            return None;
        }
        stock.count(Side::Put, visit.now - visit.since);
        Some(())
    }

    fn has_joined(&mut self, stock: &mut Stock<Items<T>>, rank: Rank) {
        let Stock { contents, waiters, .. } = stock;
        if let Some(item) = self.item.borrow_mut().take_if(|_| contents.capacity == 0) {
            contents.hold_out(rank, item, waiters);
            self.held_out = Some(rank);
        }
    }

    /// Takes back the item that is held out, unless it has been handed over.
    fn has_left(&mut self, stock: &mut Stock<Items<T>>) {
        if let Some(rank) = self.held_out.take() {
            *self.item.borrow_mut() = stock.contents.withdraw(rank);
        }
    }

    fn is_done(&self, stock: &Stock<Items<T>>) -> bool {
        self.held_out.is_some_and(|rank| !stock.contents.has(rank))
    }
}

awaitable!([T, S: BorrowMut<Option<T>>] Put<T, S> => ());

/// Of [`Process::get`].
pub struct Get<T>(PhantomData<T>);

impl<T: 'static> Operation for Get<T> {
    type Contents = Items<T>;
    type Output = T;

    fn side(&self) -> Side {
        Side::Get
    }

    /// In a direct hand-over it has to pass over its own process's items.
    fn need(&self, items: &Items<T>) -> Need<T> {
        if items.capacity > 0 { Need::Items(1) } else { Need::Match(Rc::new(|_| true), 0.into()) }
    }

    #[inline(always)]
    fn attempt(&mut self, stock: &mut Stock<Items<T>>, visit: Visit) -> Option<T> {
        let item = if stock.contents.capacity > 0 {
            stock.contents.take_first()
        } else {
            take_match(stock, &|_| true, visit.task)
        }?;
        stock.count(Side::Get, visit.now - visit.since);
        Some(item)
    }
}

awaitable!([T: 'static] Get<T> => T);

/// Of [`Process::get_if`].
pub struct GetIf<T>(Filter<T>);

impl<T: 'static> Operation for GetIf<T> {
    type Contents = Items<T>;
    type Output = T;

    fn side(&self) -> Side {
        Side::Get
    }

    fn need(&self, _: &Items<T>) -> Need<T> {
        Need::Match(self.0.clone(), 0.into())
    }

    fn attempt(&mut self, stock: &mut Stock<Items<T>>, visit: Visit) -> Option<T> {
        let item = take_match(stock, &*self.0, visit.task)?;
        stock.count(Side::Get, visit.now - visit.since);
        Some(item)
    }
}

awaitable!([T: 'static] GetIf<T> => T);

#[inline(never)]
fn take_match<T: 'static>(
    stock: &mut Stock<Items<T>>,
    wanted: &dyn Fn(&T) -> bool,
    by: TaskId,
) -> Option<T> {
    stock.contents.take_match(wanted, by, &stock.waiters)
}

/// One stage of a batch. It gives its visit, so that the next stage keeps its place.
struct Batch<T> {
    least: usize,
    most: usize,
    takes: bool,
    is_endless: bool,
    item: PhantomData<T>,
}

impl<T: 'static> Operation for Batch<T> {
    type Contents = Items<T>;
    type Output = (Vec<T>, Visit);

    fn side(&self) -> Side {
        Side::Get
    }

    fn check(&self, stock: &Stock<Items<T>>) -> Result<(), ErrorKind> {
        let (most, name, capacity) = (self.most, &stock.name, stock.contents.capacity);
        if most == 0 || self.is_endless && (1..most).contains(&capacity) {
            return Err(ErrorKind::BadArgument(format!(
                "a batch of {most} is asked of `{name}`, but it must be at least 1, and without a \
                 time limit no more than the store can hold"
            )));
        }
        Ok(())
    }

    fn need(&self, _: &Items<T>) -> Need<T> {
        Need::Items(self.least)
    }

    fn attempt(&mut self, stock: &mut Stock<Items<T>>, mut visit: Visit) -> Option<Self::Output> {
        if stock.contents.available() < self.least {
            return None;
        }
        let taken = core::iter::from_fn(|| stock.contents.take_first());
        let items: Vec<_> = taken.take(if self.takes { self.most } else { 0 }).collect();
        items.iter().for_each(|_| stock.count(Side::Get, visit.now - visit.since));
        visit.rank.get_or_insert_with(|| stock.next_rank(visit.priority));
        Some((items, visit))
    }
}

awaitable!([T: 'static] Batch<T> => (Vec<T>, Visit));

/// Of [`Process::reserve`].
pub struct Reserve<T> {
    executor: Rc<Executor>,
    store: Store<T>,
}

impl<T: 'static> Operation for Reserve<T> {
    type Contents = Items<T>;
    type Output = Room<T>;

    fn side(&self) -> Side {
        Side::Put
    }

    fn check(&self, stock: &Stock<Items<T>>) -> Result<(), ErrorKind> {
        if stock.contents.capacity > 0 {
            return Ok(());
        }
        Err(ErrorKind::BadArgument(format!(
            "`{}` has capacity 0, and so no room to reserve",
            stock.name
        )))
    }

    fn need(&self, _: &Items<T>) -> Need<T> {
        Need::Room
    }

    fn attempt(&mut self, stock: &mut Stock<Items<T>>, visit: Visit) -> Option<Room<T>> {
        stock.contents.has_room().then(|| {
            stock.contents.reserved += 1;
            Room { executor: self.executor.clone(), store: self.store, visit }
        })
    }
}

awaitable!([T: 'static] Reserve<T> => Room<T>);

/// Room for one item in a store, from [`Process::reserve`]. Dropping it gives the room up.
#[must_use = "the room is given up as soon as this is dropped"]
pub struct Room<T: 'static> {
    executor: Rc<Executor>,
    store: Store<T>,
    visit: Visit,
}

impl<T> Room<T> {
    fn stock(&self) -> RefMut<'_, Stock<Items<T>>> {
        let stock = self.executor.resources.stocks.get(self.store.id);
        stock.unwrap_or_else(|| unreachable!("it has given this room")).borrow_mut()
    }

    /// Puts the item in, with the priority of the reservation.
    pub fn put(self, item: T) {
        if core::mem::needs_drop::<T>()
            && let Some((task, sim)) = self.executor.running().zip(self.executor.model.borrow())
        {
            self.executor.tasks.get(task).note_handover(&sim.state, &item);
        }
        let mut stock = self.stock();
        let rank = stock.next_rank(self.visit.priority);
        stock.contents.insert(rank, item);
        stock.count(Side::Put, self.visit.now - self.visit.since);
    }
}

impl<T> Drop for Room<T> {
    fn drop(&mut self) {
        let mut stock = self.stock();
        stock.contents.reserved -= 1;
        self.executor.note_changed(stock);
    }
}

impl<T> core::fmt::Debug for Room<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Room").field(&self.store).finish()
    }
}
