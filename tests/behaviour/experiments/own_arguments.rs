//! A program that takes `--mean X` out of its command line, and passes the rest on.

use super::program::{Folder, MISHAP, exit_with, experiment};

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    let mut arguments: Vec<_> = std::env::args().skip_while(|word| word != "--").collect();
    if arguments.is_empty() {
        return;
    }
    arguments[0] = "pumps".into();
    if let Some(at) = arguments.iter().position(|word| word == "--mean") {
        arguments.drain(at..at + 2);
    }
    exit_with(experiment().main_with(arguments));
}

fn folder() -> Folder {
    Folder::for_program("own_arguments")
}

#[test]
fn resuming_refuses_other_arguments() {
    let folder = folder();
    folder.run_with("--seed 1 --mean 1 --out out --threads 1", &[(MISHAP, "kill")]).exits(9, "");
    folder.run("--seed 1 --mean 2 --out out --resume").exits(2, r#""--mean","1"], not ["#);
    folder.run("--seed 1 --out out --resume --mix-builds").exits(2, "arguments is");
    folder.run("--resume --out out --seed 1 --mean 1").exits(0, "after 7 finished");
}

#[test]
fn merging_refuses_other_arguments() {
    let folder = folder();
    folder.run("--mean 1 --shard 1/2 --out out").exits(0, "--mean 1 --merge out");
    folder.run("--mean 2 --shard 2/2 --out out").succeeds();
    folder.run("--mean 1 --merge out").exits(2, "shard-2-of-2.jsonl does not match");

    folder.run("--shard 2/2 --out out --resume --mean 1").exits(0, "has put its 6 replications");
    folder.run("--mean 3 --merge out").exits(2, "the shards were run with the arguments");
    folder.run("--mean 1 --merge out").succeeds();
}

#[test]
fn the_commands_that_repeat_a_run_include_them() {
    let folder = folder();
    let outcome = folder.run_with("--out out --mean 1.25", &[(MISHAP, "panic")]);
    outcome.exits(1, "--mean 1.25 '--scenario=fast' --only 3");
    assert!(folder.read("out/report.html").contains("--mean 1.25 --seed 0"));
}
