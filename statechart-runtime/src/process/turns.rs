//! How a process waits for its turn at a store or a tank.

use alloc::rc::Rc;
use core::any::Any;
use core::cell::RefCell;

use super::executor::{DeferredOp, Executor, Registration};
use super::task::NO_WAIT;
use super::wait::{Cause, Registered};
use crate::agent::ErrorKind;
use crate::model::{Simulation, WaitId};
use crate::resource::{AnyStock, Contents, Place, Rank, Side, Stock, StockId, Stocks};

/// Something to do to a stock, once that allows it.
pub(super) trait Operation {
    type Contents: Contents;
    type Output;

    fn side(&self) -> Side;

    /// Refuses what the stock could never allow.
    fn check(&self, _: &Stock<Self::Contents>) -> Result<(), ErrorKind> {
        Ok(())
    }

    fn need(&self) -> <Self::Contents as Contents>::Need;

    /// Does it, if the stock allows. It has the place, unless it has not had to wait.
    fn attempt(&mut self, stock: &mut Stock<Self::Contents>, visit: Visit) -> Option<Self::Output>;

    /// It has begun to wait, with this rank.
    fn has_joined(&mut self, _: &Rc<dyn AnyStock>, _: Rank) {}

    /// It has stood aside for a pause, and will join again.
    fn has_left(&mut self) {}

    /// Whether another's operation has done this one too.
    fn is_done(&self, _: &Stock<Self::Contents>) -> bool {
        false
    }
}

/// When a process has come to a stock, and with what standing.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub now: f64,
    /// Infinite until it has had to wait.
    pub since: f64,
    pub priority: i32,
    /// Its rank, once it has had to wait.
    pub rank: Option<Rank>,
}

impl Visit {
    #[inline(always)]
    fn at(self, now: f64) -> Self {
        Self { now, since: if self.since < now { self.since } else { now }, ..self }
    }
}

/// Of the waits on a [`Store`](crate::Store) or a [`Tank`](crate::Tank).
pub struct Turn<'p, O> {
    pub(super) executor: &'p Rc<Executor>,
    stock: StockId,
    pub(super) operation: O,
    pub(super) visit: Visit,
    standing: Option<Standing<'p>>,
}

/// The operation is never pinned.
impl<O> Unpin for Turn<'_, O> {}

/// A place among a stock's waiters, which is given up when this is dropped.
struct Standing<'p> {
    executor: &'p Executor,
    stock: Rc<dyn AnyStock>,
    id: StockId,
    place: Place,
    wait: WaitId,
}

impl Drop for Standing<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        self.stock.cancel(self.place);
        self.executor.note_changed(self.id);
    }
}

impl Executor {
    /// Whether the running process has begun no wait since its turn at a stock or a mailbox.
    pub(super) fn has_just_moved_goods(&self) -> bool {
        self.moved_goods_in.get() == self.epoch.get()
    }

    #[inline(always)]
    pub(super) fn note_moved_goods(&self) {
        self.moved_goods_in.set(self.epoch.get());
    }

    /// A stock has been changed where the model may be out of reach.
    pub(super) fn note_changed(&self, stock: StockId) {
        self.submit(DeferredOp::Deregister(Registration::Stock(stock.index), NO_WAIT));
    }
}

pub(super) fn typed<C: Contents>(stock: &Rc<dyn AnyStock>) -> &RefCell<Stock<C>> {
    let stock: &dyn Any = &**stock;
    stock.downcast_ref().unwrap_or_else(|| unreachable!("its type was checked when it was found"))
}

impl<'p, O> Turn<'p, O> {
    #[inline(always)]
    pub(super) fn new(executor: &'p Rc<Executor>, stock: StockId, operation: O) -> Self {
        let visit = Visit { now: 0.0, since: f64::INFINITY, priority: 0, rank: None };
        Self { executor, stock, operation, visit, standing: None }
    }
}

