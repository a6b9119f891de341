//! How processes and states seize.

use alloc::rc::{Rc, Weak};
use core::any::{Any, TypeId};
use core::pin::Pin;
use core::task::{Context, Poll};

use super::ledger::{Holder, NOT_A_RESOURCE};
use super::{AgentResource, Seizable, Seize};
use crate::chart::{TriggerId, TriggerKind};
use crate::process::{Cause, Process, Registration, Scheduler, Wait, poll};
use crate::sim::context::Place;
use crate::sim::model::{Core, Sim, handle_key};
use crate::sim::{Agent, AgentId, Claim, Cx, ErrorKind};

const DROPPED_AT_ONCE: &str = "an allocation was dropped before its process waited again, so it was \
    never held; keep it, as in `let held = p.seize(..).await;`, or call `release()` if that is meant";

/// Units that a process holds. Dropping it releases them.
///
/// Dropping it before the process has waited again is an error, since `p.seize(..).await;` would
/// otherwise serve a customer without holding anything.
#[must_use = "the units are released as soon as this is dropped"]
pub struct Allocation<R> {
    scheduler: Weak<Scheduler>,
    request: u32,
    resource: AgentId<R>,
    /// The scheduler's epoch at the grant, while dropping it then would be a mistake.
    granted_in: Option<u64>,
}

impl<R> Allocation<R> {
    /// The resource that has granted the units.
    pub fn resource(&self) -> AgentId<R> {
        self.resource
    }

    /// Gives the units back.
    #[inline(always)]
    pub fn release(mut self) {
        self.granted_in = None;
    }
}

impl<R> Drop for Allocation<R> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(scheduler) = self.scheduler.upgrade() {
            if self.granted_in == Some(scheduler.epoch.get()) && !std::thread::panicking() {
                scheduler.fail(ErrorKind::Misuse(DROPPED_AT_ONCE));
            }
            scheduler.dismiss(Registration::Request(self.request));
        }
    }
}

impl<R: Agent> core::fmt::Debug for Allocation<R> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Allocation").field(&self.resource).finish()
    }
}

/// Of [`Process::seize`].
pub struct Grant<'p, R> {
    scheduler: &'p Rc<Scheduler>,
    seize: Seize<R>,
    request: u32,
}

impl<W: 'static> Process<W> {
    /// Waits for some units of a resource, or of any one member of a shared queue.
    #[inline(always)]
    pub fn seize<S: Seizable>(&self, from: S, units: u32) -> Wait<'_, Grant<'_, S::Resource>> {
        let grant = Grant {
            scheduler: &self.scheduler,
            seize: Seize::new(from, units),
            request: 0,
        };
        Wait::new(&self.scheduler, grant)
    }
}

impl<R> Wait<'_, Grant<'_, R>> {
    /// As [`Seize::priority`].
    pub fn priority(mut self, priority: i32) -> Self {
        self.cause.seize.request.priority = priority;
        self
    }

    /// As [`Seize::tag`].
    pub fn tag(mut self, tag: impl Any) -> Self {
        self.cause.seize.request.set_tag(tag);
        self
    }
}

impl<R> Cause for Grant<'_, R> {
    type Output = Allocation<R>;
    const USES_UP_REGISTRATION: bool = true;

    #[inline(always)]
    fn outcome(
        &mut self,
        scheduler: &Scheduler,
        _: &mut Sim,
        is_woken: bool,
    ) -> Option<Allocation<R>> {
        let resources = is_woken.then(|| scheduler.resources.borrow())?;
        let server = resources.records[self.request as usize].server?;
        Some(Allocation {
            scheduler: Rc::downgrade(self.scheduler),
            request: self.request,
            resource: AgentId::new(resources.servers[server as usize].address),
            granted_in: Some(scheduler.epoch.get()),
        })
    }

    #[inline(always)]
    fn begin(
        &mut self,
        scheduler: &Scheduler,
        core: &Core,
        waiter: u32,
    ) -> Result<Registration, ErrorKind> {
        let (target, request) = (self.seize.target, self.seize.request.clone());
        self.request = scheduler.resources.borrow_mut().ask(
            core,
            target,
            request,
            Holder::Process { waiter },
        )?;
        Ok(Registration::Request(self.request))
    }
}

impl<R> Future for Wait<'_, Grant<'_, R>> {
    type Output = Allocation<R>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Allocation<R>> {
        poll(self, context)
    }
}

/// Makes the request of a state's `seize`.
pub fn seize<A: Agent>(cx: &Cx<'_, A>, what: impl Seizable) -> Claim {
    let Seize {
        target, request, ..
    } = what.into_seize();
    let asked = match &cx.place {
        Place::Machine(_) => Err(ErrorKind::NeedsModel("`seize`")),
        Place::Model(crowd) => Scheduler::existing(crowd.core)
            .ok_or(NOT_A_RESOURCE)
            .and_then(|scheduler| {
                let holder = Holder::State(crowd.who, TriggerId(0));
                scheduler
                    .resources
                    .borrow_mut()
                    .ask(crowd.core, target, request, holder)
            }),
    };
    Claim(asked.map_err(|kind| cx.place.refuse(kind)).ok())
}

impl<A: Agent> Cx<'_, A> {
    /// The resource of type `R` that the `seize` of an active state has been granted by.
    /// If several have, it is that of the state declared last, so the innermost.
    pub fn held<R: AgentResource>(&self) -> Option<AgentId<R>> {
        let Place::Model(crowd) = &self.place else {
            return None;
        };
        let (core, who) = (crowd.core, crowd.who);
        let (layout, resources) = (
            core.layout(who)?,
            Scheduler::existing(core)?.resources.borrow(),
        );
        let armed = layout
            .active_states(core.tips(who))
            .map(|state| layout.state(state).armed);
        let triggers = armed
            .flat_map(|rows| rows.0..rows.1)
            .map(|row| layout.trigger(TriggerId(row)));
        let held = triggers
            .filter(|trigger| trigger.kind == TriggerKind::Seize)
            .filter_map(|trigger| {
                let request = handle_key(
                    core.roster(who)
                        .handles
                        .cell(who.index, trigger.handle.into()),
                )?;
                Some(
                    resources.servers[resources.records[request as usize].server? as usize].address,
                )
            });
        held.filter(|server| core.roster(server.who()).id == TypeId::of::<R>())
            .last()
            .map(AgentId::new)
    }
}
