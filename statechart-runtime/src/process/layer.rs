//! What the scheduler does when the model calls on it.

use alloc::boxed::Box;
use alloc::string::String;

use super::scheduler::{NOBODY, Scheduler};
use super::wait::{Registration, Sleeper};
use super::waits::Listener;
use crate::chart::{Flow, Halt};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::model::{Chore, Core, ProcessLayer, Sim, Watcher};

const WOKEN_FROM_OUTSIDE: &str = "it was woken from another thread, so it awaits something in real \
    time, which has no place in simulated time; wait with `p.delay` and the model's other waits";

const UNTIL_MISSED: &str = "the condition of its `until` changed unnoticed; it reads data behind a \
    `Cell`, `Mutex`, atomic or static, so move that data into the world as a plain field, or wait \
    with `until(..).polled()`";

impl Scheduler {
    /// Ends a wait and runs its process, unless the wait had been cancelled.
    fn wake(&self, sim: &mut Box<Sim>, sleeper: Sleeper) -> Flow {
        self.end_wait(sleeper).map_or(Ok(()), |task| self.run_alone(sim, task))
    }

    /// Resumes the processes that foreign futures have woken, and says whether there were any.
    fn resume_woken(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let rings = self.own_wakers.borrow().take_rings();
        let has_any = !rings.is_empty();
        for ring in rings {
            let is_from_another_thread = ring.is_from_another_thread;
            let Some(task) = self.own_wakers.borrow().task_of(ring) else {
                continue;
            };
            if is_from_another_thread {
                self.accuse(&sim.core, task, WOKEN_FROM_OUTSIDE);
                return Err(Halt);
            }
            self.run_alone(sim, self.tasks.get(task))?;
            sim.in_batch(Sim::work_off_queue)?;
        }
        Ok(has_any)
    }
}

impl Watcher for Scheduler {
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool> {
        let condition = self.tests.borrow()[key as usize].condition.clone();
        let holds = condition(sim);
        sim.check().map(|()| holds)
    }

    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let sleeper = self.tests.borrow()[key as usize].sleeper;
        self.undo(&sim.core, Registration::Test(key), sleeper.ticket);
        self.wake(sim, sleeper)
    }

    fn report_missed(&self, core: &Core, key: u32) {
        let sleeper = self.tests.borrow()[key as usize].sleeper;
        self.accuse(core, sleeper.key, UNTIL_MISSED);
    }
}

impl ProcessLayer for Scheduler {
    fn run_streak(&self, sim: &mut Box<Sim>, entry: Entry) -> Flow<Option<Entry>> {
        let task = self.reach(&sim.core, entry);
        task.map_or(Ok(None), |task| self.run_from(sim, task))
    }

    fn launch(&self, sim: &mut Box<Sim>, task: u32) -> Flow<Option<Entry>> {
        self.run_from(sim, self.tasks.get(task))
    }

    fn keeps(&self, entry: &Entry) -> bool {
        let Sleeper { key, ticket } = Sleeper::of(entry);
        self.tasks.get(key).is_waiting(ticket)
    }

    fn prefetch(&self, key: u32) {
        self.tasks.prefetch(key);
    }

    fn receive_signal(&self, sim: &mut Box<Sim>, key: u32, fired: u64) -> Flow {
        // An earlier receiver of this signal may have ended the wait, and a new one have its key.
        let listener = self.listeners.borrow().get(key as usize).copied();
        if let Some(Listener { sleeper, .. }) = listener
            && sleeper.ticket < fired
        {
            self.undo(&sim.core, Registration::Listener(key), sleeper.ticket);
            self.wake(sim, sleeper)?;
        }
        Ok(())
    }

    fn note_mail(&self, sim: &mut Box<Sim>, who: Who) -> Flow {
        let waiting = |sim: &Sim| sim.populations[usize::from(who.kind)].mailbox_len(who.index);
        let (before, mut unasked) = (waiting(sim), (who, 0)..(who, sim.core.ticket()));
        while before > 0 && waiting(sim) == before {
            let receivers = self.receivers.borrow();
            let Some((&(_, ticket), &key)) = receivers.range(unasked.clone()).next() else {
                break;
            };
            drop(receivers);
            unasked.start.1 = ticket + 1;
            self.tasks.get(key).ring(ticket);
            self.run_alone(sim, self.tasks.get(key))?;
            sim.admit_expected();
        }
        Ok(())
    }

    fn note_grant(&self, sim: &mut Box<Sim>, sleeper: Sleeper) -> Flow {
        self.wake(sim, sleeper)
    }

    fn catch_up(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let has_acted = self.run_errands(&sim.core) || self.resume_woken(sim)?;
        if self.own_wakers.borrow().is_empty() && self.expiring.borrow().is_empty() && !has_acted {
            sim.core.chores.lower(Chore::Processes);
        }
        sim.check().map(|()| has_acted)
    }

    fn expire_one(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let Some(deadline) = self.expiring.borrow_mut().pop_front() else {
            return Ok(false);
        };
        self.wake(sim, deadline).map(|()| true)
    }

    fn acting(&self) -> Option<String> {
        Some(self.acting.get()).filter(|&task| task != NOBODY).map(|task| self.name(task))
    }

    /// The model stays within reach of whatever their destructors do, which may start more.
    fn finish(&self, sim: &mut Box<Sim>) {
        self.now.set(sim.core.now());
        let loan = self.shelf.lend(sim);
        self.tasks.drop_all();
        drop(loan);
        self.run_errands(&sim.core);
    }
}
