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
            onMessage(Order::Job { minutes } if self.wear > 3) { self.wear = 0; }
            onMessage(Order::Job { minutes }) => Busy;
        }
        state Busy;
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
