use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onSignal("alarm") => Busy;
            onRate(self.wear) => Busy;
        }
        state Busy;
    }
}

fn main() {}
