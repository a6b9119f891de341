//! `done` states, and the `onDone` triggers that handle them.

use super::requests;
use crate::diagnostic::Diagnostics;
use crate::graph::Graph;
use crate::spelling;
use crate::syntax::{Chart, ROOT, Reaction, StateId, TargetKind, Trigger, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    for (id, state) in graph.chart.states.iter().enumerate().skip(1) {
        if state.is_done() {
            placement(graph.chart, id, diagnostics);
        }
        let is_whole = !graph.chart.states[id..state.end].iter().any(|it| it.damaged);
        if is_whole && !state.is_final() {
            for (position, trigger) in handlers(graph.chart, id).enumerate() {
                let mut earlier = handlers(graph.chart, id).take(position);
                match earlier.find(|it| named(graph, it) == named(graph, trigger)) {
                    Some(first) => repeated(graph, id, first, trigger, diagnostics),
                    None => handler(graph, id, trigger, diagnostics),
                }
            }
        }
    }
}

fn handlers(chart: &Chart, id: StateId) -> impl Iterator<Item = &Trigger> {
    chart.states[id].triggers.iter().filter(|it| it.kind == TriggerKind::Done)
}

/// `Some(None)` for an unknown name.
fn named(graph: &Graph, trigger: &Trigger) -> Option<Option<StateId>> {
    trigger.outcome().map(|name| graph.find(name))
}

/// The states that have to finish for this one to: itself, or those among its regions.
fn composites(chart: &Chart, id: StateId) -> Vec<StateId> {
    let state = &chart.states[id];
    if !state.is_parallel() {
        return vec![id];
    }
    state.children.iter().flat_map(|&region| composites(chart, region)).collect()
}

fn outcomes(chart: &Chart, composite: StateId) -> impl Iterator<Item = StateId> {
    chart.states[composite].children.iter().copied().filter(|&it| chart.states[it].is_done())
}

/// The states that a `done` state helps to finish, from the inside out.
fn finished_by(chart: &Chart, done: StateId) -> impl Iterator<Item = StateId> {
    let outwards = chart.outwards(done).skip(1).enumerate();
    outwards.take_while(|&(up, it)| up == 0 || chart.states[it].is_parallel()).map(|it| it.1)
}

/// The `onDone` of a state that runs for an outcome.
fn handler_of<'a>(graph: &Graph<'a>, id: StateId, done: StateId) -> Option<&'a Trigger> {
    let with = |outcome| handlers(graph.chart, id).find(|it| named(graph, it) == outcome);
    with(Some(Some(done))).or_else(|| with(None))
}

pub fn is_handled(graph: &Graph, done: StateId) -> bool {
    finished_by(graph.chart, done).any(|it| handler_of(graph, it, done).is_some())
}

/// Whether its parent's `onDone` always leaves a state at once, so that no message meets it.
pub fn is_left_at_once(graph: &Graph, id: StateId) -> bool {
    let state = &graph.chart.states[id];
    let handler = state.parent.filter(|_| state.is_done()).and_then(|it| handler_of(graph, it, id));
    handler.is_some_and(|trigger| {
        let mut targets = trigger.targets().iter();
        let can_stay = targets.any(|target| {
            target.kind != TargetKind::Reenter
                && graph.find(&target.name).is_some_and(|to| graph.descends_to(to, id))
        });
        !can_stay
            && match &trigger.reaction {
                Reaction::Block(code) => {
                    requests::outcome(code).is_none_or(|it| it.always_requests)
                }
                _ => true,
            }
    })
}

fn placement(chart: &Chart, id: StateId, diagnostics: &mut Diagnostics) {
    let (state, name) = (&chart.states[id], &chart.states[id].name);
    if state.parent == Some(ROOT) {
        diagnostics
            .error(&name.ident, format!("the `done` state `{name}` has no parent to finish"))
            .help(format!("to end the chart, write `final {name}`"));
    } else if state.parent.is_some_and(|it| chart.states[it].is_parallel()) {
        diagnostics
            .error(&name.ident, format!("the `done` state `{name}` cannot be a region"))
            .note("a parallel state is done when all its regions are")
            .help("move it into the region that it finishes");
    }
    if let Some(&substate) = state.children.first() {
        let text = format!("the `done` state `{name}` cannot have substates");
        diagnostics
            .error(&chart.states[substate].name.ident, text)
            .help(format!("move them out, or write `state {name}`"));
    }
}

fn repeated(
    graph: &Graph,
    id: StateId,
    first: &Trigger,
    second: &Trigger,
    diagnostics: &mut Diagnostics,
) {
    if named(graph, second) != Some(None) {
        let text = format!("`{}` has a second `onDone` for the same outcome", graph.name(id));
        diagnostics
            .error(second.keyword, text)
            .help("only one runs, so merge the two")
            .related(first.keyword, "the first is here");
    }
}

fn handler(graph: &Graph, id: StateId, trigger: &Trigger, diagnostics: &mut Diagnostics) {
    let (chart, name) = (graph.chart, graph.name(id));
    let composites = composites(chart, id);
    let never = |why: String| format!("this `onDone` can never run, because {why}");
    if let Some(&endless) = composites.iter().find(|&&it| outcomes(chart, it).next().is_none()) {
        let endless = graph.name(endless);
        diagnostics
            .error(trigger.keyword, never(format!("`{endless}` has no `done` state")))
            .help(format!("declare one directly in `{endless}`, as in `done Finished;`"));
        return;
    }
    let all: Vec<_> = composites.iter().flat_map(|&it| outcomes(chart, it)).collect();
    let runs_for =
        |done: &StateId| handler_of(graph, id, *done).is_some_and(|it| std::ptr::eq(it, trigger));
    if let Some(outcome) = trigger.outcome() {
        if graph.find(outcome).is_some_and(|it| !all.contains(&it)) {
            let choices = spelling::one_of(all.iter().map(|&it| graph.name(it)));
            diagnostics
                .error(&outcome.ident, never(format!("`{outcome}` does not finish `{name}`")))
                .help(format!("name {choices}"));
        }
        return;
    }
    for composite in composites {
        let left: Vec<_> = outcomes(chart, composite).filter(runs_for).collect();
        let is_unhandled = |done: &&StateId| {
            let mut inner = finished_by(chart, **done).take_while(|&it| it != id);
            inner.all(|it| handler_of(graph, it, **done).is_none())
        };
        let unhandled: Vec<_> = left.iter().filter(is_unhandled).collect();
        let region = graph.name(composite);
        if left.is_empty() {
            diagnostics
                .error(trigger.keyword, never(format!("each outcome of `{region}` has its own")))
                .help("remove it");
        } else if let (true, [_, .., last]) = (composite != id, unhandled.as_slice()) {
            let outcomes = spelling::one_of(unhandled.iter().map(|&&it| graph.name(it)));
            let text =
                format!("this `onDone` would run alike whether `{region}` ends in {outcomes}");
            diagnostics.error(trigger.keyword, text).help(format!(
                "give all but one a handler of its own, such as `onDone({})` in `{region}`",
                graph.name(**last)
            ));
        }
    }
}
