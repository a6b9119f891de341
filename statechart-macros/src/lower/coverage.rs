//! What is left for rustc to prove about "every message is accounted for".
//!
//! Only rustc knows the message type. The macro removes the states that plainly cover everything,
//! and the regions that cover nothing, and describes the configurations that remain.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;

use crate::syntax::{Chart, ROOT, State, StateId};

/// rustc's check is quadratic in the number of alternatives. Beyond this many, one substate
/// stands for all that have the same patterns.
const NAMED_SUBSTATES: usize = 32;

/// A state in which some message may go unaccounted for.
pub struct Open<'a> {
    pub state: StateId,
    /// Its own unguarded patterns.
    pub patterns: Vec<&'a TokenStream>,
    /// Its open substates, or the regions that have patterns.
    pub inner: Vec<Open<'a>>,
}

/// `None` if nothing is left to prove.
pub fn open_states(chart: &Chart) -> Option<Open<'_>> {
    open(chart, ROOT).filter(|root| !root.inner.is_empty())
}

fn open(chart: &Chart, id: StateId) -> Option<Open<'_>> {
    let state = &chart.states[id];
    let patterns = unguarded(state);
    if state.is_final() || state.damaged || patterns.iter().any(|it| it.to_string() == "_") {
        return None;
    }
    let substates = state.children.iter().map(|&child| open(chart, child));
    let mut inner: Vec<_>;
    if state.is_parallel() {
        inner = substates.collect::<Option<_>>()?;
        inner.retain(Open::has_patterns);
    } else {
        inner = substates.flatten().collect();
        if inner.is_empty() && !state.is_leaf() {
            return None;
        }
        if inner.len() > NAMED_SUBSTATES {
            let mut seen = BTreeSet::new();
            inner.retain(|substate| seen.insert(substate.shape(chart)));
        }
    }
    Some(Open {
        state: id,
        patterns,
        inner,
    })
}

fn unguarded(state: &State) -> Vec<&TokenStream> {
    let filters = state.triggers.iter().filter_map(|it| it.filter());
    filters
        .filter(|it| it.guard.is_none())
        .map(|it| &it.pattern)
        .collect()
}

impl Open<'_> {
    fn has_patterns(&self) -> bool {
        !self.patterns.is_empty() || self.inner.iter().any(Self::has_patterns)
    }

    /// Equal for states that cover the same messages in the same way.
    fn shape(&self, chart: &Chart) -> String {
        let patterns: BTreeSet<_> = self.patterns.iter().map(ToString::to_string).collect();
        let inner: Vec<_> = self.inner.iter().map(|it| it.shape(chart)).collect();
        let parallel = chart.states[self.state].is_parallel();
        format!("{parallel}{patterns:?}({})", inner.join(","))
    }
}
