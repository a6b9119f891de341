//! An experiment as a program.

mod arguments;
mod csv_names;
mod disk;
mod earlier_results;
mod followed;
mod header;
mod hidden_rows;
mod interruption;
mod journal;
mod merge;
mod messages;
mod output;
mod own_arguments;
mod progress;
mod replay;
mod replication_file;
mod shard;
mod slurm;
mod sweep_flags;
mod table;
mod trace;
mod warnings;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::experiment::builder::Scenarios;
use crate::experiment::plan::Plan;
use crate::experiment::runner::{Runner, Simulate};
use crate::experiment::{Experiment, ExperimentError, Failure, Results, Settings};
use arguments::{Options, Share, Task};
use followed::Followed;
use header::Header;
use interruption::Interruption;
use journal::Journal;
use messages::{printable, say};
use progress::Progress;

const FAILED: u8 = 1;
const REFUSED: u8 = 2;
/// What a shell reports for Ctrl-C.
const INTERRUPTED: u8 = 130;
/// Further kinds of failure are only counted, and listed in `results.json`.
const KINDS_SHOWN: usize = 5;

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
    ///
    /// The words of the process's command line that are missing here belong to the run: `--resume`
    /// and `--merge` refuse to mix runs in which they differ.
    #[must_use = "return it from `main`, or a failure will go unnoticed"]
    pub fn main_with(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let arguments = arguments.into_iter().map(Into::into).collect();
        ExitCode::from(main(self.plan, &self.scenarios, arguments))
    }

    /// Says which of the program's own arguments belong to the run, in place of all that
    /// [`main_with`](Self::main_with) finds. Leave out those that are secret or change no result.
    pub fn own_arguments(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.plan.settings.arguments = Some(words.into_iter().map(Into::into).collect());
        self
    }
}

impl Results {
    /// Writes the files that `--out` does, and keeps earlier results in the same way.
    /// Gives the folder that they are in: this one, or for partial results perhaps one inside it.
    ///
    /// # Errors
    /// If a file cannot be written. The message names it.
    pub fn save(&self, folder: impl AsRef<Path>) -> io::Result<PathBuf> {
        earlier_results::save_results(self, folder.as_ref()).map_err(io::Error::other)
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
        Task::Followed(choice) => run_followed(&options, scenarios, choice),
        Task::Shard(share, folder) => run_shard(&options, scenarios, *share, folder),
        Task::Merge(folder) => run_merge(&options, folder),
    };
    status.unwrap_or_else(|text| {
        say(format!("error: {text}"));
        REFUSED
    })
}

fn run_whole(options: &Options, scenarios: &dyn Simulate) -> Result<u8, String> {
    let plan = options.plan.checked()?;
    let settings = &plan.settings;
    let open = |folder: &Path| Journal::open(folder, &Header::new(settings.clone()), options);
    let (journal, finished) = options.out.as_deref().map(open).transpose()?.unzip();
    let interruption = Interruption::catch();
    let runner = Runner::new(&plan, scenarios);
    let run = |runner: &Runner<'_>| runner.run(finished.unwrap_or_default());
    let results = match Progress::follow(runner, journal.as_ref(), &interruption, run) {
        Ok(results) => results,
        Err(error) => return Ok(report_error(&error, journal.as_ref())),
    };
    let Presented { is_saved, status } = present(&results, options);
    if results.is_interrupted {
        return Ok(report_interruption(journal));
    }
    if let Some(journal) = journal.filter(|_| is_saved) {
        journal.discard()?;
    }
    Ok(status)
}

fn run_followed<W: 'static>(
    options: &Options,
    scenarios: &Scenarios<'_, W>,
    choice: &followed::Choice,
) -> Result<u8, String> {
    // Bad settings must not cost an earlier trace.
    options.plan.checked()?;
    let followed = Followed::new(scenarios, choice)?;
    let status = run_whole(options, &followed)?;
    Ok(if followed.report() { status } else { status.max(FAILED) })
}

