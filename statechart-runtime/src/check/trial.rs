//! Runs users' code for one step, in every way that it can go.

use alloc::format;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::command::{Command, Way};
use super::context::{Choice, Log, Probe, Run, Sample};
use super::packing::PartId;
use super::state::Unpacked;
use super::value::Set;
use super::verdict::{FailureKind, Fault};
use crate::agent::ErrorKind;
use crate::chart::StateId;
use crate::storage::Map;

const MOST_WAYS: usize = 1 << 16;

/// How many random values the samples in some state of an agent are tried at, the first time. The
/// nth time it is an nth of that, so that a large search is hardly slower.
const FIRST_PROBES: u64 = 1000;
/// Samplers scale by a word's high bits, and ziggurats reach their tail if the rest are 0.
const EXTREMES: [u64; 2] = [1 << 11, u64::MAX << 11];

/// How often samples have been tried, by their agent and the state of their code.
pub(super) type Probed = Map<(PartId, StateId), u64>;

pub(super) struct Trial<'a> {
    pub state: Unpacked<'a>,
    pub command: Command,
    pub keeps_late_mail: bool,
    pub probed: &'a mut Probed,
    /// Of all its runs.
    pub reads: Set<PartId>,
}

impl Trial<'_> {
    /// Counts through the choices as an odometer does. There is no way if the command is a
    /// condition that does not hold, or a rate of zero.
    pub fn every_way(&mut self) -> Set<Way> {
        let member = self.state.0.setup.member(self.command.agent);
        let refuse = |state, what| Some(Fault::of(member, state, ErrorKind::NeedsModel(what)));
        let (mut ways, mut choices) = (Set::default(), Vec::new());
        for count in 1.. {
            let (mut way, log) = self.run(&choices, Probe::Usual);
            if let Some(sample) = self.telling_sample(&way, &log) {
                let clock = "the clock, other than for a delay,";
                let draw = "a draw other than `chance` and `pick` that is not only for a delay";
                way.effects.fault =
                    refuse(sample.state, if sample.is_clock { clock } else { draw });
            } else if count > MOST_WAYS {
                way.effects.fault =
                    refuse(StateId::ROOT, "a step that can go more than 65,536 ways");
            }
            let has_failed = way.effects.fault.is_some();
            if has_failed || !way.values.is_empty() {
                ways.insert(way);
            }
            choices = log.choices;
            while choices.pop_if(|last| last.taken + 1 == last.of).is_some() {}
            match choices.last_mut() {
                Some(last) if !has_failed => last.taken += 1,
                _ => break,
            }
        }
        ways
    }

    /// Finds a sample that is not just for a delay, by running the step with each at its extremes,
    /// and then with all at random. That has to change a delay, and nothing else.
    fn telling_sample(&mut self, way: &Way, log: &Log) -> Option<Sample> {
        let (first, fault) = (*log.samples.first()?, way.effects.fault.as_ref());
        if fault.is_some_and(|fault| fault.kind == FailureKind::Unexplorable) {
            return None;
        }
        let differs = |other: &(Way, Log)| other.0 != *way || other.1.choices != log.choices;
        // Unlike the delays themselves, their text is equal when they are NaN.
        let delays = |log: &Log| format!("{:?}", log.delays);
        for (number, &sample) in log.samples.iter().enumerate() {
            let runs = EXTREMES.map(|word| self.run(&log.choices, Probe::One(number, word)));
            let is_for_delay =
                sample.is_for_timer || runs.iter().any(|it| delays(&it.1) != delays(log));
            if runs.iter().any(differs) || !is_for_delay && fault.is_none() {
                return Some(sample);
            }
        }
        let times = self.probed.entry((self.command.agent, first.state));
        let nth = *times.and_modify(|times| *times += 1).or_insert(1);
        let mut seeds = (0..=FIRST_PROBES / nth).map(|seed| nth << 32 | seed);
        seeds.any(|seed| differs(&self.run(&log.choices, Probe::All(seed)))).then_some(first)
    }

    fn run(&mut self, choices: &[Choice], probe: Probe) -> (Way, Log) {
        let Self { state, command, keeps_late_mail, .. } = *self;
        let log = Log { reads: take(&mut self.reads), choices: choices.into(), ..Log::default() };
        let (setup, log) = (state.0.setup, RefCell::new(log));
        let run = Run { setup, state, agent: command.agent, keeps_late_mail, probe, log };
        let after = catch_unwind(AssertUnwindSafe(|| (run.member().step)(&run, command)));
        let mut log = run.log.take();
        if let (Err(panic), fault @ None) = (&after, &mut log.effects.fault) {
            *fault = Some(Fault::of_panic(&run.member().name, &**panic));
        }
        self.reads = take(&mut log.reads);
        let values = after.unwrap_or(None).unwrap_or_default();
        (Way { values, effects: take(&mut log.effects) }, log)
    }
}
