use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        initial Busy;
        state Idle;
        state Busy;
    }
}

fn main() {}
