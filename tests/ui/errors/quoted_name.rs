use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial "Idle";
        state("Idle") {
            onTimeout(5.0) { transitionTo("Busy"); }
        }
        state Busy { onTimeout(2.0) => Duty::Idle; }
    }
}

fn main() {}
