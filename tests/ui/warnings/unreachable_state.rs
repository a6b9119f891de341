use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onTimeout(5.0) => Busy; }
        state Busy { onTimeout(2.0) => Idle; }
        state Down {
            initial Waiting;
            state Waiting { onTimeout(1.0) => Idle; }
        }
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
