//! Lets Ctrl-C and SIGTERM end a run in good order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once, PoisonError};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Signals this close together are one interruption. `timeout`, for one, signals both its child and
/// the child's process group.
const SAME_INTERRUPTION: Duration = Duration::from_millis(250);

// A handler cannot be taken back, so all the runs of a process share one, which these steer.
static HAS_COME: AtomicBool = AtomicBool::new(false);
static NEXT_IS_FATAL: AtomicBool = AtomicBool::new(false);
static RUNS: Mutex<usize> = Mutex::new(0);

/// While one lives, a signal is only noted. Afterwards it ends the program as usual.
pub(super) struct Interruption(());

impl Interruption {
    pub fn catch() -> Self {
        static HANDLERS: Once = Once::new();
        let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        if *runs == 0 {
            HAS_COME.store(false, Ordering::SeqCst);
            NEXT_IS_FATAL.store(false, Ordering::SeqCst);
        }
        *runs += 1;
        HANDLERS.call_once(|| {
            for signal in [SIGINT, SIGTERM] {
                // Should this fail, the signal ends the program at once, and the journal remains.
                let _ = flag::register_conditional_default(signal, &NEXT_IS_FATAL)
                    .and_then(|_| flag::register(signal, &HAS_COME));
            }
        });
        Self(())
    }

    pub fn has_come(&self) -> bool {
        HAS_COME.load(Ordering::SeqCst)
    }

    /// Lets the next signal end the program, after waiting out any twin of one that has come.
    pub fn make_next_fatal(&self) {
        if self.has_come() && !NEXT_IS_FATAL.load(Ordering::SeqCst) {
            thread::sleep(SAME_INTERRUPTION);
        }
        NEXT_IS_FATAL.store(true, Ordering::SeqCst);
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
        *runs -= 1;
        if *runs == 0 {
            self.make_next_fatal();
        }
    }
}
