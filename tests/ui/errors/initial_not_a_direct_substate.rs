use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Pressing;
            state Busy {
                initial Down;
                state Pressing;
            }
        }
        state Down;
    }
}

fn main() {}
