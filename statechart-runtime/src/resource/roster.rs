//! How a resource's staffing changes by itself: at the steps of a schedule, and as late breaks end.

use super::alarm::Alarm;
use super::breaks::LateBreaks;
use super::grants::Resources;
use super::request::AgentResource;
use super::schedule::{Schedule, Step};
use super::server::Server;
use crate::agent::AgentId;
use crate::agent::id::AgentSlot;
use crate::calendar::Entry;
use crate::model::{Model, ModelState, Notice};

/// Only a resource with a schedule, or with [`CapacityRule::Wait`](super::CapacityRule), has one.
#[derive(Default)]
pub(super) struct Roster {
    /// With the step that it is at, for as long as another is to come.
    schedule: Option<(Schedule<u32>, Step)>,
    pub breaks: LateBreaks,
    alarm: Alarm,
}

impl<W: 'static> Model<W> {
    /// Sets a resource's capacity from now on as a schedule says. Its
    /// [`CapacityRule`](super::CapacityRule) decides what becomes of work in hand when that falls.
    /// It replaces any earlier schedule.
    ///
    /// A schedule that repeats always has a next step, so run such a model with `run_until`.
    pub fn schedule_capacity<R: AgentResource>(&mut self, id: AgentId<R>, schedule: Schedule<u32>) {
        if let Err(bad) = schedule.check() {
            self.sim.state.fail(Some(id.raw.slot()).filter(|_| self.live(id).is_some()), bad);
            return;
        }
        self.resource(id).restaff(|server| {
            server.expect(schedule.values().max().unwrap_or(0));
            server.follow(schedule, self.now());
        });
    }
}

impl Server {
    /// Takes the capacity that a schedule has now.
    fn follow(&mut self, schedule: Schedule<u32>, now: f64) {
        let step = schedule.step_at(now);
        self.capacity = schedule.value(step);
        let has_more = schedule.start(step.next()).is_finite();
        if !has_more {
            self.expect(self.capacity);
        }
        self.roster.get_or_insert_default().schedule = has_more.then_some((schedule, step));
    }
}

impl Roster {
    fn next_step(&self) -> Option<f64> {
        self.schedule.as_ref().map(|(schedule, step)| schedule.start(step.next()))
    }

    pub fn set_alarm(&mut self, state: &ModelState, slot: AgentSlot) {
        let due = self.next_step().into_iter().chain(self.breaks.ends()).reduce(f64::min);
        self.alarm.set(&state.agenda, due, Notice::Restaff(slot));
    }
}

impl Resources {
    pub fn is_roster_alarm(&self, slot: AgentSlot, entry: &Entry) -> bool {
        let table = self.table.borrow();
        let id = table.server_id(slot);
        let server = &table.queue(id.queue).servers[id.member.index()];
        server.roster.as_ref().is_some_and(|roster| roster.alarm.is(entry))
    }

    pub fn sound_roster_alarm(&self, state: &ModelState, slot: AgentSlot, entry: &Entry) {
        if !self.is_roster_alarm(slot, entry) {
            return state.agenda.count_stale(-1);
        }
        state.agenda.advance_to(entry.time);
        let mut table = self.table.borrow_mut();
        let id = table.server_id(slot);
        table.restaff(state, id, |server| {
            let roster = server.roster.get_or_insert_default();
            roster.alarm.clear_if_due(entry.time);
            let is_step = roster.next_step() == Some(entry.time);
            if let Some((schedule, _)) = roster.schedule.take_if(|_| is_step) {
                server.follow(schedule, entry.time);
            }
        });
    }
}
