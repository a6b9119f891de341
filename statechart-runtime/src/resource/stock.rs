//! What stores and tanks have in common: waiters who are offered their turn, and running totals.
//!
//! A stock never moves anything for a waiter. After each change it queues an offer, which polls the
//! first waiter that could go on, and that one helps itself. So a cancelled wait has moved nothing.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell};

use elsa::FrozenVec;

use super::Resources;
use super::activity::{Activity, Subject, report};
use super::alarm::Alarm;
use super::order::Rank;
use super::waiters::{Place, Side, Waiter, Waiters};
use crate::agent::backend::Backend;
use crate::agent::{ErrorKind, Scope};
use crate::calendar::Entry;
use crate::conditions::Source;
use crate::model::{Event, ModelState, Notice, ProcessEvent, TaskId, WaitId};

/// Of those who wait on each side, tracers are told of this many.
const WAITERS_TRACED: usize = 16;

/// The default is no model's, as a placeholder for a field that is set later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StockId {
    pub index: u32,
    model: u16,
}

/// A level that changes at a steady rate until it reaches 0 or its bound.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trend {
    pub level: f64,
    pub slope: f64,
    pub bound: f64,
}

impl Trend {
    pub fn after(self, time: f64) -> f64 {
        (self.level + self.slope * time).max(0.0).min(self.bound)
    }

    fn area(self, time: f64) -> f64 {
        let end = self.after(time);
        let moving = if self.slope == 0.0 { 0.0 } else { (end - self.level) / self.slope };
        end * time - (end - self.level) * moving / 2.0
    }
}

pub(crate) trait Contents: 'static {
    /// What a waiter needs in order to go on.
    type Need;

    /// Whether it can change through the passing of time.
    const CAN_FLOW: bool = false;

    /// The waiter whose turn it is, if any could go on.
    fn first_ready(&mut self, waiters: &Waiters<Self::Need>, now: f64) -> Option<(Place, WaitId)>;

    /// False if it is quick to tell that nobody could go on, now or through the passing of time.
    fn may_allow(&self, _: &Waiters<Self::Need>) -> bool {
        true
    }

    /// Whether another's operation has done that of a waiter, which does not know yet.
    fn has_served_waiter(&self) -> bool {
        false
    }

    /// Whether what it has is held out by waiters, who may hold out to other stocks too.
    fn is_direct(&self) -> bool {
        false
    }

    fn trend(&self, now: f64) -> Trend;

    /// Gives up whatever has a destructor.
    fn take_all(&mut self) -> impl Sized + use<Self> {}

    /// When the passing of time alone lets a waiter go on.
    fn next_due(&mut self, _: &Waiters<Self::Need>, _now: f64) -> Option<f64> {
        None
    }
}

/// Of those who put, and then of those who get.
#[derive(Clone, Copy, Default)]
pub(crate) struct SideUsage {
    pub waiting: usize,
    /// The integral of `waiting` over time.
    pub length: f64,
    pub done: u64,
    pub waited: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct StockUsage {
    pub since: f64,
    /// The time of `trend` and the two `waiting`, up to which the integrals have been summed.
    until: f64,
    pub trend: Trend,
    pub contents: f64,
    pub sides: [SideUsage; 2],
}

impl StockUsage {
    fn at(mut self, now: f64) -> Self {
        let time = now - core::mem::replace(&mut self.until, now);
        self.contents += self.trend.area(time);
        self.trend.level = self.trend.after(time);
        self.sides.iter_mut().for_each(|side| side.length += side.waiting as f64 * time);
        self
    }
}

pub(crate) struct Stock<C: Contents> {
    pub index: u32,
    pub name: String,
    pub contents: C,
    pub waiters: Waiters<C::Need>,
    /// The waiter that is being offered its turn.
    pub turn: Option<Place>,
    has_queued_offer: bool,
    alarm: Alarm,
    sequence: u64,
    /// A condition has read it, or it is recorded or traced.
    is_followed: bool,
    is_traced: bool,
    usage: Option<StockUsage>,
}

impl<C: Contents> Stock<C> {
    #[inline]
    pub fn next_rank(&mut self, priority: i32) -> Rank {
        self.sequence += 1;
        Rank::new(priority, self.sequence)
    }

