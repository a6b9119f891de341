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
            transitionTo(Done);
            onCondition({ transitionTo(Done); true }) {}
            onTimeout({ transitionTo(Done); 1.0 }) {}
            onMessage(Order::Abort if { transitionTo(Done); true }) {}
        }
        final Done;
        ignore(_);
        onCompletion { transitionTo(Idle); }
    }
}

fn main() {}
