//! A machine's memory, and how the engine uses it.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec;
use core::any::TypeId;
use core::cell::Cell;

use super::World;
use super::clock::{self, Due, NEVER};
use super::solo::{CALLS, FAULT, Letters, Sent, Solo, Tray};
use crate::chart::{
    Backlog, Delay, EdgeId, Flags, Flow, Halt, Host, Lanes, Occurrence, Signal, StateId, TriggerId,
    TriggerKind,
};
use crate::sim::agent::Label;
use crate::sim::context::Place;
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::step_limit::StepLimit;
use crate::sim::stream::Stream;
use crate::sim::{Agent, Chart, Claim, Cx, Error, ErrorKind, View, log};

#[derive(Clone, Copy)]
pub(super) struct Timer {
    pub due: Due,
    pub trigger: TriggerId,
}

const TIMER_OFF: Timer = Timer {
    due: Due {
        time: NEVER,
        ticket: 0,
    },
    trigger: TriggerId(0),
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handle {
    Free,
    Signal(Signal),
    Condition {
        trigger: TriggerId,
        ticket: u64,
    },
    /// `rate` is what the timer was drawn with, and NaN if it has to be drawn.
    Rate {
        trigger: TriggerId,
        rate: f64,
    },
}

pub(super) struct Instance<C: Chart> {
    pub agent: C::Agent,
    pub world: World<C>,
    pub flags: Flags,
    pub tips: C::Lanes,
    /// Apart from the others, so that most charts allocate no words.
    first_word: u16,
    words: Box<[u16]>,
    pub timers: Box<[Timer]>,
    pub handles: Box<[Handle]>,
    notes: Box<[u64]>,
    pub backlog: Backlog<MessageOf<C>>,
    pub now: u64,
    pub tickets: u64,
    /// Of the zero-delay event, while one is scheduled.
    pub transition_ticket: u64,
    pub stream: Stream,
    pub tray: Tray,
    pub sent: Sent<MessageOf<C>>,
    pub letters: Letters<MessageOf<C>>,
    pub step_limit: StepLimit,
    /// Of the present instant.
    pub steps: u64,
    pub next_check: u64,
    /// False during a call, and so for good after an error or a panic.
    pub is_ready: bool,
    pub error: Option<Error>,
}

impl<C: Chart> Instance<C> {
    pub fn new(agent: C::Agent, world: World<C>, stream: Stream) -> Self {
        let needs = C::LAYOUT.needs;
        Self {
            agent,
            world,
            flags: Flags::default(),
            tips: C::Lanes::VACANT,
            first_word: 0,
            words: vec![0; usize::from(needs.lanes) + usize::from(needs.memory) - 1].into(),
            timers: vec![TIMER_OFF; needs.timers.into()].into(),
            handles: vec![Handle::Free; needs.handles.into()].into(),
            notes: vec![0; needs.notes.into()].into(),
            backlog: Backlog::default(),
            now: 0,
            tickets: 1,
            transition_ticket: 0,
            stream,
            tray: Tray::default(),
            sent: Sent::new(),
            letters: Letters::new(),
            step_limit: StepLimit::default(),
            steps: 0,
            next_check: 0,
            is_ready: true,
            error: None,
        }
    }

    #[inline]
    fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets - 1
    }

    #[inline]
    pub fn timers(&self) -> &[Timer] {
        &self.timers[..C::LAYOUT.needs.timers.into()]
    }

    #[inline]
    pub fn set_timer(&mut self, trigger: TriggerId, delay: u64) {
        let due = Due {
            time: self.now.saturating_add(delay),
            ticket: self.ticket(),
        };
        self.timers[usize::from(C::LAYOUT.trigger(trigger).timer)] = Timer { due, trigger };
    }

    /// Turns a timer off, which is not the same as its running for ever, and gives when it was due.
    #[inline]
    pub fn clear_timer(&mut self, trigger: TriggerId) -> Due {
        let timer = &mut self.timers[usize::from(C::LAYOUT.trigger(trigger).timer)];
        core::mem::replace(timer, TIMER_OFF).due
    }

    #[inline]
    fn handle(&mut self, trigger: TriggerId) -> &mut Handle {
        &mut self.handles[usize::from(C::LAYOUT.trigger(trigger).handle)]
    }

    #[inline]
    fn note(&mut self, trigger: TriggerId) -> Option<&mut u64> {
        Some(&mut self.notes[usize::from(C::LAYOUT.trigger(trigger).note?)])
    }

    fn label(&self) -> String {
        let label = Label {
            name: self.tray.name.as_deref(),
            kind: C::Agent::NAME,
            address: Solo::ADDRESS,
        };
        label.to_string()
    }

    /// Makes the error that ends the run, from the tray's fault if it has one.
    #[cold]
    pub fn fail(&mut self, state: StateId, kind: ErrorKind) -> &Error {
        let kind = self.tray.fault.take().unwrap_or(kind);
        let error = Error::new(kind, clock::seconds(self.now)).by(self.label());
        let mut error = error.in_chart(C::LAYOUT, self.tips.as_ref()[0]);
        error.blame(state);
        self.error.get_or_insert(error)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        let solo = Solo {
            now: self.now,
            flags: Cell::from_mut(&mut self.flags),
            tickets: Cell::from_mut(&mut self.tickets),
            tray: Cell::from_mut(&mut self.tray),
            sent: Cell::from_mut(&mut self.sent),
            chart: TypeId::of::<C>(),
            layout: C::LAYOUT,
            tips: self.tips.as_ref(),
        };
        let cx = Cx {
            world: &mut self.world,
            stream: self.stream.as_cells(),
            place: Place::Machine(solo),
        };
        let result = code(&mut self.agent, cx);
        if self.flags.any(FAULT) {
            return self.refuse(state, ErrorKind::Panicked);
        }
        Ok(result)
    }

    #[cold]
    fn log(&self, occurrence: Occurrence) {
        if log::is_wanted() {
            log::occurrence(
                clock::seconds(self.now),
                &self.label(),
                C::LAYOUT,
                occurrence,
            );
        }
    }
}

