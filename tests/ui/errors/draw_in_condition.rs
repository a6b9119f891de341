use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onCondition(cx.chance(0.1)) => Off; }
        state Off { onRate(cx.uniform(1.0, 2.0)) => Idle; }
    }
}

fn main() {}
