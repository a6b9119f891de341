//! Every way into a state gives its arguments, and data is handed on only from a state that is left.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostics, Place};
use crate::graph::{Graph, Transition};
use crate::spelling;
use crate::syntax::{Given, ROOT, State, StateId, TargetKind, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    let restorable = graph.restorable();
    for id in 0..graph.chart.states.len() {
        names(graph, id, diagnostics);
        default_entry(graph, id, diagnostics);
    }
    for transition in &graph.transitions {
        if has_sound_arguments(graph, transition, diagnostics) {
            moves(graph, transition, &restorable, diagnostics);
        }
    }
}

fn names(graph: &Graph, id: StateId, diagnostics: &mut Diagnostics) {
    let (chart, state) = (graph.chart, &graph.chart.states[id]);
    for (position, field) in state.fields.iter().enumerate() {
        let name = &field.name;
        let outer = state.parent.into_iter().flat_map(|it| chart.seen(it, field.scope));
        let outer = outer.filter(|it| it.1.scope == field.scope);
        let mut earlier = state.fields[..position].iter().map(|it| (id, it)).chain(outer);
        if let Some((owner, other)) = earlier.find(|it| it.1.name == *name) {
            diagnostics
                .error(name, format!("`{name}` would hide the `{name}` of `{}`", graph.name(owner)))
                .help("rename one")
                .related(&other.name, "the other is declared here");
        } else if name == "cx" {
            diagnostics.error(name, "`cx` would hide the context").help("choose another name");
        }
    }
}

/// The ways into substates that no transition names: `initial`s and regions.
fn default_entry(graph: &Graph, id: StateId, diagnostics: &mut Diagnostics) {
    let (chart, state) = (graph.chart, &graph.chart.states[id]);
    for region in state.children.iter().filter(|_| state.is_parallel()).map(|&it| &chart.states[it])
    {
        if let [first, ..] = region.parameters() {
            diagnostics
                .error(&first.name, format!("the region `{}` cannot have parameters", region.name))
                .note(format!("it is entered whenever `{}` is", state.name))
                .help(format!("give them to `{}`, or use `let`", state.name));
        }
    }
    let (Some(initial), Some(to)) = (state.initials.first(), graph.initials[id]) else { return };
    let mut way = chart.outwards(to).take_while(|&it| it != id);
    if chart.states[to].parent != Some(id)
        && let Some(owner) = way.find(|&it| !chart.states[it].parameters().is_empty())
    {
        let first = graph.name(chart.substate_towards(ROOT, to).unwrap_or(to));
        let text = format!("starting here would enter `{}` without arguments", graph.name(owner));
        diagnostics
            .error(&initial.name.ident, text)
            .help(format!("start in `{first}`, and let its `initial` lead on"));
    } else {
        count(
            &chart.states[to],
            initial.arguments.len(),
            (&initial.name.ident).into(),
            diagnostics,
        );
    }
}

/// Says whether the number of arguments is right.
fn count(state: &State, given: usize, place: Place, diagnostics: &mut Diagnostics) -> bool {
    let (name, wanted) = (&state.name, state.parameters().len());
    if given != wanted && !state.damaged {
        let wanted = spelling::counted(wanted, "argument");
        diagnostics
            .error(place, format!("`{name}` takes {wanted}, but is given {given}"))
            .note(format!("it is declared as `{name}{}`", state.signature()));
    }
    given == wanted
}

/// What a transition may find of a state on the way to its target.
#[derive(PartialEq)]
enum Found {
    Inactive,
    Active,
    Either,
}

fn found(graph: &Graph, transition: &Transition, state: StateId) -> Found {
    let (chart, &Transition { from, to, trigger, target }) = (graph.chart, transition);
    let is_reentered =
        target.kind == TargetKind::Reenter && chart.contains(graph.outermost(target, to), state);
    match trigger.kind {
        _ if is_reentered => Found::Inactive,
        // The arguments of history are only for when it has to make the data.
        _ if target.kind.is_history() && state == to => Found::Inactive,
        TriggerKind::Exit => Found::Either,
        _ if chart.contains(state, from) => Found::Active,
        _ if !chart.contains(from, state) => Found::Inactive,
        TriggerKind::Entry => Found::Inactive,
        TriggerKind::Seize if state == to => Found::Inactive,
        TriggerKind::Done if !chart.states[state].is_done() => Found::Inactive,
        _ => Found::Either,
    }
}

