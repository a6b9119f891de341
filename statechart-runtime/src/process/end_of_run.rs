//! The checks at the end of a run: for a deadlock, and for a process that nothing could wake.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::executor::{Executor, STALLED};
use super::task::{Task, TaskState};
use crate::model::{ModelState, Simulation, TaskId, WaitId};
use crate::resource::WaitGraph;

/// The requests that wait, and the charts that they block, directly or through an `onAwait`.
pub(crate) fn wait_graph(state: &ModelState) -> WaitGraph {
    let mut graph = WaitGraph::of(state);
    let mut awaited = Vec::new();
    if let Some(executor) = state.extensions.executor.get().filter(|_| !graph.has_no_requests()) {
        awaited = executor.awaited.running();
        awaited.retain(|&(_, task)| executor.needs_grant(executor.tasks.get(task), &graph));
    }
    graph.add_charts(state, &awaited.into_iter().collect());
    graph
}

/// The calendar is empty. The model may still be given more to do, so nothing is dropped.
pub(crate) fn check_idle(state: &ModelState) {
    let mut graph = wait_graph(state);
    let Some(executor) = state.extensions.executor.get() else {
        return graph.check(state, |_| unreachable!("there are no processes"));
    };
    if let Some(&task) = executor.stalled().first() {
        executor.fail_task(state, task, STALLED);
        return;
    }
    if graph.has_no_requests() {
        return;
    }
    let table = executor.resources.table.borrow();
    let mut held = BTreeMap::<_, Vec<_>>::new();
    for (request, task, sequence) in table.granted_to_processes() {
        if sequence > executor.tasks.get(task).last_handover.get() {
            held.entry(task).or_default().push(request);
        }
    }
    for task in executor.tasks.iter() {
        if executor.needs_grant(task, &graph) {
            graph.add_process(&table, task.id, &held.remove(&task.id).unwrap_or_default());
        }
    }
    graph.check(state, |task| executor.name(task));
}

/// Drops the processes at the end of a run. `graph` was taken before the charts were stopped.
///
/// An `Allocation` or the end of a channel can be moved anywhere, so what a process owns only shows
/// when it is dropped: its units come back, and those who wait on its channels are woken.
pub(crate) fn check_finished(sim: &mut Box<Simulation>, mut graph: WaitGraph) {
    let Some(executor) = sim.state.extensions.executor.get().cloned() else {
        return graph.check(&sim.state, |_| unreachable!("there are no processes"));
    };
    let (table, mut stalled) = (&executor.resources.table, executor.stalled());
    // Their charts might have cancelled them later, so they are not known to be stalled.
    let awaited = executor.awaited.cancelled();
    stalled.retain(|task| !awaited.contains(task));
    executor.now.set(sim.state.now());
    let installed = executor.model.install(sim);
    executor.tasks.forget_vacant();
    for task in executor.tasks.iter().filter(|task| !stalled.contains(&task.id)) {
        let needs_grant = executor.needs_grant(task, &graph);
        table.borrow_mut().released_at_finish.clear();
        executor.drop_process(task);
        if needs_grant {
            let table = table.borrow();
            graph.add_process(&table, task.id, &table.released_at_finish);
        }
    }
    let next_wakeup = || executor.own_wakers.borrow().next_wakeup();
    for wake in core::iter::from_fn(next_wakeup).filter(|wake| !wake.is_from_another_thread) {
        let task = executor.own_wakers.borrow().task_of(&wake);
        if let Some(task) = task.filter(|task| stalled.remove(task)) {
            executor.drop_process(executor.tasks.get(task));
        }
    }
    drop(installed);
    graph.check(&sim.state, |task| executor.name(task));
    if let Some(&task) = stalled.first() {
        executor.fail_task(&sim.state, task, STALLED);
    }
}

impl Executor {
    /// The processes that await only futures from outside the model.
    fn stalled(&self) -> BTreeSet<TaskId> {
        self.own_wakers.borrow().tasks().filter(|&id| self.tasks.get(id).is_stalled()).collect()
    }

    /// Whether a process waits for a grant, and nothing else could resume it.
    fn needs_grant(&self, task: &Task, graph: &WaitGraph) -> bool {
        let endless = self.endless_waits.borrow();
        let paused = self.paused_waits(task);
        let may_end =
            |wait: u64| endless.get(&wait).is_none_or(|&by_loss| by_loss && graph.has_future);
        let is_live = |wait: &u64| may_end(*wait) && !paused.contains(wait);
        let mut waits = task.open_waits().filter(is_live).peekable();
        task.state.get() == TaskState::Live
            && (waits.peek().is_some() || !paused.is_empty() && self.pause_of(task).is_some())
            && waits.all(|sequence| graph.is_request(WaitId { task: task.id, sequence }))
    }
}
