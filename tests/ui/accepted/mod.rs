//! Charts that must compile without a warning, and then do what they say.

#![deny(warnings, clippy::pedantic)]

mod blocks;
#[cfg(feature = "process")]
mod grants;
mod patterns;
mod places;
mod strict;
mod tables;

use statechart::Chart;
use statechart::prelude::*;

fn started<C: Chart<Agent: Agent<World: Default>>>(agent: C::Agent) -> Machine<C> {
    let mut machine = Machine::with_world(agent, Default::default());
    machine.start().unwrap();
    machine
}
