//! A model's main loop, which does what the agenda says, and the calls that enter it.

use alloc::boxed::Box;

use statechart_macros::inlined;

use super::agenda::{EndOfInstant, Next};
use super::agents::{Posted, flags};
use super::event::Event;
use super::extensions;
use super::signals::Listener;
use super::state::Simulation;
use crate::agent::event::TraceEvent;
use crate::agent::id::AgentSlot;
use crate::agent::{Error, ErrorKind};
use crate::calendar::Entry;
use crate::engine::{Flags, StepResult};

/// A model is boxed wherever a process may run, since processes borrow it by moving the box.
impl Simulation {
    /// Runs until nothing is left up to the horizon, or while paused, until the queue is empty.
    pub(super) fn run(self: &mut Box<Self>) -> StepResult {
        loop {
            let mut next = match self.state.next() {
                Next::Event(entry) => Some(entry),
                Next::InsertSpawned => {
                    self.insert_spawned();
                    None
                }
                Next::EndOfInstant(work) => self.end_instant(work)?,
                Next::Search => match self.search_calendar() {
                    None => return Ok(()),
                    found => found,
                },
                Next::Paused => return Ok(()),
            };
            while let Some(entry) = next {
                next = self.run_event(entry)?;
            }
        }
    }

    /// [`run`](Self::run), unless a replay is being recorded, which has a loop of its own.
    pub fn run_or_record(self: &mut Box<Self>) -> StepResult {
        if extensions::run_recorded(self)? { Ok(()) } else { self.run() }
    }

    /// Charts and processes run on for as long as the agenda has events of their own kind. They
    /// give back the first that is not.
    #[inlined]
    pub fn run_event(self: &mut Box<Self>, entry: Entry) -> StepResult<Option<Entry>> {
        let state = &self.state;
        if let Some(slot) = Event::trigger_for(&entry)
            && let Some(chart) = state.agents.chart(slot)
        {
            return (chart.vtable.run)(self, slot, entry);
        }
        match Event::of(&entry) {
            Event::Timer(slot, _) => state.reschedule(slot, state.agents.row(slot), entry.time),
            Event::Deliver(slot, message) => {
                state.agenda.advance_to(entry.time);
                state.count_step(Some(slot))?;
                let generation = state.agents.id(slot).generation;
                let posted = self.population(slot).post(slot.index, generation, message);
                self.note_posted(slot, posted);
            }
            Event::Hear(_) => {}
            Event::Broadcast => self.broadcast(),
            Event::StartAdded(first, count) => self.start_added(first, count)?,
            Event::Command(slot, generation, command) => {
                self.execute(state.agents.id_of(slot, generation), command)?
            }
            Event::Route(of_type) => {
                state.count_step(None)?;
                let place = usize::from(of_type.0);
                let mut route = self.routes[place].take();
                route.iter_mut().for_each(|route| route(self));
                self.routes[place] = route;
            }
            Event::Closure(key) => {
                state.agenda.advance_to(entry.time);
                state.count_step(None)?;
                self.closures.remove(key.index())(self);
            }
            Event::Rounds => self.run_rounds(entry.time)?,
            Event::Alarm(group) => return Ok(state.sound_alarm(group, &entry)),
            #[cfg(feature = "process")]
            Event::Process(_) => return extensions::run_event(self, entry),
        }
        self.state.failure.check().map(|()| None)
    }

    #[inlined]
    pub fn end_instant(self: &mut Box<Self>, work: EndOfInstant) -> StepResult<Option<Entry>> {
        match work {
            EndOfInstant::Conditions => self.test_conditions()?,
            EndOfInstant::Rates => self.update_rates()?,
            _ => return extensions::end_instant(self, work),
        }
        Ok(None)
    }