    #[inline]
    pub fn leave(&mut self, place: Place) {
        self.turn.take_if(|turn| *turn == place);
        self.waiters.leave(place);
    }

    /// Counts a put or a get.
    #[inline]
    pub fn count(&mut self, side: Side, waited: f64) {
        if let (Some(usage), Some(index)) = (&mut self.usage, side.line()) {
            usage.sides[index].done += 1;
            usage.sides[index].waited += waited;
        }
    }

    /// Has to follow every change, within its instant.
    #[inline(always)]
    pub fn changed(&mut self, state: &ModelState) {
        if self.is_followed {
            self.tell_followers(state);
        }
        if self.waiters.len() > 0 || C::CAN_FLOW && self.alarm.is_set() {
            self.queue_offer(state);
        }
    }

    #[inline(never)]
    fn queue_offer(&mut self, state: &ModelState) {
        let offer = Event::Process(ProcessEvent::Notice(Notice::Offer(self.index)));
        if self.contents.has_served_waiter() {
            core::hint::cold_path();
            // Nothing may come between and cancel a wait whose item has gone.
            self.has_queued_offer = true;
            Stocks::of(state).is_handing_over.set(true);
            state.agenda.enqueue_first(offer);
        } else if !self.has_queued_offer
            && (self.alarm.is_set() || self.contents.may_allow(&self.waiters))
        {
            self.has_queued_offer = true;
            state.agenda.enqueue(offer);
        }
    }

    /// [`changed`](Self::changed), where that may be because the time of its alarm has come.
    #[inline]
    pub fn changed_in_time(&mut self, state: &ModelState) {
        self.alarm.clear_if_due(state.now());
        self.changed(state);
    }

    #[inline(never)]
    fn tell_followers(&mut self, state: &ModelState) {
        let (now, trend) = (state.now(), self.contents.trend(state.now()));
        self.is_followed = self.is_traced || self.usage.is_some();
        state.note_change(Source::Stock(self.index));
        let waiting = self.waiters.waiting;
        if let Some(usage) = &mut self.usage {
            *usage = StockUsage { trend, ..usage.at(now) };
            usage.sides.iter_mut().zip(waiting).for_each(|(side, now)| side.waiting = now);
        }
        if self.is_traced {
            let [to_put, to_get] = waiting.map(|count| count as f64);
            let names = ["contents", "net flow", "waiting to put", "waiting to get"];
            for (what, value) in names.into_iter().zip([trend.level, trend.slope, to_put, to_get]) {
                report(state, Activity::Quantity(Subject::Named(&self.name), what, value));
            }
            let subject = Subject::Named(&self.name);
            if trend.bound.is_finite() {
                report(state, Activity::Quantity(subject, "capacity", trend.bound));
            }
            let [to_put, to_get] = [0, 1].map(|line| self.waiters.lines[line].ranked());
            let waiters = tasks(to_put.map(|one| one.1), "waits to put into")
                .chain(tasks(to_get.map(|one| one.1), "waits to get from"))
                .chain(tasks(self.waiters.for_levels.values(), "waits for a level of"));
            report(state, Activity::Waiters(subject, &waiters.collect::<Vec<_>>()));
        }
    }
}

/// The first waiters' processes, each with what it does.
fn tasks<'a, Need: 'a>(
    waiters: impl Iterator<Item = &'a Waiter<Need>>,
    verb: &'static str,
) -> impl Iterator<Item = (TaskId, &'static str)> {
    waiters.take(WAITERS_TRACED).map(move |waiter| (waiter.wait.task, verb))
}

/// A stock without the type of its contents.
pub(crate) trait AnyStock: Any {
    /// Gives the waiter whose turn it is. If there is none, sets the alarm.
    fn begin_offer(&self, state: &ModelState) -> Option<WaitId>;

