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
        initial Open;
        ignore(_);
        parallel Open {
            state Work { onMessage(Order::Abort) {} }
            state Audit { onMessage(Order::Abort) { self.wear += 1; } }
        }
    }
}

fn main() {}
