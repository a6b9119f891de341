//! A model's clock, and what is still to happen. [`Agenda::next`] alone decides what runs next.

use alloc::collections::VecDeque;
use alloc::rc::Rc;
use core::cell::{Cell, RefCell};
use core::time::Duration;

use statechart_macros::inlined;

use super::event::Event;
use super::time;
use crate::agent::ErrorKind;
use crate::calendar::{Calendar, Entry};
use crate::chart::{Delay, TriggerKind};
use crate::engine::{Sequence, UNCHECKED_STEPS, check_delay};

/// What is left for when an instant has no more events, in the order in which it is done.
/// After any step, that order begins again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EndOfInstant {
    Conditions = 1,
    /// Processes that a future from outside the model has woken, such as a channel.
    Wakeups = 1 << 1,
    Grants = 1 << 2,
    /// The time limits of processes, which come after the grants so that those are in time.
    Deadlines = 1 << 3,
    Rates = 1 << 4,
}

const END_OF_INSTANT: [EndOfInstant; 5] = {
    use EndOfInstant::*;
    let (all, mut place) = ([Conditions, Wakeups, Grants, Deadlines, Rates], 0);
    while place < all.len() {
        assert!(all[place] as u8 == 1 << place, "this list is in the order of the bits");
        place += 1;
    }
    all
};
/// The queue has a head.
const QUEUED: u8 = 1 << 5;
const SPAWNED: u8 = 1 << 6;
/// Between runs and during a round, nothing but the queue is worked off.
const PAUSED: u8 = 1 << 7;

/// What there is to do before the next entry of the calendar, as bits, so that the common case is
/// one test. Whoever raises an [`EndOfInstant`] also lowers it.
#[derive(Default)]
pub(crate) struct Pending(Cell<u8>);

#[inlined]
impl Pending {
    pub fn raise(&self, work: EndOfInstant) {
        self.set(work as u8, true);
    }

    pub fn lower(&self, work: EndOfInstant) {
        self.set(work as u8, false);
    }

    fn set(&self, bits: u8, is_on: bool) {
        self.0.set(if is_on { self.0.get() | bits } else { self.0.get() & !bits });
    }
}

pub(crate) enum Next {
    /// It has been taken off the agenda, so the caller has to run it or hand it on.
    /// The other answers change nothing.
    Event(Entry),
    /// The last step has spawned agents, which the next one has to see.
    InsertSpawned,
    EndOfInstant(EndOfInstant),
    /// The calendar has no entry at hand, and has to be [searched](Agenda::search).
    Search,
    /// The model is not running, and its queue is empty.
    Paused,
}

/// The only source of work, in the commonest cases of [`Agenda::next`].
#[cfg(feature = "process")]
pub(crate) enum Sole {
    Calendar,
    Queue,
    Grants,
}

/// The time and the steps left, which tell whether a step has been taken since.
type Moment = (f64, u64);

#[derive(Default)]
pub(crate) struct Agenda {
    now: Cell<f64>,
    /// The time that the run under way goes to.
    horizon: Cell<f64>,
    /// The model has ended its run, so the horizon stays at this instant.
    pub has_ended: Cell<bool>,
    pub time_unit: Option<Duration>,
    /// Set only by tests, which compare the traces with and without.
    pub avoids_short_cuts: bool,
    sequence: Cell<u64>,
    /// Processes share it, to raise work even when the model is out of their reach.
    pub pending: Rc<Pending>,
    /// What steps have asked for, which comes before anything in the calendar. Mostly there is one
    /// such event at most, so the first has a place of its own.
    queue_head: Cell<Entry>,
    queue_tail: RefCell<VecDeque<Entry>>,
    has_queue_tail: Cell<bool>,
    /// How often an event has been queued ahead of all others.
    pub jumps: Cell<usize>,
    pub calendar: RefCell<Calendar>,
    /// About how many entries of the calendar stand for nothing any more.
    pub stale_entries: Cell<usize>,
    /// How many more steps this instant may take before the limit is looked at.
    steps_left: Cell<u64>,
    /// The last instant in which it was, and after how many steps it was due again.
    last_check: Cell<Option<(f64, u64)>>,
    /// The parts of the end of the instant that found nothing to do, and when that was.
    done: Cell<(u8, Moment)>,
}

#[inlined]
impl Agenda {
    /// The order of an instant.
    pub fn next(&self) -> Next {
        let pending = self.pending.0.get();
        if pending != 0 {
            if pending & SPAWNED != 0 {
                return Next::InsertSpawned;
            } else if pending & QUEUED != 0 {
                return Next::Event(self.dequeue());
            } else if pending & PAUSED != 0 {
                return Next::Paused;
            }
            let left = pending & !self.done();
            if left != 0
                && let Some(work) = END_OF_INSTANT.into_iter().find(|&work| left & work as u8 != 0)
                && !self.calendar.borrow_mut().is_due(self.now())
            {
                return Next::EndOfInstant(work);
            }
        }
        self.calendar
            .borrow_mut()
            .pop_at_hand(|| self.horizon.get())
            .map_or(Next::Search, Next::Event)
    }

