//! Transitions that would not do what they seem to.

use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, Transition};
use crate::syntax::{TargetKind, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    for transition in &graph.transitions {
        false_restart(graph, transition, diagnostics);
        across_regions(graph, transition, diagnostics);
    }
}

fn false_restart(graph: &Graph, transition: &Transition, diagnostics: &mut Diagnostics) {
    let &Transition { from, to, trigger, target } = transition;
    // A request from an exit block is performed after the state was left, so it does come back.
    if target.kind != TargetKind::Plain || trigger.kind == TriggerKind::Exit {
        return;
    }
    let (source, named) = (graph.name(from), graph.name(to));
    let restart = format!("to restart `{source}` and its timeout, write `reenter({source})`");
    if from == to {
        let error = diagnostics
            .error(target.place, format!("`{source}` targets itself, which would not restart it"))
            .help(restart);
        match graph.initials[from].map(|it| graph.name(it)) {
            Some(initial) => error.help(format!(
                "to go back to its start and keep its timeout running, target `{initial}`"
            )),
            None => error.help("to stay in it, use a block without a transition"),
        };
    } else if graph.chart.states[from].is_leaf() && graph.descends_to(to, from) {
        diagnostics
            .error(
                target.place,
                format!("`{named}` leads straight back to `{source}`, which would not restart it"),
            )
            .help(restart)
            .help(format!("to restart all of `{named}`, write `reenter({named})`"));
    }
}

fn across_regions(graph: &Graph, transition: &Transition, diagnostics: &mut Diagnostics) {
    let &Transition { from, to, target, .. } = transition;
    let chart = graph.chart;
    if let Some(shared) = chart.outwards(from).find(|&it| chart.contains(it, to))
        && chart.states[shared].is_parallel()
        && let Some(own) = chart.substate_towards(shared, from)
        && let Some(other) = chart.substate_towards(shared, to)
    {
        let [own, other, shared] = [own, other, shared].map(|it| graph.name(it));
        diagnostics
            .error(
                target.place,
                format!(
                    "a transition cannot cross from the region `{own}` into the region `{other}`"
                ),
            )
            .note(format!("both are active for as long as `{shared}` is"))
            .help(format!(
                "let `{other}` move itself, on a message, a signal or `onCondition(isIn(..))`"
            ))
            .related(&graph.name(to).ident, format!("`{}` is declared here", target.name));
    }
}
