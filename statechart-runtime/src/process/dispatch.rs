//! Turns the model's events into steps of processes, and runs on while only processes are due.

use alloc::boxed::Box;
use alloc::string::String;
use core::ops::ControlFlow::{self, Break, Continue};

use super::executor::{Executor, Registration, SignalWait, WaitKey};
use super::task::{NO_TASK, Task};
use crate::chart::{Flow, Halt};
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::model::{
    Call, Chore, Core, Event, ProcessLayer, ResourceLayer, Sim, TaskId, WaitId, Watcher,
};

const WOKEN_FROM_OUTSIDE: &str = "it was woken from another thread, so it awaits something in real \
    time, which has no place in simulated time; wait with `p.delay` and the model's other waits";

const UNTIL_MISSED: &str = "the condition of its `until` changed unnoticed; it reads data behind a \
    `Cell`, `Mutex`, atomic or static, so move that data into the world as a plain field, or wait \
    with `until(..).polled()`";

impl Executor {
    /// Runs one step of a process, and nothing after it.
    fn run_alone(&self, sim: &mut Box<Sim>, task: &Task) -> Flow {
        sim.in_batch(|sim| self.run_from(sim, task)).map(|_| ())
    }

    /// Runs a step, and those of processes that follow it. Gives any calendar entry that it took
    /// and could not run.
    fn run_from(&self, owner: &mut Box<Sim>, first: &Task) -> Flow<Option<Entry>> {
        let is_alone = owner.core.is_in_batch;
        self.now.set(owner.core.now());
        let _installed = self.model.install(owner);
        let (mut task, spare) = (first, &mut *self.spare_waker.borrow_mut());
        loop {
            self.current.set(task.id);
            self.step(task, spare);
            self.epoch.update(|epoch| epoch + 1);
            let mut sim = self.borrow_model();
            if self.has_deferred.get() {
                self.finish_step_with_deferred(&sim.core, task);
            }
            sim.core.count_step(Who::NOBODY)?;
            self.current.set(NO_TASK);
            sim.check()?;
            if is_alone {
                return Ok(None);
            }
            task = match self.next_turn(&mut sim)? {
                Continue(task) => task,
                Break(entry) => return Ok(entry),
            };
        }
    }

    /// What the main loop would do next, for as long as that is a start, a grant or a delay's end.
    #[inline(always)]
    fn next_turn(&self, sim: &mut Box<Sim>) -> Flow<ControlFlow<Option<Entry>, &Task>> {
        loop {
            let queue = sim.core.queue.get_mut();
            if let Some(call) = queue.front() {
                let &Call::Launch(task) = call else {
                    return Ok(Break(None));
                };
                queue.pop_front();
                sim.admit_expected();
                return Ok(Continue(self.tasks.get(TaskId(task))));
            }
            if sim.core.chores.any() && !sim.is_due() {
                if !sim.core.chores.has_only(Chore::Grants) {
                    return Ok(Break(None));
                }
                match self.resources.serve(sim)?.and_then(|served| self.end_wait(served)) {
                    Some(task) => return Ok(Continue(task)),
                    None => continue,
                }
            }
            if sim.core.lookahead.is_on.get() {
                sim.core.look_ahead();
            }
            let horizon = sim.core.horizon;
            match sim.core.calendar.get_mut().pop_at_hand(horizon) {
                Some(entry) if matches!(Event::of(&entry), Event::Wake(..)) => {
                    if let Some(task) = self.advance_to(&sim.core, entry) {
                        return Ok(Continue(task));
                    }
                }
                other => return Ok(Break(other)),
            }
        }
    }

    /// Closes a wait whose event has happened. Gives its process, unless it had been cancelled.
    #[inline(always)]
    fn end_wait(&self, wait: WaitId) -> Option<&Task> {
        let task = self.tasks.get(wait.task);
        task.end_wait(wait.sequence).then_some(task)
    }

    /// Moves the clock to the end of a delay, unless that has been cancelled.
    #[inline(always)]
    fn advance_to(&self, core: &Core, entry: Entry) -> Option<&Task> {
        let wait = WaitId::of(&entry);
        let is_deadline = entry.extra != 0;
        if !is_deadline && let Some(task) = self.end_wait(wait) {
            core.reach(entry.time);
            self.now.set(entry.time);
            return Some(task);
        }
        self.pass_deadline_or_stale(core, wait, entry.time);
        None
    }

    /// A deadline is put off to the end of its instant, and the entry of a cancelled wait is dropped.
    #[inline(never)]
    fn pass_deadline_or_stale(&self, core: &Core, wait: WaitId, time: f64) {
        if self.tasks.get(wait.task).is_waiting(wait.sequence) {
            core.reach(time);
            self.now.set(time);
            self.due_deadlines.borrow_mut().push_back(wait);
            self.chores.raise(Chore::Processes);
        } else {
            core.note_stranded_gone();
        }
    }

