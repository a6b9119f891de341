use statechart::prelude::*;

#[derive(Agent)]
struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle;
    }
}

fn main() {}