/// If nobody is ahead and the stock allows it, there is no need to wait.
#[inline(always)]
fn go_at_once<O: Operation>(turn: &mut Turn<'_, O>) -> Option<O::Output> {
    let state = &turn.executor.model.borrow()?.state;
    let mut stock = Stocks::get::<O::Contents>(state, turn.stock)?.borrow_mut();
    if !stock.waiters.is_clear(turn.operation.side()) || turn.operation.check(&stock).is_err() {
        return None;
    }
    if stock.contents.is_direct() && state.extensions.stocks.is_handing_over.get() {
        return None;
    }
    let output = turn.operation.attempt(&mut stock, turn.visit.at(state.now()))?;
    stock.changed(state);
    drop(stock);
    // A loop of these would otherwise never meet the limit on the steps of an instant.
    state.count_step(None).ok().map(|()| output)
}

impl<O: Operation> Cause for Turn<'_, O> {
    type Output = O::Output;

    fn begin(&mut self, _: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let state = &sim.state;
        let found =
            Stocks::get::<O::Contents>(state, self.stock).zip(Stocks::find(state, self.stock));
        let (Some((stock, shared)), Ok(())) = (found, state.failure.check()) else {
            return Ok(Registration::Nothing);
        };
        self.operation.check(&stock.borrow())?;
        let rank =
            self.visit.rank.unwrap_or_else(|| stock.borrow_mut().next_rank(self.visit.priority));
        let place = (self.operation.side(), rank);
        self.visit = Visit { rank: Some(rank), ..self.visit.at(state.now()) };
        self.operation.has_joined(shared, rank);
        let mut stock = stock.borrow_mut();
        stock.waiters.join(place, wait, self.operation.need());
        stock.changed(state);
        let (executor, id) = (&**self.executor, self.stock);
        self.standing = Some(Standing { executor, stock: shared.clone(), id, place, wait });
        Ok(Registration::Nothing)
    }

    #[inline(always)]
    fn outcome(&mut self, executor: &Rc<Executor>, _: Option<Registration>) -> Option<O::Output> {
        let output = if self.standing.is_none() { go_at_once(self) } else { take_turn(self) };
        output.inspect(|_| executor.note_moved_goods())
    }

    /// It stands aside, so that it holds up nobody and hands nothing over, and keeps its rank.
    fn pause(&mut self, _: f64, _: bool) -> bool {
        let Some(standing) = &self.standing else { return false };
        let mut stock = typed::<O::Contents>(&standing.stock).borrow_mut();
        if !self.operation.is_done(&stock) {
            let was_waiting = stock.waiters.contains(standing.place);
            stock.leave(standing.place);
            drop(stock);
            self.operation.has_left();
            if was_waiting {
                self.executor.note_changed(standing.id);
            }
        }
        false
    }
}

#[inline(never)]
fn take_turn<O: Operation>(turn: &mut Turn<'_, O>) -> Option<O::Output> {
    let standing = turn.standing.as_ref()?;
    let mut stock = typed::<O::Contents>(&standing.stock).borrow_mut();
    turn.visit.now = turn.executor.now.get();
    let has_turn = stock.turn == Some(standing.place) || turn.operation.is_done(&stock);
    let output = has_turn.then(|| turn.operation.attempt(&mut stock, turn.visit)).flatten();
    if output.is_some() {
        drop(stock);
        turn.standing = None;
        return output;
    }
    let has_stood_aside = !stock.waiters.contains(standing.place);
    if has_stood_aside {
        stock.waiters.join(standing.place, standing.wait, turn.operation.need());
    }
    // If it had its turn, this process has used up what it was offered by another wait.
    if has_stood_aside || has_turn {
        stock.turn.take_if(|_| has_turn);
        drop(stock);
        if has_stood_aside {
            turn.operation.has_joined(&standing.stock, standing.place.1);
        }
        turn.executor.note_changed(standing.id);
    }
    None
}

/// Makes the waits for an operation into futures.
macro_rules! awaitable {
    ([$($generics:tt)*] $operation:ty => $output:ty) => {
        impl<$($generics)*> Future for super::Wait<'_, Turn<'_, $operation>> {
            type Output = $output;

            #[inline(always)]
            fn poll(
                self: core::pin::Pin<&mut Self>,
                context: &mut core::task::Context<'_>,
            ) -> core::task::Poll<$output> {
                super::wait::poll(self, context)
            }
        }
    };
}

pub(super) use awaitable;

impl<O> super::Wait<'_, Turn<'_, O>> {
    /// Of those who wait, the highest priority goes first. An item that is put keeps its priority
    /// in the store. The default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.cause.visit.priority = priority;
        self
    }
}
