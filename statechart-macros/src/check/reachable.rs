//! Finds the states that can become active, taking every transition to be possible.

use crate::graph::{Graph, Transition};
use crate::syntax::{ROOT, StateId, TargetKind};

/// Says it of each state.
pub fn states(graph: &Graph) -> Vec<bool> {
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
