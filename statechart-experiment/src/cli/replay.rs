//! `--replay`: a page that plays one replication.

use std::fs::{self, File};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use statechart_runtime::{Model, Replay, experiment_support};

use super::disk;
use super::messages::{cannot, say};
use crate::experiment::{Experiment, Replication};

impl<'a, W: 'static> Experiment<'a, W> {
    /// Adds to the settings that `--replay` records with, such as places and a background.
    pub fn replay(mut self, adjust: impl Fn(Replay) -> Replay + Sync + 'a) -> Self {
        self.scenarios.adjust_replay = Box::new(adjust);
        self
    }
}

pub(super) struct Choice {
    pub path: PathBuf,
    agents: Vec<String>,
    window: Option<(f64, f64)>,
    megabytes: Option<u32>,
}

pub(super) fn flags() -> [Arg; 4] {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    [
        option("replay", "FILE.html", "Write a page that plays the same replication as --trace")
            .value_parser(value_parser!(PathBuf))
            .conflicts_with("resume"),
        option(
            "replay-agent",
            "NAME",
            "Record this agent, type of agent or store; repeat it for more [default: all]",
        )
        .action(ArgAction::Append)
        .requires("replay"),
        option("replay-window", "FROM..UNTIL", "Record only this time: `10..50`, `10..` or `..50`")
            .value_parser(window)
            .requires("replay"),
        option("replay-limit", "MB", "Stop recording at this size [default: 100]")
            .value_parser(value_parser!(u32))
            .requires("replay"),
    ]
}

fn window(text: &str) -> Result<(f64, f64), &'static str> {
    let end = |text: &str, open| {
        if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() }
    };
    let ends = text.split_once("..").filter(|_| !text.contains("..."));
    ends.and_then(|(from, until)| end(from, 0.0).zip(end(until, f64::INFINITY)))
        .ok_or("expected two times without units, such as 10..50; either can be left out")
}

impl Choice {
    pub fn of(matches: &ArgMatches) -> Option<Self> {
        Some(Self {
            path: matches.get_one("replay").cloned()?,
            agents: matches.get_many("replay-agent").into_iter().flatten().cloned().collect(),
            window: matches.get_one("replay-window").copied(),
            megabytes: matches.get_one("replay-limit").copied(),
        })
    }
}

pub(super) struct Replayed<'a> {
    choice: &'a Choice,
    adjust: &'a (dyn Fn(Replay) -> Replay + Sync),
    /// What to tell the user. Unset if the replication has never begun.
    outcome: OnceLock<Result<Vec<String>, String>>,
}

impl<'a> Replayed<'a> {
    /// Refuses bad settings and a bad path before anything runs. An earlier page stays until then.
    pub fn new(
        choice: &'a Choice,
        adjust: &'a (dyn Fn(Replay) -> Replay + Sync),
    ) -> Result<Self, String> {
        let (replayed, path) = (Self { choice, adjust, outcome: OnceLock::new() }, &choice.path);
        experiment_support::replay_fault(&replayed.settings(String::new())).map_or(Ok(()), Err)?;
        disk::create(path, File::options().append(true)).map(|_| replayed)
    }

    fn settings(&self, title: String) -> Replay {
        let Choice { agents, window, megabytes, .. } = self.choice;
        let mut replay = agents.iter().fold((self.adjust)(Replay::new(title)), Replay::only);
        if let Some((from, until)) = *window {
            replay = replay.between(from, until);
        }
        megabytes.iter().copied().fold(replay, Replay::limit_megabytes)
    }

    /// Records what `run` does. The page is written even if that panics.
    pub fn record<W: 'static, T>(
        &self,
        replication: &Replication<'_>,
        model: &mut Model<W>,
        run: impl FnOnce(&mut Model<W>) -> Result<T, String>,
    ) -> Result<T, String> {
        let (number, scenario) = (replication.number(), replication.scenario());
        let title = format!("{}: {scenario}, replication {number}", replication.settings().name);
        model.begin_replay(self.settings(title)).map_err(|error| error.to_string())?;
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(model)));
        let (page, path) = (model.end_replay(), &self.choice.path);
        let name = path.display();
        let warnings = page.warnings().iter().map(|text| format!("warning: {name}: {text}"));
        let done =
            format!("{name} has the replay of replication {number} of scenario `{scenario}`");
        let written = fs::write(path, page.to_html()).map_err(cannot("write", path));
        self.outcome.get_or_init(|| written.map(|()| warnings.chain([done]).collect()));
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    /// Tells the user how it went, and says whether all is well.
    pub fn report(self) -> bool {
        let path = &self.choice.path;
        let outcome = self.outcome.into_inner().unwrap_or_else(|| {
            if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0) {
                let _ = fs::remove_file(path);
            }
            Err(format!("{} was not written, since its replication never began", path.display()))
        });
        let lines = outcome.map_err(|text| say(format!("error: {text}")));
        lines.map(|lines| lines.into_iter().for_each(say)).is_ok()
    }
}
