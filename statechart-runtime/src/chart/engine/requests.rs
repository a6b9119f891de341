//! Transitions that have been requested and not yet performed.
//!
//! They are in the host's first `lanes` words, in the order made, each as its edge plus one.
//! Pending requests are orthogonal to each other, so there is room for all of them.

use super::settle::settle;
use super::transition::perform_apart;
use crate::chart::{EdgeId, Flags, Flow, Host, Lanes, StateId};

const NO_REQUEST: u16 = 0;

fn lanes<H: Host>() -> usize {
    H::LAYOUT.needs.lanes.into()
}

fn source<H: Host>(word: u16) -> StateId {
    H::LAYOUT.edge(EdgeId(word - 1)).from
}

/// Records a request unless a pending one blocks it, and says whether it did.
pub(super) fn accept<H: Host>(host: &mut H, edge: EdgeId) -> bool {
    let mut free = 0;
    if host.flags().any(Flags::PENDING) {
        if !H::SHAPE.has_regions {
            return false;
        }
        let from = H::LAYOUT.edge(edge).from;
        while free < lanes::<H>() && host.word(free) != NO_REQUEST {
            if !H::LAYOUT.are_orthogonal(from, source::<H>(host.word(free))) {
                return false;
            }
            free += 1;
        }
    }
    host.set_word(free, edge.0 + 1);
    if !host.flags().any(Flags::SCHEDULED) {
        host.schedule_transition();
    }
    host.raise(Flags::PENDING | Flags::SCHEDULED);
    true
}

/// The agent's zero-delay event: performs its requests in the order made.
#[inline(always)]
pub(crate) fn perform_requests<H: Host>(host: &mut H) -> Flow {
    host.lower(Flags::PENDING | Flags::SCHEDULED);
    // Lanes serve here as an array of the right length, and hold words.
    let mut batch = H::Lanes::VACANT;
    for (index, word) in batch.as_mut().iter_mut().enumerate() {
        word.0 = host.word(index);
        host.set_word(index, NO_REQUEST);
    }
    let mut rest = batch.as_mut();
    while let [word, later @ ..] = rest {
        if word.0 != NO_REQUEST {
            perform_apart(host, EdgeId(word.0 - 1), later)?;
        }
        rest = later;
    }
    settle(host)
}

/// Drops the requests written in a state that is being exited, both pending and in `batch`.
pub(super) fn drop_from<H: Host>(host: &mut H, state: StateId, batch: &mut [StateId]) {
    for word in batch {
        if word.0 != NO_REQUEST && source::<H>(word.0) == state {
            word.0 = NO_REQUEST;
        }
    }
    if !host.flags().any(Flags::PENDING) {
        return;
    }
    let mut kept = 0;
    for index in 0..lanes::<H>() {
        let word = host.word(index);
        host.set_word(index, NO_REQUEST);
        if word != NO_REQUEST && source::<H>(word) != state {
            host.set_word(kept, word);
            kept += 1;
        }
    }
    if kept == 0 {
        host.lower(Flags::PENDING);
    }
}
