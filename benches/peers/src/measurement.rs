//! One run of one workload, in a process of its own.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::workload::Report;

/// Makes the program take a single measurement.
pub const FLAG: &str = "--measure";

pub struct Measurement {
    /// For each event, set-up included.
    pub nanoseconds: f64,
    /// NaN anywhere but on Linux.
    pub megabytes: f64,
    events: f64,
    check: String,
}

/// Runs the work, and prints what [`Measurement::in_own_process`] reads.
pub fn measure(work: impl FnOnce() -> Report) {
    let start = Instant::now();
    let Report { events, check } = work();
    let nanoseconds = start.elapsed().as_secs_f64() * 1e9 / events as f64;
    println!("{nanoseconds} {} {events} {check}", peak_megabytes().unwrap_or(f64::NAN));
}

fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

fn number(word: &str) -> f64 {
    word.parse().unwrap_or(f64::NAN)
}

impl Measurement {
    pub fn in_own_process(name: &str, row: usize) -> Self {
        let mut command = Command::new(std::env::current_exe().expect("this program's path"));
        command.args([FLAG, name, &row.to_string()]).stderr(Stdio::inherit());
        let output = command.output().expect("this program can be started").stdout;
        let output = String::from_utf8_lossy(&output);
        let [nanoseconds, megabytes, events, check] =
            output.split_whitespace().collect::<Vec<_>>()[..]
        else {
            panic!("{name} gave no measurement");
        };
        Self {
            nanoseconds: number(nanoseconds),
            megabytes: number(megabytes),
            events: number(events),
            check: check.into(),
        }
    }

    pub fn agrees_with(&self, other: &Self, tolerance: f64) -> bool {
        let is_close = |ours: f64, theirs: f64| (ours - theirs).abs() <= tolerance * theirs;
        let checks_agree = self.check == other.check
            || tolerance > 0.0 && is_close(number(&self.check), number(&other.check));
        checks_agree && is_close(self.events, other.events)
    }
}
