use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up { onTimeout(9.0) => Down; }
        state Down { onTimeout(1.0) => history(Up); }
    }
}

fn main() {}
