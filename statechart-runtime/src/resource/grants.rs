//! Decides who is served next, and takes units back.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::ledger::{Holder, Hooks, Rank, Step, Verdict};
use crate::chart::Flow;
use crate::process::{Registration, Scheduler, Test};
use crate::sim::ErrorKind;
use crate::sim::model::{Call, Core, Sim};

const VERDICT_MISSED: &str = "its `should_grant` changed its answer unnoticed; it reads data behind \
    a `Cell`, `Mutex`, atomic or static, so move that data into the resource or the world as a plain field";

/// A request that a resource could serve now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    rank: Rank,
    server: u32,
    request: u32,
}

impl Scheduler {
    /// Makes the next grant that is due. Says whether it made one, or changed anything else that
    /// conditions have to see before the next.
    #[inline]
    pub fn grant_one(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        loop {
            let Some(line) = self.resources.borrow().listed.front().copied() else {
                return Ok(false);
            };
            let tests = self.tests.borrow().len();
            if let Some(offer) = self.best_offer(sim, line)? {
                return self.grant(sim, offer).map(|()| true);
            }
            let resources = &mut *self.resources.borrow_mut();
            resources.listed.pop_front();
            let passed = &mut resources.lines[line as usize];
            (passed.is_listed, passed.passed_over) = (false, sim.core.ticket());
            let queued = passed.waiting.len();
            if resources.set_queued(&sim.core, line, queued) || self.tests.borrow().len() > tests {
                return Ok(true);
            }
        }
    }

    /// The first request in a line that some member can serve, with the first such member.
    #[inline]
    fn best_offer(&self, sim: &mut Sim, line: u32) -> Flow<Option<Offer>> {
        let (mut best, mut asked) = (None::<Offer>, None);
        loop {
            let resources = self.resources.borrow();
            let line = &resources.lines[line as usize];
            let first = line.waiting.first_key_value().map(|(&rank, _)| rank);
            let next = line.available().find(|&server| Some(server) > asked);
            let Some(server) = next.filter(|_| first != best.map(|best| best.rank)) else {
                return Ok(best);
            };
            drop(resources);
            asked = Some(server);
            best = self.offer_of(sim, server)?.into_iter().chain(best).min();
        }
    }

    /// The first request that a resource is willing to serve, if that fits.
    fn offer_of(&self, sim: &mut Sim, number: u32) -> Flow<Option<Offer>> {
        loop {
            let resources = self.resources.borrow();
            let server = &resources.servers[number as usize];
            let waiting = &resources.lines[server.line as usize].waiting;
            let first = waiting
                .first_key_value()
                .filter(|(rank, _)| **rank >= server.passed_before);
            let Some((&rank, &request)) =
                first.or_else(|| waiting.range(server.passed_before..).next())
            else {
                return Ok(None);
            };
            let record = &resources.records[request as usize];
            let units = record.request.units;
            let is_eligible =
                units <= server.capacity && record.only.is_none_or(|only| only == number);
            let fits = units <= server.capacity - server.busy;
            let known = record
                .verdicts
                .iter()
                .find(|verdict| verdict.server == number);
            let known = known.map(|verdict| verdict.grants);
            drop(resources);

            let grants =
                is_eligible && known.unwrap_or_else(|| self.should_grant(sim, request, number));
            sim.check()?;
            if grants && fits {
                return Ok(Some(Offer {
                    rank,
                    server: number,
                    request,
                }));
            }
            if is_eligible && known.is_none() {
                self.watch_verdict(&sim.core, request, number, grants);
            }
            if grants {
                return Ok(None);
            }
            self.resources
                .borrow_mut()
                .skip_to(number, (rank.0, rank.1 + 1));
        }
    }

    #[inline]
    pub fn should_grant(&self, sim: &mut Sim, request: u32, server: u32) -> bool {
        let resources = self.resources.borrow();
        let (who, hooks) = (
            resources.servers[server as usize].address.who(),
            resources.servers[server as usize].hooks,
        );
        let Some(hook) = hooks.should_grant else {
            return true;
        };
        let request = resources.records[request as usize].request.clone();
        drop(resources);
        sim.core.reads.clear(false);
        let grants = hook(sim, who, &request);
        if request.has_met_default_hook() {
            self.resources.borrow_mut().servers[server as usize]
                .hooks
                .should_grant = None;
        }
        grants
    }