    /// A waiter that has not taken its turn is paused, or is no longer polled. It stands aside until
    /// it is polled again.
    fn end_offer(&self, state: &ModelState);

    fn is_alarm(&self, entry: &Entry) -> bool;
    fn changed(&self, state: &ModelState);
    fn drop_contents(&self);
    fn waiters(&self) -> usize;
    fn name(&self) -> String;
    fn trace(&self, state: &ModelState);
    fn clear_usage(&self, state: &ModelState);

    /// `None` unless it is recorded.
    fn usage_at(&self, now: f64) -> Option<StockUsage>;
}

impl<C: Contents> AnyStock for RefCell<Stock<C>> {
    fn begin_offer(&self, state: &ModelState) -> Option<WaitId> {
        let (stock, now) = (&mut *self.borrow_mut(), state.now());
        stock.has_queued_offer = false;
        Stocks::of(state).is_handing_over.set(false);
        let ready = stock.contents.first_ready(&stock.waiters, now);
        stock.turn = ready.map(|(place, _)| place);
        if let Some((_, wait)) = ready {
            return Some(wait);
        }
        let due = stock.contents.next_due(&stock.waiters, now);
        stock.alarm.set(&state.agenda, due, Notice::Alarm(stock.index));
        None
    }

    fn end_offer(&self, state: &ModelState) {
        let mut stock = self.borrow_mut();
        if let Some(place) = stock.turn {
            stock.leave(place);
            stock.changed(state);
        }
    }

    fn is_alarm(&self, entry: &Entry) -> bool {
        self.borrow().alarm.is(entry)
    }

    fn changed(&self, state: &ModelState) {
        self.borrow_mut().changed_in_time(state);
    }

    fn drop_contents(&self) {
        // Their destructors may reach this stock.
        let _contents = self.borrow_mut().contents.take_all();
    }

    fn waiters(&self) -> usize {
        self.borrow().waiters.len()
    }

    fn name(&self) -> String {
        self.borrow().name.clone()
    }

    fn trace(&self, state: &ModelState) {
        self.borrow_mut().is_traced = true;
        self.borrow_mut().tell_followers(state);
    }

    fn clear_usage(&self, state: &ModelState) {
        let (mut stock, now) = (self.borrow_mut(), state.now());
        stock.usage = Some(StockUsage { since: now, until: now, ..StockUsage::default() });
        stock.tell_followers(state);
    }

    fn usage_at(&self, now: f64) -> Option<StockUsage> {
        self.borrow().usage.map(|usage| usage.at(now))
    }
}

/// A model's stores and tanks.
#[derive(Default)]
pub(crate) struct Stocks {
    all: FrozenVec<Box<dyn AnyStock>>,
    /// The tag of their model.
    model: Cell<u16>,
    /// This step has taken an item directly from a put, which may be about to cancel others.
    pub is_handing_over: Cell<bool>,
    names: RefCell<BTreeSet<String>>,
}

impl Stocks {
    #[inline]
    pub fn of(state: &ModelState) -> &Self {
        &Resources::of(state).stocks
    }

