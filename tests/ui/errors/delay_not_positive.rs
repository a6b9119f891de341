use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onTimeout(0.0) => Busy;
            every(0) { self.wear += 1; }
        }
        state Busy {
            onTimeout(-2) => Idle;
            onRate(-0.5) => Idle;
            onRate(0.0) => Idle;
        }
    }
}

fn main() {}
