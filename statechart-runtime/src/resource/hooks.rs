//! Calls a resource's `on_seize`, `on_release` and `should_grant`.

use alloc::boxed::Box;

use super::record::Offer;
use super::{AgentResource, Request, Resources};
use crate::chart::Flow;
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Cast, Sim};
use crate::sim::watch::Source;

type Hook<T> = Option<fn(&mut Sim, Who, &Request) -> T>;

/// A resource type's hooks. Each becomes `None` once it has turned out to be the default.
#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub on_seize: Hook<()>,
    pub on_release: Hook<()>,
    pub should_grant: Hook<bool>,
}

impl Hooks {
    pub fn of<R: AgentResource>() -> Self {
        Self {
            on_seize: Some(|sim, who, request| {
                let mut cast = Cast::<R>::new(sim, who);
                let (agent, mut cx) = cast.split();
                agent.on_seize(&mut cx, request);
            }),
            on_release: Some(|sim, who, request| {
                let mut cast = Cast::<R>::new(sim, who);
                let (agent, mut cx) = cast.split();
                agent.on_release(&mut cx, request);
            }),
            should_grant: Some(|sim, who, request| {
                sim.core.reads.clear(false);
                sim.core.reads.note(Source::Agent(who));
                let mut cast = Cast::<R>::new(sim, who);
                let (agent, cx) = cast.split();
                agent.should_grant(&cx.into_view(Some(agent)), request)
            }),
        }
    }
}

impl Resources {
    pub(super) fn address_of(&self, offer: Offer) -> Address {
        self.ledger.borrow_mut().server(offer).address
    }

    /// Calls a hook, unless it is known to be the default.
    #[inline(always)]
    fn call<T>(
        &self,
        sim: &mut Sim,
        offer: Offer,
        which: impl Fn(&mut Hooks) -> &mut Hook<T>,
    ) -> Option<T> {
        let mut ledger = self.ledger.borrow_mut();
        let server = ledger.server(offer);
        let (hook, who) = ((*which(&mut server.hooks))?, server.address.who());
        let request = ledger.records[offer.request].request.clone();
        drop(ledger);
        let result = hook(sim, who, &request);
        if request.has_met_default_hook() {
            *which(&mut self.ledger.borrow_mut().server(offer).hooks) = None;
        }
        Some(result)
    }

    pub(super) fn should_grant(&self, sim: &mut Sim, offer: Offer) -> Flow<bool> {
        let grants = self.call(sim, offer, |hooks| &mut hooks.should_grant);
        sim.check().map(|()| grants.unwrap_or(true))
    }

    /// Runs `on_seize` or `on_release`, as a step of the resource's agent.
    #[inline(never)]
    pub(super) fn take_step(
        &self,
        sim: &mut Box<Sim>,
        offer: Offer,
        which: impl Fn(&mut Hooks) -> &mut Hook<()>,
    ) -> Flow {
        let address = self.address_of(offer);
        sim.core.count_step(address.who())?;
        self.call(sim, offer, which);
        sim.check()?;
        sim.admit_expected();
        sim.core.note_step(address.who());
        sim.in_batch(|sim| sim.settle(address))
    }
}
