//! Decides who is served next, and takes units back.

use alloc::boxed::Box;
use core::ops::RangeInclusive;

use super::ledger::{Holder, Hooks, Resources, Step, Verdict};
use super::waiting::Rank;
use crate::chart::Flow;
use crate::process::{Registration, Scheduler, Test};
use crate::sim::ErrorKind;
use crate::sim::model::{Call, Core, Sim};

const VERDICT_MISSED: &str = "its `should_grant` changed its answer unnoticed; it reads data behind \
    a `Cell`, `Mutex`, atomic or static, so move that data into the resource or the world as a plain field";

/// A request that a resource could serve now.
#[derive(Clone, Copy)]
struct Offer {
    rank: Rank,
    server: u32,
    request: u32,
}

/// How far the search for a line's next grant has got.
#[derive(Default)]
struct Search {
    /// Among the line's members.
    position: usize,
    best: Option<Offer>,
}

impl Resources {
    /// Looks for the first request in a line that some member can serve, with the first such
    /// member. Stops short with an offer that `should_grant` has to be asked about.
    #[inline(always)]
    fn search(&mut self, line: u32, search: &mut Search) -> Result<(), Offer> {
        loop {
            let line = &self.lines[line as usize];
            let Some(position) = line.available_from(search.position) else {
                return Ok(());
            };
            let (server, waiting) = (line.members[position], line.waiting.len());
            search.position = position;
            if let Some(offer) = self.offer_of(server)? {
                search.best = search
                    .best
                    .filter(|best| best.rank <= offer.rank)
                    .or(Some(offer));
            }
            let is_unbeatable = |best: Offer| {
                let line = &self.lines[self.servers[server as usize].line as usize];
                line.waiting
                    .first_from(Rank::FRONT)
                    .is_some_and(|first| first.0 == best.rank)
            };
            if waiting == 0 || search.best.is_some_and(is_unbeatable) {
                return Ok(());
            }
            search.position += 1;
        }
    }

    /// The first request that a resource is willing to serve, if that fits.
    #[inline(always)]
    fn offer_of(&mut self, number: u32) -> Result<Option<Offer>, Offer> {
        loop {
            let server = &self.servers[number as usize];
            let waiting = &self.lines[server.line as usize].waiting;
            let Some((rank, request)) = waiting.first_from(server.passed_before) else {
                return Ok(None);
            };
            let offer = Offer {
                rank,
                server: number,
                request,
            };
            let record = &self.records[request as usize];
            let units = record.request.units;
            let is_willing = units <= server.capacity
                && record.only.is_none_or(|only| only == number)
                && (server.hooks.should_grant.is_none()
                    || self.verdicts.get(&(request, number)).ok_or(offer)?.grants);
            if is_willing {
                return Ok((units <= server.capacity - server.busy).then_some(offer));
            }
            self.skip_to(number, rank.next());
        }
    }
}

