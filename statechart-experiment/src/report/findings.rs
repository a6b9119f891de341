//! What a modeller should not miss.

use maud::{Markup, html};
use statechart_runtime::stats::MessageStatistics;

use super::boxes::is_unvisited;
use super::by_scenario::{ByScenario, Row};
use super::numbers::{Unit, brief, is_positive};
use super::time::TimeUnit;
use crate::experiment::{Estimate, Failure, Results, ScenarioResults, Statistic};

const MOST_OF_A_KIND: usize = 6;
/// A finding about one subject in more scenarios than this gets one line, with an example.
const MOST_SCENARIOS: usize = 2;

/// A subject's name, and what there is to say of it in one scenario.
type Remarks<'a> = Vec<(&'a str, Markup)>;

struct Check {
    title: &'static str,
    meaning: &'static str,
    remarks: for<'a> fn(&'a ScenarioResults, &Results) -> Remarks<'a>,
}

const CHECKS: [Check; 6] = [
    Check {
        title: "A waiting time leaves out long waits",
        meaning: "It covers the requests that were granted, and these were still waiting when the run ended. Your own times, such as a time in system, may miss them too.",
        remarks: misleading_waiting_times,
    },
    Check {
        title: "A queue or mailbox keeps growing",
        meaning: "Work arrives faster than it is done, so the estimates depend on the length of the run.",
        remarks: growing,
    },
    Check {
        title: "The warm-up looks too short",
        meaning: "These were still far from their later level when the counting began, which biases the estimates unless the start is part of what you study.",
        remarks: unsettled,
    },
    Check {
        title: "Messages were left waiting",
        meaning: "They were deferred, and no state had taken them when the run ended.",
        remarks: left_waiting,
    },
    Check {
        title: "Messages went to despawned agents",
        meaning: "They were dropped without being handled.",
        remarks: undelivered,
    },
    Check {
        title: "States were never entered",
        meaning: "No replication spent time in them or entered them after the warm-up.",
        remarks: unvisited,
    },
];

pub(super) fn section(results: &Results) -> Markup {
    let mut findings = about_the_run(results);
    for check in CHECKS {
        let found = ByScenario::of(results, MOST_OF_A_KIND, |one| (check.remarks)(one, results));
        if !found.rows.is_empty() {
            findings.push(finding(
                check.title,
                html! {
                    p.note { (check.meaning) }
                    ul { @for row in &found.rows { (list_items(results, row)) } }
                    (found.remainder())
                },
            ));
        }
    }
    let is_sampled = !results.scenarios[0].statistics.sample_times.is_empty();
    html! {
        @if findings.is_empty() {
            p.all-clear {
                "Nothing stands out in what was recorded. No state went unvisited, and no message was "
                "left waiting or sent to a despawned agent. "
                @if is_sampled { "No queue or mailbox keeps growing." }
                @else { "The run has no samples over time, so queues were not checked for growth." }
            }
        }
        @for finding in findings { (finding) }
    }
}

fn finding(title: &str, body: Markup) -> Markup {
    html! { .finding { h4 { (title) } (body) } }
}

fn list_items(results: &Results, row: &Row<'_, Markup>) -> Markup {
    let text = |cell: &'_ Option<Markup>| cell.clone().map(Markup::into_string);
    let is_everywhere = row.cells.iter().all(|cell| text(cell) == text(&row.cells[0]));
    let scenarios = results.scenarios.iter().zip(&row.cells);
    let remarks = scenarios.filter_map(|(scenario, cell)| Some((&scenario.name, cell.as_ref()?)));
    let count = remarks.clone().count();
    html! {
        @if let (true, Some(remark)) = (is_everywhere, &row.cells[0]) {
            li { b { (row.name) } ": " (remark) @if row.cells.len() > 1 { ", in every scenario" } }
        } @else if let (true, Some((scenario, remark))) = (count > MOST_SCENARIOS, remarks.clone().next()) {
            li {
                b { (row.name) } ": in " (count) " of the " (row.cells.len()) " scenarios, such as "
                i { (scenario) } " (" (remark) ")"
            }
        } @else {
            @for (scenario, remark) in remarks { li { b { (row.name) } ": " (remark) ", in " i { (scenario) } } }
        }
    }
}

fn about_the_run(results: &Results) -> Vec<Markup> {
    let mut findings = Vec::new();
    if !results.failures.is_empty() {
        findings.push(finding("Replications failed", failures(results)));
    }
    if results.is_interrupted {
        let text =
            html! { p.note { "The estimates come from the replications that had finished." } };
        findings.push(finding("The run was interrupted", text));
    }
    if let Some(reason) = results.why_not_precise() {
        let text = html! { p.note { (reason) "." } };
        findings.push(finding("The precision asked for was not reached", text));
    }
    findings
}

