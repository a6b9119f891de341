//! What goes to `tracing`, all under the target `statechart`.

use core::fmt::Display;

use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::{Level, debug, trace, warn};

use super::event::TraceEvent;
use crate::chart::{EdgeId, Layout, StateId};

/// One relaxed load, and false unless some subscriber wants DEBUG or more from anyone.
#[inline]
pub(crate) fn may_be_wanted() -> bool {
    STATIC_MAX_LEVEL >= Level::DEBUG && LevelFilter::current() >= Level::DEBUG
}

/// Whether a subscriber wants entries, exits or transitions.
#[inline]
pub(crate) fn is_wanted() -> bool {
    may_be_wanted()
        && (tracing::event_enabled!(target: "statechart", Level::DEBUG, time, agent, chart, from, to)
            || tracing::event_enabled!(target: "statechart", Level::TRACE, time, agent, chart, state))
}

/// `agent` is only called for an event that is logged.
pub(crate) fn event<D: Display>(
    time: f64,
    agent: impl FnOnce() -> D,
    layout: &Layout,
    event: TraceEvent,
) {
    let chart = layout.name();
    let name = |state| layout.state(state).name;
    match event {
        TraceEvent::Entered(state) => {
            trace!(target: "statechart", time, agent = %agent(), chart, state = name(state), "entered");
        }
        TraceEvent::Exited(state) => {
            trace!(target: "statechart", time, agent = %agent(), chart, state = name(state), "exited");
        }
        TraceEvent::Transition { edge, .. } => {
            let (from, to) = (name(layout.edge(edge).from), name(layout.edge(edge).to));
            debug!(target: "statechart", time, agent = %agent(), chart, from, to, "transition");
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

#[cfg(feature = "model")]
#[cold]
pub(crate) fn dead_letter(time: f64, agent: &dyn Display) {
    warn!(target: "statechart", time, %agent, "a message to a despawned agent was dropped");
}

#[cfg(feature = "model")]
#[cold]
pub(crate) fn much_polling(time: f64, type_name: &str) {
    warn!(
        target: "statechart",
        time,
        type_name,
        "many conditions are tested at every instant, because they read this type, which has a \
         `Cell`, `RefCell` or trait object in it; if what they read is plain data, mark them \
         `#[poll(false)]` or wrap that field in `AssertUnwindSafe`",
    );
}
