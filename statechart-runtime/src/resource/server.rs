//! One resource: its units, its shift, its hooks, and the running totals that statistics read.

use alloc::boxed::Box;
use core::cell::Cell;

use super::activity::{Activity, Subject, report};
use super::breaks::LateBreaks;
use super::order::Rank;
use super::request::{AgentResource, Request};
use super::roster::Roster;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::random::Stream;
use crate::agent::{Cx, View};
use crate::conditions::Source;
use crate::model::{AgentBorrow, ModelState, Simulation};

/// What becomes of work in hand when a resource's capacity falls below its busy units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CapacityRule {
    /// The work finishes off shift, and so shortens the break.
    #[default]
    Finish,
    /// The work finishes on shift. Each unit starts its break then, which keeps its length.
    Wait,
    /// Holders that are not protected are pre-empted, the lowest first.
    Preempt,
}

pub(crate) struct Server {
    pub agent: RawAgentId,
    pub(super) capacity: u32,
    /// The most that its capacity has been, or is scheduled to be.
    pub(super) largest: u32,
    /// The same, or once a schedule has taken its last step, the most since then.
    pub(super) expected: u32,
    pub(super) roster: Option<Box<Roster>>,
    pub(super) is_off_shift: bool,
    pub(super) rule: CapacityRule,
    /// Its capacity less the units on a late break, or 0 while it is off shift.
    pub(super) staffed: u32,
    pub(super) busy: u32,
    /// The units that it could grant now.
    pub(super) free: u32,
    /// It cannot or will not serve any request before this rank.
    pub(super) search_from: Rank,
    pub(super) hooks: Hooks,
    /// A condition has read its units or its shift, or it is traced.
    is_read: Cell<bool>,
    is_traced: bool,
    pub(super) usage: ServerUsage,
    /// The times up to which `usage.worked` and `usage.staffed` have been summed.
    worked_until: f64,
    staffed_until: f64,
}

/// Time-weighted totals, in units times time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ServerUsage {
    /// The capacity, while on shift.
    pub staffed: f64,
    /// The busy units, on shift and then off shift.
    pub worked: [f64; 2],
    /// Requests that have given their units back.
    pub served: u64,
    pub preempted: u64,
}

impl Server {
    pub(super) fn new(agent: RawAgentId, capacity: u32, hooks: Hooks, now: f64) -> Self {
        Self {
            agent,
            capacity,
            largest: capacity,
            expected: capacity,
            roster: None,
            rule: CapacityRule::default(),
            staffed: capacity,
            is_traced: false,
            busy: 0,
            free: capacity,
            is_off_shift: false,
            search_from: Rank::FRONT,
            hooks,
            is_read: Cell::new(false),
            usage: ServerUsage::default(),
            worked_until: now,
            staffed_until: now,
        }
    }

    /// Has the condition that is being evaluated tested again when this resource changes.
    pub(super) fn note_read(&self, state: &ModelState) {
        self.is_read.set(true);
        state.reads.note(Source::Resource(self.agent.slot()));
    }

    #[inline]
    pub(super) fn has_no_followers(&self) -> bool {
        !self.is_read.get()
            && !self.owes_breaks()
            && self.hooks.on_seize.is_none()
            && self.hooks.on_release.is_none()
    }

    #[inline(always)]
    pub(super) fn notify_readers(&self, state: &ModelState) {
        if self.is_read.get() {
            self.tell_readers(state);
        }
    }

    #[inline(never)]
    fn tell_readers(&self, state: &ModelState) {
        self.is_read.set(self.is_traced);
        state.note_change(Source::Resource(self.agent.slot()));
        if self.is_traced {
            for (what, units) in [("busy", self.busy), ("capacity", self.staffed)] {
                report(state, Activity::Quantity(Subject::Agent(self.agent), what, units.into()));
            }
        }
    }

    pub(super) fn trace(&mut self, state: &ModelState) {
        self.is_traced = true;
        self.tell_readers(state);
    }

    /// The busy units beyond what is staffed.
    pub(super) fn excess(&self) -> u32 {
        self.busy.saturating_sub(self.staffed)
    }

    #[inline(always)]
    pub(super) fn allocate(&mut self, units: u32) {
        (self.busy, self.free) = (self.busy + units, self.free.saturating_sub(units));
    }

    #[inline(always)]
    pub(super) fn release(&mut self, units: u32) {
        self.busy -= units;
        self.free = self.staffed.saturating_sub(self.busy);
    }

    #[inline]
    pub(super) fn owes_breaks(&self) -> bool {
        self.roster.as_ref().is_some_and(|roster| roster.breaks.is_any_owed())
    }

    pub(super) fn breaks(&mut self) -> &mut LateBreaks {
        &mut self.roster.get_or_insert_default().breaks
    }

