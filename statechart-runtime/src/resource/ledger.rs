//! Who holds and who waits for what.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use slab::Slab;

use super::request::Target;
use super::usage::{LineUsage, ServerUsage};
use super::waiting::{Rank, Waiting};
use super::{AgentResource, Request};
use crate::chart::TriggerId;
use crate::sim::ErrorKind;
use crate::sim::agent::{Address, Who};
use crate::sim::model::{Cast, Core, Sim};
use crate::sim::watch::Source;

pub(super) type Step = fn(&mut Sim, Who, &Request);

/// A resource type's hooks. Each becomes `None` once it has turned out to be the default.
#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub on_seize: Option<Step>,
    pub on_release: Option<Step>,
    pub should_grant: Option<fn(&mut Sim, Who, &Request) -> bool>,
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
                sim.core.reads.note(Source::Agent(who));
                let mut cast = Cast::<R>::new(sim, who);
                let (agent, cx) = cast.split();
                agent.should_grant(&cx.into_view(Some(agent)), request)
            }),
        }
    }
}

/// One resource.
pub(crate) struct Server {
    pub address: Address,
    pub line: u32,
    /// Its position among the members of its line.
    position: usize,
    pub capacity: u32,
    pub busy: u32,
    pub is_off_shift: bool,
    /// It cannot or will not serve any request before this rank.
    pub(super) passed_before: Rank,
    pub(super) hooks: Hooks,
    /// A condition has read its busy units or its shift.
    pub(super) is_read: Cell<bool>,
    pub usage: ServerUsage,
}

/// One queue, whether shared or not.
#[derive(Default)]
pub(crate) struct Line {
    /// A private queue has none.
    #[cfg_attr(not(feature = "stats"), expect(dead_code))]
    pub name: Option<String>,
    pub members: Vec<u32>,
    /// A bit for each member that is on shift and has a unit free.
    available: Vec<u64>,
    largest_capacity: u32,
    pub(super) waiting: Waiting,
    /// The requests up to this ticket have been passed over, and count as `queued`.
    pub(super) passed_over: u64,
    pub queued: usize,
    /// The members that have a `passed_before`.
    pub(super) selective: Vec<u32>,
    pub(super) is_listed: bool,
    /// A condition has read its length.
    pub(super) is_read: Cell<bool>,
    pub usage: LineUsage,
}

#[derive(Clone, Copy)]
pub(super) enum Holder {
    Process { waiter: u32 },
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

/// What `should_grant` has said of a request, and the test that watches for it to say otherwise.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub grants: bool,
    pub test: u32,
}

impl Record {
    #[inline(always)]
    pub fn rank(&self) -> Rank {
        Rank::new(self.request.priority, self.ticket)
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    pub servers: Vec<Server>,
    pub lines: Vec<Line>,
    /// Each server's number, by its agent's kind and index.
    numbers: Vec<Vec<Option<u32>>>,
    pub(super) records: Slab<Record>,
    /// By request and server.
    pub(super) verdicts: BTreeMap<(u32, u32), Verdict>,
    /// The lines in which something has changed that may allow a grant.
    pub(super) listed: VecDeque<u32>,
}

/// What a condition that reads a resource or a queue subscribes to.
pub(super) fn server_source(server: u32) -> Source {
    Source::Layer(2 * server)
}

pub(super) fn line_source(line: u32) -> Source {
    Source::Layer(2 * line + 1)
}

impl Line {
    /// The position of the first member from `position` on that is on shift and has a unit free.
    #[inline(always)]
    pub(super) fn available_from(&self, position: usize) -> Option<usize> {
        let mut word = position / 64;
        let mut bits = self.available.get(word)? & u64::MAX << (position % 64);
        while bits == 0 {
            word += 1;
            bits = *self.available.get(word)?;
        }
        Some(64 * word + bits.trailing_zeros() as usize)
    }
}

impl Resources {
    pub(super) fn add_line(&mut self, name: Option<String>, until: f64) -> u32 {
        let usage = LineUsage {
            until,
            ..LineUsage::default()
        };
        self.lines.push(Line {
            name,
            usage,
            ..Line::default()
        });
        self.lines.len() as u32 - 1
    }

