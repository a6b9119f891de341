use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onTimeout("5 min") => Busy; }
        state Busy;
    }
}

fn main() {}
