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
    /// Brings the totals up to `now`, as must be done before the busy units or the shift change.
    #[inline]
    pub fn catch_up(&mut self, now: f64) {
        let elapsed = now - core::mem::replace(&mut self.usage.until, now);
        if self.is_off_shift {
            self.usage.busy_off_shift += f64::from(self.busy) * elapsed;
        } else {
            self.usage.staffed += f64::from(self.capacity) * elapsed;
            self.usage.busy += f64::from(self.busy) * elapsed;
        }
    }
}

impl Line {
    /// Brings the totals up to `now`, as must be done before the length changes.
    #[inline]
    pub fn catch_up(&mut self, now: f64) {
        let elapsed = now - core::mem::replace(&mut self.usage.until, now);
        self.usage.length += self.queued as f64 * elapsed;
    }
}

#[expect(dead_code, reason = "statistics read these")]
impl Resources {
    /// Brings the totals in every server's and line's `usage` up to `now`.
    pub fn catch_up(&mut self, now: f64) {
        self.servers
            .iter_mut()
            .for_each(|server| server.catch_up(now));
        self.lines.iter_mut().for_each(|line| line.catch_up(now));
    }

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
