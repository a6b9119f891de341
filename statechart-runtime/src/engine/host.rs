//! What the engine asks of whoever runs a chart for one agent.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
#[cfg(feature = "alloc")]
use core::any::Any;
use core::ops::BitOr;

use statechart_macros::inlined;

use super::data::Arguments;
use super::specialize::Shape;
use crate::agent::code::{Claim, RunsOn, Sizes};
use crate::agent::data::StateData;
use crate::agent::event::TraceEvent;
#[cfg(feature = "alloc")]
use crate::agent::future::Awaited;
use crate::agent::{Chart, Cx, ErrorKind, MachineAgent};
use crate::chart::{Delay, EdgeId, Layout, Signal, Site, StateId, TriggerId};
use crate::storage::{Blank, Mailbox, Slots};

/// The run has ended with an error, which the host keeps.
pub(crate) struct Halt;

pub(crate) type StepResult<T = ()> = Result<T, Halt>;

/// Orders what is armed or scheduled: a later one has a greater number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sequence(pub u64);

impl Blank for Sequence {
    const BLANK: Self = Self(0);
}

pub(super) type LeavesOf<H> = <<H as Host>::Chart as Sizes>::Leaves;
pub(super) type DataOf<H> = <<H as Host>::Chart as RunsOn<<H as Host>::Agent>>::Data;
pub(super) type ArgumentsOf<H> = <DataOf<H> as StateData>::Arguments;
pub(super) type Input<'m, H> = <<H as Host>::Agent as MachineAgent>::Input<'m>;

/// An agent, and the data of its states.
pub(crate) type Guarded<'a, H> = (&'a <H as Host>::Agent, &'a DataOf<H>);

/// An agent's mailbox.
pub(crate) type Mail<A> = Mailbox<<A as MachineAgent>::Mail, <A as MachineAgent>::MailboxRoom>;

/// What an agent has outstanding, in one word, so that the common case is one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Flags(u16);

#[inlined]
impl Flags {
    pub const NONE: Self = Self(0);
    pub const RUNNING: Self = Self(1);
    /// The scratch holds a transition that has been requested, and not yet begun.
    pub const PENDING: Self = Self(1 << 1);
    /// A final state is active, and the chart has not completed yet.
    pub const FINAL: Self = Self(1 << 2);
    /// The scratch may hold triggers of active states that are not armed yet.
    pub const UNARMED: Self = Self(1 << 3);
    /// Messages are waiting.
    pub const MAIL: Self = Self(1 << 4);
    /// The agent has asked to stop or despawn itself.
    pub const LEAVING: Self = Self(1 << 5);
    /// The scratch may hold states whose `onDone` is to run.
    pub const DONE: Self = Self(1 << 6);

    /// One of nine flags that the engine leaves to its host.
    pub const fn for_host(number: u16) -> Self {
        Self(1 << (7 + number))
    }

    pub const fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    #[must_use]
    pub const fn with_if(self, condition: bool, others: Self) -> Self {
        if condition { Self(self.0 | others.0) } else { self }
    }

    #[must_use]
    pub const fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether the chart is running, and none of `obstacles` is set.
    pub fn is_running_without(self, obstacles: Self) -> bool {
        self.0 & (Self::RUNNING.0 | obstacles.0) == Self::RUNNING.0
    }

    /// Whether a trigger may run now.
    pub fn is_receptive(self) -> bool {
        self.is_running_without(Self::PENDING | Self::LEAVING)
    }
}

#[inlined]
impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a step has put off until it settles. It is empty between steps, so agents can share one.
pub(crate) struct Scratch<C: Sizes, D: StateData> {
    /// In the order made. They are orthogonal to each other, so there is room for all.
    pub(super) requests: Slots<Option<EdgeId>, C::Requests>,
    pub(super) arguments: Arguments<D::Arguments, C::Requests>,
    /// Triggers that are not armed yet, each in the slot that it will take.
    pub(super) unarmed_timers: Slots<Option<TriggerId>, C::Timers>,
    pub(super) unarmed_subscriptions: Slots<Option<TriggerId>, C::Subscriptions>,
    /// For each lane, a state that may have just finished.
    pub(super) finished: Slots<Option<StateId>, C::Finished>,
}

impl<C: Sizes, D: StateData> Blank for Scratch<C, D> {
    const BLANK: Self = Self {
        requests: Slots::BLANK,
        arguments: Blank::BLANK,
        unarmed_timers: Slots::BLANK,
        unarmed_subscriptions: Slots::BLANK,
        finished: Slots::BLANK,
    };
}

