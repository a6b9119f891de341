//! Crews, whose work and shift clock are two regions of one chart.

use statechart::prelude::*;

use crate::District;
use crate::pump::{Done, Pump};

const SHIFT: f64 = 8.0;
const WAGES_PER_SHIFT: u64 = 560;
const OVERTIME_PER_HOUR: u64 = 120;

#[derive(Clone, Copy)]
pub enum Job {
    Service,
    Repair,
}

impl Job {
    fn hours(self, cx: &Cx<'_, Crew>) -> f64 {
        match self {
            Self::Service => cx.uniform(1.5, 2.5),
            Self::Repair => 2.0 + cx.exponential(3.0),
        }
    }

    fn parts(self) -> u64 {
        match self {
            Self::Service => 450,
            Self::Repair => 1800,
        }
    }
}

#[derive(Agent)]
#[agent(message = (AgentId<Pump>, Job), world = District)]
pub(crate) struct Crew {
    hours_to_shift: f64,
    order: Option<(AgentId<Pump>, Job)>,
}

statechart! {
    /// A crew takes no new job after its shift, and finishes the one in hand as overtime.
    pub(crate) chart Day for Crew {
        initial Employed;
        defer(_);

        parallel Employed {
            state Work {
                initial Idle;

                state Idle {
                    onMessage(order) {
                        self.order = Some(order);
                        transitionTo(Driving);
                    }
                }
                state Driving { onTimeout(cx.uniform(0.5, 1.5)) => OnSite; }
                state OnSite {
                    onTimeout(self.hours_on_site(cx)) {
                        self.finish(cx);
                        transitionTo(Idle);
                    }
                }
            }
            state Clock {
                initial OffShift;

                state OffShift {
                    onEntry { cx.go_off_shift(); }
                    every(1.0) {
                        if !isIn(Idle) { cx.increment(cx.world().cost, OVERTIME_PER_HOUR); }
                    }
                    onTimeout(self.hours_to_shift) => OnShift;
                }
                state OnShift {
                    onEntry {
                        cx.go_on_shift();
                        cx.increment(cx.world().cost, WAGES_PER_SHIFT);
                        self.hours_to_shift = 24.0 - SHIFT;
                    }
                    onTimeout(SHIFT) => OffShift;
                }
            }
        }
    }
}

impl AgentResource for Crew {
    fn on_seize(&mut self, cx: &mut Cx<'_, Self>, request: &Request) {
        if let Some(&order) = request.tag() {
            cx.send(cx.me(), order);
        }
    }
}

impl Crew {
    pub fn starting_at(hour: f64) -> Self {
        Self { hours_to_shift: hour, order: None }
    }

    fn hours_on_site(&self, cx: &Cx<'_, Self>) -> Option<f64> {
        self.order.map(|(_, job)| job.hours(cx))
    }

    fn finish(&mut self, cx: &Cx<'_, Self>) {
        if let Some((pump, job)) = self.order.take() {
            cx.increment(cx.world().cost, job.parts());
            cx.send(pump, Done);
        }
    }
}
