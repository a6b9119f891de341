//! Makes a resource's capacity follow a schedule, by a process of its own.

use core::panic::Location;

use super::Process;
use super::causes::Reach;
use crate::agent::AgentId;
use crate::model::{Model, time};
use crate::resource::{AgentResource, CapacityRule, Schedule};

impl<W: 'static> Model<W> {
    /// Sets a resource's capacity from now on as a schedule says. Its [`CapacityRule`] decides what
    /// becomes of work in hand when that falls.
    ///
    /// A schedule that repeats always has a next step, so run such a model with `run_until`.
    #[track_caller]
    pub fn schedule_capacity<R: AgentResource>(&mut self, id: AgentId<R>, schedule: Schedule<u32>) {
        if let Err(bad) = schedule.check() {
            self.sim.state.fail(Some(id.raw.slot()).filter(|_| self.live(id).is_some()), bad);
            return;
        }
        self.resource(id).expect_capacity(schedule.values().max().unwrap_or(0));
        let mut step = schedule.step_at(self.now());
        if !self.sim.has_begun() {
            self.resource(id).set_capacity(schedule.value(step));
        }
        let key = self.sim.seeds.next("schedule of capacities", "");
        self.launch((key, Location::caller()), async move |p| {
            let (mut due, mut before) = (p.now(), p.with(|cx| cx.resource(id).capacity()));
            loop {
                let (capacity, mut end) = (schedule.value(step), schedule.start(step.next()));
                let is_break = capacity < core::mem::replace(&mut before, capacity);
                if is_break && p.with(|cx| cx.resource(id).rule()) == CapacityRule::Wait {
                    wind_down(p, id, capacity).await;
                    end = time::snap(end + (p.now() - due), p.now());
                }
                // A step that a late break has wholly overtaken is left out.
                if end > p.now() {
                    p.with(|cx| cx.resource(id).set_capacity(capacity));
                    if end == f64::INFINITY {
                        return;
                    }
                    p.wait(Reach(end)).await;
                }
                step = step.next();
                due = schedule.start(step);
            }
        });
    }
}

/// Takes each unit off as its job ends, until no more than `capacity` are busy.
async fn wind_down<W: 'static, R: AgentResource>(p: &Process<W>, id: AgentId<R>, capacity: u32) {
    loop {
        let (busy, before) = p.with(|cx| (cx.resource(id).busy(), cx.resource(id).capacity()));
        if busy <= capacity {
            return;
        }
        p.with(|cx| cx.resource(id).set_capacity(busy.min(before)));
        // Conditions come before grants, so the unit that is freed is not granted again.
        p.until(move |cx| cx.resource(id).busy() < busy).await;
    }
}
