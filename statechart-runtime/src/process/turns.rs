//! How a process waits for its turn at a store or a tank.

use alloc::rc::Rc;
use core::cell::{RefCell, RefMut};

use super::executor::{DeferredOp, Executor, Registration};
use super::task::NO_WAIT;
use super::wait::{Cause, Registered};
use crate::agent::ErrorKind;
use crate::model::{Simulation, TaskId, WaitId};
use crate::resource::{Contents, Rank, Side, Stock, StockId, foreign_stock};

/// Something to do to a stock, once that allows it.
pub(super) trait Operation {
    type Contents: Contents;
    type Output;

    fn side(&self) -> Side;

    /// Refuses what the stock could never allow.
    fn check(&self, _: &Stock<Self::Contents>) -> Result<(), ErrorKind> {
        Ok(())
    }

    fn need(&self, contents: &Self::Contents) -> <Self::Contents as Contents>::Need;

    /// Does it, if the stock allows. It has the place, unless it has not had to wait.
    fn attempt(&mut self, stock: &mut Stock<Self::Contents>, visit: Visit) -> Option<Self::Output>;

    /// It has begun to wait, with this rank.
    fn has_joined(&mut self, _: &mut Stock<Self::Contents>, _: Rank) {}

    /// It has stopped waiting, or has stood aside for a pause.
    fn has_left(&mut self, _: &mut Stock<Self::Contents>) {}

    /// Whether another's operation has done this one too.
    fn is_done(&self, _: &Stock<Self::Contents>) -> bool {
        false
    }
}

/// When a process has come to a stock, and with what standing.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub task: TaskId,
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
#[expect(private_bounds, reason = "only processes make these")]
pub struct Turn<'p, O: Operation> {
    executor: &'p Executor,
    /// `None` if its id is not this model's.
    stock: Option<&'p RefCell<Stock<O::Contents>>>,
    operation: O,
    pub(super) visit: Visit,
    /// While it has a place among the stock's waiters.
    standing: Option<(Rank, WaitId)>,
}

/// The operation is never pinned.
impl<O: Operation> Unpin for Turn<'_, O> {}

impl<O: Operation> Drop for Turn<'_, O> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.standing.is_some() {
            core::hint::cold_path();
            leave(self);
        }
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
    #[inline(always)]
    pub(super) fn note_changed<C: Contents>(&self, mut stock: RefMut<'_, Stock<C>>) {
        match self.model.borrow() {
            Some(sim) => stock.changed_in_time(&sim.state),
            None => self.defer(DeferredOp::Deregister(Registration::Stock(stock.index), NO_WAIT)),
        }
    }
}

#[inline(always)]
pub(super) fn turn<O: Operation>(executor: &Executor, stock: StockId, operation: O) -> Turn<'_, O> {
    let visit = Visit {
        task: executor.current.get(),
        now: 0.0,
        since: f64::INFINITY,
        priority: 0,
        rank: None,
    };
    Turn { executor, stock: executor.resources.stocks.get(stock), operation, visit, standing: None }
}

/// If nobody is ahead and the stock allows it, there is no need to wait.
#[inline(always)]
fn go_at_once<O: Operation>(turn: &mut Turn<'_, O>) -> Option<O::Output> {
    let mut stock = turn.stock?.borrow_mut();
    if !stock.waiters.is_clear(turn.operation.side()) || turn.operation.check(&stock).is_err() {
        return None;
    }
    if stock.contents.is_direct() && turn.executor.resources.stocks.is_handing_over.get() {
        return None;
    }
    let state = &turn.executor.model.borrow()?.state;
    let output = turn.operation.attempt(&mut stock, turn.visit.at(state.now()))?;
    stock.changed(state);
    drop(stock);
    // A loop of these would otherwise never meet the limit on the steps of an instant.
    state.count_step(None).ok().map(|()| output)
}

