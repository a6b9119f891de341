//! What each feature costs, small and large: `cargo bench --bench features`.
//!
//! A cost that stays level from the small size to the large one, cache effects aside, shows that
//! the feature scales. An argument runs just the rows whose names contain it, and `--plain`
//! turns a model's short cuts off.

mod calendar;
mod charts;
mod communication;
mod lifecycle;
mod processes;
mod resources;
mod stocks;
mod watches;

use std::sync::LazyLock;
use std::time::Instant;

use statechart::prelude::*;

const ROUNDS: usize = 2;

static IS_PLAIN: LazyLock<bool> = LazyLock::new(|| std::env::args().any(|word| word == "--plain"));

/// Does some work at a size, and gives the number of operations that it took.
type Work = fn(u32) -> u64;

struct Row {
    name: &'static str,
    sizes: [u32; 2],
    work: Work,
    /// The same work on a hand-written loop over a `BinaryHeap`.
    by_hand: Option<Work>,
}

const fn row(name: &'static str, sizes: [u32; 2], work: Work) -> Row {
    Row { name, sizes, work, by_hand: None }
}

/// Runs a model whose world counts its operations.
fn operations(mut model: Model<u64>, length: f64) -> u64 {
    if *IS_PLAIN {
        model.avoid_short_cuts();
    }
    model.run_until(length).expect("no benchmark has a way to fail");
    *model.world()
}

/// How long a model has to run for about three million events, at one per agent and unit of time.
fn length_for(agents: u32) -> f64 {
    3e6 / f64::from(agents)
}

/// Set-up included. The fastest round counts, since noise only adds time.
fn nanoseconds_each(work: Work, size: u32) -> f64 {
    let round = |_| {
        let start = Instant::now();
        let operations = work(size);
        assert!(operations > 0, "the work did nothing");
        start.elapsed().as_secs_f64() * 1e9 / operations as f64
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

fn main() {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` also runs this program, but without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return;
    }
    let topics = [
        calendar::ROWS,
        watches::ROWS,
        communication::ROWS,
        lifecycle::ROWS,
        processes::ROWS,
        resources::ROWS,
        stocks::ROWS,
        charts::ROWS,
    ];
    let is_wanted =
        |row: &&Row| filters.is_empty() || filters.iter().any(|word| row.name.contains(word));
    for row in topics.into_iter().flatten().filter(is_wanted) {
        print!("{:48}", row.name);
        for size in row.sizes {
            let ours = nanoseconds_each(row.work, size);
            let ratio =
                row.by_hand.map(|work| format!("{:.1}x heap", nanoseconds_each(work, size) / ours));
            print!("{size:>9}: {ours:7.1} ns {:10}", ratio.unwrap_or_default());
        }
        println!();
    }
}
