use statechart::prelude::*;

#[derive(Agent)]
#[agent(message = &[u8])]
struct Receiver;

statechart! {
    chart Framing for Receiver {
        initial Busy;
        state Busy { defer(_); }
    }
}

fn main() {}
