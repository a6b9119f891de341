use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Open;
        parallel Open {
            state Work;
        }
    }
}

fn main() {}