    fn watch_verdict(&self, core: &Core, request: u32, server: u32, grants: bool) {
        let resources = &mut *self.resources.borrow_mut();
        if resources.servers[server as usize]
            .hooks
            .should_grant
            .is_some()
        {
            let test = Test::Verdict {
                request,
                resource: server,
                said: grants,
            };
            let test = self.add_test(core, test, false);
            resources.records[request as usize].verdicts.push(Verdict {
                server,
                test,
                grants,
            });
        }
    }

    #[inline]
    fn forget(&self, core: &Core, verdicts: Vec<Verdict>) {
        for verdict in verdicts {
            self.undo(core, Registration::Test(verdict.test));
        }
    }

    /// A resource has changed its mind about a request.
    pub fn reconsider(&self, core: &Core, request: u32, server: u32) {
        let resources = &mut *self.resources.borrow_mut();
        let record = &mut resources.records[request as usize];
        let (line, rank) = (record.line, record.rank());
        self.forget(
            core,
            record
                .verdicts
                .extract_if(.., |verdict| verdict.server == server)
                .collect(),
        );
        let passed_before = &mut resources.servers[server as usize].passed_before;
        *passed_before = rank.min(*passed_before);
        resources.list(line);
    }

    pub fn report_missed_verdict(&self, core: &Core, server: u32) {
        let who = self.resources.borrow().servers[server as usize]
            .address
            .who();
        core.fail(who, ErrorKind::Misuse(VERDICT_MISSED));
    }

    fn grant(
        &self,
        sim: &mut Box<Sim>,
        Offer {
            server, request, ..
        }: Offer,
    ) -> Flow {
        let (core, mut resources) = (&sim.core, self.resources.borrow_mut());
        self.forget(core, resources.leave_line(core, request));
        let record = &mut resources.records[request as usize];
        record.server = Some(server);
        let (line, holder, units, made_at) = (
            record.line,
            record.holder,
            record.request.units,
            record.request.made_at,
        );
        let usage = &mut resources.lines[line as usize].usage;
        usage.granted += 1;
        usage.waited += core.now() - made_at;
        resources.change_server(core, server, |server| server.busy += units);
        drop(resources);

        self.run_hook(sim, request, |hooks| &mut hooks.on_seize)?;
        match holder {
            Holder::Process { waiter } => self.wake(sim, waiter),
            Holder::State(who, trigger) => {
                sim.core.set_timer(who, trigger, sim.core.now());
                Ok(())
            }
        }
    }

    /// Cancels a request that waits, or releases one that has been granted.
    pub fn withdraw(&self, core: &Core, key: u32) {
        let resources = &mut *self.resources.borrow_mut();
        let record = &resources.records[key as usize];
        let (line, units) = (record.line, record.request.units);
        if let Some(server) = record.server {
            resources.change_server(core, server, |server| {
                server.busy -= units;
                server.usage.served += u64::from(!core.is_finishing);
            });
            if resources.servers[server as usize]
                .hooks
                .on_release
                .is_some()
            {
                return core.enqueue(Call::Layer(key));
            }
        } else {
            self.forget(core, resources.leave_line(core, key));
            resources.lines[line as usize].usage.given_up += u64::from(!core.is_finishing);
            resources.list(line);
        }
        resources.records.remove(key as usize);
    }

    pub fn run_release_hook(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        self.run_hook(sim, request, |hooks| &mut hooks.on_release)?;
        self.resources.borrow_mut().records.remove(request as usize);
        Ok(())
    }

    /// Runs a hook of the resource that a request was granted by, as a step of that agent.
    #[inline]
    fn run_hook(
        &self,
        sim: &mut Box<Sim>,
        request: u32,
        which: fn(&mut Hooks) -> &mut Option<Step>,
    ) -> Flow {
        let resources = self.resources.borrow();
        let record = &resources.records[request as usize];
        let Some(number) = record.server else {
            return Ok(());
        };
        let server = &resources.servers[number as usize];
        let Some(hook) = *which(&mut { server.hooks }) else {
            return Ok(());
        };
        let (address, request) = (server.address, record.request.clone());
        drop(resources);

        sim.core.count_step(address.who())?;
        hook(sim, address.who(), &request);
        if request.has_met_default_hook() {
            *which(&mut self.resources.borrow_mut().servers[number as usize].hooks) = None;
        }
        sim.check()?;
        sim.admit_expected();
        sim.core.note_step(address.who());
        sim.in_batch(|sim| sim.settle(address))
    }
}