    /// Whether the next thing to be done is at a later time.
    pub fn is_instant_over(&self) -> bool {
        self.pending.0.get() == 0 && !self.calendar.borrow().is_due(self.now())
    }

    /// Whether another entry would be next, if it had the time of the one just taken off the calendar.
    pub fn would_be_next(&self, time: f64) -> bool {
        !(self.avoids_short_cuts || self.has_spawned() || self.calendar.borrow().is_due(time))
    }

    /// Whether the instant's conditions, which have been tested, leave nothing before its rates.
    pub fn has_only_watches(&self) -> bool {
        const WATCHES: u8 = EndOfInstant::Conditions as u8 | EndOfInstant::Rates as u8;
        self.pending.0.get() == WATCHES && !self.avoids_short_cuts
    }

    pub fn dequeue(&self) -> Entry {
        let head = self.queue_head.get();
        if self.has_queue_tail.get() {
            self.move_up();
        } else {
            self.pending.set(QUEUED, false);
        }
        head
    }

    #[inline(never)]
    fn move_up(&self) {
        let mut tail = self.queue_tail.borrow_mut();
        self.queue_head.set(tail.pop_front().unwrap_or_default());
        self.has_queue_tail.set(!tail.is_empty());
    }

    /// The calendar's first entry up to the horizon.
    #[inline]
    pub fn search(&self) -> Option<Entry> {
        self.calendar.borrow_mut().pop(self.horizon.get())
    }

    /// A part of the end of the instant has nothing more to do until another step has been taken.
    pub fn mark_done(&self, work: EndOfInstant) {
        self.done.set((self.done() | work as u8, self.moment()));
    }

    fn moment(&self) -> Moment {
        (self.now(), self.steps_left.get())
    }

    fn done(&self) -> u8 {
        let (done, when) = self.done.get();
        if done != 0 && when == self.moment() { done } else { 0 }
    }

    /// Something other than a step has changed what a condition reads.
    pub fn mark_nothing_done(&self) {
        self.done.take();
    }

    pub fn set_spawned(&self, has_spawned: bool) {
        self.pending.set(SPAWNED, has_spawned);
    }

    pub fn has_queued(&self) -> bool {
        self.pending.0.get() & QUEUED != 0
    }

    pub fn has_queued_or_spawned(&self) -> bool {
        self.pending.0.get() & (QUEUED | SPAWNED) != 0
    }

    pub fn has_spawned(&self) -> bool {
        self.pending.0.get() & SPAWNED != 0
    }

    pub fn set_horizon(&self, time: f64) {
        self.horizon.set(if self.has_ended.get() { self.now() } else { time });
    }

    /// Lets nothing happen after this instant.
    pub fn end_run(&self) {
        self.has_ended.set(true);
        self.horizon.set(self.now());
    }

    /// While it is paused, nothing but the queue is worked off.
    pub fn pause(&self, is_paused: bool) {
        self.pending.set(PAUSED, is_paused);
    }

    /// Begins a call from outside, which may have changed anything.
    #[inline]
    pub fn resume(&self, is_paused: bool) {
        self.pending.set(PAUSED, is_paused);
        self.mark_nothing_done();
        self.begin_instant(self.now());
        self.last_check.set(None);
    }

    pub fn now(&self) -> f64 {
        self.now.get()
    }

    /// Moves the clock to an entry that has turned out to stand for something.
    pub fn advance_to(&self, time: f64) {
        if time > self.now() {
            self.begin_instant(time);
        }
    }

    fn begin_instant(&self, time: f64) {
        self.now.set(time);
        self.steps_left.set(UNCHECKED_STEPS);
    }

    /// Counts a step. Says false if the limit has to be [looked at](Self::check_steps) instead.
    pub fn count_step(&self) -> bool {
        self.steps_left.replace(self.steps_left.get().wrapping_sub(1)) != 0
    }

    /// `check` is given the steps that this instant has taken, and says after how many to ask again.
    #[inline]
    pub fn check_steps<E>(&self, check: impl FnOnce(u64) -> Result<u64, E>) -> Result<(), E> {
        let in_this_instant = self.last_check.get().filter(|&(time, _)| time == self.now());
        let taken = in_this_instant.map_or(UNCHECKED_STEPS, |(_, due)| due);
        let due = check(taken)?;
        self.last_check.set(Some((self.now(), due)));
        self.steps_left.set(due - taken - 1);
        self.mark_nothing_done();
        Ok(())
    }

    pub fn next_sequence(&self) -> Sequence {
        self.sequence.set(self.sequence.get() + 1);
        Sequence(self.sequence.get())
    }

    /// A checked delay in the model's unit.
    pub fn units(&self, delay: Delay, kind: TriggerKind) -> Result<f64, ErrorKind> {
        let units = match (delay, self.time_unit) {
            (Delay::Units(units), _) => units,
            (Delay::Whole(units), _) => units as f64,
            (Delay::Never, _) => f64::INFINITY,
            (Delay::Exact(exact), Some(unit)) => exact.div_duration_f64(unit),
            (Delay::Exact(_), None) => return Err(ErrorKind::NoTimeUnit),
        };
        check_delay(units, kind, || time::rounding(self.now()))
    }

