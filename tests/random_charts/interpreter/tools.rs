//! The one resource.

use std::cmp::Reverse;

use super::Interpreter;
use crate::mind::TOOLS;
use crate::script::Site;

/// An armed `seize`.
pub(super) struct Claim {
    pub agent: usize,
    pub site: Site,
    units: u32,
    priority: i32,
    pub is_granted: bool,
}

impl Interpreter<'_> {
    pub(super) fn claim(&mut self, agent: usize, site: Site) {
        let (units, priority) = self.evaluate(agent, site).claim();
        self.claims.push(Claim { agent, site, units, priority, is_granted: false });
    }

    pub(super) fn busy_tools(&self) -> u32 {
        self.claims.iter().filter(|it| it.is_granted).map(|it| it.units).sum()
    }

    /// Serves the first in line if it fits, and says whether it did.
    pub(super) fn grant(&mut self) -> bool {
        let free = TOOLS - self.busy_tools();
        let waiting = self.claims.iter_mut().filter(|it| !it.is_granted);
        let first = waiting.min_by_key(|it| Reverse(it.priority));
        let Some(claim) = first.filter(|it| it.units <= free) else {
            return false;
        };
        claim.is_granted = true;
        let (agent, site) = (claim.agent, claim.site);
        self.fire_timer(agent, site);
        true
    }
}
