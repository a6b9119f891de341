//! A state that a grant leads to must be held while it is active, and entered only by the grant.

use std::collections::BTreeMap;
use std::ptr;

use super::requests;
use super::ungranted::{self, Bypass};
use crate::diagnostic::{Diagnostics, Error, Place};
use crate::graph::{Graph, Transition};
use crate::syntax::{ROOT, Reaction, StateId, TargetKind, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    // One transition of each `seize`, by the substate that it leads to.
    let mut grants = BTreeMap::<StateId, Vec<&Transition>>::new();
    for transition in &graph.transitions {
        let &Transition { from, to, trigger, .. } = transition;
        if trigger.kind != TriggerKind::Seize || from == ROOT {
            continue;
        }
        if to != from && graph.chart.contains(from, to) {
            let gives_up = trigger.targets().len() > 1 && graph.descends_to(from, to);
            if !gives_up {
                let rivals = grants.entry(to).or_default();
                rivals.push(transition);
                rivals.dedup_by(|one, other| ptr::eq(one.trigger, other.trigger));
            }
        } else if trigger.is_arrow() {
            released_on_grant(graph, transition, diagnostics);
        }
    }
    for rivals in grants.values() {
        shared_target(graph, rivals, diagnostics);
        entered_by_default(graph, rivals[0], diagnostics);
        entered_at_the_start(graph, rivals[0], diagnostics);
        entered_before_the_grant(graph, rivals, diagnostics);
    }
}

fn shared_target(graph: &Graph, rivals: &[&Transition], diagnostics: &mut Diagnostics) {
    // Blocks that only sometimes make the request may be counting the grants.
    let always_goes = |grant: &&Transition| match &grant.trigger.reaction {
        Reaction::Block(code) => requests::outcome(code).is_some_and(|it| it.always_requests),
        _ => true,
    };
    if let [first, others @ ..] = rivals
        && !others.is_empty()
        && rivals.iter().any(always_goes)
    {
        let working = graph.name(first.to);
        for other in others {
            diagnostics
                .error(
                    other.target.place,
                    format!("either of two grants would lead to `{working}`"),
                )
                .help("to hold both, write `seize((first, second))`")
                .help("to take one of several resources, put them in one queue and seize that")
                .related(first.target.place, "the other `seize` is here");
        }
    }
}

fn released_on_grant(graph: &Graph, transition: &Transition, diagnostics: &mut Diagnostics) {
    let &Transition { from, to, target, .. } = transition;
    let is_false_restart =
        from == to || graph.chart.states[from].is_leaf() && graph.descends_to(to, from);
    if target.kind == TargetKind::Plain && is_false_restart {
        return;
    }
    let holder = graph.name(from);
    let text = format!("going to `{target}` leaves `{holder}`, which releases the resource");
    diagnostics
        .error(target.place, text)
        .note("a resource is held for as long as the state with the `seize` is active")
        .help(format!("give `{holder}` a substate to wait in, and target another to work in"));
}

fn entered_by_default(graph: &Graph, grant: &Transition, diagnostics: &mut Diagnostics) {
    if !graph.descends_to(grant.from, grant.to) {
        return;
    }
    let mut way = graph.chart.outwards(grant.to).skip(1).take_while(|&it| it >= grant.from);
    let initial = way.find_map(|it| graph.chart.states[it].initials.first());
    let name = initial.map_or(graph.name(grant.to), |it| &it.name);
    let (holder, working) = (graph.name(grant.from), graph.name(grant.to));
    diagnostics
        .error(
            &name.ident,
            format!("`{holder}` starts in `{working}` without holding the resource"),
        )
        .help("start in another substate, which waits for the grant")
        .related(grant.target.place, format!("`{working}` is where the grant leads"));
}

fn entered_at_the_start(graph: &Graph, grant: &Transition, diagnostics: &mut Diagnostics) {
    if graph.initials[ROOT].is_some_and(|start| graph.chart.contains(grant.to, start)) {
        let place = (&graph.chart.states[ROOT].initials[0].name.ident).into();
        let error = without_grant(graph, grant, place, "the chart would start in", diagnostics);
        error.help(format!("go to `{}`, which waits for the grant", graph.name(grant.from)));
    }
}

fn entered_before_the_grant(graph: &Graph, rivals: &[&Transition], diagnostics: &mut Diagnostics) {
    let (chart, grant) = (graph.chart, rivals[0]);
    // Every way into the holder would be blamed for what is one mistake.
    if graph.descends_to(grant.from, grant.to) {
        return;
    }
    let is_grant = |it: &Transition| rivals.iter().any(|rival| ptr::eq(rival.trigger, it.trigger));
    let (holder, working) = (graph.name(grant.from), graph.name(grant.to));
    for Bypass { transition, after } in ungranted::bypasses(graph, grant.from, grant.to, is_grant) {
        let &Transition { from, trigger, target, .. } = transition;
        let source = graph.name(from);
        let error =
            without_grant(graph, grant, target.place, "this transition can enter", diagnostics);
        if trigger.kind == TriggerKind::Exit {
            error.note(format!("a request in `onExit` may be performed after `{holder}` is left"));
        } else if !chart.contains(grant.from, from) {
            error.help(format!("go to `{holder}`, which waits for the grant"));
        } else {
            let way = after.map(|it| format!(", coming from `{}`", graph.name(it.from)));
            error.note(format!(
                "`{source}` can be active before the grant{}",
                way.unwrap_or_default()
            ));
            if target.kind.is_history() {
                error.note(format!("history may be that of an earlier stay in `{holder}`"));
            }
            error.help(format!("write it in a state that is reached only by way of `{working}`"));
        }
    }
}

fn without_grant<'d>(
    graph: &Graph,
    grant: &Transition,
    place: Place,
    how: &str,
    diagnostics: &'d mut Diagnostics,
) -> &'d mut Error {
    let working = graph.name(grant.to);
    diagnostics
        .error(place, format!("{how} `{working}` without holding the resource"))
        .related(grant.target.place, format!("`{working}` is where the grant leads"))
}
