//! Runs a machine until its instant is quiet.

use alloc::format;
use core::time::Duration;

use super::clock::{self, Due, Letter, NEVER};
use super::instance::{Handle, Instance};
use super::solo::{CALLS, Call};
use crate::chart::{
    Blocks, Delay, Flags, Flow, Host, Signal, StateId, Tables, TriggerId, TriggerKind, engine,
};
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::step_limit::UNCHECKED_STEPS;
use crate::sim::stream::Dice;
use crate::sim::{Chart, Error, ErrorKind, Lifecycle, log};

/// The agent was lent out while messages waited, whose guards may now pass.
const STIRRED: Flags = Flags::for_host(2);
/// A subscriber may want this call's entries, exits and transitions.
pub(super) const LOGGED: Flags = Flags::for_host(3);

#[derive(Clone, Copy)]
pub(super) enum Event {
    Timer(TriggerId),
    Letter,
}

enum Step<M> {
    Deliver(M),
    Timer(TriggerId),
}

impl<C: Chart> Instance<C> {
    /// One of the machine's public calls.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(&mut self, step: impl FnOnce(&mut Self) -> Flow) -> Result<(), Error> {
        (self.steps, self.next_check) = (0, UNCHECKED_STEPS);
        let is_plain = !self.flags.any(STIRRED | LOGGED) && !log::may_be_wanted();
        if !core::mem::replace(&mut self.is_ready, false) || !is_plain && self.prepare().is_err() {
            return Err(self.failure());
        }
        if step(self).and_then(|()| self.finish_instant()).is_err() {
            return Err(self.failure());
        }
        self.is_ready = true;
        Ok(())
    }

    #[cold]
    fn prepare(&mut self) -> Flow {
        let is_stirred = self.flags.any(STIRRED);
        self.lower(STIRRED | LOGGED);
        if log::may_be_wanted() {
            self.raise(LOGGED);
        }
        if is_stirred {
            engine::settle(self)?;
            self.run_until_quiet()?;
        }
        Ok(())
    }

    #[cold]
    fn failure(&mut self) -> Error {
        self.fail(StateId::ROOT, ErrorKind::Panicked).clone()
    }

    #[inline]
    pub fn note_agent_changed(&mut self) {
        if self.flags.any(Flags::MAIL) {
            self.raise(STIRRED);
        }
    }

    #[inline(never)]
    pub fn start(&mut self) -> Flow {
        engine::start(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn deliver(&mut self, message: MessageOf<C>) -> Flow {
        let rest = engine::deliver(self, message)?;
        engine::finish_without_backlog(self, rest)
    }

    #[inline(never)]
    fn run_step(&mut self, step: Step<MessageOf<C>>) -> Flow {
        let rest = match step {
            Step::Deliver(message) => engine::deliver(self, message)?,
            Step::Timer(trigger) if const { C::LAYOUT.needs.timers > 0 } => {
                engine::fire_timer(self, trigger)?
            }
            Step::Timer(_) => return Ok(()),
        };
        engine::finish(self, rest)
    }

    pub fn fire(&mut self, signal: Signal) -> Flow {
        if const { Self::SHAPE.has(TriggerKind::Signal) }
            && self.handles.contains(&Handle::Signal(signal))
        {
            engine::receive_signal(self, signal)?;
        }
        Ok(())
    }

    #[inline]
    pub fn advance(&mut self, by: Duration) -> Flow {
        let end = u64::try_from(by.as_nanos()).map_or(NEVER, |by| self.now.saturating_add(by));
        if end == NEVER {
            let text = format!("`advance({by:?})` would take the clock past 584 years");
            return self.refuse(StateId::ROOT, ErrorKind::BadArgument(text));
        }
        self.finish_instant()?;
        while let Some((due, _)) = self.next_event().filter(|(due, _)| due.time <= end) {
            self.now = due.time;
            self.run_until_quiet()?;
        }
        self.now = end;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish_instant(&mut self) -> Flow {
        let is_due = self.timers().iter().any(|timer| timer.due.time <= self.now);
        if Self::SHAPE.has_watches() || self.flags.any(CALLS) || is_due {
            core::hint::cold_path();
            self.run_until_quiet()?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_event(&self) -> Option<(Due, Event)> {
        let (mut first, mut event) = (Due { time: NEVER, ticket: 0 }, Event::Letter);
        let mut consider = |due: Due, candidate| {
            if due < first {
                (first, event) = (due, candidate);
            }
        };
        self.timers().iter().for_each(|timer| consider(timer.due, Event::Timer(timer.trigger)));
        if let Some(letter) = self.letters.peek() {
            consider(letter.due, Event::Letter);
        }
        (first.time != NEVER).then_some((first, event))
    }

    #[inline(never)]
    fn run_until_quiet(&mut self) -> Flow {
        (self.steps, self.next_check) = (0, UNCHECKED_STEPS);
        self.run_events()?;
        while const { Self::SHAPE.has(TriggerKind::Condition) } && self.sweep()? {}
        if const { Self::SHAPE.has(TriggerKind::Rate) } {
            self.update_rates()?;
        }
        if self.letters.is_empty() {
            self.lower(CALLS);
        }
        Ok(())
    }

    /// Works off the calls and the events that are due now.
    fn run_events(&mut self) -> Flow {
        loop {
            if self.flags.any(CALLS) {
                self.work_off_calls()?;
            }
            let Some((_, event)) = self.next_event().filter(|(due, _)| due.time <= self.now) else {
                return Ok(());
            };
            self.count_step()?;
            self.run_event(event)?;
        }
    }

    #[inline]
    pub(super) fn count_step(&mut self) -> Flow {
        if self.steps >= self.next_check {
            let tips = self.tips.as_ref().iter().copied();
            let checked = self.step_limit.check(self.steps, 0, Some((C::LAYOUT, tips)));
            self.next_check = checked.or_else(|kind| self.refuse(StateId::ROOT, kind))?;
        }
        self.steps += 1;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_event(&mut self, event: Event) -> Flow {
        match event {
            Event::Letter => match self.letters.pop() {
                Some(letter) => self.run_step(Step::Deliver(letter.message)),
                None => Ok(()),
            },
            Event::Timer(trigger) => self.run_step(Step::Timer(trigger)),
        }
    }

    fn work_off_calls(&mut self) -> Flow {
        while let Some(call) = self.tray.calls.pop_front() {
            self.count_step()?;
            match call {
                Call::Send | Call::SendAt(_) => match (self.sent.pop_front(), call) {
                    (Some(message), Call::SendAt(due)) => {
                        self.letters.push(Letter { due, message })
                    }
                    (Some(message), _) => self.run_step(Step::Deliver(message))?,
                    (None, _) => {}
                },
                Call::Fire(signal) => self.fire(signal)?,
                Call::Lifecycle(Lifecycle::Select(_)) if self.flags.any(Flags::RUNNING) => {
                    return self.refuse(StateId::ROOT, ErrorKind::ChartIsRunning);
                }
                Call::Lifecycle(Lifecycle::Start | Lifecycle::Select(_)) => self.start()?,
                Call::Lifecycle(Lifecycle::Stop | Lifecycle::Despawn) => {
                    engine::stop(self);
                    self.lower(Flags::LEAVING);
                }
            }
        }
        Ok(())
    }

    /// Says whether any condition ran.
    fn sweep(&mut self) -> Flow<bool> {
        let (mut unvisited, mut ran) = (0..self.tickets, false);
        loop {
            let conditions = self.handles.iter().filter_map(|handle| match *handle {
                Handle::Condition { trigger, ticket } => Some((ticket, trigger)),
                _ => None,
            });
            let Some((ticket, trigger)) = conditions.filter(|c| unvisited.contains(&c.0)).min()
            else {
                break;
            };
            unvisited.start = ticket + 1;
            if engine::with_control(self, |host, control| host.holds(trigger, control))? {
                self.count_step()?;
                engine::fire_condition(self, trigger)?;
                self.run_events()?;
                ran = true;
            }
        }
        Ok(ran)
    }

    /// Draws the next firing of each rate that has changed or has just fired.
    fn update_rates(&mut self) -> Flow {
        for slot in 0..self.handles.len() {
            let Handle::Rate { trigger, rate: old } = self.handles[slot] else {
                continue;
            };
            let rate = engine::with_control(self, |host, control| host.rate(trigger, control))?;
            if rate != old {
                self.handles[slot] = Handle::Rate { trigger, rate };
                let wait = Dice(self.stream.as_cells()).wait_at(rate);
                let wait = clock::nanos(Delay::Units(wait), TriggerKind::Rate, &mut 0.0);
                self.set_timer(trigger, wait.unwrap_or(NEVER).max(1));
            }
        }
        Ok(())
    }
}
