//! The running totals of resources and their queues, which statistics read.

use super::ledger::{Line, Resources, Server};

/// Time-weighted totals of one resource, in units times time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ServerUsage {
    /// The capacity, while on shift.
    pub staffed: f64,
    /// The busy units, while on shift.
    pub busy: f64,
    pub busy_off_shift: f64,
    /// Requests that have given their units back.
    pub served: u64,
    /// The totals run up to this time.
    pub until: f64,
}

/// Totals of one queue.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LineUsage {
    /// The integral of its length over time.
    pub length: f64,
    pub granted: u64,
    /// By the requests that were granted, in all.
    pub waited: f64,
    /// Requests that were withdrawn before a grant.
    pub given_up: u64,
    /// The totals run up to this time.
    pub until: f64,
}

impl Server {
    /// The totals up to `now`. Reading them must not change how later ones are rounded.
    #[inline]
    pub fn usage_at(&self, now: f64) -> ServerUsage {
        let mut usage = self.usage;
        let elapsed = now - core::mem::replace(&mut usage.until, now);
        if self.is_off_shift {
            usage.busy_off_shift += f64::from(self.busy) * elapsed;
        } else {
            usage.staffed += f64::from(self.capacity) * elapsed;
            usage.busy += f64::from(self.busy) * elapsed;
        }
        usage
    }

    /// Brings the totals up to `now`, as must be done before the busy units or the shift change.
    #[inline]
    pub fn catch_up(&mut self, now: f64) {
        self.usage = self.usage_at(now);
    }
}

impl Line {
    /// The totals up to `now`.
    #[inline]
    pub fn usage_at(&self, now: f64) -> LineUsage {
        let mut usage = self.usage;
        let elapsed = now - core::mem::replace(&mut usage.until, now);
        usage.length += self.queued as f64 * elapsed;
        usage
    }

    /// Brings the totals up to `now`, as must be done before the length changes.
    #[inline]
    pub fn catch_up(&mut self, now: f64) {
        self.usage = self.usage_at(now);
    }
}

#[cfg_attr(not(feature = "stats"), expect(dead_code))]
impl Resources {
    /// Starts every total again from `now`, and keeps the present levels.
    pub fn clear_usage(&mut self, until: f64) {
        for server in &mut self.servers {
            server.usage = ServerUsage {
                until,
                ..ServerUsage::default()
            };
        }
        for line in &mut self.lines {
            line.usage = LineUsage {
                until,
                ..LineUsage::default()
            };
        }
    }
}
