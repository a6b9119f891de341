//! Warnings about parts of a chart that can have no effect.

use proc_macro2::Span;

use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, Transition};
use crate::syntax::{ROOT, StateId, TargetKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    // An error may have cost the chart the very transition that reaches a state.
    let reached = (!diagnostics.has_errors()).then(|| Search::run(graph));
    let chart = graph.chart;
    let mut warn = |state: StateId, span: Span, name, text: String| {
        if !chart.outwards(state).any(|it| chart.states[it].attributes.allows_dead_code) {
            let text = format!(
                "{text}\nhelp: to keep it, put `#[allow(dead_code)]` on the state or the chart"
            );
            diagnostics.warn(span, name, text, chart.lints(state));
        }
    };
    for (id, state) in chart.states.iter().enumerate() {
        let Some(parent) = state.parent else { continue };
        let name = &state.name;
        if reached.as_ref().is_some_and(|reached| reached[parent] && !reached[id]) {
            let text = format!(
                "no path from the start leads to `{name}`\n\
                 help: add a transition to it, or remove it"
            );
            warn(id, name.ident.span(), "unreachable_state", text);
        }
        if let [initial] = state.initials.as_slice()
            && state.is_leaf()
            && !(state.damaged || state.is_final() || state.is_parallel())
            && graph.find(&initial.name).is_some()
        {
            let text = format!(
                "`{name}` has no substates, so its `initial` is ignored\n\
                 help: remove it, or declare `{}` inside `{name}`",
                initial.name
            );
            warn(id, initial.keyword, "unused_initial", text);
        }
    }
}

/// Finds the states that can become active, taking every transition to be possible.
struct Search<'g, 'a> {
    graph: &'g Graph<'a>,
    active: Vec<bool>,
    /// Entered without a substate being named.
    descended: Vec<bool>,
    /// Named by a `history`, which descends into any substate that was ever active.
    recalled: Vec<bool>,
    /// For a parallel state, the one region that all entries so far have named.
    named_region: Vec<Option<StateId>>,
    /// Active states whose transitions are still to be followed.
    pending: Vec<StateId>,
}

impl Search<'_, '_> {
    fn run(graph: &Graph) -> Vec<bool> {
        let count = graph.chart.states.len();
        let mut outgoing = vec![Vec::new(); count];
        for transition in &graph.transitions {
            outgoing[transition.from].push(transition);
        }
        let mut search = Search {
            graph,
            active: vec![false; count],
            descended: vec![false; count],
            recalled: vec![false; count],
            named_region: vec![None; count],
            pending: Vec::new(),
        };
        search.enter(ROOT, graph.initials[ROOT].unwrap_or(ROOT));
        while let Some(state) = search.pending.pop() {
            outgoing[state].iter().for_each(|it| search.follow(it));
        }
        search.active
    }

    fn follow(&mut self, transition: &Transition) {
        let to = transition.to;
        self.enter(transition.from, to);
        if transition.target.kind == TargetKind::History
            && !std::mem::replace(&mut self.recalled[to], true)
        {
            for &substate in &self.graph.chart.states[to].children {
                if self.active[substate] {
                    self.descend(substate);
                }
            }
        }
    }

    fn enter(&mut self, from: StateId, target: StateId) {
        let chart = self.graph.chart;
        self.descend(target);
        for state in chart.outwards(target) {
            self.activate(state);
            if let Some(parent) = chart.states[state].parent
                && chart.states[parent].is_parallel()
                && !chart.contains(parent, from)
            {
                self.enter_other_regions(parent, state);
            }
        }
    }

    fn enter_other_regions(&mut self, parallel: StateId, region: StateId) {
        match self.named_region[parallel] {
            Some(first) if first == region => {}
            Some(first) => self.descend(first),
            None => {
                self.named_region[parallel] = Some(region);
                let regions = self.graph.defaults(parallel).iter();
                regions.filter(|&&it| it != region).for_each(|&it| self.descend(it));
            }
        }
    }

    fn descend(&mut self, state: StateId) {
        if !std::mem::replace(&mut self.descended[state], true) {
            self.activate(state);
            self.graph.defaults(state).iter().for_each(|&it| self.descend(it));
        }
    }

    fn activate(&mut self, state: StateId) {
        if !std::mem::replace(&mut self.active[state], true) {
            self.pending.push(state);
            if self.graph.chart.states[state].parent.is_some_and(|it| self.recalled[it]) {
                self.descend(state);
            }
        }
    }
}
