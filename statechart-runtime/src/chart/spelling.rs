//! Triggers as they are written.

use core::fmt;

use super::{Trigger, TriggerKind};

impl TriggerKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Entry => "onEntry",
            Self::Exit => "onExit",
            Self::Timeout => "onTimeout",
            Self::Every => "every",
            Self::Rate => "onRate",
            Self::Condition => "onCondition",
            Self::Signal => "onSignal",
            Self::Seize => "seize",
            Self::Message => "onMessage",
            Self::Defer => "defer",
            Self::Ignore => "ignore",
        }
    }
}

/// The keyword and what follows it in parentheses, such as `onTimeout(self.minutes)`.
impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            TriggerKind::Entry | TriggerKind::Exit => f.write_str(self.kind.keyword()),
            _ => write!(f, "{}({})", self.kind.keyword(), self.text),
        }
    }
}