fn has_sound_arguments(
    graph: &Graph,
    transition: &Transition,
    diagnostics: &mut Diagnostics,
) -> bool {
    let (chart, &Transition { from, to, trigger, target }) = (graph.chart, transition);
    let given: Vec<(StateId, &Given)> =
        target.given.iter().filter_map(|it| Some((graph.find(&it.state)?, it))).collect();
    let inner = given.iter().skip(1).map(|it| it.0).chain([to]);
    for (position, (&(outer, written), inner)) in given.iter().zip(inner).enumerate() {
        if !chart.contains(outer, inner) || outer == inner && position + 1 < given.len() {
            let text = format!("`{}` is not inside `{}`", graph.name(inner), written.state);
            diagnostics.error(target.place, text);
            return false;
        }
        let place = Place { first: written.state.ident.span(), last: written.parentheses.span() };
        if !count(&chart.states[outer], written.values.len(), place, diagnostics) {
            return false;
        }
    }
    let is_exit = trigger.kind == TriggerKind::Exit;
    if from == to && target.kind == TargetKind::Plain && !is_exit {
        // That it targets itself has been reported.
        return false;
    }
    let way: Vec<_> = chart.outwards(to).collect();
    for id in way.into_iter().rev().filter(|&it| !chart.states[it].parameters().is_empty()) {
        let (name, is_given) = (graph.name(id), given.iter().any(|it| it.0 == id));
        let rest = if id == to { String::new() } else { format!(".{}", target.name) };
        let restart = format!("to restart it with new data, write `reenter({name}(..){rest})`");
        match (found(graph, transition, id), is_given) {
            (Found::Inactive, true) | (Found::Active, false) => continue,
            (Found::Inactive, false) if id == to => {
                _ = count(&chart.states[id], 0, target.place, diagnostics)
            }
            (Found::Inactive, false) => {
                diagnostics
                    .error(target.place, format!("this would enter `{name}` without its arguments"))
                    .help(format!("write `{name}(..){rest}`"));
            }
            (Found::Either, false) => {
                let error = diagnostics.error(
                    target.place,
                    format!("this relies on the data of `{name}`, which may not be active"),
                );
                if is_exit {
                    error.note("a request in `onExit` is performed after the transition under way");
                }
                error.help(restart);
            }
            (found, true) => {
                let is = if found == Found::Active { "is" } else { "may be" };
                let text = format!("`{name}` {is} active here, and would keep its old data");
                diagnostics.error(target.place, text).help(restart);
            }
        }
        return false;
    }
    true
}

fn moves(
    graph: &Graph,
    transition: &Transition,
    restorable: &[bool],
    diagnostics: &mut Diagnostics,
) {
    let (chart, &Transition { from, to, trigger, target }) = (graph.chart, transition);
    let mut moved = BTreeSet::new();
    for (_, _, name) in target.moves() {
        let Some((owner, _)) = chart.seen(from, trigger.scope).find(|it| it.1.name == *name) else {
            diagnostics.error(name, format!("no state here has data called `{name}`")).help(
                "`move` is for a parameter or `let` of a state; pass anything else without it",
            );
            continue;
        };
        let is_left = !chart.contains(owner, to)
            || target.kind == TargetKind::Reenter
                && chart.contains(graph.outermost(target, to), owner);
        let owner_name = graph.name(owner);
        let reason = if trigger.kind == TriggerKind::Exit {
            "a request in `onExit` is performed after the state has gone".into()
        } else if !is_left {
            format!("this transition does not leave `{owner_name}`")
        } else if restorable[owner] {
            format!("history can bring `{owner_name}` back, with its data")
        } else if !moved.insert(name.to_string()) {
            "it is moved twice".into()
        } else {
            continue;
        };
        diagnostics
            .error(name, format!("`{name}` cannot be moved, because {reason}"))
            .help("pass a clone, or take the value out of an `Option`");
    }
}
