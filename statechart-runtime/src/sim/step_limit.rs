//! Stops a loop that never lets the clock advance.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::ErrorKind;
use crate::chart::{Layout, StateId};

const DEFAULT_LIMIT: u64 = 5_000_000;
/// The default grows by this much with each live agent and each event in the calendar.
const STEPS_PER_SIZE: u64 = 50;
/// The states of this many last steps are noted, to be named in the error.
const LAST_STEPS: u64 = 1000;
const MOST_NAMED: usize = 24;

/// Counts the steps of one instant.
pub(crate) struct Steps {
    base: u64,
    per_size: u64,
    limit: u64,
    left: u64,
    suspects: Vec<String>,
}

impl Default for Steps {
    fn default() -> Self {
        Self {
            base: DEFAULT_LIMIT,
            per_size: STEPS_PER_SIZE,
            limit: DEFAULT_LIMIT,
            left: DEFAULT_LIMIT,
            suspects: Vec::new(),
        }
    }
}

impl Steps {
    pub fn set_limit(&mut self, limit: u64) {
        (self.base, self.per_size) = (limit, 0);
    }

    #[inline]
    pub fn begin_instant(&mut self, size: usize) {
        self.limit = self.base + self.per_size * size as u64;
        self.left = self.limit;
    }

    /// Counts a step. If this says false, the step has to be [`suspect`](Self::suspect)ed instead.
    #[inline]
    pub fn take(&mut self) -> bool {
        let is_far_from_limit = self.left > LAST_STEPS;
        self.left -= u64::from(is_far_from_limit);
        is_far_from_limit
    }

    /// Counts one of the last steps, and notes the states that it begins in.
    pub fn suspect(
        &mut self,
        states: Option<(&Layout, impl Iterator<Item = StateId>)>,
    ) -> Result<(), ErrorKind> {
        if self.left == LAST_STEPS.min(self.limit) {
            self.suspects.clear();
        }
        if let Some((layout, tips)) = states {
            for tip in tips.filter(|&tip| tip != StateId::ROOT) {
                let name = format!("{}::{}", layout.name(), layout.state(tip).name);
                if self.suspects.len() < MOST_NAMED && !self.suspects.contains(&name) {
                    self.suspects.push(name);
                }
            }
        }
        self.left = self.left.checked_sub(1).ok_or_else(|| ErrorKind::Loop {
            limit: self.limit,
            states: core::mem::take(&mut self.suspects),
        })?;
        Ok(())
    }
}