    /// Ends a wait and runs its process, unless the wait had been cancelled.
    fn wake(&self, sim: &mut Box<Sim>, wait: WaitId) -> Flow {
        self.end_wait(wait).map_or(Ok(()), |task| self.run_alone(sim, task))
    }

    /// Resumes the processes whose own wakers have been woken, and says whether there were any.
    fn resume_woken(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let wakeups = self.own_wakers.borrow().take_wakeups();
        let has_any = !wakeups.is_empty();
        for wakeup in wakeups {
            let Some(task) = self.own_wakers.borrow().task_of(&wakeup) else { continue };
            if wakeup.is_from_another_thread {
                self.fail_task(&sim.core, task, WOKEN_FROM_OUTSIDE);
                return Err(Halt);
            }
            // It would count as a copy of the waker that is still in use.
            drop(wakeup);
            self.run_alone(sim, self.tasks.get(task))?;
            sim.in_batch(Sim::work_off_queue)?;
        }
        Ok(has_any)
    }
}

impl Watcher for Executor {
    fn holds(&self, sim: &mut Sim, key: u32) -> Flow<bool> {
        let condition = self.condition_waits.borrow()[key as usize].condition.clone();
        let holds = condition(sim);
        sim.check().map(|()| holds)
    }

    fn fire_condition(&self, sim: &mut Box<Sim>, key: u32) -> Flow {
        let wait = self.condition_waits.borrow()[key as usize].wait;
        self.deregister(&sim.core, Registration::Condition(WaitKey(key)), wait.sequence);
        self.wake(sim, wait)
    }

    fn report_missed(&self, core: &Core, key: u32) {
        let wait = self.condition_waits.borrow()[key as usize].wait;
        self.fail_task(core, wait.task, UNTIL_MISSED);
    }
}

impl ProcessLayer for Executor {
    fn run_streak(&self, sim: &mut Box<Sim>, entry: Entry) -> Flow<Option<Entry>> {
        let task = self.advance_to(&sim.core, entry);
        task.map_or(Ok(None), |task| self.run_from(sim, task))
    }

    fn launch(&self, sim: &mut Box<Sim>, task: u32) -> Flow<Option<Entry>> {
        self.run_from(sim, self.tasks.get(TaskId(task)))
    }

    fn keeps(&self, entry: &Entry) -> bool {
        let WaitId { task, sequence } = WaitId::of(entry);
        self.tasks.get(task).is_waiting(sequence)
    }

    fn prefetch(&self, key: u32) {
        self.tasks.prefetch(TaskId(key));
    }

    fn receive_signal(&self, sim: &mut Box<Sim>, key: u32, fired: u64) -> Flow {
        // An earlier receiver of this signal may have ended the wait, and a new one have its key.
        let waiting = self.signal_waits.borrow().get(key as usize).copied();
        if let Some(SignalWait { wait, .. }) = waiting
            && wait.sequence < fired
        {
            self.deregister(&sim.core, Registration::Signal(WaitKey(key)), wait.sequence);
            self.wake(sim, wait)?;
        }
        Ok(())
    }

    fn note_mail(&self, sim: &mut Box<Sim>, who: Who) -> Flow {
        let waiting = |sim: &Sim| sim.populations[usize::from(who.kind)].mailbox_len(who.index);
        let (before, mut unasked) = (waiting(sim), (who, 0)..(who, sim.core.ticket()));
        while before > 0 && waiting(sim) == before {
            let receivers = self.receivers.borrow();
            let Some((&(_, sequence), &task)) = receivers.range(unasked.clone()).next() else {
                break;
            };
            drop(receivers);
            unasked.start.1 = sequence + 1;
            self.tasks.get(task).wake_combinator(sequence);
            self.run_alone(sim, self.tasks.get(task))?;
            sim.admit_expected();
        }
        Ok(())
    }

    fn note_grant(&self, sim: &mut Box<Sim>, wait: WaitId) -> Flow {
        self.wake(sim, wait)
    }

    fn catch_up(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let has_acted = self.run_deferred(&sim.core) || self.resume_woken(sim)?;
        if self.own_wakers.borrow().is_empty()
            && self.due_deadlines.borrow().is_empty()
            && !has_acted
        {
            sim.core.chores.lower(Chore::Processes);
        }
        sim.check().map(|()| has_acted)
    }

    fn expire_one(&self, sim: &mut Box<Sim>) -> Flow<bool> {
        let Some(deadline) = self.due_deadlines.borrow_mut().pop_front() else {
            return Ok(false);
        };
        self.wake(sim, deadline).map(|()| true)
    }

    fn acting(&self) -> Option<String> {
        Some(self.current.get()).filter(|&task| task != NO_TASK).map(|task| self.name(task))
    }

    /// The model is installed, since destructors may use it, and even start more processes.
    fn finish(&self, sim: &mut Box<Sim>) {
        self.now.set(sim.core.now());
        let installed = self.model.install(sim);
        self.tasks.drop_all();
        drop(installed);
        self.run_deferred(&sim.core);
    }
}