    /// When a delay that begins now ends.
    pub fn time_after(&self, delay: Delay) -> Result<f64, ErrorKind> {
        Ok(time::snap(self.now() + self.units(delay, TriggerKind::Timeout)?, self.now()))
    }

    /// A time that the user has named, as the calendar has it.
    #[inline]
    pub fn time_at(&self, time: f64) -> Result<f64, ErrorKind> {
        let now = self.now();
        if time >= now - time::rounding(now) {
            Ok(if time > now { time::snap(time, now) } else { now })
        } else {
            Err(ErrorKind::BadTime(time))
        }
    }

    pub fn push(&self, entry: Entry) {
        self.calendar.borrow_mut().push(entry);
    }

    pub fn schedule(&self, time: f64, event: Event) {
        self.push(event.at(time, self.next_sequence()));
    }

    pub fn enqueue(&self, event: Event) {
        self.enqueue_numbered(event, Sequence(0));
    }

    pub fn enqueue_numbered(&self, event: Event, sequence: Sequence) {
        let Entry { time, order, subject } = event.at(self.now(), sequence);
        if self.has_queued() {
            self.join_tail(order, subject);
        } else {
            self.queue_head.set(Entry { time, order, subject });
            self.pending.set(QUEUED, true);
        }
    }

    /// Takes the entry field by field, so that callers can keep it in registers.
    #[inline(never)]
    fn join_tail(&self, order: u64, subject: u64) {
        self.queue_tail.borrow_mut().push_back(Entry { time: self.now(), order, subject });
        self.has_queue_tail.set(true);
    }

    /// Queues an event ahead of all others, as part of the one that is being run.
    #[inline]
    pub fn enqueue_first(&self, event: Event) {
        self.enqueue_entry_first(event.at(self.now(), Sequence(0)));
    }

    #[inline]
    pub fn enqueue_entry_first(&self, entry: Entry) {
        self.jumps.update(|count| count.wrapping_add(1));
        let second = self.queue_head.replace(entry);
        if self.has_queued() {
            self.queue_tail.borrow_mut().push_front(second);
            self.has_queue_tail.set(true);
        }
        self.pending.set(QUEUED, true);
    }

    #[inline]
    pub fn queue_len(&self) -> usize {
        usize::from(self.has_queued()) + self.queue_tail.borrow().len()
    }

    /// Takes back the events that were queued after the first `kept`.
    #[inline]
    pub fn take_queued_after(&self, kept: usize) -> VecDeque<Entry> {
        let mut taken = self.queue_tail.borrow_mut().split_off(kept.saturating_sub(1));
        if kept == 0 && self.has_queued() {
            taken.push_front(self.queue_head.get());
        }
        self.pending.set(QUEUED, kept > 0);
        self.has_queue_tail.set(kept > 1);
        taken
    }

    /// An entry of the calendar has come to stand for nothing, or such an entry has been taken off.
    pub fn count_stale(&self, change: isize) {
        self.stale_entries.set(self.stale_entries.get().saturating_add_signed(change));
    }
}

#[cfg(feature = "process")]
#[inlined]
impl Agenda {
    /// Where the next work is, if there is no other to weigh it against.
    pub fn sole_source(&mut self) -> Option<Sole> {
        const GRANTS: u8 = EndOfInstant::Grants as u8;
        match self.pending.0.get() {
            0 => Some(Sole::Calendar),
            GRANTS if !self.calendar.get_mut().is_due(self.now.get()) => Some(Sole::Grants),
            QUEUED => Some(Sole::Queue),
            _ => None,
        }
    }

    /// The calendar's first entry up to the horizon, unless it has to be searched.
    pub fn pop_at_hand(&mut self) -> Option<Entry> {
        self.calendar.get_mut().pop_at_hand(|| self.horizon.get())
    }
}

#[cfg(feature = "replay")]
impl Agenda {
    /// Makes the next step the last of its series, as a spawn does, so that the main loop sees it end.
    pub fn interrupt(&self) {
        self.set_spawned(true);
    }

    pub fn horizon(&self) -> f64 {
        self.horizon.get()
    }

    pub fn last_sequence(&self) -> Sequence {
        Sequence(self.sequence.get())
    }

    /// Gives a sequence number, which they have no other use for, to the messages and outputs that
    /// have been queued since the queue had this length.
    pub fn stamp_queued(&self, len_before: usize, stamp: Sequence) {
        let (added, mut head) =
            (self.queue_len().saturating_sub(len_before), self.queue_head.get());
        for entry in self.queue_tail.borrow_mut().iter_mut().rev().chain([&mut head]).take(added) {
            if let event @ (Event::Deliver(..) | Event::Route(_)) = Event::of(entry)
                && Event::sequence(entry) == Sequence(0)
            {
                *entry = event.at(entry.time, stamp);
            }
        }
        self.queue_head.set(head);
    }
}
