//! Where a state with a `seize` can get to before the grant, taking every transition to be possible.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Graph, Transition};
use crate::syntax::{ROOT, StateId, TargetKind, TriggerKind};

/// A transition that can enter the target of a grant before the grant has come.
pub struct Bypass<'g, 'a> {
    pub transition: &'g Transition<'a>,
    /// The transition that leads to its source, if that is a substate of the seizing state.
    pub after: Option<&'g Transition<'a>>,
}

/// The ways into `working` that need no grant to `holder`.
pub fn bypasses<'g, 'a>(
    graph: &'g Graph<'a>,
    holder: StateId,
    working: StateId,
    is_grant: impl Fn(&Transition) -> bool,
) -> Vec<Bypass<'g, 'a>> {
    let chart = graph.chart;
    let mut search = Search { graph, holder, working, outgoing: BTreeMap::new() };
    for transition in graph.transitions.iter().filter(|it| !is_grant(it)) {
        let &Transition { from, to, trigger, target } = transition;
        if chart.contains(holder, to) || target.kind.is_history() && chart.contains(to, holder) {
            // A request from an exit block may be performed after the holder was left.
            let is_inside = chart.contains(holder, from) && trigger.kind != TriggerKind::Exit;
            let source = if is_inside { from } else { holder };
            search.outgoing.entry(source).or_default().push(transition);
        }
    }
    let mut fresh = BTreeSet::new();
    let histories = search.outgoing.iter().filter(|(source, _)| **source != holder);
    for transition in histories.flat_map(|it| it.1).filter(|it| it.target.kind.is_history()) {
        let avoiding = search.reach(Some(transition.to), &BTreeSet::new());
        if !avoiding.contains_key(&transition.from) {
            fresh.insert((transition.from, transition.to));
        }
    }
    let reached = search.reach(None, &fresh);
    let mut bypasses = Vec::new();
    for (source, &after) in &reached {
        for &transition in search.outgoing.get(source).into_iter().flatten() {
            if search.landing(transition, &reached, &fresh).contains(&working) {
                bypasses.push(Bypass { transition, after });
            }
        }
    }
    bypasses
}

/// The states that can be active before the grant, each with a transition that enters it, unless
/// the holder starts in it.
type Reached<'g, 'a> = BTreeMap<StateId, Option<&'g Transition<'a>>>;

/// The sources and targets of the history transitions whose target has always been left since the
/// holder was entered. Any other history may be that of an earlier stay, which had its grant.
type Fresh = BTreeSet<(StateId, StateId)>;

struct Search<'g, 'a> {
    graph: &'g Graph<'a>,
    holder: StateId,
    working: StateId,
    /// The transitions into the holder's states, by source. Those from outside count as its own.
    outgoing: BTreeMap<StateId, Vec<&'g Transition<'a>>>,
}

impl<'g, 'a> Search<'g, 'a> {
    /// Goes neither through the grant's target nor through a state that is `avoided`.
    fn reach(&self, avoided: Option<StateId>, fresh: &Fresh) -> Reached<'g, 'a> {
        let graph = self.graph;
        let is_blocked = |landing: &[StateId], is_certain: bool| {
            let can_turn_back = || landing.iter().any(|&it| self.requests_on_entry(it));
            avoided.is_some_and(|it| is_certain && landing.contains(&it) && !can_turn_back())
        };
        let mut reached = Reached::from([(self.holder, None)]);
        let start = graph.initials[ROOT].filter(|&it| graph.chart.contains(self.holder, it));
        for target in start.into_iter().chain([self.holder]) {
            let landing = self.plain_landing(ROOT, target);
            if !is_blocked(&landing, true) {
                reached.extend(self.before_work(landing).map(|it| (it, None)));
            }
        }
        // What a fresh history restores grows with what is reached, hence the rounds.
        let mut known = 0;
        while known < reached.len() {
            known = reached.len();
            let mut pending: Vec<_> = reached.keys().copied().collect();
            while let Some(source) = pending.pop() {
                for &transition in self.outgoing.get(&source).into_iter().flatten() {
                    let landing = self.landing(transition, &reached, fresh);
                    let is_certain = !transition.target.kind.is_history()
                        || avoided.is_some_and(|it| graph.chart.contains(it, transition.to));
                    if is_blocked(&landing, is_certain) || landing.contains(&self.working) {
                        continue;
                    }
                    for state in landing {
                        reached.entry(state).or_insert_with(|| {
                            pending.push(state);
                            Some(transition)
                        });
                    }
                }
            }
        }
        reached
    }

    fn before_work(&self, states: Vec<StateId>) -> impl Iterator<Item = StateId> {
        states.into_iter().filter(|&it| !self.graph.chart.contains(self.working, it))
    }

    fn requests_on_entry(&self, state: StateId) -> bool {
        let mut triggers = self.graph.chart.states[state].triggers.iter();
        triggers.any(|it| it.kind == TriggerKind::Entry && !it.targets().is_empty())
    }

    /// The holder's states that a transition can enter.
    fn landing(&self, transition: &Transition, reached: &Reached, fresh: &Fresh) -> Vec<StateId> {
        let &Transition { from, to, target, trigger } = transition;
        let states = &self.graph.chart.states;
        // The source of an exit block's request is no longer active.
        let from = if trigger.kind == TriggerKind::Exit { ROOT } else { from };
        let is_fresh = fresh.contains(&(from, to));
        let is_inside = self.graph.chart.contains(self.holder, to);
        let mut landing = if is_inside { self.plain_landing(from, to) } else { Vec::new() };
        match target.kind {
            TargetKind::History if is_inside => {
                let recalled = states[to].children.iter();
                let recalled = recalled.filter(|it| !is_fresh || reached.contains_key(it));
                landing.extend(recalled.flat_map(|&it| self.graph.descent(it)));
            }
            TargetKind::DeepHistory if !is_fresh => {
                let outermost = to.max(self.holder);
                landing.extend(outermost..states[outermost].end);
            }
            _ => {}
        }
        landing
    }

    /// The same for a target in the holder that is named without history.
    fn plain_landing(&self, from: StateId, to: StateId) -> Vec<StateId> {
        let (graph, chart) = (self.graph, self.graph.chart);
        let mut landing = graph.descent(to);
        for outer in chart.outwards(to).skip(1).take_while(|&it| it >= self.holder) {
            landing.push(outer);
            if chart.states[outer].is_parallel() && !chart.contains(outer, from) {
                let others = graph.defaults(outer).iter().filter(|&&it| !chart.contains(it, to));
                landing.extend(others.flat_map(|&it| graph.descent(it)));
            }
        }
        landing
    }
}
