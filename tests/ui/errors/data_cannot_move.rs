use statechart::prelude::*;

#[derive(Agent)]
#[agent(message = u32)]
pub struct Shop;

statechart! {
    pub chart Order for Shop {
        initial Open(String::new());
        ignore(_);
        state Open(ticket: String) {
            initial Packing;
            onExit { transitionTo(reenter(Ready(move ticket))); }
            state Packing { onMessage(0) => Packed(move ticket); onMessage(n) => Ready(move n); }
            state Packed(label: String) { onMessage(0) => history(Paused); }
        }
        state Paused {
            let reason: String = String::new();
            initial Waiting;
            state Waiting { onMessage(0) => Ready(move reason); }
        }
        state Ready(ticket: String);
    }
}

fn main() {}
