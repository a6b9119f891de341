//! An experiment as a guest in a program that does other things too.

use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use signal_hook::consts::SIGTERM;
use signal_hook::low_level::raise;
use tracing::subscriber::NoSubscriber;

use super::program::{Folder, MISHAP, experiment};
use super::two_designs;

const ROLE: &str = "HOST_ROLE";

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    match &*env::var(ROLE).unwrap_or_default() {
        "library" => {
            for threads in [1, 2] {
                two_designs().threads(threads).run().unwrap();
            }
            // This is what `tracing` asks before it passes an event to the `log` crate.
            assert!(!tracing::dispatcher::has_been_set());
        }
        "two runs" => {
            for _ in 0..2 {
                let status = experiment().main_with(["pumps", "--threads", "1"]);
                eprintln!("interrupted: {}", status == ExitCode::from(130));
            }
            tracing::subscriber::set_global_default(NoSubscriber::new()).unwrap();
        }
        "signal afterwards" => {
            let _ = experiment().main_with(["pumps"]);
            raise(SIGTERM).unwrap();
        }
        _ => return,
    }
    eprintln!("the host has finished");
}

fn host(role: &str, mishap: &str) -> super::program::Outcome {
    Folder::for_program("host_program").run_with("", &[(ROLE, role), (MISHAP, mishap)])
}

#[test]
fn a_run_sets_no_subscriber() {
    host("library", "").exits(0, "the host has finished");
}

#[test]
fn a_second_command_line_survives_its_first_signal() {
    let outcome = host("two runs", "interrupt").exits(0, "the host has finished");
    assert_eq!(outcome.said.matches("interrupted: true").count(), 2);
}

#[test]
fn a_second_command_line_prints_its_warnings_too() {
    let outcome = host("two runs", "warn").exits(0, "the host has finished");
    assert_eq!(outcome.said.matches("WARN 999 more like").count(), 2);
}

#[test]
#[cfg(unix)]
fn a_signal_after_the_run_ends_the_program_as_usual() {
    assert_eq!(host("signal afterwards", "").status, None);
}

#[test]
fn one_thread_is_the_calling_thread() {
    let (caller, on_caller) = (thread::current().id(), AtomicUsize::new(0));
    let experiment = two_designs().threads(1).at_end(|_, _| {
        on_caller.fetch_add(usize::from(thread::current().id() == caller), Ordering::Relaxed);
    });
    experiment.run().unwrap();
    assert_eq!(on_caller.load(Ordering::Relaxed), 20);
}
