//! The checks at the end of a run: for a deadlock, and for a process that nothing could wake.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::scheduler::Scheduler;
use super::streak::STALLED;
use super::task::{Stage, Task};
use crate::resource::WaitGraph;
use crate::sim::model::{Core, Sim};

/// The calendar is empty. The model may still be given more to do, so nothing is dropped.
pub(crate) fn check_idle(core: &Core) {
    let mut graph = WaitGraph::of(core);
    let Some(executor) = Scheduler::existing(core) else {
        return graph.check(core, |_| unreachable!("there are no processes"));
    };
    if let Some(&task) = executor.stalled().first() {
        return executor.accuse(core, task, STALLED);
    }
    let table = executor.resources.ledger.borrow();
    let mut held = BTreeMap::<_, Vec<_>>::new();
    for (request, task, sequence) in table.granted_to_processes() {
        if sequence > executor.tasks.get(task).last_handover.get() {
            held.entry(task).or_default().push(request);
        }
    }
    for task in executor.tasks.iter() {
        if executor.needs_grant(task, &graph) {
            graph.add_process(&table, task.key, &held.remove(&task.key).unwrap_or_default());
        }
    }
    graph.check(core, |task| executor.name(task));
}

/// Drops the processes at the end of a run. `graph` was taken before the charts were stopped.
///
/// An `Allocation` or the end of a channel can be moved anywhere, so what a process owns only shows
/// when it is dropped: its units come back, and those who wait on its channels are woken.
pub(crate) fn check_finished(sim: &mut Box<Sim>, mut graph: WaitGraph) {
    if Scheduler::existing(&sim.core).is_none() {
        return graph.check(&sim.core, |_| unreachable!("there are no processes"));
    }
    let executor = Scheduler::of(&sim.core);
    let (table, mut stalled) = (&executor.resources.ledger, executor.stalled());
    executor.now.set(sim.core.now());
    let installed = executor.shelf.lend(sim);
    for task in executor.tasks.iter().filter(|task| !stalled.contains(&task.key)) {
        let needs_grant = executor.needs_grant(task, &graph);
        table.borrow_mut().released_at_finish.clear();
        task.drop_body();
        if needs_grant {
            let table = table.borrow();
            graph.add_process(&table, task.key, &table.released_at_finish);
        }
    }
    loop {
        let wakes = executor.own_wakers.borrow().take_rings();
        if wakes.is_empty() {
            break;
        }
        for wake in wakes.into_iter().filter(|wake| !wake.is_from_another_thread) {
            let task = executor.own_wakers.borrow().task_of(wake);
            if let Some(task) = task.filter(|task| stalled.remove(task)) {
                executor.tasks.get(task).drop_body();
            }
        }
    }
    drop(installed);
    graph.check(&sim.core, |task| executor.name(task));
    if let Some(&task) = stalled.first() {
        executor.accuse(&sim.core, task, STALLED);
    }
}

impl Scheduler {
    /// The processes that await only futures from outside the model.
    fn stalled(&self) -> BTreeSet<u32> {
        let is_stalled = |task: &Task| task.stage.get() != Stage::Ended && !task.has_waits();
        self.own_wakers.borrow().tasks().filter(|&id| is_stalled(self.tasks.get(id))).collect()
    }

    /// Whether a process waits for a grant, and nothing else could resume it.
    fn needs_grant(&self, task: &Task, graph: &WaitGraph) -> bool {
        let endless = self.endless_delays.borrow();
        let mut waits = task.open_waits().filter(|wait| !endless.contains(wait)).peekable();
        task.stage.get() == Stage::Live
            && waits.peek().is_some()
            && waits.all(|wait| graph.is_request(task.key, wait))
    }
}

/// Runs a model outside the cooperative budget of the tokio task that it may be called from. Once
/// that is spent, tokio's channels stall until the task yields, which it cannot do during a run.
pub(crate) fn without_tokio_budget<T>(run: impl FnOnce() -> T) -> T {
    let run = core::pin::pin!(tokio::task::coop::unconstrained(async { run() }));
    match run.poll(&mut core::task::Context::from_waker(core::task::Waker::noop())) {
        core::task::Poll::Ready(result) => result,
        core::task::Poll::Pending => unreachable!("it awaits nothing"),
    }
}
