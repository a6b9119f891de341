//! Runs users' code for one step, in every way that it can go.

use core::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::command::{Command, Way};
use super::context::{Log, Run};
use super::value::Set;
use super::verdict::Fault;
use crate::agent::ErrorKind;
use crate::chart::StateId;

const MOST_WAYS: usize = 1 << 16;

/// Counts through the choices as an odometer does. There is no way if the command is a condition
/// that does not hold, or a rate of zero.
pub(super) fn every_way(run: &Run<'_>, command: Command) -> Set<Way> {
    let mut ways = Set::default();
    for count in 1.. {
        let after = catch_unwind(AssertUnwindSafe(|| (run.member().step)(run, command)));
        if count > MOST_WAYS {
            let what = "a step that can go more than 65,536 ways";
            run.fail(StateId::ROOT, ErrorKind::NeedsModel(what));
        }
        let Log { choices, choices_made, effects, .. } = &mut *run.log.borrow_mut();
        if let Err(panic) = &after {
            effects.fault.get_or_insert_with(|| Fault::of_panic(&run.member().name, &**panic));
        }
        let (values, has_failed) = (after.unwrap_or(None), effects.fault.is_some());
        if has_failed || values.is_some() {
            ways.insert(Way { values: values.unwrap_or_default(), effects: take(effects) });
        }
        while choices.pop_if(|last| last.taken + 1 == last.of).is_some() {}
        match choices.last_mut() {
            Some(last) if !has_failed => (last.taken, *choices_made) = (last.taken + 1, 0),
            _ => break,
        }
    }
    ways
}
