//! Checking every order of events.

#[path = "../../../benches/check/commit.rs"]
mod commit;
#[path = "../../../benches/check/election.rs"]
mod election;
#[path = "../../../benches/check/philosophers.rs"]
mod philosophers;

mod against_model;
mod delays;
mod failures;
mod features;
mod known_answers;
mod links;
mod moves;
mod protocols;
mod refusals;
mod routes;
mod textbook;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use statechart::check::{Check, Explorable, FailureKind, Link, State};

fn check() -> Check {
    Check::new((), Link::any_order(2))
}

/// All the values that something takes, in a check in which any end is accepted.
fn values<W: Explorable, T: Ord + 'static>(
    mut check: Check<W>,
    value: impl Fn(&State<W>) -> T + 'static,
) -> Vec<T> {
    let seen = Rc::new(RefCell::new(BTreeSet::new()));
    let noted = seen.clone();
    check.accept_end(|_| true);
    check.always("noted", move |state| {
        noted.borrow_mut().insert(value(state));
        true
    });
    check.run().unwrap();
    seen.take().into_iter().collect()
}

/// The kind and the message of a failure, and the number of moves that lead to it.
fn failure<W: Explorable>(check: &Check<W>) -> (FailureKind, String, Option<usize>) {
    let failure = check.run().unwrap_err();
    (failure.kind(), failure.message().into(), failure.trace().map(|trace| trace.move_count()))
}
