//! Grants units when an instant is quiet, and takes them back.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::Any;
use core::cell::RefCell;

use super::ledger::{Holder, Ledger, Offer};
use super::search::Search;
use crate::chart::{Flow, TriggerId};
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Core, ResourceLayer, Sim};

/// A model's resources. The ledger is never borrowed while user code runs.
#[derive(Default)]
pub(crate) struct Resources {
    pub ledger: RefCell<Ledger>,
}

impl Resources {
    /// Those of a model, which is given this layer if it has none.
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core
            .layers
            .resources
            .get_or_init(|| Rc::new(Self::default()));
        let resources = (layer.clone() as Rc<dyn Any>).downcast();
        resources.unwrap_or_else(|_| unreachable!("there is no other layer of resources"))
    }

    #[inline]
    pub fn existing(core: &Core) -> Option<&Self> {
        (core.layers.resources.get()?.as_ref() as &dyn Any).downcast_ref()
    }

    /// The resource that has granted a request, if one has.
    pub fn granter(&self, request: u32) -> Option<Address> {
        let server = self.ledger.borrow().records[request].server?;
        Some(self.address_of(server))
    }

    /// A line's next grant, for which `should_grant` is asked whatever it has not yet said.
    #[inline(never)]
    fn search(&self, sim: &mut Sim, line: u32) -> Flow<Option<Offer>> {
        let mut search = Search::default();
        loop {
            let Err(unasked) = self.ledger.borrow_mut().search(line, &mut search) else {
                return Ok(search.best.map(|(_, offer)| offer));
            };
            let grants = self.should_grant(sim, unasked)?;
            self.ledger
                .borrow_mut()
                .verdicts
                .add(&sim.core, unasked, grants);
        }
    }
}

impl ResourceLayer for Resources {
    #[inline(always)]
    fn serve(&self, sim: &mut Box<Sim>) -> Flow<Option<u32>> {
        let mut ledger = self.ledger.borrow_mut();
        let number = ledger.listed.first();
        let offer = match ledger.glance(number) {
            Some(offer) => offer,
            None => {
                drop(ledger);
                let offer = self.search(sim, number)?;
                ledger = self.ledger.borrow_mut();
                offer
            }
        };
        let Some(offer) = offer else {
            let Ledger { lines, listed, .. } = &mut *ledger;
            let line = &mut lines[number as usize];
            listed.remove_first(&sim.core, line);
            line.pass_over(&sim.core);
            return Ok(None);
        };
        let has_hook = ledger.servers[offer.server as usize]
            .hooks
            .on_seize
            .is_some();
        let holder = ledger.book(&sim.core, number, offer);
        drop(ledger);
        if has_hook {
            self.take_step(sim, offer, |hooks| &mut hooks.on_seize)?;
        }
        match holder {
            Holder::Process(waiter) => Ok(Some(waiter)),
            Holder::State(who, trigger) => {
                sim.core.set_timer(who, trigger, sim.core.now());
                Ok(None)
            }
        }
    }

    fn hold(&self, claim: u32, who: Who, trigger: TriggerId) {
        self.ledger.borrow_mut().records[claim].holder = Holder::State(who, trigger);
    }

    #[inline]
    fn withdraw(&self, core: &Core, claim: u32) {
        let _tag = self.ledger.borrow_mut().withdraw(core, claim);
    }

    fn note_release(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        let server = self.ledger.borrow().records[request].server;
        if let Some(server) = server {
            self.take_step(sim, Offer { server, request }, |hooks| {
                &mut hooks.on_release
            })?;
        }
        let _tag = self.ledger.borrow_mut().close(request);
        Ok(())
    }
}
