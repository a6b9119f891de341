//! What a model keeps for its statistics, beside the meters of its agents.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::Text;
use super::account::Account;
use super::snapshot::{Shapes, Snapshot};
use crate::sim::model::Core;
use crate::sim::model::meters::Meter;

#[derive(Default)]
pub(crate) struct Ledger {
    pub(super) accounts: Vec<Account>,
    /// The position of each account, by its name.
    pub(super) places: BTreeMap<Text, usize>,
    pub(super) subjects: Vec<Subject>,
    /// How many there had been at the warm-up.
    pub(super) earlier_dead_letters: Cell<u64>,
    pub(super) samples: Vec<(f64, Snapshot)>,
    pub(super) shapes: RefCell<Shapes>,
    /// An experiment has made the model, and so has chosen its random streams.
    #[cfg(feature = "experiment")]
    pub is_replication: bool,
}

/// A recorded agent, or type of agent.
pub(super) struct Subject {
    pub who: Recorded,
    pub takes_messages: bool,
}

pub(super) enum Recorded {
    Kind(u16),
    /// With its place among the model's own meters.
    Agent(usize),
}

impl Subject {
    pub fn meter<'a>(&self, core: &'a Core) -> &'a Meter {
        let meter = match self.who {
            Recorded::Kind(kind) => core.rosters[usize::from(kind)].meter.as_deref(),
            Recorded::Agent(place) => Some(&core.meters.all[place].1),
        };
        meter.unwrap_or_else(|| unreachable!("a recorded kind has a meter"))
    }
}

impl Ledger {
    #[inline]
    pub fn of(core: &Core) -> &Self {
        let ledger = core.layers.statistics.get_or_init(|| Box::new(Self::default()));
        let ledger = ledger.downcast_ref();
        ledger.unwrap_or_else(|| unreachable!("only this layer keeps a ledger"))
    }

    pub fn of_mut(core: &mut Core) -> &mut Self {
        Self::of(core);
        let ledger = core.layers.statistics.get_mut().and_then(|any| any.downcast_mut());
        ledger.unwrap_or_else(|| unreachable!("the ledger has just been made"))
    }
}
