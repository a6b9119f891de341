use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle;
        state CHART;
        state Self;
    }
}

fn main() {}
