use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial idle;
        state Idle {
            onCondition(isIn(Maintenance)) => Duty;
            onEntry {
                let next = Duty::Busy;
                transitionTo(next);
            }
        }
        state Busy;
    }
}

fn main() {}
