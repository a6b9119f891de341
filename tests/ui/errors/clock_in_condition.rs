use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onCondition(cx.now() >= 8.0) => Off; }
        state Off { onRate(cx.now() / 10.0) => Idle; }
    }
}

fn main() {}
