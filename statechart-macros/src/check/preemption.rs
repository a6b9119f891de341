//! `onPreempted` must leave the state that the grant has led to, which the next grant restores.
//!
//! That it does not lead into that state is checked with all other ways there, in `seize`.

use super::requests;
use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, Transition};
use crate::syntax::{Reaction, StateId, Trigger, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    for (id, state) in graph.chart.states.iter().enumerate().skip(1) {
        let found = state.triggers.iter().find(|it| it.kind == TriggerKind::Preempted);
        let Some(first) = found else { continue };
        if !state.damaged && !state.triggers.iter().any(|it| it.kind == TriggerKind::Seize) {
            diagnostics
                .error(first.keyword, "`onPreempted` is in a state that has no `seize`")
                .help("write it beside the `seize` whose units may be taken");
        }
        let own = graph.transitions.iter().filter(|it| std::ptr::eq(it.trigger, first));
        let targets: Vec<_> = own.map(|it| it.to).collect();
        for grant in graph.resumed_grants().filter(|it| it.from == id) {
            leaves_target(graph, first, &targets, grant.to, diagnostics);
            inner_grants(graph, first, grant.to, diagnostics);
            work_outside(graph, &targets, grant, diagnostics);
        }
    }
}

fn leaves_target(
    graph: &Graph,
    trigger: &Trigger,
    targets: &[StateId],
    working: StateId,
    diagnostics: &mut Diagnostics,
) {
    let chart = graph.chart;
    let may_stay = match &trigger.reaction {
        Reaction::Block(code) => requests::outcome(code).is_some_and(|it| !it.always_requests),
        _ => false,
    };
    let is_beside = |to: StateId| {
        let around = chart.outwards(to).find(|&it| chart.contains(it, working));
        around.is_some_and(|it| it != working && it != to && chart.states[it].is_parallel())
    };
    if may_stay || targets.iter().any(|&to| is_beside(to)) {
        let working = graph.name(working);
        diagnostics
            .error(trigger.keyword, format!("`onPreempted` must always leave `{working}`"))
            .note(format!("`{working}` is where the grant leads, and the units are gone"))
            .help("go to a state that waits for them, or out of the state with the `seize`");
    }
}

/// Leaving the target releases what is seized inside it, so restoring it would bypass that grant.
fn inner_grants(graph: &Graph, trigger: &Trigger, working: StateId, diagnostics: &mut Diagnostics) {
    let is_inner = |it: &&Transition| {
        it.trigger.kind == TriggerKind::Seize && graph.chart.contains(working, it.from)
    };
    if let Some(inner) = graph.transitions.iter().find(is_inner) {
        let (inner_target, text) = (graph.name(inner.to), "without holding the resource");
        diagnostics
            .error(
                trigger.keyword,
                format!("a grant after a pre-emption could restore `{inner_target}` {text}"),
            )
            .help("seize both at once, as in `seize((bed, nurse))`, or seize this one innermost")
            .related(inner.trigger.keyword, "this `seize` is released when its state is left");
    }
}

/// Only the target is restored, so a holder that is pre-empted in a later state would do it all again.
fn work_outside(
    graph: &Graph,
    targets: &[StateId],
    grant: &Transition,
    diagnostics: &mut Diagnostics,
) {
    let (chart, holder, working) = (graph.chart, grant.from, grant.to);
    let waiting: Vec<_> =
        targets.iter().copied().filter(|&to| chart.contains(holder, to)).collect();
    let is_more_work = |to: StateId| {
        chart.contains(holder, to)
            && !(chart.contains(working, to) || chart.contains(to, working))
            && !(chart.states[to].is_final() || chart.states[to].is_done())
            && !(waiting.contains(&to) || graph.descends_to(holder, to))
    };
    let goes_on = |it: &&Transition| chart.contains(working, it.from) && is_more_work(it.to);
    if let Some(onward) = graph.transitions.iter().find(goes_on).filter(|_| !waiting.is_empty()) {
        let (working, later) = (graph.name(working), graph.name(onward.to));
        let text =
            format!("after a pre-emption in `{later}`, the work would begin again in `{working}`");
        diagnostics
            .error(onward.target.place, text)
            .note(format!("the next grant restores only its target, `{working}`"))
            .help(format!(
                "put `{working}` and `{later}` inside one state, and let the grant lead to that"
            ));
    }
}