impl<O: Operation> Cause for Turn<'_, O> {
    type Output = O::Output;

    #[inline(never)]
    fn begin(&mut self, _: &Executor, sim: &mut Simulation, wait: WaitId) -> Registered {
        let (stock, state) = (&mut *self.stock.ok_or_else(foreign_stock)?.borrow_mut(), &sim.state);
        if state.failure.check().is_ok() {
            self.operation.check(stock)?;
            let rank = self.visit.rank.unwrap_or_else(|| stock.next_rank(self.visit.priority));
            self.visit = Visit { rank: Some(rank), ..self.visit.at(state.now()) };
            self.standing = Some((rank, wait));
            stock.waiters.count(self.operation.side(), 1);
            join(&mut self.operation, stock, rank, wait);
            stock.changed(state);
        }
        Ok(Registration::Nothing)
    }

    #[inline(always)]
    fn outcome(&mut self, executor: &Rc<Executor>, _: Option<&Registration>) -> Option<O::Output> {
        let output = if self.standing.is_none() { go_at_once(self) } else { take_turn(self) };
        output.inspect(|_| executor.note_moved_goods())
    }

    /// It stands aside, so that it holds up nobody and hands nothing over, and keeps its rank.
    fn pause(&mut self, _: f64) -> bool {
        let Some((stock, (rank, _))) = self.stock.zip(self.standing) else { return false };
        let (mut stock, place) = (stock.borrow_mut(), (self.operation.side(), rank));
        if self.operation.is_done(&stock) {
            return false;
        }
        if stock.waiters.contains(place) {
            drop(stock);
            stand_aside(self);
        } else {
            self.operation.has_left(&mut stock);
        }
        false
    }
}

#[inline(always)]
fn join<O: Operation>(operation: &mut O, stock: &mut Stock<O::Contents>, rank: Rank, wait: WaitId) {
    operation.has_joined(stock, rank);
    stock.waiters.join((operation.side(), rank), wait, operation.need(&stock.contents));
}

/// Takes it out of its line, and keeps its rank.
#[inline(always)]
fn stand_aside<O: Operation>(turn: &mut Turn<'_, O>) {
    let Some((stock, (rank, _))) = turn.stock.zip(turn.standing) else { return };
    let mut stock = stock.borrow_mut();
    turn.operation.has_left(&mut stock);
    stock.leave((turn.operation.side(), rank));
    turn.executor.note_changed(stock);
}

#[inline(never)]
fn leave<O: Operation>(turn: &mut Turn<'_, O>) {
    turn.stock.inspect(|stock| stock.borrow_mut().waiters.count(turn.operation.side(), -1));
    stand_aside(turn);
    turn.standing = None;
}

#[inline(never)]
fn take_turn<O: Operation>(turn: &mut Turn<'_, O>) -> Option<O::Output> {
    let (stock, (rank, wait)) = turn.stock.zip(turn.standing)?;
    let (mut stock, place) = (stock.borrow_mut(), (turn.operation.side(), rank));
    turn.visit.now = turn.executor.now.get();
    let has_turn = stock.turn == Some(place) || turn.operation.is_done(&stock);
    let output = has_turn.then(|| turn.operation.attempt(&mut stock, turn.visit)).flatten();
    if output.is_some() {
        drop(stock);
        leave(turn);
        return output;
    }
    let has_stood_aside = !stock.waiters.contains(place);
    if has_stood_aside {
        join(&mut turn.operation, &mut stock, rank, wait);
    }
    // If it had its turn, this process has used up what it was offered by another wait.
    if has_stood_aside || has_turn {
        stock.turn.take_if(|_| has_turn);
        turn.executor.note_changed(stock);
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

#[expect(private_bounds, reason = "only processes make these")]
impl<O: Operation> super::Wait<'_, Turn<'_, O>> {
    /// Of those who wait, the highest priority goes first. An item that is put keeps its priority
    /// in the store. The default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.cause.visit.priority = priority;
        self
    }
}
