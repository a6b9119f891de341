use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onTimeout(5.0) { transitionTo(if self.wear > 9 { Down } else { Busy }); }
            onCondition(isIn(Busy | Down)) {}
        }
        state Busy;
        state Down;
    }
}

fn main() {}
