//! The requests that a waiting time leaves out, because they had not been granted at the end.

use super::{Estimate, ScenarioResults};

/// The share of all waiting that may go uncounted before the waiting time is called misleading.
const TOLERATED: f64 = 0.1;

/// A queue that was not empty at the end of some replication.
pub(crate) struct LeftWaiting<'a> {
    /// The name of the statistic that leaves them out.
    pub waiting_time: &'a str,
    pub requests: Estimate,
    pub oldest_wait: Estimate,
    /// Whether they have waited for long enough to matter. Most busy queues end with a few.
    pub is_misleading: bool,
}

impl ScenarioResults {
    /// One for each such queue.
    pub(crate) fn left_waiting(&self) -> Vec<LeftWaiting<'_>> {
        let resources = &self.statistics.resources;
        // The members of a shared queue each have its statistics, under one name.
        let mut served = std::collections::BTreeMap::new();
        for resource in resources {
            *served.entry(&*resource.waiting_time.name).or_insert(0.0) +=
                resource.served.estimate.mean.unwrap_or(0.0);
        }
        let queues = resources.iter().filter_map(|resource| {
            let waiting_time = &resource.waiting_time;
            let counted =
                served.remove(&*waiting_time.name)? * waiting_time.estimate.mean.unwrap_or(0.0);
            let requests = resource.left_waiting.as_ref()?.estimate;
            let oldest_wait = resource.oldest_wait.as_ref()?.estimate;
            let uncounted = requests.mean.filter(|&mean| mean > 0.0)? * oldest_wait.mean?;
            let is_misleading = uncounted > TOLERATED * counted;
            Some(LeftWaiting {
                waiting_time: &waiting_time.name,
                requests,
                oldest_wait,
                is_misleading,
            })
        });
        queues.collect()
    }
}
