use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onTimeout(1.0) => Done; }
        final Done;
        onCompletion { println!("done"); }
        onCompletion(state) { println!("{state}"); }
    }
}

fn main() {}
