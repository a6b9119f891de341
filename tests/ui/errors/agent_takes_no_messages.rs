use statechart::prelude::*;

pub enum Order {
    Start,
    Abort,
}

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle { onMessage(Order::Start) => Busy; }
        state Busy { onMessage(Order::Abort) => Idle; }
    }
}

fn main() {
    let _ = Duty::CHART;
}