fn failures(results: &Results) -> Markup {
    let kinds = Failure::by_kind(&results.failures);
    let counts = results.scenarios.iter().filter_map(|scenario| {
        let failed = results.failures.iter().filter(|one| one.scenario == scenario.name).count();
        let all = failed + scenario.replications.len();
        (failed > 0).then(|| format!("{failed} of {all} in {}", scenario.name))
    });
    let counts: Vec<_> = counts.take(MOST_OF_A_KIND).collect();
    html! {
        p.note {
            (results.failures.len()) " in all, including " (counts.join(", ")) ". "
            "No estimate includes them, which may bias the rest."
        }
        ul { @for (failure, count) in kinds.iter().take(MOST_OF_A_KIND) {
            li { (failure) @if *count > 1 { " " i { "(and " (count - 1) " more like it)" } } }
        } }
        @if kinds.len() > MOST_OF_A_KIND { p.note { "results.json lists the other errors." } }
    }
}

fn mailboxes(
    scenario: &ScenarioResults,
) -> impl Iterator<Item = (&str, &MessageStatistics<Statistic>)> {
    scenario
        .statistics
        .agents
        .iter()
        .filter_map(|agents| Some((&*agents.name, agents.messages.as_ref()?)))
}

fn per_replication<'a>(counts: impl Iterator<Item = (&'a str, &'a Statistic)>) -> Remarks<'a> {
    let counts = counts.filter(|(_, count)| is_positive(count.estimate));
    counts
        .map(|(name, count)| {
            (name, html! { (Unit::Plain.show(count.estimate)) " per replication" })
        })
        .collect()
}

fn unsettled<'a>(scenario: &'a ScenarioResults, results: &Results) -> Remarks<'a> {
    let remarks = scenario.unsettled(results.settings.warm_up).into_iter().map(|level| {
        let [early, late] = [level.early, level.late]
            .map(|mean| brief(Estimate { mean: Some(mean), ..Estimate::default() }));
        (level.name, html! { "about " (early) " at first and " (late) " later" })
    });
    remarks.collect()
}

fn misleading_waiting_times<'a>(scenario: &'a ScenarioResults, results: &Results) -> Remarks<'a> {
    let unit = TimeUnit::of(results).map(|unit| format!(" {}", unit.plural())).unwrap_or_default();
    let queues = scenario.left_waiting().into_iter().filter(|queue| queue.is_misleading);
    let remarks = queues.map(|queue| {
        let [requests, oldest] = [queue.requests, queue.oldest_wait].map(brief);
        (
            queue.waiting_time,
            html! { (requests) " per replication, the oldest for " (oldest) (unit) },
        )
    });
    remarks.collect()
}

fn left_waiting<'a>(scenario: &'a ScenarioResults, _: &Results) -> Remarks<'a> {
    per_replication(mailboxes(scenario).map(|(name, messages)| (name, &messages.left_waiting)))
}

fn undelivered<'a>(scenario: &'a ScenarioResults, _: &Results) -> Remarks<'a> {
    let discarded = mailboxes(scenario).map(|(_, messages)| &messages.discarded);
    let counts = [&scenario.statistics.dead_letters].into_iter().chain(discarded);
    per_replication(counts.map(|count| (&*count.name, count)))
}

/// Only the outermost, since a state's substates cannot be entered without it.
fn unvisited<'a>(scenario: &'a ScenarioResults, _: &Results) -> Remarks<'a> {
    let remarks =
        scenario.agents().filter(|(_, is_resource)| !is_resource).filter_map(|(agents, _)| {
            let names = agents.charts.iter().flat_map(|chart| {
                let outermost = chart.states.iter().filter(|state| {
                    is_unvisited(state)
                        && state.parent.is_none_or(|parent| !is_unvisited(&chart.states[parent]))
                });
                outermost.map(|state| match state.parent {
                    Some(_) => format!("{}.{}", chart.name, state.name),
                    None => format!("all of {}", chart.name),
                })
            });
            let names: Vec<String> = names.collect();
            (!names.is_empty()).then(|| (&*agents.name, html! { (names.join(", ")) }))
        });
    remarks.collect()
}

fn growing<'a>(scenario: &'a ScenarioResults, _: &Results) -> Remarks<'a> {
    let queues = scenario.statistics.resources.iter().map(|resource| &resource.queue_length);
    let levels = queues.chain(mailboxes(scenario).map(|(_, messages)| &messages.mailbox_length));
    let remarks = levels.filter_map(|level| {
        let samples: Vec<_> = level.samples.iter().flatten().copied().collect();
        let remark = |last| html! { "about " (format!("{last:.0}")) " at the end" };
        keeps_growing(&samples).then(|| (&*level.name, remark(samples[samples.len() - 1])))
    });
    remarks.collect()
}

/// A queue that only fills from empty levels off, and one that swings comes back down. So the last
/// two quarters of the run must each add a tenth, and the last must stay clear above the first.
fn keeps_growing(samples: &[f64]) -> bool {
    if samples.len() < 4 {
        return false;
    }
    let quarters =
        [0, 1, 2, 3].map(|at| &samples[samples.len() * at / 4..samples.len() * (at + 1) / 4]);
    let [_, second, third, last] =
        quarters.map(|quarter| quarter.iter().sum::<f64>() / quarter.len() as f64);
    let early_peak = quarters[0].iter().copied().fold(0.0, f64::max);
    (third - second).min(last - third) > last / 10.0
        && quarters[3].iter().all(|&sample| sample > early_peak + 1.0)
}
