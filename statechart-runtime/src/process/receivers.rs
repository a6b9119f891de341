//! The processes that wait for a message.

use crate::agent::id::AgentSlot;
use crate::model::{TaskId, WaitId};
use crate::resource::{Rank, ServiceOrder};
use crate::storage::Map;

/// A line for each mailbox, in the order in which its waits began. An empty one is kept for its memory.
#[derive(Default)]
pub(super) struct Receivers(Map<AgentSlot, ServiceOrder<TaskId>>);

impl Receivers {
    pub fn len(&self) -> usize {
        self.0.values().map(ServiceOrder::len).sum()
    }

    pub fn join(&mut self, mailbox: AgentSlot, wait: WaitId) {
        self.0.entry(mailbox).or_default().insert(Rank::new(0, wait.sequence), wait.task);
    }

    /// Says whether any others wait on the mailbox.
    pub fn leave(&mut self, mailbox: AgentSlot, sequence: u64) -> bool {
        self.0.get_mut(&mailbox).is_some_and(|line| {
            line.remove(Rank::new(0, sequence));
            line.len() > 0
        })
    }

    /// The oldest wait on a mailbox with this sequence number or a later one.
    pub fn first_from(&self, mailbox: AgentSlot, sequence: u64) -> Option<WaitId> {
        let (rank, &task) = self.0.get(&mailbox)?.first_from(Rank::new(0, sequence))?;
        Some(WaitId { task, sequence: rank.sequence() })
    }
}
