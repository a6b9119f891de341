use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        onTimeout(100.0) => Idle;
        onExit { println!("over"); }
        state Idle {
            onCompletion { println!("done"); }
        }
    }
}

fn main() {}
