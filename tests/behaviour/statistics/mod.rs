//! The statistics of one run, with values worked out by hand.

mod agents;
mod distributions;
mod measures;
#[cfg(feature = "process")]
mod resources;
mod samples;

use statechart::prelude::*;

enum Order {
    Job(f64),
    Noise,
    Scrap,
}

#[derive(Agent, Default)]
#[agent(message = Order)]
struct Press {
    minutes: f64,
}

statechart! {
    chart Duty for Press {
        initial Up;
        defer(Order::Job(_));
        ignore(Order::Noise);
        onMessage(Order::Scrap) => Scrapped;

        state Up {
            initial Idle;
            state Idle {
                onMessage(Order::Job(minutes)) {
                    self.minutes = minutes;
                    transitionTo(Busy);
                }
            }
            state Busy { onTimeout(self.minutes) => Idle; }
        }
        final Scrapped;
    }
}

statechart! {
    chart Storage for Press {
        initial Stored;
        defer(_);
        state Stored;
    }
}

fn send_at(model: &mut Model<()>, time: f64, press: AgentId<Press>, order: Order) {
    model.schedule(time, move |cx| cx.send(press, order));
}

#[track_caller]
fn assert_values(model: &Model<()>, expected: &[(&str, f64)]) {
    let statistics = model.statistics().unwrap();
    for &(name, value) in expected {
        assert_eq!(statistics.value(name), Some(value), "{name}");
    }
}

#[track_caller]
fn assert_absent(model: &Model<()>, name: &str) {
    assert_eq!(model.statistics().unwrap().get(name).unwrap().value, None);
}
