//! One agent's part of a state.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::command::{Action, Command};
use super::packing::PartId;
use super::setup::Member;
use super::value::Value;
use super::verdict::listed;
use crate::chart::{Layout, SignalKey, StateId, StateKind, TriggerId};
use crate::engine::Flags;

/// All that there is to one agent between steps. It has no clock and no random streams.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub data: Value,
    /// Of its states, if its chart has any and has started.
    pub state_data: Option<Value>,
    pub flags: Flags,
    pub leaves: Vec<StateId>,
    pub mail: Vec<Value>,
    pub history: Vec<StateId>,
    pub memos: Vec<u64>,
    /// In the order of their triggers.
    pub armed: Vec<(TriggerId, Armed)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Armed {
    /// A timer or a rate.
    Timer,
    /// A timer whose delay never ends.
    Idle,
    /// A timeout of zero, which fires before the move ends.
    Due,
    Condition,
    Signal(SignalKey),
}

impl Local {
    pub fn unstarted(member: &Member) -> Self {
        let needs = member.layout.needs;
        Self {
            data: member.data.clone(),
            state_data: None,
            flags: Flags::NONE,
            leaves: vec![StateId::ROOT; needs.lanes.into()],
            mail: Vec::new(),
            history: vec![StateId::ROOT; needs.history.into()],
            memos: vec![0; needs.memos.into()],
            armed: Vec::new(),
        }
    }

    /// The commands that would fire the triggers that are armed in this way.
    #[inline]
    pub fn commands(&self, agent: PartId, how: Armed) -> impl Iterator<Item = Command> {
        let armed = self.armed.iter().filter(move |armed| armed.1 == how);
        armed.map(move |armed| Command::new(Action::Trigger, armed.0.0.into(), agent))
    }

    pub fn is_running(&self) -> bool {
        self.flags.any(Flags::RUNNING)
    }

    pub fn leaf_names(&self, layout: &Layout) -> Vec<&'static str> {
        let active = self.leaves.iter().filter(|&&leaf| leaf != StateId::ROOT);
        active.map(|&leaf| layout.state(leaf).name).collect()
    }

    /// Its own data, and that of its states.
    pub fn data_text(&self) -> String {
        let of_states = self.state_data.as_ref().map(|data| format!(" and {data:?}"));
        format!("{:?}{}", self.data, of_states.unwrap_or_default())
    }

    /// Its states, data and mail, in words.
    pub fn describe(&self, layout: &Layout) -> String {
        let mut text =
            format!("{} with {}", self.leaf_names(layout).join(" and "), self.data_text());
        if !self.mail.is_empty() {
            text += &format!(", and in its mailbox {}", listed(self.mail.iter()));
        }
        text
    }

    pub fn has_completed(&self, layout: &Layout) -> bool {
        !self.is_running() && layout.state(self.leaves[0]).kind == StateKind::Final
    }

    pub fn arm(&mut self, trigger: TriggerId, how: Armed) {
        self.disarm(trigger);
        self.armed.insert(self.armed.partition_point(|armed| armed.0 < trigger), (trigger, how));
    }

    pub fn disarm(&mut self, trigger: TriggerId) -> Option<Armed> {
        let place = self.armed.iter().position(|armed| armed.0 == trigger)?;
        Some(self.armed.remove(place).1)
    }
}
