//! The chart that the manual draws.

use statechart::prelude::*;

const DOOR: Signal = Signal::new("door");

#[derive(Agent)]
pub struct Washer;

statechart! {
    pub chart Cycle for Washer {
        initial Running;

        state Running {
            initial Wash;
            onSignal(DOOR) => Paused;
            onTimeout(60.0) => Done;

            state Wash { onTimeout(10.0) => Rinse; }
            state Rinse { onTimeout(5.0) => Wash; }
        }
        state Paused { onSignal(DOOR) => history(Running); }
        final Done;
    }
}
