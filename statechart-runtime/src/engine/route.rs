//! Works out which states are active after a transition, and remembers history.

use statechart_macros::inlined;

use super::data;
use super::host::Host;
use crate::agent::code::{Leaves, Sizes};
use crate::chart::{EdgeKind, Layout, StateId, StateKind, TriggerKind};

/// Where a transition leads.
pub(super) struct Route<L> {
    to: StateId,
    /// The outermost state that `reenter` leaves, and for any other kind the target.
    reentered: StateId,
    pub kind: EdgeKind,
    /// The leaves that history brings back, in their lanes; all the root if it brings none.
    remembered: L,
    /// The leaves once every descent has reached its leaf.
    pub goal: L,
    /// The first and the end of the lanes that can change.
    pub lanes: (usize, usize),
}

impl<L: Leaves> Route<L> {
    #[inlined]
    pub fn new<H: Host<Chart: Sizes<Leaves = L>>>(
        host: &mut H,
        leaves: &L,
        to: StateId,
        kind: EdgeKind,
    ) -> Self {
        let reentered = if const { data::has_data::<H>() } && kind == EdgeKind::Reenter {
            data::reentered(host, to)
        } else {
            to
        };
        let mut route =
            Self { to, reentered, kind, remembered: L::NONE, goal: *leaves, lanes: (0, 1) };
        if const { H::SHAPE.has_regions } {
            let scope = H::LAYOUT.state(scope(H::LAYOUT, leaves.lanes(), reentered));
            route.lanes = (scope.lane.into(), usize::from(scope.lane + scope.lanes));
        }
        let target = H::LAYOUT.state(to);
        let recalls =
            matches!(kind, EdgeKind::History | EdgeKind::DeepHistory | EdgeKind::Regained);
        if const { H::SHAPE.has_history } && recalls {
            if const { !data::has_data::<H>() } || data::can_recall(H::LAYOUT, leaves.lanes(), to) {
                for (slot, lane) in history_slots(H::LAYOUT, to) {
                    route.remembered.lanes_mut()[lane] = host.remembered(slot);
                }
            }
            route.resolve(H::LAYOUT);
        } else if const { H::SHAPE.has_regions } && route.lanes.1 > route.lanes.0 + 1 {
            route.resolve(H::LAYOUT);
        } else {
            route.goal.lanes_mut()[usize::from(target.lane)] = target.default_leaf;
        }
        route
    }

    /// Whether an active state stays active throughout.
    #[inlined]
    pub fn keeps(&self, layout: &Layout, state: StateId) -> bool {
        let reentered = self.kind == EdgeKind::Reenter && layout.contains(self.reentered, state);
        !reentered && layout.is_active(self.goal.lanes(), state)
    }

    /// Whether it is history that brings this state back.
    #[inlined]
    pub fn restores(&self, layout: &Layout, state: StateId) -> bool {
        let deep_enough = matches!(self.kind, EdgeKind::DeepHistory | EdgeKind::Regained)
            || layout.state(state).depth() <= layout.state(self.to).depth() + 1;
        deep_enough
            && layout.contains(self.to, state)
            && layout.is_active(self.remembered.lanes(), state)
    }

    #[inline(never)]
    fn resolve(&mut self, layout: &Layout) {
        let scope = scope(layout, self.goal.lanes(), self.reentered);
        let state = layout.state(scope);
        self.goal.lanes_mut()[state.lane.into()..][..state.lanes.into()].fill(StateId::ROOT);
        self.descend(layout, scope);
    }

    fn descend(&mut self, layout: &Layout, id: StateId) {
        let state = layout.state(id);
        let lane = usize::from(state.lane);
        self.goal.lanes_mut()[lane] = id;
        if state.kind == StateKind::Parallel {
            return layout.substates(id).for_each(|region| self.descend(layout, region));
        }
        let toward = |inner: StateId| {
            let path = layout.state(inner).path;
            let child = path.get(state.depth() + 1).copied();
            child.filter(|_| layout.contains(id, inner))
        };
        let recalled = toward(self.remembered.lanes()[lane]);
        let recalled = recalled.filter(|&child| self.restores(layout, child));
        if let Some(child) = toward(self.to).or(recalled).or(state.initial) {
            self.descend(layout, child);
        }
    }
}

/// The innermost active state on the way to `to`. Nothing outside it changes.
#[inline]
fn scope(layout: &Layout, leaves: &[StateId], to: StateId) -> StateId {
    let mut outwards = layout.state(to).path.iter().rev().copied();
    let active = outwards.find(|&state| layout.is_active(leaves, state));
    active.unwrap_or(StateId::ROOT)
}

/// The host's slot for each lane that a state remembers, and that lane.
#[inline]
pub(super) fn history_slots(
    layout: &Layout,
    id: StateId,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    let state = layout.state(id);
    let first_slot = usize::from(state.history.unwrap_or(0));
    let first_lane = usize::from(state.lane);
    let lanes = state.history.map_or(0, |_| usize::from(state.lanes));
    (0..lanes).map(move |offset| (first_slot + offset, first_lane + offset))
}

/// Remembers what was active, if anything, in a state that is being exited.
#[inlined]
pub(super) fn remember<H: Host>(host: &mut H, state: StateId, leaves: &[StateId]) {
    // Only the target of a grant is remembered although it is a leaf.
    let is_leaf = || H::LAYOUT.substates(state).next().is_none();
    if leaves[usize::from(H::LAYOUT.state(state).lane)] != state
        || const { H::SHAPE.has(TriggerKind::Preempted) } && is_leaf()
    {
        for (slot, lane) in history_slots(H::LAYOUT, state) {
            host.remember(slot, leaves[lane]);
        }
    }
}
