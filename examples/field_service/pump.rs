//! Equipment that ages, fails and is serviced on a schedule.

use statechart::prelude::*;

use crate::crew::{Crew, Job};
use crate::{District, WEEK};

/// A pump that is never serviced typically fails after this long.
const TYPICAL_LIFE: f64 = 20.0 * WEEK;
const LOST_OUTPUT_PER_HOUR: f64 = 60.0;

/// A crew has finished its job.
pub struct Done;

#[derive(Agent)]
#[agent(message = Done, world = District)]
pub(crate) struct Pump {
    crews: Queue<Crew>,
    service_interval: f64,
    /// Hours of running since it was last as good as new, counted week by week.
    age: f64,
    stopped_at: f64,
}

statechart! {
    /// A service makes a pump as good as new. A repair only halves its age.
    pub(crate) chart Life for Pump {
        initial InUse;
        ignore(Done);

        state InUse {
            initial Sound;
            every(WEEK) { self.age += WEEK; }

            state Sound {
                onRate(self.failure_rate()) => Failed;
                onTimeout(self.hours_to_service()) => Booked;
            }
            state Booked {
                initial Overdue;
                seize(self.call(cx.me(), Job::Service)) => Service;

                state Overdue { onRate(self.failure_rate()) => Failed; }
                state Service {
                    onEntry { self.stop(cx); }
                    onMessage(Done) {
                        self.age = 0.0;
                        self.restart(cx);
                        transitionTo(Sound);
                    }
                }
            }
        }
        state Failed {
            initial Waiting;
            onEntry {
                cx.increment(cx.world().failures, 1);
                self.stop(cx);
            }
            seize(self.call(cx.me(), Job::Repair).priority(1)) => Repair;

            state Waiting;
            state Repair {
                onMessage(Done) {
                    cx.tally(cx.world().hours_to_restore, cx.now() - self.stopped_at);
                    self.age /= 2.0;
                    self.restart(cx);
                    transitionTo(InUse);
                }
            }
        }
    }
}

impl Pump {
    pub fn new(crews: Queue<Crew>, service_interval: f64, age: f64) -> Self {
        Self { crews, service_interval, age, stopped_at: 0.0 }
    }

    /// The hazard of a Weibull life with shape 3.
    fn failure_rate(&self) -> f64 {
        let worn = self.age / TYPICAL_LIFE;
        3.0 * worn * worn / TYPICAL_LIFE
    }

    fn hours_to_service(&self) -> f64 {
        (self.service_interval - self.age).max(0.0)
    }

    fn call(&self, me: AgentId<Self>, job: Job) -> Seize<Crew> {
        Seize::new(self.crews, 1).tag((me, job))
    }

    fn stop(&mut self, cx: &Cx<'_, Self>) {
        self.stopped_at = cx.now();
        cx.change_level(cx.world().pumps_stopped, 1.0);
    }

    fn restart(&self, cx: &Cx<'_, Self>) {
        let lost_output = (cx.now() - self.stopped_at) * LOST_OUTPUT_PER_HOUR;
        cx.increment(cx.world().cost, lost_output.round() as u64);
        cx.change_level(cx.world().pumps_stopped, -1.0);
    }
}
