//! What the engine asks of whoever runs a chart for one agent.

use alloc::vec::Vec;

use super::mailbox::Mailbox;
use super::{Control, Delay, EdgeId, Flags, Layout, Shape, Signal, StateId, TriggerId};

/// The run has ended with an error, which the host keeps.
pub(crate) struct Halt;

pub(crate) type Flow<T = ()> = Result<T, Halt>;

/// The innermost active state of each lane, called its tip. An unused lane holds the root.
pub trait Lanes: Copy + AsRef<[StateId]> + AsMut<[StateId]> + Send + Sync + 'static {
    /// No state is active.
    const VACANT: Self;
}

impl<const N: usize> Lanes for [StateId; N] {
    const VACANT: Self = [StateId::ROOT; N];
}

/// What an agent has put off. Most agents never need one.
pub(crate) struct Backlog<M> {
    pub mailbox: Mailbox<M>,
    pub(super) unarmed: Vec<TriggerId>,
}

impl<M> Default for Backlog<M> {
    fn default() -> Self {
        Self { mailbox: Mailbox::default(), unarmed: Vec::new() }
    }
}

/// Something that observers, logs and statistics are told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occurrence {
    Started,
    Entered(StateId),
    Exited(StateId),
    Transition(EdgeId),
    Delivered,
    Consumed,
    Ignored,
    Stopped,
    Despawned,
}

/// One chart's tables, as constants.
pub(crate) trait Tables {
    type Lanes: Lanes;
    const LAYOUT: &'static Layout;
    const SHAPE: &'static Shape;
}

/// The user's code.
pub(crate) trait Blocks: Tables {
    type Agent;
    type Message;

    /// The first of a state's message items that matches.
    fn select(
        agent: &Self::Agent,
        state: StateId,
        message: &Self::Message,
        control: &Control<'_>,
    ) -> Option<TriggerId>;
    fn is_ignored_when_stopped(message: &Self::Message) -> bool;
    /// A copy, in a chart in which several regions may handle one message.
    fn duplicate(message: &Self::Message) -> Option<Self::Message>;

    /// Runs a trigger's reaction, which for an `onMessage` needs the message.
    fn react(
        &mut self,
        trigger: TriggerId,
        message: Option<Self::Message>,
        control: &Control<'_>,
    ) -> Flow;
    fn delay(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<Delay>;
    fn signal(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<Signal>;
    fn holds(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<bool>;
    fn rate(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<f64>;
    /// Makes the request of a `seize`, whose timer falls due on the grant.
    fn claim(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow;
    fn complete(&mut self, state: StateId, control: &Control<'_>) -> Flow;
}

/// One agent's memory, and the clock and registers that its triggers are armed in.
pub(crate) trait Host: Blocks {
    fn flags(&self) -> Flags;
    fn set_flags(&mut self, flags: Flags);
    fn tips(&self) -> Self::Lanes;
    fn set_tip(&mut self, lane: usize, tip: StateId);
    /// One of `lanes + memory` words that hold requests and history.
    fn word(&self, index: usize) -> u16;
    fn set_word(&mut self, index: usize, value: u16);
    fn agent(&self) -> &Self::Agent;
    fn backlog(&mut self) -> (&mut Backlog<Self::Message>, &Self::Agent);
    /// Vacates the lanes, and clears the words and notes of an earlier start.
    fn forget(&mut self);

    /// Counts a round of settling against the step limit.
    fn count_round(&mut self) -> Flow;

    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Flow;
    /// Leaves the time that a `#[resume]` timeout had left in its note, and clears any other note.
    fn stop_timer(&mut self, trigger: TriggerId);
    /// Turns off a timer that has fallen due, and leaves its note alone.
    fn spend_timer(&mut self, trigger: TriggerId);
    /// Starts a timer with the time in its note, if there is any.
    fn resume_timer(&mut self, trigger: TriggerId) -> bool;
    fn clear_note(&mut self, trigger: TriggerId);

    fn listen(&mut self, trigger: TriggerId, signal: Signal);
    fn listens(&self, trigger: TriggerId, signal: Signal) -> bool;
    /// Arms a condition or a rate, or asks for the next firing of a rate that is armed.
    fn watch(&mut self, trigger: TriggerId);
    fn is_watching(&self, trigger: TriggerId) -> bool;
    /// Gives up whatever is in a trigger's handle slot.
    fn release(&mut self, trigger: TriggerId);

    /// A state has become active, or has ceased to be.
    fn count(&mut self, state: StateId, active: bool);
    fn announce(&mut self, occurrence: Occurrence);
    fn warn_of_exit_request(&mut self, requested: EdgeId, in_flight: StateId);
    /// `onCompletion` has run.
    fn completed(&mut self);

    /// Calls code that is not inlined. A host may hand that a copy of itself, which lets the compiler
    /// keep the original in registers.
    #[inline(always)]
    fn apart<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        code(self)
    }

    #[inline(always)]
    fn raise(&mut self, flags: Flags) {
        self.set_flags(self.flags() | flags);
    }

    #[inline(always)]
    fn lower(&mut self, flags: Flags) {
        self.set_flags(self.flags().without(flags));
    }
}
