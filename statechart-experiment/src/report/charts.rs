//! What each recorded agent or population did: its charts, its states over time and its messages.

use std::collections::BTreeMap;

use maud::{Markup, html};
use statechart_runtime::stats::{AgentStatistics, ChartStatistics};

use super::by_scenario::{self, Row};
use super::numbers::is_positive;
use super::trends::{self, Line, peak};
use super::{boxes, estimates};
use crate::experiment::{Results, Statistic};

type Agents = AgentStatistics<Statistic>;

pub(super) fn section(results: &Results) -> Option<Markup> {
    let subjects = by_scenario::agents(results);
    (!subjects.rows.is_empty()).then(|| {
        html! {
            p.note {
                "The darker a state, the greater its share of the agents' time. Entries and "
                "transitions (×) are means per replication, over all the agents."
            }
            @for (number, subject) in subjects.rows.iter().enumerate() {
                h3 { (subject.name) }
                (tabs(results, number, subject))
                (messages(results, subject))
            }
            (subjects.remainder())
        }
    })
}

/// Radio buttons and the style sheet switch between scenarios, so that no script is needed.
fn tabs(results: &Results, number: usize, subject: &Row<'_, &Agents>) -> Markup {
    let with_charts = subject.present().filter(|(_, agents)| !agents.charts.is_empty());
    html! {
        .tabs { @for (place, (scenario, agents)) in with_charts.enumerate() {
            label hidden[results.scenarios.len() == 1] {
                input type="radio" name={ "subject" (number) } checked[place == 0];
                (results.scenarios[scenario].name)
            }
            .panel { @for chart in &agents.charts {
                (boxes::draw(chart))
                .grid { (populations(results, agents, chart)) }
            } }
        } }
    }
}

/// One plot for each region, since an agent is in one leaf of each. Lines that would flatten the
/// others, or be flattened, get a plot of their own.
fn populations(results: &Results, agents: &Agents, chart: &ChartStatistics<Statistic>) -> Markup {
    let mut regions = BTreeMap::<_, Vec<_>>::new();
    let mut finished = Vec::new();
    for leaf in boxes::leaves(chart) {
        let state = &chart.states[leaf];
        let line = Line { name: &state.name, level: &state.mean_count };
        if state.is_final && peak(&state.mean_count) > peak(&agents.mean_count) {
            finished.push(line);
        } else {
            regions.entry(region_of(chart, leaf)).or_default().push(line);
        }
    }
    let what = if agents.is_population { "agents in each state" } else { "chance of each state" };
    let figures = regions.into_iter().map(|(region, lines)| {
        let name = &chart.states[region].name;
        let highest = lines
            .iter()
            .map(|line| peak(line.level))
            .fold(0.0, f64::max);
        let (rare, lines) = lines.into_iter().partition(|line| peak(line.level) < highest / 20.0);
        html! {
            (trends::figure(results, &format!("{name}: {what} over time"), lines))
            (trends::figure(results, &format!("{name}: the rarer states, on their own scale"), rare))
        }
    });
    html! {
        @for figure in figures { (figure) }
        (trends::figure(results, &format!("{}: agents that have finished", chart.name), finished))
    }
}

/// The innermost region around a state, or else the chart's own level.
fn region_of(chart: &ChartStatistics<Statistic>, id: usize) -> usize {
    match chart.states[id].parent {
        Some(parent) if !chart.states[parent].is_parallel => region_of(chart, parent),
        _ => id,
    }
}

fn messages(results: &Results, subject: &Row<'_, &Agents>) -> Markup {
    let all = subject.part("", |agents| agents.messages.as_ref());
    let mailbox = all.part("mailbox length", |one| Some(&one.mailbox_length));
    let rows = [
        &all.part("received", |one| Some(&one.received)),
        &all.part("consumed", |one| Some(&one.consumed)),
        &all.part("ignored", |one| Some(&one.ignored)),
        &all.part("left waiting", |one| Some(&one.left_waiting)),
        &mailbox,
    ];
    let is_waiting = mailbox.present().any(|(_, length)| is_positive(length.estimate));
    html! {
        @if all.present().next().is_some() {
            details open[is_waiting] {
                summary { "Messages to " (subject.name) }
                .card { (estimates::table(results, rows.into_iter())) }
                .grid { (trends::compare_scenarios(results, &mailbox)) }
            }
        }
    }
}
