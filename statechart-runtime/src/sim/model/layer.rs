//! How processes and resources, which this layer knows nothing of, join a run.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::Any;

use super::{Core, Sim};
use crate::chart::{Flow, TriggerId};
use crate::sim::agent::Who;

/// Methods that may run the layer's user code get the boxed [`Sim`], so that they can lend it out.
pub(crate) trait Layer: Any {
    /// Runs an [`Event::Layer`](super::Event::Layer), and says whether it still stood for anything.
    fn run_event(&self, sim: &mut Box<Sim>, index: u32, extra: u32) -> Flow<bool>;
    /// Whether such an event still stands for anything.
    fn keeps(&self, index: u32, extra: u32) -> bool;
    /// An instant's events and conditions are done. Says whether it did anything.
    fn quiet(&self, sim: &mut Box<Sim>) -> Flow<bool>;
    /// A state keeps a [`Claim`](crate::sim::Claim), and its trigger is to fall due on the grant.
    fn hold(&self, claim: u32, who: Who, trigger: TriggerId);
    fn release(&self, core: &Core, claim: u32);
    /// How errors name the code of the layer that is running, if any is.
    fn acting(&self) -> Option<String>;
    fn finish(&self, sim: &mut Box<Sim>);
}