fn run_shard(
    options: &Options,
    scenarios: &dyn Simulate,
    share: Share,
    folder: &Path,
) -> Result<u8, String> {
    let plan = options.plan.checked()?;
    let settings = &plan.settings;
    let mut header = Header::new(settings.clone());
    let shard = match share {
        Share::Given(shard) => shard,
        Share::OfTask(task) => {
            let earlier = merge::headers(folder).filter_map(|one| Some((one.shard?, one.array)));
            let (shard, array) = task.shard(earlier)?;
            header.array = Some(array);
            shard
        }
    };
    header.shard = Some(shard);
    // So that a whole job array can be submitted again for the sake of a few tasks.
    if options.resumes
        && let Ok((known, earlier)) = merge::read_shard(&folder.join(shard.file_name()))
        && known == shard
        && earlier.header.mismatch(&header, options.mixes_builds).is_none()
    {
        say(format!("shard {shard} has already finished"));
        return Ok(report_failures(&Failure::all(&earlier.finished, settings), settings, options));
    }
    let (journal, mut finished) = Journal::open(folder, &header, options)?;
    let interruption = Interruption::catch();
    let runner = Runner::new(&plan, scenarios);
    let run = |runner: &Runner<'_>| runner.run_missing(shard.numbers(settings), &mut finished);
    let is_whole = match Progress::follow(runner, Some(&journal), &interruption, run) {
        Ok(is_whole) => is_whole,
        Err(error) => return Ok(report_error(&error, Some(&journal))),
    };
    finished.sort_by_key(|one| one.job);
    let status = report_failures(&Failure::all(&finished, settings), settings, options);
    if !is_whole {
        return Ok(report_interruption(Some(journal)));
    }
    let file = match earlier_results::save_shard(shard, &header, &finished, folder) {
        Ok(file) => file,
        Err(text) => {
            say(format!("error: {text}"));
            return Ok(FAILED);
        }
    };
    journal.discard()?;
    let (count, file, folder) = (finished.len(), file.display(), folder.to_string_lossy());
    say(format!("shard {shard} has put its {count} replications into {file}"));
    let merge = options.command(settings, &["--merge", &folder]);
    say(format!("once every shard has finished: {merge}"));
    Ok(status)
}

fn run_merge(options: &Options, folder: &Path) -> Result<u8, String> {
    let (settings, mut finished) = merge::read(folder, options)?;
    Ok(match Results::new(&settings, &mut finished) {
        Ok(results) => present(&results, options).status,
        Err(error) => report_error(&error, None),
    })
}

struct Presented {
    is_saved: bool,
    status: u8,
}

/// Saves the results, and shows them even if that fails.
fn present(results: &Results, options: &Options) -> Presented {
    let saved = options
        .out
        .as_deref()
        .map_or(Ok(()), |folder| earlier_results::save_results(results, folder).map(drop));
    let status = show(results, options);
    let is_saved = saved.map_err(|text| say(format!("error: {text}"))).is_ok();
    Presented { is_saved, status: if is_saved { status } else { FAILED } }
}

fn show(results: &Results, options: &Options) -> u8 {
    let printed =
        io::stdout().lock().write_all(table::render(results, options.prints_full_table).as_bytes());
    if let Some(reason) = results.why_not_precise() {
        say(format!("warning: {}", printable(&reason)));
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

fn report_error(error: &ExperimentError, journal: Option<&Journal>) -> u8 {
    say(format!("error: {error}"));
    journal.inspect(|journal| journal.discard_if_empty());
    if matches!(error, ExperimentError::Setup(_)) { REFUSED } else { FAILED }
}

fn report_failures(failures: &[Failure], settings: &Settings, options: &Options) -> u8 {
    let kinds = Failure::by_kind(failures);
    for (failure, _) in kinds.iter().take(KINDS_SHOWN) {
        let (scenario, number) =
            (format!("--scenario={}", failure.scenario), failure.replication.to_string());
        let [seed, length, warm_up] = [
            failure.seed.to_string(),
            settings.length.unwrap_or(f64::INFINITY).to_string(),
            settings.warm_up.to_string(),
        ];
        let sweep = settings.sweep_options.iter().filter(|word| !word.starts_with("--scenario="));
        let rest = [
            &*scenario,
            "--only",
            &number,
            "--seed",
            &seed,
            "--length",
            &length,
            "--warm-up",
            &warm_up,
        ];
        let again =
            options.command(settings, &sweep.map(String::as_str).chain(rest).collect::<Vec<_>>());
        say(format!("error: {failure}\n  to run just that one: {again}"));
    }
    if let more @ 1.. = failures.len() - kinds.len().min(KINDS_SHOWN) {
        say(format!("error: {more} more replications failed"));
    }
    if failures.is_empty() { 0 } else { FAILED }
}

fn report_interruption(journal: Option<Journal>) -> u8 {
    let Some(journal) = journal else {
        say("interrupted; the table has the replications that had finished".into());
        return INTERRUPTED;
    };
    let error = journal.write_error();
    let cause = error.map_or("interrupted".into(), |error| format!("error: {error}"));
    let file = journal.path.display();
    say(format!(
        "{cause}; the finished replications are in {file}, and the same command with --resume goes on from there"
    ));
    if error.is_some() { FAILED } else { INTERRUPTED }
}
