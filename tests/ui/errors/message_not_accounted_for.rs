use statechart::prelude::*;

pub enum Order {
    Job { minutes: f64 },
    Abort,
}

#[derive(Agent)]
#[agent(message = Order)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        defer(Order::Job { .. });
        state Up {
            initial Idle;
            state Idle { onMessage(Order::Job { .. }) => Busy; }
            state Busy { onMessage(Order::Abort) => Idle; }
        }
    }
}

fn main() {}