impl<C: Chart> Stage for Instance<C> {
    type Chart = C;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn act<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut C::Agent, &mut Cx<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        self.lend(
            state,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |agent, mut cx| code(agent, &mut cx),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&C::Agent, &View<'_, C::Agent>) -> T,
    ) -> Flow<T> {
        self.lend(state, |agent, cx| code(agent, &cx.into_view(Some(agent))))
    }

    /// `seize` has already failed, since a machine has no resources.
    fn hold(&mut self, _: TriggerId, _: Claim) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refuse<T>(&mut self, state: StateId, kind: ErrorKind) -> Flow<T> {
        self.fail(state, kind);
        Err(Halt)
    }
}

impl<C: Chart> Host for Instance<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flags(&self) -> Flags {
        self.flags
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_flags(&mut self, flags: Flags) {
        self.flags = flags;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tips(&self) -> C::Lanes {
        self.tips
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_tip(&mut self, lane: usize, tip: StateId) {
        self.tips.as_mut()[lane] = tip;
    }

    #[inline]
    fn word(&self, index: usize) -> u16 {
        index
            .checked_sub(1)
            .map_or(self.first_word, |index| self.words[index])
    }

    #[inline]
    fn set_word(&mut self, index: usize, value: u16) {
        match index.checked_sub(1) {
            Some(index) => self.words[index] = value,
            None => self.first_word = value,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn agent(&self) -> &C::Agent {
        &self.agent
    }

    #[inline]
    fn backlog(&mut self) -> (&mut Backlog<MessageOf<C>>, &C::Agent) {
        (&mut self.backlog, &self.agent)
    }

    fn forget(&mut self) {
        self.tips = C::Lanes::VACANT;
        self.first_word = 0;
        self.words.fill(0);
        self.notes.fill(0);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_alone(&self) -> bool {
        let is_due = |due: Due| due.time <= self.now;
        let has_company =
            || !self.tray.calls.is_empty() || self.letters.peek().is_some_and(|l| is_due(l.due));
        let comes_first = Flags::SCHEDULED | super::run::SWEEPING;
        let is_busy =
            self.flags.any(comes_first | CALLS) && (self.flags.any(comes_first) || has_company());
        !is_busy && !self.timers().iter().any(|timer| is_due(timer.due))
    }

    #[inline]
    fn schedule_transition(&mut self) {
        self.transition_ticket = self.ticket();
    }

    /// The event is nothing but the flag, which the engine lowers.
    fn cancel_transition(&mut self) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Flow {
        let row = C::LAYOUT.trigger(trigger);
        let mut note = self
            .note(trigger)
            .filter(|_| row.kind == TriggerKind::Every);
        let mut carry = note.as_deref().map_or(0.0, |&bits| f64::from_bits(bits));
        let delay = match clock::nanos(delay, row.kind, &mut carry) {
            Ok(delay) => delay,
            Err(bad) => return self.refuse(row.state, bad),
        };
        if let Some(note) = &mut note {
            **note = carry.to_bits();
        }
        self.set_timer(trigger, delay);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stop_timer(&mut self, trigger: TriggerId) {
        let (row, now) = (C::LAYOUT.trigger(trigger), self.now);
        let due = self.clear_timer(trigger);
        if let Some(note) = self.note(trigger) {
            *note = match due.time {
                _ if row.kind != TriggerKind::Timeout || due == TIMER_OFF.due => 0,
                NEVER => NEVER,
                deadline => deadline - now + 1,
            };
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spend_timer(&mut self, trigger: TriggerId) {
        self.clear_timer(trigger);
    }

    fn resume_timer(&mut self, trigger: TriggerId) -> bool {
        match self.note(trigger).map_or(0, core::mem::take) {
            0 => return false,
            NEVER => self.set_timer(trigger, NEVER),
            left_plus_one => self.set_timer(trigger, left_plus_one - 1),
        }
        true
    }

    fn clear_note(&mut self, trigger: TriggerId) {
        self.note(trigger).map(core::mem::take);
    }

    #[inline]
    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        *self.handle(trigger) = Handle::Signal(signal);
    }

    #[inline]
    fn listens(&self, trigger: TriggerId, signal: Signal) -> bool {
        self.handles[usize::from(C::LAYOUT.trigger(trigger).handle)] == Handle::Signal(signal)
    }

    #[inline]
    fn watch(&mut self, trigger: TriggerId) {
        let (ticket, rate) = (self.ticket(), f64::NAN);
        *self.handle(trigger) = match C::LAYOUT.trigger(trigger).kind {
            TriggerKind::Rate => Handle::Rate { trigger, rate },
            _ => Handle::Condition { trigger, ticket },
        };
    }

    fn is_watching(&self, trigger: TriggerId) -> bool {
        self.handles[usize::from(C::LAYOUT.trigger(trigger).handle)] != Handle::Free
    }

    #[inline]
    fn release(&mut self, trigger: TriggerId) {
        *self.handle(trigger) = Handle::Free;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count(&mut self, _: StateId, _: bool) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn announce(&mut self, occurrence: Occurrence) {
        if log::covers(occurrence) && self.flags.any(super::run::LOGGED) {
            self.log(occurrence);
        }
    }

    #[cold]
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId) {
        let time = clock::seconds(self.now);
        log::exit_request(time, &self.label(), C::LAYOUT, requested, in_flight);
    }

    fn completed(&mut self) {}
}
