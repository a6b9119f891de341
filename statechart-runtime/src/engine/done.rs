//! States that a `done` state has finished, and their `onDone` triggers.
//!
//! Each lane has a slot in the scratch for the next state around its `done` leaf to look at.

use statechart_macros::inlined;

use super::code::{expression, react};
use super::host::{Flags, Host, StepResult};
use super::specialize::Case;
use super::transition::{NextAction, conclude};
use crate::agent::code::{Expression, Leaves};
use crate::chart::{Layout, Rows, StateId, StateKind, TriggerId, TriggerKind};

/// A state has become active, or ceased to be.
#[inlined]
pub(super) fn note<H: Host>(host: &mut H, id: StateId, is_active: bool) {
    let state = H::LAYOUT.state(id);
    if const { H::SHAPE.has(TriggerKind::Done) } && state.kind == StateKind::Done {
        host.scratch().finished[usize::from(state.lane)] = state.parent().filter(|_| is_active);
        host.raise(Flags::DONE);
    }
}

/// Runs the `onDone` of the innermost state that may have just finished, if it has.
pub(super) fn run_next<H: Host>(host: &mut H) -> StepResult<NextAction> {
    let (layout, leaves) = (H::LAYOUT, host.leaves());
    let slots = &mut *host.scratch().finished;
    let outwards = |state: &StateId| core::cmp::Reverse(layout.state(*state).depth());
    let Some(state) = slots.iter().flatten().copied().min_by_key(outwards) else {
        host.lower(Flags::DONE);
        return Ok(NextAction::Settle);
    };
    let is_finished = is_done(layout, leaves.lanes(), state);
    let next = layout.state(state).parent().filter(|_| is_finished && layout.is_region(state));
    slots.iter_mut().filter(|slot| **slot == Some(state)).for_each(|slot| *slot = next);
    let Some(trigger) = handler::<H>(leaves.lanes(), state).filter(|_| is_finished) else {
        return Ok(NextAction::Settle);
    };
    host.count_step()?;
    let request = react(host, trigger, None)?;
    Ok(conclude(host, Case::of(host, request)))
}

/// Runs those of these `onDone`s that would have run, had they been there when their states
/// finished. They are in declaration order, so the innermost come last.
#[cfg(feature = "serde")]
pub(crate) fn catch_up<H: Host>(
    host: &mut H,
    triggers: impl DoubleEndedIterator<Item = TriggerId>,
) -> StepResult {
    let at_first = host.leaves();
    for trigger in triggers.rev() {
        let (leaves, state) = (host.leaves(), H::LAYOUT.trigger(trigger).state);
        // A state that an earlier one has finished anew has had its `onDone` by the usual rule.
        let row = H::LAYOUT.state(state);
        let lanes = usize::from(row.lane)..usize::from(row.lane + row.lanes);
        if host.flags().is_receptive()
            && leaves.lanes()[lanes.clone()] == at_first.lanes()[lanes]
            && is_done(H::LAYOUT, leaves.lanes(), state)
            && handler::<H>(leaves.lanes(), state) == Some(trigger)
        {
            let request = react(host, trigger, None)?;
            let next = conclude(host, Case::of(host, request));
            super::settle(host, next)?;
        }
    }
    Ok(())
}

fn is_done(layout: &Layout, leaves: &[StateId], id: StateId) -> bool {
    let state = layout.state(id);
    if state.kind == StateKind::Parallel {
        return layout.substates(id).all(|region| is_done(layout, leaves, region));
    }
    let leaf = layout.state(leaves[usize::from(state.lane)]);
    leaf.kind == StateKind::Done && leaf.parent() == Some(id)
}

/// The first `onDone` that names an active outcome, or else the one that names none.
fn handler<H: Host>(leaves: &[StateId], id: StateId) -> Option<TriggerId> {
    let (state, mut bare) = (H::LAYOUT.state(id), None);
    for trigger in Rows(state.armed.1, state.messages.0).triggers() {
        match *expression::<H>(trigger) {
            Expression::Outcome(done) if H::LAYOUT.is_active(leaves, done) => return Some(trigger),
            Expression::Outcome(_) => {}
            _ => bare = Some(trigger),
        }
    }
    bare
}
