//! A queue's waiting times as a tally and its length as a level, for the sake of their distributions.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::accumulator::Accumulator;
use super::collect::name_of;
use super::measures::Handle;
use super::{Level, MeasureKind, Recorder, Tally};
use crate::model::{ModelState, QueueMeasure};
use crate::resource::Resources;
use crate::{Model, Seizable};

impl Recorder {
    /// Takes in a request's wait, or a queue's new length.
    pub fn feed(&self, measure: QueueMeasure, now: f64, value: f64) {
        let accumulator = &self.accumulators[measure.0 as usize];
        let fed = match accumulator.kind {
            MeasureKind::Level => accumulator.set_level(now, value),
            _ => accumulator.observe(now, value),
        };
        debug_assert!(fed.is_ok(), "waits and lengths are finite");
    }
}

impl<W: 'static> Model<W> {
    /// The waits from request to grant at a resource or a shared queue, from now on, to ask for their
    /// [`percentiles`](Self::percentiles) and the like. They are named as in `desk: waiting time p90`.
    pub fn waiting_times(&mut self, at: impl Seizable) -> Tally {
        Tally(self.measure_queue(at, "waiting time", MeasureKind::Tally))
    }

    /// As [`waiting_times`](Self::waiting_times), for the length of the queue over time.
    pub fn queue_lengths(&mut self, at: impl Seizable) -> Level {
        Level(self.measure_queue(at, "queue length", MeasureKind::Level))
    }

    fn measure_queue(
        &mut self,
        at: impl Seizable,
        name: &'static str,
        kind: MeasureKind,
    ) -> Handle {
        let next = QueueMeasure(self.sim.state.extensions.recorder.accumulators.len() as u32);
        let found = self.with_queue(at, |queue| {
            let own = match kind {
                MeasureKind::Level => &mut queue.lengths,
                _ => &mut queue.waiting_times,
            };
            (*own.get_or_insert(next), queue.len())
        });
        let Some((own, length)) = found else { return Handle::default() };
        let state = &mut self.sim.state;
        if own.0 == next.0 {
            let mut accumulator = Accumulator::new(name.into(), kind, state.now());
            accumulator.is_of_queue = true;
            accumulator.gauge.set(state.now(), length as f64);
            state.extensions.recorder.accumulators.push(accumulator);
        }
        Handle::new(state, own.0 as usize)
    }
}

/// Those that queues feed, each with its full name. A resource may have been named since.
pub(super) fn accumulators(state: &ModelState) -> Vec<(String, &Accumulator)> {
    let Some(resources) = Resources::existing(state) else { return Vec::new() };
    let mut all = Vec::new();
    for queue in &resources.table.borrow().queues {
        for own in queue.lengths.into_iter().chain(queue.waiting_times) {
            let accumulator = &state.extensions.recorder.accumulators[own.0 as usize];
            let sole = || name_of(state, queue.servers[0].agent).into_owned();
            let subject = queue.name.clone().unwrap_or_else(sole);
            all.push((format!("{subject}: {}", accumulator.name), accumulator));
        }
    }
    all
}
