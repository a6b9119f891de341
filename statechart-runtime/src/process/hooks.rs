//! What the scheduler does when the model calls on it.

use alloc::boxed::Box;
use alloc::string::String;

use super::scheduler::STALLED;
use super::tasks::{Role, Waiter};
use super::{Scheduler, Test};
use crate::chart::{Flow, Halt, TriggerId};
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
    /// Resumes the processes that foreign futures have woken, and says whether there were any.
    #[cold]
    fn resume_woken(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        if !self.inbox.has_any() {
            return Ok(false);
        }
        sim.in_batch(|sim| {
            for woken in self.inbox.take() {
                if woken.is_from_another_thread {
                    self.accuse(&sim.core, woken.task, ErrorKind::Misuse(WOKEN_FROM_OUTSIDE));
                    return Err(Halt);
                }
                self.resume(sim, woken.task)?;
                sim.work_off_queue()?;
            }
            Ok(true)
        })
    }

    /// Lets the next deadline of this instant expire, and says whether there was one.
    #[inline]
    fn expire_one(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let Some((key, order)) = self.expiring.borrow_mut().pop_front() else {
            return Ok(false);
        };
        if self.waiter(key).order == order {
            self.wake(sim, key)?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn waiter(&self, key: u32) -> Waiter {
        self.tasks.borrow_mut().waiters[key as usize]
    }
}

impl Layer for Scheduler {
    fn run_event(&self, sim: &mut Box<Sim>, entry: &Entry) -> Flow {
        let (core, waiter) = (&sim.core, self.waiter(entry.index));
        if waiter.order != entry.order {
            core.stranded.update(|stranded| stranded.saturating_sub(1));
            return Ok(());
        }
        core.reach(entry.time);
        if waiter.role == Role::Deadline {
            self.expiring
                .borrow_mut()
                .push_back((entry.index, entry.order));
            core.wants_quiet.set(true);
            return Ok(());
        }
        self.wake(sim, entry.index)
    }

    fn keeps(&self, entry: &Entry) -> bool {
        self.waiter(entry.index).order == entry.order
    }

    fn launch(&self, sim: &mut Box<Sim>, task: u32) -> Flow {
        self.resume(sim, task)
    }

    fn note_release(&self, sim: &mut Box<Sim>, request: u32) -> Flow {
        self.run_release_hook(sim, request)
    }

    fn receive_signal(&self, sim: &mut Box<Sim>, waiter: u32, fired: u64) -> Flow {
        // An earlier receiver of this signal may have ended the wait, and a new one have its key.
        if matches!(self.waiter(waiter), Waiter { role: Role::Listener, order, .. } if order < fired)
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
            Test::Until { waiter, .. } => {
                self.disarm_test(&sim.core, key);
                self.wake(sim, waiter)
            }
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
                let task = self.waiter(waiter).task;
                self.accuse(core, task, ErrorKind::Misuse(UNTIL_MISSED));
            }
            Test::Verdict { resource, .. } => self.report_missed_verdict(core, resource),
        }
    }

    fn quiet(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let has_acted = self.clean_up(&sim.core)
            || self.has_strangers.get() && self.resume_woken(sim)?
            || self.grant_one(sim)?
            || self.expire_one(sim)?;
        let has_more = self.has_strangers.get()
            || self.resources.borrow_mut().has_listed()
            || !self.expiring.borrow_mut().is_empty();
        sim.core.wants_quiet.update(|wants| wants | has_more);
        sim.check().map(|()| has_acted)
    }

    fn run_dry(&self, sim: &Sim) -> Flow {
        let stalled = self
            .tasks
            .borrow_mut()
            .live()
            .find_map(|(key, task)| (task.waits == 0).then_some(key));
        if let Some(task) = stalled {
            self.accuse(&sim.core, task, ErrorKind::Misuse(STALLED));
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
