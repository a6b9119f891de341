//! Saving a machine between two calls, and restoring it, perhaps into a later chart.
//!
//! `format` is what is stored, and is made of `values`. `save` and `restore` go between that and a
//! machine's memory, and `names` finds the states and triggers of a chart by what is stored of them.

pub(crate) mod data;
mod format;
mod names;
mod restore;
mod save;
mod values;

use serde::{Deserialize, Deserializer, Serialize};

use self::data::{LoadData, SaveData};
use self::format::{Owned, Record};
use super::Machine;
use super::state::FAILED;
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::{Chart, Error, MachineAgent, NoWorld};

/// What [`Machine::snapshot`] has written, read back for [`Machine::restore`].
pub struct Snapshot<C: Chart + RunsOn<A>, A: MachineAgent = <C as Chart>::Agent> {
    record: Owned<C, A>,
}

impl<'de, C: Chart + RunsOn<A>, A> Deserialize<'de> for Snapshot<C, A>
where
    A: MachineAgent<Mail: Deserialize<'de>, Output: Deserialize<'de>> + Deserialize<'de>,
    ChartData<C, A>: LoadData<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { record: Record::deserialize(deserializer)? })
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    /// All that the machine needs to go on, for any serde format to write. It reads back as a
    /// [`Snapshot`]. The world, the observers and the step limit are left out.
    ///
    /// A machine that has failed gives its error, since it may be in the middle of a step.
    pub fn snapshot(&self) -> Result<impl Serialize, Error>
    where
        A: Serialize + MachineAgent<Mail: Serialize, Output: Serialize>,
        ChartData<C, A>: SaveData,
    {
        if self.state.flags.any(FAILED) {
            return Err(self.state.earlier_error());
        }
        Ok(self.state.save())
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> Machine<C, A> {
    /// The machine as it was saved, with its id and its clock. No entry block runs.
    ///
    /// The new triggers of a later chart's active states are armed, and so is each `onAwait` that
    /// was waiting. After that, or any other change to the chart, the machine runs until the instant
    /// is quiet, so that it may handle a message that was waiting.
    ///
    /// It fails with [`BadSnapshot`](crate::ErrorKind::BadSnapshot) if a state is gone, if the states
    /// can no longer be active together, or if what was waiting no longer fits.
    pub fn restore(snapshot: Snapshot<C, A>, mut world: A::Shared) -> Result<Self, Error> {
        Ok(Self::restore_lent(snapshot, A::lend_own(&mut world))?.owning(world))
    }

    /// [`restore`](Self::restore), for a machine that is [lent](Self::lend) its world.
    pub fn restore_lent(
        snapshot: Snapshot<C, A>,
        world: &mut A::LentWorld<'_>,
    ) -> Result<Machine<C, A, NoWorld>, Error> {
        Ok(Machine { state: restore::machine(snapshot.record, world)?, world: NoWorld })
    }
}
