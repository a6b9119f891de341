use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onEntry { self.wear = 0.5; }
            onExit { self.wear + 1 }
            onTimeout(1.0) { self.wear = isIn(Idle) && self.wear > 0; }
        }
    }
}

fn main() {}
