//! Watches a run for the person at the terminal: its progress, its warnings and its panics.

use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use indicatif::{ProgressBar, ProgressStyle};

use super::interruption::Interruption;
use super::journal::Journal;
use super::messages::say;
use super::warnings::{JOB, Warnings};
use crate::experiment::replication::{Finished, Job, Measured};
use crate::experiment::runner::{Monitor, Runner};

const REDRAW: Duration = Duration::from_millis(100);

thread_local! {
    static LAST_PANIC_AT: Cell<Option<String>> = const { Cell::new(None) };
}

pub(super) struct Progress<'a> {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    done: AtomicU64,
    journal: Option<&'a Journal>,
    interruption: &'a Interruption,
}

impl<'a> Progress<'a> {
    pub fn follow<T>(
        runner: Runner<'_>,
        journal: Option<&'a Journal>,
        interruption: &'a Interruption,
        run: impl FnOnce(&Runner<'_>) -> T,
    ) -> T {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} replications, {eta} left");
        let bar =
            ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let warnings = Warnings::new(bar.clone(), runner.plan.settings.scenarios.clone());
        quieten_panics();
        let progress = &Self { bar, done: AtomicU64::new(0), journal, interruption };
        let outcome = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            scope.spawn(move || progress.draw_until(&ended));
            warnings.print_during(|| run(&Runner { monitor: progress, ..runner }))
        });
        progress.bar.finish_and_clear();
        warnings.say_how_many_were_left_out();
        outcome
    }

    fn draw_until(&self, ended: &mpsc::Receiver<()>) {
        let mut has_answered = false;
        while ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
            self.bar.set_position(self.done.load(Ordering::Relaxed));
            if self.interruption.has_come() && !std::mem::replace(&mut has_answered, true) {
                self.interruption.make_next_fatal();
                let notice =
                    "finishing the replications that have begun; interrupt again to drop them";
                self.bar.suspend(|| say(notice.into()));
            }
        }
    }
}

impl Monitor for Progress<'_> {
    fn expect(&self, count: usize) {
        self.bar.inc_length(count as u64);
    }

    fn begin(&self, job: Job) {
        JOB.set(Some(job));
        LAST_PANIC_AT.take();
    }

    fn end(&self, outcome: &mut Result<Measured, String>) {
        JOB.take();
        if let (Err(message), Some(place)) = (outcome, LAST_PANIC_AT.take()) {
            *message += &format!(" (at {place})");
        }
    }

    fn keep(&self, finished: &Finished) {
        if let Some(journal) = self.journal {
            journal.add(finished);
        }
        self.done.fetch_add(1, Ordering::Relaxed);
    }

    fn is_stopping(&self) -> bool {
        self.interruption.has_come()
            || self.journal.is_some_and(|journal| journal.write_error().is_some())
    }
}

/// A replication's panic is reported as its failure, so it is not also printed as it happens,
/// unless a backtrace is wanted.
fn quieten_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let wants_backtrace = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_caught = cfg!(panic = "unwind") && JOB.get().is_some();
            if is_caught {
                LAST_PANIC_AT.set(panic.location().map(ToString::to_string));
            }
            if !is_caught || wants_backtrace {
                usual(panic);
            }
        }));
    });
}
