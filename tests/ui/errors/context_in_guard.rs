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
        initial Idle;
        ignore(_);
        state Idle { onMessage(Order::Abort if cx.now() > 8.0) => Off; }
        state Off;
    }
}

fn main() {}
