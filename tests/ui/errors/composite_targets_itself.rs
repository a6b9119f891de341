use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Idle;
            onTimeout(100.0) { transitionTo(Up); }
            state Idle;
        }
    }
}

fn main() {}
