use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onCondition(self.wear > 100) => Off;
            onCondition(self.wear > 10) => Busy;
        }
        state Busy;
        state Off;
    }
}

fn main() {}
