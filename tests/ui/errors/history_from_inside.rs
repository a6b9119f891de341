use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Busy;
            state Busy { onTimeout(9.0) => Paused; }
            state Paused { onTimeout(1.0) => deepHistory(Up); }
        }
    }
}

fn main() {}