    pub fn all(state: &ModelState) -> impl Iterator<Item = &dyn AnyStock> {
        Resources::existing(state).into_iter().flat_map(|resources| resources.stocks.iter())
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn AnyStock> {
        self.all.iter()
    }

    pub(super) fn add<C: Contents>(state: &ModelState, name: String, contents: C) -> StockId {
        let Resources { stocks, table, .. } = &**Resources::of(state);
        if !stocks.names.borrow_mut().insert(name.clone()) {
            let text =
                format!("two stores or tanks are both called `{name}`; give them different names");
            state.fail(None, ErrorKind::BadArgument(text));
        }
        let index = stocks.all.len() as u32;
        let stock = stocks.all.push_get(Box::new(RefCell::new(Stock {
            index,
            name,
            contents,
            waiters: Waiters::default(),
            turn: None,
            has_queued_offer: false,
            alarm: Alarm::default(),
            sequence: 0,
            is_followed: false,
            is_traced: false,
            usage: None,
        })));
        if table.borrow().is_traced {
            stock.trace(state);
        }
        stocks.model.set(state.agents.tag.0);
        StockId { index, model: stocks.model.get() }
    }

    #[inline]
    pub fn at(&self, index: u32) -> &dyn AnyStock {
        &self.all[index as usize]
    }

    #[inline(always)]
    fn find(&self, id: StockId) -> Option<&dyn AnyStock> {
        self.all.get(id.index as usize).filter(|_| id.model == self.model.get())
    }

    /// `None` if the id is not this model's.
    #[inline(always)]
    pub fn get<C: Contents>(&self, id: StockId) -> Option<&RefCell<Stock<C>>> {
        (self.find(id)? as &dyn Any).downcast_ref()
    }

    #[cfg(feature = "stats")]
    pub fn record(state: &ModelState, id: StockId) {
        match Self::of(state).find(id) {
            Some(stock) if stock.usage_at(state.now()).is_none() => stock.clear_usage(state),
            Some(_) => {}
            None => _ = state.fail(None, foreign_stock()),
        }
    }

    pub fn waiters(&self) -> usize {
        self.iter().map(|stock| stock.waiters()).sum()
    }

    pub fn sound_alarm(state: &ModelState, index: u32, entry: &Entry) {
        let stock = Self::of(state).at(index);
        if stock.is_alarm(entry) {
            state.agenda.advance_to(entry.time);
            stock.changed(state);
        } else {
            state.agenda.count_stale(-1);
        }
    }
}

#[cold]
pub(crate) fn foreign_stock() -> ErrorKind {
    let text = "a store or tank is a default value or comes from another model; make it with this \
        model's `add_store` or `add_tank`";
    ErrorKind::BadArgument(text.into())
}

/// How users' code reaches a stock. Without one the run has ended, and every call does nothing.
pub(super) struct Access<'a, C: Contents>(Option<(&'a ModelState, &'a RefCell<Stock<C>>)>);

impl<C: Contents> Clone for Access<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Contents> Copy for Access<'_, C> {}

impl<'a, C: Contents> Access<'a, C> {
    pub fn in_model(state: &'a ModelState, id: StockId) -> Self {
        let stock = Stocks::of(state).get(id).ok_or_else(|| state.fail(None, foreign_stock()));
        Self(stock.ok().map(|stock| (state, stock)))
    }

    pub fn in_context<S: Scope>(backend: &Backend<'a, S>, id: StockId) -> Self {
        let model = backend.model_for("a store or tank");
        model.map_or(Self(None), |model| Self::in_model(model.state, id))
    }

    /// Has the condition that is being evaluated tested again when the stock changes.
    pub fn noted(self) -> Self {
        if let Some((state, stock)) = self.0 {
            // Within the closure of a `count` it is borrowed, and has been noted already.
            if !stock.borrow().is_followed {
                stock.borrow_mut().is_followed = true;
            }
            state.reads.note(Source::Stock(stock.borrow().index));
        }
        self
    }

    pub fn read<T: Default>(self, read: impl FnOnce(&Stock<C>, &ModelState) -> T) -> T {
        self.0.map_or_else(T::default, |(state, stock)| read(&stock.borrow(), state))
    }

    pub fn change<T>(self, change: impl FnOnce(&mut Stock<C>, &ModelState) -> T) -> Option<T> {
        let (state, stock) = self.0?;
        let result = change(&mut stock.borrow_mut(), state);
        stock.borrow_mut().changed(state);
        Some(result)
    }
}
