use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Open;
        parallel Open {
            state Work {
                initial Idle;
                state Idle;
                state Busy;
            }
            state Clock { every(8.0) => Busy; }
        }
    }
}

fn main() {}
