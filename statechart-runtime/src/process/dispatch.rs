//! Turns the model's events into steps of processes.

use alloc::boxed::Box;

use statechart_macros::inlined;

use super::executor::{Executor, Registration, SignalWait, WaitKey};
use super::model_cell::Borrowed;
use super::task::{NO_TASK, Task};
use super::wakers::TaskWaker;
use crate::agent::id::AgentSlot;
use crate::calendar::Entry;
use crate::engine::{Halt, StepResult};
use crate::model::{
    EndOfInstant, Event, ModelState, Next, Notice, ProcessEvent, Simulation, Sole, TaskId, WaitId,
};

const WOKEN_FROM_OUTSIDE: &str = "it was woken from another thread, so it awaits something in real \
    time, which has no place in simulated time; wait with `p.delay` and the model's other waits";

const UNTIL_MISSED: &str = "the condition of its `until` changed unnoticed; it reads data behind a \
    `Cell`, `Mutex`, atomic or static, so move that data into the world as a plain field, or wait \
    with `until(..).polled()`";

impl Executor {
    /// Runs the events of processes, and grants, for as long as the agenda has nothing else. Staying
    /// here saves installing the model for each step.
    ///
    /// Gives any event that it has taken off the agenda and could not run.
    #[inline(never)]
    pub fn run_while_processes(
        &self,
        owner: &mut Box<Simulation>,
        mut entry: Entry,
    ) -> StepResult<Option<Entry>> {
        self.now.set(owner.state.now());
        let _installed = self.model.install(owner);
        let spare = &mut *self.spare_waker.borrow_mut();
        loop {
            let Event::Process(event) = Event::of(&entry) else { return Ok(Some(entry)) };
            let task = match event {
                ProcessEvent::Start(task) => Some(self.tasks.get(task)),
                ProcessEvent::Wake(task) => {
                    self.end_delay(&self.borrow_model().state, task, &entry)
                }
                ProcessEvent::Hear(key) => self.hear(WaitKey(key)),
                ProcessEvent::Deadline(task) => {
                    let wait = WaitId { task, sequence: Event::sequence(&entry).0 };
                    self.reach_deadline(wait, entry.time);
                    None
                }
                ProcessEvent::Mail(slot) => self.offer_mail(slot, spare).map(|()| None)?,
                ProcessEvent::Notice(Notice::Offer(stock)) => {
                    self.offer_turn(stock, spare).map(|()| None)?
                }
                _ => return Ok(Some(entry)),
            };
            let Some(other) = self.run_steps(task, spare)? else { return Ok(None) };
            entry = other;
        }
    }

    /// Runs a step of this process, and then the commonest work: starts, ends of delays and grants.
    /// Gives the event that comes after those, if it is an event.
    #[inlined]
    fn run_steps(&self, first: Option<&Task>, spare: &mut TaskWaker) -> StepResult<Option<Entry>> {
        let mut sim = match first {
            Some(task) => self.take_step(task, spare)?,
            None => self.borrow_model(),
        };
        if sim.state.agenda.avoids_short_cuts {
            return Ok(None);
        }
        loop {
            let task = match sim.state.agenda.sole_source() {
                Some(Sole::Calendar) => {
                    sim.state.prefetch_in_time();
                    let Some(entry) = sim.state.agenda.pop_at_hand() else { break };
                    match Event::task_for(&entry, ProcessEvent::Wake) {
                        Some(task) => self.end_delay(&sim.state, task, &entry),
                        None => return Ok(Some(entry)),
                    }
                }
                Some(Sole::Queue) => {
                    let entry = sim.state.agenda.dequeue();
                    match Event::task_for(&entry, ProcessEvent::Start) {
                        Some(task) => Some(self.tasks.get(task)),
                        None => return Ok(Some(entry)),
                    }
                }
                Some(Sole::Grants) => {
                    self.resources.serve(&mut sim)?.and_then(|wait| self.end_wait(wait))
                }
                None => match sim.state.next() {
                    Next::Event(entry) => return Ok(Some(entry)),
                    _ => break,
                },
            };
            if let Some(task) = task {
                drop(sim);
                sim = self.take_step(task, spare)?;
            }
        }
        Ok(None)
    }

