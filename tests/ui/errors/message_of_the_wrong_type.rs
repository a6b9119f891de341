use statechart::prelude::*;

struct Order;

#[derive(Agent)]
#[agent(message = Order)]
struct Press;

statechart! {
    chart Duty for Press {
        initial Idle;
        ignore(_);
        state Idle { onEntry { cx.send(cx.me(), "start"); } }
    }
}

fn main() {}
