//! What each kind of state must and must not contain.

use crate::diagnostic::Diagnostics;
use crate::graph::Graph;
use crate::syntax::{Chart, ROOT, State, StateId, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    let chart = graph.chart;
    for (id, state) in chart.states.iter().enumerate() {
        if state.is_final() {
            final_contents(chart, state, diagnostics);
            final_in_region(chart, id, diagnostics);
        } else if state.is_parallel() {
            regions(state, diagnostics);
        } else {
            initial(chart, id, diagnostics);
        }
    }
    start(graph, diagnostics);
}

fn initial(chart: &Chart, id: StateId, diagnostics: &mut Diagnostics) {
    let state = &chart.states[id];
    let name = &state.name;
    if let [first, others @ ..] = state.initials.as_slice() {
        for other in others {
            diagnostics
                .error(other.keyword, format!("`{name}` has a second `initial`"))
                .help("keep one; for substates that are active together, use a `parallel` state")
                .related(first.keyword, "the first `initial` is here");
        }
    }
    if state.damaged {
        return;
    }
    match state.children.as_slice() {
        [] if id == ROOT => {
            diagnostics
                .error(&name.ident, format!("the chart `{name}` has no states"))
                .help("begin with `initial Idle; state Idle { .. }`");
        }
        [first, others @ ..] if state.initials.is_empty() => {
            let error = diagnostics
                .error(
                    &name.ident,
                    format!("`{name}` does not say which of its states to start in"),
                )
                .help(format!("add `initial {};` to it", chart.states[*first].name));
            if !others.is_empty() {
                error.note(format!("it can start in {}", chart.substate_list(id)));
            }
        }
        _ => {}
    }
}

fn regions(state: &State, diagnostics: &mut Diagnostics) {
    let name = &state.name;
    for initial in &state.initials {
        diagnostics
            .error(initial.keyword, format!("the parallel state `{name}` cannot have an `initial`"))
            .note("its substates are regions, which are all active together")
            .help(format!("remove this, or write `state {name}` to have one active at a time"));
    }
    if state.children.len() < 2 && !state.damaged {
        diagnostics
            .error(&name.ident, format!("the parallel state `{name}` needs at least two regions"))
            .help(format!("declare a `state` in it for each region, or write `state {name}`"));
    }
}

fn final_contents(chart: &Chart, state: &State, diagnostics: &mut Diagnostics) {
    let name = &state.name;
    let triggers = state.triggers.iter().filter(|it| it.kind != TriggerKind::Entry);
    let triggers = triggers.map(|it| (it.keyword, format!("`{}`", it.kind)));
    let substate = state.children.first().map(|&it| &chart.states[it].name);
    let substate = substate.map(|it| (it.ident.span(), "substates".to_owned()));
    let initial = state.initials.first().map(|it| (it.keyword, "`initial`".to_owned()));
    for (span, what) in triggers.chain(substate.or(initial)) {
        diagnostics
            .error(span, format!("the final state `{name}` cannot have {what}"))
            .note("entering it ends the chart, so it takes nothing but `onEntry`")
            .help(format!("remove this, or write `state {name}` to keep the chart running"));
    }
}

fn final_in_region(chart: &Chart, id: StateId, diagnostics: &mut Diagnostics) {
    let name = &chart.states[id].name;
    let mut ancestors = chart.outwards(id).map(|it| &chart.states[it]);
    if let Some(parallel) = ancestors.find(|it| it.is_parallel()) {
        let parallel = &parallel.name;
        let text = format!("the final state `{name}` is inside the parallel state `{parallel}`");
        diagnostics
            .error(&name.ident, text)
            .note("it would end the whole chart, and not only its region")
            .help(format!(
                "write `done {name}`, and join the regions with `onDone` in `{parallel}`"
            ));
    }
}

fn start(graph: &Graph, diagnostics: &mut Diagnostics) {
    let chart = graph.chart;
    let leaf = graph.default_leaf(ROOT);
    let in_region = chart.outwards(leaf).any(|it| chart.states[it].is_parallel());
    if !chart.states[leaf].is_final() || in_region {
        return;
    }
    let chooser = chart.outwards(leaf).filter(|&it| graph.initials[it] == Some(leaf)).last();
    if let Some(initial) = chooser.and_then(|it| chart.states[it].initials.first()) {
        let name = graph.name(leaf);
        diagnostics
            .error(
                &initial.name.ident,
                format!("the chart would end as it starts, in the final state `{name}`"),
            )
            .help("start in a state that is not `final`")
            .related(&name.ident, format!("`{name}` is declared final here"));
    }
}
