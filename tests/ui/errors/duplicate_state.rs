use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Waiting;
            state Waiting;
        }
        state Down {
            initial Waiting;
            state Waiting;
        }
    }
}

fn main() {}
