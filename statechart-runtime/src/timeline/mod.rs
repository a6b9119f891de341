//! Streams agents' states, and what processes and resources do, to a file that a trace viewer opens.

#[cfg(feature = "process")]
mod activities;
mod chrome;
mod tracks;

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use core::cell::{OnceCell, RefCell};
use core::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::agent::event::Observed;
use crate::agent::id::{ModelTag, RawAgentId, TypeIndex};
use crate::model::ModelState;
use crate::{Agent, AgentId, ChartEvent, ErrorKind, LivesIn, Model};
use tracks::Tracks;

/// The states of chosen agents over time, as nested slices in the Chrome trace format, which
/// [Perfetto](https://ui.perfetto.dev) opens.
///
/// Each agent has a track, and so has each region of a parallel state. Slices are written as they
/// happen, so memory does not grow with the run. A delay of 1.0 is shown as the model's
/// [unit of time](Model::set_time_unit), or else as a second.
///
/// Dropping a timeline, as an error or a panic may, also leaves a valid file. It then ends at its
/// last event.
///
/// ```
/// # use statechart_runtime::{Model, Timeline};
/// # let (mut model, file) = (Model::new(()), std::io::sink());
/// let timeline = Timeline::new(file);
/// model.trace_everyone(&timeline);
/// model.run_until(100.0)?;
/// timeline.finish(&model)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Timeline {
    tracks: Rc<RefCell<Tracks>>,
    /// The tag of the one model that it shows.
    model: OnceCell<ModelTag>,
}

impl Timeline {
    /// A timeline in a new file, which replaces any at that path.
    ///
    /// # Errors
    /// If the file cannot be created. The message names it.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        File::create(path).map(Self::new).map_err(|error| {
            let text = format!("cannot create the trace file {}: {error}", path.display());
            io::Error::new(error.kind(), text)
        })
    }

    /// A timeline that goes to any writer, through a buffer of its own.
    pub fn new(writer: impl Write + 'static) -> Self {
        Self {
            tracks: Rc::new(RefCell::new(Tracks::new(Box::new(writer)))),
            model: OnceCell::new(),
        }
    }

    /// Ends the open slices at the model's clock, and completes the file.
    ///
    /// # Errors
    /// The first failure to write, or a time past the 285 years that the format can hold. Neither
    /// disturbs the run.
    pub fn finish<W: 'static>(self, model: &Model<W>) -> io::Result<()> {
        let mut tracks = self.tracks.borrow_mut();
        tracks.advance(&model.sim.state);
        tracks.finish()
    }

    /// Follows the agents, and the other things by their names, that pass a test, in a model that has not begun.
    #[cfg(feature = "experiment")]
    pub(crate) fn follow_if(
        &self,
        state: &ModelState,
        test: impl Fn(&ModelState, Result<RawAgentId, &str>) -> bool + 'static,
    ) {
        let (mut observer, test) = (self.observer(), Rc::new(test));
        #[cfg(feature = "process")]
        self.follow_activities(state, {
            let test = test.clone();
            move |state, subject| test(state, subject)
        });
        state.observe(
            Observed::Everyone,
            Box::new(move |event, state| {
                if event.chart.is_some() && test(state, Ok(event.origin.id)) {
                    observer(event, state);
                }
            }),
        );
    }

    /// Whether this is the timeline's model. Any other is given an error.
    fn check_model(&self, state: &ModelState) -> bool {
        let is_own = *self.model.get_or_init(|| state.agents.tag) == state.agents.tag;
        if !is_own {
            let text = "this timeline shows another model; give each model a timeline of its own";
            state.fail(None, ErrorKind::BadArgument(text.into()));
        }
        is_own
    }

    /// An observer that does nothing once the timeline is gone.
    fn observer(&self) -> Box<impl FnMut(&ChartEvent, &ModelState) + use<>> {
        let tracks = Rc::downgrade(&self.tracks);
        Box::new(move |event: &ChartEvent, state: &ModelState| {
            if let Some(tracks) = tracks.upgrade() {
                tracks.borrow_mut().record(state, event.origin.id, event.raw);
            }
        })
    }

    /// Follows the agents of one type, or of every type.
    fn follow_all(&self, state: &ModelState, only: Option<TypeIndex>) {
        if !self.check_model(state) {
            return;
        }
        state.observe(only.map_or(Observed::Everyone, Observed::Type), self.observer());
        for slot in
            state.agents.all_slots().filter(|slot| only.is_none_or(|only| only == slot.of_type))
        {
            self.tracks.borrow_mut().begin_active_states(state, slot);
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // Only `finish` has anyone to tell of an error.
        let _ = self.tracks.borrow_mut().finish();
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline").finish_non_exhaustive()
    }
}

impl<W: 'static> Model<W> {
    /// Shows an agent on a timeline from now on. Choosing it again changes nothing.
    pub fn trace<A: Agent>(&mut self, id: AgentId<A>, timeline: &Timeline) {
        if !timeline.check_model(&self.sim.state) {
            return;
        }
        self.sim.state.observe_agent(id.raw, timeline.observer());
        if let Some(slot) = self.live(id) {
            timeline.tracks.borrow_mut().begin_active_states(&self.sim.state, slot);
        }
    }

    /// Shows all agents of a type on a timeline, those added or spawned later included.
    pub fn trace_all<A: LivesIn<W>>(&mut self, timeline: &Timeline) {
        let of_type = self.sim.register::<A>();
        timeline.follow_all(&self.sim.state, Some(of_type));
    }

    /// Shows on a timeline every process, every request and grant, the lengths
    /// of queues, and the contents of stores and tanks.
    #[cfg(feature = "process")]
    pub fn trace_processes(&mut self, timeline: &Timeline) {
        if timeline.check_model(&self.sim.state) {
            timeline.follow_activities(&self.sim.state, |_, _| true);
        }
    }

    /// Shows the agents of every type on a timeline, and all that `trace_processes` does.
    pub fn trace_everyone(&mut self, timeline: &Timeline) {
        timeline.follow_all(&self.sim.state, None);
        #[cfg(feature = "process")]
        self.trace_processes(timeline);
    }
}