    pub(super) fn add_server(
        &mut self,
        address: Address,
        number: u32,
        capacity: u32,
        hooks: Hooks,
        until: f64,
    ) {
        let (line, server) = (&mut self.lines[number as usize], self.servers.len() as u32);
        let position = line.members.len();
        line.members.push(server);
        line.available.resize(position / 64 + 1, 0);
        line.available[position / 64] |= 1 << (position % 64);
        line.largest_capacity = line.largest_capacity.max(capacity);
        let (kind, index) = (usize::from(address.kind), address.index as usize);
        self.numbers
            .resize(self.numbers.len().max(kind + 1), Vec::new());
        self.numbers[kind].resize(index, None);
        self.numbers[kind].push(Some(server));
        self.servers.push(Server {
            address,
            line: number,
            position,
            capacity,
            busy: 0,
            is_off_shift: false,
            passed_before: Rank::FRONT,
            hooks,
            is_read: Cell::new(false),
            usage: ServerUsage {
                until,
                ..ServerUsage::default()
            },
        });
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
    pub(super) fn ask(
        &mut self,
        core: &Core,
        target: Target,
        mut request: Request,
        holder: Holder,
    ) -> Result<u32, ErrorKind> {
        let (line, only) = self.find(core, target)?;
        let largest = self.lines[line as usize].largest_capacity;
        let most = only.map_or(largest, |server| self.servers[server as usize].capacity);
        if !(1..=most).contains(&request.units) {
            return Err(bad_units(request.units, most));
        }
        request.made_at = core.now();
        let record = Record {
            request,
            line,
            ticket: core.ticket(),
            only,
            server: None,
            holder,
        };
        let rank = record.rank();
        let key = self.records.insert(record) as u32;
        self.lines[line as usize].waiting.insert(rank, key);
        for &server in &self.lines[line as usize].selective {
            let passed_before = &mut self.servers[server as usize].passed_before;
            *passed_before = rank.min(*passed_before);
        }
        self.list(core, line);
        Ok(key)
    }

    #[inline(always)]
    pub fn has_listed(&self) -> bool {
        !self.listed.is_empty()
    }

    pub fn assign(&mut self, key: u32, who: Who, trigger: TriggerId) {
        self.records[key as usize].holder = Holder::State(who, trigger);
    }

    #[inline(always)]
    pub(super) fn list(&mut self, core: &Core, line: u32) {
        core.wants_quiet.set(true);
        if !core::mem::replace(&mut self.lines[line as usize].is_listed, true) {
            self.listed.push_back(line);
        }
    }

    /// Notes that a server will serve nothing before this rank.
    pub(super) fn skip_to(&mut self, server: u32, rank: Rank) {
        let Server {
            line,
            passed_before,
            ..
        } = &mut self.servers[server as usize];
        let selective = &mut self.lines[*line as usize].selective;
        if core::mem::replace(passed_before, rank) == Rank::FRONT && rank != Rank::FRONT {
            selective.push(server);
        }
    }

    /// Changes a resource's busy units or its shift.
    #[inline(always)]
    pub(super) fn change_server(
        &mut self,
        core: &Core,
        number: u32,
        change: impl FnOnce(&mut Server),
    ) {
        let server = &mut self.servers[number as usize];
        server.catch_up(core.now());
        change(server);
        if server.is_read.replace(false) {
            core.note_change(server_source(number));
        }
        let is_available = !server.is_off_shift && server.busy < server.capacity;
        let (line, bit) = (&mut self.lines[server.line as usize], server.position % 64);
        let bits = &mut line.available[server.position / 64];
        *bits = *bits & !(1 << bit) | u64::from(is_available) << bit;
        if line.waiting.len() > 0 && is_available {
            let line = server.line;
            self.list(core, line);
        }
    }

    /// Sets how many requests count as queued, and says whether a condition has to hear of it.
    #[inline(always)]
    pub(super) fn set_queued(&mut self, core: &Core, number: u32, queued: usize) -> bool {
        let line = &mut self.lines[number as usize];
        if queued == line.queued {
            return false;
        }
        line.catch_up(core.now());
        line.queued = queued;
        let is_read = line.is_read.replace(false);
        if is_read {
            core.note_change(line_source(number));
        }
        is_read
    }

    #[inline(always)]
    pub(super) fn leave_line(&mut self, core: &Core, key: u32) {
        let record = &self.records[key as usize];
        let (number, line) = (record.line, &mut self.lines[record.line as usize]);
        line.waiting.remove(record.rank());
        let queued = line.queued - usize::from(record.ticket <= line.passed_over);
        self.set_queued(core, number, queued);
    }
}

pub(super) const NOT_A_RESOURCE: ErrorKind = ErrorKind::Misuse(
    "an agent is used as a resource that was not added as one; add it with `model.add_resource`",
);

#[cold]
fn bad_units(units: u32, most: u32) -> ErrorKind {
    ErrorKind::BadArgument(format!(
        "`seize` asks for {units} units, but must ask for at least 1 and at most {most}, which is \
         the largest capacity that could serve it"
    ))
}
