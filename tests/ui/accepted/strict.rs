//! Every form of the language under strict lints. `callers.rs` also compiles this file as a crate
//! of its own, in each edition.

#![forbid(unsafe_code)]
#![deny(missing_docs, warnings, unused, unused_qualifications, rust_2018_idioms)]
#![deny(clippy::pedantic, clippy::nursery)]

use core::time::Duration;

use statechart::prelude::*;

const ALARM: Signal = Signal::new("alarm");

/// A message with data that cannot be copied.
#[derive(Clone)]
pub enum Order {
    /// Work to do.
    Job(String),
    /// A new speed.
    Speed(u32),
}

/// An agent.
#[derive(Agent, Default)]
#[agent(message = Order, world = (u32, f64))]
pub struct Press {
    jobs: Vec<String>,
    speed: u32,
}

statechart! {
    /// A documented chart, of which only one state is documented.
    #[derive(Debug, Default)]
    pub chart Duty for Press {
        initial Idle;
        defer(Order::Job(name) if name.is_empty());
        ignore(Order::Job(_) | Order::Speed(_));
        onSignal(ALARM.at(1)) => Down;

        /// At work.
        parallel Open {
            #[poll]
            onCondition(isIn(Busy) && self.speed > cx.world().0) => Scrapped;
            onRate(cx.world().1) => Down;
            state Work {
                initial Idle;
                state Idle {
                    onMessage(Order::Job(name) if !name.is_empty()) {
                        self.jobs.push(name);
                        transitionTo(Busy);
                    }
                };
                state Busy {
                    #[resume]
                    onTimeout(Duration::from_secs(8)) => Idle;
                    onExit { self.jobs.clear() },
                }
            }
            state Dial {
                onEntry {}
                onTimeout(None) {}
                every(1) { self.speed += 1 }
                onMessage(Order::Speed(speed)) { self.speed = speed }
            }
        }
        state Down {
            onTimeout(Some(2.0)) => deepHistory(Open);
            onSignal(ALARM) { transitionTo(history(Open)) }
            onMessage(Order::Speed(0)) => reenter(Down);
        }
        #[default]
        final Scrapped { onEntry { self.speed = 0; } }

        onCompletion(state) { self.jobs.push(state.to_string()) }
    }
}

statechart! {
    #[allow(dead_code)]
    pub chart Excused for Press {
        initial Only;
        ignore(_);
        state Only { initial Spare; }
        state Spare;
    }
}

statechart! {
    pub chart PartlyExcused for Press {
        initial Only;
        #[allow(unreachable_patterns)]
        state Only { ignore(_); defer(Order::Speed(_)); }
        #[expect(dead_code)]
        final Spare;
        onCompletion {}
    }
}

/// A resource.
#[derive(Agent)]
pub struct Crew;

impl AgentResource for Crew {}

/// An agent that needs the resource.
#[derive(Agent)]
pub struct Pump(pub AgentId<Crew>);

statechart! {
    pub chart Upkeep for Pump {
        initial Down;
        state Down {
            initial Waiting;
            seize(self.0) => Repair;
            state Waiting;
            state Repair { onTimeout(4.0) => Up; }
        }
        state Up { onTimeout(9.0) => Down; }
    }
}

/// Lints about unused items stay quiet for a chart that is only ever run.
#[must_use]
pub const fn private_chart() -> Statechart<Press> {
    statechart! {
        chart Private for Press { initial Only; state Only { defer(_); } }
    }
    Private::CHART
}
