//! Turns names into states.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Diagnostics;
use crate::graph::{Graph, Transition};
use crate::spelling;
use crate::syntax::{Chart, Name, ROOT, State, StateId};

/// A suggestion compares a name with every state, so a flood of unknown names gets only so many.
const SUGGESTIONS: usize = 20;

pub fn resolve<'a>(chart: &'a Chart, diagnostics: &mut Diagnostics) -> Graph<'a> {
    let mut variants = BTreeSet::new();
    let has_variant =
        chart.states.iter().map(|it| it.parent.is_none() || variants.insert(it.name.variant()));
    let mut resolver = Resolver {
        graph: Graph {
            chart,
            names: declare(chart, diagnostics),
            has_variant: has_variant.collect(),
            initials: Vec::new(),
            transitions: Vec::new(),
            open: None,
        },
        diagnostics,
        unknown: 0,
    };
    resolver.graph.initials = (0..chart.states.len()).map(|id| resolver.initial(id)).collect();
    for (from, trigger) in chart.triggers() {
        for target in trigger.targets() {
            let mut on_the_way = target.given.iter().filter(|it| it.state.text != target.name.text);
            if on_the_way.all(|it| resolver.find(&it.state).is_some())
                && let Some(to) = resolver.find(&target.name)
            {
                let transition = Transition { from, to, trigger, target };
                resolver.graph.transitions.push(transition);
            }
        }
    }
    for name in chart.code().flat_map(|code| &code.tested) {
        resolver.find(name);
    }
    for name in chart.triggers().filter_map(|(_, trigger)| trigger.outcome()) {
        resolver.find(name);
    }
    resolver.graph
}

fn declare<'a>(chart: &'a Chart, diagnostics: &mut Diagnostics) -> BTreeMap<&'a str, StateId> {
    let (mut names, mut variants) = (BTreeMap::new(), BTreeMap::new());
    for (id, state) in chart.states.iter().enumerate().skip(1) {
        let name = &state.name;
        let first = *names.entry(name.text.as_str()).or_insert(id);
        if first != id {
            diagnostics
                .error(&name.ident, format!("the state `{name}` is declared twice"))
                .help("rename one: all states are variants of one enum, however they are nested")
                .related(
                    &chart.states[first].name.ident,
                    format!("`{name}` is first declared here"),
                );
        } else if let Some(other) = variants.insert(name.variant(), name) {
            let text = format!("`{name}` and `{other}` would both be the variant `{}`", name.ident);
            diagnostics
                .error(&name.ident, text)
                .help("rename one")
                .related(&other.ident, format!("`{other}` is declared here"));
        } else if name.text == "CHART" {
            diagnostics
                .error(&name.ident, "a state cannot be called `CHART`")
                .help(format!("rename it: `{}::CHART` is the chart itself", chart.name()));
        }
    }
    names
}

struct Resolver<'a, 'd> {
    graph: Graph<'a>,
    diagnostics: &'d mut Diagnostics,
    unknown: usize,
}

impl Resolver<'_, '_> {
    fn find(&mut self, name: &Name) -> Option<StateId> {
        let found = self.graph.find(name);
        let chart = self.graph.chart;
        if found.is_some() || chart.skipped_names.contains(&name.text) {
            return found;
        }
        if let Some((user, inner)) = name.text.rsplit_once('.') {
            self.unknown_in_part(name, user, inner);
            return None;
        }
        let error = self
            .diagnostics
            .error(&name.ident, format!("there is no state `{name}` in `{}`", chart.name()));
        self.unknown += 1;
        if self.unknown > SUGGESTIONS {
            return None;
        }
        let declared = chart.states[1..].iter().map(|state| state.name.text.as_str());
        if name.text == chart.name().text {
            error.help(format!("`{name}` is the chart itself; name one of its states"));
        } else if let Some(nearest) = spelling::nearest(&name.text, declared.clone()) {
            error.help(format!("did you mean `{nearest}`?"));
        } else if name.text.starts_with(char::is_lowercase) {
            error.help("a state is named here as it was declared, never through a variable");
        } else if declared.len() == 0 {
            error.help(format!("declare it with `state {name};`"));
        } else {
            let states = spelling::one_of(declared);
            error.help(format!("declare it with `state {name};`, or use {states}"));
        }
        None
    }

    fn unknown_in_part(&mut self, name: &Name, user: &str, inner: &str) {
        let chart = self.graph.chart;
        let is_around = |it: &&State| name.text.starts_with(&format!("{}.", it.name.text));
        if chart.states.iter().filter(is_around).any(|it| it.damaged) {
            return;
        }
        let user_id = self.graph.names.get(user).copied();
        let Some(part) = user_id.and_then(|it| chart.states[it].part.as_ref()) else {
            self.diagnostics
                .error(&name.ident, format!("`{user}` is not a state that uses a part"))
                .help(format!("any other state is named alone, as `{inner}`"));
            return;
        };
        let own = chart.states.iter().filter(|it| Some(it.scope) == user_id);
        let own = own.filter_map(|it| Some(it.name.text.rsplit_once('.')?.1));
        let advice = match spelling::nearest(inner, own) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => {
                "a part names only its own states; end it in a `done` state, for `onDone` to go on"
                    .into()
            }
        };
        let text = format!("there is no state `{inner}` in the part `{part}`");
        self.diagnostics.error(&name.ident, text).help(advice);
    }

    fn initial(&mut self, id: StateId) -> Option<StateId> {
        let chart = self.graph.chart;
        let state = &chart.states[id];
        let name = &state.initials.first()?.name;
        if state.is_parallel() || state.is_final() || id == ROOT && state.is_leaf() {
            return None;
        }
        // A substate wins over an earlier state of the same name, which is an error of its own.
        let mut substates = state.children.iter().copied();
        if let Some(substate) = substates.find(|&it| chart.states[it].name.text == name.text) {
            return Some(substate);
        }
        let named = self.find(name)?;
        if id == ROOT {
            return Some(named);
        }
        if state.is_leaf() {
            return None;
        }
        let outer = &state.name;
        let error = self
            .diagnostics
            .error(&name.ident, format!("`{name}` is not a direct substate of `{outer}`"));
        match chart.substate_towards(id, named) {
            Some(between) => {
                let between = &chart.states[between].name;
                error
                    .help(format!("write `initial {between};` here,"))
                    .continued(format!("and let the `initial` of `{between}` lead on to `{name}`"))
            }
            None => error.help(format!("start in {}", chart.substate_list(id))),
        };
        error.related(&chart.states[named].name.ident, format!("`{name}` is declared here"));
        None
    }
}
