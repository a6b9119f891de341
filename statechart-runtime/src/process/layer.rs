//! What the scheduler does when the model calls on it.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use super::scheduler::Scheduler;
use super::streak::STALLED;
use super::waiters::{Turn, WaiterId};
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
    /// Ends a wait, undoes its registration, and runs its process.
    fn wake(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        self.undo(&sim.core, self.waiter(key));
        self.run_alone(sim, self.end_wait(key))
    }

    /// Resumes the processes that foreign futures have woken, and says whether there were any.
    fn resume_woken(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let wakes = self.own_wakers.borrow().take_wakes();
        for wake in &wakes {
            let Some(task) = self.own_wakers.borrow().task_of(wake) else {
                continue;
            };
            if wake.is_from_another_thread {
                self.accuse(&sim.core, task, WOKEN_FROM_OUTSIDE);
                return Err(Halt);
            }
            self.run_alone(sim, Turn::of(task))?;
            sim.in_batch(Sim::work_off_queue)?;
        }
        Ok(!wakes.is_empty())
    }
}

impl Watcher for Scheduler {
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool> {
        let condition = self.tests.borrow()[key as usize].condition.clone();
        let holds = condition(sim);
        sim.check().map(|()| holds)
    }

    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let waiter = self.tests.borrow()[key as usize].waiter;
        self.wake(sim, waiter)
    }

    fn report_missed(&self, core: &Core, key: u32) {
        let waiter = self.tests.borrow()[key as usize].waiter;
        self.accuse(core, self.waiter(waiter).task, UNTIL_MISSED);
    }
}

impl ProcessLayer for Scheduler {
    fn run_streak(&self, sim: &mut Box<Sim>, entry: Entry) -> Flow<Option<Entry>> {
        let turn = self.reach(&sim.core, entry);
        turn.map_or(Ok(None), |turn| self.run_from(sim, turn))
    }

    fn launch(&self, sim: &mut Box<Sim>, task: u32) -> Flow<Option<Entry>> {
        self.run_from(sim, Turn::of(task))
    }

    fn keeps(&self, entry: &Entry) -> bool {
        self.is_waiting(WaiterId::of(entry))
    }

    fn receive_signal(&self, sim: &mut Box<Sim>, key: u32, fired: u64) -> Flow {
        // An earlier receiver of this signal may have ended the wait, and a new one have its key.
        if (1..fired).contains(&self.waiter(key).ticket) {
            self.wake(sim, key)?;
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
            self.ring(key);
            self.run_alone(sim, Turn::of(self.waiter(key).task))?;
            sim.admit_expected();
        }
        Ok(())
    }

    fn note_grant(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        self.run_alone(sim, self.end_wait(key))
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
        if self.is_waiting(deadline) {
            self.run_alone(sim, self.end_wait(deadline.key))?;
        }
        Ok(true)
    }

    fn run_dry(&self, sim: &Sim) -> Flow {
        let own_wakers = self.own_wakers.borrow();
        let has_no_waits = |&task: &u32| self.tasks.borrow().places[task as usize].waits == 0;
        if let Some(task) = own_wakers.tasks().filter(has_no_waits).min() {
            self.accuse(&sim.core, task, STALLED);
        }
        sim.check()
    }

    fn acting(&self) -> Option<String> {
        let origin = self.current.origin.get()?;
        let (file, line) = (origin.file(), origin.line());
        Some(format!("the process started at {file}:{line}"))
    }

    /// The model stays within reach of whatever their destructors do, which may start more.
    fn finish(&self, sim: &mut Box<Sim>) {
        self.now.set(sim.core.now());
        let _loan = self.lend(sim);
        loop {
            let bodies = self.tasks.borrow_mut().end_all();
            if bodies.is_empty() {
                break;
            }
        }
        self.own_wakers.take();
    }
}
