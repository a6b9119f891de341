//! A model's calls to begin, clear, sample and read its statistics.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;

use super::ledger::{Ledger, Recorded, Subject};
use super::snapshot::Rows;
use super::{Reading, Statistics};
use crate::sim::agent::Who;
use crate::{Agent, AgentId, Error, ErrorKind, LivesIn, Model, NoMessage};

impl<W: 'static> Model<W> {
    /// Keeps statistics of one agent from now on, whichever charts it has or is given.
    /// Doing so again, or for a despawned agent, changes nothing.
    pub fn record<A: Agent>(&mut self, id: AgentId<A>) {
        if self.sim.core.is_local(id.address)
            && let Some(place) = self.sim.meter_agent(id.address)
        {
            self.add_subject::<A>(Recorded::Agent(place));
            #[cfg(feature = "process")]
            super::resources::start(&self.sim.core, [id.address.who()]);
        }
    }

    /// Keeps statistics of all agents of a type together from now on, those added or spawned later
    /// included. Doing so again changes nothing.
    pub fn record_all<A: LivesIn<W>>(&mut self) {
        let kind = self.sim.enrol::<A>();
        if self.sim.meter_kind(kind) {
            self.add_subject::<A>(Recorded::Kind(kind));
            #[cfg(feature = "process")]
            {
                let slots = self.sim.core.rosters[usize::from(kind)].statuses.len() as u32;
                super::resources::start(
                    &self.sim.core,
                    (0..slots).map(|index| Who { kind, index }),
                );
            }
        }
    }

    fn add_subject<A: Agent>(&mut self, who: Recorded) {
        let takes_messages = TypeId::of::<A::Message>() != TypeId::of::<NoMessage>();
        let subjects = &mut Ledger::of_mut(&mut self.sim.core).subjects;
        subjects.push(Subject { who, takes_messages });
    }

    /// Ends the warm-up: clears every total, and keeps present levels, the samples taken and what
    /// [`record_value`](Self::record_value) was given.
    pub fn clear_statistics(&mut self) {
        let core = &self.sim.core;
        let ledger = Ledger::of(core);
        for account in &ledger.accounts {
            account.clear(core.now());
        }
        for subject in &ledger.subjects {
            subject.meter(core).clear(core.now());
        }
        ledger.earlier_dead_letters.set(core.dead_letters.get());
        #[cfg(feature = "process")]
        super::resources::clear(core);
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
            self.sim.core.fail(Who::NOBODY, ErrorKind::BadArgument(text));
            return self.run_until(time);
        }
        // Three periods of 0.1 are meant to end at 0.3, although their product is greater.
        let slack = period * 1e-9;
        for multiple in (self.now() / period) as u64.. {
            let due = multiple as f64 * period;
            if due > time + slack {
                break;
            }
            let last = Ledger::of(&self.sim.core).samples.last();
            if due >= self.now() && last.is_none_or(|last| due > last.0 + slack) {
                self.run_until(due.min(time))?;
                self.take_sample()?;
            }
        }
        self.run_until(time)
    }

    fn take_sample(&mut self) -> Result<(), Error> {
        let (core, now) = (&self.sim.core, self.now());
        let sample = Ledger::sample(core, &mut Ledger::of(core).shapes.borrow_mut());
        let sample = (now, sample.map_err(|text| self.unreadable(text))?);
        Ledger::of_mut(&mut self.sim.core).samples.push(sample);
        Ok(())
    }

    /// The statistics up to now.
    ///
    /// # Errors
    /// If the run has ended with an error, or if two statistics have one name.
    pub fn statistics(&self) -> Result<Statistics, Error> {
        self.error().map_or(Ok(()), Err)?;
        let ledger = Ledger::of(&self.sim.core);
        let end = Ledger::values(&self.sim.core, &mut ledger.shapes.borrow_mut());
        let end = end.map_err(|text| self.unreadable(text))?;
        let (values, samples) = (Rows::new([&end]), ledger.samples.iter());
        let levels = Rows::new(samples.clone().map(|sample| &sample.1));
        let mut statistics = end.shape.outline.map(&mut |name, slot| Reading {
            value: values.values(name)[0],
            samples: slot.level.map_or(Vec::new(), |_| levels.levels(name)),
        });
        statistics.sample_times = samples.map(|sample| sample.0).collect();
        Ok(statistics)
    }

    fn unreadable(&self, text: String) -> Error {
        Error::new(ErrorKind::BadArgument(text), self.now())
    }
}
