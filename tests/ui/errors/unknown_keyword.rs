use std::time::Duration;

use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            meanwhile(Duration::from_secs(1)) { self.wear += 1; }
            let speed = 3;
        }
        pub state Busy;
        Down { onTimeout(1.0) => Idle; }
    }
}

fn main() {}
