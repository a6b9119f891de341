//! The words that begin an item.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Initial,
    Let,
    State(StateKeyword),
    Trigger(TriggerKind),
    Hook(HookKind),
}

/// The blocks that belong to a whole chart, in the order of the runtime's `Hook`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookKind {
    Completion,
    BeforeTransition,
    AfterTransition,
}

impl HookKind {
    pub const ALL: [Self; 3] = [Self::Completion, Self::BeforeTransition, Self::AfterTransition];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StateKeyword {
    State,
    Parallel,
    Final,
    Done,
}

/// The variants are named as the runtime's are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriggerKind {
    Entry,
    Exit,
    Timeout,
    Every,
    Rate,
    Condition,
    Signal,
    Seize,
    Message,
    Defer,
    Ignore,
    Await,
    Done,
    Preempted,
}

impl TriggerKind {
    pub fn takes_messages(self) -> bool {
        matches!(self, Self::Message | Self::Defer | Self::Ignore)
    }

    /// Whether its expression is watched for changes, through the read-only view.
    pub fn is_watched(self) -> bool {
        matches!(self, Self::Condition | Self::Rate)
    }
}

impl Keyword {
    /// Each keyword, with its spelling and an example of its use.
    #[rustfmt::skip]
    pub const ALL: [(Self, &str, &str); 23] = [
        (Self::Initial, "initial", "initial Idle;"),
        (Self::Let, "let", "let opened: f64 = cx.now();"),
        (Self::State(StateKeyword::State), "state", "state Idle { .. }"),
        (Self::State(StateKeyword::Parallel), "parallel", "parallel Working { .. }"),
        (Self::State(StateKeyword::Final), "final", "final Done;"),
        (Self::State(StateKeyword::Done), "done", "done Paid;"),
        (Self::Trigger(TriggerKind::Entry), "onEntry", "onEntry { .. }"),
        (Self::Trigger(TriggerKind::Exit), "onExit", "onExit { .. }"),
        (Self::Trigger(TriggerKind::Timeout), "onTimeout", "onTimeout(5.0) => Target;"),
        (Self::Trigger(TriggerKind::Every), "every", "every(1.0) { .. }"),
        (Self::Trigger(TriggerKind::Rate), "onRate", "onRate(0.5) => Target;"),
        (Self::Trigger(TriggerKind::Condition), "onCondition", "onCondition(self.full) => Target;"),
        (Self::Trigger(TriggerKind::Signal), "onSignal", "onSignal(ALARM) => Target;"),
        (Self::Trigger(TriggerKind::Seize), "seize", "seize(self.crew) => Target;"),
        (Self::Trigger(TriggerKind::Preempted), "onPreempted", "onPreempted => Waiting;"),
        (Self::Trigger(TriggerKind::Await), "onAwait", "onAwait(reply = self.call()) { .. }"),
        (Self::Trigger(TriggerKind::Done), "onDone", "onDone => Target;"),
        (Self::Trigger(TriggerKind::Message), "onMessage", "onMessage(Order::Start) => Target;"),
        (Self::Trigger(TriggerKind::Defer), "defer", "defer(Order::Start);"),
        (Self::Trigger(TriggerKind::Ignore), "ignore", "ignore(Order::Start);"),
        (Self::Hook(HookKind::Completion), "onCompletion", "onCompletion(state) { .. }"),
        (Self::Hook(HookKind::BeforeTransition), "beforeTransition", "beforeTransition(from, to) { .. }"),
        (Self::Hook(HookKind::AfterTransition), "afterTransition", "afterTransition(from, to) { .. }"),
    ];

    pub fn spelt(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.1 == word).map(|row| row.0)
    }

    pub fn example(self) -> &'static str {
        self.row().2
    }

    fn row(self) -> (Self, &'static str, &'static str) {
        let row = Self::ALL.into_iter().find(|row| row.0 == self);
        row.expect("every keyword has a row")
    }
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().1)
    }
}

impl fmt::Display for TriggerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Keyword::Trigger(*self).fmt(f)
    }
}

impl fmt::Display for HookKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Keyword::Hook(*self).fmt(f)
    }
}
