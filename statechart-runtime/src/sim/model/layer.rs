//! How processes and resources, which this layer knows nothing of, join a run.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::Any;

use super::{Core, Sim};
use crate::chart::{Flow, TriggerId};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

/// Methods that may run the layer's user code get the boxed [`Sim`], so that they can lend it out.
/// A `key` is a number that the layer gave when it asked to be called.
pub(crate) trait Layer: Any {
    /// Runs an [`Event::Layer`](super::Event::Layer), and moves the clock if it stands for anything.
    fn run_event(&self, sim: &mut Box<Sim>, entry: &Entry) -> Flow;
    /// Whether such an event still stands for anything.
    fn keeps(&self, entry: &Entry) -> bool;
    fn launch(&self, sim: &mut Box<Sim>, key: u32) -> Flow;
    fn note_release(&self, sim: &mut Box<Sim>, key: u32) -> Flow;
    /// A signal reaches a listener that is [`Who::in_layer`]. `fired` is the ticket of the broadcast.
    fn receive_signal(&self, sim: &mut Box<Sim>, key: u32, fired: u64) -> Flow;
    /// A message has been delivered to an agent that is flagged [`AWAITED`](super::AWAITED).
    fn note_mail(&self, sim: &mut Box<Sim>, who: Who) -> Flow;
    /// Tests a condition that is [`Who::in_layer`].
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool>;
    /// That condition holds at its turn, and is to be disarmed.
    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow;
    /// Ends the run, because that condition has changed unnoticed.
    fn report_missed(&self, core: &Core, key: u32);
    /// An instant's events and conditions are done. Says whether it did anything, and asks for
    /// quiet again if it has more to do.
    fn quiet(&self, sim: &mut Box<Sim>) -> Flow<bool>;
    /// The calendar has run empty.
    fn run_dry(&self, sim: &Sim) -> Flow;
    /// A state keeps a [`Claim`](crate::sim::Claim), and its trigger is to fall due on the grant.
    fn hold(&self, claim: u32, who: Who, trigger: TriggerId);
    fn release(&self, core: &Core, claim: u32);
    /// How errors name the code of the layer that is running, if any is.
    fn acting(&self) -> Option<String>;
    /// Drops every process.
    fn finish(&self, sim: &mut Box<Sim>);
}
