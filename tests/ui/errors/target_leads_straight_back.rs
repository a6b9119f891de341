use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Idle;
            state Idle { onTimeout(5.0) => Up; }
        }
    }
}

fn main() {}
