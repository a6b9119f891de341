use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial On;
        parallel On {
            every(5.0) => Lamp;
            state Lamp;
            state Fan;
        }
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
