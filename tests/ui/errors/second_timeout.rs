use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onTimeout(5.0) => Busy;
            onTimeout(60.0) => Off;
        }
        state Busy;
        state Off;
    }
}

fn main() {}