    /// Runs one step of a process, and nothing after it.
    pub(super) fn run_one(&self, sim: &mut Box<Simulation>, task: &Task) -> StepResult {
        sim.insert_spawned_within_event();
        self.now.set(sim.state.now());
        let _installed = self.model.install(sim);
        self.take_step(task, &mut self.spare_waker.borrow_mut()).map(drop)
    }

    /// Needs the model to be installed, and gives it borrowed.
    #[inlined]
    fn take_step(&self, task: &Task, spare: &mut TaskWaker) -> StepResult<Borrowed<'_>> {
        self.current.set(task.id);
        self.step(task, spare);
        self.epoch.set(self.epoch.get() + 1);
        let sim = self.borrow_model();
        if self.has_deferred.get() {
            self.finish_step_with_deferred(&sim.state, task);
        }
        sim.state.count_step(None)?;
        self.current.set(NO_TASK);
        sim.state.failure.check()?;
        Ok(sim)
    }

    /// Closes a wait whose event has happened. Gives its process, unless it had been cancelled.
    #[inlined]
    fn end_wait(&self, wait: WaitId) -> Option<&Task> {
        let task = self.tasks.get(wait.task);
        task.end_wait(wait.sequence).then_some(task)
    }

    /// Moves the clock to the end of a delay, unless that has been cancelled.
    #[inlined]
    fn end_delay(&self, state: &ModelState, task: TaskId, entry: &Entry) -> Option<&Task> {
        let Some(task) = self.end_wait(WaitId { task, sequence: Event::sequence(entry).0 }) else {
            core::hint::cold_path();
            state.agenda.count_stale(-1);
            return None;
        };
        state.agenda.advance_to(entry.time);
        self.now.set(entry.time);
        Some(task)
    }

    /// Puts a deadline off to the end of its instant, unless it has been cancelled.
    #[inline(never)]
    fn reach_deadline(&self, wait: WaitId, time: f64) {
        let state = &self.borrow_model().state;
        if self.tasks.get(wait.task).is_waiting(wait.sequence) {
            state.agenda.advance_to(time);
            self.now.set(time);
            self.due_deadlines.borrow_mut().push_back(wait);
            self.pending.raise(EndOfInstant::Deadlines);
        } else {
            state.agenda.count_stale(-1);
        }
    }

    pub fn is_awaited(&self, entry: &Entry) -> bool {
        self.tasks.get(TaskId(entry.index())).is_waiting(Event::sequence(entry).0)
    }

    /// Ends a wait and runs its process, unless the wait had been cancelled.
    pub fn wake(&self, sim: &mut Box<Simulation>, wait: WaitId) -> StepResult {
        self.end_wait(wait).map_or(Ok(()), |task| self.run_one(sim, task))
    }

    pub fn expire_deadline(&self, sim: &mut Box<Simulation>) -> StepResult {
        let due = self.due_deadlines.borrow_mut().pop_front();
        if self.due_deadlines.borrow().is_empty() {
            self.pending.lower(EndOfInstant::Deadlines);
        }
        due.map_or(Ok(()), |wait| self.wake(sim, wait))
    }

    /// Applies what was deferred, or else resumes a process whose own waker has been woken.
    pub fn resume_woken(&self, sim: &mut Box<Simulation>) -> StepResult {
        if self.run_deferred(&sim.state) {
            return sim.state.failure.check();
        }
        let Some(wakeup) = self.own_wakers.borrow().next_wakeup() else {
            sim.state.agenda.mark_done(EndOfInstant::Wakeups);
            if self.own_wakers.borrow().is_empty() {
                self.pending.lower(EndOfInstant::Wakeups);
            }
            return Ok(());
        };
        let Some(task) = self.own_wakers.borrow().task_of(&wakeup) else { return Ok(()) };
        if wakeup.is_from_another_thread {
            return Err(self.fail_task(&sim.state, task, WOKEN_FROM_OUTSIDE));
        }
        // It would count as a copy of the waker that is still in use.
        drop(wakeup);
        self.run_one(sim, self.tasks.get(task))
    }

    pub fn holds(&self, sim: &mut Simulation, key: u32) -> StepResult<bool> {
        let condition = self.condition_waits.borrow()[key as usize].condition.clone();
        let holds = condition(sim);
        sim.state.failure.check().map(|()| holds)
    }

    pub fn end_until(&self, sim: &mut Box<Simulation>, key: u32) -> StepResult {
        let wait = self.condition_waits.borrow()[key as usize].wait;
        self.deregister(&sim.state, Registration::Condition(WaitKey(key)), wait.sequence);
        self.wake(sim, wait)
    }

    pub fn report_missed(&self, state: &ModelState, key: u32) -> Halt {
        let wait = self.condition_waits.borrow()[key as usize].wait;
        self.fail_task(state, wait.task, UNTIL_MISSED)
    }

    /// Gives the process that a signal wakes, if it still listens.
    #[inline(never)]
    fn hear(&self, key: WaitKey) -> Option<&Task> {
        let mut sim = self.borrow_model();
        let (fired, began) = sim.state.signals.get_mut().broadcast();
        // An earlier listener may have ended the wait, and a new one have its key. And a process
        // does not hear what it fired before it listened.
        let SignalWait { wait, .. } = *self.signal_waits.borrow().get(key.0 as usize)?;
        if wait.sequence > if fired.by == Some(wait.task.0) { fired.at.0 } else { began.0 } {
            return None;
        }
        self.deregister(&sim.state, Registration::Signal(key), wait.sequence);
        self.end_wait(wait)
    }

    /// Resumes the processes that wait on a mailbox, the longest waiting first, until one takes something.
    #[inline(never)]
    fn offer_mail(&self, slot: AgentSlot, spare: &mut TaskWaker) -> StepResult {
        let mut sim = self.borrow_model();
        let (before, mut unasked) = (sim.mailbox_len(slot), 0..sim.state.agenda.next_sequence().0);
        while before > 0 && sim.mailbox_len(slot) == before {
            let first = self.receivers.borrow().first_from(slot, unasked.start);
            let Some(wait) = first.filter(|wait| unasked.contains(&wait.sequence)) else { break };
            unasked.start = wait.sequence + 1;
            sim = self.poll_wait(sim, wait, spare)?;
        }
        Ok(())
    }

    /// Polls the waiter whose turn it is at a stock, if any could go on.
    #[inline(never)]
    fn offer_turn(&self, index: u32, spare: &mut TaskWaker) -> StepResult {
        let sim = self.borrow_model();
        let stock = self.resources.stocks.at(index);
        if let Some(wait) = stock.begin_offer(&sim.state) {
            stock.end_offer(&self.poll_wait(sim, wait, spare)?.state);
        }
        Ok(())
    }

    /// Runs a step in which an open wait sees for itself whether it is over.
    #[inlined]
    fn poll_wait(
        &self,
        mut sim: Borrowed<'_>,
        wait: WaitId,
        spare: &mut TaskWaker,
    ) -> StepResult<Borrowed<'_>> {
        let task = self.tasks.get(wait.task);
        task.wake_combinator(wait.sequence);
        sim.insert_spawned_within_event();
        drop(sim);
        self.take_step(task, spare)
    }

    /// The model is installed, since destructors may use it, and even start more processes.
    pub fn drop_all(&self, sim: &mut Box<Simulation>) {
        self.now.set(sim.state.now());
        let installed = self.model.install(sim);
        self.tasks.forget_vacant();
        self.tasks.iter().for_each(|task| self.drop_process(task));
        self.awaited.clear();
        drop(installed);
        self.run_deferred(&sim.state);
    }
}
