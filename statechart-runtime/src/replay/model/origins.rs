//! Tells whose step has scheduled a message or armed a condition, from its sequence number.
//! So a message need not carry its sender, which would cost every model.

use alloc::vec::Vec;

use crate::engine::Sequence;
use crate::recording::{AgentNumber, Sender};

/// A queued entry has no sequence number, so it is stamped with this plus the number of its sender.
const STAMPED: u64 = 1 << 47;

#[derive(Default)]
pub(super) struct Origins {
    /// The last number that each step has taken, in order. Steps of others than recorded agents are
    /// run together.
    steps: Vec<(Sequence, Sender)>,
}

impl Origins {
    /// Of the numbers up to `last`, only those of armed conditions can be traced.
    pub fn new(mut armed: Vec<(Sequence, Option<AgentNumber>)>, last: Sequence) -> Self {
        let mut origins = Self::default();
        armed.sort();
        for (since, agent) in armed {
            origins.add(Sequence(since.0 - 1), Sender::default());
            origins.add(since, Sender { agent, time: None });
        }
        origins.add(last, Sender::default());
        origins
    }

    /// The numbers after the last step's, and up to `last`, are this sender's.
    pub fn add(&mut self, last: Sequence, sender: Sender) {
        match self.steps.last_mut() {
            Some((before, _)) if *before >= last => {}
            Some((before, other)) if other.agent.is_none() && sender.agent.is_none() => {
                *before = last
            }
            _ => self.steps.push((last, Sender { time: sender.agent.and(sender.time), ..sender })),
        }
    }

    pub fn stamp(sender: Option<AgentNumber>) -> Sequence {
        Sequence(STAMPED + sender.map_or(0, |agent| u64::from(agent.0) + 1))
    }

    pub fn of(&self, sequence: Sequence, now: f64) -> Sender {
        if sequence.0 >= STAMPED || sequence.0 == 0 {
            let agent = sequence.0.checked_sub(STAMPED + 1).map(|agent| AgentNumber(agent as u32));
            return Sender { agent, time: Some(now) };
        }
        let step = self.steps.partition_point(|(last, _)| *last < sequence);
        self.steps.get(step).map_or_else(Sender::default, |step| step.1)
    }
}
