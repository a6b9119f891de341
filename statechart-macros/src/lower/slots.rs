//! Shares an agent's memory among states that are never active together.

use crate::syntax::{Chart, ROOT, StateId, TriggerKind};

/// The slots of one kind, handed out state by state.
pub struct Slots {
    pub total: usize,
    needed_by: fn(TriggerKind) -> bool,
    next: Vec<usize>,
}

impl Slots {
    pub fn new(chart: &Chart, needed_by: fn(TriggerKind) -> bool) -> Self {
        let own =
            |id: StateId| chart.states[id].triggers.iter().filter(|it| needed_by(it.kind)).count();
        let widths = chart.widths(own);
        Self { total: widths[ROOT], needed_by, next: offsets(chart, &widths, own) }
    }

    /// The slot for the next trigger of `state`; 0 if its kind needs none.
    pub fn take(&mut self, state: StateId, kind: TriggerKind) -> usize {
        if (self.needed_by)(kind) { claim(&mut self.next[state], 1) } else { 0 }
    }
}

/// Each state's first slot: after its parent's `own`, and after the earlier regions' `widths`.
pub fn offsets(chart: &Chart, widths: &[usize], own: impl Fn(StateId) -> usize) -> Vec<usize> {
    let mut offsets = vec![0; chart.states.len()];
    for (id, state) in chart.states.iter().enumerate() {
        let mut next = offsets[id] + own(id);
        for &child in &state.children {
            offsets[child] = claim(&mut next, if state.is_parallel() { widths[child] } else { 0 });
        }
    }
    offsets
}

/// The first of `count` slots, taken from `next`.
pub fn claim(next: &mut usize, count: usize) -> usize {
    std::mem::replace(next, *next + count)
}
