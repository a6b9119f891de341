use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onTimeout(5.0) => Scrapped; }
        final Scrapped {
            onEntry { self.wear = 0; }
            onTimeout(1.0) => Idle;
            state Sold;
        }
    }
}

fn main() {}
