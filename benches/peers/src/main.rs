//! Times statechart beside its peers, turn about, and prints the ratios:
//!
//! `cargo run --release --manifest-path benches/peers/Cargo.toml [WORKLOAD...]`
//!
//! Each measurement is a process of its own, so that it has its own peak of memory. It fails if a
//! peer's result differs from ours.

mod measurement;
mod ours;
mod peers;
mod workload;

use std::process::ExitCode;

use measurement::Measurement;
use workload::{Params, Report};

type Runner = fn(Params) -> Report;

const ROUNDS: usize = 3;

/// A workload, its size and length, and by how much results may differ by chance.
const ROWS: &[(&str, u32, f64, f64)] = &[
    ("player", 50_000_123, 0.0, 0.0),
    ("nested", 30_000_123, 0.0, 0.0),
    ("plant", 100, 100_000.0, 0.01),
    ("plant", 10_000, 1_000.0, 0.01),
    ("plant", 1_000_000, 8.0, 0.01),
    ("epidemic", 100_000, 1_000.0, 0.03),
    ("epidemic", 2_000_000, 1_000.0, 0.01),
    ("relay", 1_000, 5_000.0, 0.04),
    ("relay", 1_000_000, 6.0, 0.04),
    ("clinic", 10, 400_000.0, 0.12),
    ("handoff", 2, 10_000_000.0, 0.05),
];

fn pairs() -> impl Iterator<Item = &'static (&'static str, &'static str, Runner)> {
    ours::PAIRS.iter().chain(peers::PAIRS)
}

fn median(mut values: [f64; ROUNDS]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[ROUNDS / 2]
}

/// Prints one row, and says whether every peer's result agrees with ours.
fn compare(row: usize) -> bool {
    let (workload, size, _, tolerance) = ROWS[row];
    let names: Vec<_> = pairs().filter(|pair| pair.1 == workload).map(|pair| pair.0).collect();
    let rounds: [Vec<Measurement>; ROUNDS] = std::array::from_fn(|_| {
        names.iter().map(|name| Measurement::in_own_process(name, row)).collect()
    });
    let ours = &rounds[0][0];
    let nanoseconds = median(rounds.each_ref().map(|round| round[0].nanoseconds));
    println!("{workload} {size}: {nanoseconds:.1} ns an event, {:.0} MB", ours.megabytes);
    let mut all_agree = true;
    for (peer, name) in names.iter().enumerate().skip(1) {
        let ratio =
            median(rounds.each_ref().map(|round| round[peer].nanoseconds / round[0].nanoseconds));
        let agrees = ours.agrees_with(&rounds[0][peer], tolerance);
        println!(
            "    {name:8}{ratio:5.2} times as long{}",
            if agrees { "" } else { ", with ANOTHER RESULT" }
        );
        all_agree &= agrees;
    }
    all_agree
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, name, row] = &words[..]
        && flag == measurement::FLAG
    {
        let (workload, n, horizon, _) = ROWS[row.parse::<usize>().expect("a row's number")];
        let pair =
            pairs().find(|pair| pair.0 == name && pair.1 == workload).expect("a peer's name");
        measurement::measure(|| pair.2(Params { n, horizon, seed: 1 }));
        return ExitCode::SUCCESS;
    }
    if let Some(unknown) = words.iter().find(|word| ROWS.iter().all(|row| row.0 != *word)) {
        eprintln!("there is no workload called `{unknown}`");
        return ExitCode::FAILURE;
    }
    let rows = (0..ROWS.len())
        .filter(|&row| words.is_empty() || words.iter().any(|word| word == ROWS[row].0));
    let differing = rows.filter(|&row| !compare(row)).count();
    ExitCode::from(u8::from(differing > 0))
}
