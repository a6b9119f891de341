//! A model's clock, and the count of steps since it last moved.

use core::cell::{Cell, RefCell};

use super::Core;
use crate::chart::{Flow, Halt};
use crate::sim::agent::Who;
use crate::sim::step_limit::{StepLimit, UNCHECKED_STEPS};

#[derive(Default)]
pub(crate) struct Clock {
    now: Cell<f64>,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    pub limit: RefCell<StepLimit>,
}

impl Clock {
    #[inline(always)]
    pub fn set(&self, time: f64) {
        self.now.set(time);
        self.steps.set(0);
        self.next_check.set(UNCHECKED_STEPS);
    }
}

impl Core {
    #[inline(always)]
    pub fn now(&self) -> f64 {
        self.clock.now.get()
    }

    /// Moves the clock to an event that has turned out to stand for something.
    #[inline(always)]
    pub fn reach(&self, time: f64) {
        if time > self.now() {
            self.clock.set(time);
        }
    }

    #[inline(always)]
    pub fn begin_step(&self, who: Who, time: f64) -> Flow {
        self.reach(time);
        self.count_step(who)
    }

    /// Counts a step of `who` against the instant's limit.
    #[inline(always)]
    pub fn count_step(&self, who: Who) -> Flow {
        let taken = self.clock.steps.get();
        self.clock.steps.set(taken + 1);
        if taken < self.clock.next_check.get() { Ok(()) } else { self.check_steps(who, taken) }
    }

    #[cold]
    fn check_steps(&self, who: Who, taken: u64) -> Flow {
        let agent = Some(who).filter(|&who| who.is_agent());
        let states = agent.and_then(|who| Some((self.layout(who)?, self.tips(who))));
        let size = self.live_agents + self.calendar.borrow().len();
        let checked = self.clock.limit.borrow_mut().check(taken, size, states);
        checked.map(|next| self.clock.next_check.set(next)).map_err(|kind| {
            self.fail(agent.unwrap_or(Who::NOBODY), kind);
            Halt
        })
    }
}
