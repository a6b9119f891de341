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
        state Idle {
            onMessage(Some(Order::Abort)) { self.wear = 0; }
            ignore(Order::Job { .. });
        }
    }
}

fn main() {}
