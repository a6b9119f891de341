//! A chart whose names have been resolved: what checking hands to lowering.

use std::collections::BTreeMap;

use crate::syntax::{
    Alternative, Chart, Initial, Name, StateId, Target, TargetKind, Trigger, TriggerKind,
};

/// After an error it is incomplete, but still sound: what could not be resolved is left out.
pub struct Graph<'a> {
    pub chart: &'a Chart,
    /// The first state of each name.
    pub names: BTreeMap<&'a str, StateId>,
    /// Whether each state is the first with its name in the enum.
    pub has_variant: Vec<bool>,
    /// The `initial` of each composite, which always lies strictly inside it.
    pub initials: Vec<Option<StateId>>,
    pub transitions: Vec<Transition<'a>>,
    /// The chart's own level, unless rustc has nothing to prove about its messages.
    pub open: Option<Open<'a>>,
}

/// One `transitionTo` or `=> target`.
pub struct Transition<'a> {
    pub from: StateId,
    pub to: StateId,
    pub trigger: &'a Trigger,
    pub target: &'a Target,
}

/// A state in which some message may go unaccounted for.
pub struct Open<'a> {
    pub state: StateId,
    /// The unguarded patterns that apply whenever it is active, by their meaning.
    pub patterns: BTreeMap<&'a str, &'a Alternative>,
    /// Its open substates, or those of its regions that have patterns.
    pub inner: Vec<Open<'a>>,
}

impl Graph<'_> {
    pub fn find(&self, name: &Name) -> Option<StateId> {
        self.names.get(name.text.as_str()).copied()
    }

    pub fn name(&self, state: StateId) -> &Name {
        &self.chart.states[state].name
    }

    /// The leaf that is reached from `state` through `initial`s and first regions.
    pub fn default_leaf(&self, mut state: StateId) -> StateId {
        while let Some(&inner) = self.defaults(state).first() {
            state = inner;
        }
        state
    }

    /// The substates that are entered with `state` when no other is named.
    pub fn defaults(&self, state: StateId) -> &[StateId] {
        let written = &self.chart.states[state];
        if written.is_parallel() { &written.children } else { self.initials[state].as_slice() }
    }

    /// A state, and all that entering it leads to through `initial`s and regions.
    pub fn descent(&self, state: StateId) -> Vec<StateId> {
        let inner = self.defaults(state).iter().flat_map(|&it| self.descent(it));
        inner.chain([state]).collect()
    }

    /// Whether entering `outer` leads to `inner` through `initial`s and regions.
    pub fn descends_to(&self, outer: StateId, inner: StateId) -> bool {
        let is_default = |state: StateId| {
            self.chart.states[state].parent.is_some_and(|parent| {
                self.chart.states[parent].is_parallel() || self.initials[parent] == Some(state)
            })
        };
        let mut way = self.chart.outwards(inner).take_while(|&it| it != outer);
        self.chart.contains(outer, inner) && way.all(is_default)
    }

    /// How many leaves can be active at once in each state.
    pub fn lanes(&self) -> Vec<usize> {
        self.chart.widths(|id| usize::from(self.chart.states[id].is_leaf()))
    }

    /// Whether history can bring each state back.
    pub fn restorable(&self) -> Vec<bool> {
        let states = &self.chart.states;
        let mut restorable = vec![false; states.len()];
        for &Transition { to, target, .. } in &self.transitions {
            restorable[to] |= target.kind.is_history();
            match target.kind {
                TargetKind::History => {
                    states[to].children.iter().for_each(|&it| restorable[it] = true)
                }
                TargetKind::DeepHistory => restorable[to..states[to].end].fill(true),
                TargetKind::Plain | TargetKind::Reenter => {}
            }
        }
        self.resumed_grants().for_each(|it| restorable[it.to..states[it.to].end].fill(true));
        restorable
    }

    /// The transitions of grants that restore their target, if they come after a pre-emption.
    pub fn resumed_grants(&self) -> impl Iterator<Item = &Transition<'_>> {
        self.transitions.iter().filter(|&&Transition { from, to, trigger, .. }| {
            trigger.kind == TriggerKind::Seize
                && self.chart.states[from]
                    .triggers
                    .iter()
                    .any(|it| it.kind == TriggerKind::Preempted)
                && self.chart.contains(from, to)
                && !self.descends_to(from, to)
        })
    }

    /// The `initial` that leads to a state from its parent.
    pub fn initial_of(&self, state: StateId) -> Option<&Initial> {
        let parent = self.chart.states[state].parent?;
        self.chart.states[parent].initials.first().filter(|_| self.initials[parent] == Some(state))
    }

    /// The outermost state that a target gives arguments to, or else `to`.
    pub fn outermost(&self, target: &Target, to: StateId) -> StateId {
        target.given.first().and_then(|it| self.find(&it.state)).unwrap_or(to)
    }

    /// Whether some `history` or `deepHistory` names each state, or a grant may restore it.
    pub fn remembered(&self) -> Vec<bool> {
        let mut remembered = vec![false; self.chart.states.len()];
        for transition in &self.transitions {
            remembered[transition.to] |= transition.target.kind.is_history();
        }
        self.resumed_grants().for_each(|it| remembered[it.to] = true);
        remembered
    }
}
