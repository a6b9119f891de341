use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onEntry { self. }
            onTimeout(5.0) => Busy;
        }
        state Busy { onCondition(self.wear >) => Idle; }
    }
}

fn main() {
    let _ = (Duty::CHART, Duty::Busy);
}
