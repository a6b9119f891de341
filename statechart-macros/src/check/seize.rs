//! A state that a grant leads to must be held while it is active, and entered only by the grant.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostics, Place};
use crate::graph::{Graph, Transition};
use crate::syntax::{ROOT, Reaction, StateId, TargetKind, TriggerKind};

/// The transition of each `seize`, by the substate that it leads to.
type Grants<'g, 'a> = BTreeMap<StateId, &'g Transition<'a>>;

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    let mut grants = Grants::new();
    for transition in &graph.transitions {
        let &Transition { from, to, trigger, .. } = transition;
        if trigger.kind != TriggerKind::Seize || from == ROOT {
            continue;
        }
        if to != from && graph.chart.contains(from, to) {
            // A block with several targets may mean any of them as the way of giving up.
            if trigger.targets().len() == 1 {
                grants.entry(to).or_insert(transition);
            }
        } else if matches!(trigger.reaction, Reaction::Go(_)) {
            released_on_grant(graph, transition, diagnostics);
        }
    }
    for grant in grants.values() {
        entered_by_default(graph, grant, diagnostics);
    }
    if let Some(start) = graph.initials[ROOT]
        && let Some(grant) = around(graph, &grants, start).next()
    {
        let place = (&graph.chart.states[ROOT].initials[0].name.ident).into();
        bypass(graph, grant, place, "the chart would start in", diagnostics);
    }
    for transition in &graph.transitions {
        if let Some(grant) = bypassed(graph, &grants, transition) {
            let how = "this transition can enter";
            bypass(graph, grant, transition.target.place, how, diagnostics);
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

/// The grants that lead to `state` or to a state around it.
fn around<'g, 'a>(
    graph: &Graph,
    grants: &Grants<'g, 'a>,
    state: StateId,
) -> impl Iterator<Item = &'g Transition<'a>> {
    graph.chart.outwards(state).filter_map(|it| grants.get(&it).copied())
}

fn bypassed<'g, 'a>(
    graph: &Graph,
    grants: &Grants<'g, 'a>,
    transition: &Transition,
) -> Option<&'g Transition<'a>> {
    let &Transition { from, to, target, .. } = transition;
    let chart = graph.chart;
    let from_outside = |grant: &&Transition| !chart.contains(grant.from, from);
    let named = around(graph, grants, to).find(from_outside);
    if named.is_some() || !target.kind.is_history() || chart.contains(to, from) {
        return named;
    }
    let restored = |grant: &&Transition| {
        let remembered = chart.substate_towards(to, grant.to);
        target.kind == TargetKind::DeepHistory
            || remembered.is_some_and(|it| graph.descends_to(it, grant.to))
    };
    let inside = grants.range(to..chart.states[to].end).map(|(_, &grant)| grant);
    inside.filter(from_outside).find(restored)
}

fn bypass(
    graph: &Graph,
    grant: &Transition,
    place: Place,
    how: &str,
    diagnostics: &mut Diagnostics,
) {
    let (holder, working) = (graph.name(grant.from), graph.name(grant.to));
    diagnostics
        .error(place, format!("{how} `{working}` without holding the resource"))
        .help(format!("go to `{holder}`, which waits for the grant"))
        .related(grant.target.place, format!("`{working}` is where the grant leads"));
}
