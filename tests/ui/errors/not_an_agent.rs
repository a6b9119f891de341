use statechart::prelude::*;

pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onEntry { self.wear += 1; }
            onTimeout(cx.exponential(5.0)) => Busy;
        }
        state Busy { onMessage(()) => Idle; }
    }
}

fn main() {
    let _ = (Duty::CHART, Duty::Busy);
}
