//! Grants units when an instant is quiet, and takes them back.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::Any;
use core::cell::RefCell;

use super::ledger::Ledger;
use super::line::{Line, Listed};
use super::pool::Pool;
use super::record::{Holder, Offer, Record};
use super::search::Search;
use crate::chart::{Flow, TriggerId};
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Core, ResourceLayer, Sim, Sleeper};
use crate::sim::prefetch::prefetch_range;

/// A model's resources. The ledger is never borrowed while user code runs.
#[derive(Default)]
pub(crate) struct Resources {
    pub ledger: RefCell<Ledger>,
}

impl Resources {
    /// Those of a model, which is given this layer if it has none.
    pub fn of(core: &Core) -> Rc<Self> {
        let layer = core.layers.resources.get_or_init(|| Rc::new(Self::default()));
        let resources = (layer.clone() as Rc<dyn Any>).downcast();
        resources.unwrap_or_else(|_| unreachable!("there is no other layer of resources"))
    }

    #[inline]
    pub fn existing(core: &Core) -> Option<&Self> {
        (core.layers.resources.get()?.as_ref() as &dyn Any).downcast_ref()
    }

    /// The resource that has granted a request, if one has.
    pub fn granter(&self, request: u32) -> Option<Address> {
        let Record { seat, is_granted, .. } = self.ledger.borrow().records[request];
        let member = seat.member;
        is_granted.then(|| self.address_of(Offer { request, member }))
    }

    /// Takes the request that is to be served next out of its line. `should_grant` is asked
    /// whatever it has not yet said.
    #[inline(never)]
    fn search(&self, sim: &mut Sim) -> Flow<Option<Offer>> {
        let mut search = Search::default();
        loop {
            let mut ledger = self.ledger.borrow_mut();
            let Ledger { lines, records, verdicts, listed, .. } = &mut *ledger;
            let line = &mut lines[listed.first() as usize];
            let Err(unasked) = line.search(records, verdicts, &mut search) else {
                return Ok(search.best.map(|(rank, offer)| {
                    line.waiting.remove(rank);
                    verdicts.forget_all(&sim.core, offer.request);
                    offer
                }));
            };
            drop(ledger);
            let grants = self.should_grant(sim, unasked)?;
            let ledger = &mut *self.ledger.borrow_mut();
            if ledger.server(unasked).hooks.should_grant.is_some() {
                ledger.verdicts.add(&sim.core, unasked, grants);
            }
        }
    }

    #[inline(never)]
    fn serve_after_search(&self, sim: &mut Box<Sim>) -> Flow<Option<Sleeper>> {
        let offer = self.search(sim)?;
        let mut ledger = self.ledger.borrow_mut();
        let Ledger { lines, records, listed, .. } = &mut *ledger;
        let booked = book(&sim.core, &mut lines[listed.first() as usize], records, listed, offer);
        drop(ledger);
        self.hand_over(sim, booked)
    }

    #[inline(always)]
    fn hand_over(&self, sim: &mut Box<Sim>, booked: Option<Booked>) -> Flow<Option<Sleeper>> {
        let Some(booked) = booked else {
            return Ok(None);
        };
        if booked.has_hook {
            self.take_step(sim, booked.offer, |hooks| &mut hooks.on_seize)?;
        }
        match booked.holder {
            Holder::Process(key) => Ok(Some(Sleeper { key, ticket: booked.ticket })),
            Holder::State(who, trigger) => {
                sim.core.set_timer(who, trigger, sim.core.now());
                Ok(None)
            }
        }
    }
}

struct Booked {
    offer: Offer,
    holder: Holder,
    ticket: u64,
    has_hook: bool,
}

/// Records a grant in the first of the listed lines, or that it allows none.
#[inline(always)]
fn book(
    core: &Core,
    line: &mut Line,
    records: &mut Pool<Record>,
    listed: &mut Listed,
    offer: Option<Offer>,
) -> Option<Booked> {
    let Some(offer) = offer else {
        listed.remove_first(core, line);
        line.pass_over(core);
        return None;
    };
    if core.lookahead.is_on.get() {
        look_ahead(core, line, records);
    }
    let record = &mut records[offer.request];
    let has_hook = line.grant(core, record, offer.member);
    if line.is_settled() {
        listed.remove_first(core, line);
    }
    Some(Booked { offer, holder: record.holder, ticket: record.ticket, has_hook })
}

/// Asks for the record of a coming request, and for the holder of one whose record has arrived.
#[inline(never)]
fn look_ahead(core: &Core, line: &Line, records: &Pool<Record>) {
    if let Some(request) = line.waiting.upcoming(8) {
        let record = core::ptr::from_ref(&records[request]).addr();
        prefetch_range(record..record + size_of::<Record>());
    }
    if let Some(request) = line.waiting.upcoming(4)
        && let Holder::Process(key) = records[request].holder
    {
        core.prefetch_process(key);
    }
}

impl ResourceLayer for Resources {
    #[inline(always)]
    fn serve(&self, sim: &mut Box<Sim>) -> Flow<Option<Sleeper>> {
        let mut ledger = self.ledger.borrow_mut();
        let Ledger { lines, records, listed, .. } = &mut *ledger;
        let line = &mut lines[listed.first() as usize];
        // A resource that takes all comers from a queue of its own needs no search.
        let free = match &line.members[..] {
            [sole] if sole.hooks.should_grant.is_none() && line.waiting.is_in_order() => sole.free,
            _ => {
                drop(ledger);
                return self.serve_after_search(sim);
            }
        };
        let fits = |request| records[request].request.units <= free;
        let first = if free > 0 { line.waiting.pop_if(fits) } else { None };
        let offer = first.map(|request| Offer { request, member: 0 });
        let booked = book(&sim.core, line, records, listed, offer);
        drop(ledger);
        self.hand_over(sim, booked)
    }

    fn hold(&self, claim: u32, who: Who, trigger: TriggerId) {
        self.ledger.borrow_mut().records[claim].holder = Holder::State(who, trigger);
    }

    #[inline(always)]
    fn withdraw(&self, core: &Core, claim: u32) {
        let _tag = self.ledger.borrow_mut().withdraw(core, claim);
    }

    fn note_release(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        let member = self.ledger.borrow().records[request].seat.member;
        self.take_step(sim, Offer { request, member }, |hooks| &mut hooks.on_release)?;
        let _tag = self.ledger.borrow_mut().close(request);
        Ok(())
    }
}
