//! A chart as nested boxes, shaded by the time spent in each.

use maud::{Markup, html};
use statechart_runtime::stats::{ChartStatistics, EdgeStatistics, StateStatistics};

use super::numbers::{Unit, brief, is_positive};
use crate::experiment::Statistic;

type Chart = ChartStatistics<Statistic>;

/// The states without substates. A state's first substate follows it directly.
pub(super) fn leaves(chart: &Chart) -> impl Iterator<Item = usize> {
    let is_leaf = |&id: &usize| chart.states.get(id + 1).is_none_or(|next| next.parent != Some(id));
    (1..chart.states.len()).filter(is_leaf)
}

/// A state that was entered before the warm-up ended, and never left, has time but no entries.
pub(super) fn is_unvisited(state: &StateStatistics<Statistic>) -> bool {
    state.entries.estimate.mean == Some(0.0)
        && state.mean_count.estimate.mean.is_none_or(|mean| mean == 0.0)
}

pub(super) fn draw(chart: &Chart) -> Markup {
    let mut boxes = Boxes {
        chart,
        substates: vec![Vec::new(); chart.states.len()],
        edges: vec![Vec::new(); chart.states.len()],
    };
    for (id, state) in chart.states.iter().enumerate() {
        state.parent.inspect(|&parent| boxes.substates[parent].push(id));
    }
    chart.edges.iter().for_each(|edge| boxes.edges[edge.from].push(edge));
    html! { .card.chart { h4 { "Chart " (chart.name) } (boxes.contents(0)) } }
}

struct Boxes<'a> {
    chart: &'a Chart,
    substates: Vec<Vec<usize>>,
    edges: Vec<Vec<&'a EdgeStatistics<Statistic>>>,
}

impl Boxes<'_> {
    fn state(&self, id: usize) -> Markup {
        let state = &self.chart.states[id];
        let share = state.share.estimate;
        let is_region = state.parent.is_some_and(|parent| self.chart.states[parent].is_parallel);
        // The root keeps small shares apart, where they would all look white.
        let shade = share.mean.unwrap_or(0.0).sqrt();
        html! {
            .state.composite[!self.substates[id].is_empty()].region[is_region].final[state.is_final]
                .unvisited[is_unvisited(state)] style={ "--shade:" (format!("{shade:.2}")) } {
                .head {
                    b { (state.name) @if state.is_parallel { small { " parallel" } } }
                    @if is_unvisited(state) {
                        i { "never entered" }
                    } @else {
                        (Unit::Percent.show(share))
                        @if is_positive(state.entries.estimate) {
                            small.entries { "entered ×" (brief(state.entries.estimate)) }
                        }
                    }
                }
                (self.contents(id))
            }
        }
    }

    fn contents(&self, id: usize) -> Markup {
        html! {
            @if !self.edges[id].is_empty() {
                ul.edges { @for edge in &self.edges[id] { li {
                    span { "→ " (self.chart.states[edge.to].name) " " b { "×" (brief(edge.transitions.estimate)) } }
                    " " code { (edge.keyword) @if !edge.trigger.is_empty() { "(" (edge.trigger) ")" } }
                } } }
            }
            @if !self.substates[id].is_empty() {
                .substates { @for &substate in &self.substates[id] { (self.state(substate)) } }
            }
        }
    }
}
