use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            on_entry { self.wear += 1; }
            onentry { self.wear += 1; }
            onTimout(5.0) => Busy;
        }
        stat Busy {
            after(2.0) => renter(Busy);
        }
    }
}

fn main() {}
