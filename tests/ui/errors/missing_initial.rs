use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        state Up {
            state Idle;
            state Busy;
        }
        state Down;
    }
}

fn main() {}
