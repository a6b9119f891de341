//! Times the examples `schelling`, `wolf_sheep` and `flocking`, set-up included.
//!
//! `cargo bench --bench spatial -- MODEL SIZE SEED RUNS` prints a line of JSON for each run. The
//! sizes `small` and `large` are those of JuliaDynamics/ABMFrameworksComparison, and `huge` is
//! `large` with a hundred times the area and the agents. Without arguments, it runs each once.

#![expect(dead_code, reason = "the examples' own `main`s")]

#[path = "../examples/flocking.rs"]
mod flocking;
#[path = "../examples/schelling.rs"]
mod schelling;
#[path = "../examples/wolf_sheep.rs"]
mod wolf_sheep;

use std::error::Error;
use std::time::Instant;

/// Takes the position of a size and a seed, and gives a statistic that shows the run to be right.
type Workload = fn(usize, u64) -> Result<f64, statechart::Error>;

const MODELS: [(&str, Workload); 3] =
    [("schelling", mean_alike), ("wolfsheep", mean_sheep), ("flocking", mean_neighbours)];
const SIZES: [&str; 3] = ["small", "large", "huge"];

fn mean_alike(size: usize, seed: u64) -> Result<f64, statechart::Error> {
    let (side, households, radius, wanted) =
        [(40, 1000, 1, 3), (100, 8000, 2, 8), (1000, 800_000, 2, 8)][size];
    let mut model = schelling::town(schelling::Rules { side, households, radius, wanted }, seed);
    model.run_until(schelling::ROUNDS)?;
    Ok(schelling::mean_alike(&model))
}

fn mean_sheep(size: usize, seed: u64) -> Result<f64, statechart::Error> {
    let (side, sheep, wolves, regrowth, lambing, whelping) = [
        (25, 60, 40, 20, 0.2, 0.1),
        (100, 1000, 500, 10, 0.4, 0.2),
        (1000, 100_000, 50_000, 10, 0.4, 0.2),
    ][size];
    let rules = wolf_sheep::Rules { side, sheep, wolves, regrowth, lambing, whelping };
    let (mut model, mut turns) = (wolf_sheep::meadow(rules, seed), 0);
    for round in 0..wolf_sheep::ROUNDS {
        model.run_until(round.into())?;
        turns += model.count(wolf_sheep::SheepLife::Grazing);
    }
    model.run_until(wolf_sheep::ROUNDS.into())?;
    Ok(turns as f64 / f64::from(wolf_sheep::ROUNDS))
}

fn mean_neighbours(size: usize, seed: u64) -> Result<f64, statechart::Error> {
    let (side, birds, vision) =
        [(100.0, 200, 5.0), (150.0, 400, 15.0), (1500.0, 40_000, 15.0)][size];
    let mut model = flocking::sky(side, birds, vision, seed);
    model.run_until(flocking::ROUNDS)?;
    Ok(model.world().sightings as f64 / (birds as f64 * flocking::ROUNDS))
}

fn report(model: &str, size: &str, seed: u64) -> Result<(), Box<dyn Error>> {
    let (_, run) = MODELS
        .iter()
        .find(|known| known.0 == model)
        .ok_or("MODEL is schelling, wolfsheep or flocking")?;
    let position =
        SIZES.iter().position(|&known| known == size).ok_or("SIZE is small, large or huge")?;
    let start = Instant::now();
    let check = run(position, seed)?;
    let seconds = start.elapsed().as_secs_f64();
    println!(
        r#"{{"model":"{model}","size":"{size}","seed":{seed},"seconds":{seconds},"check":{check}}}"#
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &arguments[..] {
        [] => MODELS
            .iter()
            .try_for_each(|(model, _)| SIZES.iter().try_for_each(|size| report(model, size, 1))),
        [model, size, seed, runs] => {
            let first: u64 = seed.parse()?;
            (0..runs.parse()?).try_for_each(|run| report(model, size, first.wrapping_add(run)))
        }
        _ => Err("the arguments are MODEL SIZE SEED RUNS".into()),
    }
}
