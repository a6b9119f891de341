//! How busy each resource was, and its queue.

use maud::{Markup, html};

use super::{by_scenario, estimates, trends};
use crate::experiment::Results;

pub(super) fn section(results: &Results) -> Option<Markup> {
    let utilisation = by_scenario::of_resources(results, |one| {
        [one.queue_utilisation.as_ref(), Some(&one.utilisation)]
    });
    let work = by_scenario::of_resources(results, |one| {
        [Some(&one.served), Some(&one.off_shift_work), one.preempted.as_ref()]
    });
    let queues = by_scenario::of_resources(results, |one| {
        let (left, oldest) = (one.left_waiting.as_ref(), one.oldest_wait.as_ref());
        [Some(&one.queue_length), Some(&one.waiting_time), Some(&one.given_up), left, oldest]
    });
    let of_work = utilisation.rows.iter().chain(&work.rows);
    (!utilisation.rows.is_empty()).then(|| html! {
        p.note { "Utilisation is busy time over staffed time. Counts and off-shift work are totals per replication." }
        .card { (estimates::table(results, of_work)) }
        (utilisation.remainder())
        .card { (estimates::table(results, queues.rows.iter())) }
        .grid { @for row in &queues.rows { (trends::compare_scenarios(results, row)) } }
    })
}