    fn on_shift(&self) -> u32 {
        if self.is_off_shift { 0 } else { self.capacity }
    }

    /// Its capacity is going to be at most this. A request of a size that it has had is no error.
    pub(super) fn expect(&mut self, capacity: u32) {
        (self.largest, self.expected) = (self.largest.max(capacity), capacity);
    }

    /// Changes its capacity, shift, rule or breaks.
    pub(super) fn restaff(&mut self, state: &ModelState, change: impl FnOnce(&mut Self)) {
        let (now, before) = (state.now(), self.on_shift());
        self.set_usage(now, self.usage_at(now));
        change(self);
        self.expect(self.expected.max(self.capacity));
        let (after, staffed, busy) = (self.on_shift(), self.staffed, self.busy);
        self.staffed = if self.rule == CapacityRule::Wait {
            self.breaks().follow((before, after), staffed, busy, now)
        } else {
            self.roster.iter_mut().for_each(|roster| roster.breaks = LateBreaks::default());
            after
        };
        self.free = self.staffed.saturating_sub(busy);
        self.roster.iter_mut().for_each(|roster| roster.set_alarm(state, self.agent.slot()));
    }

    #[inline]
    pub(super) fn count_work(&mut self, now: f64) {
        let time = now - core::mem::replace(&mut self.worked_until, now);
        if self.busy <= self.staffed {
            self.usage.worked[0] += f64::from(self.busy) * time;
        } else {
            self.usage = self.after_work(time);
        }
    }

    /// Its totals after so much more of the work in hand.
    #[inline(never)]
    fn after_work(&self, time: f64) -> ServerUsage {
        let (mut usage, excess) = (self.usage, f64::from(self.excess()) * time);
        usage.worked[0] += f64::from(self.busy.min(self.staffed)) * time;
        if self.rule == CapacityRule::Wait {
            usage.worked[0] += excess;
            usage.staffed += excess;
        } else {
            usage.worked[1] += excess;
        }
        usage
    }

    /// The totals up to `now`. Reading them must not change how later ones are rounded.
    pub fn usage_at(&self, now: f64) -> ServerUsage {
        let mut usage = self.after_work(now - self.worked_until);
        usage.staffed += f64::from(self.staffed) * (now - self.staffed_until);
        usage
    }

    pub(super) fn set_usage(&mut self, now: f64, usage: ServerUsage) {
        (self.usage, self.worked_until, self.staffed_until) = (usage, now, now);
    }
}

pub(super) type Hook<T> = Option<fn(&mut Simulation, AgentSlot, &Request) -> T>;

/// The members of a queue are of one type, so the queue has this hook for them all.
pub(super) type ShouldGrant = Hook<bool>;

/// The methods of an [`AgentResource`]. Each becomes `None` once a call has shown it to be the default.
pub(super) struct Hooks {
    pub on_seize: Hook<()>,
    pub on_release: Hook<()>,
}

impl Hooks {
    pub fn of<R: AgentResource>() -> Self {
        Self {
            on_seize: Some(|sim, slot, request| {
                act::<R>(sim, slot, "on_seize", |agent, cx| agent.on_seize(cx, request))
            }),
            on_release: Some(|sim, slot, request| {
                act::<R>(sim, slot, "on_release", |agent, cx| agent.on_release(cx, request))
            }),
        }
    }

    pub fn should_grant<R: AgentResource>() -> ShouldGrant {
        Some(|sim, slot, request| {
            look_at(sim, slot, |agent: &R, cx| agent.should_grant(cx, request))
        })
    }
}

/// Runs code that reads a resource's agent, as a condition does.
pub(super) fn look_at<R: AgentResource, T>(
    sim: &mut Simulation,
    slot: AgentSlot,
    read: impl FnOnce(&R, &View<'_, R>) -> T,
) -> T {
    sim.state.reads.note(Source::Agent(slot));
    if R::HAS_CELLS {
        sim.state.reads.note_cells(core::any::type_name::<R>());
    }
    let (mut borrow, no_draws) = (AgentBorrow::<R>::new(sim, slot), Stream::unused());
    let (agent, cx) = borrow.split(&no_draws, None);
    read(agent, &cx.into_view(Some(agent)))
}

/// Runs a hook with a random stream of its own, as a block of a chart has.
fn act<R: AgentResource>(
    sim: &mut Simulation,
    slot: AgentSlot,
    name: &str,
    hook: impl FnOnce(&mut R, &mut Cx<'_, R>),
) {
    let (agents, key) = (&sim.state.agents, crate::agent::code::stream_key(name));
    let stream = agents.row(slot).key().stream(key, agents.count_further_run(slot, key));
    let mut borrow = AgentBorrow::<R>::new(sim, slot);
    let (agent, mut cx) = borrow.split(&stream, None);
    hook(agent, &mut cx);
}
