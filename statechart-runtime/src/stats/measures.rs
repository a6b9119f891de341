//! Users' own statistics: tallies, levels and counters.

use alloc::format;

use super::accumulator::Accumulator;
use super::recorder::Recorder;
use super::tree::{MeasureKind, Text};
use crate::model::ModelState;
use crate::{Cx, ErrorKind, Model, Scope};

/// The mean, minimum and maximum of observations, such as times in the system. [`Model::tally`] makes one.
///
/// The default value is a placeholder for a field that is set later, and using it is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tally(pub(super) Handle);

/// The mean over time, minimum and maximum of a quantity, such as a stock. [`Model::level`] makes one.
///
/// The default value is a placeholder, as for a [`Tally`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Level(pub(super) Handle);

/// How often something happened, such as a lost sale. [`Model::counter`] makes one.
///
/// The default value is a placeholder, as for a [`Tally`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counter(Handle);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle {
    accumulator: u32,
    /// No model's tag is 0.
    model: u16,
}

impl Handle {
    pub(super) fn new(state: &ModelState, accumulator: usize) -> Self {
        Self { accumulator: accumulator as u32, model: state.agents.tag.0 }
    }

    /// That of its accumulator, if it comes from this model.
    #[inline]
    pub(super) fn position_in(self, state: &ModelState) -> Option<usize> {
        (self.model == state.agents.tag.0).then_some(self.accumulator as usize)
    }
}

/// A [`Tally`] or a [`Level`], whose values have a distribution.
pub trait Distributed: Copy {
    #[doc(hidden)]
    fn handle(self) -> Handle;
}

impl Distributed for Tally {
    fn handle(self) -> Handle {
        self.0
    }
}

impl Distributed for Level {
    fn handle(self) -> Handle {
        self.0
    }
}

impl<W: 'static> Model<W> {
    /// The tally of this name, which is made if it is new. [`Cx::tally`] adds to it.
    pub fn tally(&mut self, name: impl Into<Text>) -> Tally {
        Tally(self.measure(name.into(), MeasureKind::Tally))
    }

    /// The level of this name, which is made at 0 if it is new.
    /// [`Cx::set_level`] and [`Cx::change_level`] move it.
    pub fn level(&mut self, name: impl Into<Text>) -> Level {
        Level(self.measure(name.into(), MeasureKind::Level))
    }

    /// The counter of this name, which is made if it is new. [`Cx::increment`] adds to it.
    pub fn counter(&mut self, name: impl Into<Text>) -> Counter {
        Counter(self.measure(name.into(), MeasureKind::Counter))
    }

    /// Adds one observation to the tally of this name: a fact about the whole run, such as a cost.
    /// Unlike those of [`Cx::tally`], it outlasts the warm-up.
    pub fn record_value(&mut self, name: impl Into<Text>, value: f64) {
        let (Tally(handle), state) = (self.tally(name), &self.sim.state);
        if let Err(bad) = state.extensions.recorder.accumulators[handle.accumulator as usize]
            .observe_past_warm_up(state.now(), value)
        {
            state.fail(None, bad);
        }
    }

    fn measure(&mut self, name: Text, kind: MeasureKind) -> Handle {
        let state = &mut self.sim.state;
        let now = state.now();
        let Recorder { accumulators, by_name, .. } = &mut state.extensions.recorder;
        let index = *by_name.entry(name).or_insert_with_key(|name| {
            accumulators.push(Accumulator::new(name.clone(), kind, now));
            accumulators.len() - 1
        });
        let Accumulator { name, kind: known, .. } = &accumulators[index];
        if *known != kind {
            let text =
                format!("`{name}` is already the name of a {known:?}, so a {kind:?} needs another");
            state.fail(None, ErrorKind::BadArgument(text));
        }
        Handle::new(state, index)
    }
}

/// A [`Machine`](crate::Machine) keeps no statistics, so there each of these calls is an error.
impl<S: Scope> Cx<'_, S> {
    /// Adds an observation to a tally. It must be finite.
    #[inline]
    pub fn tally(&self, tally: Tally, value: f64) {
        self.update_measure(tally.0, |accumulator| accumulator.observe(self.now(), value));
    }

    /// Sets a level from now on. It must be finite.
    #[inline]
    pub fn set_level(&self, level: Level, value: f64) {
        self.update_measure(level.0, |accumulator| accumulator.set_level(self.now(), value));
    }

    /// Raises a level from now on, or lowers it if `change` is negative.
    #[inline]
    pub fn change_level(&self, level: Level, change: f64) {
        self.update_measure(level.0, |accumulator| {
            accumulator.set_level(self.now(), accumulator.gauge.level() + change)
        });
    }

    /// Adds to a counter.
    #[inline]
    pub fn increment(&self, counter: Counter, by: u64) {
        self.update_measure(counter.0, |accumulator| accumulator.increment(by));
    }

    #[inline]
    fn update_measure(
        &self,
        handle: Handle,
        entry: impl FnOnce(&Accumulator) -> Result<(), ErrorKind>,
    ) {
        // No chart can read a measure, so a check leaves them out.
        crate::agent::backend::return_in_check!(self.backend, _);
        let Some(model) = self.backend.model_for("a tally, level or counter") else { return };
        let accumulators = &model.state.extensions.recorder.accumulators;
        let accumulator = handle.position_in(model.state).and_then(|at| accumulators.get(at));
        if let Err(bad) = accumulator.ok_or_else(foreign_handle).and_then(entry) {
            model.fail(bad);
        }
    }
}

#[cold]
pub(super) fn foreign_handle() -> ErrorKind {
    ErrorKind::BadArgument(
        "a tally, level or counter is a default value or comes from another model; \
         make it with this model's `tally`, `level` or `counter`"
            .into(),
    )
}

#[cfg(feature = "process")]
impl<W: 'static> crate::Process<W> {
    /// As [`Cx::tally`].
    #[track_caller]
    pub fn tally(&self, tally: Tally, value: f64) {
        self.with(|cx| cx.tally(tally, value));
    }

    /// As [`Cx::set_level`].
    #[track_caller]
    pub fn set_level(&self, level: Level, value: f64) {
        self.with(|cx| cx.set_level(level, value));
    }

    /// As [`Cx::change_level`].
    #[track_caller]
    pub fn change_level(&self, level: Level, change: f64) {
        self.with(|cx| cx.change_level(level, change));
    }

    /// As [`Cx::increment`].
    #[track_caller]
    pub fn increment(&self, counter: Counter, by: u64) {
        self.with(|cx| cx.increment(counter, by));
    }
}
