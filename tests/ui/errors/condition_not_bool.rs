use statechart::prelude::*;

pub enum Order {
    Job { minutes: f64 },
    Abort,
}

#[derive(Agent)]
#[agent(message = Order)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        ignore(_);
        state Idle {
            onCondition(self.wear) => Busy;
            onMessage(Order::Job { minutes } if minutes) => Busy;
        }
        state Busy;
    }
}

fn main() {}