impl Scheduler {
    /// Makes the next grant that is due. Says whether it made one, or changed anything else that
    /// conditions have to see before the next.
    #[inline(always)]
    pub fn grant_one(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let mut resources = self.resources.borrow_mut();
        while let Some(&line) = resources.listed.front() {
            let (mut search, mut has_asked) = (Search::default(), false);
            while let Err(unasked) = resources.search(line, &mut search) {
                drop(resources);
                self.ask_about(sim, unasked)?;
                (resources, has_asked) = (self.resources.borrow_mut(), true);
            }
            if let Some(offer) = search.best {
                let (holder, has_hook) = self.book(&sim.core, &mut resources, offer);
                drop(resources);
                return self
                    .hand_over(sim, offer.request, holder, has_hook)
                    .map(|()| true);
            }
            resources.listed.pop_front();
            let passed = &mut resources.lines[line as usize];
            (passed.is_listed, passed.passed_over) = (false, sim.core.ticket());
            let queued = passed.waiting.len();
            if resources.set_queued(&sim.core, line, queued) || has_asked {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Asks `should_grant`, and watches for it to change its answer.
    #[inline(never)]
    fn ask_about(
        &self,
        sim: &mut Sim,
        Offer {
            server, request, ..
        }: Offer,
    ) -> Flow {
        let grants = self.should_grant(sim, request, server);
        let test = Test::Verdict {
            request,
            resource: server,
            said: grants,
        };
        let test = self.add_test(&sim.core, test, false);
        self.resources
            .borrow_mut()
            .verdicts
            .insert((request, server), Verdict { grants, test });
        sim.check()
    }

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

    /// Stops watching what these servers have said of a request.
    #[inline(never)]
    fn forget_verdicts(
        &self,
        core: &Core,
        resources: &mut Resources,
        request: u32,
        servers: RangeInclusive<u32>,
    ) {
        let keys = (request, *servers.start())..=(request, *servers.end());
        for (_, verdict) in resources.verdicts.extract_if(keys, |_, _| true) {
            self.undo(core, Registration::Test(verdict.test));
        }
    }

    #[inline(always)]
    fn leave_line(&self, core: &Core, resources: &mut Resources, request: u32) {
        resources.leave_line(core, request);
        if !resources.verdicts.is_empty() {
            self.forget_verdicts(core, resources, request, 0..=u32::MAX);
        }
    }

    /// A resource has changed its mind about a request.
    pub fn reconsider(&self, core: &Core, request: u32, server: u32) {
        let resources = &mut *self.resources.borrow_mut();
        self.forget_verdicts(core, resources, request, server..=server);
        let record = &resources.records[request as usize];
        let passed_before = &mut resources.servers[server as usize].passed_before;
        *passed_before = record.rank().min(*passed_before);
        resources.list(core, record.line);
    }

    pub fn report_missed_verdict(&self, core: &Core, server: u32) {
        let who = self.resources.borrow().servers[server as usize]
            .address
            .who();
        core.fail(who, ErrorKind::Misuse(VERDICT_MISSED));
    }

    /// Records a grant. Gives its holder, and whether the resource has an `on_seize`.
    #[inline(always)]
    fn book(&self, core: &Core, resources: &mut Resources, offer: Offer) -> (Holder, bool) {
        self.leave_line(core, resources, offer.request);
        let record = &mut resources.records[offer.request as usize];
        record.server = Some(offer.server);
        let (number, holder, units) = (record.line, record.holder, record.request.units);
        let usage = &mut resources.lines[number as usize].usage;
        usage.granted += 1;
        usage.waited += core.now() - record.request.made_at;
        resources.change_server(core, offer.server, |server| server.busy += units);

        // Looking again is pointless if nobody is left to serve or to pass over.
        let line = &mut resources.lines[number as usize];
        if line.waiting.len() == line.queued
            && (line.queued == 0 || line.available_from(0).is_none())
        {
            line.is_listed = false;
            resources.listed.pop_front();
        }
        (
            holder,
            resources.servers[offer.server as usize]
                .hooks
                .on_seize
                .is_some(),
        )
    }

    #[inline(always)]
    fn hand_over(&self, sim: &mut Box<Sim>, request: u32, holder: Holder, has_hook: bool) -> Flow {
        if has_hook {
            self.run_hook(sim, request, |hooks| &mut hooks.on_seize)?;
        }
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
                return core.enqueue(Call::Release(key));
            }
        } else {
            self.leave_line(core, resources, key);
            resources.lines[line as usize].usage.given_up += u64::from(!core.is_finishing);
            resources.list(core, line);
        }
        resources.records.remove(key as usize);
    }

    pub fn run_release_hook(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        self.run_hook(sim, request, |hooks| &mut hooks.on_release)?;
        self.resources.borrow_mut().records.remove(request as usize);
        Ok(())
    }

    /// Runs a hook of the resource that a request was granted by, as a step of that agent.
    #[inline(never)]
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
