use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Open;
        parallel Open {
            initial Work;
            state Work;
            state Clock;
        }
    }
}

fn main() {}
