//! Works out which states are active after a transition, and remembers history.

use crate::chart::{EdgeKind, Host, Lanes, Layout, StateId, StateKind};

/// Where a transition leads.
pub(super) struct Route<L> {
    to: StateId,
    kind: EdgeKind,
    /// The tips that history brings back, in their lanes; all vacant if it brings none.
    remembered: L,
    /// The tips once every descent has reached its leaf.
    pub goal: L,
}

impl<L: Lanes> Route<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<H: Host<Lanes = L>>(host: &H, tips: &L, to: StateId, kind: EdgeKind) -> Self {
        let mut route = Self { to, kind, remembered: L::VACANT, goal: *tips };
        let target = H::LAYOUT.state(to);
        let recalls = matches!(kind, EdgeKind::History | EdgeKind::DeepHistory);
        if H::SHAPE.has_history && recalls {
            for (word, lane) in memory_words(H::LAYOUT, to) {
                route.remembered.as_mut()[lane] = StateId(host.word(word));
            }
            route.resolve(H::LAYOUT);
        } else if H::SHAPE.has_regions && !is_within_lane(H::LAYOUT, tips.as_ref(), to) {
            route.resolve(H::LAYOUT);
        } else {
            route.goal.as_mut()[usize::from(target.lane)] = target.default_leaf;
        }
        route
    }

    /// Whether an active state stays active throughout.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn keeps(&self, layout: &Layout, state: StateId) -> bool {
        let reentered = self.kind == EdgeKind::Reenter && layout.contains(self.to, state);
        !reentered && layout.is_active(self.goal.as_ref(), state)
    }

    /// Whether it is history that brings this state back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn restores(&self, layout: &Layout, state: StateId) -> bool {
        let deep_enough = self.kind == EdgeKind::DeepHistory
            || layout.state(state).depth() <= layout.state(self.to).depth() + 1;
        deep_enough
            && layout.contains(self.to, state)
            && layout.is_active(self.remembered.as_ref(), state)
    }

    #[inline(never)]
    fn resolve(&mut self, layout: &Layout) {
        let scope = scope(layout, self.goal.as_ref(), self.to);
        let state = layout.state(scope);
        self.goal.as_mut()[state.lane.into()..][..state.lanes.into()].fill(StateId::ROOT);
        self.descend(layout, scope);
    }

    fn descend(&mut self, layout: &Layout, id: StateId) {
        let state = layout.state(id);
        let lane = usize::from(state.lane);
        self.goal.as_mut()[lane] = id;
        if state.kind == StateKind::Parallel {
            return layout.substates(id).for_each(|region| self.descend(layout, region));
        }
        let toward = |inner: StateId| {
            let path = layout.state(inner).path;
            let child = path.get(state.depth() + 1).copied();
            child.filter(|_| layout.contains(id, inner))
        };
        let recalled = toward(self.remembered.as_ref()[lane]);
        let recalled = recalled.filter(|&child| self.restores(layout, child));
        if let Some(child) = toward(self.to).or(recalled).or(state.initial) {
            self.descend(layout, child);
        }
    }
}

/// The innermost active state on the way to `to`. Nothing outside it changes.
#[inline]
fn scope(layout: &Layout, tips: &[StateId], to: StateId) -> StateId {
    let mut outwards = layout.state(to).path.iter().rev().copied();
    let active = outwards.find(|&state| layout.is_active(tips, state));
    active.unwrap_or(StateId::ROOT)
}

/// Whether a transition to `to` changes one lane only, as most within a region do.
#[inline]
fn is_within_lane(layout: &Layout, tips: &[StateId], to: StateId) -> bool {
    layout.state(scope(layout, tips, to)).lanes == 1
}

/// The host's word for each lane that a state remembers, and that lane.
#[inline]
fn memory_words(layout: &Layout, id: StateId) -> impl Iterator<Item = (usize, usize)> + use<> {
    let state = layout.state(id);
    let first_word = usize::from(layout.needs.lanes) + usize::from(state.memory.unwrap_or(0));
    let first_lane = usize::from(state.lane);
    let lanes = state.memory.map_or(0, |_| usize::from(state.lanes));
    (0..lanes).map(move |offset| (first_word + offset, first_lane + offset))
}

/// Remembers what was active, if anything, in a state that is being exited.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn remember<H: Host>(host: &mut H, state: StateId, tips: &[StateId]) {
    if tips[usize::from(H::LAYOUT.state(state).lane)] != state {
        for (word, lane) in memory_words(H::LAYOUT, state) {
            host.set_word(word, tips[lane].0);
        }
    }
}
