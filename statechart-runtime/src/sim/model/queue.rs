//! What steps do to agents, which is queued and then worked off in order.

use alloc::boxed::Box;

use super::office::Newcomer;
use super::roster::ADDRESSED;
use super::{Core, Event, Program, Sim};
use crate::chart::{Flags, Flow, Signal};
use crate::sim::agent::{Address, Label, Who};
use crate::sim::stream::Stream;
use crate::sim::{Agent, Lifecycle, log};

/// Something that a step has queued.
#[derive(Clone, Copy)]
pub(crate) enum Call {
    Deliver(Who, u32),
    Fire(Signal),
    Lifecycle(Address, Lifecycle),
    /// Despawns an agent whose chart has completed, unless it has gone on to another.
    Retire(Address),
    /// Lets the guards and conditions of an agent see a change made from outside.
    Settle(Address),
    /// Starts a process.
    Launch(u32),
    /// Tells a resource that a request has been released.
    Release(u32),
    /// Tells processes of a delivery that they wait for.
    Mail(Who),
}

impl Core {
    #[inline(always)]
    pub fn enqueue(&self, call: Call) {
        self.queue.borrow_mut().push_back(call);
    }

    #[cold]
    pub fn note_dead_letter(&self, to: Address) {
        self.dead_letters.update(|count| count + 1);
        let label = Label { name: None, kind: self.roster(to.who()).name, address: to };
        log::dead_letter(self.now(), &label);
    }

    #[inline]
    pub fn fire(&self, signal: Signal) {
        self.enqueue(Call::Fire(signal));
    }

    pub fn lifecycle(&self, caller: Who, address: Address, change: Lifecycle) {
        if change.is_leaving() && caller == address.who() && self.is_alive(address) {
            self.status(caller).raise(Flags::LEAVING);
        }
        self.enqueue(Call::Lifecycle(address, change));
    }

    pub fn spawn<A: Agent>(
        &self,
        agent: A,
        program: Option<&'static Program>,
        stream: Stream,
    ) -> Address {
        let mut office = self.office.borrow_mut();
        let (who, generation) = office.reserve::<A>();
        office.expected.push_back(who.kind);
        office.post(who.kind).newcomers.borrow_mut().push_back(Newcomer {
            index: who.index,
            agent,
            program,
            stream,
        });
        let address = self.address_of(who, generation);
        self.enqueue(Call::Lifecycle(address, Lifecycle::Start));
        address
    }
}

impl Sim {
    /// Does what steps have queued, first in, first out.
    pub fn work_off_queue(self: &mut Box<Self>) -> Flow {
        while let Some(call) = self.core.queue.get_mut().pop_front() {
            self.admit_expected();
            match call {
                Call::Deliver(who, letter) => {
                    self.run_entry(Event::Letter(who, letter).at(self.core.now(), 0))?
                }
                Call::Mail(who) => self.processes().note_mail(self, who)?,
                Call::Fire(signal) => self.broadcast(signal)?,
                Call::Lifecycle(address, change) => {
                    self.core.count_step(address.who())?;
                    self.change(address, change)?;
                }
                Call::Retire(address) => self.retire(address)?,
                Call::Launch(key) => {
                    if let Some(entry) = self.processes().launch(self, key)? {
                        self.run_entry(entry)?;
                    }
                }
                Call::Release(key) => self.resources().note_release(self, key)?,
                Call::Settle(address) => self.settle(address)?,
            }
        }
        Ok(())
    }

    fn broadcast(self: &mut Box<Self>, signal: Signal) -> Flow {
        let (core, mut receivers) = (&self.core, core::mem::take(&mut self.receivers));
        // An agent with several handlers for the signal takes the place of its newest.
        core.audience.borrow().collect(signal, &mut receivers, |who| {
            if !who.is_agent() {
                return true;
            }
            let is_new = !core.status(who).has(ADDRESSED);
            core.status(who).raise(ADDRESSED);
            is_new
        });
        let fired = core.ticket();
        self.in_batch(|sim| {
            while let Some(who) = receivers.pop() {
                sim.core.count_step(who)?;
                if !who.is_agent() {
                    sim.processes().receive_signal(sim, who.index, fired)?;
                } else if let Some(program) = sim.core.program(who) {
                    sim.core.status(who).lower(ADDRESSED);
                    (program.receive_signal)(sim, who, signal)?;
                }
                sim.admit_expected();
            }
            sim.receivers = receivers;
            Ok(())
        })
    }
}
