//! One resource: its units, its shift, its hooks, and the running totals that statistics read.

use core::cell::Cell;

use super::order::Rank;
use super::request::{AgentResource, Request};
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Cast, Core, Sim};
use crate::sim::watch::Source;

pub(crate) struct Server {
    pub address: Address,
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
    pub(super) fn new(address: Address, capacity: u32, hooks: Hooks, now: f64) -> Self {
        Self {
            address,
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
    pub(super) fn note_read(&self, core: &Core) {
        self.is_read.set(true);
        core.reads.note(Source::Resource(self.address.who()));
    }

    #[inline(always)]
    pub(super) fn notify_readers(&self, core: &Core) {
        if self.is_read.get() {
            self.is_read.set(false);
            core.note_change(Source::Resource(self.address.who()));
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

pub(super) type Hook<T> = Option<fn(&mut Sim, Who, &Request) -> T>;

/// The methods of an [`AgentResource`]. Each becomes `None` once a call has shown it to be the default.
pub(super) struct Hooks {
    pub on_seize: Hook<()>,
    pub on_release: Hook<()>,
    pub should_grant: Hook<bool>,
}

impl Hooks {
    pub fn of<R: AgentResource>() -> Self {
        Self {
            on_seize: Some(|sim, who, request| {
                let mut borrow = Cast::<R>::new(sim, who);
                let (agent, mut cx) = borrow.split();
                agent.on_seize(&mut cx, request);
            }),
            on_release: Some(|sim, who, request| {
                let mut borrow = Cast::<R>::new(sim, who);
                let (agent, mut cx) = borrow.split();
                agent.on_release(&mut cx, request);
            }),
            should_grant: Some(|sim, who, request| {
                sim.core.reads.clear(false);
                sim.core.reads.note(Source::Agent(who));
                let mut borrow = Cast::<R>::new(sim, who);
                let (agent, cx) = borrow.split();
                agent.should_grant(&cx.into_view(Some(agent)), request)
            }),
        }
    }
}
