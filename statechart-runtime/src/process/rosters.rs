//! Makes a resource's capacity follow a schedule, by a process of its own.

use alloc::vec::Vec;
use core::future::poll_fn;
use core::ops::Range;
use core::panic::Location;
use core::pin::pin;
use core::task::Poll;

use super::Process;
use super::causes::Reach;
use crate::agent::AgentId;
use crate::model::{Event, Model, ProcessEvent, time};
use crate::resource::{AgentResource, CapacityRule, Schedule, Step};

impl<W: 'static> Model<W> {
    /// Sets a resource's capacity from now on as a schedule says. Its [`CapacityRule`] decides what
    /// becomes of work in hand when that falls. It replaces any earlier schedule.
    ///
    /// A schedule that repeats always has a next step, so run such a model with `run_until`.
    #[track_caller]
    pub fn schedule_capacity<R: AgentResource>(&mut self, id: AgentId<R>, schedule: Schedule<u32>) {
        if let Err(bad) = schedule.check() {
            self.sim.state.fail(Some(id.raw.slot()).filter(|_| self.live(id).is_some()), bad);
            return;
        }
        let largest = schedule.values().max().unwrap_or(0);
        self.resource(id).restaff(|server| server.expect(largest));
        let step = schedule.step_at(self.now());
        if !self.sim.has_begun() {
            self.resource(id).set_capacity(schedule.value(step));
        }
        let key = self.sim.seeds.next("schedule of capacities", "");
        self.launch((key, Location::caller()), async move |p| {
            let (own, mut earlier) = (Some(p.handle.task.id), None);
            p.with(|cx| {
                cx.resource(id).restaff(|it| earlier = core::mem::replace(&mut it.roster, own))
            });
            if let Some(earlier) = earlier {
                let agenda = &p.handle.executor.borrow_model().state.agenda;
                agenda.enqueue_first(Event::Process(ProcessEvent::Start(earlier)));
            }
            let mut following = pin!(follow(p, id, &schedule, step));
            let is_in_charge = || p.with(|cx| cx.resource(id).read(|it| it.roster)) == own;
            poll_fn(|context| match is_in_charge() {
                true => following.as_mut().poll(context),
                false => Poll::Ready(()),
            })
            .await
        });
    }
}

async fn follow<W: 'static, R: AgentResource>(
    p: &Process<W>,
    id: AgentId<R>,
    schedule: &Schedule<u32>,
    mut step: Step,
) {
    let (mut breaks, mut before, mut busy_since_cut) = (LateBreaks::default(), u32::MAX, 0_u32);
    loop {
        let (now, mut is_step) = (p.now(), before == u32::MAX);
        while schedule.start(step.next()) <= now {
            (step, is_step) = (step.next(), true);
        }
        let scheduled = schedule.value(step);
        p.with(|cx| {
            let resource = cx.resource(id);
            breaks.begin(busy_since_cut.saturating_sub(resource.read(|it| it.busy_since_cut)), now);
            let capacity = scheduled.saturating_sub(breaks.absent(scheduled, now));
            let late = resource.busy().min(resource.capacity()).saturating_sub(capacity);
            if scheduled < before && late > 0 && resource.rule() == CapacityRule::Wait {
                breaks.owe(scheduled..scheduled.saturating_add(late), schedule, step, now);
                breaks.limit_owed(resource.busy());
                resource.restaff(|server| server.note_cut(now));
            }
            resource.restaff(|server| server.follow_schedule(capacity, is_step));
            (before, busy_since_cut) = (scheduled, resource.read(|it| it.busy_since_cut));
        });
        let next =
            breaks.taken.iter().map(|one| one.time).fold(schedule.start(step.next()), f64::min);
        if !breaks.owed.is_empty() && busy_since_cut > 0 {
            // Conditions come before grants, so a unit that is freed is not granted again.
            let is_freed =
                p.until(move |cx| cx.resource(id).read(|it| it.busy_since_cut) < busy_since_cut);
            p.race(p.wait(Reach(next)), is_freed).await;
        } else if next < f64::INFINITY {
            (breaks.owed, busy_since_cut) = (Vec::new(), 0);
            p.with(|cx| cx.resource(id).restaff(|server| server.busy_since_cut = 0));
            p.wait(Reach(next)).await;
        } else {
            return p.with(|cx| {
                cx.resource(id).restaff(|server| {
                    (server.roster, server.busy_since_cut) = (None, 0);
                    server.expect(scheduled);
                })
            });
        }
    }
}

/// The breaks of units that were busy when they fell due, under [`CapacityRule::Wait`].
///
/// Units are numbered, and a capacity of n stands for those below n. So a unit's break lasts until
/// the schedule next has a capacity above its number.
#[derive(Default)]
struct LateBreaks {
    /// Each with its length. The last is the next to be taken.
    owed: Vec<Break>,
    /// Each with its end.
    taken: Vec<Break>,
}

struct Break {
    units: Range<u32>,
    time: f64,
}

impl LateBreaks {
    /// These units are due for a break with this step.
    fn owe(&mut self, mut units: Range<u32>, schedule: &Schedule<u32>, mut step: Step, now: f64) {
        for _ in schedule.values() {
            step = step.next();
            let (back, start) = (schedule.value(step).min(units.end), schedule.start(step));
            if back > units.start {
                self.owed.push(Break { units: units.start..back, time: start - now });
                units.start = back;
            }
            if units.is_empty() {
                break;
            }
        }
        self.owed.push(Break { units, time: f64::INFINITY });
    }

    /// Keeps the latest breaks, one for each busy unit.
    fn limit_owed(&mut self, mut busy: u32) {
        for Break { units, .. } in self.owed.iter_mut().rev() {
            let count = busy.min(units.end - units.start);
            (busy, units.end) = (busy - count, units.start + count);
        }
        self.owed.retain(|one| !one.units.is_empty());
    }

    /// This many units have ended their jobs.
    fn begin(&mut self, mut count: u32, now: f64) {
        while let Some(Break { units, time }) = self.owed.last_mut().filter(|_| count > 0) {
            let first = units.end - count.min(units.end - units.start);
            let (going, end) = (first..units.end, time::snap(now + *time, now));
            (count, units.end) = (count - (going.end - first), first);
            self.taken.extend(end.is_finite().then_some(Break { units: going, time: end }));
            self.owed.pop_if(|last| last.units.is_empty());
        }
    }

    /// How many of the scheduled units are on a break.
    fn absent(&mut self, scheduled: u32, now: f64) -> u32 {
        self.taken.retain(|one| one.time > now);
        let each = self
            .taken
            .iter()
            .map(|one| one.units.end.min(scheduled).saturating_sub(one.units.start));
        each.fold(0, u32::saturating_add)
    }
}
