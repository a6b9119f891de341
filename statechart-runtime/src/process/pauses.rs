//! Pauses a process while units that it held are pre-empted.
//!
//! The process is polled at each loss, and when the pause ends. In between, its waits give no outcome,
//! except its deadlines and `preempted()`. Its delays are off the calendar, and its requests aside.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::RangeInclusive;
use core::task::Waker;

use super::executor::Executor;
use super::task::{Task, TaskState};
use crate::engine::StepResult;
use crate::model::{Simulation, TaskId};
use crate::resource::RequestId;

const ORPHAN_PREEMPTED: &str = "an allocation is pre-empted after the process that seized it has \
    ended, so there is nobody to pause; call `p.adopt(&held)` in the process that has it now, or \
    seize it with `.protected()`";

pub(super) struct Pause {
    /// The sequence number of an open wait that stands for all that is lost.
    wait: u64,
    aside: Vec<(RequestId, u64)>,
    /// The open waits that have been polled, and cannot end before the pause does.
    held_back: BTreeSet<u64>,
    /// Those that combinators have polled its waits with.
    wakers: Vec<Waker>,
    /// When the process began, since its task may pass to another.
    born: u64,
}

/// A pause in which a wait was not polled, since it was kept pinned while its process awaited
/// another. The wait allows for it at its next poll.
pub(super) struct MissedPause {
    pub from: f64,
    /// Infinite while it lasts.
    pub to: f64,
    pub restarts: bool,
}

fn waits_of(task: &Task) -> RangeInclusive<(TaskId, u64)> {
    (task.id, 0)..=(task.id, u64::MAX)
}

impl Pause {
    /// The waits that only the end of the pause can move on.
    fn waits(&self) -> impl Iterator<Item = u64> {
        let aside = self.aside.iter().map(|request| request.1);
        aside.chain(self.held_back.iter().copied()).chain([self.wait])
    }
}

impl Executor {
    /// If a process lacks units that it held, says whether its delays are to start again.
    pub(super) fn pause_of(&self, task: &Task) -> Option<bool> {
        self.resources.table.borrow().pause_of(task.requester())
    }

    /// The waits of a process that stand for its pause, or have to wait for its end.
    pub(super) fn paused_waits(&self, task: &Task) -> BTreeSet<u64> {
        self.pauses.borrow().get(&task.id).into_iter().flat_map(Pause::waits).collect()
    }

    pub(super) fn hold_back(&self, task: &Task, sequence: u64, waker: &Waker) {
        if let Some(pause) = self.pauses.borrow_mut().get_mut(&task.id) {
            pause.held_back.insert(sequence);
            if waker.data().addr() != self.waker.get() {
                pause.wakers.push(waker.clone());
            }
        }
    }

    /// A request of a process has been pre-empted.
    pub fn note_loss(&self, sim: &mut Box<Simulation>, request: RequestId) -> StepResult {
        let (state, mut table) = (&sim.state, self.resources.table.borrow_mut());
        let Some(task) = table.loser(request).map(|id| self.tasks.get(id)) else { return Ok(()) };
        if task.state.get() == TaskState::Ended || !table.is_owned_by(request, task.requester()) {
            return Err(state.fail(None, crate::ErrorKind::Misuse(ORPHAN_PREEMPTED)));
        }
        let (mut pauses, born) = (self.pauses.borrow_mut(), task.born.get());
        let pause = pauses.entry(task.id).or_insert_with(|| {
            let wait = state.agenda.next_sequence().0;
            task.add_wait(wait);
            Pause {
                wait,
                aside: Vec::new(),
                held_back: BTreeSet::new(),
                wakers: Vec::new(),
                born: 0,
            }
        });
        if core::mem::replace(&mut pause.born, born) != born {
            pause.aside = table.set_aside(state, task.requester());
        }
        drop((table, pauses));
        task.is_paused.set(true);
        self.poll_all_waits(sim, task)?;
        self.note_unpolled(task, sim.state.now());
        Ok(())
    }

    /// Keeps a loss for the waits that the poll at that loss has not reached.
    fn note_unpolled(&self, task: &Task, now: f64) {
        let Some(restarts) = self.pause_of(task) else { return };
        let (mut missed, paused) = (self.missed_pauses.borrow_mut(), self.paused_waits(task));
        for wait in task.open_waits().filter(|wait| !paused.contains(wait)) {
            missed.entry((task.id, wait)).or_default();
        }
        for (_, pauses) in missed.range_mut(waits_of(task)) {
            match pauses.last_mut().filter(|last| last.to == f64::INFINITY) {
                Some(last) => last.restarts |= restarts,
                None => pauses.push(MissedPause { from: now, to: f64::INFINITY, restarts }),
            }
        }
    }

    pub(super) fn take_missed_pauses(&self, task: &Task, wait: u64) -> Option<Vec<MissedPause>> {
        let missed = &mut *self.missed_pauses.borrow_mut();
        let own = missed.remove(&(task.id, wait))?;
        let has_more = missed.range(waits_of(task)).next().is_some();
        task.is_paused.set(has_more || self.pauses.borrow().contains_key(&task.id));
        Some(own)
    }

    /// A process has units back that were pre-empted, or has given them up.
    pub fn note_regain(&self, sim: &mut Box<Simulation>, id: TaskId) -> StepResult {
        let task = self.tasks.get(id);
        let is_live = task.state.get() != TaskState::Ended;
        if is_live && self.pause_of(task).is_some() {
            return Ok(());
        }
        let Some(pause) = self.pauses.borrow_mut().remove(&id) else { return Ok(()) };
        task.end_wait(pause.wait);
        task.is_paused.set(false);
        for (_, pauses) in self.missed_pauses.borrow_mut().range_mut(waits_of(task)) {
            pauses.last_mut().into_iter().for_each(|last| last.to = last.to.min(sim.state.now()));
            task.is_paused.set(true);
        }
        for &request in pause.aside.iter().rev() {
            self.resources.table.borrow_mut().bring_back(&sim.state, request);
        }
        if !is_live || pause.born != task.born.get() {
            return Ok(());
        }
        pause.wakers.into_iter().for_each(Waker::wake);
        self.poll_all_waits(sim, task)
    }

    fn poll_all_waits(&self, sim: &mut Box<Simulation>, task: &Task) -> StepResult {
        task.open_waits().for_each(|wait| task.wake_combinator(wait));
        self.run_one(sim, task)
    }
}
