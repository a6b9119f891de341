//! Who holds and who waits for what.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Request;
use super::hooks::Hooks;
use super::line::{Line, Listed};
use super::pool::Pool;
use super::record::{Holder, Offer, Record, Seat};
use super::request::{Tag, Target};
use super::server::Server;
use super::verdicts::Verdicts;
use crate::sim::ErrorKind;
use crate::sim::agent::Address;
use crate::sim::model::{Call, Core};

pub(super) const NOT_A_RESOURCE: ErrorKind = ErrorKind::Misuse(
    "an agent is used as a resource that was not added as one; add it with `model.add_resource`",
);

#[derive(Default)]
pub(crate) struct Ledger {
    pub lines: Vec<Line>,
    /// By the kinds and indices of the resources' agents.
    seats: Vec<Vec<Option<Seat>>>,
    pub(super) records: Pool<Record>,
    pub(super) verdicts: Verdicts,
    pub(super) listed: Listed,
    /// What the end of the run has released, which does not count as served.
    pub released_at_finish: Vec<u32>,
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
        let member =
            self.lines[line as usize].add_member(Server::new(address, capacity, hooks, now));
        let (kind, index) = (usize::from(address.kind), address.index as usize);
        self.seats.resize(self.seats.len().max(kind + 1), Vec::new());
        self.seats[kind].resize(index, None);
        self.seats[kind].push(Some(Seat { line, member }));
    }

    #[inline(always)]
    pub(super) fn find(&self, core: &Core, target: Target) -> Result<Seat, ErrorKind> {
        if target.model != core.tag {
            return Err(ErrorKind::ForeignId);
        }
        let seat = match self.seats.get(usize::from(target.kind)) {
            Some(of_kind) => of_kind.get(target.index as usize).copied().flatten(),
            None => (target.kind == Target::QUEUE)
                .then_some(Seat { line: target.index, member: Seat::ANY }),
        };
        let Some(seat) = seat else {
            return Err(NOT_A_RESOURCE);
        };
        Ok(seat)
    }

    /// The resource that a request is asked about or has been granted by.
    pub(super) fn server(&mut self, Offer { request, member }: Offer) -> &mut Server {
        &mut self.lines[self.records[request].seat.line as usize].members[member as usize]
    }

    /// How long the oldest request in a line has waited.
    #[cfg(feature = "stats")]
    pub fn oldest_wait(&self, line: &Line, now: f64) -> f64 {
        line.waiting.iter().map(|key| now - self.records[key].request.made_at).fold(0.0, f64::max)
    }

    /// Each granted request of a process, with that process and the request's sequence number.
    pub fn granted_to_processes(&self) -> impl Iterator<Item = (u32, u32, u64)> {
        self.records.iter().filter_map(|(key, record)| match record.holder {
            Holder::Process(task) if record.is_granted => Some((key, task, record.ticket)),
            _ => None,
        })
    }

    /// Starts the totals of a resource anew, and those of its queue unless they are being recorded.
    #[cfg(feature = "stats")]
    pub fn start_recording(&mut self, core: &Core, Address { index, kind, model, .. }: Address) {
        if let Ok(seat) = self.find(core, Target { index, kind, model }) {
            self.lines[seat.line as usize].start_recording(seat.member, core.now());
        }
    }

    /// Puts a request with the newest ticket in its line, and gives its key.
    #[inline(always)]
    pub fn ask(
        &mut self,
        core: &Core,
        target: Target,
        request: &mut Request,
        holder: Holder,
        ticket: u64,
    ) -> Result<u32, ErrorKind> {
        let seat = self.find(core, target)?;
        let line = &mut self.lines[seat.line as usize];
        let named = line.members.get(seat.member as usize);
        let most = named.map_or(line.largest_capacity, |server| server.capacity);
        if request.units.wrapping_sub(1) >= most {
            return Err(bad_units(request.units, most));
        }
        let (key, record) = self.records.claim();
        (record.seat, record.is_granted) = (seat, false);
        (record.ticket, record.holder) = (ticket, holder);
        record.request.take_from(request, core.now());
        line.join(record.rank(), key);
        self.listed.add(core, &mut self.lines, seat.line);
        Ok(key)
    }

    /// Cancels a request that waits, or releases one that has been granted.
    #[inline(always)]
    pub fn withdraw(&mut self, core: &Core, key: u32) -> Option<Tag> {
        let Record { seat, ref request, is_granted, .. } = self.records[key];
        if !is_granted {
            self.give_up(core, key);
            return self.close(key);
        }
        let line = &mut self.lines[seat.line as usize];
        let has_hook = line.change_member(
            core,
            seat.member,
            #[inline(always)]
            |server| {
                server.take_back(core, request.units);
                if core.is_finishing {
                    core::hint::cold_path();
                    self.released_at_finish.push(key);
                } else {
                    server.usage.served += 1;
                }
                server.hooks.on_release.is_some()
            },
        );
        if line.waiting.len() > 0 {
            self.listed.add(core, &mut self.lines, seat.line);
        }
        if has_hook {
            core.enqueue(Call::Release(key));
            return None;
        }
        self.close(key)
    }

    #[inline(never)]
    fn give_up(&mut self, core: &Core, key: u32) {
        let record = &self.records[key];
        let line = &mut self.lines[record.seat.line as usize];
        line.waiting.remove(record.rank());
        line.note_departure(core, record.ticket);
        line.usage.given_up += u64::from(!core.is_finishing);
        self.verdicts.forget_all(core, key);
        self.listed.add(core, &mut self.lines, record.seat.line);
    }

    /// Forgets a request. Its tag is the user's, and so is to be dropped once the ledger is free.
    #[inline(always)]
    pub(super) fn close(&mut self, key: u32) -> Option<Tag> {
        self.records.free(key).request.tag.take()
    }

    pub(super) fn set_shift(&mut self, core: &Core, seat: Seat, is_off_shift: bool) {
        let line = &mut self.lines[seat.line as usize];
        line.change_member(core, seat.member, |server| server.set_shift(core, is_off_shift));
        if line.waiting.len() > 0 && !is_off_shift {
            self.listed.add(core, &mut self.lines, seat.line);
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
