//! Runs one process after another for as long as nothing else comes up, with the model lent once.

use alloc::boxed::Box;
use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::Context;

use super::scheduler::Scheduler;
use super::tasks::{Body, Stage};
use super::waiters::{Turn, WaiterId};
use super::wakers::TaskWaker;
use crate::chart::Flow;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;
use crate::sim::model::{Call, Chore, Core, Event, ResourceLayer, Sim};

pub(super) const STALLED: &str = "it awaits a future that is not the model's and that nothing in the \
    model can wake; wait with `p.delay`, `p.seize`, `p.receive`, `p.signal` or `p.until`";

impl Scheduler {
    /// Runs one step of a process, and nothing after it.
    pub fn run_alone(&self, sim: &mut Box<Sim>, turn: Turn) -> Flow {
        sim.in_batch(|sim| self.run_from(sim, turn)).map(|_| ())
    }

    /// Runs a step and perhaps many that follow it. Gives the entry that it could not run.
    pub fn run_from(&self, owner: &mut Box<Sim>, mut turn: Turn) -> Flow<Option<Entry>> {
        let is_alone = owner.core.is_in_batch;
        let _loan = self.lend(owner);
        let mut sim = self.sim.borrow_mut();
        loop {
            if let Some((mut body, stage)) = self.begin_step(&sim.core, turn)? {
                drop(sim);
                let (has_ended, is_entangled) = if stage == Stage::Live {
                    let spare = self.spare_waker.borrow();
                    (poll(&mut body, &spare), spare.is_in_use())
                } else {
                    self.poll_entangled(turn.task, &mut body)
                };
                sim = self.sim.borrow_mut();
                self.end_step(&sim.core, turn.task, body, has_ended, is_entangled);
            }
            sim.check()?;
            if is_alone {
                return Ok(None);
            }
            turn = match self.next_turn(&mut sim)? {
                Continue(turn) => turn,
                Break(entry) => return Ok(entry),
            };
        }
    }

    /// Takes a process out to be polled, unless it has ended.
    #[inline(always)]
    fn begin_step(&self, core: &Core, turn: Turn) -> Flow<Option<(Box<dyn Body>, Stage)>> {
        let task = &mut self.tasks.borrow_mut().places[turn.task as usize];
        self.now.set(core.now());
        self.current.task.set(turn.task);
        self.current.origin.set(Some(task.origin));
        self.current
            .waits
            .set(task.waits.wrapping_sub(turn.has_ended_wait.into()));
        core.count_step(Who::NOBODY)?;
        let body = task.body.take_if(|_| task.stage != Stage::Ended);
        Ok(body.map(|body| (body, task.stage)))
    }

    #[inline(always)]
    fn end_step(
        &self,
        core: &Core,
        key: u32,
        body: Box<dyn Body>,
        has_ended: bool,
        is_entangled: bool,
    ) {
        self.epoch.update(|epoch| epoch + 1);
        let mut tasks = self.tasks.borrow_mut();
        let task = &mut tasks.places[key as usize];
        task.body = Some(body);
        task.waits = self.current.waits.get();
        let has_no_waits = task.waits == 0;
        if is_entangled {
            self.entangle(key, &mut task.stage, has_ended);
        }
        if has_ended {
            tasks.end(key);
        } else if has_no_waits && !is_entangled {
            drop(tasks);
            self.accuse(core, key, STALLED);
        }
        self.current.origin.set(None);
    }

    /// Polls a process with its own waker. Says whether it has ended, and whether that is in use.
    #[cold]
    fn poll_entangled(&self, task: u32, body: &mut Box<dyn Body>) -> (bool, bool) {
        let own = self.own_wakers.borrow_mut().take(task);
        let Some(own) = own else {
            unreachable!("a process that has ended takes no steps")
        };
        let spare = self.current.waker.replace(own.waker.data().addr());
        let has_ended = poll(body, &own);
        self.current.waker.set(spare);
        let is_in_use = own.is_in_use();
        if is_in_use && !has_ended {
            self.own_wakers.borrow_mut().give(task, own);
        } else {
            self.tasks.borrow_mut().places[task as usize].stage = Stage::Live;
        }
        (has_ended, is_in_use && !has_ended)
    }

    /// Leaves the spare waker to the process whose step has put it to use.
    #[cold]
    fn entangle(&self, task: u32, stage: &mut Stage, has_ended: bool) {
        if core::mem::replace(stage, Stage::Entangled) == Stage::Live {
            let used = self.spare_waker.replace_with(|used| used.next());
            self.current
                .waker
                .set(self.spare_waker.borrow().waker.data().addr());
            if !has_ended {
                self.own_wakers.borrow_mut().give(task, used);
            }
            self.chores.raise(Chore::Processes);
        }
    }

    /// What the main loop would do next, for as long as that is a start, a grant or a delay's end.
    #[inline(always)]
    fn next_turn(&self, sim: &mut Box<Sim>) -> Flow<ControlFlow<Option<Entry>, Turn>> {
        loop {
            let queue = sim.core.queue.get_mut();
            if let Some(call) = queue.front() {
                let &Call::Launch(task) = call else {
                    return Ok(Break(None));
                };
                queue.pop_front();
                sim.admit_expected();
                return Ok(Continue(Turn::of(task)));
            }
            if sim.core.chores.any() && !sim.is_due() {
                if !sim.core.chores.has_only(Chore::Grants) {
                    return Ok(Break(None));
                }
                match self.resources.serve(sim)? {
                    Some(key) => return Ok(Continue(self.end_wait(key))),
                    None => continue,
                }
            }
            let horizon = sim.core.horizon;
            let entry = sim.core.calendar.get_mut().pop_at_hand(horizon);
            match entry {
                Some(entry) if matches!(Event::of(&entry), Event::Wake(..)) => {
                    if let Some(turn) = self.reach(&sim.core, entry) {
                        return Ok(Continue(turn));
                    }
                }
                _ => return Ok(Break(entry)),
            }
        }
    }

    /// Moves the clock to the end of a delay, unless that has been cancelled.
    #[inline(always)]
    pub fn reach(&self, core: &Core, entry: Entry) -> Option<Turn> {
        let id = WaiterId::of(&entry);
        if !self.is_waiting(id) {
            core.stranded.update(|stranded| stranded.saturating_sub(1));
            return None;
        }
        core.reach(entry.time);
        if entry.extra != 0 {
            self.expire_later(id);
            return None;
        }
        Some(self.end_wait(id.key))
    }

    #[inline(never)]
    fn expire_later(&self, deadline: WaiterId) {
        self.expiring.borrow_mut().push_back(deadline);
        self.chores.raise(Chore::Processes);
    }
}

/// Says whether the process has ended.
#[inline(always)]
fn poll(body: &mut Box<dyn Body>, waker: &TaskWaker) -> bool {
    let context = &mut Context::from_waker(&waker.waker);
    Pin::new(&mut **body).poll(context).is_ready()
}
