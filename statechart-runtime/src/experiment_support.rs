//! What `statechart-experiment` needs beside the public API. None of it is a promise to anyone else.

use alloc::string::String;

use crate::Model;
#[cfg(feature = "html")]
pub use crate::diagram::boxes;
#[cfg(feature = "replay")]
pub use crate::recording::NameFilter;
use crate::stats::Recorder;
pub use crate::stats::names::Name;
pub use crate::stats::sketch::Sketch;
pub use crate::stats::snapshot::{Contribution, Outline, Rows, Shape, Shapes, Slot, Snapshot};

/// Notes that an experiment has made this model, and so has chosen its random streams.
pub fn mark_as_replication<W: 'static>(model: &mut Model<W>) {
    model.sim.state.extensions.recorder.is_replication = true;
}

/// Whether [`mark_as_replication`] has been called on this model.
pub fn is_replication<W: 'static>(model: &Model<W>) -> bool {
    model.sim.state.extensions.recorder.is_replication
}

/// The values of all statistics now, as bare numbers.
pub fn values<W: 'static>(model: &Model<W>, shapes: &mut Shapes) -> Result<Snapshot, String> {
    Recorder::values(&model.sim.state, shapes)
}

/// The present levels of the statistics that are weighted by time.
pub fn levels<W: 'static>(model: &Model<W>, shapes: &mut Shapes) -> Result<Snapshot, String> {
    Recorder::sample(&model.sim.state, shapes)
}

/// Shows on a timeline the agents whose names pass a test, in a model that has not begun. An agent's
/// names are that of its type, its type and number as in `Pump#3`, and any from `set_name`. Shared
/// queues, stores and tanks go by their own names, and processes by `processes`.
#[cfg(feature = "timeline")]
pub fn trace_by_name<W: 'static>(
    model: &mut Model<W>,
    timeline: &crate::Timeline,
    test: impl Fn(&[&str]) -> bool + 'static,
) {
    timeline.follow_if(&model.sim.state, move |state, subject| {
        let Ok(id) = subject else { return subject.is_err_and(|name| test(&[name])) };
        state.agents.with_names(id, &test)
    });
}

/// The names of the types of agent that a model has had.
pub fn agent_types<W: 'static>(model: &Model<W>) -> impl Iterator<Item = &str> {
    model.sim.state.agents.columns.iter().map(|columns| &*columns.type_name)
}

/// Says what is wrong with the settings of a replay, if anything.
#[cfg(feature = "replay")]
pub fn replay_fault(replay: &crate::Replay) -> Option<String> {
    replay.fault()
}
