//! Rates. When they fire is the library's choice, so the times come from the real run.

use super::{Event, Interpreter};
use crate::blueprint::Trigger;
use crate::script::{Fact, Line, Site};

#[derive(Debug, Default)]
pub struct Firings {
    pub count: f64,
    /// The integral of all rates over time.
    pub expected: f64,
}

impl Interpreter<'_> {
    pub(super) fn expect_firings(&mut self, real: &[Line]) {
        for (time, agent, fact) in real {
            if let Fact::Ran(site, _) = *fact
                && let Trigger::Rate(..) = self.item(site).trigger
            {
                self.calendar.push((*time, *agent, Event::Rate(site)));
            }
        }
    }

    /// A firing that the rules do not allow is left out, so that the two runs differ there.
    pub(super) fn fire_rate(&mut self, agent: usize, site: Site) {
        if self.rates.contains(&(agent, site)) && self.rate(agent, site) > 0.0 {
            self.firings.count += 1.0;
            self.fire_timer(agent, site);
        }
    }

    pub(super) fn total_rate(&self) -> f64 {
        self.rates.iter().map(|&(agent, site)| self.rate(agent, site)).sum()
    }

    fn rate(&self, agent: usize, site: Site) -> f64 {
        match self.item(site).trigger {
            Trigger::Rate(rate, test) if test.is_none_or(|it| self.holds(agent, it, 0)) => rate,
            _ => 0.0,
        }
    }
}
