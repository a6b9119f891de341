//! What goes to `tracing`, all under the target `statechart`.

use core::fmt::Display;

use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::{Level, debug, trace, warn};

use crate::chart::{EdgeId, Layout, Occurrence, StateId};

/// One relaxed load, and false unless some subscriber wants DEBUG or more from anyone.
#[inline]
pub(crate) fn may_be_wanted() -> bool {
    STATIC_MAX_LEVEL >= Level::DEBUG && LevelFilter::current() >= Level::DEBUG
}

#[inline]
pub(crate) fn is_wanted() -> bool {
    may_be_wanted() && tracing::enabled!(target: "statechart", Level::DEBUG)
}

#[inline(always)]
pub(crate) fn covers(occurrence: Occurrence) -> bool {
    use Occurrence::{Entered, Exited, Transition};
    matches!(occurrence, Entered(_) | Exited(_) | Transition(_))
}

pub(crate) fn occurrence(time: f64, agent: &dyn Display, layout: &Layout, occurrence: Occurrence) {
    let chart = layout.name();
    let name = |state| layout.state(state).name;
    match occurrence {
        Occurrence::Entered(state) => {
            trace!(target: "statechart", time, %agent, chart, state = name(state), "entered");
        }
        Occurrence::Exited(state) => {
            trace!(target: "statechart", time, %agent, chart, state = name(state), "exited");
        }
        Occurrence::Transition(edge) => {
            let (from, to) = (name(layout.edge(edge).from), name(layout.edge(edge).to));
            debug!(target: "statechart", time, %agent, chart, from, to, "transition");
        }
        _ => {}
    }
}

#[cold]
pub(crate) fn exit_request(
    time: f64,
    agent: &dyn Display,
    layout: &Layout,
    requested: EdgeId,
    in_flight: StateId,
) {
    let name = |state| layout.state(state).name;
    let edge = layout.edge(requested);
    warn!(
        target: "statechart",
        time,
        %agent,
        chart = layout.name(),
        exiting = name(edge.from),
        requested = name(edge.to),
        in_flight = name(in_flight),
        "an exit block requested a transition, which follows the one in flight",
    );
}

#[cold]
pub(crate) fn dead_letter(time: f64, agent: &dyn Display) {
    warn!(target: "statechart", time, %agent, "a message to a despawned agent was dropped");
}
