//! Runs an experiment's command line in a process of its own, by starting this binary again.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::raise;
use statechart::prelude::*;

use super::{Pump, two_designs};

const ARGUMENTS: &str = "PUMPS_ARGUMENTS";
/// What goes wrong at the end of replication 3 of the scenario `fast`.
pub const MISHAP: &str = "PUMPS_MISHAP";

#[derive(Agent)]
#[agent(message = ())]
struct Ghost;

pub fn experiment() -> Experiment<'static, ()> {
    two_designs().replications(6).samples(4).at_end(|model, replication| {
        model.record_value("=1+1", model.count(super::Wear::Broken) as f64 / 3.0);
        model.tally("never");
        if replication.number() == 1 {
            model.record_value("May 5", model.agents::<Pump>().count() as f64);
        }
        if (replication.scenario(), replication.number()) != ("fast", 3) {
            return;
        }
        match env::var(MISHAP).unwrap_or_default().as_str() {
            "panic" => panic!("burst"),
            "kill" => std::process::exit(9),
            "interrupt" => raise(SIGINT).unwrap(),
            "twin signals" => [SIGTERM; 2].into_iter().try_for_each(raise).unwrap(),
            // Only a fatal signal ends this.
            "insist" => (0..600).for_each(|_| {
                raise(SIGINT).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(100));
            }),
            "overflow" => model.record_value("=1+1", 1e300),
            "warn" => model.with(|cx| {
                let ghost = cx.spawn(Ghost, None);
                cx.despawn(ghost);
                (0..1_000).for_each(|_| cx.send(ghost, ()));
            }),
            _ => {}
        }
    })
}

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(experiment());
}

/// Runs an experiment with the arguments from [`Folder::run`], and exits.
pub fn act_as_program<W: 'static>(experiment: Experiment<'_, W>) {
    if let Ok(arguments) = env::var(ARGUMENTS) {
        // The test harness's arguments are not the program's.
        let experiment = experiment.own_arguments([""; 0]);
        exit_with(experiment.main_with(["pumps"].into_iter().chain(arguments.split_whitespace())));
    }
}

pub fn exit_with(status: ExitCode) -> ! {
    let number = (0..=u8::MAX).find(|&number| ExitCode::from(number) == status);
    std::process::exit(number.unwrap().into())
}

/// A scratch folder that a program runs in.
pub struct Folder {
    folder: tempfile::TempDir,
    /// The module whose ignored test `main` is the program.
    module: &'static str,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub printed: String,
    pub said: String,
}

impl Folder {
    pub fn new() -> Self {
        Self::for_program("program")
    }

    pub fn for_program(module: &'static str) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), module }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_with(arguments, &[])
    }

    pub fn run_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Outcome {
        let output = Command::new(env::current_exe().unwrap())
            .args([
                "--exact",
                &format!("experiments::{}::main", self.module),
                "--ignored",
                "--nocapture",
            ])
            .arg("--")
            .args(arguments.split_whitespace())
            .current_dir(self.path())
            .env_remove("RUST_BACKTRACE")
            .env_remove("SLURM_ARRAY_TASK_ID")
            .env(ARGUMENTS, arguments)
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        Outcome {
            status: output.status.code(),
            printed: String::from_utf8(output.stdout).unwrap(),
            said: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    pub fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        fs::write(self.path().join(file), change(self.read(file))).unwrap();
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path().join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Every file of `expected` is in `folder`, byte for byte.
    #[track_caller]
    pub fn assert_same(&self, folder: &str, expected: &str) {
        let names = self.names(expected);
        assert!(names.contains(&"results.json".into()), "{names:?}");
        for name in names {
            assert_eq!(
                self.read(&format!("{folder}/{name}")),
                self.read(&format!("{expected}/{name}")),
                "{name}"
            );
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0, "")
    }

    #[track_caller]
    pub fn exits(self, status: i32, saying: &str) -> Self {
        assert!(self.status == Some(status) && self.said.contains(saying), "{self:#?}");
        self
    }
}
