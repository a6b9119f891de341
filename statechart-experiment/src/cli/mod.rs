//! An experiment as a program.

mod arguments;
mod journal;
mod merge;
mod messages;
mod output;
mod progress;
mod shard;
mod shard_file;
mod table;
mod trace;
mod trivia;
mod warnings;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::experiment::builder::{Plan, Scenarios};
use crate::experiment::runner::{Runner, Simulate};
use crate::experiment::{Experiment, Failure, Results, Settings};
use arguments::{Options, Task};
use journal::Journal;
use messages::say;
use progress::{Interruption, Progress};
use shard::Shard;
use shard_file::Header;
use trace::Traced;

const FAILED: u8 = 1;
const REFUSED: u8 = 2;
/// What a shell reports for Ctrl-C.
const INTERRUPTED: u8 = 130;
/// More failures than this are only counted, and listed in `results.json`.
const FAILURES_SHOWN: usize = 5;

impl<W: 'static> Experiment<'_, W> {
    /// Runs as a program, whose command line can change the settings; `--help` lists how.
    /// Return the exit status from `main`.
    ///
    /// It handles Ctrl-C, and prints WARNs unless a `tracing` subscriber has been set.
    #[must_use = "return it from `main`, or a failure will go unnoticed"]
    pub fn main(self) -> ExitCode {
        self.main_with(std::env::args_os())
    }

    /// [`main`](Self::main), for a program that has taken out arguments of its own.
    /// The first is the program's name.
    #[must_use = "return it from `main`, or a failure will go unnoticed"]
    pub fn main_with(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let arguments = arguments.into_iter().map(Into::into).collect();
        ExitCode::from(main(self.plan, &self.scenarios, arguments))
    }
}

fn main<W: 'static>(plan: Plan, scenarios: &Scenarios<'_, W>, arguments: Vec<OsString>) -> u8 {
    let options = match Options::parse(plan, arguments) {
        Ok(options) => options,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { REFUSED } else { 0 };
        }
    };
    let status = match &options.task {
        Task::Whole => run_whole(&options, scenarios),
        Task::Traced(choice) => run_traced(&options, scenarios, choice),
        Task::Shard(shard, folder) => run_shard(&options, scenarios, *shard, folder),
        Task::Merge(folder) => merge::read(folder, options.mixes_builds)
            .map(|results| present(&results, &options).status),
    };
    status.unwrap_or_else(|text| {
        say(format!("error: {text}"));
        REFUSED
    })
}

fn run_whole(options: &Options, scenarios: &dyn Simulate) -> Result<u8, String> {
    let settings = &options.plan.checked()?;
    let open = |folder: &Path| Journal::open(folder, &Header::new(None, settings.clone()), options);
    let (journal, finished) = options.out.as_deref().map(open).transpose()?.unzip();
    let interruption = Interruption::catch();
    let runner = options.plan.runner(settings, scenarios);
    let run = |runner: &Runner<'_>| runner.run(finished.unwrap_or_default());
    let results = Progress::follow(runner, journal.as_ref(), &interruption, run)?;
    let Presented { is_saved, status } = present(&results, options);
    if results.is_interrupted {
        return Ok(report_interruption(journal));
    }
    if let Some(journal) = journal.filter(|_| is_saved) {
        journal.discard()?;
    }
    Ok(status)
}

fn run_traced<W: 'static>(
    options: &Options,
    scenarios: &Scenarios<'_, W>,
    choice: &trace::Choice,
) -> Result<u8, String> {
    // Bad settings must not cost an earlier trace.
    options.plan.checked()?;
    let traced = Traced::new(scenarios, choice)?;
    let status = run_whole(options, &traced)?;
    Ok(if traced.report() { status } else { status.max(FAILED) })
}

fn run_shard(
    options: &Options,
    scenarios: &dyn Simulate,
    shard: Shard,
    folder: &Path,
) -> Result<u8, String> {
    let settings = &options.plan.checked()?;
    let (header, file) =
        (Header::new(Some(shard), settings.clone()), folder.join(shard.file_name()));
    // So that a whole job array can be submitted again for the sake of a few tasks.
    if options.resumes
        && let Ok((known, earlier)) = merge::read_shard(&file)
        && known == shard
        && earlier.header.mismatch(&header, options.mixes_builds).is_none()
    {
        say(format!("shard {shard} has already finished"));
        return Ok(report_failures(&Failure::all(&earlier.finished, settings), settings, options));
    }
    let (journal, mut finished) = Journal::open(folder, &header, options)?;
    let interruption = Interruption::catch();
    let runner = options.plan.runner(settings, scenarios);
    let run = |runner: &Runner<'_>| runner.run_missing(shard.numbers(settings), &mut finished);
    let is_whole = Progress::follow(runner, Some(&journal), &interruption, run)?;
    finished.sort_by_key(|one| one.job);
    let status = report_failures(&Failure::all(&finished, settings), settings, options);
    if !is_whole || journal.fault().is_some() {
        return Ok(report_interruption(Some(journal)));
    }
    journal.keep_as(&file)?;
    let (count, file, folder) = (finished.len(), file.display(), folder.to_string_lossy());
    say(format!("shard {shard} has put its {count} replications into {file}"));
    say(format!("once every shard has finished: {}", options.command(["--merge", &folder])));
    Ok(status)
}

struct Presented {
    is_saved: bool,
    status: u8,
}

/// Saves the results, and shows them even if that fails.
fn present(results: &Results, options: &Options) -> Presented {
    let saved = options.out.as_deref().map_or(Ok(()), |folder| output::write(results, folder));
    let status = show(results, options);
    let is_saved = saved.map_err(|text| say(format!("error: {text}"))).is_ok();
    Presented { is_saved, status: if is_saved { status } else { FAILED } }
}

fn show(results: &Results, options: &Options) -> u8 {
    let printed = io::stdout().lock().write_all(table::render(results).as_bytes());
    if let (Some(false), Some(goal)) = (results.is_precise, &results.settings.goal) {
        say(format!("warning: `{}` has not reached its precision", goal.statistic));
    }
    let status = report_failures(&results.failures, &results.settings, options);
    match printed {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            say(format!("error: cannot print the results: {error}"));
            FAILED
        }
        _ => status,
    }
}

fn report_failures(failures: &[Failure], settings: &Settings, options: &Options) -> u8 {
    for failure in failures.iter().take(FAILURES_SHOWN) {
        let again = options.command([
            &format!("--scenario={}", failure.scenario),
            "--only",
            &failure.replication.to_string(),
            "--seed",
            &failure.seed.to_string(),
            "--length",
            &settings.length.unwrap_or(f64::INFINITY).to_string(),
            "--warm-up",
            &settings.warm_up.to_string(),
        ]);
        say(format!("error: {failure}\n  to run just that one: {again}"));
    }
    if failures.len() > FAILURES_SHOWN {
        say(format!("error: {} more replications failed", failures.len() - FAILURES_SHOWN));
    }
    if failures.is_empty() { 0 } else { FAILED }
}

fn report_interruption(journal: Option<Journal>) -> u8 {
    let Some(journal) = journal else {
        say("interrupted; the table has the replications that had finished".into());
        return INTERRUPTED;
    };
    let fault = journal.fault();
    let cause = fault.map_or("interrupted".into(), |fault| format!("error: {fault}"));
    let file = journal.path.display();
    say(format!(
        "{cause}; the finished replications are in {file}, and the same command with --resume goes on from there"
    ));
    if fault.is_some() { FAILED } else { INTERRUPTED }
}
