use statechart::prelude::*;

#[derive(Clone)]
pub enum Order {
    Job { minutes: f64 },
    Abort,
}

#[derive(Agent)]
#[agent(message = Order)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Open;
        parallel Open {
            state Work {
                initial Idle;
                defer(Order::Job { .. });
                state Idle { onMessage(Order::Job { .. }) => Busy; }
                state Busy { onMessage(Order::Abort) => Idle; }
            }
            state Guard {
                initial Armed;
                state Armed { onMessage(Order::Abort) => Tripped; }
                state Tripped;
            }
            state Clock { every(8.0) {} }
        }
    }
}

fn main() {}
