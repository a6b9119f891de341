//! What is left for rustc to prove about "every message is accounted for".
//!
//! Only rustc knows the message type, but its check can take quadratic time in the states of a
//! composite and exponential time in the regions of a parallel state. So whatever the text of
//! the patterns already settles is taken out first.

use std::collections::BTreeSet;

use super::outcomes;
use crate::graph::{Graph, Open};
use crate::syntax::{ROOT, StateId};

/// Beyond this many substates, one stands for all that have the same patterns.
const NAMED_SUBSTATES: usize = 32;

/// `None` if nothing is left to prove.
pub fn open_states<'a>(graph: &Graph<'a>) -> Option<Open<'a>> {
    open(graph, ROOT).filter(|root| !root.inner.is_empty())
}

fn open<'a>(graph: &Graph<'a>, id: StateId) -> Option<Open<'a>> {
    let state = &graph.chart.states[id];
    let filters = state.triggers.iter().filter_map(|it| it.filter());
    let unguarded = filters.filter(|it| it.guard.is_none());
    let is_duplicate = id != ROOT && !graph.has_variant[id];
    if state.is_final()
        || outcomes::is_left_at_once(graph, id)
        || state.damaged
        || is_duplicate
        || unguarded.clone().any(|it| it.matches_all())
    {
        return None;
    }
    let alternatives = unguarded.flat_map(|it| &it.alternatives);
    let mut result = Open {
        state: id,
        patterns: alternatives.map(|it| (it.meaning.as_str(), it)).collect(),
        inner: Vec::new(),
    };
    let substates = state.children.iter().map(|&child| open(graph, child));
    if state.is_parallel() {
        result.inner = substates.collect::<Option<_>>()?;
        for region in &mut result.inner {
            result.patterns.append(&mut region.patterns);
        }
        result.inner.retain(Open::has_patterns);
    } else if !state.is_leaf() {
        result.inner = substates.flatten().collect();
        result.hoist_shared_patterns()?;
        if result.inner.len() > NAMED_SUBSTATES {
            let mut seen = BTreeSet::new();
            result.inner.retain(|substate| seen.insert(substate.shape(graph)));
        }
    }
    Some(result)
}

impl Open<'_> {
    /// `None` if no substate is open, and so neither is this state.
    fn hoist_shared_patterns(&mut self) -> Option<()> {
        let mut shared = self.inner.first()?.patterns.clone();
        for substate in &self.inner {
            shared.retain(|meaning, _| substate.patterns.contains_key(meaning));
        }
        for substate in &mut self.inner {
            substate.patterns.retain(|meaning, _| !shared.contains_key(meaning));
        }
        self.patterns.append(&mut shared);
        Some(())
    }

    fn has_patterns(&self) -> bool {
        !self.patterns.is_empty() || self.inner.iter().any(Self::has_patterns)
    }

    /// Equal for states that cover the same messages in the same way.
    fn shape(&self, graph: &Graph) -> String {
        let inner: Vec<_> = self.inner.iter().map(|it| it.shape(graph)).collect();
        let parallel = graph.chart.states[self.state].is_parallel();
        format!("{parallel}{:?}({})", self.patterns.keys(), inner.join(","))
    }
}
