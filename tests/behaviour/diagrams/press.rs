//! The chart that the README draws.

use statechart::prelude::*;

const ALARM: Signal = Signal::new("alarm");

#[expect(dead_code, reason = "the chart is only drawn")]
pub enum Order {
    Job { minutes: f64 },
    Abort,
}

#[derive(Default)]
pub struct Shop {
    parts: u64,
}

#[derive(Agent, Default)]
#[agent(message = Order, world = Shop)]
pub struct Press {
    minutes: f64,
    wear: u32,
}

statechart! {
    /// A press that works through its mailbox and wears out.
    pub chart Duty for Press {
        initial Up;
        defer(Order::Job { .. });
        ignore(Order::Abort);

        state Up {
            initial Idle;
            onTimeout(cx.exponential(100.0)) => Down;
            onSignal(ALARM) => Down;
            onCondition(self.wear > 1000) => Scrapped;

            state Idle {
                onMessage(Order::Job { minutes }) {
                    self.minutes = minutes;
                    transitionTo(Busy);
                }
            }
            state Busy {
                onEntry { self.wear += 1; }
                onTimeout(self.minutes) {
                    cx.world_mut().parts += 1;
                    transitionTo(Idle);
                }
                onMessage(Order::Abort) => Idle;
            }
        }
        state Down { onTimeout(10.0) => Up; }
        final Scrapped;
    }
}
