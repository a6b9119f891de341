use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Pres {
        initial Idle;
        state Idle { onTimeout(cx.exponential(5.0)) => reenter(Idle); }
    }
}

fn main() {
    let _ = Duty::CHART;
}
