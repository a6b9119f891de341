//! The processes that charts start with `onAwait`.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::RefCell;
use core::future::poll_fn;
use core::marker::PhantomData;
use core::mem::replace;
use core::panic::Location;
use core::pin::pin;
use core::task::Poll;

use slab::Slab;

use super::task::Task;
use super::{Executor, Process, launch};
use crate::agent::future::{Awaited, Phase};
use crate::agent::id::AgentSlot;
use crate::agent::{Cx, MachineAgent};
use crate::chart::TriggerId;
use crate::model::{Event, ModelState, ProcessEvent, TaskId};

/// A record lasts until both the process and its trigger have done with it.
#[derive(Default)]
pub(crate) struct AwaitedProcesses(RefCell<Slab<Record>>);

struct Record {
    /// Known once the expression that starts the process has been evaluated.
    waiter: Option<(AgentSlot, TriggerId)>,
    stage: Stage,
}

enum Stage {
    Queued,
    Running(TaskId),
    Ended(Box<dyn Any>),
    /// The process drops its body at its next step, when its destructors can reach the model.
    Cancelled(Option<TaskId>),
}

/// Starts the process of an `onAwait`.
#[track_caller]
pub fn await_process<A: MachineAgent, T: 'static>(
    phase: &mut Phase,
    _: PhantomData<T>,
    body: impl AsyncFnOnce(&Process<A::Shared>) -> T + 'static,
    cx: &Cx<'_, A>,
) {
    let Some(model) = cx.backend.model_for("awaiting a process") else { return };
    let executor = Executor::of(model.state);
    let key = executor.awaited.0.borrow_mut().insert(Record { waiter: None, stage: Stage::Queued });
    let identity = (cx.stream.offspring(), Location::caller());
    launch(executor, model.state, identity, async move |p: &Process<A::Shared>| {
        let all = &p.handle.executor.awaited;
        let result = {
            let mut body = pin!(async move { body(p).await });
            let step = poll_fn(|context| match all.goes_on(key, &p.handle.task) {
                true => body.as_mut().poll(context).map(Some),
                false => Poll::Ready(None),
            });
            step.await
        };
        if let Some(result) = result {
            let has_goods = p.handle.executor.has_just_moved_goods();
            all.end(&p.handle.executor.borrow_model().state, key, Box::new(result), has_goods);
        }
    });
    *phase = Phase::Arming(Some(Awaited::Process(key as u32)));
}

impl AwaitedProcesses {
    pub fn assign(&self, key: u32, agent: AgentSlot, trigger: TriggerId) {
        self.0.borrow_mut()[key as usize].waiter = Some((agent, trigger));
    }

    /// Whether a process is to take a step. If not, it is forgotten.
    fn goes_on(&self, key: usize, task: &Task) -> bool {
        let mut records = self.0.borrow_mut();
        if let Stage::Cancelled(_) = records[key].stage {
            records.remove(key);
            return false;
        }
        records[key].stage = Stage::Running(task.id);
        task.awaited_by.set(records[key].waiter.map(|(agent, _)| agent));
        true
    }

    /// If its last wait was at a store, tank or mailbox, the state must not be left before it has
    /// the result.
    fn end(&self, state: &ModelState, key: usize, result: Box<dyn Any>, has_goods: bool) {
        let record = &mut self.0.borrow_mut()[key];
        record.stage = Stage::Ended(result);
        match record.waiter {
            Some((agent, trigger)) if has_goods => state.fire_next(agent, trigger),
            Some((agent, trigger)) => state.set_timer(agent, trigger, state.now()),
            None => {}
        }
    }

    pub fn take_result(&self, key: u32) -> Option<Box<dyn Any>> {
        let record = self.0.borrow_mut().remove(key as usize);
        if let Stage::Ended(result) = record.stage { Some(result) } else { None }
    }

    /// The state that awaits a process is being disarmed.
    pub fn cancel(&self, state: &ModelState, key: u32) {
        let mut records = self.0.borrow_mut();
        let Some(Record { stage, .. }) = records.get_mut(key as usize) else { return };
        match replace(stage, Stage::Cancelled(None)) {
            Stage::Running(task) => {
                *stage = Stage::Cancelled(Some(task));
                state.agenda.enqueue_first(Event::Process(ProcessEvent::Start(task)));
            }
            Stage::Ended(result) => {
                records.remove(key as usize);
                drop((records, result));
            }
            Stage::Queued | Stage::Cancelled(_) => {}
        }
    }

    /// Each process that has started and is still awaited, after the trigger that awaits it.
    pub(super) fn running(&self) -> Vec<((AgentSlot, TriggerId), TaskId)> {
        let entry = |(_, record): (_, &Record)| match record.stage {
            Stage::Running(task) => Some((record.waiter?, task)),
            _ => None,
        };
        self.0.borrow().iter().filter_map(entry).collect()
    }

    /// Those whose states have gone, and which have not taken their last step.
    pub(super) fn cancelled(&self) -> BTreeSet<TaskId> {
        let task = |(_, record): (_, &Record)| match record.stage {
            Stage::Cancelled(task) => task,
            _ => None,
        };
        self.0.borrow().iter().filter_map(task).collect()
    }

    /// A result that nobody took may keep the executor alive.
    pub(super) fn clear(&self) {
        self.0.take();
    }
}
