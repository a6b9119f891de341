//! What a model keeps for its statistics, beside the totals of its agents.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::accumulator::Accumulator;
use super::agent_totals::Totals;
use super::snapshot::{Shapes, Snapshot};
use super::tree::Text;
use crate::agent::id::TypeIndex;
use crate::model::ModelState;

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
    Type(TypeIndex),
    /// With its index among the totals of single agents.
    Agent(usize),
}

impl RecordedAgents {
    pub fn totals<'a>(&self, state: &'a ModelState) -> &'a Totals {
        let all = &state.extensions.totals;
        match self.who {
            Recorded::Type(of_type) => {
                all.of_type(of_type).unwrap_or_else(|| unreachable!("it has been recorded"))
            }
            Recorded::Agent(index) => &all.of_agents[index].1,
        }
    }
}

#[cfg(feature = "replay")]
impl Recorder {
    /// Users' own, with their present values, in the order made.
    pub fn levels_and_counters(&self) -> impl Iterator<Item = (&str, f64)> {
        let own = self.accumulators.iter().filter(|one| !one.is_of_queue);
        own.filter_map(|one| Some((&*one.name, one.present()?)))
    }
}
