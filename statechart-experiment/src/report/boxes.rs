//! A chart as nested boxes, shaded by the time spent in each.

use maud::{Markup, html};
pub(super) use statechart_runtime::experiment_support::boxes::STYLE;
use statechart_runtime::experiment_support::boxes::{self, EdgeLine, StateBox};
use statechart_runtime::stats::{ChartStatistics, StateStatistics};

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
    let edges = chart.edges.iter().map(|edge| EdgeLine {
        ends: (edge.from, edge.to),
        keyword: &edge.keyword,
        trigger: &edge.trigger,
        remark: html! { b { "×" (brief(edge.transitions.estimate)) } },
    });
    let states: Vec<_> = chart.states.iter().map(state_box).collect();
    let contents = boxes::draw(&states, &edges.collect::<Vec<_>>());
    html! { .card.chart { h4 { "Chart " (chart.name) } (contents) } }
}

fn state_box(state: &StateStatistics<Statistic>) -> StateBox<'_> {
    let share = state.share.estimate;
    StateBox {
        name: &state.name,
        parent: state.parent,
        is_parallel: state.is_parallel,
        is_final: state.is_final,
        is_unvisited: is_unvisited(state),
        // The root keeps small shares apart, where they would all look white.
        shade: share.mean.unwrap_or(0.0).sqrt(),
        remark: html! {
            @if is_unvisited(state) {
                i { "never entered" }
            } @else {
                (Unit::Percent.show(share))
                @if is_positive(state.entries.estimate) {
                    small.entries { "entered ×" (brief(state.entries.estimate)) }
                }
            }
        },
    }
}
