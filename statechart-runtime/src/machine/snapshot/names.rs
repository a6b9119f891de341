//! Finds a chart's states and triggers by what a snapshot stores of them.

use core::fmt;

use super::format::{SavedTrigger, Status};
use super::values::{Bits, List, Text};
use crate::agent::ErrorKind;
use crate::agent::random::StreamKey;
use crate::chart::{Layout, StateId, StateKind, TriggerId, TriggerKind, hash_name};
use crate::storage::Len;

/// Refuses a snapshot. `_what` is wrong with it, and follows "the snapshot" in a sentence.
pub(super) fn misfit<T>(_what: fmt::Arguments<'_>) -> Result<T, ErrorKind> {
    #[cfg(feature = "alloc")]
    return Err(ErrorKind::BadSnapshot(alloc::format!("the snapshot {_what}")));
    #[cfg(not(feature = "alloc"))]
    Err(ErrorKind::BadSnapshot("the snapshot is damaged, or does not fit the chart"))
}

pub(super) fn name_of(layout: &Layout, state: StateId) -> &'static str {
    if state == StateId::ROOT { "" } else { layout.state(state).name }
}

pub(super) fn all_states(layout: &Layout) -> impl DoubleEndedIterator<Item = StateId> + use<> {
    (0..layout.state(StateId::ROOT).end.0).map(StateId)
}

/// A hash of the states, their nesting and the triggers' texts.
pub(super) fn fingerprint(layout: &Layout) -> Bits {
    let mut hash = StreamKey(0);
    for state in all_states(layout) {
        hash = hash.derive(hash_name(name_of(layout, state)));
        hash = hash.derive(layout.state(state).end.0.into());
    }
    for trigger in layout.triggers {
        hash = hash.derive(trigger.state.0.into()).derive(hash_name(trigger.kind.keyword()));
        hash = hash.derive(hash_name(trigger.text));
    }
    Bits(hash.0)
}

pub(super) fn find_state(layout: &Layout, name: &Text) -> Result<StateId, ErrorKind> {
    match all_states(layout).find(|&state| *name == name_of(layout, state)) {
        Some(state) => Ok(state),
        None => misfit(format_args!("has a state {name:?}, which `{}` does not", layout.name())),
    }
}

/// Puts the named states and all around them into the `leaves` of `within`, provided that they lie in
/// that and can be active together.
pub(super) fn find_leaves<N: Len>(
    layout: &Layout,
    within: StateId,
    names: &List<Text, N>,
    leaves: &mut [StateId],
) -> Result<(), ErrorKind> {
    let outer = layout.state(within);
    leaves.fill(StateId::ROOT);
    for name in names.iter() {
        let named = find_state(layout, name)?;
        if !layout.contains(within, named) {
            let (name, outer) = (name_of(layout, named), outer.name);
            return misfit(format_args!("has `{name}` inside `{outer}`, where it no longer is"));
        }
        for &state in &layout.state(named).path[outer.depth()..] {
            let leaf = &mut leaves[usize::from(layout.state(state).lane - outer.lane)];
            if layout.contains(*leaf, state) {
                *leaf = state;
            } else if !layout.contains(state, *leaf) {
                // Substates that exclude each other share a lane.
                let rival = layout.state(*leaf).path[layout.state(state).depth()];
                let [one, other] =
                    [rival.min(state), rival.max(state)].map(|it| layout.state(it).name);
                return misfit(format_args!(
                    "has both `{one}` and `{other}`, which cannot be active together"
                ));
            }
        }
    }
    Ok(())
}

/// Checks that a running chart can rest in these states. Entering what is missing would take its
/// entry blocks.
pub(super) fn check_at_rest(layout: &Layout, leaves: &[StateId]) -> Result<(), ErrorKind> {
    let is_active = |state| layout.is_active(leaves, state);
    for id in all_states(layout).filter(|&it| is_active(it)) {
        let (name, mut inner) = (layout.state(id).name, layout.substates(id));
        match layout.state(id).kind {
            StateKind::Composite if !inner.any(is_active) => {
                return misfit(format_args!("is in `{name}`, but in none of its substates"));
            }
            StateKind::Parallel if let Some(region) = inner.find(|&it| !is_active(it)) => {
                let region = layout.state(region).name;
                return misfit(format_args!("is in `{name}`, but not in its region `{region}`"));
            }
            StateKind::Final => {
                return misfit(format_args!("is still running in `{name}`, which is final"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The triggers of a state that a snapshot lists: those that it arms, and its `onDone`s.
pub(super) fn listed_triggers(
    layout: &Layout,
    id: StateId,
) -> impl DoubleEndedIterator<Item = TriggerId> + use<> {
    (layout.state(id).armed.0..layout.state(id).messages.0).map(TriggerId)
}

/// The status of a trigger among those `saved` for its state, unless it is new.
///
/// The only trigger of its kind, then and now, is the same whatever its text. That does not hold
/// for `onSignal`, which would go on listening for the old signal, nor for `onDone`.
pub(super) fn saved_status<N: Len>(
    layout: &Layout,
    trigger: TriggerId,
    saved: &List<SavedTrigger, N>,
) -> Option<Status> {
    let row = layout.trigger(trigger);
    let then = || saved.iter().filter(|it| it.keyword == row.kind.keyword());
    let now =
        || listed_triggers(layout, row.state).filter(|&it| layout.trigger(it).kind == row.kind);
    let is_only = !matches!(row.kind, TriggerKind::Signal | TriggerKind::Done)
        && (then().count(), now().count()) == (1, 1);
    let twins = now().filter(|&it| it < trigger && layout.trigger(it).text == row.text).count();
    Some(then().filter(|it| is_only || it.text == row.text).nth(twins)?.status)
}
