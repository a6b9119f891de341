//! Triggers as they are written.

use core::fmt;

use super::{Trigger, TriggerKind};

/// The keyword and what follows it in parentheses, such as `onTimeout(self.minutes)`.
impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = match self.kind {
            TriggerKind::Entry => return f.write_str("onEntry"),
            TriggerKind::Exit => return f.write_str("onExit"),
            TriggerKind::Timeout => "onTimeout",
            TriggerKind::Every => "every",
            TriggerKind::Rate => "onRate",
            TriggerKind::Condition => "onCondition",
            TriggerKind::Signal => "onSignal",
            TriggerKind::Seize => "seize",
            TriggerKind::Message => "onMessage",
            TriggerKind::Defer => "defer",
            TriggerKind::Ignore => "ignore",
        };
        write!(f, "{keyword}({})", self.text)
    }
}
