//! Pauses a process while units that it held are pre-empted.
//!
//! The process is polled when a pause begins and when it ends. In between, its waits give no
//! outcome, except its deadlines and `preempted()`, and its delays are off the calendar.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::task::Waker;

use super::executor::Executor;
use super::task::{Task, TaskState};
use crate::engine::StepResult;
use crate::model::{Simulation, TaskId};

const ORPHAN_PREEMPTED: &str = "an allocation is pre-empted after the process that seized it has \
    ended, so there is nobody to pause; call `p.adopt(&held)` in the process that has it now, or \
    seize it with `.protected()`";

#[derive(Default)]
pub(super) struct Pause {
    /// The sequence numbers of the pre-empted requests, which count as open waits of the process.
    requests: BTreeSet<u64>,
    /// Those that combinators have polled its waits with.
    wakers: Vec<Waker>,
    /// When the process began, since its slot may pass to another.
    born: u64,
}

impl Executor {
    /// If a process lacks units that it held, says whether its delays are to start again.
    pub(super) fn pause_of(&self, task: &Task) -> Option<bool> {
        let table = self.resources.table.borrow();
        let own = table.losses(task.id).filter(|loss| loss.owned_since > task.born.get());
        own.map(|loss| loss.restarts).reduce(|one, other| one | other)
    }

    pub(super) fn wake_after_pause(&self, task: &Task, waker: &Waker) {
        if let Some(pause) = self.pauses.borrow_mut().get_mut(&task.id)
            && waker.data().addr() != self.waker.get()
        {
            pause.wakers.push(waker.clone());
        }
    }

    /// A process has lost units to pre-emption, has them back, or has given them up.
    pub fn update_pause(&self, sim: &mut Box<Simulation>, id: TaskId) -> StepResult {
        let task = self.tasks.get(id);
        let (is_live, born) = (task.state.get() != TaskState::Ended, task.born.get());
        let before = self.pauses.borrow_mut().remove(&id).unwrap_or_default();
        let mut requests = BTreeSet::new();
        for loss in self.resources.table.borrow().losses(id) {
            if is_live && loss.owned_since > born {
                requests.insert(loss.sequence);
            } else if !before.requests.contains(&loss.sequence) {
                return Err(sim.state.fail(None, crate::ErrorKind::Misuse(ORPHAN_PREEMPTED)));
            }
        }
        for &regained in before.requests.difference(&requests) {
            task.end_wait(regained);
        }
        requests
            .iter()
            .filter(|&&lost| !task.is_waiting(lost))
            .for_each(|&lost| task.add_wait(lost));
        let is_paused = !requests.is_empty();
        task.is_paused.set(is_paused);
        if is_paused {
            self.pauses.borrow_mut().insert(id, Pause { requests, wakers: Vec::new(), born });
        } else if !is_live || before.born != born {
            return Ok(());
        }
        before.wakers.into_iter().for_each(Waker::wake);
        task.open_waits().for_each(|wait| task.wake_combinator(wait));
        self.run_one(sim, task)
    }
}
