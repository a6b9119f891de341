//! History targets, and the `#[resume]` timeouts that depend on them.

use std::collections::BTreeSet;

use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, Transition};
use crate::syntax::{ROOT, StateId, TargetKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    let mut named = BTreeSet::new();
    for transition in graph.transitions.iter().filter(|it| it.target.kind.is_history()) {
        target(graph, transition, diagnostics);
        named.insert((transition.to, transition.target.kind));
    }
    let chart = graph.chart;
    let written = chart.triggers().flat_map(|(_, trigger)| trigger.targets());
    let all_known = written.count() == graph.transitions.len();
    if !all_known || chart.states.iter().any(|state| state.damaged) {
        return;
    }
    for (state, trigger) in chart.triggers() {
        if let Some(attribute) = trigger.resume
            && state != ROOT
            && !is_restored(graph, state, &named)
        {
            let name = graph.name(state);
            let shallow =
                chart.outwards(state).find(|&it| named.contains(&(it, TargetKind::History)));
            let parent = chart.states[state].parent.filter(|&it| it != ROOT);
            let advice = match shallow.or(parent) {
                Some(outer) => {
                    format!("come back to it with `deepHistory({})`", graph.name(outer))
                }
                None if chart.states[state].is_leaf() => {
                    format!(
                        "wrap `{name}` in an outer state and come back with `history(..)` of that"
                    )
                }
                None => format!("come back to it with `history({name})`"),
            };
            diagnostics
                .error(
                    attribute,
                    format!(
                        "this timeout can never resume, because no history target restores `{name}`"
                    ),
                )
                .help(format!("{advice}, or remove `#[resume]`"));
        }
    }
}

fn target(graph: &Graph, transition: &Transition, diagnostics: &mut Diagnostics) {
    let &Transition { from, to, target, .. } = transition;
    let name = &target.name;
    let state = &graph.chart.states[to];
    if state.is_leaf() && !state.damaged {
        diagnostics
            .error(target.place, format!("`{name}` has no substates for history to remember"))
            .help(format!(
                "target `{name}` itself, or ask for the history of a state that contains it"
            ));
    } else if graph.chart.contains(to, from) {
        diagnostics
            .error(target.place, format!("`{target}` is written inside `{name}`"))
            .note(format!(
                "history is recorded when `{name}` is left, so it is for coming back from outside"
            ))
            .help(format!(
                "move the interrupting state out of `{name}`, or name the substate to go to"
            ));
    }
}

fn is_restored(graph: &Graph, state: StateId, named: &BTreeSet<(StateId, TargetKind)>) -> bool {
    graph.chart.outwards(state).enumerate().any(|(distance, outer)| {
        named.contains(&(outer, TargetKind::DeepHistory))
            || distance <= 1 && named.contains(&(outer, TargetKind::History))
    })
}
