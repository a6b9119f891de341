//! How messages travel from one agent to another.

use alloc::vec::Vec;

use super::command::Action;
use super::value::Value;

/// How messages travel in one direction between two agents. Each takes any time to arrive.
///
/// A send on a full link fails the check, unless the link has loss or back pressure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Link {
    pub(super) capacity: usize,
    is_ordered: bool,
    pub(super) loses: bool,
    duplicates: bool,
    pub(super) pushes_back: bool,
}

impl Link {
    /// Up to `capacity` messages are under way, and they arrive in any order.
    pub const fn any_order(capacity: usize) -> Self {
        assert!(capacity > 0, "a link needs room for at least one message");
        Self { capacity, is_ordered: false, loses: false, duplicates: false, pushes_back: false }
    }

    /// Up to `capacity` messages are under way, and they arrive in the order sent.
    pub const fn in_order(capacity: usize) -> Self {
        Self { is_ordered: true, ..Self::any_order(capacity) }
    }

    /// Any message may be lost, and one that finds the link full is.
    pub const fn with_loss(self) -> Self {
        Self { loses: true, ..self }
    }

    /// A message may arrive any number of times. In any order it stays under way for ever, unless
    /// it is lost, and equal messages count as one. In order it stays until a later one arrives.
    pub const fn with_duplication(self) -> Self {
        Self { duplicates: true, ..self }
    }

    /// A move that would send on the full link waits until there is room.
    pub const fn with_back_pressure(self) -> Self {
        Self { pushes_back: true, ..self }
    }

    /// What the link holds after a send, unless it is full.
    pub(super) fn after_send(self, held: &Held, message: UnderWay) -> Option<Held> {
        let mut held = held.clone();
        if self.duplicates && !self.is_ordered {
            held.retain(|other| other.id != message.id);
        }
        // In order, the last message to have arrived makes way for the next, and so takes no room.
        let used = held.iter().filter(|other| !(self.is_ordered && other.has_arrived)).count();
        held.push(message);
        if !self.is_ordered {
            held.sort_by_key(|message| message.id);
        }
        (used < self.capacity).then_some(held)
    }

    /// Each delivery and loss that can be next, with what the link then holds.
    pub(super) fn exits(self, held: &Held, timers_wait: bool) -> Vec<(Action, u32, Held)> {
        let mut exits = Vec::new();
        for (place, message) in held.iter().enumerate() {
            if held[..place].last() == Some(message) {
                continue;
            }
            let without = || [&held[..place], &held[place + 1..]].concat();
            let may_arrive = !self.is_ordered || held[..place].iter().all(|it| it.has_arrived);
            if may_arrive && self.duplicates {
                let mut rest = held.clone();
                rest[place].has_arrived = self.is_ordered || timers_wait;
                rest.drain(..if self.is_ordered { place } else { 0 });
                exits.push((Action::Deliver, message.id, rest));
            } else if may_arrive {
                exits.push((Action::Deliver, message.id, without()));
            }
            exits.extend(self.loses.then(|| (Action::Lose, message.id, without())));
        }
        exits
    }
}

/// What a link holds: oldest first, or sorted if the order makes no difference.
pub(super) type Held = Vec<UnderWay>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct UnderWay {
    /// Among all distinct messages.
    pub id: u32,
    pub message: Value,
    /// Only set where it makes a difference, so that it adds no states.
    pub has_arrived: bool,
}
