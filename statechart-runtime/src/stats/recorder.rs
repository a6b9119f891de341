//! What a model keeps for its statistics, beside the meters of its agents.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::accumulator::Accumulator;
use super::snapshot::{Shapes, Snapshot};
use super::tree::Text;
use crate::sim::model::Core;
use crate::sim::model::meters::Meter;

#[derive(Default)]
pub(crate) struct Recorder {
    pub(super) accumulators: Vec<Accumulator>,
    /// The position of each accumulator, by its name.
    pub(super) by_name: BTreeMap<Text, usize>,
    pub(super) recorded: Vec<RecordedAgents>,
    /// How many there had been at the warm-up.
    pub(super) earlier_dead_letters: Cell<u64>,
    pub(super) samples: Vec<(f64, Snapshot)>,
    pub(super) shapes: RefCell<Shapes>,
    /// An experiment has made the model, and so has chosen its random streams.
    #[cfg(feature = "experiment")]
    pub is_replication: bool,
}

/// A recorded agent, or type of agent.
pub(super) struct RecordedAgents {
    pub who: Recorded,
    pub takes_messages: bool,
}

pub(super) enum Recorded {
    Kind(u16),
    /// With its index among the model's own meters.
    Agent(usize),
}

impl RecordedAgents {
    pub fn meter<'a>(&self, core: &'a Core) -> &'a Meter {
        let meter = match self.who {
            Recorded::Kind(kind) => core.rosters[usize::from(kind)].meter.as_deref(),
            Recorded::Agent(index) => Some(&core.meters.all[index].1),
        };
        meter.unwrap_or_else(|| unreachable!("a recorded kind has a meter"))
    }
}

impl Recorder {
    #[inline]
    pub fn of(core: &Core) -> &Self {
        let recorder = core.layers.statistics.get_or_init(|| Box::new(Self::default()));
        let recorder = recorder.downcast_ref();
        recorder.unwrap_or_else(|| unreachable!("only this layer keeps a recorder"))
    }

    pub fn of_mut(core: &mut Core) -> &mut Self {
        Self::of(core);
        let recorder = core.layers.statistics.get_mut().and_then(|any| any.downcast_mut());
        recorder.unwrap_or_else(|| unreachable!("the recorder has just been made"))
    }
}
