//! How busy each resource was, and its queue.

use maud::{Markup, html};

use super::numbers::Unit::{Percent, Plain};
use super::{estimates, lineup, trends};
use crate::experiment::Results;

pub(super) fn section(results: &Results) -> Option<Markup> {
    let utilisation = lineup::of_resources(results, |one| [&one.utilisation]);
    let work = lineup::of_resources(results, |one| [&one.served, &one.off_shift_work]);
    let queues =
        lineup::of_resources(results, |one| [&one.queue_length, &one.waiting_time, &one.given_up]);
    let shares = utilisation.rows.iter().map(|row| (row, Percent));
    let of_work = shares.chain(work.rows.iter().map(|row| (row, Plain)));
    (!utilisation.rows.is_empty()).then(|| html! {
        p.note { "Utilisation is busy time over staffed time. Counts and off-shift work are totals per replication." }
        .card { (estimates::table(results, of_work)) }
        (utilisation.remainder())
        .card { (estimates::table(results, queues.rows.iter().map(|row| (row, Plain)))) }
        .grid { @for row in &queues.rows { (trends::by_scenario(results, row)) } }
    })
}
