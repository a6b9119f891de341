//! Stops a loop that never lets the clock advance.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::ErrorKind;
use crate::chart::{Layout, StateId};

const DEFAULT_LIMIT: u64 = 5_000_000;
/// The default grows by this much with each live agent and each event in the calendar.
const STEPS_PER_SIZE: u64 = 50;
/// Most instants have fewer steps than this, and so never need their limit worked out.
pub(crate) const UNCHECKED_STEPS: u64 = 16;
/// The states of this many last steps are noted, to be named in the error.
const LAST_STEPS: u64 = 1000;
const MOST_NAMED: usize = 24;

/// Judges an instant by the number of steps that it has taken.
pub(crate) struct StepLimit {
    base: u64,
    per_size: u64,
    /// Of the present instant.
    limit: u64,
    suspects: Vec<String>,
}

impl Default for StepLimit {
    fn default() -> Self {
        Self { per_size: STEPS_PER_SIZE, ..Self::fixed(DEFAULT_LIMIT) }
    }
}

impl StepLimit {
    pub fn fixed(limit: u64) -> Self {
        Self { base: limit.max(UNCHECKED_STEPS), per_size: 0, limit: 0, suspects: Vec::new() }
    }

    /// Judges the step that follows `taken` others, and that begins in `states`. Has to be asked
    /// after [`UNCHECKED_STEPS`], and then says how many steps may be taken before it is asked again.
    pub fn check(
        &mut self,
        taken: u64,
        size: usize,
        states: Option<(&Layout, impl Iterator<Item = StateId>)>,
    ) -> Result<u64, ErrorKind> {
        if taken == UNCHECKED_STEPS {
            self.limit = self.base.saturating_add(self.per_size * size as u64);
            self.suspects.clear();
        }
        let last_steps_from = self.limit.saturating_sub(LAST_STEPS);
        if taken < last_steps_from {
            return Ok(last_steps_from);
        }
        if let Some((layout, tips)) = states {
            for tip in tips.filter(|&tip| tip != StateId::ROOT) {
                let name = format!("{}::{}", layout.name(), layout.state(tip).name);
                if self.suspects.len() < MOST_NAMED && !self.suspects.contains(&name) {
                    self.suspects.push(name);
                }
            }
        }
        if taken < self.limit {
            return Ok(taken + 1);
        }
        Err(ErrorKind::Loop { limit: self.limit, states: core::mem::take(&mut self.suspects) })
    }
}
