//! What `should_grant` has said of each request, and watching for it to say otherwise.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::ops::RangeInclusive;

use slab::Slab;

use super::Resources;
use super::record::Offer;
use crate::chart::Flow;
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::model::{Core, Sim, Watcher};

const VERDICT_MISSED: &str = "its `should_grant` changed its answer unnoticed; it reads data behind \
    a `Cell`, `Mutex`, atomic or static, so move that data into the resource or the world as a plain field";

#[derive(Clone, Copy)]
struct Verdict {
    offer: Offer,
    grants: bool,
    /// Its key among the model's watches.
    watch: u32,
}

#[derive(Default)]
pub(super) struct Verdicts {
    said: Slab<Verdict>,
    /// By request and member.
    keys: BTreeMap<(u32, u32), usize>,
}

impl Verdicts {
    pub fn grants(&self, offer: Offer) -> Option<bool> {
        let key = self.keys.get(&(offer.request, offer.member))?;
        Some(self.said[*key].grants)
    }

    pub fn add(&mut self, core: &Core, offer: Offer, grants: bool) {
        let who = Who { kind: Who::RESOURCES, index: self.said.vacant_key() as u32 };
        let watch = core.watch_for_layer(who, false);
        let key = self.said.insert(Verdict { offer, grants, watch });
        self.keys.insert((offer.request, offer.member), key);
    }

    #[inline(always)]
    pub fn forget_all(&mut self, core: &Core, request: u32) {
        if !self.said.is_empty() {
            self.forget(core, request, 0..=u32::MAX);
        }
    }

    #[inline(never)]
    fn forget(&mut self, core: &Core, request: u32, members: RangeInclusive<u32>) {
        let keys = (request, *members.start())..=(request, *members.end());
        for (_, key) in self.keys.extract_if(keys, |_, _| true) {
            core.watches.borrow_mut().remove(self.said.remove(key).watch);
        }
    }
}

impl Resources {
    fn verdict(&self, key: u32) -> Verdict {
        self.ledger.borrow().verdicts.said[key as usize]
    }
}

/// A verdict's condition is that the resource has changed its mind.
impl Watcher for Resources {
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool> {
        let verdict = self.verdict(key);
        Ok(self.should_grant(sim, verdict.offer)? != verdict.grants)
    }

    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let offer @ Offer { request, member } = self.verdict(key).offer;
        let ledger = &mut *self.ledger.borrow_mut();
        ledger.verdicts.forget(&sim.core, request, member..=member);
        let record = &ledger.records[request];
        let (rank, line) = (record.rank(), record.seat.line);
        ledger.server(offer).look_again_from(rank);
        ledger.listed.add(&sim.core, &mut ledger.lines, line);
        Ok(())
    }

    fn report_missed(&self, core: &Core, key: u32) {
        let who = self.address_of(self.verdict(key).offer).who();
        core.fail(who, ErrorKind::Misuse(VERDICT_MISSED));
    }
}
