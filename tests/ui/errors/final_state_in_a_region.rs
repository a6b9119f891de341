use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Open;
        parallel Open {
            state Work {
                initial Busy;
                state Busy { onTimeout(1.0) => Finished; }
                final Finished;
            }
            state Clock;
        }
    }
}

fn main() {}
