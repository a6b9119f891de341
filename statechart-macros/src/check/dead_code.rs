//! Warnings about parts of a chart that can have no effect.

use proc_macro2::Span;

use super::{outcomes, reachable, requests};
use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, Transition};
use crate::syntax::{Alternative, Reaction, StateId, TargetKind, Trigger, TriggerKind};

pub fn check(graph: &Graph, diagnostics: &mut Diagnostics) {
    // An error may have cost the chart the very transition that reaches a state.
    let is_whole = !diagnostics.has_errors();
    let mut warnings = Warnings { graph, diagnostics };
    if is_whole {
        warnings.unreachable_states();
        (1..graph.chart.states.len()).for_each(|state| warnings.unhandled_outcome(state));
        graph.transitions.iter().for_each(|it| warnings.idle_transition(it));
        for (state, trigger) in graph.chart.triggers() {
            warnings.unreachable_handler(state, trigger);
            warnings.overruled_requests(state, trigger);
        }
    }
    (1..graph.chart.states.len()).for_each(|state| warnings.unused_initial(state));
}

struct Warnings<'g, 'a> {
    graph: &'g Graph<'a>,
    diagnostics: &'g mut Diagnostics,
}

impl Warnings<'_, '_> {
    fn warn(
        &mut self,
        (state, trigger): (StateId, Option<&Trigger>),
        span: Span,
        name: &'static str,
        text: String,
    ) {
        let chart = self.graph.chart;
        let is_allowed = trigger.is_some_and(|it| it.allows_dead_code)
            || chart.outwards(state).any(|it| chart.states[it].attributes.allows_dead_code);
        if !is_allowed {
            let owner = if trigger.is_some() { "trigger" } else { "state or the chart" };
            let text =
                format!("{text}\nhelp: to keep it, put `#[allow(dead_code)]` on the {owner}");
            let mut lints = chart.lints(state);
            lints.extend(trigger.into_iter().flat_map(|it| it.lints.clone()));
            self.diagnostics.warn(span, name, text, lints);
        }
    }

    fn unreachable_states(&mut self) {
        let reached = reachable::states(self.graph);
        for (id, state) in self.graph.chart.states.iter().enumerate() {
            if state.parent.is_some_and(|parent| reached[parent] && !reached[id]) {
                let text = format!(
                    "no path from the start leads to `{}`\n\
                     help: add a transition to it, or remove it",
                    state.name
                );
                self.warn((id, None), state.name.ident.span(), "unreachable_state", text);
            }
        }
    }

    fn unhandled_outcome(&mut self, id: StateId) {
        let state = &self.graph.chart.states[id];
        if let Some(parent) = state.parent.filter(|_| state.is_done())
            && !outcomes::is_handled(self.graph, id)
        {
            let (name, parent) = (&state.name, self.graph.name(parent));
            let text = format!(
                "nothing handles the outcome `{name}`\n\
                 help: add `onDone({name})` to `{parent}`, or write `state {name}`"
            );
            self.warn((id, None), name.ident.span(), "unhandled_outcome", text);
        }
    }

    fn unused_initial(&mut self, id: StateId) {
        let state = &self.graph.chart.states[id];
        if let [initial] = state.initials.as_slice()
            && state.is_leaf()
            && !(state.damaged || state.is_final() || state.is_parallel())
            && self.graph.find(&initial.name).is_some()
        {
            let name = &state.name;
            let text = format!(
                "`{name}` has no substates, so its `initial` is ignored\n\
                 help: remove it, or declare `{}` inside `{name}`",
                initial.name
            );
            self.warn((id, None), initial.keyword, "unused_initial", text);
        }
    }

    fn idle_transition(&mut self, transition: &Transition) {
        let &Transition { from, to, trigger, target } = transition;
        let (graph, chart) = (self.graph, self.graph.chart);
        let is_active_with_source = |state: StateId| {
            let mut way = chart.outwards(state).take_while(|&it| !chart.contains(it, from));
            way.all(|it| {
                let parent = chart.states[it].parent.map(|parent| &chart.states[parent]);
                parent.is_some_and(|parent| parent.is_parallel() || parent.children.len() == 1)
            })
        };
        // While a state is entered or left, not all that belongs with it is active.
        if target.kind == TargetKind::Plain
            && !matches!(trigger.kind, TriggerKind::Entry | TriggerKind::Exit)
            && is_active_with_source(to)
            && graph.descent(to).into_iter().all(is_active_with_source)
        {
            let text = format!(
                "`{target}` is always active here, so this transition leaves and enters nothing\n\
                 help: to restart it, write `reenter({target})`"
            );
            self.warn((from, Some(trigger)), target.place.first, "idle_transition", text);
        }
    }

    fn unreachable_handler(&mut self, state: StateId, trigger: &Trigger) {
        if trigger.kind == TriggerKind::Message
            && let Some(filter) = trigger.filter()
            && filter.alternatives.iter().all(|it| self.is_taken_inside(state, it))
        {
            let text = format!(
                "whichever state is active in `{}` takes these messages first\n\
                 help: move the `ignore` or `defer` out of the inner states, to after this handler",
                self.graph.name(state)
            );
            self.warn((state, Some(trigger)), trigger.keyword, "unreachable_handler", text);
        }
    }

    /// Whether the substates of a state always match the messages of `wanted`.
    fn is_taken_inside(&self, state: StateId, wanted: &Alternative) -> bool {
        let states = &self.graph.chart.states;
        let takes = |&inner: &StateId| {
            let filters = states[inner].triggers.iter().filter_map(Trigger::filter);
            let mut patterns =
                filters.filter(|it| it.guard.is_none()).flat_map(|it| &it.alternatives);
            patterns.any(|it| it.covers(wanted)) || self.is_taken_inside(inner, wanted)
        };
        // No message is offered in a final state.
        let mut inner =
            states[state].children.iter().filter(|&&it| !states[it].is_final()).peekable();
        match states[state].is_parallel() {
            true => inner.any(takes),
            false => inner.peek().is_some() && inner.all(takes),
        }
    }

    fn overruled_requests(&mut self, state: StateId, trigger: &Trigger) {
        if let Reaction::Block(code) = &trigger.reaction
            && code.targets.len() > 1
            && let Some(outcome) = requests::outcome(code)
        {
            for (later, earlier) in outcome.overruled {
                let (later, earlier) = (&code.targets[later], &code.targets[earlier]);
                let text = format!(
                    "after `transitionTo({earlier})` the block runs on, and this request is ignored\n\
                     help: follow that one with `return`, or put the rest in an `else`"
                );
                self.warn((state, Some(trigger)), later.place.first, "overruled_transition", text);
            }
        }
    }
}
