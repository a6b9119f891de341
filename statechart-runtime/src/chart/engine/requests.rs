//! Transitions that have been requested and not yet performed.
//!
//! They are in the host's first `lanes` words, in the order made, each as its edge plus one.
//! Pending requests are orthogonal to each other, so there is room for all of them.

use super::Rest;
use super::transition::take_edge;
use crate::chart::fold::Case;
use crate::chart::{EdgeId, Flags, Flow, Host, Lanes, StateId};

const NO_REQUEST: u16 = 0;

fn lanes<H: Host>() -> usize {
    H::LAYOUT.needs.lanes.into()
}

fn source<H: Host>(word: u16) -> StateId {
    H::LAYOUT.edge(EdgeId(word - 1)).from
}

/// Records a request unless a pending one blocks it, and says whether it did.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn accept<H: Host>(host: &mut H, edge: EdgeId) -> bool {
    let free = match host.flags().any(Flags::PENDING) {
        false => Some(0),
        true if const { H::SHAPE.has_regions } => {
            host.apart(|host| place_beside_pending(host, edge))
        }
        true => None,
    };
    let Some(free) = free else { return false };
    host.set_word(free, edge.0 + 1);
    host.raise(Flags::PENDING);
    true
}

/// The first free word, if the request is orthogonal to all that are pending.
fn place_beside_pending<H: Host>(host: &H, edge: EdgeId) -> Option<usize> {
    let from = H::LAYOUT.edge(edge).from;
    let mut free = 0;
    while host.word(free) != NO_REQUEST {
        if !H::LAYOUT.are_orthogonal(from, source::<H>(host.word(free))) {
            return None;
        }
        free += 1;
    }
    Some(free)
}

/// Performs the pending requests in the order made.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn perform_requests<H: Host>(host: &mut H) -> Flow<Rest> {
    host.lower(Flags::PENDING);
    if const { H::SHAPE.has_regions } {
        host.apart(perform_batch).map(|()| Rest::Settle)
    } else {
        Ok(Rest::Perform(Case::of(host, EdgeId(host.word(0) - 1))))
    }
}

fn perform_batch<H: Host>(host: &mut H) -> Flow {
    // Lanes serve here as an array of the right length, and hold words.
    let mut batch = H::Lanes::VACANT;
    for (index, word) in batch.as_mut().iter_mut().enumerate() {
        word.0 = host.word(index);
        host.set_word(index, NO_REQUEST);
    }
    let mut rest = batch.as_mut();
    while let [word, later @ ..] = rest {
        if word.0 != NO_REQUEST {
            take_edge(host, host.tips(), EdgeId(word.0 - 1), later)?;
        }
        rest = later;
    }
    Ok(())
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
