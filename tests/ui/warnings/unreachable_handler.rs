use statechart::prelude::*;

pub struct Abort;

#[derive(Agent)]
#[agent(message = Abort)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Idle;
            onMessage(Abort) => Off;
            state Idle { ignore(_); onTimeout(1.0) => Busy; }
            state Busy { ignore(_); }
        }
        final Off;
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
