//! How processes, resources and statistics, which this layer knows nothing of, join a run.
//!
//! A `key` is a number that the layer gave when it asked to be called. Methods that may run a
//! process get the boxed [`Sim`], so that they can lend it out.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use core::any::Any;
use core::cell::OnceCell;

use super::events::TAG_BITS;
use super::{Core, Sim};
use crate::chart::{Flow, TriggerId};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

/// Each is put in place when the model first needs it.
#[derive(Default)]
pub(crate) struct Layers {
    pub processes: OnceCell<Rc<dyn ProcessLayer>>,
    pub resources: OnceCell<Rc<dyn ResourceLayer>>,
    /// Statistics are never called, and only keep their data here.
    #[cfg(feature = "stats")]
    pub statistics: OnceCell<Box<dyn Any>>,
}

/// A process's slot in the executor, which is reused once the process has ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TaskId(pub u32);

/// One wait of a process.
#[derive(Clone, Copy)]
pub(crate) struct WaitId {
    pub task: TaskId,
    pub sequence: u64,
}

impl WaitId {
    /// The wait that an `Event::Wake` ends.
    #[inline(always)]
    pub fn of(entry: &Entry) -> Self {
        Self { task: TaskId(entry.index), sequence: entry.order >> TAG_BITS }
    }
}

/// A layer with conditions of its own, which are watched along with those of charts.
pub(crate) trait Watcher: Any {
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool>;
    /// The condition holds at its turn, and is to be disarmed.
    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow;
    /// Ends the run, because the condition has changed unnoticed.
    fn report_missed(&self, core: &Core, key: u32);
}

pub(crate) trait ProcessLayer: Watcher {
    /// Runs an `Event::Wake` and perhaps much that follows it, as a chart's
    /// streak does. Gives the entry that it could not run.
    fn run_streak(&self, sim: &mut Box<Sim>, entry: Entry) -> Flow<Option<Entry>>;
    /// The same, beginning with the start of a process.
    fn launch(&self, sim: &mut Box<Sim>, key: u32) -> Flow<Option<Entry>>;
    /// Whether such an event still stands for anything.
    fn keeps(&self, entry: &Entry) -> bool;
    /// A process will run soon.
    fn prefetch(&self, key: u32);
    /// A signal reaches a listener. `fired` is the ticket of the broadcast.
    fn receive_signal(&self, sim: &mut Box<Sim>, key: u32, fired: u64) -> Flow;
    /// A message has been delivered to an agent that is flagged [`AWAITED`](super::AWAITED).
    fn note_mail(&self, sim: &mut Box<Sim>, who: Who) -> Flow;
    fn note_grant(&self, sim: &mut Box<Sim>, wait: WaitId) -> Flow;
    /// Does what comes before a quiet instant's grants, and says whether there was anything.
    fn catch_up(&self, sim: &mut Box<Sim>) -> Flow<bool>;
    /// Lets a deadline expire after the grants, and says whether there was one.
    fn expire_one(&self, sim: &mut Box<Sim>) -> Flow<bool>;
    /// How errors name the process that is running, if any is.
    fn acting(&self) -> Option<String>;
    /// Drops every process.
    fn finish(&self, sim: &mut Box<Sim>);
}

pub(crate) trait ResourceLayer: Watcher {
    /// Makes the next grant, or passes over a queue that allows none. If the grant is to a process,
    /// gives the wait that it ends.
    fn serve(&self, sim: &mut Box<Sim>) -> Flow<Option<WaitId>>;
    /// A state keeps a [`Claim`](crate::sim::Claim), and its trigger is to fall due on the grant.
    fn hold(&self, claim: u32, who: Who, trigger: TriggerId);
    /// Cancels a request that waits, or releases one that has been granted.
    fn withdraw(&self, core: &Core, claim: u32);
    fn note_release(&self, sim: &mut Box<Sim>, claim: u32) -> Flow;
}

fn in_place<L: ?Sized>(layer: &OnceCell<Rc<L>>) -> Rc<L> {
    let layer = layer.get().cloned();
    layer.unwrap_or_else(|| unreachable!("a layer is in place before it asks for anything"))
}

impl Sim {
    #[inline]
    pub(crate) fn processes(&self) -> Rc<dyn ProcessLayer> {
        in_place(&self.core.layers.processes)
    }

    #[inline]
    pub(crate) fn resources(&self) -> Rc<dyn ResourceLayer> {
        in_place(&self.core.layers.resources)
    }

    /// The layer that a watch belongs to, unless it is an agent's.
    #[inline]
    pub(crate) fn watcher(&self, who: Who) -> Option<Rc<dyn Watcher>> {
        match who.kind {
            Who::PROCESSES => Some(self.processes()),
            Who::RESOURCES => Some(self.resources()),
            _ => None,
        }
    }
}
