//! A machine's memory, and the context that its blocks get.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec;
use core::any::TypeId;
use core::cell::Cell;

use super::World;
use super::clock::{self, Due, NEVER};
use super::solo::{FAULT, Letters, Sent, Solo, Tray};
use crate::chart::{Backlog, Flags, Flow, Halt, Lanes, Occurrence, Signal, StateId, TriggerId};
use crate::sim::agent::Label;
use crate::sim::context::Place;
use crate::sim::stage::{MessageOf, Stage};
use crate::sim::step_limit::StepLimit;
use crate::sim::stream::Stream;
use crate::sim::{Agent, Chart, Claim, Cx, Error, ErrorKind, log};

#[derive(Clone, Copy)]
pub(super) struct Timer {
    pub due: Due,
    pub trigger: TriggerId,
}

pub(super) const TIMER_OFF: Timer =
    Timer { due: Due { time: NEVER, ticket: 0 }, trigger: TriggerId(0) };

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
    pub first_word: u16,
    pub words: Box<[u16]>,
    pub timers: Box<[Timer]>,
    pub handles: Box<[Handle]>,
    pub notes: Box<[u64]>,
    pub backlog: Backlog<MessageOf<C>>,
    pub now: u64,
    pub tickets: u64,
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
    pub const FURTHER_WORDS: usize =
        C::LAYOUT.needs.lanes as usize + C::LAYOUT.needs.memory as usize - 1;

    pub fn new(agent: C::Agent, world: World<C>, stream: Stream) -> Self {
        let needs = C::LAYOUT.needs;
        Self {
            agent,
            world,
            flags: Flags::default(),
            tips: C::Lanes::VACANT,
            first_word: 0,
            words: vec![0; Self::FURTHER_WORDS].into(),
            timers: vec![TIMER_OFF; needs.timers.into()].into(),
            handles: vec![Handle::Free; needs.handles.into()].into(),
            notes: vec![0; needs.notes.into()].into(),
            backlog: Backlog::default(),
            now: 0,
            tickets: 1,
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
    pub fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets - 1
    }

    #[inline]
    pub fn timers(&self) -> &[Timer] {
        &self.timers[..C::LAYOUT.needs.timers.into()]
    }

    #[inline]
    pub fn set_timer(&mut self, trigger: TriggerId, delay: u64) {
        let due = Due { time: self.now.saturating_add(delay), ticket: self.ticket() };
        self.timers[usize::from(C::LAYOUT.trigger(trigger).timer)] = Timer { due, trigger };
    }

    /// Turns a timer off, which is not the same as its running for ever, and gives when it was due.
    #[inline]
    pub fn clear_timer(&mut self, trigger: TriggerId) -> Due {
        let timer = &mut self.timers[usize::from(C::LAYOUT.trigger(trigger).timer)];
        core::mem::replace(timer, TIMER_OFF).due
    }

    #[inline]
    pub fn handle(&mut self, trigger: TriggerId) -> &mut Handle {
        &mut self.handles[usize::from(C::LAYOUT.trigger(trigger).handle)]
    }

    #[inline]
    pub fn note(&mut self, trigger: TriggerId) -> Option<&mut u64> {
        Some(&mut self.notes[usize::from(C::LAYOUT.trigger(trigger).note?)])
    }

    pub fn label(&self) -> String {
        let label =
            Label { name: self.tray.name.as_deref(), kind: C::Agent::NAME, address: Solo::ADDRESS };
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

    #[cold]
    pub fn log(&self, occurrence: Occurrence) {
        if log::is_wanted() {
            log::occurrence(clock::seconds(self.now), &self.label(), C::LAYOUT, occurrence);
        }
    }
}

impl<C: Chart> Stage for Instance<C> {
    type Chart = C;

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
            core::hint::cold_path();
            return self.refuse(state, ErrorKind::Panicked);
        }
        Ok(result)
    }

    /// `seize` has already failed, since a machine has no resources.
    fn hold(&mut self, _: TriggerId, _: Claim) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refuse<T>(&mut self, state: StateId, kind: ErrorKind) -> Flow<T> {
        self.fail(state, kind);
        Err(Halt)
    }
}
