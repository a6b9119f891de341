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
            defer(_);
            onMessage(Order::Abort) => Off;
        }
        final Off;
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
