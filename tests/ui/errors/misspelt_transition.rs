use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onTimeout(5.0) { transition_to(Busy); } }
        state Busy;
    }
}

fn main() {}
