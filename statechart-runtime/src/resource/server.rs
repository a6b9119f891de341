//! One resource: its units, its shift, its hooks, and the running totals that statistics read.

use core::cell::Cell;

use super::order::Rank;
use super::request::{AgentResource, Request};
use crate::agent::Cx;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::random::Stream;
use crate::conditions::Source;
use crate::model::{AgentBorrow, ModelState, Simulation};

pub(crate) struct Server {
    pub agent: RawAgentId,
    pub(super) capacity: u32,
    pub(super) busy: u32,
    /// The units that it could grant now, so none while it is off shift.
    pub(super) free: u32,
    pub(super) is_off_shift: bool,
    /// It cannot or will not serve any request before this rank.
    pub(super) search_from: Rank,
    pub(super) hooks: Hooks,
    /// A condition has read its busy units or its shift.
    is_read: Cell<bool>,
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
}

impl Server {
    pub(super) fn new(agent: RawAgentId, capacity: u32, hooks: Hooks, now: f64) -> Self {
        Self {
            agent,
            capacity,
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

    #[inline(always)]
    pub(super) fn notify_readers(&self, state: &ModelState) {
        if self.is_read.get() {
            self.is_read.set(false);
            state.note_change(Source::Resource(self.agent.slot()));
        }
    }

    #[inline(always)]
    pub(super) fn allocate(&mut self, now: f64, units: u32) {
        debug_assert!(units <= self.free, "only free units are granted");
        self.count_work(now);
        (self.busy, self.free) = (self.busy + units, self.free - units);
    }

    #[inline(always)]
    pub(super) fn release(&mut self, now: f64, units: u32) {
        self.count_work(now);
        self.busy -= units;
        self.free += units * u32::from(!self.is_off_shift);
    }

    pub(super) fn set_shift(&mut self, now: f64, is_off_shift: bool) {
        self.set_usage(now, self.usage_at(now));
        self.is_off_shift = is_off_shift;
        self.free = (self.capacity - self.busy) * u32::from(!is_off_shift);
    }

    #[inline]
    fn count_work(&mut self, now: f64) {
        self.usage.worked[usize::from(self.is_off_shift)] += self.uncounted_work(now);
        self.worked_until = now;
    }

    #[inline]
    fn uncounted_work(&self, now: f64) -> f64 {
        f64::from(self.busy) * (now - self.worked_until)
    }

    /// The totals up to `now`. Reading them must not change how later ones are rounded.
    pub fn usage_at(&self, now: f64) -> ServerUsage {
        let mut usage = self.usage;
        usage.worked[usize::from(self.is_off_shift)] += self.uncounted_work(now);
        if !self.is_off_shift {
            usage.staffed += f64::from(self.capacity) * (now - self.staffed_until);
        }
        usage
    }

    pub(super) fn set_usage(&mut self, now: f64, usage: ServerUsage) {
        (self.usage, self.worked_until, self.staffed_until) = (usage, now, now);
    }
}

pub(super) type Hook<T> = Option<fn(&mut Simulation, AgentSlot, &Request) -> T>;

/// The methods of an [`AgentResource`]. Each becomes `None` once a call has shown it to be the default.
pub(super) struct Hooks {
    pub on_seize: Hook<()>,
    pub on_release: Hook<()>,
    pub should_grant: Hook<bool>,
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
            should_grant: Some(|sim, slot, request| {
                sim.state.reads.note(Source::Agent(slot));
                if R::HAS_CELLS {
                    sim.state.reads.note_cells(core::any::type_name::<R>());
                }
                let (mut borrow, no_draws) = (AgentBorrow::<R>::new(sim, slot), Stream::unused());
                let (agent, cx) = borrow.split(&no_draws, None);
                agent.should_grant(&cx.into_view(Some(agent)), request)
            }),
        }
    }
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
