//! Who holds and who waits for what.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Request;
use super::hooks::Hooks;
use super::line::{Line, Listed};
use super::request::{Tag, Target};
use super::server::Server;
use super::verdicts::Verdicts;
use super::waiting::Rank;
use crate::chart::TriggerId;
use crate::sim::ErrorKind;
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Call, Core};
use crate::sim::pool::Pool;

pub(super) const NOT_A_RESOURCE: ErrorKind = ErrorKind::Misuse(
    "an agent is used as a resource that was not added as one; add it with `model.add_resource`",
);

#[derive(Clone, Copy)]
pub(crate) enum Holder {
    /// By the key of its wait.
    Process(u32),
    State(Who, TriggerId),
}

/// A request, from when it is made until it has been released.
pub(super) struct Record {
    pub request: Request,
    pub line: u32,
    pub ticket: u64,
    /// The member that it names, if it was not made to a whole queue.
    pub only: Option<u32>,
    pub server: Option<u32>,
    pub holder: Holder,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            request: Request::for_one_unit(),
            line: 0,
            ticket: 0,
            only: None,
            server: None,
            holder: Holder::Process(0),
        }
    }
}

impl Record {
    #[inline(always)]
    pub fn rank(&self) -> Rank {
        Rank::new(self.request.priority, self.ticket)
    }
}

/// A request that a resource could serve now.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub server: u32,
    pub request: u32,
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub servers: Vec<Server>,
    pub lines: Vec<Line>,
    /// Each server's number, by its agent's kind and index.
    numbers: Vec<Vec<Option<u32>>>,
    pub(super) records: Pool<Record>,
    pub(super) verdicts: Verdicts,
    pub(super) listed: Listed,
}

impl Ledger {
    pub(super) fn add_line(&mut self, name: Option<String>, now: f64) -> u32 {
        let number = self.lines.len() as u32;
        self.lines.push(Line::new(number, name, now));
        number
    }

    pub(super) fn add_server(
        &mut self,
        address: Address,
        line: u32,
        capacity: u32,
        hooks: Hooks,
        now: f64,
    ) {
        let number = self.servers.len() as u32;
        let seat = (line, self.lines[line as usize].add_member(number, capacity));
        self.servers
            .push(Server::new(number, address, seat, capacity, hooks, now));
        let (kind, index) = (usize::from(address.kind), address.index as usize);
        self.numbers
            .resize(self.numbers.len().max(kind + 1), Vec::new());
        self.numbers[kind].resize(index, None);
        self.numbers[kind].push(Some(number));
    }

    /// The line that a target stands for, and the member if it names one.
    #[inline(always)]
    pub(super) fn find(
        &self,
        core: &Core,
        target: Target,
    ) -> Result<(u32, Option<u32>), ErrorKind> {
        match target {
            Target::Queue { number, model } if model == core.tag => Ok((number, None)),
            Target::Resource(address) if address.model == core.tag => {
                let of_kind = self.numbers.get(usize::from(address.kind));
                let Some(&Some(server)) = of_kind.and_then(|kind| kind.get(address.index as usize))
                else {
                    return Err(NOT_A_RESOURCE);
                };
                Ok((self.servers[server as usize].line, Some(server)))
            }
            _ => Err(ErrorKind::ForeignId),
        }
    }

    /// Puts a request in its line, and gives its key.
    #[inline(always)]
    pub fn ask(
        &mut self,
        core: &Core,
        target: Target,
        request: &mut Request,
        holder: Holder,
    ) -> Result<u32, ErrorKind> {
        let (number, only) = self.find(core, target)?;
        let line = &mut self.lines[number as usize];
        let most = only.map_or(line.largest_capacity, |server| {
            self.servers[server as usize].capacity
        });
        if request.units.wrapping_sub(1) >= most {
            return Err(bad_units(request.units, most));
        }
        let (key, record) = self.records.claim();
        record.request.take_from(request, core.now());
        (record.line, record.ticket, record.holder) = (number, core.ticket(), holder);
        (record.only, record.server) = (only, None);
        let rank = record.rank();
        line.waiting.insert(rank, key);
        for &server in &line.selective {
            self.servers[server as usize].look_again_from(rank);
        }
        self.listed.add(core, &mut self.lines, number);
        Ok(key)
    }

    /// Records a grant in the first of the listed lines, and gives its holder.
    #[inline(always)]
    pub(super) fn book(&mut self, core: &Core, number: u32, offer: Offer) -> Holder {
        let record = &mut self.records[offer.request];
        let (line, server) = (
            &mut self.lines[number as usize],
            &mut self.servers[offer.server as usize],
        );
        record.server = Some(offer.server);
        line.leave(core, record);
        line.usage.granted += 1;
        line.usage.waited += core.now() - record.request.made_at;
        server.set_busy(core, line, server.busy + record.request.units);
        // Looking again is pointless if nobody is left to serve or to pass over.
        if line.waiting.len() == line.queued && (line.queued == 0 || line.is_full(server)) {
            self.listed.remove_first(core, line);
        }
        self.verdicts.forget_all(core, offer.request);
        record.holder
    }

    /// Cancels a request that waits, or releases one that has been granted.
    #[inline(always)]
    pub fn withdraw(&mut self, core: &Core, key: u32) -> Option<Tag> {
        let record = &self.records[key];
        let Some(server) = record.server else {
            self.give_up(core, key);
            return self.close(key);
        };
        let server = &mut self.servers[server as usize];
        let line = &mut self.lines[record.line as usize];
        server.set_busy(core, line, server.busy - record.request.units);
        server.usage.served += u64::from(!core.is_finishing);
        if line.waiting.len() > 0 {
            self.listed.add(core, &mut self.lines, record.line);
        }
        if server.hooks.on_release.is_some() {
            core.enqueue(Call::Release(key));
            return None;
        }
        self.close(key)
    }

    #[inline(never)]
    fn give_up(&mut self, core: &Core, key: u32) {
        let record = &self.records[key];
        let line = &mut self.lines[record.line as usize];
        line.leave(core, record);
        line.usage.given_up += u64::from(!core.is_finishing);
        self.verdicts.forget_all(core, key);
        self.listed.add(core, &mut self.lines, record.line);
    }

    /// Forgets a request. Its tag is the user's, and so is to be dropped once the ledger is free.
    #[inline(always)]
    pub(super) fn close(&mut self, key: u32) -> Option<Tag> {
        self.records.free(key).request.tag.take()
    }

    pub(super) fn set_shift(&mut self, core: &Core, server: u32, is_off_shift: bool) {
        let server = &mut self.servers[server as usize];
        let line = &mut self.lines[server.line as usize];
        server.set_shift(core, line, is_off_shift);
        if line.waiting.len() > 0 && !is_off_shift {
            self.listed.add(core, &mut self.lines, server.line);
        }
    }
}

#[cold]
fn bad_units(units: u32, most: u32) -> ErrorKind {
    ErrorKind::BadArgument(format!(
        "`seize` asks for {units} units, but must ask for at least 1 and at most {most}, which is \
         the largest capacity that could serve it"
    ))
}
