use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            initial Busy;
            onTimeout(5.0) => Busy;
        }
        state Busy;
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
