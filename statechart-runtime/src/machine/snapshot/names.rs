//! Finds a chart's states and triggers by what a snapshot stores of them.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::format::{Bits, SavedTrigger, Status};
use crate::agent::random::StreamKey;
use crate::chart::{Layout, Rows, StateId, StateKind, Trigger, TriggerId, TriggerKind, hash_name};

/// What is wrong with a snapshot, as it follows "the snapshot" in a sentence.
pub(super) type Misfit = String;

pub(super) fn name_of(layout: &Layout, state: StateId) -> &'static str {
    if state == StateId::ROOT { "" } else { layout.state(state).name }
}

pub(super) fn all_states(layout: &Layout) -> impl Iterator<Item = StateId> + use<> {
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

pub(super) fn find_state(layout: &Layout, name: &str) -> Result<StateId, Misfit> {
    let found = all_states(layout).find(|&state| name_of(layout, state) == name);
    found.ok_or_else(|| format!("has a state {name:?}, which `{}` does not", layout.name()))
}

/// The named states and all around them, outermost first, provided that they lie in `within` and
/// can be active together.
pub(super) fn find_combination(
    layout: &Layout,
    within: StateId,
    names: &[String],
) -> Result<BTreeSet<StateId>, Misfit> {
    let mut states = BTreeSet::new();
    for name in names {
        let state = find_state(layout, name)?;
        if !layout.contains(within, state) {
            let outer = layout.state(within).name;
            return Err(format!("has `{name}` inside `{outer}`, where it no longer is"));
        }
        states.extend(&layout.state(state).path[layout.state(within).depth()..]);
    }
    for &state in states.iter().filter(|&&it| layout.state(it).kind != StateKind::Parallel) {
        let mut inner = layout.substates(state).filter(|it| states.contains(it));
        if let (Some(one), Some(other)) = (inner.next(), inner.next()) {
            let [one, other] = [one, other].map(|it| layout.state(it).name);
            return Err(format!("has both `{one}` and `{other}`, which cannot be active together"));
        }
    }
    Ok(states)
}

/// Checks that a running chart can rest in these states. Entering what is missing would take its
/// entry blocks.
pub(super) fn check_at_rest(layout: &Layout, states: &BTreeSet<StateId>) -> Result<(), Misfit> {
    for &id in states.iter().chain([&StateId::ROOT]) {
        let (name, mut inner) = (layout.state(id).name, layout.substates(id));
        match layout.state(id).kind {
            StateKind::Composite if !inner.any(|it| states.contains(&it)) => {
                return Err(format!("is in `{name}`, but in none of its substates"));
            }
            StateKind::Parallel if let Some(region) = inner.find(|it| !states.contains(it)) => {
                let region = layout.state(region).name;
                return Err(format!("is in `{name}`, but not in its region `{region}`"));
            }
            StateKind::Final => {
                return Err(format!("is still running in `{name}`, which is final"));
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
) -> impl Iterator<Item = TriggerId> + use<> {
    Rows(layout.state(id).armed.0, layout.state(id).messages.0).triggers()
}

/// Each listed trigger of a state, with its saved status unless it is new.
///
/// The only trigger of its kind, then and now, is the same whatever its text. That does not hold
/// for `onSignal`, which would go on listening for the old signal, nor for `onDone`.
pub(super) fn match_triggers(
    layout: &Layout,
    state: StateId,
    saved: &[SavedTrigger],
) -> Vec<(TriggerId, Option<Status>)> {
    let armed = || listed_triggers(layout, state);
    let mut unmatched: Vec<_> = saved.iter().collect();
    let mut status_of = |row: &Trigger| {
        let is_of_kind = |it: &&SavedTrigger| it.keyword == row.kind.keyword();
        let is_only = !matches!(row.kind, TriggerKind::Signal | TriggerKind::Done)
            && saved.iter().filter(is_of_kind).count() == 1
            && armed().filter(|&it| layout.trigger(it).kind == row.kind).count() == 1;
        let is_same = |it: &&SavedTrigger| is_of_kind(it) && (is_only || it.text == row.text);
        let place = unmatched.iter().position(is_same)?;
        Some(unmatched.remove(place).status)
    };
    armed().map(|trigger| (trigger, status_of(layout.trigger(trigger)))).collect()
}
