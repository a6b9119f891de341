//! A model's calls to begin, clear, sample and read its statistics.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;

use super::agent_totals::AgentTotals;
use super::recorder::{Recorded, RecordedAgents, Recorder};
use super::snapshot::Rows;
use super::tree::{Reading, Statistics};
use crate::agent::Clock;
use crate::agent::id::AgentSlot;
use crate::{Agent, AgentId, Error, ErrorKind, LivesIn, Model, NoMessage};

/// What [`Model::record`] takes: the id of an agent, or a shared queue, store or tank.
pub trait Recordable {
    #[doc(hidden)]
    fn record_in<W: 'static>(self, model: &mut Model<W>);
}

impl<A: Agent> Recordable for AgentId<A> {
    fn record_in<W: 'static>(self, model: &mut Model<W>) {
        if model.sim.state.accepts(self.raw)
            && let Some(slot) = model.live(self)
            && let Some(index) = AgentTotals::begin_for_agent(&mut model.sim, self.raw)
        {
            model.add_recorded::<A>(Recorded::Agent(index));
            model.start_resources([slot].into_iter());
        }
    }
}

/// Records the members that it has now.
#[cfg(feature = "process")]
impl<R: crate::AgentResource> Recordable for crate::Queue<R> {
    fn record_in<W: 'static>(self, model: &mut Model<W>) {
        model.members(self).into_iter().for_each(|member| model.record(member));
    }
}

#[cfg(feature = "process")]
impl<T> Recordable for crate::Store<T> {
    fn record_in<W: 'static>(self, model: &mut Model<W>) {
        crate::resource::Stocks::record(&model.sim.state, self.id);
    }
}

#[cfg(feature = "process")]
impl Recordable for crate::Tank {
    fn record_in<W: 'static>(self, model: &mut Model<W>) {
        crate::resource::Stocks::record(&model.sim.state, self.0);
    }
}

impl<W: 'static> Model<W> {
    /// Keeps statistics from now on of one agent, whichever charts it has or is given, or of a shared
    /// queue's members, a store or a tank. Doing so again, or for a despawned agent, changes nothing.
    pub fn record(&mut self, what: impl Recordable) {
        what.record_in(self);
    }

    /// Keeps statistics of all agents of a type together from now on, those added or spawned later
    /// included. Doing so again changes nothing.
    pub fn record_all<A: LivesIn<W>>(&mut self) {
        let of_type = self.sim.register::<A>();
        if AgentTotals::begin_for_type(&mut self.sim, of_type) {
            self.add_recorded::<A>(Recorded::Type(of_type));
            self.start_resources(self.sim.state.agents.slots_of(of_type));
        }
    }

    /// These agents have just been given totals. Resources that had none start theirs now.
    #[cfg_attr(not(feature = "process"), expect(unused_variables))]
    fn start_resources(&self, agents: impl Iterator<Item = AgentSlot>) {
        #[cfg(feature = "process")]
        if let Some(resources) = crate::resource::Resources::existing(&self.sim.state) {
            let state = &self.sim.state;
            for slot in agents.filter(|&slot| state.extensions.totals.of(slot).count() == 1) {
                resources.table.borrow_mut().start_recording(state, slot);
            }
        }
    }

    fn add_recorded<A: Agent>(&mut self, who: Recorded) {
        let takes_messages = TypeId::of::<A::Message>() != TypeId::of::<NoMessage>();
        let recorded = &mut self.sim.state.extensions.recorder.recorded;
        recorded.push(RecordedAgents { who, takes_messages });
    }

    /// Ends the warm-up: clears every total, and keeps present levels, the samples taken and what
    /// [`record_value`](Self::record_value) was given.
    pub fn clear_statistics(&mut self) {
        let now = self.now();
        for accumulator in &mut self.sim.state.extensions.recorder.accumulators {
            accumulator.clear(now);
        }
        let state = &self.sim.state;
        let recorder = &state.extensions.recorder;
        for agents in &recorder.recorded {
            agents.totals(state).clear(state.now());
        }
        recorder.earlier_dead_letters.set(state.agents.dead_letters.get());
        #[cfg(feature = "process")]
        if let Some(resources) = crate::resource::Resources::existing(state) {
            resources.table.borrow_mut().clear_usage(state.now());
        }
        #[cfg(feature = "process")]
        for stock in crate::resource::Stocks::all(state) {
            stock.usage_at(state.now()).inspect(|_| stock.clear_usage(state));
        }
    }

    /// [`run_until`](Self::run_until), which also samples every time-weighted statistic at each
    /// multiple of `period`, once that instant's events have run.
    ///
    /// # Errors
    /// As for `run_until`, and unless `time` is finite and `period` is finite and positive.
    pub fn run_sampled(&mut self, time: f64, period: f64) -> Result<(), Error> {
        if !(time.is_finite() && period.is_finite() && period > 0.0) {
            let text = format!(
                "`run_sampled({time}, {period})` needs a finite time and a positive period"
            );
            self.sim.state.fail(None, ErrorKind::BadArgument(text));
            return self.run_until(time);
        }
        // Three periods of 0.1 are meant to end at 0.3, although their product is greater.
        let slack = period * 1e-9;
        for multiple in (self.now() / period) as u64.. {
            let due = crate::model::time::snap(multiple as f64 * period, 0.0);
            if due > time + slack {
                break;
            }
            let last = self.sim.state.extensions.recorder.samples.last();
            if due >= self.now() && last.is_none_or(|last| due > last.0 + slack) {
                self.run_until(due.min(time))?;
                if self.now() < due - slack {
                    // The model has ended its run.
                    break;
                }
                self.take_sample()?;
            }
        }
        self.run_until(time)
    }

    fn take_sample(&mut self) -> Result<(), Error> {
        let (state, now) = (&self.sim.state, self.now());
        let sample = Recorder::sample(state, &mut state.extensions.recorder.shapes.borrow_mut());
        let sample = (now, sample.map_err(|text| self.unreadable(text))?);
        self.sim.state.extensions.recorder.samples.push(sample);
        Ok(())
    }

    /// The statistics up to now.
    ///
    /// # Errors
    /// If the run has ended with an error, or if two statistics have one name.
    pub fn statistics(&self) -> Result<Statistics, Error> {
        self.error().map_or(Ok(()), Err)?;
        let recorder = &self.sim.state.extensions.recorder;
        let end = Recorder::values(&self.sim.state, &mut recorder.shapes.borrow_mut());
        let end = end.map_err(|text| self.unreadable(text))?;
        let (values, samples) = (Rows::new([&end]), recorder.samples.iter());
        let levels = Rows::new(samples.clone().map(|sample| &sample.1));
        let mut statistics = end.shape.outline.map(&mut |name, slot| Reading {
            value: values.values(name)[0],
            samples: slot.level.map_or(Vec::new(), |_| levels.levels(name)),
        });
        statistics.sample_times = samples.map(|sample| sample.0).collect();
        Ok(statistics)
    }

    fn unreadable(&self, text: String) -> Error {
        Error::new(ErrorKind::BadArgument(text), Clock::Units(self.now()), None, None)
    }
}
