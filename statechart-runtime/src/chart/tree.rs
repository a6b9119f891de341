//! Questions about a chart's tree of states.

use statechart_macros::inlined;

use super::{
    Edge, EdgeId, Layout, Owner, State, StateId, StateKind, Trigger, TriggerId, TriggerKind,
};

impl State {
    /// The state that directly contains it; `None` for the chart's own level.
    #[inlined]
    pub fn parent(&self) -> Option<StateId> {
        if let [.., parent, _] = self.path { Some(*parent) } else { None }
    }

    /// How many levels it lies below the chart's own, which has depth 0.
    #[inlined]
    pub const fn depth(&self) -> usize {
        self.path.len() - 1
    }
}

impl Layout {
    /// The chart's name.
    pub const fn name(&self) -> &'static str {
        self.states[0].name
    }

    /// One row of [`states`](Self::states).
    #[inlined]
    pub const fn state(&self, id: StateId) -> &'static State {
        &self.states[id.index()]
    }

    /// One row of [`triggers`](Self::triggers).
    #[inlined]
    pub const fn trigger(&self, id: TriggerId) -> &'static Trigger {
        &self.triggers[id.index()]
    }

    /// One row of [`edges`](Self::edges).
    #[inlined]
    pub const fn edge(&self, id: EdgeId) -> &'static Edge {
        &self.edges[id.index()]
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inlined]
    pub const fn contains(&self, outer: StateId, inner: StateId) -> bool {
        outer.0 <= inner.0 && inner.0 < self.state(outer).end.0
    }

    /// The direct substates of a state, in declaration order.
    pub fn substates(&self, id: StateId) -> impl Iterator<Item = StateId> {
        let end = self.state(id).end;
        let inside = move |next: StateId| (next < end).then_some(next);
        core::iter::successors(inside(StateId(id.0 + 1)), move |&child| {
            inside(self.state(child).end)
        })
    }

    /// Whether a state is a direct substate of a parallel state.
    pub fn is_region(&self, id: StateId) -> bool {
        let parent = self.state(id).parent();
        parent.is_some_and(|parent| self.state(parent).kind == StateKind::Parallel)
    }

    #[inlined]
    pub(crate) fn is_active(&self, leaves: &[StateId], state: StateId) -> bool {
        let lane = usize::from(self.state(state).lane);
        self.contains(state, leaves[lane])
    }

    /// What is known of a state's data, if it has any.
    #[inlined]
    pub(crate) fn owner(&self, id: StateId) -> Option<&'static Owner> {
        self.owners.get(id.index())?.as_ref()
    }

    /// A state and all inside it, in declaration order.
    pub(crate) fn within(&self, id: StateId) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (id.0..self.state(id).end.0).map(StateId)
    }

    /// A state that is sure to be active when an edge is taken.
    #[inlined]
    pub(crate) const fn scope_of(&self, edge: &Edge) -> StateId {
        match self.trigger(edge.trigger).kind {
            TriggerKind::Exit => StateId::ROOT,
            _ => edge.from,
        }
    }

    /// Whether two states lie in different regions of one parallel state.
    pub(crate) fn are_orthogonal(&self, one: StateId, other: StateId) -> bool {
        let mut outwards = self.state(one).path.iter().rev();
        let common = outwards.find(|&&ancestor| self.contains(ancestor, other));
        common.is_some_and(|&common| {
            common != one && common != other && self.state(common).kind == StateKind::Parallel
        })
    }

    /// The active states of one lane, outermost first, without the chart's own level.
    pub(crate) fn lane_states(&self, lane: usize, leaf: StateId) -> impl Iterator<Item = StateId> {
        let path = self.state(leaf).path[1..].iter().copied();
        path.filter(move |&state| usize::from(self.state(state).lane) == lane)
    }

    /// The active states in declaration order, without the chart's own level.
    pub(crate) fn active_states(
        &self,
        leaves: impl IntoIterator<Item = StateId>,
    ) -> impl Iterator<Item = StateId> {
        let lanes = leaves.into_iter().enumerate();
        lanes.flat_map(|(lane, leaf)| self.lane_states(lane, leaf))
    }

    /// The active state after `state` in the order in which triggers are offered: substates before
    /// their parent, and regions in declaration order. The order begins at `leaves[0]`.
    #[inlined]
    pub(crate) fn next_outwards(&self, leaves: &[StateId], state: StateId) -> Option<StateId> {
        let (parent, end) = (self.state(state).parent()?, self.state(state).end);
        let around = self.state(parent);
        if leaves.len() > 1 && around.kind == StateKind::Parallel && end < around.end {
            Some(leaves[usize::from(self.state(end).lane)])
        } else {
            Some(parent)
        }
    }
}
