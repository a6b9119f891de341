//! What the scheduler does when the model calls on it.

use alloc::boxed::Box;
use alloc::string::String;

use super::scheduler::STALLED;
use super::wait::Role;
use super::{Scheduler, Test};
use crate::chart::{Flow, TriggerId};
use crate::sim::ErrorKind;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::model::{Core, Layer, Sim};

const WOKEN_FROM_OUTSIDE: &str = "it was woken from another thread, so it awaits something in real \
    time, which has no place in simulated time; wait with `p.delay` and the model's other waits";

const UNTIL_MISSED: &str = "the condition of its `until` changed unnoticed; it reads data behind a \
    `Cell`, `Mutex`, atomic or static, so move that data into the world as a plain field, or wait \
    with `until(..).polled()`";

impl Scheduler {
    /// Resumes the processes that foreign futures have woken.
    #[cold]
    fn resume_woken(&self, sim: &mut Box<Sim>) -> Flow {
        sim.in_batch(|sim| {
            for woken in self.inbox.take() {
                if woken.is_from_another_thread {
                    self.accuse(&sim.core, woken.task, ErrorKind::Misuse(WOKEN_FROM_OUTSIDE));
                    return sim.check();
                }
                self.resume(sim, woken.task)?;
                sim.work_off_queue()?;
            }
            Ok(())
        })
    }

    /// Lets the next deadline of this instant expire, and says whether there was one.
    #[inline]
    fn expire_one(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let Some((key, order)) = self.expiring.borrow_mut().pop_front() else {
            return Ok(false);
        };
        if self.take_entry(key, order).is_some() {
            self.wake(sim, key)?;
        }
        Ok(true)
    }

    /// The role of the waiter that a calendar entry is for, unless that wait has ended.
    #[inline]
    fn take_entry(&self, key: u32, order: u64) -> Option<Role> {
        let mut waiters = self.waiters.borrow_mut();
        let waiter = waiters
            .get_mut(key as usize)
            .filter(|waiter| waiter.order == order)?;
        let role = core::mem::replace(&mut waiter.role, Role::Plain);
        if role != Role::Deadline {
            waiter.order = 0;
        }
        Some(role)
    }
}

impl Layer for Scheduler {
    fn run_event(&self, sim: &mut Box<Sim>, entry: &Entry) -> Flow {
        let role = self.take_entry(entry.index, entry.order);
        match role.inspect(|_| sim.core.reach(entry.time)) {
            Some(Role::Plain) => self.wake(sim, entry.index)?,
            Some(Role::Start) => {
                let start = self.waiters.borrow_mut().remove(entry.index as usize);
                self.resume(sim, start.task)?;
            }
            Some(Role::Deadline) => self
                .expiring
                .borrow_mut()
                .push_back((entry.index, entry.order)),
            None => {
                sim.core
                    .stranded
                    .update(|stranded| stranded.saturating_sub(1));
            }
        }
        Ok(())
    }

    fn keeps(&self, entry: &Entry) -> bool {
        let waiters = self.waiters.borrow();
        waiters
            .get(entry.index as usize)
            .is_some_and(|waiter| waiter.order == entry.order)
    }

    fn run_call(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        self.run_release_hook(sim, request)
    }

    fn receive_signal(&self, sim: &mut Box<Sim>, waiter: u32, fired: u64) -> Flow {
        // An earlier receiver of this signal may have ended the wait, and a new one have its key.
        if self
            .waiters
            .borrow()
            .get(waiter as usize)
            .is_some_and(|waiter| waiter.listened_at(fired))
        {
            self.wake(sim, waiter)?;
        }
        Ok(())
    }

    fn note_mail(&self, sim: &mut Box<Sim>, who: Who) -> Flow {
        let waiting = |sim: &Sim| sim.populations[usize::from(who.kind)].mailbox_len(who.index);
        let (before, mut unasked) = (waiting(sim), (who, 0)..(who, sim.core.ticket()));
        while before > 0 && waiting(sim) == before {
            let next = self
                .receivers
                .borrow()
                .range(unasked.clone())
                .next()
                .map(|(key, waiter)| (key.1, *waiter));
            let Some((ticket, waiter)) = next else { break };
            unasked.start.1 = ticket + 1;
            self.wake(sim, waiter)?;
        }
        Ok(())
    }

    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool> {
        let test = self.tests.borrow()[key as usize].0.clone();
        let holds = match test {
            Test::Until { condition, .. } => condition(sim),
            Test::Verdict {
                request,
                resource,
                said,
            } => self.should_grant(sim, request, resource) != said,
        };
        sim.check().map(|()| holds)
    }

    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let test = self.tests.borrow()[key as usize].0.clone();
        match test {
            Test::Until { waiter, .. } => self.wake(sim, waiter),
            Test::Verdict {
                request, resource, ..
            } => {
                self.reconsider(&sim.core, request, resource);
                Ok(())
            }
        }
    }

    fn report_missed(&self, core: &Core, key: u32) {
        match self.tests.borrow()[key as usize].0 {
            Test::Until { waiter, .. } => {
                let task = self.waiters.borrow()[waiter as usize].task;
                self.accuse(core, task, ErrorKind::Misuse(UNTIL_MISSED));
            }
            Test::Verdict { resource, .. } => self.report_missed_verdict(core, resource),
        }
    }

    fn quiet(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        if self.clean_up(&sim.core) {
            return sim.check().map(|()| true);
        }
        if self.inbox.has_any() {
            return self.resume_woken(sim).map(|()| true);
        }
        Ok(self.grant_one(sim)? || self.expire_one(sim)?)
    }

    fn run_dry(&self, sim: &Sim) -> Flow {
        let stalled = self
            .tasks
            .borrow()
            .iter()
            .find_map(|(key, task)| (task.waits == 0).then_some(key));
        if let Some(task) = stalled {
            self.accuse(&sim.core, task as u32, ErrorKind::Misuse(STALLED));
        }
        sim.check()
    }

    fn hold(&self, claim: u32, who: Who, trigger: TriggerId) {
        self.resources.borrow_mut().assign(claim, who, trigger);
    }

    fn release(&self, core: &Core, claim: u32) {
        self.withdraw(core, claim);
    }

    fn acting(&self) -> Option<String> {
        self.current_name()
    }

    fn finish(&self, sim: &mut Box<Sim>) {
        self.drop_all(sim);
    }
}
