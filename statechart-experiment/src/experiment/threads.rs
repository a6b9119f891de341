//! Runs one piece of work on several threads at once.

use std::{panic, thread};

use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, dispatcher};

/// What a main thread has on Linux, so that a model which runs there also runs here.
const STACK_BYTES: usize = 8 << 20;

/// Calls `work` once on each of `count` new threads, or on as many as the system allows.
pub(super) fn run_on_each<T: Send>(
    count: usize,
    work: impl Fn() -> T + Sync,
) -> Result<Vec<T>, String> {
    let subscriber = dispatcher::get_default(Dispatch::clone);
    let work = || {
        // Once any subscriber has been set, `tracing` stops passing events to the `log` crate for
        // good. So none is set where there is none to hand on, or to override.
        let is_needed = !subscriber.is::<NoSubscriber>() || has_subscriber();
        let _subscribed = is_needed.then(|| dispatcher::set_default(&subscriber));
        work()
    };
    thread::scope(|scope| {
        let spawn = || thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let first = spawn().map_err(|error| format!("cannot start a thread: {error}"))?;
        let threads: Vec<_> =
            [first].into_iter().chain((1..count).map_while(|_| spawn().ok())).collect();
        let outcomes = threads.into_iter().map(thread::ScopedJoinHandle::join);
        Ok(outcomes
            .map(|outcome| outcome.unwrap_or_else(|why| panic::resume_unwind(why)))
            .collect())
    })
}

/// Whether a `tracing` subscriber hears the calling thread.
pub(crate) fn has_subscriber() -> bool {
    !dispatcher::get_default(Dispatch::is::<NoSubscriber>)
}
