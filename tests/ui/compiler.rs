//! Runs rustc on generated source, against this crate as Cargo builds it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Compiler {
    library: PathBuf,
    dependencies: PathBuf,
}

impl Compiler {
    /// Builds the library with a Cargo profile, such as `dev`.
    pub fn new(profile: &str) -> Self {
        let output = Command::new(env!("CARGO"))
            .args(["build", "--offline", "--lib", "--message-format=json"])
            .args(["--package=statechart", "--profile", profile])
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let artifacts = json_lines(&output.stdout);
        let file = |name: &str| {
            let artifact = artifacts.iter().rfind(|it| it["target"]["name"] == name);
            PathBuf::from(artifact.unwrap()["filenames"][0].as_str().unwrap())
        };
        Self {
            library: file("statechart"),
            dependencies: file("statechart_runtime").parent().unwrap().to_owned(),
        }
    }

    /// Writes `source` as the crate `name`, and returns the command that compiles it with this
    /// library under the name `dependency`.
    pub fn command(&self, name: &str, source: &str, dependency: &str) -> Command {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
        let file = folder.join(name).with_extension("rs");
        fs::create_dir_all(&folder).unwrap();
        fs::write(&file, source).unwrap();
        let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        command
            .arg(file)
            .arg("--error-format=json")
            .arg(format!("--out-dir={}", folder.display()))
            .arg(format!("-Ldependency={}", self.dependencies.display()))
            .arg(format!("--extern={dependency}={}", self.library.display()));
        command
    }
}

/// Runs `rustc`, and returns the text of each error and warning.
pub fn diagnostics(rustc: &mut Command) -> Vec<String> {
    let output = rustc.output().unwrap();
    let messages: Vec<_> = json_lines(&output.stderr)
        .iter()
        .filter(|it| it["spans"].as_array().is_some_and(|spans| !spans.is_empty()))
        .map(|it| it["message"].as_str().unwrap().to_owned())
        .collect();
    let explained = output.status.success() || !messages.is_empty();
    assert!(explained, "{}", String::from_utf8_lossy(&output.stderr));
    messages
}

fn json_lines(output: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(output);
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}
