//! Runs one process after another for as long as nothing else comes up, with the model lent once.

use alloc::boxed::Box;
use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::Context;

use super::loan::Taken;
use super::scheduler::{NOBODY, Scheduler};
use super::task::{Stage, Task};
use super::wait::Sleeper;
use super::wakers::TaskWaker;
use crate::chart::Flow;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::model::{Call, Chore, Core, Event, ResourceLayer, Sim};

pub(super) const STALLED: &str = "it awaits a future that is not the model's and that nothing in the \
    model can wake; wait with `p.delay`, `p.seize`, `p.receive`, `p.signal` or `p.until`";

const DROPPED_AT_ONCE: &str = "an allocation was dropped before its process waited again, so it was \
    never held; keep it, as in `let held = p.seize(..).await;`, or call `release()` if that is meant";

impl Scheduler {
    /// Runs one step of a process, and nothing after it.
    pub fn run_alone(&self, sim: &mut Box<Sim>, task: &Task) -> Flow {
        sim.in_batch(|sim| self.run_from(sim, task)).map(|_| ())
    }

    /// Runs a step and perhaps many that follow it. Gives the entry that it could not run.
    pub fn run_from(&self, owner: &mut Box<Sim>, first: &Task) -> Flow<Option<Entry>> {
        let is_alone = owner.core.is_in_batch;
        self.now.set(owner.core.now());
        let _loan = self.shelf.lend(owner);
        let (mut task, spare) = (first, &mut *self.spare_waker.borrow_mut());
        loop {
            self.acting.set(task.key);
            self.step(task, spare);
            self.epoch.update(|epoch| epoch + 1);
            let mut sim = self.lent();
            if self.has_put_off.get() {
                self.conclude_errands(&sim.core, task);
            }
            sim.core.count_step(Who::NOBODY)?;
            self.acting.set(NOBODY);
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

    #[cold]
    fn conclude_errands(&self, core: &Core, task: &Task) {
        if self.has_dropped_at_once.take() && task.stage.get() != Stage::Ended {
            self.accuse(core, task.key, DROPPED_AT_ONCE);
        }
        self.run_errands(core);
    }

    #[inline(always)]
    fn lent(&self) -> Taken<'_> {
        let sim = self.shelf.take();
        sim.unwrap_or_else(|| unreachable!("whoever takes the model puts it back"))
    }

    /// Runs a process up to its next wait.
    #[inline(always)]
    fn step(&self, task: &Task, spare: &mut TaskWaker) {
        if task.stage.get() != Stage::Live {
            return self.step_entangled(task, spare);
        }
        let has_ended = poll(task, spare);
        if spare.is_in_use() {
            self.leave_spare_to(task, has_ended, spare);
        } else {
            self.conclude(task, has_ended);
        }
    }

    /// Ends a step after which no foreign future has the process's waker.
    #[inline(always)]
    fn conclude(&self, task: &Task, has_ended: bool) {
        if has_ended {
            self.tasks.end(task);
        } else if !task.has_waits() {
            self.accuse(&self.lent().core, task.key, STALLED);
        }
    }

    #[cold]
    fn leave_spare_to(&self, task: &Task, has_ended: bool, spare: &mut TaskWaker) {
        let used = core::mem::replace(spare, spare.next());
        self.waker.set(spare.address());
        self.conclude_with(task, has_ended, used);
    }

    #[cold]
    fn step_entangled(&self, task: &Task, spare: &TaskWaker) {
        let own = self.own_wakers.borrow_mut().take(task.key);
        if let Some(own) = own.filter(|_| task.stage.get() == Stage::Entangled) {
            self.waker.set(own.address());
            let has_ended = poll(task, &own);
            self.waker.set(spare.address());
            self.conclude_with(task, has_ended, own);
        }
    }

    fn conclude_with(&self, task: &Task, has_ended: bool, own: TaskWaker) {
        if own.is_in_use() && !has_ended {
            task.stage.set(Stage::Entangled);
            self.own_wakers.borrow_mut().give(task.key, own);
        } else {
            task.stage.set(Stage::Live);
            self.conclude(task, has_ended);
        }
        self.chores.raise(Chore::Processes);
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
                return Ok(Continue(self.tasks.get(task)));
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
                    if let Some(task) = self.reach(&sim.core, entry) {
                        return Ok(Continue(task));
                    }
                }
                other => return Ok(Break(other)),
            }
        }
    }

    /// What a wait is for has happened. Gives its process, unless it had been cancelled.
    #[inline(always)]
    pub fn end_wait(&self, sleeper: Sleeper) -> Option<&Task> {
        let task = self.tasks.get(sleeper.key);
        task.end_wait(sleeper.ticket).then_some(task)
    }

    /// Moves the clock to the end of a delay, unless that has been cancelled.
    #[inline(always)]
    pub fn reach(&self, core: &Core, entry: Entry) -> Option<&Task> {
        let sleeper = Sleeper::of(&entry);
        let is_deadline = entry.extra != 0;
        if !is_deadline && let Some(task) = self.end_wait(sleeper) {
            core.reach(entry.time);
            self.now.set(entry.time);
            return Some(task);
        }
        self.pass(core, sleeper, entry.time);
        None
    }

    /// Deals with a deadline, or with an entry that stands for nothing.
    #[inline(never)]
    fn pass(&self, core: &Core, sleeper: Sleeper, time: f64) {
        if self.tasks.get(sleeper.key).is_waiting(sleeper.ticket) {
            core.reach(time);
            self.now.set(time);
            self.expiring.borrow_mut().push_back(sleeper);
            self.chores.raise(Chore::Processes);
        } else {
            core.note_stranded_gone();
        }
    }
}

/// Says whether the process has ended.
#[inline(always)]
fn poll(task: &Task, waker: &TaskWaker) -> bool {
    let context = &mut Context::from_waker(&waker.waker);
    Pin::new(&mut **task.body.borrow_mut()).poll(context).is_ready()
}