/// One agent's memory, and the clock and registers that its triggers are armed in.
pub(crate) trait Host: Sized {
    type Agent: MachineAgent;
    type Chart: Chart + RunsOn<Self::Agent>;
    const LAYOUT: &'static Layout = Self::Chart::LAYOUT;
    const SHAPE: &'static Shape;

    fn flags(&self) -> Flags;
    fn set_flags(&mut self, flags: Flags);
    fn scratch(&mut self) -> &mut Scratch<Self::Chart, DataOf<Self>>;
    fn leaves(&self) -> LeavesOf<Self>;
    /// A state has become active, and is the leaf of its lane for now.
    #[inlined]
    fn activate(&mut self, state: StateId) {
        self.deactivate(state, state);
    }
    /// A state has ceased to be active, and its lane now has this leaf.
    fn deactivate(&mut self, state: StateId, leaf: StateId);
    fn remembered(&self, slot: usize) -> StateId;
    fn remember(&mut self, slot: usize, leaf: StateId);
    fn memo(&self, slot: u16) -> u64;
    fn set_memo(&mut self, slot: u16, value: u64);
    /// Clears the leaves, the history and the memos of an earlier start.
    fn clear_states(&mut self);

    /// What guards may read.
    fn agent(&self) -> Guarded<'_, Self>;
    fn data_mut(&mut self) -> &mut DataOf<Self>;
    fn mailbox(&mut self) -> (&mut Mail<Self::Agent>, Guarded<'_, Self>);
    /// Runs code that is written in `state`, and halts if it has ended the run.
    fn with_cx<T>(
        &mut self,
        state: StateId,
        site: Site,
        code: impl FnOnce(&mut Self::Agent, Cx<'_, Self::Agent>, &mut DataOf<Self>) -> T,
    ) -> StepResult<T>;
    /// Ends the run with an error about code in `state`.
    fn fail(&mut self, state: StateId, kind: ErrorKind) -> Halt;
    /// Counts towards the limit on the steps of one instant.
    fn count_step(&mut self) -> StepResult;

    /// The host checks the delay, and keeps the rounding error of an `every` in its memo.
    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Result<(), ErrorKind>;
    /// If the timer was running, gives the time that it had left, in the host's own form and not 0.
    fn stop_timer(&mut self, trigger: TriggerId) -> Option<u64>;
    /// Whether an `every` that has just fired needs no arming for its next period.
    #[inlined]
    fn stays_armed(&self, _: TriggerId) -> bool {
        false
    }
    /// Starts a timer with what [`stop_timer`](Self::stop_timer) gave.
    fn resume_timer(&mut self, trigger: TriggerId, left: u64);

    fn listen(&mut self, trigger: TriggerId, signal: Signal);
    fn listens(&self, trigger: TriggerId, signal: crate::chart::SignalKey) -> bool;
    /// Arms a condition or a rate, or asks for the next firing of a rate that is armed.
    fn watch(&mut self, trigger: TriggerId);
    /// Keeps the request of a `seize`, whose timer is to fall due on the grant. Where there are no
    /// resources, the `seize` has already failed.
    #[inlined]
    fn hold(&mut self, _: TriggerId, _: Claim) {}
    /// Why the timer of a `seize` has fallen due.
    fn tenure(&self, _: TriggerId) -> Tenure {
        Tenure::Fresh
    }
    /// Keeps what an `onAwait` waits for, whose timer is to fall due with the result.
    #[cfg(feature = "alloc")]
    fn begin_await(&mut self, trigger: TriggerId, awaited: Awaited) -> Result<(), ErrorKind>;
    /// Ends the subscription of an `onAwait`.
    #[cfg(feature = "alloc")]
    fn take_result(&mut self, trigger: TriggerId) -> Option<Box<dyn Any>>;
    fn is_subscribed(&self, trigger: TriggerId) -> bool;
    /// Undoes `listen`, `watch`, `hold` or `begin_await`.
    fn unsubscribe(&mut self, trigger: TriggerId);

    /// Tells observers, logs and statistics.
    fn notify(&mut self, event: TraceEvent);
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId);
    /// `onCompletion` has run.
    #[inlined]
    fn completed(&mut self) {}

    /// Calls code that is not inlined. In a release build the host hands it a copy of itself, which
    /// lets the compiler keep the original in registers. With regions that is too much to copy.
    fn out_of_line<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T;

    #[inlined]
    fn raise(&mut self, flags: Flags) {
        self.set_flags(self.flags() | flags);
    }

    #[inlined]
    fn lower(&mut self, flags: Flags) {
        self.set_flags(self.flags().without(flags));
    }
}

/// How a state's `seize` stands with its units.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tenure {
    /// Its work begins, or begins again.
    Fresh,
    Preempted,
    /// It has them back after a pre-emption, and goes on where it stopped.
    Regained,
}