    /// A message has reached an agent that has no chart, or that is gone.
    fn note_posted(&self, slot: AgentSlot, posted: Posted) {
        let state = &self.state;
        match posted {
            Posted::Dead(generation) => {
                state.agents.note_dead_letter(state.agents.id_of(slot, generation), state.now())
            }
            Posted::NoRoom => _ = state.fail(Some(slot), ErrorKind::MailboxFull),
            Posted::Waiting => {
                state.agents.status(slot).raise(Flags::MAIL | flags::HAS_MAILBOX);
                state.notify(slot, TraceEvent::Delivered);
                state.note_step(slot);
                extensions::note_mail(state, slot);
            }
        }
    }

    /// Puts a signal's listeners at the head of the queue, the oldest first. An agent with several
    /// handlers for it has the place of its newest.
    fn broadcast(&mut self) {
        let state = &mut self.state;
        for listener in state.signals.get_mut().begin_broadcast(state.agenda.next_sequence()) {
            match listener {
                Listener::Agent(slot) if state.agents.status(slot).has(flags::ADDRESSED) => {}
                Listener::Agent(slot) => {
                    state.agents.status(slot).raise(flags::ADDRESSED);
                    state.agenda.enqueue_first(Event::Hear(slot));
                }
                #[cfg(feature = "process")]
                Listener::Process(wait) => {
                    state.agenda.enqueue_first(Event::Process(super::ProcessEvent::Hear(wait)))
                }
            }
        }
    }

    pub(super) fn run_until(self: &mut Box<Self>, end: f64) -> StepResult {
        let on_calendar =
            self.state.agenda.time_at(end).map_err(|bad| self.state.fail(None, bad))?;
        self.state.agenda.set_horizon(on_calendar.max(end));
        if !self.has_begun() {
            self.state.rounds.sequence = self.state.agenda.next_sequence();
        }
        for (first, count) in self.unstarted.take().into_iter().flatten().rev() {
            self.state.agenda.enqueue_first(Event::StartAdded(first, count));
        }
        self.run_or_record()?;
        if self.state.agenda.calendar.get_mut().len() == 0 {
            extensions::check_idle(&self.state)?;
        }
        if end.is_finite() && !self.state.agenda.has_ended.get() {
            self.state.agenda.advance_to(end);
        }
        Ok(())
    }

    pub(super) fn finish(self: &mut Box<Self>) -> StepResult {
        if self.unstarted.take().is_none() {
            self.run_or_record()?;
        }
        extensions::conclude_replay(self);
        self.audit_all()?;
        extensions::finish(self, |simulation| {
            let types = simulation.state.agents.type_indices();
            let slots = types.map(|of_type| simulation.state.agents.slots_of(of_type));
            slots
                .collect::<alloc::vec::Vec<_>>()
                .into_iter()
                .flatten()
                .try_for_each(|slot| simulation.stop(slot))
        })
    }

    /// Works off what code outside the run has queued, unless that is the set-up.
    /// Any error is kept for the next run.
    pub fn work_off_queue(self: &mut Box<Self>) {
        if self.has_begun() {
            let _ = self.enter(true, Self::run_or_record);
        }
    }

    /// A call from outside that runs user code, unless the run has ended. It `is_paused` if it is
    /// not to touch the calendar.
    pub(super) fn enter(
        self: &mut Box<Self>,
        is_paused: bool,
        run: impl FnOnce(&mut Box<Self>) -> StepResult,
    ) -> Result<(), Error> {
        if self.is_busy {
            self.state.fail(None, ErrorKind::Panicked);
        }
        if self.state.failure.check().is_ok() {
            self.is_busy = true;
            self.state.follow_log_level();
            self.state.agenda.resume(is_paused);
            let run = || extensions::around_run(|| run(self));
            #[cfg(not(feature = "std"))]
            let _ = run();
            // Code that goes on after a refused call may well panic, as `cx.agent(cx.me()).unwrap()`
            // does. The error is then the cause, and so the thing to report.
            #[cfg(feature = "std")]
            if let Err(panic) = std::panic::catch_unwind(core::panic::AssertUnwindSafe(run))
                && self.state.failure.check().is_ok()
            {
                std::panic::resume_unwind(panic);
            }
            self.is_busy = false;
        }
        self.state.failure.error().map_or(Ok(()), Err)
    }
}
