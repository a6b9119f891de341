//! What waits for an instant's events to run out.

use alloc::boxed::Box;
use core::cell::Cell;

use super::Sim;
use crate::chart::Flow;

#[derive(Clone, Copy)]
pub(crate) enum Chore {
    /// Conditions or rates are armed.
    Watches = 1,
    /// Something has changed that may allow a grant.
    Grants = 2,
    /// Processes have something to catch up on, or deadlines that are due.
    Processes = 4,
}

/// The chores for the next quiet moment. Whoever raises one also lowers it.
#[derive(Default)]
pub(crate) struct Chores(Cell<u8>);

impl Chores {
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.0.get() != 0
    }

    #[inline(always)]
    pub fn has(&self, chore: Chore) -> bool {
        self.0.get() & chore as u8 != 0
    }

    #[inline(always)]
    pub fn has_only(&self, chore: Chore) -> bool {
        self.0.get() == chore as u8
    }

    #[inline(always)]
    pub fn raise(&self, chore: Chore) {
        self.0.update(|chores| chores | chore as u8);
    }

    #[inline(always)]
    pub fn lower(&self, chore: Chore) {
        self.0.update(|chores| chores & !(chore as u8));
    }
}

impl Sim {
    /// Does the chores in the order that the rules give. Says whether to look for more of them.
    #[inline]
    pub(super) fn do_chores(self: &mut Box<Self>) -> Flow<bool> {
        let is_watching = self.core.watches.get_mut().is_active();
        if !is_watching {
            self.core.chores.lower(Chore::Watches);
        } else if self.sweep_conditions()? && self.is_due() {
            return Ok(false);
        }
        if self.core.chores.has(Chore::Processes) && self.processes().catch_up(self)? {
            return Ok(true);
        }
        if self.core.chores.has(Chore::Grants) {
            if let Some(sleeper) = self.resources().serve(self)? {
                self.processes().note_grant(self, sleeper)?;
            }
            return Ok(true);
        }
        if self.core.chores.has(Chore::Processes) && self.processes().expire_one(self)? {
            return Ok(true);
        }
        if is_watching {
            self.update_rates()?;
            self.audit_some()?;
        }
        Ok(false)
    }
}
