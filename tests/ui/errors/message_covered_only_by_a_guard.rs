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
        state Idle {
            onMessage(Order::Job { minutes } if minutes > 0.0) => Done;
            ignore(Order::Abort);
        }
        final Done;
    }
}

fn main() {}
