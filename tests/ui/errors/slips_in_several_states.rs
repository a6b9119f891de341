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
        initial Idle
        state Idle {
            onEntry() { self.wear += 1; }
            onTimeout(5.0) -> Busy;
            onMessage(Order::Job { minutes }) if minutes > 1.0 => Busy;
        }
        state Busy {
            onTimeout(2.0) => { transitionTo(Idle); }
            onCondition => Idle;
            defer(Order::Abort) => Idle;
        }
        state Down(u32) {
            onTimeout(1.0, 2.0) => Idle;
            onMessage(Order::Abort) => Idle { self.wear = 0; }
            onMessage(Order::Abort, Order::Job { .. }) => Idle;
            onSignal(Signal::new("reset")) => ;
        }
    }
}

fn main() {
    let mut model = Model::new(());
    let press = model.add(Press { wear: 0 }, Duty::CHART);
    assert!(!model.is_in(press, Duty::Down));
}
