use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onCondition({ self.wear += 1; self.wear > 3 }) => Busy; }
        state Busy;
    }
}

fn main() {}
